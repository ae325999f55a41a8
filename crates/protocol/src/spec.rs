use crate::Object;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{
    ops::Deref,
    sync::{Arc, LazyLock},
};

/// Where a mission looks for the result of its actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Leg {
    Database,
    Api,
    Ui,
    /// A value that an earlier step kept. Such a check decides the mission, and vouches for none of the three legs.
    Value,
}

/// What a call does to the world. MCP hints, recording and the executor's order of checks come from this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Changes nothing.
    Reads,
    /// Changes nothing, and passes or fails.
    Checks(Leg),
    /// Changes only the session, or adds a file of our own.
    Adjusts,
    /// May change or destroy data.
    Acts,
}

/// A tool as the catalog holds it. It dereferences to its [`About`].
#[derive(Clone, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub effect: Effect,
    /// Whether it may overwrite a file of the project, though its effect on the app is none.
    pub writes: bool,
    /// The grant without which it is refused.
    pub grant: Option<String>,
    /// Whether `tools/list` shows it without `--tools`.
    pub listed: bool,
    pub about: LazyAbout,
}

#[derive(Serialize, Deserialize)]
pub struct About {
    pub description: String,
    /// Other words that people search for it by.
    pub keywords: String,
    pub schema: Object,
}

/// Worked out when it is first read, so that a process pays only for the tools that it uses.
#[derive(Clone)]
pub struct LazyAbout(Arc<LazyLock<About, Box<dyn FnOnce() -> About + Send>>>);

impl LazyAbout {
    pub fn new(work_out: impl FnOnce() -> About + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(work_out))))
    }

    /// Of a tool that has no keywords.
    pub fn known(description: String, schema: Object) -> Self {
        Self::new(|| About { description, keywords: String::new(), schema })
    }
}

impl Serialize for LazyAbout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        About::serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for LazyAbout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        About::deserialize(deserializer).map(|about| Self::new(|| about))
    }
}

impl Deref for ToolSpec {
    type Target = About;

    fn deref(&self) -> &About {
        &self.about.0
    }
}

impl ToolSpec {
    /// The first word of the name, which `--tools` selects by.
    pub fn family(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    /// Whether this word of `--tools` selects it.
    pub fn answers_to(&self, choice: &str) -> bool {
        ["all", self.family(), &self.name].contains(&choice) || (choice == "default" && self.listed)
    }
}
