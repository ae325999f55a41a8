use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fmt;

pub type Result<T, E = ToolError> = std::result::Result<T, E>;

/// Why something failed. Code matches on this, never on the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    NotFound,
    Ambiguous,
    Timeout,
    Covered,
    NotASelect,
    InOtherFrame,
    Captcha,
    NeedsPicker,
    NoFileChooser,
    NeedsHuman,
    Stale,
    Invalid,
    Denied,
    CheckFailed,
    Unreachable,
    Crashed,
    Cancelled,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whether a failed step reached the app. Only `No` may be healed or tried again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Acted {
    #[default]
    No,
    Maybe,
    Yes,
}

/// A failure with its kind. The message says what was seen, then what to try next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolError {
    pub kind: ErrorKind,
    pub message: String,
    #[serde(default)]
    pub acted: Acted,
    /// Facts for code to read: those of a failed check, or what was in an action's way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<Value>>,
}

/// The exit status for what the user has to mend in a file or a command.
pub const BAD_INPUT: u8 = 2;
/// The exit status for any other error.
pub const BAD_ENVIRONMENT: u8 = 3;

impl ErrorKind {
    pub fn exit_status(self) -> u8 {
        if matches!(self, Self::Invalid | Self::Denied) { BAD_INPUT } else { BAD_ENVIRONMENT }
    }
}

impl ToolError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), acted: Acted::No, details: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn denied(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Denied, message)
    }

    pub fn unreachable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unreachable, message)
    }

    pub fn crashed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Crashed, message)
    }

    pub fn check_failed(message: impl Into<String>, details: Value) -> Self {
        Self { details: Some(Box::new(details)), ..Self::new(ErrorKind::CheckFailed, message) }
    }

    /// Adds one fact to `details`, and keeps the others.
    pub fn with_detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        if let Value::Object(details) = &mut **self.details.get_or_insert_with(|| Box::new(serde_json::json!({}))) {
            details.insert(key.to_owned(), value.into());
        }
        self
    }

    /// Raises `acted`, and never lowers it.
    pub fn acted(self, acted: Acted) -> Self {
        Self { acted: self.acted.max(acted), ..self }
    }

    /// Puts `place` in front of the message.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.message)
    }
}

impl std::error::Error for ToolError {}
