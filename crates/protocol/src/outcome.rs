use crate::{Incident, Object, Result, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub mime: String,
    pub base64: String,
}

/// What a tool gave back, masked and within the answer limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub text: String,
    /// The same result for programs: `save_as`, reports and HTTP callers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepOutcome {
    /// The arguments as used, masked.
    pub args: Object,
    /// From the start of the plan.
    pub start_ms: f64,
    pub duration_ms: f64,
    pub result: Result<Output>,
    /// What the lock file is to hold of the step's target, if that differs from what it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub learned: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<Repair>,
    /// What got a failed step through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recovered_by: Option<String>,
    /// The failure that no tool recovered, if one might have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incident: Option<Box<Incident>>,
}

/// A heal: what a step used in place of what its mission says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub of: Repaired,
    pub from: String,
    pub to: String,
    pub confidence: f64,
    pub reasoning: String,
    pub by: String,
    /// For a target: the path of its page, as the graph writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Repaired {
    Target,
    /// The label of the option to choose.
    Option,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlanStatus {
    #[default]
    Pending,
    Executing,
    Paused,
    Completed,
    Failed,
    Cancelled,
}

impl PlanStatus {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Pending | Self::Executing | Self::Paused)
    }
}

/// What the page looked like when a mission failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub url: String,
    pub screenshot: Option<Image>,
    pub snapshot: String,
    /// One line for each message.
    pub console: Vec<String>,
    /// One line for each request.
    pub requests: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PlanOutcome {
    pub status: PlanStatus,
    /// What went wrong outside any step.
    pub error: Option<ToolError>,
    pub evidence: Option<Evidence>,
    pub storage: Option<Value>,
}

impl StepOutcome {
    /// Of a step that took no time and learned nothing.
    pub fn of(args: Object, result: Result<Output>) -> Self {
        Self {
            args,
            start_ms: 0.0,
            duration_ms: 0.0,
            result,
            learned: None,
            repairs: Vec::new(),
            recovered_by: None,
            incident: None,
        }
    }
}
