use crate::{Key, Problem, conform, schema_of};
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, parse_to_ast};
use protocol::{Object, Result, ToolError, line::MAX_DEPTH};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::{fs::File, io::Read, path::Path};

/// The largest mission, lock, config or `.env` file.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// The text of a user's file. `name` is how errors call it.
pub fn read_text(path: &Path, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| ToolError::invalid(format!("{name} cannot be read: {error}. Check the path.")))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ToolError::invalid(format!("{name} is larger than {} MiB. Split it.", MAX_FILE_BYTES >> 20)));
    }
    decode_text(&bytes, name)
}

pub fn decode_text(bytes: &[u8], name: &str) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(ToolError::invalid(format!("{name} is not UTF-8 text. Save it as UTF-8."))),
    }
}

/// JSON with comments, trailing commas, single quotes and bare keys. A missing comma stays an error.
pub fn parse_options() -> ParseOptions {
    ParseOptions {
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        allow_non_finite_numbers: false,
        ..ParseOptions::default()
    }
}

/// A parsed JSON file that can still point at its lines.
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    text: String,
    pub value: Value,
}

impl Document {
    pub fn read(path: &Path, name: &str) -> Result<Self> {
        Self::parse(name, read_text(path, name)?)
    }

    /// An empty text counts as `{}`.
    pub fn parse(name: &str, text: String) -> Result<Self> {
        let mut document = Self { name: name.to_owned(), text, value: Value::Null };
        document.value = match document.syntax()? {
            Some(node) => document.value_of(&node, 0)?,
            None => Object::new().into(),
        };
        Ok(document)
    }

    /// A value that came in a request, and has no lines to point at.
    pub fn inline(name: &str, value: Value) -> Self {
        Self { name: name.to_owned(), text: String::new(), value }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The document as a `T`, which any root may precede with `$schema`.
    pub fn decode<T: DeserializeOwned + JsonSchema>(&self) -> Result<T> {
        self.decode_with(&schema_of::<T>())
    }

    pub fn decode_with<T: DeserializeOwned>(&self, schema: &Object) -> Result<T> {
        let mut value = self.value.clone();
        if let Some(object) = value.as_object_mut() {
            object.shift_remove("$schema");
        }
        conform(&mut value, schema).map_err(|problem| self.error(&problem))?;
        serde_json::from_value(value).map_err(|error| self.error(&Problem::new(error.to_string())))
    }

    /// `problem` with the file, line and column in front, and the line itself below.
    pub fn error(&self, problem: &Problem) -> ToolError {
        match self.syntax() {
            Ok(Some(root)) => self.error_at(offset_of(&root, &problem.path), &problem.to_string()),
            _ => ToolError::invalid(format!("{}: {problem}", self.name)),
        }
    }

    pub fn line_of(&self, path: &[Key]) -> Option<usize> {
        Some(self.text[..offset_of(&self.syntax().ok()??, path)].matches('\n').count() + 1)
    }

    fn syntax(&self) -> Result<Option<ast::Value<'_>>> {
        let parsed = parse_to_ast(&self.text, &CollectOptions::default(), &parse_options());
        parsed.map(|parsed| parsed.value).map_err(|error| {
            let at = error.range().start;
            let advice = match self.text.get(at..).and_then(|rest| rest.chars().next()) {
                Some('“' | '”' | '‘' | '’') => "Use straight quotes (\") in place of curly ones.",
                _ => "Mend the JSON here.",
            };
            self.error_at(at, &format!("{}. {advice}", error.kind()))
        })
    }

    fn value_of(&self, node: &ast::Value, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(self.error_at(node.start(), &format!("nested deeper than {MAX_DEPTH} levels. Flatten it.")));
        }
        Ok(match node {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(flag) => flag.value.into(),
            ast::Value::StringLit(text) => text.value.as_ref().into(),
            // 19.90 and 30-digit numbers stay as written, since they may be typed into a field or held against a column.
            ast::Value::NumberLit(number) => match number.value.parse::<serde_json::Number>() {
                Ok(parsed) if parsed.to_string() == number.value => parsed.into(),
                _ => number.value.into(),
            },
            ast::Value::Array(array) => {
                array.elements.iter().map(|item| self.value_of(item, depth + 1)).collect::<Result<_>>()?
            }
            ast::Value::Object(node) => {
                let mut object = Object::new();
                for property in &node.properties {
                    let name = property.name.as_str();
                    if object.insert(name.to_owned(), self.value_of(&property.value, depth + 1)?).is_some() {
                        return Err(self.error_at(property.start(), &format!("{name:?} is given twice. Keep one.")));
                    }
                }
                object.into()
            }
        })
    }

    fn error_at(&self, offset: usize, message: &str) -> ToolError {
        const AROUND: usize = 60;
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let line = before.matches('\n').count() + 1;
        let lead: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let shown = &lead[lead.len().saturating_sub(AROUND)..];
        let rest = after.lines().next().unwrap_or_default().chars().take(AROUND);
        let source: String = shown.iter().copied().chain(rest).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let (gutter, indent) = (" ".repeat(line.to_string().len()), " ".repeat(shown.len()));
        let place = format!("{}:{line}:{}", self.name, lead.len() + 1);
        ToolError::invalid(format!("{place}: {message}\n  {line} | {source}\n  {gutter} | {indent}^"))
    }
}

/// Where the deepest part of `path` that exists starts.
fn offset_of(root: &ast::Value, path: &[Key]) -> usize {
    let (mut node, mut offset) = (root, root.start());
    for key in path {
        let next = match (node, key) {
            (ast::Value::Object(object), Key::Name(name)) => {
                object.get(name).map(|found| (&found.value, found.start()))
            }
            (ast::Value::Array(array), Key::Index(index)) => {
                array.elements.get(*index).map(|item| (item, item.start()))
            }
            _ => None,
        };
        let Some(next) = next else { break };
        (node, offset) = next;
    }
    offset
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    fn parse(text: &str) -> Result<Value, String> {
        Document::parse("a.json", text.to_owned()).map(|document| document.value).map_err(|error| error.message)
    }

    #[test]
    fn comments_and_trailing_commas_change_nothing_and_numbers_keep_their_digits() {
        assert_eq!(parse("// note\r\n{\"a\": [1, 19.90,], /* b */}"), Ok(json!({ "a": [1, "19.90"] })));
    }

    #[test]
    fn a_repeated_key_is_shown_with_its_line() {
        let shown = "a.json:2:3: \"a\" is given twice. Keep one.\n  2 |   \"a\": 2}\n    |   ^";
        assert_eq!(parse("{\"a\": 1,\n  \"a\": 2}").unwrap_err(), shown);
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(parse(&format!("{}{}", "[".repeat(100), "]".repeat(100))).unwrap_err().contains("nested deeper"));
        assert!(parse(&"[".repeat(1_000_000)).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_parses_or_names_a_place(text in r#"[\[\]{}:,"'\\/*a1é“\n ]{0,24}"#) {
            if let Err(message) = parse(&text) {
                prop_assert!(message.starts_with("a.json:") && message.ends_with('^'));
            }
        }
    }
}
