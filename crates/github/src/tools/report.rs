//! `gh_pr_report`.

use super::{issues::Comment, pulls::Pull};
use crate::{
    client::{Access, GitHub},
    listing::{Made, Paging, User},
    refusal::has_status,
    route::route,
    summary::Summary,
};
use config::{Settings, web_url};
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;
use tool::{Answer, Effect, Result, ToolError, declare};

const MOST_PAGES: u32 = 30;
const MOST_LINK_BYTES: usize = 900;

/// Post the results of a run of missions on a GitHub pull request, as one comment that later runs update.
/// Keywords: PR publish share test summary CI sticky passed failed outcome status
#[derive(Deserialize, JsonSchema)]
pub struct GhPrReport {
    /// The pull request. Default: the one that GITHUB_REF names.
    number: Option<u64>,
    /// The run's output folder. Default: .barrhawk/reports.
    folder: Option<String>,
    /// Gives a suite a comment of its own, such as "mobile".
    name: Option<String>,
    /// The address of the whole report or of the CI run.
    link: Option<String>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhPrReport, "gh_pr_report", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    let mut github = self.access.open(cx).await?;
    let (settings, secrets, deadline) =
        (github.cx.settings.clone(), github.cx.secrets.clone(), github.cx.call.deadline);
    let number = self.number.map_or_else(|| number_in_actions(&settings), Ok)?;
    let marker = marker(self.name.as_deref())?;
    let link = self.link.as_deref().map(web_url).transpose().map_err(|why| ToolError::invalid(why).at("link"))?;
    if link.as_ref().is_some_and(|link| link.as_str().len() > MOST_LINK_BYTES) {
        return Err(ToolError::invalid(format!("link is longer than {MOST_LINK_BYTES} bytes. Give a shorter one.")));
    }
    let folder = self.folder.map_or_else(|| settings.root.state_path().join("reports"), PathBuf::from);
    let reading = tokio::task::spawn_blocking(move || Summary::read(&settings.root, &folder, &secrets, deadline));
    let summary = reading.await.map_err(|error| ToolError::crashed(error.to_string()))??;

    // The endpoint for comments would take an issue's number too.
    github.get::<Pull>(route!["pulls", number]).await?;
    let earlier = earlier_comment(&mut github, number, &marker).await?;
    let (verb, method, route) = match earlier {
        Some(id) => ("Updated", Method::PATCH, route!["issues", "comments", id]),
        None => ("Posted", Method::POST, route!["issues", number, "comments"]),
    };
    let body = format!("{marker}\n{}", summary.markdown(self.name.as_deref(), link.as_ref()));
    let Made { id, html_url } = github.publish(method, route, json!({ "body": body })).await?;
    let data = json!({ "id": id, "html_url": html_url, "updated": earlier.is_some(), "totals": summary.totals });
    Ok(Answer::text(format!("{verb} the report on #{number} ({}): {html_url}", summary.totals)).with_data(data))
});

fn number_in_actions(settings: &Settings) -> Result<u64> {
    let reference = settings.services.get("GITHUB_REF");
    let number =
        reference.and_then(|variable| variable.value.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok());
    number.ok_or_else(|| ToolError::invalid("GITHUB_REF names no pull request. Give number, which gh_pr_list finds."))
}

/// The unseen first line by which a later run knows the comment.
fn marker(name: Option<&str>) -> Result<String> {
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || " -_./".contains(c));
    match name {
        None => Ok("<!-- barrhawk-report -->".to_owned()),
        Some(name) if (1..=60).contains(&name.len()) && is_plain(name) => {
            Ok(format!("<!-- barrhawk-report {name} -->"))
        }
        Some(_) => Err(ToolError::invalid("name takes 1 to 60 letters, digits, spaces and -_./ only. Simplify it.")),
    }
}

/// Anyone can write the marker, and could edit the results afterwards, so the author counts too.
async fn earlier_comment(github: &mut GitHub<'_>, number: u64, marker: &str) -> Result<Option<u64>> {
    let login = match github.get::<User>(route!["user"].global()).await {
        Ok(user) => Some(user.login),
        // The token of Actions or of an app may not ask who it is, and writes as a bot.
        Err(error) if has_status(&error, 403) => None,
        Err(error) => return Err(error),
    };
    let is_us = |user: &User| login.as_ref().map_or(user.kind.as_deref() == Some("Bot"), |login| *login == user.login);
    let is_ours = |comment: &&Comment| {
        comment.body.as_ref().is_some_and(|body| body.starts_with(marker)) && comment.user.0.as_ref().is_some_and(is_us)
    };
    for page in 1..=MOST_PAGES {
        let comments = github.list(route!["issues", number, "comments"], Paging::full(Some(page))).await?;
        let id = comments.items.iter().find(is_ours).map(|comment| comment.id);
        if id.is_some() || comments.next.is_none() {
            return Ok(id);
        }
    }
    Err(ToolError::invalid(format!("#{number} has too many comments to look for an earlier report. Use gh_comment.")))
}
