//! A page's elements, described for whoever decides which one a step means.

use crate::{
    Target, Trace,
    page::{Page, Stop},
    take_trail,
};
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::time::Instant;
use tool::{Context, Result, ToolError};

/// A look that came with the last action's end is no older than one that had been asked for.
const FRESH_FOR: Duration = Duration::from_millis(5);

/// What to look at.
pub struct Inspection<'a> {
    pub target: &'a Target,
    /// Whether the action fills a field, as opposed to pressing something.
    pub fills: bool,
    /// Whether to describe every element that the action could use, and not only the target's matches.
    pub with_page: bool,
    /// Elements with this tag count as usable, though they be no controls.
    pub tag: Option<&'a str>,
}

#[derive(Deserialize)]
pub struct Candidate<E> {
    pub r#ref: u32,
    pub element: E,
    /// A select's labels and values.
    pub options: Vec<(String, String)>,
}

pub struct Inspected<E> {
    /// The target's matches come first.
    pub candidates: Vec<Candidate<E>>,
    pub matches: usize,
    /// No request or timer is pending, so what is missing is not on its way.
    pub is_quiet: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Answer {
    matches: usize,
    /// As text, which crosses the pipe several times as fast as objects do.
    candidates: String,
    is_quiet: bool,
}

/// The look that the next step will ask for, and its answer with when and in which document it was given.
#[derive(Default)]
struct Foresight {
    question: Option<Value>,
    answer: Option<(Answer, Instant, u64)>,
}

fn foresight(cx: &Context) -> Arc<Mutex<Foresight>> {
    cx.session.get_or_default()
}

fn question(target: &Target, fills: bool) -> Value {
    json!({ "fills": fills, "withPage": false, "target": target.for_page(0) })
}

/// Has the next action bring along a look at `next`: a target, and whether it is to be filled.
pub fn foresee(cx: &Context, next: Option<(&Target, bool)>) {
    *foresight(cx).lock() = Foresight { question: next.map(|(target, fills)| question(target, fills)), answer: None };
}

impl Page<'_> {
    pub(crate) fn next_look(&self, frame: &str) -> Option<Value> {
        foresight(self.cx).lock().question.clone().filter(|_| frame == self.tab)
    }

    pub(crate) fn note_next_look(&self, answer: Option<Answer>) {
        let document = self.with_tab(|tab| tab.document());
        foresight(self.cx).lock().answer = answer.map(|answer| (answer, Instant::now(), document));
    }

    fn take_next_look(&self, look: &Inspection) -> Option<Answer> {
        let Foresight { question: asked, answer } = std::mem::take(&mut *foresight(self.cx).lock());
        let (answer, at, document) = answer?;
        let still_holds =
            at.elapsed() < FRESH_FOR && !self.is_leaving() && self.with_tab(|tab| tab.document()) == document;
        (still_holds && !look.with_page && asked? == question(look.target, look.fills)).then_some(answer)
    }
}

/// Looks once. None while the page is between documents.
pub async fn inspect<E: DeserializeOwned>(cx: &mut Context, look: Inspection<'_>) -> Result<Option<Inspected<E>>> {
    let page = Page::current(cx).await?;
    let args = json!({ "fills": look.fills, "withPage": look.with_page, "tag": look.tag });
    let answer = match page.take_next_look(&look) {
        Some(answer) => answer,
        None => match page.ask(look.target, "inspect", args).await {
            Ok(found) => found.value,
            Err(Stop::Navigated) => return Ok(None),
            Err(stop) => return Err(stop.into()),
        },
    };
    if answer.matches == 0 && page.pierce(&page.tab, true).await {
        return Ok(None);
    }
    let candidates = serde_json::from_str(&answer.candidates)
        .map_err(|error| ToolError::crashed(format!("The page's elements make no sense: {error}.")))?;
    let is_quiet = answer.is_quiet && !page.context.read(|state| state.network.loads_scripts(0, Duration::MAX));
    Ok(Some(Inspected { candidates, matches: answer.matches, is_quiet }))
}

/// A lasting selector for a target, and what else a recording wants to know of it.
pub async fn trace(cx: &mut Context, target: &Target) -> Option<Trace> {
    let page = Page::current(cx).await.ok()?;
    page.leave_trace(&mut page.ask(target, "trace", json!({})).await.ok()?).await;
    take_trail(cx).traces.pop()
}

/// The error that an action gives for a target with no match or with several.
pub async fn why_unmatched(cx: &mut Context, target: &Target) -> ToolError {
    cx.call.patience = Duration::ZERO;
    let located = async { Page::current(cx).await?.locate(target).await }.await;
    located.err().unwrap_or_else(|| {
        ToolError::new(tool::ErrorKind::Timeout, format!("{} appeared too late. Raise timeout_ms.", target.source()))
    })
}
