//! Checks of values that earlier steps kept.
//!
//! No value is converted, and an expectation that anything would meet is refused. A `null` argument arrives as a
//! missing one: a missing `actual` is `null` and fails, and a missing `expected` is refused.

mod path;
mod schema;

use crate::value::{Any, Match, brief, difference, kind, masked, order, pattern};
use config::Secrets;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Number, Value, json};
use tool::{Answer, Effect, Leg, Result, ToolError, Toolbox, declare};

const CHECKS: Effect = Effect::Checks(Leg::Value);

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Equal>().add::<Contains>().add::<Matches>().add::<InRange>();
    toolbox.add::<path::AtPath>().add::<schema::Conforms>();
}

/// Passes unless there is a `fault`. Either way it shows what was expected beside what was there.
fn verdict(
    fault: Option<String>,
    (relation, expected): (&str, &Value),
    actual: &Value,
    secrets: &Secrets,
) -> Result<Answer> {
    let (wanted, found) = (format!("{relation}{}", brief(expected, secrets)), brief(actual, secrets));
    let fact = |value, short: &str| if short.ends_with('…') { short.into() } else { masked(value, secrets) };
    let expected = if relation.is_empty() { fact(expected, &wanted) } else { wanted.as_str().into() };
    let facts = json!({ "expected": expected, "actual": fact(actual, &found) });
    let fault = fault.or_else(|| {
        (actual == config::MASK).then(|| "The value was masked before it was kept. Read it with db_query".to_owned())
    });
    match fault {
        None => Ok(Answer::text(format!("As expected: {wanted}")).with_data(facts)),
        Some(fault) => Err(ToolError::check_failed(format!("{fault}.\nExpected: {wanted}\nActual:   {found}"), facts)),
    }
}

fn unequal(actual: &Value, expected: &Value, how: Match) -> Option<String> {
    let (place, why) = difference(actual, expected, how)?;
    Some(if place.is_empty() { format!("The value {why}") } else { format!("${place} {why}") })
}

fn mixed_up(actual: &Value, wanted: &str) -> Option<String> {
    Some(format!("The value is {}, not {wanted}", kind(actual)))
}

fn vacuous(what: &str) -> ToolError {
    ToolError::invalid(format!("{what}, so the check would prove nothing. Say what has to be there."))
}

/// Check that a value equals another in type and content: "1" is not 1. The order of keys does not matter.
/// Keywords: expect verify same identical compare deep equality differs should be
#[derive(Deserialize, JsonSchema)]
struct Equal {
    #[serde(default)]
    #[schemars(with = "Any")]
    actual: Value,
    /// For null, use assert_json_path
    #[schemars(with = "Any")]
    expected: Value,
    /// It has to be of the same type, and differ
    #[serde(default)]
    not: bool,
}

declare!(Equal, "assert_equal", CHECKS, listed: false, |self, cx| {
    let Self { actual, expected, not } = self;
    let fault = match unequal(&actual, &expected, Match::Whole) {
        fault if !not => fault,
        _ if kind(&actual) != kind(&expected) => mixed_up(&actual, kind(&expected)),
        fault => fault.is_none().then(|| "The values are equal".to_owned()),
    };
    verdict(fault, (if not { "not " } else { "" }, &expected), &actual, &cx.secrets)
});

/// Check that a text holds a text, a list an item, or an object some fields. An object may have more fields than named.
/// Keywords: expect verify includes substring subset partial member has lacks element
#[derive(Deserialize, JsonSchema)]
struct Contains {
    #[serde(default)]
    #[schemars(with = "Any")]
    actual: Value,
    #[schemars(with = "Any")]
    expected: Value,
    /// It must not be there
    #[serde(default)]
    not: bool,
}

/// Whether some value in `actual` has the keys and types of `expected`, so that the two could have matched.
fn is_comparable(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, expected)| actual.get(key).is_some_and(|actual| is_comparable(actual, expected)))
        }
        _ => kind(actual) == kind(expected),
    }
}

