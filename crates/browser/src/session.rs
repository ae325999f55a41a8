//! A session's hold on its browser context.

use crate::{
    chromium::{Launcher, browser_gone},
    context::BrowserContext,
    network::Exchange,
    page::Page,
    screenshot::Shot,
    state::Refs,
};
use parking_lot::Mutex;
use protocol::Evidence;
use std::{sync::Arc, time::Duration};
use tool::{Context, Origin, Result, ToolError};

const EVIDENCE_WITHIN: Duration = Duration::from_secs(3);
const EVIDENCE_LINES: usize = 200;

#[derive(Default)]
pub struct Hold {
    pub context: Option<Arc<BrowserContext>>,
    /// The page is gone through no doing of the client's. Nothing but a navigation works until there is a new one.
    is_lost: bool,
    refs_given: u32,
    requests_seen: usize,
}

impl Hold {
    fn release(&mut self) -> bool {
        let Some(context) = self.context.take() else { return false };
        (self.refs_given, self.requests_seen) = context.read(|state| (state.refs.next() - 1, state.network.count));
        true
    }
}

pub fn hold(cx: &Context) -> Arc<Mutex<Hold>> {
    cx.session.get_or_default()
}

/// The session's context, if it has one.
pub fn existing(cx: &Context) -> Option<Arc<BrowserContext>> {
    hold(cx).lock().context.clone()
}

pub fn is_open(cx: &Context) -> bool {
    existing(cx).is_some()
}

/// The origin of the current tab.
pub fn site(cx: &Context) -> Option<String> {
    let url = url::Url::parse(&existing(cx)?.read(|state| Some(state.tab(&state.current)?.url.clone()))?).ok()?;
    Some(if url.origin().is_tuple() { url.origin().ascii_serialization() } else { format!("{}:", url.scheme()) })
}

/// Says that the process which held this session died.
pub fn mark_lost(cx: &Context) {
    /// Far above any ref that the client can still have from the lost page.
    const FRESH_REFS: u32 = 1_000_000;
    *hold(cx).lock() = Hold { is_lost: true, refs_given: FRESH_REFS, ..Hold::default() };
}

/// Closes the context. False if there was none.
pub fn close(cx: &Context) -> bool {
    let hold = hold(cx);
    let mut hold = hold.lock();
    hold.is_lost = false;
    hold.release()
}

/// The session's context, which is made if need be. A lost one is only replaced `to_navigate`.
pub async fn context(cx: &Context, to_navigate: bool) -> Result<Arc<BrowserContext>> {
    let hold = hold(cx);
    let was_lost = {
        let mut hold = hold.lock();
        match &hold.context {
            Some(context) if !context.chromium.is_gone() => return Ok(context.clone()),
            Some(_) => hold.is_lost = hold.release(),
            None => {}
        }
        hold.is_lost
    };
    if was_lost && !to_navigate {
        return Err(browser_gone());
    }
    let context = cx.process.get_or_default::<Launcher>().context(&cx.settings, cx.call.origin == Origin::Call).await?;
    let mut hold = hold.lock();
    context.update(|state| {
        state.refs = Refs::after(hold.refs_given);
        state.network.count += hold.requests_seen;
        state.notices.extend(
            was_lost.then(|| "The browser had ended, so this is a new one, without the old cookies.".to_owned()),
        );
    });
    (hold.context, hold.is_lost) = (Some(context.clone()), false);
    Ok(context)
}

/// The context of a session that has a page to ask about.
pub async fn opened_context(cx: &Context) -> Result<Arc<BrowserContext>> {
    if !is_open(cx) && !hold(cx).lock().is_lost {
        return Err(ToolError::invalid("No page is open. Call browser_navigate first."));
    }
    context(cx, false).await
}

/// How many requests the session's pages have sent.
pub fn request_count(cx: &Context) -> usize {
    existing(cx).map_or_else(|| hold(cx).lock().requests_seen, |context| context.read(|state| state.network.count))
}

/// The first `most` requests other than GET that came after the first `count` of all.
pub fn writes_since(cx: &Context, count: usize, most: usize) -> Vec<Exchange> {
    let writes = |state: &crate::state::State| {
        state.network.since(count).iter().filter(|exchange| exchange.method != "GET").take(most).cloned().collect()
    };
    existing(cx).map(|context| context.read(writes)).unwrap_or_default()
}

/// What the page looks like, for the report of a failure. Whatever a broken page can't give is left out.
pub async fn evidence(cx: &mut Context) -> Option<Evidence> {
    let last = |lines: Vec<String>| lines[lines.len().saturating_sub(EVIDENCE_LINES)..].to_vec();
    let mut evidence = existing(cx)?.read(|state| {
        let requests = state.network.since(0).iter().filter(|exchange| !exchange.is_static() || exchange.has_failed());
        Evidence {
            url: state.tab(&state.current).map(|tab| tab.shown_url()).unwrap_or_default(),
            console: last(state.console.since(0).map(ToString::to_string).collect()),
            requests: last(requests.map(ToString::to_string).collect()),
            ..Evidence::default()
        }
    });
    cx.call.deadline = tokio::time::Instant::now() + EVIDENCE_WITHIN;
    if let Ok(page) = Page::current(cx).await {
        evidence.snapshot = page.snapshot().await.unwrap_or_default();
        evidence.screenshot = page.screenshot(&Shot::default()).await.ok().map(|picture| picture.image);
    }
    let texts = [&mut evidence.url, &mut evidence.snapshot]
        .into_iter()
        .chain(&mut evidence.console)
        .chain(&mut evidence.requests);
    texts.for_each(|text| cx.secrets.mask(text));
    evidence.snapshot = tool::clip(&evidence.snapshot, 4 * tool::ANSWER_BYTES);
    Some(evidence)
}
