use crate::{
    Target,
    network::place_of,
    page::{Page, Stop},
    session,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::Instant;
use tool::{Answer, Context, Effect, Leg, Poll, Result, Tool, ToolError};
use url::Url;

const ABSENT_FOR: Duration = Duration::from_secs(1);
/// How long an open request keeps `absent` from starting its clock.
const REQUEST_WITHIN: Duration = Duration::from_secs(3);

/// Check that text or an element is visible to a person (a field's value does not count), or absent. Retries.
/// Keywords: assert confirm expect ensure make sure shown displayed appears screen page message banner gone
#[derive(Deserialize, JsonSchema)]
pub struct VerifyUi {
    text: Option<String>,
    target: Option<Target>,
    /// visible (default); absent; in a mission, new: shown more often than before the actions
    expect: Option<Expect>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Expect {
    Visible,
    Absent,
    New,
}

/// What one look found.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sight {
    /// How often the text is shown or, with no text, how many matches.
    pub count: usize,
    is_blank: bool,
}

impl Page<'_> {
    /// Looks for a text, a target or a text in a target, in every frame that a person can see.
    pub async fn look(&self, target: Option<&Target>, text: Option<&str>, any_case: bool) -> Result<Sight, Stop> {
        let mut args = json!({ "text": text, "anyCase": any_case });
        let mut sight: Sight = match target {
            Some(target) => self.ask(target, "look", args.clone()).await?.value,
            None => {
                self.wait(|state| !state.frame(&self.tab).is_some_and(|frame| frame.is_leaving())).await?;
                self.call(&self.tab, "look", &args).await?
            }
        };
        if target.is_none_or(|target| sight.count == 0 && target.leading_ref().is_none() && !target.is_chain()) {
            args["target"] = target.map(|target| target.for_page(0)).into();
            for frame in self.seen_frames(self.tab.clone(), 0).await.iter().skip(1) {
                sight.count += self.call_briefly::<Sight>(frame, "look", &args).await.map_or(0, |inner| inner.count);
            }
        }
        Ok(sight)
    }

    /// The page's origin and path, by which a baseline is kept.
    pub fn place(&self) -> String {
        self.with_tab(|tab| place_of(&tab.url).to_owned())
    }

    /// Why the absence of something proves nothing here.
    async fn why_unfit(&self, sight: &Sight) -> Option<String> {
        match self.error_status() {
            Some(status) => Some(format!("the page is an error page (status {status})")),
            None if self.with_tab(|tab| tab.shows_error_page) => Some("the page did not load".to_owned()),
            None if sight.is_blank => Some("the page is blank".to_owned()),
            None => self.was_sent_to_log_in().await.then(|| "the last write was sent to a login page".to_owned()),
        }
    }

    /// Whether a write, other than logging in or out, was redirected to this page, and it asks for a password.
    async fn was_sent_to_log_in(&self) -> bool {
        const OF_ACCOUNTS: [&str; 7] = ["login", "logout", "logoff", "signin", "signout", "signup", "session"];
        let (loader, url) = self.with_tab(|tab| (tab.loader.clone(), tab.url.clone()));
        let was_sent_here = self.context.read(|state| {
            let write = state.network.since(0).iter().rfind(|exchange| exchange.method != "GET")?;
            let from = Url::parse(&write.url).ok()?;
            let (to, path) = (from.join(write.location()?).ok()?, from.path().to_lowercase().replace(['-', '_'], ""));
            Some((write.id == loader || to.as_str() == url) && !OF_ACCOUNTS.iter().any(|word| path.contains(word)))
        });
        was_sent_here == Some(true) && self.call_briefly(&self.tab, "asksForPassword", &json!({})).await == Some(true)
    }

    /// Whether the page is still loading, or waits for a write or for a request that began before `since`.
    fn is_unsettled(&self, since: Instant) -> bool {
        self.context.read(|state| {
            let mut recent =
                state.network.since(0).iter().rev().take_while(|exchange| exchange.started.elapsed() < REQUEST_WITHIN);
            state.frame(&self.tab).is_some_and(|frame| frame.is_loading())
                || recent.any(|exchange| exchange.is_pending() && !exchange.is_static() && exchange.started < since)
        })
    }
}

impl VerifyUi {
    fn subject(&self) -> Result<String> {
        match (self.text.as_deref().map(str::trim), &self.target) {
            (Some(""), _) | (None, None) => Err(ToolError::invalid("verify_ui needs a text or a target to look for.")),
            (Some(text), Some(target)) => Ok(format!("{text:?} in {}", target.source())),
            (Some(text), None) => Ok(format!("{text:?}")),
            (None, Some(target)) => Ok(target.source().to_owned()),
        }
    }

