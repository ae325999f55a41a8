//! A schema that every MCP client takes, and under which our own check of arguments refuses and alters nothing valid.

use super::{Plain, TYPES};
use serde_json::{Value, json};
use std::collections::HashSet;
use tool::{Object, clip};

/// The schema, and what the tool's description has to add to it.
pub fn fit(schema: &Value) -> (Object, String) {
    let mut fitted = Object::from_iter([("type".to_owned(), json!("object"))]);
    let note = add_properties(&mut fitted, &Plain::of(schema));
    (fitted, note)
}

fn fitted(plain: &Plain) -> Object {
    let mut schema = Object::new();
    let types = if plain.types.is_empty() { &TYPES[..] } else { &plain.types };
    schema.insert("type".into(), if let [only] = types { json!(only) } else { json!(types) });
    // Our check reads a choice in any letter case as the first that matches.
    let spellings: Vec<_> = plain.choices().iter().filter_map(Value::as_str).map(str::to_ascii_lowercase).collect();
    let are_distinct = spellings.iter().collect::<HashSet<_>>().len() == spellings.len();
    let is_kept = |key: &str, value: &Value| match key {
        "default" => true,
        "description" | "pattern" => value.is_string(),
        "enum" => are_distinct && !plain.choices().is_empty(),
        _ => value.is_number(),
    };
    schema.extend(plain.keywords.clone().into_iter().filter(|(key, value)| is_kept(key, value)));
    if types.contains(&"array") {
        // Our check parses text that stands where a list of objects may.
        let items = plain.items.as_ref().filter(|items| !types.contains(&"string") || items.properties.is_empty());
        let any = || Object::from_iter([("type".to_owned(), json!(TYPES))]);
        let mut items = items.map_or_else(any, |items| fitted(items));
        if items["type"] == json!(TYPES) {
            items.entry("items").or_insert(json!({}));
        }
        schema.insert("items".into(), items.into());
    }
    if !plain.properties.is_empty() {
        let note = add_properties(&mut schema, plain);
        if !note.is_empty() {
            let description = plain.keyword("description").as_str().unwrap_or_default();
            schema.insert("description".into(), format!("{description}{note}").trim().into());
        }
    }
    schema
}

/// Our check drops a `null` that is given for a declared property, and renames `selector` where `target` is declared.
/// A property that this would harm is left undeclared, and the text that is returned describes it.
fn add_properties(schema: &mut Object, plain: &Plain) -> String {
    let has_selector = plain.properties.iter().any(|(name, _)| name == "selector");
    let (mut properties, mut note) = (Object::new(), String::new());
    for (name, property) in &plain.properties {
        let is_required = plain.required.contains(name);
        let null_is_default = !is_required && property.keywords.get("default") == Some(&Value::Null);
        if (property.takes_type_of(&Value::Null) && !null_is_default) || (name == "target" && has_selector) {
            let shape = match property.types.is_empty() {
                true => format!("any JSON. {}", property.keyword("description").as_str().unwrap_or_default()),
                false => Value::from(fitted(property)).to_string(),
            };
            note += &format!(" Also {} {name:?}: {}", if is_required { "needs" } else { "takes" }, clip(&shape, 1000));
        } else {
            properties.insert(name.clone(), fitted(property).into());
        }
    }
    let required: Vec<_> = plain.required.iter().filter(|name| properties.contains_key(*name)).collect();
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
    // Whether other keys are taken is the server's to say.
    schema.insert("additionalProperties".into(), json!({}));
    note
}
