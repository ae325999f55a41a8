//! Other servers' JSON Schemas: reduced to a plain form, fitted to our catalog, and checked for faults.

mod fit;
mod lint;
mod plain;

pub use fit::fit;
pub use lint::{Finding, lint};
pub use plain::Plain;

use serde_json::Value;

const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// What a `$ref` within the same schema points at.
fn target<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(reference.strip_prefix('#')?)
}

fn is_of(value: &Value, kind: &str) -> bool {
    match kind {
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => value.is_null(),
    }
}

/// The known types that a schema names.
fn named_types(schema: &Value) -> Vec<&'static str> {
    TYPES
        .into_iter()
        .filter(|kind| schema["type"] == *kind || list(&schema["type"]).iter().any(|it| it == kind))
        .collect()
}
