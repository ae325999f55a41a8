//! Checks of what a JSONPath selects.

use super::{CHECKS, mixed_up, unequal, verdict};
use crate::value::{Any, Match, json_path, structured};
use config::{Secrets, is_sensitive_name};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use serde_json_path::JsonPath;
use tool::{Answer, Result, ToolError, declare};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Expect {
    #[default]
    Equal,
    Count,
    Present,
    Null,
    Absent,
}

/// Check what a JSONPath selects in a value: that every match equals `expected`, that there are `expected` matches
/// (`count`), or that they are `present` (not null), `null` or `absent`.
/// Keywords: expect verify field property nested response body length exists missing jq
#[derive(Deserialize, JsonSchema)]
pub struct AtPath {
    #[serde(default)]
    #[schemars(with = "Any")]
    actual: Value,
    /// Such as `$.items[0].name` or `$.items[?@.price > 5]`
    path: String,
    /// Default: equal
    expect: Option<Expect>,
    #[serde(default)]
    #[schemars(with = "Any")]
    expected: Value,
}

declare!(AtPath, "assert_json_path", CHECKS, listed: false, |self, cx| {
    let secrets = cx.secrets.clone();
    crate::aside(move || self.check(secrets)).await
});

/// Whether the path without its last segment selects an object or a list. If not, finding nothing may be a typo.
fn has_parent(path: &str, document: &Value) -> bool {
    let parent = path.rmatch_indices(['.', '[']).find_map(|(at, _)| JsonPath::parse(&path[..at]).ok());
    parent.is_some_and(|parent| parent.query(document).iter().any(|found| found.is_object() || found.is_array()))
}

impl AtPath {
    fn check(self, mut secrets: Secrets) -> Result<Answer> {
        let ((query, path), expect) = (json_path(&self.path)?, self.expect.unwrap_or_default());
        let (relation, wanted) = match (expect, &self.expected) {
            (Expect::Equal, Value::Null) => {
                return Err(ToolError::invalid("expected is missing or null. For null, pass expect: \"null\"."));
            }
            (Expect::Equal, expected) => (format!("{path} = "), expected.clone()),
            (Expect::Count, count) if count.is_u64() => (format!("count of {path} = "), count.clone()),
            (Expect::Count, _) => return Err(ToolError::invalid("expect: count needs a whole number in expected.")),
            (Expect::Present, Value::Null) => (format!("{path} is there and not "), Value::Null),
            (Expect::Null, Value::Null) => (format!("{path} = "), Value::Null),
            (Expect::Absent, Value::Null) => (format!("count of {path} = "), json!(0)),
            _ => return Err(ToolError::invalid("expected goes with expect: equal or count. Leave one of them out.")),
        };
        let Some(document) = structured(&self.actual) else {
            return verdict(
                mixed_up(&self.actual, "an object or a list"),
                (&relation, &wanted),
                &self.actual,
                &secrets,
            );
        };
        let found = query.query(&document).all();
        if is_sensitive_name(&path) {
            found
                .iter()
                .copied()
                .chain([&wanted])
                .filter_map(Value::as_str)
                .take(100)
                .for_each(|text| secrets.hide_typed(text));
        }
        let fault = match expect {
            Expect::Count
                if matches!(found[..], [only] if only.as_array().is_some_and(|list| wanted != list.len()))
                    && wanted == 1 =>
            {
                Some("The one match is a list. To count its items, end the path with [*]".to_owned())
            }
            Expect::Count | Expect::Absent if wanted != found.len() => {
                Some(format!("The number of matches is {}", found.len()))
            }
            Expect::Count | Expect::Absent => (found.is_empty() && !has_parent(&path, &document))
                .then(|| "What would hold the matches is not there either, so the path may be wrong".to_owned()),
            _ if found.is_empty() => Some("The path matches nothing".to_owned()),
            Expect::Present => found.iter().any(|value| value.is_null()).then(|| "The value is null".to_owned()),
            Expect::Equal | Expect::Null => found.iter().find_map(|value| unequal(value, &wanted, Match::Whole)),
        };
        match found.as_slice() {
            [] => verdict(fault, (&relation, &wanted), &document, &secrets),
            [only] => verdict(fault, (&relation, &wanted), only, &secrets),
            many => verdict(fault, (&relation, &wanted), &many.iter().take(50).copied().cloned().collect(), &secrets),
        }
    }
}
