//! What is known of a browser context, as its events have told it.

use crate::{console::ConsoleLog, downloads::Download, interception::Route, network::NetworkLog};
use serde_json::Value;
use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    time::Duration,
};
use tokio::time::Instant;

/// A navigation that the page asked for and the browser never began was cancelled.
const REQUESTED_FOR: Duration = Duration::from_secs(1);
/// How long after its markup a page's images and frames are waited for.
const RESOURCES_FOR: Duration = Duration::from_secs(2);
/// How long a document that never ends is waited for.
const MARKUP_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct State {
    pub tabs: Vec<Tab>,
    /// The id of the tab that tools work on.
    pub current: String,
    pub network: NetworkLog,
    pub console: ConsoleLog,
    pub downloads: Vec<Download>,
    pub routes: Vec<Route>,
    /// Set for a crawl.
    pub read_only: Option<crate::mapping::ReadOnly>,
    /// Things that the next answer should mention.
    pub notices: Vec<String>,
    /// Emulation commands that every tab gets.
    pub emulation: Vec<(&'static str, Value)>,
    /// The origins that tabs have shown, whose storage is worth saving.
    pub origins: BTreeSet<String>,
    pub refs: Refs,
    /// What a frame's guard made of the latest press: `hit` or `missed`.
    pub verdict: Option<String>,
    /// What the page put into a drag that has begun.
    pub dragged: Option<Value>,
    /// Until when a tab or a download that the page asked for is waited for.
    pub expects_tab: Option<Instant>,
    pub expects_download: Option<Instant>,
    pub is_browser_gone: bool,
    /// Takes the frames of the video being recorded.
    pub screencast: Option<tokio::sync::mpsc::Sender<(f64, String)>>,
    /// The screencast's latest frame, for the dashboard.
    pub last_frame: tokio::sync::watch::Sender<Option<String>>,
}

impl State {
    pub fn tab(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub fn tab_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    pub fn frame(&self, id: &str) -> Option<&Frame> {
        self.tabs.iter().find_map(|tab| tab.frames.get(id))
    }

    pub fn frame_mut(&mut self, id: &str) -> Option<&mut Frame> {
        self.tabs.iter_mut().find_map(|tab| tab.frames.get_mut(id))
    }

    /// The DevTools session of each tab and of each frame in another process.
    pub fn sessions(&self) -> BTreeSet<String> {
        self.tabs.iter().flat_map(|tab| tab.frames.values()).map(|frame| frame.session.clone()).collect()
    }
}

/// Which document gave out which refs.
#[derive(Default)]
pub struct Refs {
    given: u32,
    owners: Vec<(Range<u32>, String, u64)>,
}

impl Refs {
    /// Numbering goes on from `given`, so that a ref from an earlier context of the session means nothing here.
    pub fn after(given: u32) -> Self {
        Self { given, owners: Vec::new() }
    }

    pub fn next(&self) -> u32 {
        self.given + 1
    }

    /// Notes that a document has given out all refs before `next`.
    pub fn advance(&mut self, next: u32, frame: &str, document: u64) {
        const REMEMBERED: usize = 20_000;
        if next <= self.next() {
            return;
        }
        match self.owners.last_mut() {
            Some((refs, last, known)) if last == frame && *known == document => refs.end = next,
            _ => self.owners.push((self.given + 1..next, frame.to_owned(), document)),
        }
        if self.owners.len() > REMEMBERED {
            self.owners.drain(..REMEMBERED / 2);
        }
        self.given = next - 1;
    }

    pub fn owner(&self, number: u32) -> Option<(&str, u64)> {
        let (refs, frame, document) = self.owners.get(self.owners.partition_point(|(refs, ..)| refs.end <= number))?;
        refs.contains(&number).then_some((frame, *document))
    }
}

#[derive(Default)]
pub struct Tab {
    /// Also the id of its main frame.
    pub id: String,
    pub session: String,
    pub opener: Option<String>,
    pub frames: HashMap<String, Frame>,
    pub url: String,
    pub title: String,
    /// The request that brought its document.
    pub loader: String,
    /// Whether the browser's error page shows in place of `url`.
    pub shows_error_page: bool,
    /// Where the pointer was left.
    pub pointer: crate::page::Point,
    pub dialog: Option<Dialog>,
    pub file_chooser: Option<FileChooser>,
    /// The action that a dialog has interrupted: its frame and its number.
    pub interrupted: Option<(String, u32)>,
    /// Why nothing but a navigation can be done with it.
    pub broken: Option<&'static str>,
    /// The last snapshot that its reader was given, and of which document.
    pub seen: Option<(u64, String)>,
}

impl Tab {
    pub fn document(&self) -> u64 {
        self.frames.get(&self.id).map_or(0, |frame| frame.document)
    }

    /// Whether `session` is its own, or that of one of its frames.
    pub fn has_session(&self, session: &str) -> bool {
        self.session == session || self.frames.values().any(|frame| frame.session == session)
    }

    pub fn shown_url(&self) -> String {
        crate::network::shown_url(if self.url.is_empty() { "about:blank" } else { &self.url })
    }
}

#[derive(Default)]
pub struct Frame {
    pub session: String,
    /// The unique id of the realm in which its scripts run.
    pub realm: Option<String>,
    /// The frame that holds it, and the ref of its element there.
    pub owner: Option<(String, u32)>,
    /// Counts the documents that it has shown.
    pub document: u64,
    /// The first ref that its document has not told us of.
    pub heard_ref: u32,
    /// Whether its document has been searched for closed shadow roots that came with the markup.
    pub is_pierced: bool,
    pub requested_at: Option<Instant>,
    pub load: Load,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Load {
    #[default]
    Done,
    /// The server has not answered yet.
    Navigating,
    Committed(Instant),
    Parsed(Instant),
}

impl Frame {
    /// Whether its document is about to be replaced.
    pub fn is_leaving(&self) -> bool {
        self.load == Load::Navigating || self.requested_at.is_some_and(|at| at.elapsed() < REQUESTED_FOR)
    }

    /// Notes the answer to a `beforeunload` dialog, after which no event says that the page stays.
    pub fn stay_or_leave(&mut self, leaves: bool) {
        self.requested_at = (leaves && self.load == Load::Done).then(Instant::now);
        if !leaves {
            self.load = Load::Done;
        }
    }

    pub fn is_loading(&self) -> bool {
        self.is_leaving()
            || match self.load {
                Load::Committed(at) => at.elapsed() < MARKUP_FOR,
                Load::Parsed(at) => at.elapsed() < RESOURCES_FOR,
                Load::Done | Load::Navigating => false,
            }
    }
}

#[derive(Clone)]
pub struct Dialog {
    pub kind: String,
    pub message: String,
    pub default_answer: String,
}

impl std::fmt::Display for Dialog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind.as_str() {
            "beforeunload" => f.write_str("A beforeunload dialog asks whether to leave the page")?,
            "alert" => write!(f, "An alert dialog is open: {:?}", self.message)?,
            kind => write!(f, "A {kind} dialog is open: {:?}", self.message)?,
        }
        f.write_str(". Answer it with browser_handle_dialog.")
    }
}

#[derive(Clone)]
pub struct FileChooser {
    pub frame: String,
    pub node: Option<u64>,
    pub takes_many: bool,
}
