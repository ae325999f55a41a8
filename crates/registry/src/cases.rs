//! Test cases for a server's tools: making them from a schema, and judging a reply by one. Pure.

use crate::{listing::Listed, reply::Reply, schema::Plain};
use config::Secrets;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tool::{Object, clip};

const MAX_PER_TOOL: usize = 50;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Suite {
    pub tests: Vec<Case>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Case {
    pub name: Option<String>,
    pub tool: String,
    #[serde(default)]
    pub args: Object,
    /// ok: a result. error: a tool or protocol error. answer: either, so the server neither hangs nor dies.
    #[serde(default)]
    expect: Expect,
    /// Text that the answer has to hold
    #[serde(skip_serializing_if = "Option::is_none")]
    contains: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Expect {
    #[default]
    Ok,
    Error,
    Answer,
}

impl Case {
    /// Why the reply fails this case, if it does. A result also has to match the tool's `outputSchema`.
    pub fn fault(&self, reply: &Reply, tool: &Listed, secrets: &Secrets) -> Option<String> {
        let text = reply.text();
        let seen = clip(&secrets.masked(&text), 300);
        match (self.expect, reply.is_error()) {
            (Expect::Ok, true) => return Some(format!("expected a result, got an error: {seen}")),
            (Expect::Error, false) => return Some(format!("expected an error, got a result: {seen}")),
            _ => {}
        }
        if let Some(wanted) = self.contains.as_ref().filter(|wanted| !text.contains(*wanted)) {
            return Some(format!("expected {wanted:?} in: {seen}"));
        }
        let schema = tool.declared.get("outputSchema").filter(|_| !reply.is_error())?;
        let mismatch = match reply.structured() {
            Some(value) => Plain::of(schema).mismatch(value, "structuredContent")?,
            None => "structuredContent is missing".to_owned(),
        };
        Some(format!("against its outputSchema, {mismatch}"))
    }
}

/// One valid call, then calls that each differ from it in one argument.
pub fn generate(tool: &Listed) -> Vec<Case> {
    let schema = Plain::of(&tool.declared["inputSchema"]);
    let mut is_guess = schema.is_loose;
    let valid = required_of(&schema, &mut is_guess);
    let case =
        |name: String, args, expect| Case { name: Some(name), tool: tool.name.clone(), args, expect, contains: None };
    // A made-up path or id fits the schema, and a sound server may still refuse it.
    let mut cases =
        vec![case("valid arguments".into(), valid.clone(), if is_guess { Expect::Answer } else { Expect::Ok })];
    for (name, property) in &schema.properties {
        if schema.required.contains(name) && !property.keywords.contains_key("default") {
            let mut args = valid.clone();
            args.shift_remove(name);
            cases.push(case(format!("{name} is missing"), args, Expect::Error));
        }
        for (what, value, expect) in variations(property) {
            let mut args = valid.clone();
            args.insert(name.clone(), value);
            cases.push(case(format!("{name} {what}"), args, expect));
        }
        if cases.len() >= MAX_PER_TOOL {
            break;
        }
    }
    cases
}

fn variations(property: &Plain) -> Vec<(&'static str, Value, Expect)> {
    // Lenient servers convert between scalars, but not from these.
    let wrong =
        [json!({ "wrong": "type" }), json!([["wrong type"]])].into_iter().find(|it| !property.takes_type_of(it));
    let mut all = Vec::from_iter(wrong.map(|value| ("has the wrong type", value, Expect::Error)));
    for (key, step, what) in [("minimum", -1.0, "is below its minimum"), ("maximum", 1.0, "is above its maximum")] {
        let bound = property.keyword(key).as_f64().filter(|bound| bound.abs() < 1e15);
        all.extend(bound.map(|bound| (what, number(bound + step), Expect::Error)));
    }
    if !property.choices().is_empty() {
        all.push(("is none of its choices", json!("none of the choices"), Expect::Error));
    } else if property.types.contains(&"string") {
        all.push(("is empty", json!(""), Expect::Answer));
        all.push(("has unusual characters", json!("Zoë 名前 🙂 \"'\\\n\u{0}"), Expect::Answer));
    }
    all
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

fn required_of(schema: &Plain, is_guess: &mut bool) -> Object {
    let unknown = Plain::default();
    let property = |name| schema.properties.iter().find(|(known, _)| known == name).map_or(&unknown, |(_, it)| it);
    schema.required.iter().map(|name| (name.clone(), example(property(name), is_guess))).collect()
}

fn example(schema: &Plain, is_guess: &mut bool) -> Value {
    let given = [schema.keyword("default"), &schema.keyword("examples")[0], &schema.keyword("enum")[0]];
    if let Some(given) = given.into_iter().find(|given| !given.is_null()) {
        return given.clone();
    }
    let limit = |key| schema.keyword(key).as_f64();
    let kind = schema.types.first().copied().unwrap_or("string");
    *is_guess |= schema.is_loose || !matches!(kind, "boolean" | "object");
    match kind {
        "boolean" => json!(false),
        "null" => Value::Null,
        "object" => required_of(schema, is_guess).into(),
        "array" => schema.items.iter().map(|items| example(items, is_guess)).collect(),
        "number" | "integer" => {
            let least = limit("minimum").or(limit("exclusiveMinimum").map(|bound| bound + 1.0));
            let most = limit("maximum").or(limit("exclusiveMaximum").map(|bound| bound - 1.0));
            number(1f64.max(least.unwrap_or(f64::MIN)).min(most.unwrap_or(f64::MAX)))
        }
        _ => json!(match schema.keyword("format").as_str() {
            Some("uri" | "url") => "https://example.invalid/".to_owned(),
            Some("email") => "test@example.invalid".to_owned(),
            Some("date") => "2024-02-29".to_owned(),
            Some("date-time") => "2024-02-29T12:00:00Z".to_owned(),
            Some("uuid") => "00000000-0000-4000-8000-000000000000".to_owned(),
            _ => {
                let length =
                    limit("minLength").unwrap_or(0.0).clamp(4.0, 200.0).min(limit("maxLength").unwrap_or(200.0));
                "test".chars().cycle().take(length as usize).collect()
            }
        }),
    }
}
