//! A schema without references or alternatives. Where it cannot say the same as the original, it allows more.

use super::{TYPES, is_of, list, named_types, target};
use serde_json::{Value, json};
use tool::Object;

const MAX_DEPTH: usize = 16;
/// References can multiply a schema, so what lies past about this many bytes is left open.
const BUDGET: usize = 48_000;
const NOTES: [&str; 4] = ["description", "default", "examples", "format"];
const LIMITS: [&str; 11] = [
    "enum",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
];

#[derive(Clone, Default)]
pub struct Plain {
    /// None stands for any.
    pub types: Vec<&'static str>,
    pub keywords: Object,
    pub properties: Vec<(String, Plain)>,
    pub required: Vec<String>,
    pub items: Option<Box<Plain>>,
    /// Whether the original is known to refuse values that this allows.
    pub is_loose: bool,
}

struct Reader<'a> {
    root: &'a Value,
    budget: usize,
    /// The references that are being followed.
    open: Vec<&'a str>,
}

impl Plain {
    pub fn of(schema: &Value) -> Self {
        Reader { root: schema, budget: BUDGET, open: vec!["#"] }.read(schema, 0)
    }

    pub fn keyword(&self, name: &str) -> &Value {
        self.keywords.get(name).unwrap_or(&Value::Null)
    }

    pub fn choices(&self) -> &[Value] {
        list(self.keyword("enum"))
    }

    pub fn takes_type_of(&self, value: &Value) -> bool {
        self.types.is_empty() || self.types.iter().any(|kind| is_of(value, kind))
    }

    /// The first place where `value` has the wrong type, is no choice or lacks a property.
    pub fn mismatch(&self, value: &Value, place: &str) -> Option<String> {
        if !self.takes_type_of(value) {
            return Some(format!("{place} is not of type {}", self.types.join(" or ")));
        }
        if value.is_string() && !self.choices().is_empty() && !self.choices().contains(value) {
            return Some(format!("{place} is none of its choices"));
        }
        if let Some(name) = self.required.iter().find(|name| value.is_object() && value.get(name).is_none()) {
            return Some(format!("{place}.{name} is missing"));
        }
        let mut properties = self.properties.iter();
        let mut items = list(value).iter().enumerate();
        (properties.find_map(|(name, schema)| schema.mismatch(value.get(name)?, &format!("{place}.{name}"))))
            .or_else(|| items.find_map(|(at, item)| self.items.as_ref()?.mismatch(item, &format!("{place}[{at}]"))))
    }

    /// For OpenAPI's `nullable`, which servers made from such descriptions pass on.
    fn with_null_if(mut self, is_nullable: bool) -> Self {
        if is_nullable && !self.takes_type_of(&Value::Null) {
            self.types.push("null");
        }
        self
    }

    /// Adds what `other` demands, where this says nothing of the same thing.
    fn and(&mut self, other: Self) {
        if self.types.is_empty() {
            self.types = other.types;
        }
        for (key, value) in other.keywords {
            self.keywords.entry(key).or_insert(value);
        }
        for (name, property) in other.properties {
            match self.properties.iter_mut().find(|(known, _)| *known == name) {
                Some((_, known)) => known.and(property),
                None => self.properties.push((name, property)),
            }
        }
        let required: Vec<_> = other.required.into_iter().filter(|name| !self.required.contains(name)).collect();
        self.required.extend(required);
        self.items = self.items.take().or(other.items);
        self.is_loose |= other.is_loose;
    }

