//! `gh_diff`.

use super::files::is_env_file;
use crate::{
    client::Access,
    listing::{Page, Paging},
    route::route,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use tool::{Effect, Overflow, ToolError, declare};

/// GitHub gives no more files of a comparison.
const MOST_COMPARED: usize = 300;

#[derive(Serialize, Deserialize)]
struct Change {
    filename: String,
    previous_filename: Option<String>,
    status: String,
    additions: u64,
    deletions: u64,
    #[serde(skip_serializing)]
    patch: Option<String>,
}

impl Change {
    fn patch(&self) -> &str {
        if self.previous_filename.iter().chain([&self.filename]).any(|path| is_env_file(path)) {
            return "Not shown, since it may hold secrets.";
        }
        self.patch.as_deref().unwrap_or("GitHub gives no patch: the file is binary, too large, or the same inside.")
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = self.previous_filename.as_ref().map(|old| format!("{old} → ")).unwrap_or_default();
        write!(f, "{} {from}{} +{} -{}", self.status, self.filename, self.additions, self.deletions)
    }
}

#[derive(Deserialize)]
struct Comparison {
    ahead_by: u64,
    behind_by: u64,
    #[serde(default)]
    files: Vec<Change>,
}

/// Show the changed files and their patches on GitHub, for a pull request or between two branches, tags or commits.
/// Keywords: PR compare changes modified what changed git delta lines added removed hunks
#[derive(Deserialize, JsonSchema)]
pub struct GhDiff {
    /// A pull request.
    number: Option<u64>,
    /// In place of number: the branch, tag or commit with the changes.
    head: Option<String>,
    /// What head is compared with. Default: the default branch.
    base: Option<String>,
    /// Only files whose path starts with this.
    path: Option<String>,
    /// Of a pull request with more than 100 files.
    #[schemars(range(min = 1))]
    page: Option<u32>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhDiff, "gh_diff", Effect::Reads, listed: false, |self, cx| {
    let mut github = self.access.open(cx).await?;
    let (mut changes, preface) = match (self.number, self.head, self.base, self.page) {
        (Some(number), None, None, page) => {
            (github.list::<Change>(route!["pulls", number, "files"], Paging::full(page)).await?, String::new())
        }
        (None, Some(head), base, None | Some(1)) => {
            let base = github.or_default_branch(base).await?;
            // A page is one of commits, and the first has all the files.
            let route = route!["compare", format!("{base}...{head}")].with("per_page", Some(1));
            let Comparison { ahead_by, behind_by, files } = github.get(route).await?;
            let cut =
                if files.len() < MOST_COMPARED { "" } else { " GitHub stops at 300 files; use git for the rest." };
            (
                Page { items: files, next: None },
                format!("{head} is {ahead_by} ahead of {base} and {behind_by} behind.{cut}\n"),
            )
        }
        _ => return Err(ToolError::invalid("Give either number (and page), or head (and base).")),
    };
    changes.items.retain(|change| change.filename.starts_with(self.path.as_deref().unwrap_or_default()));
    let mut answer = changes.answer(&format!("{preface}Changed files"));
    answer.text.extend(changes.items.iter().map(|change| format!("\n\n--- {}\n{}", change.filename, change.patch())));
    Ok(answer.with_overflow(Overflow::text("Give path for one file or folder.")))
});
