//! One task of a swarm: its plan, its result, and whether it may run again.

use super::OnFailure;
use crate::plans::{Record, Tracked, new_plan};
use protocol::{Acted, Effect, ErrorKind, Object, Origin, Output, Plan, PlanStatus, Result, Step, ToolError, ToolSpec};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc, time::Duration};

const MAX_ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Task {
    pub name: String,
    pub steps: Arc<[Step]>,
    pub vars: Object,
    /// Its result, from what its steps gave.
    pub conclude: fn(&[&Output]) -> Result<Value>,
}

impl Task {
    /// Its result is that of its last step.
    pub fn new(name: String, steps: Vec<Step>) -> Self {
        let conclude: fn(&[&Output]) -> Result<Value> = |outputs| {
            Ok(outputs.last().map(|last| last.data.clone().unwrap_or_else(|| last.text.as_str().into())).into())
        };
        Self { name, steps: steps.into(), vars: Object::new(), conclude }
    }

    pub(super) fn plan(
        &self,
        input: Option<(&str, Value)>,
        secrets: &BTreeMap<String, String>,
        more_follow: bool,
    ) -> Plan {
        let vars = self.vars.clone().into_iter().chain(input.map(|(name, value)| (name.to_owned(), value))).collect();
        Plan { vars, secrets: secrets.clone(), more_follow, ..new_plan(Origin::Plan, self.steps.to_vec()) }
    }

    pub(super) fn result_of(&self, tracked: &Tracked, status: PlanStatus) -> Result<Value> {
        let cancelled = || ToolError::new(ErrorKind::Cancelled, "It was cancelled.");
        tracked.read(|record| {
            let outputs = record.steps.iter().map(|step| step.outcome.as_ref()?.result.as_ref().ok());
            // An Igor may die after the last step, and before it says that the plan is over.
            match outputs.collect::<Option<Vec<_>>>() {
                Some(outputs) => (self.conclude)(&outputs),
                None if status == PlanStatus::Cancelled => Err(cancelled()),
                None => Err(tracked.failure().unwrap_or_else(cancelled)),
            }
        })
    }
}

/// How long to wait before another attempt, if the failure calls for one. A crash says nothing of the task, so it does
/// under every policy.
pub fn next_try(error: &ToolError, on_failure: OnFailure, attempts: u32) -> Option<Duration> {
    let may_pass = match error.kind {
        ErrorKind::Crashed => true,
        ErrorKind::Invalid | ErrorKind::Denied | ErrorKind::Cancelled => false,
        _ => on_failure == OnFailure::Retry,
    };
    (may_pass && attempts < MAX_ATTEMPTS).then(|| FIRST_PAUSE * attempts)
}

/// Whether a plan that did not complete is sure to have changed nothing. Opening a page does not count. The step after
/// the last one that passed counts though it was not heard to start, since a dying Igor may not have said so.
pub fn has_changed_nothing(record: &Record, catalog: &[ToolSpec]) -> bool {
    let is_harmless = |tool: &str| {
        tool == "browser_navigate" || catalog.iter().any(|spec| spec.name == tool && spec.effect != Effect::Acts)
    };
    for step in &record.steps {
        match step.outcome.as_ref().map(|outcome| &outcome.result) {
            _ if step.outcome.as_ref().is_some_and(|outcome| outcome.recovered_by.is_some()) => return false,
            Some(Ok(_)) if is_harmless(&step.tool) => {}
            Some(Err(error)) if error.kind != ErrorKind::Crashed => {
                return error.acted == Acted::No || step.tool == "browser_navigate";
            }
            _ => return is_harmless(&step.tool),
        }
    }
    true
}
