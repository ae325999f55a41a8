//! `gh_run_log`.

use super::runs::Job;
use crate::{
    client::{Access, GitHub},
    excerpt::{Excerpt, Picked},
    refusal::unanswered,
    route::route,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Answer, Effect, Overflow, Result, ToolError, declare};

/// Read the log of a GitHub Actions job: by default, the lines that lead up to its last error.
/// Keywords: CI build pipeline workflow output console why failed failure debug tail grep
#[derive(Deserialize, JsonSchema)]
pub struct GhRunLog {
    /// A run's id, for its first failed job or its only one.
    run: Option<u64>,
    /// A job's id, from gh_run_get.
    job: Option<u64>,
    /// How many. Default: 100.
    #[schemars(range(min = 1, max = 1000))]
    lines: Option<usize>,
    /// Only lines that hold this text, in any letter case.
    filter: Option<String>,
    /// The number of the last line to show.
    #[schemars(range(min = 1))]
    end: Option<u64>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhRunLog, "gh_run_log", Effect::Reads, listed: false, |self, cx| {
    let mut github = self.access.open(cx).await?;
    let (job, name) = match (self.job, self.run) {
        (Some(job), _) => (job, String::new()),
        (None, Some(run)) => job_of(&mut github, run).await.map(|job| (job.id, format!(" ({})", job.name)))?,
        (None, None) => return Err(ToolError::invalid("Give run or job. gh_run_list finds runs.")),
    };
    let mut response = github.download(route!["actions", "jobs", job, "logs"]).await?;
    let mut excerpt = Excerpt::new(self.lines.unwrap_or(100), self.filter.as_deref(), self.end);
    while let Some(chunk) = response.chunk().await.map_err(unanswered)? {
        excerpt.feed(&chunk);
        // A fast download is always ready, and would keep the thread from its heartbeats.
        tokio::task::yield_now().await;
    }
    let Picked { lines, total, matches } = excerpt.finish();
    let matching = self.filter.map(|_| format!(", of which {matches} match")).unwrap_or_default();
    let more = if (lines.len() as u64) < matches { " For others, give end, lines or filter." } else { "" };
    let mut text = format!("Job {job}{name}: {total} lines{matching}. Shown: {}.{more}", lines.len());
    text.extend(lines.iter().map(|(number, line)| format!("\n{number}: {line}")));
    let lines: Vec<_> = lines.into_iter().map(|(_, line)| line).collect();
    let overflow =
        Overflow { shorten: Some(heading_and_end), ..Overflow::text("Ask for fewer lines, or give filter.") };
    Ok(Answer::text(text).with_data(json!({ "job": job, "total": total, "lines": lines })).with_overflow(overflow))
});

/// The error is at the end, so that is what stays of a long excerpt.
fn heading_and_end(text: &str, bytes: usize) -> String {
    let (heading, rest) = text.split_once('\n').unwrap_or((text, ""));
    let size = |line: &str| json!(line).to_string().len();
    let mut used = size(heading);
    let fitting = rest.lines().rev().take_while(|line| {
        used += size(line);
        used <= bytes
    });
    let mut kept: Vec<_> = fitting.chain([heading]).collect();
    kept.reverse();
    kept.join("\n")
}

async fn job_of(github: &mut GitHub<'_>, run: u64) -> Result<Job> {
    let mut page = None;
    loop {
        let mut jobs = github.jobs(run, page).await?;
        let is_alone = jobs.items.len() == 1 && page.or(jobs.next).is_none();
        if let Some(index) = jobs.items.iter().position(|job| is_alone || job.progress.has_failed()) {
            return Ok(jobs.items.swap_remove(index));
        }
        page = jobs.next;
        if page.is_none() {
            return Err(ToolError::invalid(format!(
                "No job of run {run} has failed. Give job.\n{}",
                jobs.text("Jobs")
            )));
        }
    }
}
