//! Inputs that apps tend to get wrong. None does harm where it is mishandled: it only shows that it was.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::fmt::Write;
use tool::{Answer, Effect, Object, ToolError, declare};

const CASES: &str = include_str!("edge_cases.json");

#[derive(Clone, Copy, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    Markup,
    Number,
    Date,
    Email,
    Url,
    Filename,
}

/// List awkward inputs for a kind of field, by name, and the values at and past its limits.
/// Keywords: boundary fuzz unicode emoji invalid negative validation naughty strings escaping long
#[derive(Deserialize, JsonSchema)]
pub struct EdgeCases {
    kind: Kind,
    /// The least number, or length of text
    min: Option<i64>,
    /// The greatest number, or length of text
    max: Option<i64>,
}

declare!(EdgeCases, "data_edge_cases", Effect::Reads, listed: false, |self, _cx| {
    let all: Value = CASES.parse().expect("the cases are JSON");
    let mut cases: Object =
        all[serde_json::json!(self.kind).as_str().unwrap_or_default()].as_object().cloned().unwrap_or_default();
    let limits =
        [("below_min", self.min, -1), ("at_min", self.min, 0), ("at_max", self.max, 0), ("above_max", self.max, 1)];
    for (name, limit) in limits.into_iter().filter_map(|(name, limit, step)| Some((name, i128::from(limit?) + step))) {
        let value = match self.kind {
            Kind::Number => limit.to_string(),
            Kind::Text if limit == -1 && name == "below_min" => continue,
            Kind::Text if (0..=100_001).contains(&limit) => "x".repeat(limit as usize),
            _ => {
                return Err(ToolError::invalid(
                    "min and max go with kind number, or with text and lengths from 0 to 100000.",
                ));
            }
        };
        cases.insert(name.to_owned(), value.into());
    }
    let mut text = String::new();
    for (name, value) in cases.iter().filter_map(|(name, value)| Some((name, value.as_str()?))) {
        // Invisible characters are spelled out, or nobody could copy them.
        let _ = if value.len() > 300 {
            writeln!(text, "{name}: \"x\" {} times", value.len())
        } else {
            writeln!(text, "{name}: {value:?}")
        };
    }
    Ok(Answer::text(text).with_data(cases.into()))
});
