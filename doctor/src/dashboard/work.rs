//! The plans and sessions as the dashboard shows them: without outputs, and of bounded size.

use crate::{
    Doctor,
    plans::{Record, StepRecord, Tracked, without_nulls},
};
use protocol::{PlanId, ToolError};
use serde_json::{Value, json};
use std::{collections::HashSet, sync::Arc};

pub const PLANS_SHOWN: usize = 40;
/// Of a plan's steps, parts or tasks.
const ROWS_SHOWN: usize = 60;
const ERROR_BYTES: usize = 1000;
const ARGUMENT_BYTES: usize = 200;
const TYPING: [&str; 2] = ["browser_type", "browser_fill_form"];

fn has_ended(plan: &Tracked) -> bool {
    plan.read(|record| record.status.is_final())
}

fn error_view(error: &ToolError) -> String {
    tool::clip(&error.to_string(), ERROR_BYTES)
}

/// As many rows as are shown, around the first that runs or has failed, with how many there are of each status.
fn window<T>(rows: &[T], status: impl Fn(&T) -> Value, view: impl Fn(&T) -> Value) -> Value {
    let statuses: Vec<Value> = rows.iter().map(status).collect();
    let first = |wanted: &str| statuses.iter().position(|status| status == wanted);
    let focus = first("executing").or_else(|| first("failed")).unwrap_or_default();
    let from = focus.saturating_sub(ROWS_SHOWN / 2).min(rows.len().saturating_sub(ROWS_SHOWN));
    let count = |wanted: &str| statuses.iter().filter(|status| *status == wanted).count();
    let shown: Value = rows.iter().skip(from).take(ROWS_SHOWN).map(view).collect();
    json!({ "total": rows.len(), "completed": count("completed"), "failed": count("failed"), "from": from, "rows": shown })
}

/// Arguments without JSON's brackets and escapes: `target: #save, button: left`.
fn in_words(value: &Value) -> String {
    let parts: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(in_words).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| format!("{name}: {}", in_words(field))).collect(),
        other => return other.to_string(),
    };
    parts.join(", ")
}

/// The texts that a step types.
fn typed(args: &mut Value) -> Vec<&mut Value> {
    match args {
        Value::Array(fields) => fields.iter_mut().flat_map(typed).collect(),
        Value::Object(object) => (object.iter_mut())
            .flat_map(|(key, value)| if key == "text" || key == "value" { vec![value] } else { typed(value) })
            .collect(),
        _ => Vec::new(),
    }
}

/// A step's arguments, and the texts that are kept out of them. Only a field that has been typed into is known not to
/// take a password.
fn arguments(step: &StepRecord) -> (Value, Vec<Value>) {
    let outcome = step.outcome.as_ref();
    let mut args = json!(outcome.map_or(&step.args, |outcome| &outcome.args));
    let is_unseen = TYPING.contains(&step.tool.as_str()) && outcome.is_none_or(|outcome| outcome.result.is_err());
    let unseen =
        typed(&mut args).into_iter().filter(|_| is_unseen).map(|text| std::mem::replace(text, "…".into())).collect();
    (args, unseen)
}

fn steps_view(record: &Record) -> Value {
    let spoken = record.steps.iter().filter(|step| step.source.is_some());
    let unseen: Vec<Value> = spoken.flat_map(|step| arguments(step).1).collect();
    let clause = |written: &str| {
        let texts = unseen.iter().filter_map(Value::as_str).filter(|text| !text.is_empty());
        tool::clip(&texts.fold(written.to_owned(), |clause, text| clause.replace(text, "…")), ARGUMENT_BYTES)
    };
    window(
        &record.steps,
        |step| step.status(record.status).into(),
        |step| {
            let outcome = step.outcome.as_ref();
            let (args, _) = arguments(step);
            without_nulls(json!({
                "name": step.tool, "status": step.status(record.status), "args": tool::clip(&in_words(&args), ARGUMENT_BYTES),
                "clause": step.source.as_ref().map(|source| clause(&source.clause)),
                "durationMs": outcome.map(|outcome| outcome.duration_ms), "heals": outcome.map(|outcome| &outcome.repairs),
                "recoveredBy": outcome.map(|outcome| &outcome.recovered_by),
                "error": outcome.and_then(|outcome| outcome.result.as_ref().err()).map(error_view),
            }))
        },
    )
}

fn tasks_view(board: &crate::swarm::Board) -> Value {
    window(
        &board.rows,
        |row| row.status().into(),
        |row| {
            let name = tool::clip(&row.name, ARGUMENT_BYTES);
            without_nulls(json!({ "name": name, "status": row.status(), "error": row.error().map(error_view) }))
        },
    )
}

fn plan_view(plan: &Tracked) -> Value {
    plan.read(|record| {
        let parts = window(&record.parts, |part| part.read(|part| json!(part.status)), |part| plan_view(part));
        without_nulls(json!({
            "planId": plan.id, "origin": plan.origin, "status": record.status, "igor": record.igor, "mission": record.mission,
            "branch": record.branch, "error": record.error.as_ref().map(error_view), "steps": steps_view(record),
            "parts": parts, "tasks": record.swarm.as_ref().map(tasks_view),
        }))
    })
}

impl Doctor {
    pub(super) fn work_view(&self) -> Value {
        let (listed, followed) = (self.plans.listed(), self.plans.followed());
        let parts_of = |plan: &Arc<Tracked>| plan.read(|record| record.parts.clone());
        let parts: HashSet<PlanId> = listed.iter().flat_map(parts_of).map(|part| part.id.clone()).collect();
        let mut missions: Vec<_> = self.dashboard.missions.lock().iter().cloned().collect();
        missions.extend(followed.iter().filter(|plan| plan.read(|record| record.mission.is_some())).cloned());
        missions.retain(|mission| !parts.contains(&mission.id));

        let mut plans: Vec<_> = missions.iter().chain(&listed).rev().collect();
        plans.sort_by_key(|plan| (has_ended(plan), plan.read(|record| record.status == protocol::PlanStatus::Pending)));
        let task = |plan: &Arc<Tracked>| {
            plan.read(|record| {
                let step = record.steps.iter().find(|step| step.outcome.is_none()).map(|step| &step.tool);
                without_nulls(
                    json!({ "planId": plan.id, "igor": record.igor, "tool": step, "mission": record.mission }),
                )
            })
        };
        let sessions: Value = self.pool.lock().sessions().map(|(igor, id)| json!({ "id": id, "igor": igor })).collect();
        json!({
            "plans": plans.iter().take(PLANS_SHOWN).map(|plan| plan_view(plan)).collect::<Value>(),
            "tasks": followed.iter().map(task).collect::<Value>(), "sessions": sessions,
        })
    }
}
