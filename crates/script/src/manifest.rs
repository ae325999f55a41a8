//! What a tool's file says of itself, and whether that is usable.

use crate::engine::{Clock, evaluate};
use protocol::{Object, Recovers, Result, Script, Standing, ToolError, line};
use serde::Deserialize;
use serde_json::{Value, json};

pub const MAX_SOURCE_BYTES: usize = 256 << 10;
const MAX_DESCRIPTION_BYTES: usize = 2000;
const MAX_SCHEMA_BYTES: usize = 8000;
const JSON_TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    name: Option<String>,
    r#type: Option<String>,
    description: Option<String>,
    schema: Option<Object>,
    recovers: Option<Recovers>,
    runs: bool,
    can_recover: bool,
}

/// Loads the tool of this name from `source`, on this thread. `file` is how errors call it.
pub fn compile(name: &str, file: &str, source: &str) -> Result<Script> {
    let unfit = |why: &str| ToolError::invalid(format!("{file}: {why}"));
    if source.len() > MAX_SOURCE_BYTES {
        return Err(unfit(&format!("a tool is at most {} KiB. Split it.", MAX_SOURCE_BYTES >> 10)));
    }
    let manifest: Manifest =
        evaluate((file, source), &Clock::start(), "describe", |_, describe, exports| describe.call((exports,)))?;
    if !manifest.runs {
        return Err(unfit("it has nothing to run. Add `export default async function (args, tools) { … }`."));
    }
    if let Some(other) = manifest.name.filter(|own| own != name) {
        return Err(unfit(&format!("it calls itself {other:?}, and its file says {name:?}. Make them agree.")));
    }
    let description = manifest.description.filter(|text| !text.trim().is_empty());
    let mut description =
        description.ok_or_else(|| unfit("say what it does, with `export const description = '…'`."))?;
    description.truncate(description.floor_char_boundary(MAX_DESCRIPTION_BYTES));
    if manifest.recovers.is_some() != manifest.can_recover {
        return Err(unfit("export both `recovers` and the function `recover`, or neither."));
    }
    if let Some(kind) =
        manifest.recovers.iter().flat_map(|recovers| &recovers.kinds).find(|kind| kind.remedy().is_none())
    {
        return Err(unfit(&format!("a {kind} failure is never recovered. Take it out of recovers.kinds.")));
    }
    let mut schema = manifest.schema.unwrap_or_default();
    schema.entry("type").or_insert("object".into());
    schema.entry("properties").or_insert(json!({}));
    check_schema(&schema.clone().into()).map_err(|why| unfit(&why))?;
    Ok(Script {
        name: name.to_owned(),
        r#type: manifest.r#type.unwrap_or_else(|| "custom".to_owned()),
        recovers: manifest.recovers,
        file: file.to_owned(),
        source: source.to_owned(),
        standing: Standing::Trial,
        description,
        schema,
    })
}

/// One schema that an MCP client can't take makes it drop every tool of the server.
fn check_schema(schema: &Value) -> Result<(), String> {
    fn check(schema: &Value, place: &str) -> Result<(), String> {
        if let Some(key) = ["$ref", "oneOf", "anyOf", "allOf"].iter().find(|key| schema.get(key).is_some()) {
            return Err(format!("{place} has {key}, which some MCP clients refuse. Use plain types."));
        }
        let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
        if !types.iter().all(|name| JSON_TYPES.iter().any(|known| name == known)) {
            return Err(format!("{place} needs a type: {}.", JSON_TYPES.join(", ")));
        }
        let mut properties = schema["properties"].as_object().into_iter().flatten();
        properties.try_for_each(|(name, inner)| check(inner, &format!("{place}.properties.{name}")))?;
        schema.get("items").map_or(Ok(()), |items| check(items, &format!("{place}.items")))
    }
    let known = ["type", "properties", "required", "additionalProperties", "description", "title", "$schema"];
    let mut keys = schema.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    if schema["type"] != "object" || !schema["properties"].is_object() || !keys.all(|key| known.contains(&key)) {
        return Err("schema has to be like { type: 'object', properties: { NAME: { type: 'string' } } }.".to_owned());
    }
    if schema.to_string().len() > MAX_SCHEMA_BYTES || line::is_too_deep(schema) {
        return Err(format!(
            "schema is at most {MAX_SCHEMA_BYTES} bytes as JSON, and {} levels deep. Shorten it.",
            line::MAX_DEPTH
        ));
    }
    check(schema, "schema")
}