declare!(Contains, "assert_contains", CHECKS, listed: false, |self, cx| {
    let Self { actual, expected, not } = self;
    if expected == json!({}) || (expected == "" && !actual.is_array()) {
        return Err(vacuous("expected is empty"));
    }
    let unlike = || Err(Some("Nothing in the value has the keys and types of what is looked for".to_owned()));
    let missing = match (&actual, &expected) {
        (Value::String(text), Value::String(_)) if text.trim().is_empty() => Err(Some("The text is blank".to_owned())),
        (Value::String(text), Value::String(part)) => {
            Ok((!text.contains(part)).then(|| "The text lacks it".to_owned()))
        }
        (Value::Array(items), _)
            if not && !items.is_empty() && !items.iter().any(|item| is_comparable(item, &expected)) =>
        {
            unlike()
        }
        (Value::Array(items), _) => {
            let is_there = items.iter().any(|item| difference(item, &expected, Match::Subset).is_none());
            Ok((!is_there).then(|| format!("No item matches, of {}", items.len())))
        }
        (Value::Object(_), Value::Object(_)) if not && !is_comparable(&actual, &expected) => unlike(),
        (Value::Object(_), Value::Object(_)) => Ok(unequal(&actual, &expected, Match::Subset)),
        _ => Err(Some(format!("The value is {}, which cannot hold {}", kind(&actual), kind(&expected)))),
    };
    let fault = missing.map(|missing| if not { missing.is_none().then(|| "It is there".to_owned()) } else { missing });
    verdict(
        fault.unwrap_or_else(|fault| fault),
        (if not { "without " } else { "with " }, &expected),
        &actual,
        &cx.secrets,
    )
});

/// Check that a text matches a regular expression. Use ^ and $ for the whole text, and (?i) to ignore case.
/// Keywords: expect verify regex regexp pattern format string like shape
#[derive(Deserialize, JsonSchema)]
struct Matches {
    #[serde(default)]
    #[schemars(with = "Any")]
    actual: Value,
    pattern: String,
}

declare!(Matches, "assert_matches", CHECKS, listed: false, |self, cx| {
    let secrets = cx.secrets.clone();
    crate::aside(move || {
        let regex = pattern(&self.pattern)?;
        let fault = match self.actual.as_str().map(|text| regex.find_iter(text).any(|found| !found.is_empty())) {
            Some(true) => None,
            Some(false) => Some("The pattern matches no character of the text".to_owned()),
            None => mixed_up(&self.actual, "text"),
        };
        verdict(fault, ("a match of ", &self.pattern.as_str().into()), &self.actual, &secrets)
    })
    .await
});

/// Check that a number lies within limits, which are included.
/// Keywords: expect verify greater less than between threshold budget duration at least most
#[derive(Deserialize, JsonSchema)]
struct InRange {
    #[serde(default)]
    #[schemars(with = "Any")]
    actual: Value,
    min: Option<Number>,
    max: Option<Number>,
}

declare!(InRange, "assert_range", CHECKS, listed: false, |self, cx| {
    let Self { actual, min, max } = self;
    let limits: tool::Object = [("min", &min), ("max", &max)]
        .into_iter()
        .filter_map(|(name, limit)| Some((name.to_owned(), limit.clone()?.into())))
        .collect();
    if limits.is_empty() {
        return Err(vacuous("There is neither min nor max"));
    }
    let fault = match actual.as_number() {
        None => mixed_up(&actual, "a number"),
        Some(number) if min.is_some_and(|min| order(number, &min).is_lt()) => {
            Some("The number is too small".to_owned())
        }
        Some(number) if max.is_some_and(|max| order(number, &max).is_gt()) => {
            Some("The number is too large".to_owned())
        }
        Some(_) => None,
    };
    verdict(fault, ("a number within ", &limits.into()), &actual, &cx.secrets)
});
