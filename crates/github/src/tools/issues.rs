//! Issues, and the conversation of issues and pull requests.

use crate::{
    client::Access,
    listing::{Author, Made, Page, Paging, StateFilter, User, Wrapped, quoted, word},
    route::route,
};
use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::json;
use std::fmt;
use tool::{Answer, Effect, Result, ToolError, declare};

#[derive(Serialize, Deserialize)]
struct Issue {
    number: u64,
    title: String,
    state: String,
    user: Author,
    labels: Vec<Label>,
    assignees: Option<Vec<User>>,
    html_url: String,
    #[serde(skip_serializing)]
    body: Option<String>,
    #[serde(skip_serializing)]
    pull_request: Option<IgnoredAny>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Label {
    Name(String),
    Object { name: String },
}

impl Issue {
    fn labels(&self) -> Vec<&str> {
        self.labels.iter().map(|(Label::Name(name) | Label::Object { name })| name.as_str()).collect()
    }

    fn assignees(&self) -> Vec<&str> {
        self.assignees.iter().flatten().map(|user| user.login.as_str()).collect()
    }

    /// GitHub answers with success when it drops labels and assignees that the token may not set.
    fn answer(&self, verb: &str, labels: Option<Vec<String>>, assignees: Option<Vec<String>>) -> Result<Answer> {
        let text = format!("{verb} {self}\n{}", self.html_url);
        for (what, wanted, found) in [("labels", labels, self.labels()), ("assignees", assignees, self.assignees())] {
            let found: Vec<_> = found.iter().map(|name| name.to_lowercase()).collect();
            let wanted: Option<Vec<_>> = wanted.map(|names| names.iter().map(|name| name.to_lowercase()).collect());
            let is_within = |some: &[String], all: &[String]| some.iter().all(|name| all.contains(name));
            if wanted.is_some_and(|wanted| !is_within(&wanted, &found) || !is_within(&found, &wanted)) {
                return Err(ToolError::denied(format!(
                    "{text}\nBut GitHub did not set the {what} as given, which takes push access. Set them with \
                     gh_issue_update and such a token."
                )));
            }
        }
        Ok(Answer::text(text).with_data(json!(self)))
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{} [{}] {} (by {}", self.number, self.state, self.title, self.user)?;
        for (what, names) in [("labels", self.labels()), ("assignees", self.assignees())] {
            if !names.is_empty() {
                write!(f, "; {what}: {}", names.join(", "))?;
            }
        }
        f.write_str(")")
    }
}

#[derive(Serialize, Deserialize)]
pub struct Comment {
    pub id: u64,
    pub user: Author,
    pub body: Option<String>,
    created_at: String,
}

impl fmt::Display for Comment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}{}", self.user, self.created_at, quoted(self.body.as_deref()))
    }
}

/// List or search the issues of a GitHub repository.
/// Keywords: bugs tickets find duplicate known reported open closed label backlog tracker
#[derive(Deserialize, JsonSchema)]
pub struct GhIssueList {
    /// Plain words that the title, body or comments must all hold.
    query: Option<String>,
    #[serde(default)]
    state: StateFilter,
    /// Only those with all of these.
    labels: Option<Vec<String>>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    access: Access,
}

declare!(GhIssueList, "gh_issue_list", Effect::Reads, listed: false, |self, cx| {
    let mut github = self.access.open(cx).await?;
    let Some(query) = self.query else {
        let labels = self.labels.map(|labels| labels.join(","));
        let route = route!["issues"].with("state", word(self.state)).with("labels", labels);
        let mut page = github.list::<Issue>(route, self.paging).await?;
        page.items.retain(|issue| issue.pull_request.is_none());
        return Ok(page.answer("Issues"));
    };
    // In quotes, a word such as `repo:x` or `OR` is no part of the search's syntax.
    let phrase = |text: &str| format!("\"{}\"", text.replace(['"', '\\'], " ").trim());
    let mut terms = vec![format!("repo:{} is:issue", github.repository)];
    terms.extend(word(self.state).filter(|state| state != "all").map(|state| format!("state:{state}")));
    terms.extend(self.labels.iter().flatten().map(|label| format!("label:{}", phrase(label))));
    terms.extend(query.split_whitespace().map(phrase));
    let route = route!["search", "issues"].global().with("q", Some(terms.join(" ")));
    let (found, next) = github.page::<Wrapped<Issue>>(route, self.paging).await?;
    let title = if found.incomplete_results { "Issues found before GitHub's search timed out" } else { "Issues" };
    Ok(Page { items: found.items, next }.answer(title))
});

