//! Reviews of pull requests.

use crate::{
    client::Access,
    listing::{Author, quoted},
    route::route,
};
use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fmt;
use tool::{Answer, Effect, ToolError, declare};

#[derive(Serialize, Deserialize)]
pub struct Review {
    id: u64,
    user: Author,
    state: String,
    body: Option<String>,
    html_url: String,
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}{}", self.user, self.state.to_lowercase(), quoted(self.body.as_deref()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct LineComment {
    user: Author,
    path: String,
    /// `None` for a whole file, or once the line has changed.
    line: Option<u64>,
    body: String,
}

impl fmt::Display for LineComment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{} on {}{line}{}", self.user, self.path, quoted(Some(&self.body)))
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all(deserialize = "snake_case", serialize = "SCREAMING_SNAKE_CASE"))]
enum Verdict {
    Comment,
    Approve,
    RequestChanges,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Remark {
    path: String,
    /// In the new version of the file, and within the diff.
    #[schemars(range(min = 1))]
    line: u64,
    body: String,
}

/// Review a GitHub pull request: approve it, request changes or comment, with remarks on lines.
/// Keywords: PR code feedback inline LGTM reject block sign off annotate submit
#[derive(Deserialize, JsonSchema)]
pub struct GhPrReview {
    number: u64,
    verdict: Verdict,
    /// Markdown. Only an approval can go without.
    body: Option<String>,
    comments: Option<Vec<Remark>>,
    /// The commit that was reviewed. Default: the latest.
    commit: Option<String>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhPrReview, "gh_pr_review", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    if self.verdict != Verdict::Approve && self.body.as_deref().is_none_or(str::is_empty) {
        return Err(ToolError::invalid("GitHub takes only an approval without a body. Give body."));
    }
    let json = json!({ "event": self.verdict, "body": self.body, "comments": self.comments, "commit_id": self.commit });
    let mut github = self.access.open(cx).await?;
    let review: Review = github.publish(Method::POST, route!["pulls", self.number, "reviews"], json).await?;
    let text = format!("Reviewed #{}: {}. {}", self.number, review.state.to_lowercase(), review.html_url);
    Ok(Answer::text(text).with_data(json!(review)))
});
