//! After the input: wait for what it started, and say what came of it.

use crate::{
    changes::{Changes, with_page_behind},
    console::Level,
    downloads::Progress,
    network::{DOWNLOAD_WITHIN, place_of},
    page::{Page, Stop},
    snapshot::{self, Outline},
    state::State,
    trail::{Arrival, trail},
};
use serde::Deserialize;
use serde_json::json;
use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};
use tokio::time::{Instant, timeout};
use tool::{Answer, Origin, Result, ToolError};

/// How long code that an action asked for is waited for.
const SCRIPTS_WITHIN: Duration = Duration::from_secs(3);
const POP_UP_WITHIN: Duration = Duration::from_secs(3);
const COOKIES_WITHIN: Duration = Duration::from_secs(3);
const SAVED_WITHIN: Duration = Duration::from_secs(10);
/// A page that goes from one document to the next more often than this is answered for as it stands.
const MAX_ROUNDS: usize = 12;
const EVENTS_SHOWN: usize = 5;
const LINES_RECORDED: usize = 1000;

/// How things stood before an action.
pub struct Mark {
    /// Tells this action from every other.
    pub action: u32,
    requests: usize,
    messages: usize,
    downloads: usize,
    document: u64,
    url: String,
    tabs: Vec<String>,
}

/// The page's word on an action.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settled {
    /// The action did not have its effect: a field does not hold what it was given, say.
    pub differs: Option<String>,
    pub note: Option<String>,
    /// The target moved away between the press and the release.
    pub slipped: bool,
    /// The browser refused to send a form, and `note` says why.
    unsent: bool,
    downloads: bool,
    snapshot: Option<Outline>,
    foreseen: Option<crate::inspect::Answer>,
}

fn recorded_lines(snapshot: &str) -> Vec<String> {
    snapshot.lines().take(LINES_RECORDED).map(str::to_owned).collect()
}

