//! `POST /plan` and `plan_submit`: from a request to a plan that is on its way.

use crate::{
    Doctor,
    plans::{Tracked, new_plan},
    runs::{RunOptions, Source},
};
use config::Grant;
use input::{Problem, suggestion};
use protocol::{Object, Origin, Plan, PlanStatus, Result, Step, ToolError, ToolSpec};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::Arc};
use tokio_util::sync::CancellationToken;

const MAX_STEPS: usize = 1000;

/// Run steps, or a mission, in a fresh browser session of their own.
/// Keywords: intent plain English language words sentence instructions describe scenario sequence batch send queue
#[derive(Deserialize, JsonSchema)]
pub struct Submission {
    pub steps: Option<Vec<WrittenStep>>,
    /// Opened before the steps
    pub url: Option<String>,
    /// A path, or the mission itself
    #[schemars(schema_with = "path_or_object", default)]
    pub mission: Option<Value>,
}

#[derive(Deserialize, JsonSchema)]
pub struct WrittenStep {
    tool: String,
    args: Option<Object>,
}

fn path_or_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": ["string", "object"] })
}

fn checked_step(WrittenStep { tool, args }: WrittenStep, catalog: &[ToolSpec]) -> Result<Step, Problem> {
    let unknown = || {
        Problem::new(format!(
            "a plan has no tool {tool:?}. {}",
            suggestion(&tool, catalog.iter().map(|spec| spec.name.as_str()))
        ))
        .under("tool")
    };
    let spec = catalog.iter().find(|spec| spec.name == tool).ok_or_else(unknown)?;
    let args =
        tool::check_arguments(args.unwrap_or_default(), &spec.schema).map_err(|problem| problem.under("args"))?;
    Ok(Step::new(&tool, args.into()))
}

/// The steps as their tools take them, after one that opens `url`.
pub fn checked_steps(url: Option<String>, steps: Vec<WrittenStep>, catalog: &[ToolSpec]) -> Result<Vec<Step>> {
    if steps.len() > MAX_STEPS {
        return Err(ToolError::invalid(format!("A plan has at most {MAX_STEPS} steps. Split it.")));
    }
    let checked =
        |(index, step)| checked_step(step, catalog).map_err(|problem: Problem| problem.under(index).under("steps"));
    let opening = url.map(|url| Ok(Step::new("browser_navigate", json!({ "url": url }))));
    let steps: Result<_, Problem> = opening.into_iter().chain(steps.into_iter().enumerate().map(checked)).collect();
    steps.map_err(|problem| ToolError::invalid(problem.to_string()))
}

impl Doctor {
    pub(crate) async fn submit_body(self: &Arc<Self>, body: Object) -> Result<Arc<Tracked>> {
        self.submit(input::Document::inline("body", body.into()).decode()?, None).await
    }

    /// Checks a submission and starts it. An MCP client's comes with the secrets that it has typed.
    pub(crate) async fn submit(
        self: &Arc<Self>,
        submission: Submission,
        client: Option<BTreeMap<String, String>>,
    ) -> Result<Arc<Tracked>> {
        let (doctor, cancel) = (self.clone(), CancellationToken::new());
        let written = match submission {
            Submission { steps: Some(steps), mission: None, url } if (1..=MAX_STEPS).contains(&steps.len()) => {
                (steps, url)
            }
            Submission { steps: None, mission: Some(mission), url: None } => {
                return self.submit_mission(mission, client.unwrap_or_default()).await;
            }
            _ => {
                return Err(ToolError::invalid(format!(
                    "Give either steps (1 to {MAX_STEPS} of {{tool, args}}, with a url if you like) or a mission."
                )));
            }
        };
        let steps = checked_steps(written.1, written.0, &self.catalog(Origin::Plan).await?)?;
        let plan =
            Plan { has_client: client.is_some(), secrets: client.unwrap_or_default(), ..new_plan(Origin::Plan, steps) };
        let tracked = Tracked::new(&plan, &self.settings.secrets, cancel);
        self.plans.list(&tracked)?;
        let running = tracked.clone();
        tokio::spawn(async move {
            let _turn = running.cancel.run_until_cancelled(doctor.turns.acquire()).await;
            doctor.execute(plan, &running).await
        });
        Ok(tracked)
    }

    async fn submit_mission(
        self: &Arc<Self>,
        mission: Value,
        secrets: BTreeMap<String, String>,
    ) -> Result<Arc<Tracked>> {
        let tracked =
            Tracked::new(&new_plan(Origin::Mission, Vec::new()), &self.settings.secrets, CancellationToken::new());
        // Some clients send an object as text.
        let mission = mission
            .as_str()
            .filter(|text| text.trim_start().starts_with('{'))
            .and_then(|text| text.parse().ok())
            .unwrap_or(mission);
        let (source, paths) = match mission {
            Value::Object(mission) => (Source::Inline(tracked.id.0.clone(), mission), Vec::new()),
            Value::String(path) if !path.trim().is_empty() => {
                (Source::Confined, vec![self.settings.root.confine(path)?])
            }
            _ => {
                return Err(ToolError::invalid(
                    "The mission's path is empty. Name a file, or \".\" for all in the root.",
                ));
            }
        };
        let may_start_server = self.settings.require(Grant::Spawn, "Starting the app with webServer");
        let suite = self
            .prepare_suite(
                RunOptions { paths, heals: true, ..RunOptions::default() },
                source,
                secrets,
                may_start_server,
            )
            .await?;
        self.plans.list(&tracked)?;
        let (doctor, running) = (self.clone(), tracked.clone());
        tokio::spawn(async move {
            let _turn = running.cancel.run_until_cancelled(doctor.turns.acquire()).await;
            running.update(|record| record.status = PlanStatus::Executing);
            let (status, error) = match suite.run(&doctor, &running.cancel, Some(&running)).await {
                _ if running.cancel.is_cancelled() => (PlanStatus::Cancelled, None),
                Ok(summary) => {
                    running.update(|record| record.summary.extend(summary.notes));
                    (if summary.cause.is_some() { PlanStatus::Failed } else { PlanStatus::Completed }, summary.cause)
                }
                Err(error) => (PlanStatus::Failed, Some(error)),
            };
            running.finish(status, error);
        });
        Ok(tracked)
    }
}