/// Read a GitHub issue with its comments, or the conversation of a pull request.
/// Keywords: bug ticket view details thread discussion replies description steps reproduce PR
#[derive(Deserialize, JsonSchema)]
pub struct GhIssueGet {
    number: u64,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    access: Access,
}

declare!(GhIssueGet, "gh_issue_get", Effect::Reads, listed: false, |self, cx| {
    let mut github = self.access.open(cx).await?;
    let issue: Issue = github.get(route!["issues", self.number]).await?;
    let comments = github.list::<Comment>(route!["issues", self.number, "comments"], self.paging).await?;
    let text = format!("{issue}\n{}{}\n{}", issue.html_url, quoted(issue.body.as_deref()), comments.text("Comments"));
    let mut data = json!(issue);
    data["body"] = json!(issue.body);
    data["comments"] = json!(comments.items);
    data["next_page"] = json!(comments.next);
    Ok(Answer::text(text).with_data(data))
});

/// Open an issue on GitHub.
/// Keywords: file report bug ticket new defect raise log failure tracker
#[derive(Deserialize, JsonSchema)]
pub struct GhIssueCreate {
    title: String,
    /// Markdown.
    body: Option<String>,
    labels: Option<Vec<String>>,
    /// Logins.
    assignees: Option<Vec<String>>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhIssueCreate, "gh_issue_create", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    let json = json!({ "title": self.title, "body": self.body, "labels": self.labels, "assignees": self.assignees });
    let issue: Issue = self.access.open(cx).await?.publish(Method::POST, route!["issues"], json).await?;
    issue.answer("Opened", self.labels, self.assignees)
});

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Open,
    Closed,
}

/// Close, reopen or edit a GitHub issue or pull request. What is not given stays as it is.
/// Keywords: bug ticket resolve fixed label assign rename title change triage PR
#[derive(Deserialize, JsonSchema)]
pub struct GhIssueUpdate {
    number: u64,
    state: Option<State>,
    title: Option<String>,
    /// Markdown.
    body: Option<String>,
    /// Replaces all labels.
    labels: Option<Vec<String>>,
    /// Replaces all assignees.
    assignees: Option<Vec<String>>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhIssueUpdate, "gh_issue_update", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    let Self { number, state, title, body, labels, assignees, access } = self;
    let json = json!({ "state": state, "title": title, "body": body, "labels": labels, "assignees": assignees });
    if json.as_object().into_iter().flatten().all(|(_, value)| value.is_null()) {
        return Err(ToolError::invalid("There is nothing to change. Give state, title, body, labels or assignees."));
    }
    let issue: Issue = access.open(cx).await?.publish(Method::PATCH, route!["issues", number], json).await?;
    issue.answer("Updated", labels, assignees)
});

/// Add a comment to a GitHub issue or pull request.
/// Keywords: reply post write note message respond PR ticket bug discussion thread
#[derive(Deserialize, JsonSchema)]
pub struct GhComment {
    number: u64,
    /// Markdown.
    body: String,
    #[serde(flatten)]
    access: Access,
}

declare!(GhComment, "gh_comment", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    let (route, json) = (route!["issues", self.number, "comments"], json!({ "body": self.body }));
    let comment: Made = self.access.open(cx).await?.publish(Method::POST, route, json).await?;
    Ok(Answer::text(format!("Commented on #{}: {}", self.number, comment.html_url)).with_data(json!(comment)))
});
