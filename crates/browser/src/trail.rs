//! What a client's last call did, for whoever records its session.

use parking_lot::Mutex;
use serde::Deserialize;
use std::sync::{Arc, OnceLock};
use tool::Context;

/// An element that was acted on, described so that it can be found again.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Trace {
    pub selector: String,
    /// Whether only its place among its likes tells it apart.
    pub by_position: bool,
    pub role: String,
    pub name: String,
    /// A selector for its form.
    pub form: Option<String>,
    /// What a form action can call it.
    pub field: Option<String>,
    pub name_attribute: Option<String>,
    pub is_password: bool,
    pub submits: bool,
    /// For a checkbox or a radio, what the action made it.
    pub checks: Option<bool>,
    /// The texts of its row.
    pub row: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// One for each target, in order.
    pub traces: Vec<Trace>,
    /// How many requests there had been before the call.
    pub requests_before: usize,
    pub url_before: String,
    /// The whole URL that a navigation asked for.
    pub url_asked: String,
    /// The last trace is of a field that did not take its value.
    pub ends_in_failure: bool,
    /// The snapshot's lines that are new, or all of them on a new page.
    pub appeared: Vec<String>,
    /// There if `appeared` is a whole page.
    pub arrival: Option<Arrival>,
}

/// How a call came to a new page.
#[derive(Clone, Debug, Default)]
pub struct Arrival {
    /// The page's origin and path.
    pub place: String,
    /// The snapshot's lines of the document before it, if that was at the same place.
    pub replaced: Option<Vec<String>>,
    pub was_redirected: bool,
    /// The names of the cookies that the browser has now. They come after the call's answer, or never if it ended.
    pub cookies: Arc<OnceLock<Vec<String>>>,
}

pub(crate) fn trail(cx: &Context) -> Arc<Mutex<Trail>> {
    cx.session.get_or_default()
}

/// The trail since it was last taken.
pub fn take_trail(cx: &Context) -> Trail {
    std::mem::take(&mut trail(cx).lock())
}

/// Takes the targets out of the trail, and leaves what came of acting on them.
pub fn forget_traces(cx: &Context) {
    trail(cx).lock().traces.clear();
}
