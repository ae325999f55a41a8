//! Files in a repository.

use crate::{
    client::{Access, GitHub},
    listing::Page,
    refusal::has_status,
    route::route,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use config::Secrets;
use reqwest::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::fmt;
use tokio::io::AsyncReadExt;
use tool::{Answer, Context, Effect, Result, ToolError, declare};

/// GitHub lists no more of a folder.
const MOST_ENTRIES: usize = 1000;
const MOST_WRITTEN_BYTES: usize = 5 << 20;

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    path: String,
    sha: String,
    size: u64,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind.as_str() {
            "dir" => write!(f, "{}/", self.path),
            "file" => write!(f, "{} ({} bytes)", self.path, self.size),
            other => write!(f, "{} ({other})", self.path),
        }
    }
}

#[derive(Deserialize)]
struct Contents {
    #[serde(flatten)]
    entry: Entry,
    encoding: Option<String>,
    content: Option<String>,
    entries: Option<Vec<Entry>>,
}

/// A committed `.env` holds the same secrets as the one in the root.
pub fn is_env_file(path: &str) -> bool {
    path.rsplit('/').find(|part| !matches!(*part, "" | ".")).is_some_and(|name| name.to_lowercase().starts_with(".env"))
}

fn refuse_env_file(path: &str) -> Result<()> {
    if is_env_file(path) {
        return Err(ToolError::denied(format!("{path} may hold secrets, so no tool opens it.")));
    }
    Ok(())
}

async fn contents(github: &mut GitHub<'_>, path: &str, at: Option<&str>) -> Result<Contents> {
    let route = route!["contents"].file(path).with("ref", at).accepting("application/vnd.github.object+json");
    let contents: Contents = github.get(route).await?;
    // GitHub answers for a link with its target.
    refuse_env_file(&contents.entry.path)?;
    Ok(contents)
}

/// Read a text file or list a folder in a GitHub repository, at any branch, tag or commit.
/// Keywords: contents source code cat view get directory tree browse remote readme blob
#[derive(Deserialize, JsonSchema)]
pub struct GhFileRead {
    /// Default: the top folder.
    path: Option<String>,
    /// A branch, tag or commit. Default: the default branch.
    r#ref: Option<String>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhFileRead, "gh_file_read", Effect::Reads, listed: false, |self, cx| {
    let path = self.path.unwrap_or_default();
    refuse_env_file(&path)?;
    let mut github = self.access.open(cx).await?;
    let Contents { entry, encoding, content, entries } = contents(&mut github, &path, self.r#ref.as_deref()).await?;
    if let Some(items) = entries {
        let title = if items.len() < MOST_ENTRIES { "Entries" } else { "The first entries (clone it for the rest)" };
        return Ok(Page { items, next: None }.answer(title));
    }
    let unreadable = |why| ToolError::invalid(format!("{entry} {why}. Clone the repository to read it."));
    let content = content.filter(|_| encoding.as_deref() == Some("base64"));
    let content = content.ok_or_else(|| unreadable("is not a file of at most 1 MB"))?;
    let text = STANDARD.decode(content.replace('\n', "")).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let text = text.filter(|text| !text.contains('\0')).ok_or_else(|| unreadable("is not UTF-8 text"))?;
    let mut data = json!(entry);
    data["content"] = text.as_str().into();
    Ok(Answer::text(format!("{entry}, sha {}\n{text}", entry.sha)).with_data(data))
});

/// Commit one file to a branch on GitHub, creating or replacing it.
/// Keywords: push upload save update edit contents put remote healed mission baseline
#[derive(Deserialize, JsonSchema)]
pub struct GhFileWrite {
    /// In the repository.
    path: String,
    branch: String,
    /// The commit message.
    message: String,
    /// The file's text.
    content: Option<String>,
    /// A file in the root to commit, in place of content.
    from: Option<String>,
    /// From gh_file_read. The commit is refused if the file has changed since.
    sha: Option<String>,
    #[serde(flatten)]
    access: Access,
}

declare!(GhFileWrite, "gh_file_write", Effect::Acts, listed: false, grant: GithubWrite, |self, cx| {
    #[derive(Deserialize)]
    struct Committed {
        commit: super::branches::Commit,
    }
    let (path, branch) = (&self.path, &self.branch);
    refuse_env_file(path)?;
    if branch.is_empty() {
        return Err(ToolError::invalid("branch is empty. Name the branch to commit to."));
    }
    let mut github = self.access.open(cx).await?;
    let bytes = new_content(self.content, self.from, github.cx).await?;
    let sha = match self.sha {
        Some(sha) => Some(sha),
        None => match contents(&mut github, path, Some(branch)).await {
            Ok(old) if old.entry.kind == "file" => Some(old.entry.sha),
            Ok(old) => return Err(ToolError::invalid(format!("{} is not a file. Give a file's path.", old.entry))),
            Err(error) if has_status(&error, 404) => None,
            Err(error) => return Err(error),
        },
    };
    let verb = if sha.is_some() { "Replaced" } else { "Created" };
    let message = github.cx.secrets.masked(self.message);
    let json = json!({ "message": message, "content": STANDARD.encode(bytes), "branch": branch, "sha": sha });
    let commit = github.write::<Committed>(Method::PUT, route!["contents"].file(path), json).await?.commit.sha;
    Ok(Answer::text(format!("{verb} {path} on {branch}, in commit {commit}.")).with_data(json!({ "commit": commit })))
});

async fn new_content(content: Option<String>, from: Option<String>, cx: &Context) -> Result<Vec<u8>> {
    let bytes = match (content, from) {
        (Some(content), None) => content.into_bytes(),
        (None, Some(from)) => {
            let (path, mut bytes) = (cx.input_file(&from)?, Vec::new());
            let most = MOST_WRITTEN_BYTES as u64 + 1;
            let read = async { tokio::fs::File::open(path).await?.take(most).read_to_end(&mut bytes).await }.await;
            read.map_err(|error| {
                ToolError::invalid(format!("{from} cannot be read: {error}. Check its permissions."))
            })?;
            bytes
        }
        _ => return Err(ToolError::invalid("Give either content or from.")),
    };
    if bytes.len() > MOST_WRITTEN_BYTES {
        return Err(ToolError::invalid("The file is larger than 5 MB. Push it with git."));
    }
    if holds_secret(&String::from_utf8_lossy(&bytes), &cx.secrets) {
        return Err(ToolError::denied("The file holds a secret, which a commit would keep for good. Take it out."));
    }
    Ok(bytes)
}

/// Masking also hides the password of any URL, and a made-up one, as in a CI file, is no secret.
fn holds_secret(text: &str, secrets: &Secrets) -> bool {
    let without_urls = text.replace("://", " ");
    secrets.masked(text) != Secrets::default().masked(text) || secrets.masked(&without_urls) != without_urls
}
