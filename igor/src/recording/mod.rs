//! Turns what a client did into a short mission with checks.

mod action;
mod checks;
mod draft;
mod journal;
mod rows;
mod saves;
mod shown;
mod values;

pub use journal::Journal;

use crate::session::Session;
use draft::Draft;
use protocol::{Origin, Result, ToolError, message::Recording};
use serde_json::{Value, json};

pub fn nothing_to_save() -> ToolError {
    ToolError::invalid("There is nothing to save. Call browser_navigate, do the task, then save.")
}

pub async fn recall(Session { cx, journal, .. }: &mut Session) -> Result<Recording> {
    cx.begin(Origin::Call, true, None);
    journal.catch_up(cx).await;
    let mut draft = Draft::of(&journal.entries).ok_or_else(nothing_to_save)?;
    draft.notes.extend(
        journal.is_full.then(|| "The session was too long, and its end is missing. Save shorter ones.".to_owned()),
    );
    let secrets = values::take_out_passwords(&mut draft, cx);
    // On a copy, since a client may go on and save again.
    let late = journal.watch.clone().look(cx).await;
    let (points, unique) = checks::work_out(&mut draft, &late, cx).await;

    let Draft { target_url, actions, mut notes } = draft;
    let actions: Vec<Value> = actions.iter().flat_map(action::Action::written).collect();
    let mut mission = json!({ "target_url": target_url, "actions": actions });
    if !points.is_empty() {
        mission["verification_points"] = points.into();
    }
    notes.extend(mission::make_unique(&mut mission, &unique));
    mission::take_out_secrets(&mut mission, &cx.secrets);
    notes.iter_mut().for_each(|note| cx.secrets.mask(note));
    Ok(Recording { mission: mission.as_object_mut().map(std::mem::take).unwrap_or_default(), notes, secrets })
}
