//! A place in a Compose file, and the shapes that its values take.

use super::interpolate;
use crate::launch::Pairs;
use serde_json::Value;
use std::time::Duration;
use tool::{Result, ToolError};

/// Keys that hand a container parts of this machine.
const DANGEROUS: &str = "privileged cap_add devices device_cgroup_rules gpus security_opt pid ipc uts userns_mode \
    cgroup cgroup_parent sysctls volumes_from driver_opts use_api_socket entitlements";

/// Text, a number or a boolean, as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Variables are filled in as a value is read, so a service that is not started needs none.
#[derive(Clone)]
pub struct Node<'a> {
    pub value: &'a Value,
    path: String,
    variables: &'a Pairs,
}

impl<'a> Node<'a> {
    pub fn top(value: &'a Value, variables: &'a Pairs) -> Self {
        Self { value, path: String::new(), variables }
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        let path = if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) };
        Self { value, path, variables: self.variables }
    }

    pub fn get(&self, key: &str) -> Self {
        self.child(key, &self.value[key])
    }

    pub fn locate(&self, error: ToolError) -> ToolError {
        if self.path.is_empty() { error } else { error.at(&self.path) }
    }

    pub fn invalid(&self, message: impl Into<String>) -> ToolError {
        self.locate(ToolError::invalid(message))
    }

    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Object(object) => {
                Ok(object.iter().map(|(key, value)| (key.as_str(), self.child(key, value))).collect())
            }
            _ => Err(self.invalid("Write a mapping here, as key: value.")),
        }
    }

    /// Refuses, by name, every key but `known` and extensions.
    pub fn only(&self, known: &[&str]) -> Result<()> {
        let mut others = self.entries()?;
        others.retain(|(key, node)| {
            !(known.contains(key) || key.starts_with("x-") || (*key == "privileged" && *node.value == false))
        });
        if let Some((_, node)) = others.iter().find(|(key, _)| DANGEROUS.split(' ').any(|name| name == *key)) {
            return Err(
                node.locate(ToolError::denied("This reaches out of the container, so it is refused. Remove it."))
            );
        }
        if others.is_empty() {
            return Ok(());
        }
        let names = others.iter().map(|(_, node)| node.path.as_str()).collect::<Vec<_>>().join(", ");
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        Err(ToolError::invalid(format!(
            "Not supported: {names}. Use a file without. The supported keys here: {known}."
        )))
    }

    /// A list's items. One value counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        match self.value {
            Value::Null => Vec::new(),
            Value::Array(all) => all.iter().enumerate().map(|(at, item)| self.child(&at.to_string(), item)).collect(),
            _ => vec![self.clone()],
        }
    }

    /// A list of names, or a mapping from names to their options.
    pub fn named(&self) -> Result<Vec<(String, Self)>> {
        if !self.value.is_array() {
            return Ok(self.entries()?.into_iter().map(|(name, node)| (name.to_owned(), node)).collect());
        }
        Ok(self.texts()?.into_iter().map(|name| (name.clone(), self.child(&name, &Value::Null))).collect())
    }

    pub fn text(&self) -> Result<String> {
        let text = scalar(self.value).ok_or_else(|| self.invalid("Write text or a number here."))?;
        interpolate(&text, self.variables).map_err(|error| self.locate(error))
    }

    pub fn optional(&self) -> Result<Option<String>> {
        (!self.value.is_null()).then(|| self.text()).transpose()
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.items().iter().map(Self::text).collect()
    }

    fn read<T>(&self, wanted: &str, read: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        self.optional()?
            .map(|text| read(&text).ok_or_else(|| self.invalid(format!("Write {wanted} here."))))
            .transpose()
    }

    pub fn flag(&self) -> Result<Option<bool>> {
        self.read("true or false", |text| text.parse().ok())
    }

    pub fn count(&self) -> Result<Option<u32>> {
        self.read("a whole number", |text| text.parse().ok())
    }

    /// In nanoseconds.
    pub fn duration(&self) -> Result<Option<u64>> {
        const UNITS: [(&str, f64); 5] = [("us", 1e-6), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        let nanos = |text: &str| Duration::try_from_secs_f64(quantity(text, &UNITS)?).ok()?.as_nanos().try_into().ok();
        self.read("a time such as 500ms or 1m30s", nanos)
    }

    pub fn bytes(&self) -> Result<Option<u64>> {
        const UNITS: [(&str, f64); 4] = [("", 1.0), ("k", 1024.0), ("m", 1_048_576.0), ("g", 1_073_741_824.0)];
        self.read("a size such as 256m", |text| {
            Some(quantity(text.to_lowercase().trim_end_matches('b'), &UNITS)? as u64)
        })
    }

    /// A command, as a list or as a line that is split as a shell would.
    pub fn words(&self) -> Result<Option<Vec<String>>> {
        if self.value.is_array() {
            return self.texts().map(Some);
        }
        // To Compose, unlike a shell, a word that starts with # is no comment.
        let split = |line: &str| shlex::split(&line.replace('#', "\0"));
        let words = self.read("a command whose quotes are closed", split)?;
        Ok(words.map(|words| words.iter().map(|word| word.replace('\0', "#")).collect()))
    }

    /// A mapping, or a list of `NAME=value`. A name alone takes the variable of that name, if there is one.
    pub fn pairs(&self) -> Result<Pairs> {
        let mut pairs = Pairs::new();
        for (name, node) in self.named()? {
            let (name, value) = match name.split_once('=') {
                Some((name, value)) if self.value.is_array() => (name, Some(value.to_owned())),
                _ => (name.as_str(), node.optional()?.or_else(|| self.variables.get(&name).cloned())),
            };
            pairs.extend(value.map(|value| (name.to_owned(), value)));
        }
        Ok(pairs)
    }
}

/// The sum of numbers that each have a unit.
fn quantity(mut text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (mut sum, is_numeric) = (None, |c: char| c.is_ascii_digit() || c == '.');
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c)).unwrap_or(text.len()));
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        *sum.get_or_insert(0.0) += number.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit)?.1;
        text = rest;
    }
    sum
}
