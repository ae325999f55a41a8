//! An audit of many pages, in which an issue that several of them have is told once.

use super::{Board, Swarm, Task};
use protocol::{ErrorKind, Output, Result, Step, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt::Write;

const IMPACTS: [&str; 4] = ["critical", "serious", "moderate", "minor"];
const ELEMENTS_SHOWN: usize = 5;
const PAGES_SHOWN: usize = 10;

/// A rule that is broken, as one page's audit gives it and as all pages' are merged.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Violation {
    id: String,
    impact: Option<String>,
    help: String,
    help_url: String,
    /// Of elements, on all its pages together.
    count: usize,
    nodes: Vec<Node>,
    #[serde(default)]
    pages: Vec<String>,
}

#[derive(Deserialize, Serialize)]
struct Node {
    target: String,
    fix: Option<String>,
    /// How many pages have it, as those that share a header do.
    #[serde(default)]
    pages: usize,
}

/// `first` are steps that each page's session begins with.
pub fn audits(urls: &[String], first: &[Step], tags: Option<&[String]>) -> Swarm {
    let task = |url: &String| {
        let own = [
            Step::new("browser_navigate", json!({ "url": url })),
            Step::new("browser_audit_accessibility", json!({ "tags": tags })),
        ];
        Task { conclude, ..Task::new(url.clone(), [first, &own].concat()) }
    };
    Swarm { tasks: urls.iter().map(task).collect(), merge: Some(merge), ..Swarm::default() }
}

/// An error page's audit says nothing of the page that was asked for.
fn conclude(outputs: &[&Output]) -> Result<Value> {
    let mut found = outputs.last().and_then(|audit| audit.data.clone()).unwrap_or_default();
    match found["errorStatus"].as_u64() {
        Some(status) => Err(ToolError::new(
            ErrorKind::Unreachable,
            format!("The server answered with status {status}. Check the URL."),
        )),
        None if found["violations"].is_array() => {
            Ok(json!({ "url": found["url"].take(), "violations": found["violations"].take() }))
        }
        None => Err(ToolError::invalid("Its audit is too large to merge. Audit that page by itself.")),
    }
}

fn merged(board: &Board) -> Vec<Violation> {
    let rank = |violation: &Violation| IMPACTS.iter().position(|impact| violation.impact.as_deref() == Some(impact));
    let mut all: Vec<Violation> = Vec::new();
    for (page, result) in board.rows.iter().filter_map(|row| Some((&row.name, row.result()?))) {
        for mut found in Vec::<Violation>::deserialize(&result["violations"]).unwrap_or_default() {
            let (count, nodes) = (std::mem::take(&mut found.count), std::mem::take(&mut found.nodes));
            let known = match all.iter().position(|known| known.id == found.id) {
                Some(index) if rank(&found) < rank(&all[index]) => {
                    all[index].impact = found.impact;
                    &mut all[index]
                }
                Some(index) => &mut all[index],
                None => all.push_mut(found),
            };
            known.count += count;
            known.pages.push(page.clone());
            for node in nodes {
                match known.nodes.iter_mut().find(|other| other.target == node.target) {
                    Some(other) => other.pages += 1,
                    None => known.nodes.push(Node { pages: 1, ..node }),
                }
            }
        }
    }
    all.iter_mut().for_each(|violation| violation.nodes.sort_by_key(|node| std::cmp::Reverse(node.pages)));
    all.sort_by_key(|violation| (rank(violation), std::cmp::Reverse(violation.pages.len())));
    all
}

fn merge(board: &Board) -> (String, Value) {
    let (violations, audited) = (merged(board), board.rows.iter().filter(|row| row.result().is_some()).count());
    let mut text = format!("Pages audited: {audited}. Rules broken: {}.", violations.len());
    for (asked, reached) in board.rows.iter().filter_map(|row| Some((&row.name, row.result()?["url"].as_str()?))) {
        if !reached.trim_end_matches('/').ends_with(asked.trim_end_matches('/')) {
            let _ = write!(text, "\n{asked} led to {reached}, which is what was audited.");
        }
    }
    for Violation { id, impact, help, help_url, count, nodes, pages } in &violations {
        let impact = impact.as_deref().unwrap_or_default();
        let _ = write!(text, "\n- {impact}, {id}, pages: {}, elements: {count}. {help}. {help_url}", pages.len());
        if pages.len() < audited {
            let more = if pages.len() > PAGES_SHOWN { ", …" } else { "" };
            let _ = write!(text, "\n  On {}{more}", pages[..pages.len().min(PAGES_SHOWN)].join(", "));
        }
        for Node { target, fix, pages } in nodes.iter().take(ELEMENTS_SHOWN) {
            let shared = if *pages > 1 { format!(" (on {pages} pages)") } else { String::new() };
            let _ = write!(text, "\n  - {target}{shared}: {}", fix.as_deref().unwrap_or_default());
        }
    }
    (text, json!({ "violations": violations }))
}
