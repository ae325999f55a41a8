//! The graph's format, version 1. It has no time, count or field value, so that it changes only when the site does.

use input::Document;
use protocol::{Result, ToolError};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, fmt};

/// The graph's name in the root.
pub const FILE: &str = "semantic_graph.json";
pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Graph {
    pub version: u32,
    pub origin: String,
    /// The path of the page at which the crawl began.
    pub start: String,
    /// The mission that signed in, by its path from the graph's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub login: Option<String>,
    pub pages: Vec<Page>,
    #[serde(default)]
    pub left_out: BTreeSet<LeftOut>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    /// With `*` for each id, and no query.
    pub path: String,
    /// The address that was opened, without the origin.
    pub url: String,
    /// What is clicked at `url` to get here, where the page's own address does not load.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clicks: Vec<String>,
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub heading: String,
    pub links: Vec<Link>,
    pub buttons: Vec<Button>,
    pub forms: Vec<Form>,
    /// Each a method and a path.
    pub requests: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    /// A page's `path`, or another origin.
    pub to: String,
    pub name: String,
    /// None for one that is not shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// It is the first of several of this name, which differ by an id.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeats: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Button {
    pub name: String,
    pub selector: String,
    /// The `path` that a click leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// The writes that a click tries to send.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub sends: BTreeSet<String>,
    /// It is the first of several of this name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeats: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    /// None for the fields that are in no form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// The button that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened_by: Option<String>,
    /// The method and path that its markup names. A script may send anything else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    pub fields: Vec<Field>,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Field {
    pub label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub r#type: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length: Option<usize>,
    /// Their labels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// It has options beyond those listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more_options: bool,
    /// It is the first of several of this name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeats: bool,
    pub selector: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LeftOut {
    pub why: Reason,
    pub what: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Risky,
    Blocked,
    Failed,
    MaxPages,
    MaxDepth,
    Crowded,
    SameTemplate,
    OtherOrigin,
    NotAPage,
    Secret,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Risky => "may log out or change data",
            Self::Blocked => "requests that were blocked",
            Self::Failed => "did not load",
            Self::MaxPages => "past --max-pages",
            Self::MaxDepth => "past --max-depth",
            Self::Crowded => "more than one page's share",
            Self::SameTemplate => "one page stands for all of",
            Self::OtherOrigin => "on other origins",
            Self::NotAPage => "files",
            Self::Secret => "a secret's value is in the address",
        })
    }
}

impl Graph {
    pub fn decode(document: &Document, shown: &str) -> Result<Self> {
        let refusal = |why: String| {
            ToolError::invalid(format!("{shown} is no graph that this BarrHawk reads: {why}. Run barrhawk map URL."))
        };
        if document.value["version"] != VERSION {
            return Err(refusal(format!("its version is not {VERSION}")));
        }
        Self::deserialize(&document.value).map_err(|error| refusal(error.to_string()))
    }

    pub fn page(&self, path: &str) -> Option<&Page> {
        self.pages.iter().find(|page| page.path == path)
    }
}
