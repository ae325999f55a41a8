use crate::Object;
use serde::{Deserialize, Serialize};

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

/// A tool as the catalog holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// Other words that people search for it by.
    pub keywords: String,
    pub schema: Object,
    pub effect: Effect,
    /// Whether it may overwrite a file of the project, though its effect on the app is none.
    pub writes: bool,
    /// The grant without which it is refused.
    pub grant: Option<String>,
    /// Whether `tools/list` shows it without `--tools`.
    pub listed: bool,
}

impl ToolSpec {
    /// The first word of the name, which `--tools` selects by.
    pub fn family(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }
}
