//! A target's matches, as data.

use crate::{
    Target,
    page::{Page, Stop},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{collections::BTreeMap, fmt};
use tool::{Result, ToolError};

#[derive(Deserialize, Serialize)]
pub struct Element {
    pub r#ref: String,
    pub tag: String,
    pub role: String,
    pub name: String,
    pub text: String,
    pub value: String,
    pub attributes: BTreeMap<String, String>,
    pub visible: bool,
    pub disabled: bool,
    pub width: f64,
    pub height: f64,
}

impl Element {
    /// Empty where it has none.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    pub fn is(&self, number: u32) -> bool {
        self.r#ref == format!("e{number}")
    }

    /// The page answers with text, which crosses the pipe several times as fast as objects do.
    pub fn parse_all(listed: &str) -> Result<Vec<Self>> {
        serde_json::from_str(listed)
            .map_err(|error| ToolError::crashed(format!("The page's elements make no sense: {error}.")))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.role.is_empty() { &self.tag } else { &self.role };
        let words = if self.name.is_empty() { &self.text } else { &self.name };
        write!(f, "{kind} {words:?} [ref={}]{}", self.r#ref, if self.visible { "" } else { " (hidden)" })
    }
}

impl Page<'_> {
    /// Looks once. With `opened`, only at what the last `browser_open` brought into view.
    pub async fn elements(&self, target: &Target, opened: bool) -> Result<Vec<Element>, Stop> {
        let listed = self.find::<String>(target, "listMatches", json!({ "opened": opened })).await?;
        Ok(Element::parse_all(&listed.value)?)
    }
}
