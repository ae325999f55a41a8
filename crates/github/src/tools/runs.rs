//! Runs of workflows, and their jobs.

use super::workflows::workflow_id;
use crate::{
    client::{Access, GitHub},
    listing::{Page, Paging, word},
    route::route,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fmt;
use tool::{Answer, Effect, Result, declare};

#[derive(Serialize, Deserialize)]
pub struct Progress {
    status: Option<String>,
    conclusion: Option<String>,
}

impl Progress {
    pub fn has_failed(&self) -> bool {
        matches!(self.conclusion.as_deref(), Some("failure" | "timed_out"))
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.conclusion.as_deref().or(self.status.as_deref()).unwrap_or("unknown"))
    }
}

#[derive(Serialize, Deserialize)]
struct Run {
    id: u64,
    name: Option<String>,
    #[serde(flatten)]
    progress: Progress,
    event: String,
    head_branch: Option<String>,
    head_sha: String,
    created_at: String,
    html_url: String,
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, progress, event, head_sha, created_at, .. } = self;
        let (name, branch) =
            (self.name.as_deref().unwrap_or("unnamed"), self.head_branch.as_deref().unwrap_or("no branch"));
        write!(f, "{id} [{progress}] {name} ({event} on {branch} at {head_sha:.7}, {created_at})")
    }
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub id: u64,
    pub name: String,
    #[serde(flatten)]
    pub progress: Progress,
    #[serde(default, skip_serializing)]
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    name: String,
    #[serde(flatten)]
    progress: Progress,
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}] {}", self.id, self.progress, self.name)?;
        let mut failed = self.steps.iter().filter(|step| step.progress.has_failed());
        failed.try_for_each(|step| write!(f, "\n  Failed step: {}", step.name))
    }
}

impl GitHub<'_> {
    /// Those of the run's latest attempt.
    pub async fn jobs(&mut self, run: u64, page: Option<u32>) -> Result<Page<Job>> {
        self.list_wrapped(route!["actions", "runs", run, "jobs"], Paging::full(page)).await
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StatusFilter {
    Queued,
    Waiting,
    InProgress,
    Completed,
    Success,
    Failure,
    Cancelled,
    TimedOut,
    ActionRequired,
}

/// List GitHub Actions workflow runs, newest first.
/// Keywords: CI builds pipelines history recent latest failed failing red green status
#[derive(Deserialize, JsonSchema)]
pub struct GhRunList {
    /// Its file name, such as ci.yml, or its id. Default: all.
    workflow: Option<String>,
    branch: Option<String>,
    /// A whole SHA.
    commit: Option<String>,
    status: Option<StatusFilter>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    access: Access,
}

declare!(GhRunList, "gh_run_list", Effect::Reads, listed: false, |self, cx| {
    let route = match &self.workflow {
        Some(workflow) => route!["actions", "workflows", workflow_id(workflow), "runs"],
        None => route!["actions", "runs"],
    };
    let route = route.with("branch", self.branch).with("head_sha", self.commit).with("status", word(self.status));
    Ok(self.access.open(cx).await?.list_wrapped::<Run>(route, self.paging).await?.answer("Runs"))
});

/// Show how a GitHub Actions run stands, with its jobs and the steps that failed.
/// Keywords: CI build pipeline workflow status result conclusion progress finished passed view
#[derive(Deserialize, JsonSchema)]
pub struct GhRunGet {
    /// Its id.
    run: u64,
    /// Of a run with more than 100 jobs.
    #[schemars(range(min = 1))]
    page: Option<u32>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhRunGet, "gh_run_get", Effect::Reads, listed: false, |self, cx| {
    let mut github = self.access.open(cx).await?;
    let run: Run = github.get(route!["actions", "runs", self.run]).await?;
    let jobs = github.jobs(self.run, self.page).await?;
    let mut data = json!(run);
    data["jobs"] = json!(jobs.items);
    data["next_page"] = json!(jobs.next);
    Ok(Answer::text(format!("{run}\n{}\n{}", run.html_url, jobs.text("Jobs"))).with_data(data))
});
