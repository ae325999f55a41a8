//! Values for tests: made up, awkward, or taken out of a result.

mod edge_cases;
mod fake;

use crate::value::{Any, brief, json_path, pattern, structured};
use config::is_sensitive_name;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};

const MAX_MATCHES: usize = 10_000;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<fake::Fake>().add::<edge_cases::EdgeCases>().add::<Extract>();
}

/// Take a part out of a value, by JSONPath or regular expression, for later steps. Fails unless exactly one matches.
/// Keywords: capture pick select parse regex jq field link id token variable
#[derive(Deserialize, JsonSchema)]
struct Extract {
    #[serde(default)]
    #[schemars(with = "Any")]
    from: Value,
    /// Such as `$.items[?@.name == 'Lamp'].id`
    path: Option<String>,
    /// For text. Its first group is kept, or else its whole match
    pattern: Option<String>,
    /// Keep every match, as a list
    #[serde(default)]
    all: bool,
}

impl Extract {
    /// One more than [`MAX_MATCHES`] at most.
    fn matches(&self) -> Result<Vec<Value>> {
        Ok(match (&self.path, &self.pattern) {
            (Some(path), None) => {
                let (query, _) = json_path(path)?;
                let found = |from: &Value| query.query(from).into_iter().take(MAX_MATCHES + 1).cloned().collect();
                structured(&self.from).as_deref().map(found).unwrap_or_default()
            }
            (None, Some(written)) => {
                let regex = pattern(written)?;
                let found = regex.captures_iter(self.from.as_str().unwrap_or_default());
                let parts =
                    found.filter_map(|found| found.get(usize::from(found.len() > 1))).filter(|part| !part.is_empty());
                parts.take(MAX_MATCHES + 1).map(|part| part.as_str().into()).collect()
            }
            _ => return Err(ToolError::invalid("Give either path or pattern.")),
        })
    }
}

declare!(Extract, "data_extract", Effect::Reads, listed: false, |self, cx| {
    let (mut found, Self { from, path, pattern, all }) = crate::aside(move || Ok((self.matches()?, self))).await?;
    let (query, count) = (path.or(pattern).unwrap_or_default(), found.len());
    if count == 0 || count > if all { MAX_MATCHES } else { 1 } {
        let (expected, from) = (if all { "1 to 10000 matches" } else { "one match" }, brief(&from, &cx.secrets));
        let message = format!(
            "Expected {expected} of {query}, and found {count}. Mend it or, for several, pass all: true.\nIn: {from}"
        );
        return Err(ToolError::check_failed(message, json!({ "expected": expected, "actual": count })));
    }
    if is_sensitive_name(&query) {
        found.iter().filter_map(Value::as_str).take(100).for_each(|text| cx.secrets.hide_typed(text));
    }
    let kept = if all { found.into() } else { found.swap_remove(0) };
    Ok(Answer::text(brief(&kept, &cx.secrets)).with_data(kept))
});
