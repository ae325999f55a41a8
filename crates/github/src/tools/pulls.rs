//! Pull requests.

use super::reviews::{LineComment, Review};
use crate::{
    client::{Access, GitHub},
    listing::{Author, Page, Paging, StateFilter, quoted, word},
    refusal::has_status,
    route::{Route, route},
};
use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fmt;
use tool::{Answer, Effect, Result, declare};

#[derive(Serialize, Deserialize)]
pub struct Pull {
    number: u64,
    title: String,
    state: String,
    draft: Option<bool>,
    merged_at: Option<String>,
    user: Author,
    head: Tip,
    base: Tip,
    html_url: String,
    #[serde(skip_serializing)]
    body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mergeable_state: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Tip {
    r#ref: String,
    sha: String,
}

impl fmt::Display for Pull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match (&self.merged_at, self.draft) {
            (Some(_), _) => "merged",
            (None, Some(true)) if self.state == "open" => "draft",
            _ => &self.state,
        };
        let Self { number, title, user, head, base, .. } = self;
        write!(f, "#{number} [{state}] {title} ({} → {}, by {user})", head.r#ref, base.r#ref)
    }
}

/// A check run, or a commit status, which is how CI outside Actions often reports.
#[derive(Serialize, Deserialize)]
struct Check {
    #[serde(alias = "context")]
    name: String,
    #[serde(alias = "state")]
    status: String,
    conclusion: Option<String>,
    #[serde(alias = "target_url")]
    html_url: Option<String>,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let link = self.html_url.as_ref().map(|url| format!(" {url}")).unwrap_or_default();
        write!(f, "[{}] {}{link}", self.conclusion.as_ref().unwrap_or(&self.status), self.name)
    }
}

/// List the pull requests of a GitHub repository, newest first.
/// Keywords: PR PRs open closed merged merge requests find branch pending show
#[derive(Deserialize, JsonSchema)]
pub struct GhPrList {
    #[serde(default)]
    state: StateFilter,
    /// Only those from this branch. For a fork: owner:branch.
    head: Option<String>,
    /// Only those into this branch.
    base: Option<String>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    access: Access,
}

declare!(GhPrList, "gh_pr_list", Effect::Reads, listed: false, |self, cx| {
    let mut github = self.access.open(cx).await?;
    // GitHub's filter needs the owner.
    let owner = &github.repository.owner;
    let head = self.head.map(|head| if head.contains(':') { head } else { format!("{owner}:{head}") });
    let route = route!["pulls"].with("state", word(self.state)).with("head", head).with("base", self.base);
    Ok(github.list::<Pull>(route, self.paging).await?.answer("Pull requests"))
});

/// Read a GitHub pull request with its checks, reviews and comments on lines. gh_issue_get has its conversation.
/// Keywords: PR view details status CI green approved mergeable feedback description merge request
#[derive(Deserialize, JsonSchema)]
pub struct GhPrGet {
    number: u64,
    /// Of lists with more than 100 entries.
    #[schemars(range(min = 1))]
    page: Option<u32>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhPrGet, "gh_pr_get", Effect::Reads, listed: false, |self, cx| {
    let (mut github, paging) = (self.access.open(cx).await?, Paging::full(self.page));
    let pull: Pull = github.get(route!["pulls", self.number]).await?;
    let (sha, merge) = (&pull.head.sha, pull.mergeable_state.as_deref().unwrap_or("unknown"));
    let mut parts = vec![format!("{pull}\n{}\nHead: {sha}. Merge state: {merge}.", pull.html_url)];
    let mut data = json!(pull);
    for (title, key, endpoint) in [("Checks", "checks", "check-runs"), ("Statuses", "statuses", "status")] {
        let checks = checks(&mut github, route!["commits", sha, endpoint], paging).await?;
        parts.push(
            checks
                .as_ref()
                .map_or(format!("{title}: unknown, since the token may not read them."), |checks| checks.text(title)),
        );
        data[key] = json!(checks.map(|checks| checks.items));
    }
    let reviews = github.list::<Review>(route!["pulls", self.number, "reviews"], paging).await?;
    let comments = github.list::<LineComment>(route!["pulls", self.number, "comments"], paging).await?;
    let description = format!("Description:{}", quoted(pull.body.as_deref()));
    parts.extend([description, reviews.text("Reviews"), comments.text("Comments on lines")]);
    data["body"] = json!(pull.body);
    data["reviews"] = json!(reviews.items);
    data["line_comments"] = json!(comments.items);
    Ok(Answer::text(parts.join("\n")).with_data(data))
});

/// `None` if the token lacks their permission, which is apart from that for pull requests.
async fn checks(github: &mut GitHub<'_>, route: Route, paging: Paging) -> Result<Option<Page<Check>>> {
    match github.list_wrapped(route, paging).await {
        Err(error) if has_status(&error, 403) => Ok(None),
        other => other.map(Some),
    }
}

/// Open a pull request on GitHub from a branch that is already there.
/// Keywords: PR new propose submit changes merge request draft raise make
#[derive(Deserialize, JsonSchema)]
pub struct GhPrCreate {
    title: String,
    /// The branch with the changes. For a fork: owner:branch.
    head: String,
    /// Default: the default branch.
    base: Option<String>,
    /// Markdown.
    body: Option<String>,
    draft: Option<bool>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhPrCreate, "gh_pr_create", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    let mut github = self.access.open(cx).await?;
    let base = github.or_default_branch(self.base).await?;
    let json = json!({ "title": self.title, "head": self.head, "base": base, "body": self.body, "draft": self.draft });
    let pull: Pull = github.publish(Method::POST, route!["pulls"], json).await?;
    Ok(Answer::text(format!("Opened {pull}\n{}", pull.html_url)).with_data(json!(pull)))
});