    /// None while the page is between documents.
    async fn sight(&self, page: &Page<'_>, is_absence: bool) -> Result<Option<Sight>> {
        match page.look(self.target.as_ref(), self.text.as_deref(), false).await {
            Ok(sight) => Ok(Some(sight)),
            Err(Stop::Navigated) => Ok(None),
            // The element that a ref named has left this very document.
            Err(Stop::Refused(refusal)) if refusal.kind == "stale" && is_absence => Ok(Some(Sight::default())),
            Err(stop) => Err(stop.into()),
        }
    }

    fn details(&self, page: &Page, expect: Expect, actual: &str) -> Value {
        let subject = self.text.as_deref().or(self.target.as_ref().map(Target::source));
        let key = if self.text.is_some() { "text" } else { "target" };
        json!({ "expected": { key: subject, "state": expect }, "actual": { key: subject, "state": actual }, "url": page.with_tab(|tab| tab.shown_url()) })
    }

    async fn shown(&self, page: &Page<'_>, expect: Expect) -> Result<Answer> {
        let subject = self.subject()?;
        let before = || {
            page.cx.call.baseline.as_ref().and_then(|counts| counts[page.place()].as_u64()).unwrap_or_default() as usize
        };
        let mut poll = Poll::new(page.cx.call.patience);
        let mut count = 0;
        loop {
            count = self.sight(page, false).await?.map_or(count, |sight| sight.count);
            if count > before() {
                let state = if expect == Expect::New { "new" } else { "visible" };
                return Ok(Answer::text(format!("{subject} is visible.")).with_data(self.details(page, expect, state)));
            }
            if !page.pierce(&page.tab, true).await && !poll.again().await {
                break;
            }
        }
        let why = if count > 0 {
            format!(
                "is not new: it shows {count} times, and did {} times before the actions. Use {{{{unique}}}} in it.",
                before()
            )
        } else {
            let args = json!({ "text": self.text.as_deref().unwrap_or_default() });
            let miss = match &self.target {
                Some(target) => page.ask(target, "miss", args).await.map(|found| found.value).ok(),
                None => page.call_briefly::<String>(&page.tab, "miss", &args).await,
            };
            format!("is not visible on {}. {}", page.with_tab(|tab| tab.shown_url()), miss.unwrap_or_default())
        };
        let details = self.details(page, expect, if count > 0 { "there before" } else { "not visible" });
        Err(ToolError::check_failed(format!("{subject} {}", why.trim_end()), details))
    }

    async fn absent(&self, page: &Page<'_>) -> Result<Answer> {
        let subject = self.subject()?;
        let (started, mut poll) = (Instant::now(), Poll::new(page.cx.call.patience + ABSENT_FOR));
        let (mut absent_since, mut why) = (None, String::new());
        page.pierce(&page.tab, true).await;
        loop {
            let sight = self.sight(page, true).await?;
            let obstacle = match &sight {
                Some(sight) if sight.count > 0 => Some(format!("{subject} is visible")),
                Some(sight) if !page.is_unsettled(started) => {
                    page.why_unfit(sight).await.map(|why| format!("{subject} is not shown, but {why}"))
                }
                _ => Some(format!("{subject} is not shown, but the page is still loading")),
            };
            if let Some(obstacle) = obstacle {
                (absent_since, why) = (None, obstacle);
            } else if absent_since.get_or_insert_with(Instant::now).elapsed() >= ABSENT_FOR {
                return Ok(Answer::text(format!("{subject} is absent.")).with_data(self.details(
                    page,
                    Expect::Absent,
                    "absent",
                )));
            }
            if !poll.again().await {
                let message = format!("{why}, on {}.", page.with_tab(|tab| tab.shown_url()));
                return Err(ToolError::check_failed(message, self.details(page, Expect::Absent, &why)));
            }
        }
    }
}

impl Tool for VerifyUi {
    const NAME: &str = "verify_ui";
    const EFFECT: Effect = Effect::Checks(Leg::Ui);
    const LISTED: bool = true;

    async fn run(self, cx: &mut Context) -> Result<Answer> {
        self.subject()?;
        let expect = self.expect.unwrap_or(Expect::Visible);
        if expect == Expect::New && cx.call.origin == tool::Origin::Call {
            return Err(ToolError::invalid(
                "expect: new needs the actions of a mission or a plan before it. Use visible.",
            ));
        }
        let page = Page::current(cx).await?;
        if expect == Expect::Absent { self.absent(&page).await } else { self.shown(&page, expect).await }
    }

    /// Notes, for each page on which an action starts, how often the text showed when the first one did.
    async fn observe(self, cx: &mut Context) -> Result<()> {
        if self.expect != Some(Expect::New) || !session::is_open(cx) {
            return Ok(());
        }
        let page = Page::current(cx).await?;
        let place = page.place();
        if page.check().is_ok()
            && page.cx.call.baseline.as_ref().is_none_or(|counts| counts[&place].is_null())
            && let Some(sight) = self.sight(&page, false).await?
        {
            page.cx.call.baseline.get_or_insert(json!({}))[place] = sight.count.into();
        }
        Ok(())
    }
}
