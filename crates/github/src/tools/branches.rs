//! The repository and its branches.

use crate::{
    client::{Access, GitHub, parse},
    listing::Paging,
    rate,
    route::route,
};
use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fmt;
use tool::{Answer, Effect, Result, declare};

#[derive(Serialize, Deserialize)]
struct Facts {
    full_name: String,
    description: Option<String>,
    html_url: String,
    private: bool,
    archived: bool,
    default_branch: String,
    open_issues_count: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Commit {
    pub sha: String,
}

#[derive(Serialize, Deserialize)]
struct Branch {
    name: String,
    commit: Commit,
    protected: bool,
}

impl fmt::Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}{}", self.name, self.commit.sha, if self.protected { " (protected)" } else { "" })
    }
}

impl GitHub<'_> {
    pub async fn or_default_branch(&mut self, given: Option<String>) -> Result<String> {
        match given {
            Some(given) => Ok(given),
            None => Ok(self.get::<Facts>(route![]).await?.default_branch),
        }
    }
}

/// Describe a GitHub repository: its default branch and visibility, and how much of the API's rate limit is left.
/// Keywords: project info details about private public archived quota remaining access remote origin
#[derive(Deserialize, JsonSchema)]
pub struct GhRepo {
    #[serde(flatten)]
    access: Access,
}

declare!(GhRepo, "gh_repo", Effect::Reads, listed: false, |self, cx| {
    let response = self.access.open(cx).await?.read(&route![]).await?;
    let left = rate::number(response.headers(), "x-ratelimit-remaining");
    let facts: Facts = parse(response).await?;
    let Facts { full_name, html_url, default_branch, open_issues_count, .. } = &facts;
    let visibility = if facts.private { "private" } else { "public" };
    let archived = if facts.archived { ", archived" } else { "" };
    let lines = [
        Some(format!("{full_name} ({visibility}{archived}) {html_url}")),
        facts.description.clone(),
        Some(format!("Default branch: {default_branch}. Open issues and pull requests: {open_issues_count}.")),
        left.map(|left| format!("Requests left in the rate limit: {left}.")),
    ];
    let mut data = json!(facts);
    data["requests_left"] = left.into();
    Ok(Answer::text(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")).with_data(data))
});

/// List the branches of a GitHub repository, each with its last commit.
/// Keywords: git refs heads protected main master sha remote names show
#[derive(Deserialize, JsonSchema)]
pub struct GhBranchList {
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    access: Access,
}

declare!(GhBranchList, "gh_branch_list", Effect::Reads, listed: false, |self, cx| {
    Ok(self.access.open(cx).await?.list::<Branch>(route!["branches"], self.paging).await?.answer("Branches"))
});

/// Create a branch on GitHub. An existing branch is never moved.
/// Keywords: git new make start ref head feature checkout remote off
#[derive(Deserialize, JsonSchema)]
pub struct GhBranchCreate {
    name: String,
    /// A branch, tag or commit. Default: the default branch.
    from: Option<String>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhBranchCreate, "gh_branch_create", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    #[derive(Deserialize)]
    struct Reference {
        object: Commit,
    }
    let mut github = self.access.open(cx).await?;
    let from = github.or_default_branch(self.from).await?;
    let start: Commit = github.get(route!["commits", from].with("per_page", Some(1))).await?;
    let name = self.name.strip_prefix("refs/heads/").unwrap_or(&self.name);
    let json = json!({ "ref": format!("refs/heads/{name}"), "sha": start.sha });
    let sha = github.write::<Reference>(Method::POST, route!["git", "refs"], json).await?.object.sha;
    Ok(Answer::text(format!("Created {name} from {from}, at {sha}.")).with_data(json!({ "name": name, "sha": sha })))
});
