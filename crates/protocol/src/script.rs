//! Tools that are JavaScript files, and the failures that they recover.

use crate::{Effect, ErrorKind, LazyAbout, Object, Origin, ToolSpec};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The folders of scripts, from the root.
pub const CREATED_TOOLS: &str = ".barrhawk/tools";
pub const EXPORTED_TOOLS: &str = "barrhawk-tools";

/// The type of tool that each kind of failure leads to.
const REMEDIES: [(ErrorKind, &str); 9] = [
    (ErrorKind::NotFound, SMART_SELECTOR),
    (ErrorKind::Ambiguous, SMART_SELECTOR),
    (ErrorKind::Timeout, "wait_helper"),
    (ErrorKind::Covered, "popup_handler"),
    (ErrorKind::NotASelect, "dropdown_handler"),
    (ErrorKind::InOtherFrame, "frame_handler"),
    (ErrorKind::Captcha, "captcha_handler"),
    (ErrorKind::NeedsPicker, "date_picker"),
    (ErrorKind::NoFileChooser, "file_upload"),
];
const SMART_SELECTOR: &str = "smart_selector";
/// The type of a tool that a model wrote.
pub const MODEL_WRITTEN: &str = "model";

/// All that a model may use to get a step through, by itself or in a tool that it wrote.
pub const HELPERS_TOOLS: [&str; 10] = [
    "browser_snapshot",
    "browser_find",
    "browser_click",
    "browser_type",
    "browser_fill_form",
    "browser_select_option",
    "browser_press_key",
    "browser_hover",
    "browser_scroll",
    "browser_wait_for",
];

impl ErrorKind {
    /// Whether it says that a selector has no match, or several.
    pub fn is_a_selectors(self) -> bool {
        self.remedy() == Some(SMART_SELECTOR)
    }
    /// The type of tool that may get a step past this, if any can.
    pub fn remedy(self) -> Option<&'static str> {
        REMEDIES.iter().find(|(kind, _)| *kind == self).map(|(_, remedy)| *remedy)
    }
}

/// What failures are grouped by. It holds nothing that was typed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub tool: String,
    pub kind: ErrorKind,
    /// The page's origin.
    pub site: String,
    /// A selector, never a ref.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// What a wait was for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text_gone: Option<String>,
}

/// A step that failed without acting, in a way that a tool might recover. Masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    pub failure: Failure,
    pub message: String,
    /// The page, if there is a model to read it.
    pub snapshot: Option<String>,
}

/// The failures that a tool is applied to. Each part that is given has to match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Recovers {
    pub kinds: Vec<ErrorKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// Whether it does the step itself. Otherwise it clears the way, and the step runs again.
    #[serde(default)]
    pub replaces_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Trial,
    /// Its record is good enough for export.
    Offered,
    Exported,
    /// It kept failing, and is no longer applied or suggested.
    Retired,
}

/// A tool that compiles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    pub name: String,
    pub r#type: String,
    pub description: String,
    pub schema: Object,
    pub recovers: Option<Recovers>,
    /// Its path from the root.
    pub file: String,
    pub source: String,
    pub standing: Standing,
}

impl Script {
    pub fn spec(&self) -> ToolSpec {
        let about = LazyAbout::known(self.description.clone(), self.schema.clone());
        ToolSpec { name: self.name.clone(), effect: Effect::Acts, writes: false, grant: None, listed: false, about }
    }

    /// An exported tool belongs to the project, whose app has another origin on every machine.
    pub fn fits(&self, failure: &Failure) -> bool {
        self.recovers.as_ref().is_some_and(|Recovers { kinds, tools, target, site, .. }| {
            kinds.contains(&failure.kind)
                && tools.as_ref().is_none_or(|tools| tools.contains(&failure.tool))
                && (target.is_none() || *target == failure.target)
                && (self.standing == Standing::Exported || site.as_ref().is_none_or(|site| *site == failure.site))
        })
    }
}

/// All the scripts of a project.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shelf {
    /// Differs whenever the scripts do, and is 0 while there are none.
    pub version: u64,
    pub scripts: Vec<Script>,
    /// What is wrong with a tool's file, by its name. Its last good version, if any, is among the scripts.
    pub faults: BTreeMap<String, String>,
}

impl Shelf {
    pub fn script(&self, name: &str) -> Option<&Script> {
        self.scripts.iter().find(|script| script.name == name)
    }

    /// The tools that could help, exported ones first. In a mission the healer has had the last word on what a selector
    /// means, and it knew the fingerprint.
    pub fn remedies(&self, failure: &Failure, origin: Origin) -> Vec<&Script> {
        let is_overruled = |script: &Script| origin == Origin::Mission && script.r#type == SMART_SELECTOR;
        let helps =
            |script: &&Script| script.standing != Standing::Retired && script.fits(failure) && !is_overruled(script);
        let mut remedies: Vec<_> = self.scripts.iter().filter(helps).collect();
        remedies.sort_by_key(|script| script.standing != Standing::Exported);
        remedies
    }
}