impl Page<'_> {
    pub fn mark(&self) -> Mark {
        static ACTIONS: AtomicU32 = AtomicU32::new(1);
        let mark = self.context.read(|state| Mark {
            action: ACTIONS.fetch_add(1, Ordering::Relaxed),
            requests: state.network.count,
            messages: state.console.count,
            downloads: state.downloads.len(),
            document: state.tab(&self.tab).map_or(0, |tab| tab.document()),
            url: state.tab(&self.tab).map(|tab| tab.url.clone()).unwrap_or_default(),
            tabs: state.tabs.iter().map(|tab| tab.id.clone()).collect(),
        });
        trail(self.cx).lock().url_before = mark.url.clone();
        mark
    }

    fn is_busy(&self, state: &State, frame: &str, mark: &Mark) -> bool {
        let main = state.frame(&self.tab);
        let is_new = main.is_some_and(|main| main.document != mark.document);
        main.is_some_and(|main| if is_new { main.is_loading() } else { main.is_leaving() })
            || (frame != self.tab && state.frame(frame).is_some_and(|frame| frame.is_loading()))
            || (!is_new && state.network.loads_scripts(mark.requests, SCRIPTS_WITHIN))
    }

    /// Waits for what the input in `frame` started: navigations, requests and short timers. A dialog or the tab's
    /// closing ends the wait, and is no failure. `is_last` says that a report follows.
    pub async fn settle(&self, frame: &str, mark: &Mark, is_last: bool) -> Result<Settled> {
        let mut settled = Settled::default();
        for _ in 0..MAX_ROUNDS {
            let round = async {
                self.wait(|state| !self.is_busy(state, frame, mark)).await?;
                let frame = if self.context.read(|state| state.frame(frame).is_some()) { frame } else { &self.tab };
                // On a new document, closed shadow roots have to be looked for first.
                let snapshot =
                    is_last && self.cx.call.wants_changes && frame == self.tab && !self.is_new_document(mark);
                let args = json!({ "snapshot": snapshot, "action": mark.action, "next": self.next_look(frame) });
                self.call::<Settled>(frame, "finish", &args).await
            };
            match round.await {
                Ok(mut latest) => {
                    self.note_next_look(latest.foreseen.take());
                    if let Some(why) = latest.note.as_ref().filter(|_| latest.unsent) {
                        crate::doubts::raise(self.cx, why);
                    }
                    if latest.downloads {
                        self.context.update(|state| {
                            state.expects_download =
                                (state.downloads.len() == mark.downloads).then(|| Instant::now() + DOWNLOAD_WITHIN);
                        });
                    }
                    let Settled { differs, note, slipped, .. } = settled;
                    settled = Settled {
                        differs: differs.or(latest.differs),
                        note: note.or(latest.note),
                        slipped: slipped || latest.slipped,
                        ..latest
                    };
                    if !self.context.read(|state| self.is_busy(state, frame, mark)) {
                        break;
                    }
                    settled.snapshot = None;
                }
                Err(Stop::Navigated) => {}
                Err(Stop::Dialog(_)) => {
                    self.with_tab(|tab| tab.interrupted = Some((frame.to_owned(), mark.action)));
                    break;
                }
                Err(Stop::Closed) => break,
                Err(stop) => return Err(stop.into()),
            }
        }
        self.await_tabs_and_downloads(mark).await;
        Ok(settled)
    }

    fn is_new_document(&self, mark: &Mark) -> bool {
        self.with_tab(|tab| tab.document() != mark.document)
    }

    async fn await_tabs_and_downloads(&self, mark: &Mark) {
        let is_past = |until: Option<Instant>| until.is_none_or(|until| until <= Instant::now());
        let has_loaded = |state: &State| {
            let mut new = state.tabs.iter().filter(|tab| !mark.tabs.contains(&tab.id) && tab.dialog.is_none());
            is_past(state.expects_tab)
                && new.all(|tab| !tab.url.is_empty() && !tab.frames.values().any(|frame| frame.is_loading()))
        };
        let is_saved = |state: &State| {
            is_past(state.expects_download)
                && state.downloads[mark.downloads..].iter().all(|download| download.progress != Progress::Running)
        };
        drop(timeout(POP_UP_WITHIN, self.context.until(|state| has_loaded(state).then_some(()))).await);
        drop(timeout(SAVED_WITHIN, self.context.until(|state| is_saved(state).then_some(()))).await);
    }

    /// The status of the tab's document, if that is an error.
    pub fn error_status(&self) -> Option<u16> {
        self.context
            .read(|state| state.network.latest(&state.tab(&self.tab)?.loader)?.status.filter(|status| *status >= 400))
    }

    /// `Page: URL "Title"`, and its status if that is an error.
    pub fn heading(&self) -> String {
        let status =
            self.error_status().map_or(String::new(), |status| format!("\nThe server answered with status {status}."));
        self.with_tab(|tab| {
            let title =
                if tab.title.is_empty() { String::new() } else { format!(" {:?}", tool::clip(&tab.title, 200)) };
            format!("Page: {}{title}{status}", tab.shown_url())
        })
    }

    /// The dialogs, tabs, downloads, failed requests and console errors since `mark`.
    fn happenings(&self, mark: &Mark) -> Vec<String> {
        let mut state = self.context.state.lock();
        let mut lines = std::mem::take(&mut state.notices);
        for (index, tab) in state.tabs.iter().enumerate() {
            if !mark.tabs.contains(&tab.id) && tab.id != state.current {
                lines.push(format!(
                    "A new tab opened at {}. To work in it, select index {index} with browser_tabs.",
                    tab.shown_url()
                ));
            }
            lines.extend(tab.dialog.iter().map(|dialog| {
                if tab.id == self.tab { dialog.to_string() } else { format!("In tab {index}: {dialog}") }
            }));
        }
        lines.extend(state.downloads[mark.downloads..].iter().map(ToString::to_string));
        let own = state.tab(&self.tab).map(|tab| tab.loader.as_str());
        let requests = state
            .network
            .since(mark.requests)
            .iter()
            .filter(|exchange| Some(exchange.id.as_str()) != own || exchange.method != "GET");
        let failed = requests
            .clone()
            .filter(|exchange| exchange.has_failed())
            .map(|exchange| format!("Request failed: {exchange}"));
        let slow = requests
            .filter(|exchange| exchange.is_pending() && exchange.method != "GET")
            .map(|exchange| format!("Still open: {exchange}"));
        let errors = state.console.since(mark.messages).filter(|message| message.level == Level::Error);
        let errors = errors.map(|message| {
            format!("Console error: {}", tool::clip(message.text.lines().next().unwrap_or_default(), 300))
        });
        for (group, tool) in [
            (failed.chain(slow).collect::<Vec<_>>(), "browser_network_requests"),
            (errors.collect(), "browser_console_messages"),
        ] {
            lines.extend(group.iter().take(EVENTS_SHOWN).cloned());
            lines.extend(
                group.len().checked_sub(EVENTS_SHOWN + 1).map(|more| format!("And {} more: see {tool}.", more + 1)),
            );
        }
        lines
    }

    /// Settles, then reports.
    pub async fn conclude(&self, done: String, frame: &str, mark: &Mark) -> Result<Answer> {
        let settled = self.settle(frame, mark, true).await?;
        self.report(done, settled, mark).await
    }

    /// The answer of an action: what was done, what else happened, and what changed on the page.
    pub async fn report(&self, done: String, settled: Settled, mark: &Mark) -> Result<Answer> {
        if let Some(differs) = settled.differs {
            return Err(ToolError::invalid(differs));
        }
        // An error status with no body of its own also ends on the browser's error page.
        if self.with_tab(|tab| tab.shows_error_page) && self.is_new_document(mark) && self.error_status().is_none() {
            let failure =
                self.context.read(|state| state.network.latest(&state.tab(&self.tab)?.loader)?.failure.clone());
            return Err(
                self.load_error(&self.with_tab(|tab| tab.shown_url()), failure.as_deref().unwrap_or("no answer"))
            );
        }
        let unread = |error: ToolError| format!("The page could not be read afterwards: {}", error.message);
        let changes = match self.cx.call.wants_changes && self.check().is_ok() {
            true => self.changes(settled.snapshot, mark).await.unwrap_or_else(unread),
            false => String::new(),
        };
        let lines = [done].into_iter().chain(settled.note).chain(self.happenings(mark)).chain([changes]);
        Ok(Answer::text(lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
            .with_overflow(snapshot::OVERFLOW))
    }

    fn arrival(&self, earlier: Option<String>, mark: &Mark) -> Arrival {
        let place = self.place();
        let cookies = Arc::<OnceLock<_>>::default();
        // Only a direct call is recorded, and only saving it reads the cookies, so no answer waits for them.
        if self.cx.call.origin == Origin::Call {
            let (context, names) = (self.context.clone(), cookies.clone());
            tokio::spawn(async move {
                let all = timeout(COOKIES_WITHIN, context.cookies()).await.ok()?.ok()?;
                names.set(all.iter().filter_map(|cookie| cookie["name"].as_str().map(str::to_owned)).collect()).ok()
            });
        }
        Arrival {
            replaced: earlier.filter(|_| place == place_of(&mark.url)).as_deref().map(recorded_lines),
            was_redirected: self.context.read(|state| {
                state.network.since(mark.requests).iter().any(|hop| hop.kind == "Document" && hop.next.is_some())
            }),
            cookies,
            place,
        }
    }

    async fn changes(&self, outline: Option<Outline>, mark: &Mark) -> Result<String> {
        let options = json!({ "afterAction": true });
        let (mut earlier, current) = self.with_tab(|tab| (tab.seen.take(), tab.document()));
        let before = earlier.take_if(|(document, _)| *document == current);
        let after = match outline {
            Some(outline) => self.with_frames(&self.tab, outline, &options, &mut 0).await,
            None => self.outline(options).await?,
        };
        let Some((_, before)) = before else {
            self.remember(&after);
            let arrival = self.arrival(earlier.map(|(_, snapshot)| snapshot), mark);
            trail(self.cx).lock().arrival = Some(arrival);
            trail(self.cx).lock().appeared = recorded_lines(&after);
            return Ok(format!("{}\n{after}", self.heading()));
        };
        let after = with_page_behind(&before, after);
        let mut changes = Changes::between(&before, &after);
        self.remember(&after);
        let moved = if self.with_tab(|tab| tab.url != mark.url) { self.heading() + "\n" } else { String::new() };
        let text = format!("{moved}{changes}");
        changes.added.truncate(LINES_RECORDED);
        trail(self.cx).lock().appeared = changes.added;
        Ok(text)
    }
}
