//! The workflows of GitHub Actions.

use crate::{client::Access, listing::Paging, repository::is_enterprise_server, route::route};
use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{collections::BTreeMap, fmt};
use tool::{Answer, Effect, Object, declare};

#[derive(Serialize, Deserialize)]
struct Workflow {
    id: u64,
    name: String,
    path: String,
    state: String,
}

impl fmt::Display for Workflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}] {} ({})", self.id, self.state, self.name, self.path)
    }
}

/// GitHub takes a workflow's id or file name, and lists its path.
pub fn workflow_id(given: &str) -> &str {
    given.strip_prefix(".github/workflows/").unwrap_or(given)
}

/// List the GitHub Actions workflows of a repository.
/// Keywords: CI CD pipelines automation yaml definitions enabled disabled builds available
#[derive(Deserialize, JsonSchema)]
pub struct GhWorkflowList {
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    access: Access,
}

declare!(GhWorkflowList, "gh_workflow_list", Effect::Reads, listed: false, |self, cx| {
    let mut github = self.access.open(cx).await?;
    Ok(github.list_wrapped::<Workflow>(route!["actions", "workflows"], self.paging).await?.answer("Workflows"))
});

/// Start a GitHub Actions workflow that has a workflow_dispatch trigger. It does not wait for the run.
/// Keywords: CI pipeline launch kick off build deploy preview manual dispatch execute
#[derive(Deserialize, JsonSchema)]
pub struct GhWorkflowRun {
    /// Its file name, such as ci.yml, or its id.
    workflow: String,
    /// A branch or tag. Default: the default branch.
    r#ref: Option<String>,
    #[schemars(with = "Option<BTreeMap<String, input::Scalar>>")]
    inputs: Option<BTreeMap<String, Value>>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhWorkflowRun, "gh_workflow_run", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    #[derive(Deserialize)]
    struct Started {
        workflow_run_id: u64,
        html_url: String,
    }
    let mut github = self.access.open(cx).await?;
    let (workflow, at) = (workflow_id(&self.workflow), github.or_default_branch(self.r#ref).await?);
    // Text suits an input of any type.
    let given = self.inputs.into_iter().flatten().filter(|(_, value)| !value.is_null());
    let inputs: Object =
        given.map(|(name, value)| (name, if value.is_string() { value } else { value.to_string().into() })).collect();
    // Enterprise Server's API has no such field.
    let details = (!is_enterprise_server(&github.base)).then_some(true);
    let json = json!({ "ref": at, "inputs": inputs, "return_run_details": details });
    let route = route!["actions", "workflows", workflow, "dispatches"];
    Ok(match github.write(Method::POST, route, json).await? {
        Some(Started { workflow_run_id: id, html_url }) => {
            Answer::text(format!("Queued run {id} of {workflow} on {at}. Follow it with gh_run_get. {html_url}"))
                .with_data(json!({ "id": id, "html_url": html_url }))
        }
        None => Answer::text(format!("GitHub accepted a run of {workflow} on {at}. Find it with gh_run_list.")),
    })
});