    /// Allows what either allows. A property that only one of two kinds of object declares keeps its schema.
    fn or(mut self, mut other: Self) -> Self {
        let is_open = self.types.is_empty() || other.types.is_empty();
        let allowed = |kind: &&str| !is_open && (self.types.contains(kind) || other.types.contains(kind));
        let types = TYPES.into_iter().filter(allowed).collect();
        if self.types == ["null"] {
            std::mem::swap(&mut self, &mut other);
        }
        if other.types == ["null"] {
            if let Some(Value::Array(choices)) = self.keywords.get_mut("enum") {
                choices.push(Value::Null);
            }
            return Self { types, ..self };
        }
        let has_choices = !self.choices().is_empty() && !other.choices().is_empty();
        let choices = has_choices.then(|| [self.choices(), other.choices()].concat());
        self.keywords.retain(|key, value| NOTES.contains(&key.as_str()) || other.keyword(key) == value);
        self.keywords.extend(choices.map(|choices| ("enum".to_owned(), choices.into())));
        if [&self, &other].iter().any(|side| side.properties.is_empty() && side.takes_type_of(&json!({}))) {
            (self.properties, other.properties) = Default::default();
        }
        self.required.retain(|name| other.required.contains(name));
        for (name, property) in other.properties {
            match self.properties.iter_mut().find(|(known, _)| *known == name) {
                Some((_, known)) => *known = std::mem::take(known).or(property),
                None => self.properties.push((name, property)),
            }
        }
        let items = self.items.take().zip(other.items).map(|(ours, theirs)| Box::new(ours.or(*theirs)));
        Self { types, items, is_loose: !has_choices, ..self }
    }
}

impl<'a> Reader<'a> {
    fn afford(&mut self, bytes: usize) -> bool {
        self.budget = self.budget.saturating_sub(bytes);
        self.budget > 0
    }

    fn read(&mut self, schema: &'a Value, depth: usize) -> Plain {
        let mut plain = Plain { types: named_types(schema), ..Plain::default() };
        if depth > MAX_DEPTH || !self.afford(30) {
            return Plain { is_loose: true, ..plain }.with_null_if(schema["nullable"] == true);
        }
        for (key, value) in NOTES.iter().chain(&LIMITS).filter_map(|key| Some((*key, schema.get(key)?))) {
            if self.budget > 0 && self.afford(value.to_string().len()) {
                plain.keywords.insert(key.to_owned(), value.clone());
            }
        }
        if let Some(only) = schema.get("const").filter(|only| self.afford(only.to_string().len())) {
            plain.keywords.insert("enum".into(), json!([only]));
        }
        if plain.types.is_empty() {
            let is_chosen = |kind: &&str| *kind != "integer" && plain.choices().iter().any(|it| is_of(it, kind));
            plain.types = TYPES.into_iter().filter(is_chosen).collect();
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if !self.afford(name.len()) {
                break;
            }
            plain.properties.push((name.clone(), self.read(property, depth + 1)));
        }
        let required = list(&schema["required"]).iter().filter_map(Value::as_str);
        plain.required = required.take_while(|name| self.afford(name.len() + 1)).map(str::to_owned).collect();
        if schema["items"].is_object() && schema.get("prefixItems").is_none() {
            plain.items = Some(Box::new(self.read(&schema["items"], depth + 1)));
        }
        self.combine(&mut plain, schema, depth);
        plain.is_loose |= self.budget == 0 || ["not", "if", "prefixItems"].iter().any(|key| schema.get(key).is_some());
        plain.with_null_if(schema["nullable"] == true)
    }

    fn combine(&mut self, plain: &mut Plain, schema: &'a Value, depth: usize) {
        if let Some(reference) = schema["$ref"].as_str() {
            let found = target(self.root, reference).unwrap_or(&Value::Null);
            let is_cycle = self.open.contains(&reference);
            self.open.push(reference);
            plain.and(self.read(found, if is_cycle { MAX_DEPTH + 1 } else { depth + 1 }));
            self.open.pop();
        }
        for part in list(&schema["allOf"]) {
            if self.budget > 0 {
                plain.and(self.read(part, depth + 1));
            }
        }
        for options in [list(&schema["anyOf"]), list(&schema["oneOf"])] {
            // Some of the alternatives would refuse what the others take.
            if self.afford(options.len()) {
                let either = options.iter().map(|option| self.read(option, depth + 1)).reduce(Plain::or);
                plain.and(either.unwrap_or_default());
            }
        }
    }
}
