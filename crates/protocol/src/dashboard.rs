//! The messages that exist for the dashboard's sake. All that they give Bridge is masked.

use crate::{Object, PlanId, SessionId};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;

/// How the `type` of each begins.
pub const PREFIX: &str = "dashboard.";

crate::messages! {
    "dashboard.steering" => Steering;
    "dashboard.happening" => Happening;
    "dashboard.inquiry" => Inquiry, reply Findings;
    "dashboard.glance" => Glance, reply Findings;
    "dashboard.findings" => Findings;
}

/// Bridge tells Doctor this whenever it changes, and when a new Doctor is ready.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Steering {
    /// Whether anyone hears a [`Happening`].
    pub is_watched: bool,
    /// Whether plans have to wait before they begin.
    pub is_paused: bool,
}

/// An event for the viewers.
#[derive(Serialize, Deserialize)]
pub struct Happening {
    pub event: String,
    pub facts: Value,
}

/// What Doctor is asked.
#[derive(Serialize, Deserialize)]
pub enum Inquiry {
    /// The plans and the sessions.
    Work,
    /// Past runs, with their reports in this folder.
    History(PathBuf),
    /// Failure patterns and created tools.
    Tools,
    /// The tools' histograms, as Prometheus text.
    Latencies,
    /// With the body of `POST /plan`.
    Submit(Object),
    CancelPlan(PlanId),
    CancelSwarm(PlanId),
}

/// Asks an Igor for a picture of a session's page.
#[derive(Serialize, Deserialize)]
pub struct Glance {
    pub session: SessionId,
}

#[derive(Serialize, Deserialize)]
pub struct Findings(pub Value);
