//! What is wrong with a server's declarations, and what some clients refuse though MCP allows it.

use super::{is_of, list, named_types, target};
use serde::Serialize;
use serde_json::Value;
use tool::clip;

const MAX_PER_TOOL: usize = 20;

#[derive(Serialize)]
pub struct Finding {
    pub place: String,
    /// Otherwise a warning.
    pub error: bool,
    pub message: String,
}

struct Findings(Vec<Finding>);

/// The first findings for one tool, errors ahead of warnings.
pub fn lint(tool: &Value, is_duplicate: bool) -> Vec<Finding> {
    let mut found = Findings(Vec::new());
    let name = tool["name"].as_str().unwrap_or_default();
    let is_usual = name.len() <= 128 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    found.error(name.is_empty(), "(a tool)", "has no name");
    found.error(is_duplicate, name, "is the name of an earlier tool");
    found.warn(!is_usual, name, "should have at most 128 letters, digits, _, - and .");
    found.warn(tool["description"].as_str().is_none_or(|text| text.trim().is_empty()), name, "has no description");
    let hints = &tool["annotations"];
    found.warn(hints["readOnlyHint"] == true && hints["destructiveHint"] == true, name, "is read-only and destructive");

    let (input, place) = (&tool["inputSchema"], format!("{name}.inputSchema"));
    found.error(input["type"] != "object", &place, "must have type \"object\"");
    let is_combined = ["oneOf", "anyOf", "allOf"].iter().any(|key| input.get(key).is_some());
    found.warn(is_combined, &place, "has oneOf, anyOf or allOf at its root, which some clients refuse");
    for key in ["inputSchema", "outputSchema"] {
        if let Some(schema) = tool.get(key) {
            found.walk(schema, schema, &format!("{name}.{key}"));
        }
    }
    found.0.sort_by_key(|finding| !finding.error);
    found.0.truncate(MAX_PER_TOOL);
    found.0
}

impl Findings {
    fn note(&mut self, error: bool, place: &str, message: &str) {
        if self.0.iter().filter(|finding| finding.error == error).count() < MAX_PER_TOOL {
            self.0.push(Finding { place: clip(place, 200), error, message: clip(message, 200) });
        }
    }

    fn error(&mut self, applies: bool, place: &str, message: &str) {
        if applies {
            self.note(true, place, message);
        }
    }

    fn warn(&mut self, applies: bool, place: &str, message: &str) {
        if applies {
            self.note(false, place, message);
        }
    }

    /// References are not followed, so the parser's limit on nesting bounds this.
    fn walk(&mut self, schema: &Value, root: &Value, place: &str) {
        let place = &clip(place, 200);
        if !schema.is_object() {
            self.warn(schema.is_boolean(), place, "is a bare true or false, which some clients refuse");
            return self.error(!schema.is_boolean(), place, "is not a schema");
        }
        self.check(schema, root, place);
        for key in ["properties", "patternProperties", "$defs", "definitions"] {
            for (name, inner) in schema[key].as_object().into_iter().flatten() {
                let place =
                    if key == "properties" { format!("{place}.{name}") } else { format!("{place}.{key}.{name}") };
                let is_typed = ["type", "$ref", "anyOf", "oneOf", "allOf"].iter().any(|key| inner.get(key).is_some());
                self.warn(inner.is_object() && !is_typed, &place, "has no type, which some clients refuse");
                self.walk(inner, root, &place);
            }
        }
        for key in ["items", "additionalProperties", "not", "if", "then", "else"] {
            if schema[key].is_object() {
                self.walk(&schema[key], root, &format!("{place}.{key}"));
            }
        }
        for key in ["anyOf", "oneOf", "allOf", "prefixItems", "items"] {
            for (at, inner) in list(&schema[key]).iter().enumerate() {
                self.walk(inner, root, &format!("{place}.{key}[{at}]"));
            }
        }
    }

    fn check(&mut self, schema: &Value, root: &Value, place: &str) {
        let types = named_types(schema);
        if let Some(named) = schema.get("type") {
            let count = named.as_array().map_or(1, Vec::len);
            self.error(types.is_empty() || types.len() != count, place, &format!("has the unknown type {named}"));
        }
        let shapes: [(&str, &[&str]); 4] = [
            ("object", &["properties", "patternProperties", "$defs"]),
            ("array", &["required", "enum", "anyOf", "oneOf", "allOf", "prefixItems"]),
            ("number", &["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "multipleOf"]),
            ("string", &["$ref", "pattern", "description", "format"]),
        ];
        for (kind, keys) in shapes {
            for key in keys.iter().filter(|key| schema.get(key).is_some_and(|value| !is_of(value, kind))) {
                self.note(true, place, &format!("has a {key} that is not of type {kind}"));
            }
        }
        for (least, most) in [("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")] {
            if schema[least].as_f64().zip(schema[most].as_f64()).is_some_and(|(least, most)| least > most) {
                self.note(true, place, &format!("takes no value, since its {least} is above its {most}"));
            }
        }
        let fits = |value: &Value| types.is_empty() || types.iter().any(|kind| is_of(value, kind));
        let no_choice = schema["enum"].as_array().is_some_and(|choices| !choices.iter().any(fits));
        self.error(no_choice, place, "takes no value, since its enum has none of its type");
        let is_odd = schema.get("default").is_some_and(|default| !default.is_null() && !fits(default));
        self.warn(is_odd, place, "has a default of another type");
        let lacks_items = types == ["array"] && schema.get("items").or(schema.get("prefixItems")).is_none();
        self.warn(lacks_items, place, "is an array without items, which some clients refuse");
        for name in list(&schema["required"]) {
            self.error(!name.is_string(), place, "has a required that holds more than names");
            if let (Some(name), Some(properties)) = (name.as_str(), schema["properties"].as_object()) {
                self.warn(!properties.contains_key(name), place, &format!("requires {name:?} and does not declare it"));
            }
        }
        if let Some(reference) = schema["$ref"].as_str() {
            let is_pointer = reference.starts_with("#/") && !reference.contains('%');
            self.error(
                is_pointer && target(root, reference).is_none(),
                place,
                &format!("refers to the missing {reference}"),
            );
            self.note(false, place, "uses $ref, which some clients do not follow");
        }
    }
}
