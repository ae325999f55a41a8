//! What went wrong in actions that passed. It may be what a test is about, so it only counts if no check follows.

use crate::{page::Page, session::request_count, state::State};
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tokio::time::timeout;
use tool::{Context, ErrorKind, Result, ToolError};
use url::Url;

/// How long the last writes may take to be answered.
const ANSWER_WITHIN: Duration = Duration::from_secs(3);

#[derive(Default)]
struct Doubts {
    /// How many requests are accounted for.
    requests: usize,
    first: Option<String>,
}

fn doubts(cx: &Context) -> Arc<Mutex<Doubts>> {
    cx.session.get_or_default()
}

/// `why` is whole sentences.
pub(crate) fn raise(cx: &Context, why: &str) {
    doubts(cx).lock().first.get_or_insert_with(|| why.to_owned());
}

/// Takes all that has happened so far as meant.
pub fn dismiss_doubts(cx: &Context) {
    *doubts(cx).lock() = Doubts { requests: request_count(cx), first: None };
}

fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(str::to_owned)
}

impl Page<'_> {
    /// The first of the app's writes after `count` requests that failed, or the page's own request.
    async fn failed_request(&self, count: usize) -> Option<String> {
        let (host, loader) = self.with_tab(|tab| (host_of(&tab.url).unwrap_or_default(), tab.loader.clone()));
        // Beacons and other sites' analytics may fail without harm.
        let site = host.trim_start_matches("www.");
        let is_apps = |url: &str| host_of(url).is_some_and(|to| to == site || to.ends_with(&format!(".{site}")));
        let requests = |state: &State| {
            let own = state.network.since(count).iter().filter(|exchange| {
                exchange.id == loader || (exchange.method != "GET" && exchange.kind != "Ping" && is_apps(&exchange.url))
            });
            own.cloned().collect::<Vec<_>>()
        };
        let answered = |state: &State| requests(state).iter().all(|exchange| !exchange.is_pending()).then_some(());
        drop(timeout(ANSWER_WITHIN, self.context.until(answered)).await);
        let requests = self.context.read(requests);
        requests.iter().find(|exchange| exchange.has_failed()).map(|failed| format!("A request failed: {failed}."))
    }
}

/// Fails if a dialog is open, or something went wrong since doubts were last dismissed.
pub async fn require_no_doubt(cx: &mut Context) -> Result<()> {
    let Doubts { requests, first } = std::mem::take(&mut *doubts(cx).lock());
    let Ok(page) = Page::current(cx).await else { return Ok(()) };
    let message = match page.with_tab(|tab| tab.dialog.as_ref().map(ToString::to_string)) {
        Some(dialog) => format!("The steps end too early. {dialog} In an intent: accept the dialog, or dismiss it."),
        None => match first.or(page.failed_request(requests).await) {
            Some(why) => format!("{why} If all is as meant, verify afterwards what the page shows."),
            None => return Ok(()),
        },
    };
    Err(ToolError::new(ErrorKind::CheckFailed, message))
}
