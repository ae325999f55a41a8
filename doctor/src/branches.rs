//! Starts a plan of steps, or one for each branch, and shows branches.

use crate::{
    Doctor,
    plans::{StepSource, Tracked, new_plan},
};
use config::Secrets;
use futures_util::future::join_all;
use protocol::{Origin, Plan, PlanStatus, Result, Step, ToolError};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};
use tokio_util::sync::CancellationToken;
use tool::template::{Placeholder, placeholders};

/// A plan that has not started.
#[derive(Clone)]
pub struct Draft {
    pub branch: Option<String>,
    pub steps: Vec<(Step, Option<StepSource>)>,
    /// Passwords that were typed, by the names that its steps use.
    pub secrets: BTreeMap<String, String>,
}

impl Draft {
    /// The names of the secrets that its steps use.
    pub fn secret_names(&self) -> BTreeSet<String> {
        let written = json!(self.steps.iter().map(|(step, _)| &step.args).collect::<Vec<_>>()).to_string();
        let name = |(_, placeholder)| {
            if let Placeholder::Secret(name) = placeholder { Some(name.to_uppercase()) } else { None }
        };
        placeholders(&written).filter_map(name).collect()
    }
}

impl Tracked {
    /// The parts that are branches, each with its name.
    pub fn branches(&self) -> Vec<(String, Arc<Self>)> {
        let named = |part: &Arc<Self>| Some((part.read(|record| record.branch.clone())?, part.clone()));
        self.read(|record| record.parts.iter().filter_map(named).collect())
    }

    /// None unless it has branches.
    pub fn branch_views(&self) -> Option<Vec<Value>> {
        let view = |(name, part): (String, Arc<Self>)| {
            let status = part.read(|record| record.status);
            crate::plans::without_nulls(
                json!({ "name": name, "planId": part.id, "status": status, "error": part.failure() }),
            )
        };
        Some(self.branches().into_iter().map(view).collect::<Vec<_>>()).filter(|views| !views.is_empty())
    }
}

impl Doctor {
    /// The variables that `drafts` need and that have no value.
    fn unset_variables(&self, drafts: &[Draft]) -> BTreeSet<String> {
        let unset = |draft: &Draft| {
            let names = draft.secret_names().into_iter();
            names
                .filter(|name| !draft.secrets.contains_key(name) && self.settings.secrets.get(name).is_err())
                .collect::<Vec<_>>()
        };
        drafts.iter().flat_map(unset).map(|name| Secrets::variable(&name)).collect()
    }

    /// Refuses what would fail halfway for a reason that is known now.
    pub(crate) fn require_ready(&self, drafts: &[Draft]) -> Result<()> {
        let unset = Vec::from_iter(self.unset_variables(drafts));
        if !unset.is_empty() {
            return Err(ToolError::invalid(format!(
                "Nothing ran, because a secret has no value. Set {} in the environment or in .env.local.",
                unset.join(" and ")
            )));
        }
        let is_pageless = |draft: &Draft| {
            draft.steps.first().is_some_and(|(step, source)| {
                step.tool != "browser_navigate" && source.as_ref().is_some_and(|source| !source.is_models)
            })
        };
        match drafts.iter().any(is_pageless) {
            true => Err(ToolError::invalid(
                "The intent has no page to start on. Give a url, or begin with \"go to\" and a URL.",
            )),
            false => Ok(()),
        }
    }

    fn track(&self, draft: Draft, has_client: bool, cancel: CancellationToken) -> (Plan, Arc<Tracked>) {
        let steps = draft.steps.iter().map(|(step, _)| step.clone()).collect();
        let is_intent = draft.steps.iter().any(|(_, source)| source.is_some());
        let plan = Plan { has_client, is_intent, secrets: draft.secrets.clone(), ..new_plan(Origin::Plan, steps) };
        let tracked = Tracked::new(&plan, &self.secrets_with(&draft.secrets), cancel);
        tracked.update(|record| {
            record.steps.iter_mut().zip(&draft.steps).for_each(|(step, (_, source))| step.source.clone_from(source));
            (record.branch, record.draft) = (draft.branch.clone(), Some(draft));
        });
        (plan, tracked)
    }

    /// The plan that stands for all of `drafts`, and what has to run.
    fn assemble(&self, drafts: Vec<Draft>, has_client: bool) -> (Arc<Tracked>, Vec<(Plan, Arc<Tracked>)>) {
        let cancel = CancellationToken::new();
        match <[Draft; 1]>::try_from(drafts) {
            Ok([only]) => {
                let (plan, tracked) = self.track(only, has_client, cancel);
                (tracked.clone(), vec![(plan, tracked)])
            }
            Err(drafts) => {
                // A client can help one paused plan at a time, so a branch fails where a plan would pause.
                let parts: Vec<_> =
                    drafts.into_iter().map(|draft| self.track(draft, false, cancel.child_token())).collect();
                let whole = Tracked::new(&new_plan(Origin::Plan, Vec::new()), &self.settings.secrets, cancel);
                whole.update(|record| record.parts = parts.iter().map(|(_, part)| part.clone()).collect());
                (whole, parts)
            }
        }
    }

    /// What would run.
    pub(crate) fn dry_run(&self, drafts: Vec<Draft>) -> Value {
        let (unset, (whole, _)) = (self.unset_variables(&drafts), self.assemble(drafts, false));
        let steps = |plan: &Tracked| {
            let mut steps = plan.step_views();
            steps.iter_mut().filter_map(Value::as_object_mut).for_each(|step| drop(step.shift_remove("status")));
            steps
        };
        let branches: Vec<_> =
            whole.branches().iter().map(|(name, part)| json!({ "name": name, "steps": steps(part) })).collect();
        crate::plans::without_nulls(json!({
            "dryRun": true, "steps": steps(&whole), "branches": (!branches.is_empty()).then_some(branches), "unset": (!unset.is_empty()).then_some(unset),
        }))
    }

    pub(crate) fn start_drafts(self: &Arc<Self>, drafts: Vec<Draft>, has_client: bool) -> Result<Arc<Tracked>> {
        let (doctor, (whole, parts)) = (self.clone(), self.assemble(drafts, has_client));
        self.plans.list(&whole)?;
        let running = whole.clone();
        tokio::spawn(async move {
            let _turn = running.cancel.run_until_cancelled(doctor.turns.acquire()).await;
            let branches = running.branches();
            if !branches.is_empty() {
                running.update(|record| record.status = PlanStatus::Executing);
            }
            join_all(parts.iter().map(|(plan, part)| doctor.execute(plan.clone(), part))).await;
            if !branches.is_empty() {
                let (status, error) = verdict(&branches, running.cancel.is_cancelled());
                running.finish(status, error);
            }
        });
        Ok(whole)
    }

    /// `GET /branches`.
    pub(crate) fn branches_view(&self) -> Value {
        let view = |plan: &Arc<Tracked>| {
            Some(
                json!({ "planId": plan.id, "status": plan.read(|record| record.status), "branches": plan.branch_views()? }),
            )
        };
        self.plans.listed().iter().filter_map(view).collect()
    }
}

fn verdict(branches: &[(String, Arc<Tracked>)], is_cancelled: bool) -> (PlanStatus, Option<ToolError>) {
    match branches.iter().find(|(_, part)| part.read(|record| record.status != PlanStatus::Completed)) {
        None => (PlanStatus::Completed, None),
        Some(_) if is_cancelled => (PlanStatus::Cancelled, None),
        Some((name, part)) => (PlanStatus::Failed, part.failure().map(|error| error.at(format!("Branch {name}")))),
    }
}
