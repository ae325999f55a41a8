//! The UI leg: the text that showed after the last save.

use super::Findings;
use crate::recording::{action::Action, rows::Input, saves::Save, shown::readings};
use serde_json::json;

/// Where a text that is written again shows once more.
const LIST_ROLES: [&str; 5] = ["listitem", "row", "cell", "gridcell", "link"];
const MAX_TEXTS: usize = 2;

/// The typed values that the page showed after `action`, or else a message that it showed.
fn shown_after(action: &Action, typed: &[&str], may_be_message: bool) -> Vec<String> {
    let read: Vec<_> = readings(&action.outcome.appeared).collect();
    let shown = typed.iter().filter(|value| value.len() > 2 && read.iter().any(|(_, text)| text.contains(**value)));
    let shown: Vec<String> = shown.take(MAX_TEXTS).map(|value| (*value).to_owned()).collect();
    let lasts = |text: &str| {
        (3..=80).contains(&text.len())
            && !text.contains(|c: char| c.is_ascii_digit() || c == '…')
            && !text.contains(config::MASK)
    };
    let of_role = |roles: &[&str]| {
        read.iter().find(|(role, text)| roles.contains(role) && lasts(text)).map(|(_, text)| text.clone())
    };
    let message = || {
        of_role(&["status", "alert"])
            .or_else(|| of_role(&["heading"]))
            .or_else(|| of_role(&["paragraph", "listitem", "generic", "text"]))
    };
    if shown.is_empty() && may_be_message { message().into_iter().collect() } else { shown }
}

/// The typed `texts` that a page showed when it was loaded again, outside a list. The next run finds them there
/// already, and may only replace them.
fn shown_for_good(action: &Action, texts: &[String], typed: &[Input]) -> Vec<String> {
    let is_listed = |text: &str| {
        readings(&action.outcome.appeared).any(|(role, read)| LIST_ROLES.contains(&role) && read.contains(text))
    };
    let is_free = |text: &str| {
        text.contains(char::is_alphabetic) && typed.iter().any(|input| input.is_free && input.text == text)
    };
    texts.iter().filter(|text| action.outcome.returns && is_free(text) && !is_listed(text)).cloned().collect()
}

/// Also drops the moves that come after the text.
pub fn check(actions: &mut Vec<Action>, last_save: Option<&Save>, found: &mut Findings) {
    let Findings { points, unique, notes, stored_texts } = found;
    let from = last_save.map_or(
        actions
            .iter()
            .rposition(|action| action.tool().is_empty() || action.tool().starts_with("browser_"))
            .unwrap_or_default(),
        |save| save.action,
    );
    let wanted: Vec<&str> = stored_texts.iter().map(String::as_str).collect();
    // What a flip shows may depend on the way that it goes, which differs from run to run.
    let flips = actions.get(from).is_some_and(|action| action.flips);
    let seen = |may_be_message| {
        (from..actions.len())
            .map(|index| (index, shown_after(&actions[index], &wanted, may_be_message)))
            .find(|(_, texts)| !texts.is_empty())
    };
    let (shown_at, texts) = seen(false).or_else(|| seen(!flips)).unwrap_or((from, Vec::new()));
    if let Some((action, save)) = actions.get(shown_at).zip(last_save) {
        unique.extend(shown_for_good(action, &texts, &save.typed));
    }
    while actions.len() > shown_at + 1 && actions.pop_if(|last| last.only_moves()).is_some() {}
    notes.push(if texts.is_empty() && flips {
        "Not checked: the UI, since a run may switch the row either way. Add ui_text if a text shows both ways."
            .to_owned()
    } else if texts.is_empty() {
        "Not checked: the UI. Nothing lasting appeared; add ui_text.".to_owned()
    } else {
        format!("UI: {texts:?} appears.")
    });
    let is_at_end = actions
        .iter()
        .skip(shown_at + 1)
        .all(|later| later.tool().starts_with("verify_") || later.tool() == "browser_wait_for");
    if let Some(action) = actions.get_mut(shown_at).filter(|_| !is_at_end) {
        action
            .checks
            .extend(texts.iter().map(|text| json!({ "tool": "verify_ui", "args": { "text": text, "expect": "new" } })));
    }
    if !points.is_empty() || (is_at_end && !texts.is_empty()) {
        points.insert("ui_text".to_owned(), if is_at_end { texts.into() } else { json!([]) });
    }
}
