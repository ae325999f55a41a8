//! A tool action, held against the tool's schema.

use super::{Compiler, at};
use crate::format::Action;
use input::{Key, Problem, suggestion};
use protocol::{Aim, Effect, Object, Phase, Step};
use serde_json::{Value, json};
use tool::{
    check_written,
    template::{misspelt_placeholder, placeholders},
};

/// Tools whose one target is fingerprinted and may be healed. A check's never is.
const AIMED: [&str; 6] =
    ["browser_click", "browser_hover", "browser_type", "browser_select_option", "browser_fill_form", "browser_drop"];

impl Compiler<'_> {
    pub(super) fn tool(&mut self, tool: &str, action: &Action) -> Result<(), Problem> {
        let catalog = self.setting.catalog;
        let unknown = || {
            let is_in = |folder: &str| self.setting.settings.root.existing_file(format!("{folder}/{tool}.js")).is_ok();
            let why = if is_in(protocol::EXPORTED_TOOLS) {
                format!("the file of {tool} is broken. See: barrhawk tool list")
            } else if is_in(protocol::CREATED_TOOLS) {
                format!("a mission uses only exported tools. Call tool_export, or run: barrhawk tool export {tool}")
            } else if tool.starts_with("mcp_") {
                "other MCP servers can only be called directly, by an MCP client.".to_owned()
            } else {
                format!(
                    "there is no tool {tool:?}. {}",
                    suggestion(tool, catalog.iter().map(|spec| spec.name.as_str()))
                )
            };
            Problem::new(why).under("tool")
        };
        let spec = catalog.iter().find(|spec| spec.name == tool).ok_or_else(unknown)?;
        let written = action.args.clone().unwrap_or_default();
        let mut args = match check_written(written.clone(), &spec.schema) {
            Ok(args) => args,
            // The type of a placeholder deeper inside is not known yet either.
            Err(problem)
                if value_at(&written, &problem.path).and_then(Value::as_str).is_some_and(|text| {
                    placeholders(text).next().is_some() && misspelt_placeholder(text).is_none()
                }) =>
            {
                written.clone()
            }
            Err(problem) => return Err(problem.under("args")),
        };
        if let Some(url) = args.get("url").and_then(Value::as_str).map(|url| self.rebased(url)) {
            args["url"] = url.into();
        }
        if let Some(endpoint) = args.get("endpoint").and_then(Value::as_str).map(|endpoint| self.endpoint(endpoint)) {
            args["endpoint"] = endpoint.map_err(|problem| problem.under("endpoint").under("args"))?.into();
        }
        if matches!(spec.effect, Effect::Checks(_)) {
            self.out.has_checks |= self.phase == Phase::Action;
            if self.phase != Phase::Action && tool == "verify_database" {
                args.entry("expect").or_insert("present".into());
            }
        }
        let step =
            Step { timeout_ms: action.timeout_ms, save_as: action.save_as.clone(), ..Step::new(tool, args.into()) };
        let path = at(&self.source.path, &["args".into()]);
        let Some(fields) = step
            .args
            .get("fields")
            .and_then(Value::as_array)
            .filter(|fields| tool == "browser_fill_form" && !fields.is_empty())
            .cloned()
        else {
            return self.push_aimed(step, &written, &path);
        };
        for (index, field) in fields.into_iter().enumerate() {
            let written =
                written.get("fields").and_then(|fields| fields[index].as_object()).cloned().unwrap_or_default();
            let step = Step { args: Object::from_iter([("fields".to_owned(), json!([field]))]), ..step.clone() };
            self.push_aimed(step, &written, &at(&path, &["fields".into(), index.into()]))?;
        }
        Ok(())
    }

    /// Adds a tool's step, whose target, if it has one, is written in the object at `path`.
    fn push_aimed(&mut self, mut step: Step, written: &Object, path: &[Key]) -> Result<(), Problem> {
        let mut source = self.source.clone();
        if let Some((key, target)) =
            ["target", "selector"].iter().find_map(|key| Some((*key, written.get(*key)?.as_str()?)))
        {
            source.target_at = at(path, &[key.into()]);
            if target.strip_prefix('e').is_some_and(|digits| digits.parse::<u32>().is_ok()) {
                let message =
                    format!("{target} is a snapshot's ref, which means nothing in another run. Use a selector.");
                return Err(Problem { path: source.target_at, message });
            }
            source.value_at = at(path, &[if written.contains_key("values") { "values" } else { "value" }.into()]);
            let field = ["name", "element"].iter().find_map(|key| written.get(*key)?.as_str()).map(str::to_owned);
            step.aim = AIMED.contains(&step.tool.as_str()).then_some(Aim { field, known: None });
        }
        self.push(step, source)
    }
}

fn value_at<'a>(args: &'a Object, path: &[Key]) -> Option<&'a Value> {
    let (Key::Name(first), rest) = path.split_first()? else { return None };
    rest.iter().try_fold(args.get(first)?, |value, key| match key {
        Key::Name(name) => value.get(name),
        Key::Index(index) => value.get(index),
    })
}
