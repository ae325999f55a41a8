//! What was made for this root, found by its labels.

use crate::{
    engine::{Engine, text},
    images, launch,
    names::{BUILT, Image, OWNER, PROJECT},
};
use reqwest::Method;
use serde_json::{Map, Value, json};
use tool::{Acted, Answer, Context, Result, ToolError};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Containers,
    Networks,
    Volumes,
    Images,
}

impl Kind {
    fn plural(self) -> &'static str {
        match self {
            Self::Containers => "containers",
            Self::Networks => "networks",
            Self::Volumes => "volumes",
            Self::Images => "images",
        }
    }

    /// All that the engine has, ours or not.
    pub async fn list(self, engine: &Engine) -> Result<Vec<Value>> {
        match self {
            Self::Containers => engine.list(&["containers", "json"], &[("all", "true")]).await,
            Self::Images => engine.list(&["images", "json"], &[]).await,
            Self::Networks | Self::Volumes => engine.list(&[self.plural()], &[]).await,
        }
    }

    /// Labels are compared here, so that nothing rests on how an engine reads a filter.
    pub async fn ours(self, engine: &Engine, project: Option<&str>) -> Result<Vec<Value>> {
        let mut found = self.list(engine).await?;
        found.retain(|item| is_ours(engine, item) && project.is_none_or(|project| item["Labels"][PROJECT] == project));
        Ok(found)
    }
}

pub fn is_ours(engine: &Engine, listed: &Value) -> bool {
    listed["Labels"][OWNER] == *engine.owner
}

/// Of a container, network or volume in a list.
pub fn name_of(listed: &Value) -> &str {
    listed["Names"][0].as_str().unwrap_or(text(&listed["Name"])).trim_start_matches('/')
}

/// The tags that we built and that still name that build. An image made `FROM` ours has our label, but another tag.
async fn built_tags(engine: &Engine) -> Result<Vec<String>> {
    let mut tags = Vec::new();
    for image in Kind::Images.list(engine).await? {
        let tag = text(&image["Labels"][BUILT]).strip_prefix(&format!("{} ", engine.owner));
        if let Some(tag) = tag.and_then(|tag| Image::parse(tag).ok())
            && images::find(engine, &tag).await?.is_some_and(|named| named["Id"] == image["Id"])
        {
            tags.push(tag.as_str().to_owned());
        }
    }
    Ok(tags)
}

async fn remove(engine: &Engine, kind: Kind, name: &str) -> Result<()> {
    match kind {
        Kind::Containers => launch::remove(engine, name).await,
        Kind::Images => engine.order(Method::DELETE, &Image::parse(name)?.path(), &[]).await,
        Kind::Networks | Kind::Volumes => engine.order(Method::DELETE, &[kind.plural(), name], &[]).await,
    }
}

/// Removes ours of each kind, in that order. It goes on past what it can't remove, and then fails.
pub async fn sweep(cx: &mut Context, engine: &Engine, kinds: &[Kind], project: Option<&str>) -> Result<Answer> {
    let (mut removed, mut lines, mut failures) = (Map::new(), Vec::new(), Vec::new());
    for &kind in kinds {
        let names = match kind {
            Kind::Images => built_tags(engine).await?,
            _ => kind.ours(engine, project).await?.iter().map(|item| name_of(item).to_owned()).collect(),
        };
        let mut gone = Vec::new();
        for name in names {
            cx.call.acted = cx.call.acted.max(Acted::Maybe);
            match remove(engine, kind, &name).await {
                Ok(()) => gone.push(name),
                Err(error) => failures.push(format!("{name} is still there. {}", error.message)),
            }
        }
        if !gone.is_empty() {
            cx.call.acted = Acted::Yes;
            lines.push(format!("Removed {}: {}.", kind.plural(), gone.join(", ")));
        }
        removed.insert(kind.plural().to_owned(), json!(gone));
    }
    if !failures.is_empty() {
        failures.push("Remove what uses it, then call again.".to_owned());
        return Err(ToolError::invalid([failures, lines].concat().join("\n")));
    }
    let text = if lines.is_empty() { "There was nothing to remove.".to_owned() } else { lines.join("\n") };
    Ok(Answer::text(text).with_data(removed.into()))
}
