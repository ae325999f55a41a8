//! Which repository a call is about.

use config::{Settings, foreign_environment};
use std::{fmt, process::Stdio};
use tool::{Result, ToolError};
use url::Url;

#[derive(Debug, PartialEq)]
pub struct Repository {
    pub owner: String,
    pub name: String,
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

impl Repository {
    /// The argument, else `GITHUB_REPOSITORY`, else a git remote on the GitHub that `api` belongs to.
    pub(crate) async fn choose(argument: Option<&str>, settings: &Settings, api: &Url) -> Result<Self> {
        let variable = settings.services.get("GITHUB_REPOSITORY").map(|variable| (&*variable.value, &*variable.place));
        if let Some((text, place)) = argument.map(|text| (text, "repo")).or(variable) {
            return Self::named(text).or_else(|| Self::at(text, api)).ok_or_else(|| {
                ToolError::invalid(format!("{place} names no repository on {}. Write it as owner/name.", site(api)))
            });
        }
        let remotes = remotes(settings).await;
        let found = remotes.lines().filter_map(|line| {
            let mut words = line.split_whitespace();
            Some((words.next()?, Self::at(words.next()?, api)?))
        });
        found.min_by_key(|(name, _)| *name != "origin").map(|(_, repository)| repository).ok_or_else(|| {
            ToolError::invalid(format!(
                "git shows no remote on {} for the root. Give repo as owner/name, or set GITHUB_REPOSITORY. For \
                 GitHub Enterprise, set GITHUB_API_URL.",
                site(api)
            ))
        })
    }

    fn named(text: &str) -> Option<Self> {
        let is_name = |part: &str| {
            !matches!(part, "" | "." | "..") && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let (owner, name) = text.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name))?;
        Some(Self { owner: owner.to_owned(), name: name.to_owned() })
    }

    /// The repository at a clone address. One on another host is none, since its namesake here is someone else's.
    pub fn at(address: &str, api: &Url) -> Option<Self> {
        let url = if address.contains("://") {
            address.to_owned()
        } else {
            format!("ssh://{}", address.replacen(':', "/", 1))
        };
        let url = Url::parse(&url).ok()?;
        let host = url.host_str()?.to_lowercase();
        let is_here = ["", "ssh.", "www."].iter().any(|prefix| host.strip_prefix(prefix) == Some(site(api)));
        let path = url.path().trim_matches('/');
        Self::named(path.strip_suffix(".git").unwrap_or(path)).filter(|_| is_here)
    }
}

/// An Enterprise Server has its API under the site's own host.
pub(crate) fn is_enterprise_server(api: &Url) -> bool {
    api.path().trim_end_matches('/').ends_with("/api/v3")
}

fn site(api: &Url) -> &str {
    let host = api.host_str().unwrap_or_default();
    host.strip_prefix("api.").filter(|_| !is_enterprise_server(api)).unwrap_or(host)
}

/// Asks git, which knows worktrees, includes and `insteadOf`. The lines may hold credentials, and are never shown.
async fn remotes(settings: &Settings) -> String {
    let mut git = tokio::process::Command::new("git");
    git.args(["remote", "-v"]).current_dir(settings.root.path()).env_clear().envs(foreign_environment());
    let output = git.stdin(Stdio::null()).kill_on_drop(true).output().await;
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}
