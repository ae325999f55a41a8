//! How to reach a server, as a call or the project's `.mcp.json` says it.

use config::{Settings, is_sensitive_name};
use input::Document;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use tool::{Context, Object, Result, ToolError};
use url::Url;

pub const FILE: &str = ".mcp.json";

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Entry {
    /// A program that speaks MCP on stdio. No shell reads it.
    pub command: Option<String>,
    pub args: Vec<String>,
    /// The program's variables. It gets only a few harmless ones besides.
    pub env: BTreeMap<String, String>,
    /// The program's folder, inside the root
    pub cwd: Option<String>,
    /// A streamable HTTP endpoint, in place of a command
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
}

/// The entries of `.mcp.json` by name, or nothing if there is no such file.
pub fn declared(settings: &Settings) -> Result<Option<Object>> {
    let path = settings.root.confine(FILE)?;
    if !path.is_file() {
        return Ok(None);
    }
    // A syntax error quotes its line, which may hold a credential that nothing masks yet.
    let unquoted = |error: ToolError| ToolError::invalid(error.message.lines().next().unwrap_or_default());
    match Document::read(&path, FILE).map_err(unquoted)?.value.get("mcpServers") {
        Some(Value::Object(entries)) => Ok(Some(entries.clone())),
        None => Ok(Some(Object::new())),
        Some(_) => Err(ToolError::invalid(format!("{FILE}: mcpServers is not an object. Write one key a server."))),
    }
}

fn holds_credential(name: &str) -> bool {
    let lower = name.to_lowercase();
    // Masking a folder or a count, as in `PWD` and `MAX_TOKENS`, would garble answers.
    let is_harmless = name == "PWD" || lower.ends_with("tokens");
    !is_harmless
        && (is_sensitive_name(name) || ["key", "auth", "credentials", "_pat"].iter().any(|end| lower.ends_with(end)))
}

impl Entry {
    /// One value of `mcpServers`, with its `${…}` left as they are.
    pub fn parse(value: &Value) -> Result<Self> {
        if let Some(kind) = value["type"].as_str().filter(|kind| ["sse", "ws"].contains(kind)) {
            return Err(ToolError::invalid(format!(
                "the {kind} transport is not supported. Use the server's stdio or streamable HTTP form."
            )));
        }
        let (mut value, mut schema) = (value.clone(), input::schema_of::<Self>());
        // Clients add keys of their own.
        schema.insert("additionalProperties".into(), Object::new().into());
        input::conform(&mut value, &schema).map_err(|problem| ToolError::invalid(problem.to_string()))?;
        serde_json::from_value::<Self>(value).map_err(|error| ToolError::invalid(error.to_string()))?.checked()
    }

    fn checked(self) -> Result<Self> {
        match (&self.command, &self.url) {
            (Some(_), None) if self.headers.is_empty() => Ok(self),
            (None, Some(_)) if self.args.is_empty() && self.env.is_empty() && self.cwd.is_none() => Ok(self),
            _ => Err(ToolError::invalid("Give either a command (with args, env and cwd) or a url (with headers).")),
        }
    }

    /// What a call gave, completed from the entry `name` of `.mcp.json` unless it has a command or a URL.
    pub fn resolve(self, name: &str, cx: &mut Context) -> Result<(Self, Vec<String>)> {
        let mut hidden = Vec::new();
        let entry = if self.command.is_some() || self.url.is_some() {
            self
        } else {
            let entries = declared(&cx.settings)?.unwrap_or_default();
            let value = entries.get(name).ok_or_else(|| {
                let others = input::suggestion(name, entries.keys().map(String::as_str));
                ToolError::invalid(format!("{FILE} has no server {name:?}. {others} Or give a command or a url."))
            })?;
            let place = |error: ToolError| error.at(format!("{name} in {FILE}"));
            let mut entry = Self::parse(value).map_err(place)?;
            entry.env.retain(|key, _| !self.env.contains_key(key));
            entry.headers.retain(|key, _| !self.headers.keys().any(|given| given.eq_ignore_ascii_case(key)));
            for text in entry.texts() {
                *text = expand(text, &cx.settings, &mut hidden).map_err(place)?;
            }
            entry.args.extend(self.args);
            entry.env.extend(self.env);
            entry.headers.extend(self.headers);
            Self { cwd: self.cwd.or(entry.cwd), ..entry }
        };
        hidden.extend(entry.credentials());
        hidden.iter().for_each(|value| cx.secrets.hide(value));
        Ok((entry.checked()?, hidden))
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let single = [&mut self.command, &mut self.cwd, &mut self.url].into_iter().flatten();
        single.chain(&mut self.args).chain(self.env.values_mut()).chain(self.headers.values_mut())
    }

    /// The values that stand under a name such as `API_KEY`, `--token` or `Authorization`.
    pub fn credentials(&self) -> Vec<String> {
        let url = self.url.as_deref().and_then(|url| Url::parse(url).ok());
        let query: Vec<_> = url.iter().flat_map(Url::query_pairs).collect();
        let flags = self.args.iter().zip(self.args.iter().skip(1));
        let flags = flags.filter(|(flag, next)| flag.starts_with('-') && !flag.contains('=') && !next.starts_with('-'));
        (self.env.iter().chain(&self.headers).chain(flags).map(|(name, value)| (name.as_str(), value.as_str())))
            .chain(self.args.iter().filter_map(|arg| arg.split_once('=').or_else(|| arg.split_once(": "))))
            .chain(query.iter().map(|(name, value)| (&**name, &**value)))
            .filter(|(name, value)| holds_credential(name) && !value.contains("${"))
            .map(|(_, value)| ["Bearer ", "Basic "].iter().find_map(|word| value.strip_prefix(word)).unwrap_or(value))
            .map(str::to_owned)
            .collect()
    }

    /// The command line, or the URL without its query.
    pub fn shown(&self) -> String {
        let url = self.url.iter().filter_map(|url| url.split('?').next());
        self.command.iter().chain(&self.args).map(String::as_str).chain(url).collect::<Vec<_>>().join(" ")
    }
}

/// Fills in `${NAME}` and `${NAME:-default}` from the real environment, as MCP clients do.
fn expand(text: &str, settings: &Settings, hidden: &mut Vec<String>) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, (inside, after))) =
        rest.split_once("${").and_then(|(before, open)| Some((before, open.split_once('}')?)))
    {
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let value = std::env::var(name).ok().filter(|value| default.is_none() || !value.is_empty());
        let is_ours = ["BARRHAWK_", "NUTANIX_", "DATABASE_URL"].iter().any(|start| name.starts_with(start))
            || settings.services.contains_key(name)
            || value.as_ref().is_some_and(|value| settings.secrets.name_of(value).is_some());
        if is_ours {
            return Err(ToolError::denied(format!(
                "${{{name}}} is one of BarrHawk's own variables, which a file cannot hand to a server. If the server \
                 should have it, give the value in this call's env or headers, as {{{{secret.NAME}}}}."
            )));
        }
        hidden.extend(value.clone().filter(|_| holds_credential(name)));
        let root = (name == "CLAUDE_PROJECT_DIR").then(|| settings.root.path().display().to_string());
        let value = root.or(value).or(default.map(str::to_owned)).ok_or_else(|| {
            ToolError::invalid(format!("${{{name}}} has no value. Set it in the environment that starts BarrHawk."))
        })?;
        expanded.extend([before, &value]);
        rest = after;
    }
    Ok(expanded + rest)
}
