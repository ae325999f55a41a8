//! Submitting plans and missions, and hearing what became of them.

use super::doctor;
use crate::{
    clients::client,
    plans::Tracked,
    submission::{Submission, Submitted},
    swarm::Board,
};
use protocol::{
    Acted, Address, Effect, ErrorKind, PlanStatus, Result, ToolError,
    message::{Progress, ResumePlan},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::{sync::Arc, time::Duration};
use tokio::time::{Instant, timeout};
use tool::{Answer, Context, clip, declare};

/// Clients give up on a call after about a minute, so a longer one answers with its plan's id and goes on.
pub const ANSWER_WITHIN: Duration = Duration::from_secs(40);
pub const STATUS_WITHIN: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(250);

/// Waits until the plan ends or pauses, or `limit` passes, and answers with how it stands. If the call is cancelled, so
/// is a plan that it `owns`.
pub async fn await_plan(plan: &Arc<Tracked>, limit: Duration, owns: bool, cx: &Context) -> Result<Answer> {
    let (bus, started, (call, cancel)) = (doctor(cx)?.bus.clone(), Instant::now(), client(cx).lock().call.clone());
    let rests = || plan.until(|record| record.status.is_final() || record.status == PlanStatus::Paused);
    while timeout(PROGRESS_EVERY.min(limit), rests()).await.is_err()
        && started.elapsed() < limit
        && !cancel.is_cancelled()
    {
        progress(plan).into_iter().for_each(|message| bus.send(Address::Bridge, &Progress { call, message }));
    }
    (owns && cancel.is_cancelled()).then(|| plan.cancel.cancel());
    let (status, text) = (plan.read(|record| record.status), account(plan));
    match status {
        PlanStatus::Failed | PlanStatus::Cancelled => {
            let kind = plan.failure().map_or(ErrorKind::Cancelled, |failure| failure.kind);
            Err(ToolError::new(kind, text).acted(Acted::Maybe))
        }
        _ => Ok(Answer::text(text)),
    }
}

fn progress(plan: &Tracked) -> Option<String> {
    plan.read(|record| record.swarm.as_ref().map(Board::progress)).or_else(|| {
        let steps = plan.step_views();
        let index = steps.iter().position(|step| step["status"] == "executing")?;
        Some(format!("Step {} of {}: {}", index + 1, steps.len(), text(&steps[index]["tool"])))
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn account(plan: &Tracked) -> String {
    let steps = plan.step_views();
    let step_line = |(index, step): (usize, &Value)| {
        // The last step's answer is what a plan is often for.
        let said = step["error"].get("message").map_or_else(
            || clip(text(&step["output"]), if index + 1 == steps.len() { 6000 } else { 300 }),
            |message| text(message).to_owned(),
        );
        let recovered = step["recoveredBy"].as_str().map_or(String::new(), |by| format!(" (recovered by {by})"));
        let written = step["by"].as_str().map_or(String::new(), |by| format!(" (written by the {by})"));
        format!(
            "{}. {} {}{written}{recovered}. {}",
            index + 1,
            text(&step["tool"]),
            text(&step["status"]),
            said.replace('\n', "\n   ")
        )
        .trim_end()
        .to_owned()
    };
    plan.read(|record| {
        let mut lines = vec![serde_json::json!({ "planId": plan.id, "status": record.status }).to_string()];
        if let Some(board) = &record.swarm {
            lines[0] =
                serde_json::json!({ "planId": plan.id, "swarmId": plan.id, "status": record.status }).to_string();
            lines.extend(board.account());
        } else if record.parts.iter().any(|part| part.read(|part| part.draft.is_some())) {
            lines.extend(plan.branches().iter().map(|(name, part)| format!("Branch {name}: {}", account(part))));
        } else if record.steps.is_empty() {
            lines.extend(record.summary.iter().cloned());
        } else {
            lines.extend(steps.iter().enumerate().map(step_line));
        }
        let is_told = |error: &&ToolError| {
            lines.iter().any(|line| line.contains(error.message.lines().next().unwrap_or_default()))
        };
        lines.extend(record.error.as_ref().filter(|error| !is_told(error)).map(ToString::to_string));
        lines.extend(record.question.clone());
        if matches!(record.status, PlanStatus::Pending | PlanStatus::Executing) {
            lines.push("It goes on. Ask plan_status with this planId.".to_owned());
        }
        lines.join("\n")
    })
}

declare!(Submission, "plan_submit", Effect::Acts, listed: true, |self, cx| {
    let secrets = client(cx).lock().secrets.clone();
    let plan = match doctor(cx)?.submit(self, Some(secrets)).await? {
        Submitted::Started(plan) => plan,
        Submitted::Shown(view) => return Ok(Answer::text(view.to_string())),
    };
    client(cx).lock().plans.push(plan.clone());
    await_plan(&plan, ANSWER_WITHIN, true, cx).await
});

/// Replay a mission file, or a folder of them, in a fresh browser, and get what each leg found.
/// Keywords: rerun execute play test saved recorded suite regression scenario again
#[derive(Deserialize, JsonSchema)]
pub struct MissionRun {
    path: String,
}

declare!(MissionRun, "mission_run", Effect::Acts, listed: true, |self, cx| {
    Submission { mission: Some(self.path.into()), ..Submission::default() }.run(cx).await
});

/// How a plan or a mission run stands.
/// Keywords: progress finished done running result outcome poll check submitted yet state
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    plan_id: String,
}

declare!(Status, "plan_status", Effect::Reads, listed: true, |self, cx| {
    await_plan(&doctor(cx)?.plans.find(&self.plan_id)?, STATUS_WITHIN, false, cx).await
});

/// Go on with a paused plan, once you have cleared its step's way or done that step yourself.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Resume {
    plan_id: String,
}

declare!(Resume, "plan_resume", Effect::Acts, listed: false, |self, cx| {
    let doctor = doctor(cx)?;
    let plan = doctor.plans.find(&self.plan_id)?;
    let igor = plan.read(|record| record.igor.filter(|_| record.status == PlanStatus::Paused));
    let igor = igor.ok_or_else(|| ToolError::invalid(format!("{} is not paused. See plan_status.", plan.id)))?;
    plan.update(|record| (record.status, record.question) = (PlanStatus::Executing, None));
    doctor.bus.send(igor, &ResumePlan { plan: plan.id.clone() });
    await_plan(&plan, ANSWER_WITHIN, true, cx).await
});
