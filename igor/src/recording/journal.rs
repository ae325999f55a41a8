//! The calls of a client that a mission may need, each with what it led to.

use super::saves::may_write;
use crate::{scripts::Kit, session::Session};
use browser::{Exchange, Trail};
use database::{Changes, Watch};
use protocol::{Effect, Object, Step};
use serde_json::Value;
use std::collections::BTreeSet;
use tool::{Context, Ended, check_arguments};

const MAX_ENTRIES: usize = 1000;
const MAX_WRITES: usize = 50;
/// Tools that take a target and don't describe it by themselves.
const UNTRACED: [&str; 4] = ["browser_evaluate", "browser_scroll", "verify_ui", "browser_compare_screenshot"];

pub struct Entry {
    pub tool: String,
    /// As the client wrote them, placeholders and all.
    pub args: Object,
    pub trail: Trail,
    /// The requests other than GET from its start to that of the next entry.
    pub writes: Vec<Exchange>,
    /// What the database changed by the time that they were answered.
    pub changes: Changes,
    /// How many of them had been answered at the last look.
    writes_seen: usize,
    is_script: bool,
}

#[derive(Default)]
pub struct Journal {
    pub entries: Vec<Entry>,
    pub is_full: bool,
    /// The client closed the browser. The entries stay to be saved until it opens another.
    is_closed: bool,
    pub watch: Watch,
    /// The tools outside the browser that changed something. Replaying those in CI is for the user to decide.
    pub left_out: BTreeSet<String>,
}

impl Journal {
    /// Gives the last action the requests that it has led to by now, and what those changed in the database.
    pub async fn catch_up(&mut self, cx: &Context) {
        if let Some(last) = self
            .entries
            .iter_mut()
            .rfind(|entry| entry.is_script || (entry.tool.starts_with("browser_") && entry.tool != "browser_wait_for"))
            && browser::is_open(cx)
        {
            last.writes = browser::writes_since(cx, last.trail.requests_before, MAX_WRITES);
            if cx.settings.database_url.is_none() || self.is_full {
                return;
            }
            let answered = last.writes.iter().filter(|write| !write.is_pending() && may_write(write)).count();
            if answered > last.writes_seen {
                last.changes.append(self.watch.look(cx).await);
                last.writes_seen = answered;
            }
        }
    }
}

impl Session {
    pub async fn call_and_record(&mut self, Kit { toolbox, shelf }: &Kit, step: &Step, args: Object) -> Ended {
        let is_script = shelf.script(&step.tool).is_some();
        let (Self { cx, journal, help, .. }, tool) = (self, step.tool.as_str());
        if let Some(help) = help {
            return help.call(toolbox, tool, args, cx).await;
        }
        let Some(spec) = toolbox.spec(tool).filter(|spec| spec.effect != Effect::Reads || tool == "browser_wait_for")
        else {
            return toolbox.call(tool, args, cx).await;
        };
        journal.catch_up(cx).await;
        if !is_script && !["browser", "verify"].contains(&spec.family()) {
            let ended = toolbox.call(tool, args, cx).await;
            if spec.effect == Effect::Acts {
                journal.left_out.extend(ended.result.is_ok().then(|| tool.to_owned()));
                // Its rows are not the next action's doing.
                if cx.settings.database_url.is_some() && !journal.entries.is_empty() {
                    journal.watch.look(cx).await;
                }
            }
            return ended;
        }
        if spec.effect == Effect::Acts && tool != "browser_close" {
            if std::mem::take(&mut journal.is_closed) {
                *journal = Journal::default();
                database::forget_mark(cx);
            }
            // The mark is taken while the first page loads, and has to be there before anything can write.
            database::begin_mark(cx);
            if tool != "browser_navigate" {
                database::await_mark(cx).await;
            }
        }
        let written = check_arguments(step.args.clone(), &spec.schema).unwrap_or_default();
        let target = written
            .get("target")
            .and_then(Value::as_str)
            .filter(|_| is_script || UNTRACED.contains(&tool))
            .and_then(|target| target.parse().ok());
        let trace = match &target {
            Some(target) => browser::trace(cx, target).await,
            None => None,
        };
        let requests_before = browser::request_count(cx);
        let ended = toolbox.call(tool, args, cx).await;
        let mut trail = Trail { requests_before, ..browser::take_trail(cx) };
        trail.traces.extend(trace);

        journal.is_closed |= tool == "browser_close";
        journal.is_full |= journal.entries.len() == MAX_ENTRIES;
        if journal.is_closed || journal.is_full {
            return ended;
        }
        let mut entry = Entry {
            tool: tool.to_owned(),
            args: written,
            trail,
            writes: Vec::new(),
            changes: Changes::default(),
            writes_seen: 0,
            is_script,
        };
        // The fields before the one that failed were filled, and stay so.
        let filled = entry.trail.traces.len().saturating_sub(usize::from(entry.trail.ends_in_failure));
        match entry.args.get_mut("fields").and_then(Value::as_array_mut) {
            Some(fields) if ended.result.is_err() && filled > 0 => fields.truncate(filled),
            _ if ended.result.is_err() => return ended,
            _ => {}
        }
        journal.entries.push(entry);
        // The action that wrote pays for the look, so that the next one does not.
        journal.catch_up(cx).await;
        ended
    }
}
