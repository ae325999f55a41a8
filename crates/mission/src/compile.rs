//! From a mission to steps: each field, each submit and each check is one tool call.

use crate::{
    Setting,
    format::{Action, MissionFile, VerificationPoints},
};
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
const MAX_STEPS: usize = 5000;

/// Where a step came from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The number of its action in reports, from 1.
    pub number: usize,
    pub label: String,
    /// Its place in the file.
    pub(crate) path: Vec<Key>,
    /// Where a healed selector is written, and a healed option.
    pub(crate) target_at: Vec<Key>,
    pub(crate) value_at: Vec<Key>,
    /// What the lock file keeps its target under.
    pub(crate) key: String,
}

pub struct Compiled {
    pub target_url: String,
    pub steps: Vec<Step>,
    pub sources: Vec<Source>,
    pub has_checks: bool,
}

struct Compiler<'a> {
    setting: Setting<'a>,
    /// The origin that the mission was written for.
    own_origin: String,
    out: Compiled,
    phase: Phase,
    /// Of the action being compiled.
    source: Source,
}

fn at(path: &[Key], more: &[Key]) -> Vec<Key> {
    [path, more].concat()
}

/// `http://host:port`, or nothing for a relative URL.
fn origin_of(url: &str) -> &str {
    let start = url.find("://").map_or(0, |at| at + 3);
    if start == 0 { "" } else { url[start..].find(['/', '?', '#']).map_or(url, |end| &url[..start + end]) }
}

/// Whether `submit` is a selector, and not a button's name.
fn is_selector(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_ascii_lowercase() && c != '-').next().unwrap_or_default();
    let rest = &text[word.len()..];
    (word.is_empty()
        && (rest.starts_with(['#', '.', '[', ':']) || rest.starts_with("//"))
        && !rest[1..].starts_with([' ', '.']))
        || (!word.is_empty()
            && rest.starts_with(['=', '#', '.', '[', ':'])
            && rest.len() > 1
            && !rest[1..].starts_with([' ', '.']))
        || ["button", "input", "form"].contains(&word) && (rest.is_empty() || rest.starts_with(' '))
        || text.contains(" >> ")
}

pub fn compile(file: &MissionFile, setting: Setting) -> Result<Compiled, Problem> {
    if file.navigation_steps.as_ref().is_some_and(|steps| !steps.is_empty()) {
        return Err(Problem::new("these are not run. Write them as actions in setup.").under("navigation_steps"));
    }
    let out = Compiled { target_url: String::new(), steps: Vec::new(), sources: Vec::new(), has_checks: false };
    let own_origin = origin_of(file.target_url.trim()).to_owned();
    let mut compiler = Compiler { setting, own_origin, out, phase: Phase::Setup, source: Source::default() };
    compiler.out.target_url =
        compiler.target_url(file.target_url.trim()).map_err(|why| Problem::new(why).under("target_url"))?;

    let first_in_browser = file.setup.iter().position(|action| {
        action.tool.as_deref().is_none_or(|tool| tool.starts_with("browser_") || tool == "verify_ui")
    });
    for (index, action) in file.setup.iter().enumerate() {
        if first_in_browser == Some(index) && action.tool.as_deref() != Some("browser_navigate") {
            compiler.open()?;
        }
        compiler.action("setup", index, action)?;
    }
    // Checks count from the first action. In a mission that only looks, opening the page is that action.
    let is_check = |action: &Action| {
        setting
            .catalog
            .iter()
            .any(|spec| action.tool.as_ref() == Some(&spec.name) && matches!(spec.effect, Effect::Checks(_)))
    };
    compiler.phase = if file.actions.iter().all(is_check) { Phase::Action } else { Phase::Setup };
    compiler.open()?;
    compiler.phase = Phase::Action;
    file.actions.iter().enumerate().try_for_each(|(index, action)| compiler.action("actions", index, action))?;
    file.verification_points.iter().try_for_each(|points| compiler.checks(points))?;
    compiler.phase = Phase::Teardown;
    file.teardown.iter().enumerate().try_for_each(|(index, action)| compiler.action("teardown", index, action))?;
    Ok(compiler.out)
}

impl Compiler<'_> {
    /// `url` on the origin under test, if it is relative or on the mission's own.
    fn rebased(&self, url: &str) -> String {
        let base = self.setting.settings.tools.base_url.as_deref().map_or(self.own_origin.as_str(), origin_of);
        let origin = origin_of(url);
        let is_own = if origin.is_empty() {
            url.starts_with('/')
        } else {
            origin == self.own_origin && origin.starts_with("http")
        };
        if is_own { format!("{base}{}", &url[origin.len()..]) } else { url.to_owned() }
    }

    fn target_url(&self, written: &str) -> Result<String, String> {
        let url = self.rebased(written);
        if url.starts_with('/') {
            return Err(format!(
                "{url:?} is relative. Give the whole URL, pass --base-url, or set baseUrl in barrhawk.config.json."
            ));
        }
        let is_known =
            placeholders(origin_of(&url)).next().is_none() && !url.starts_with("{{") && !url.starts_with("file:");
        if is_known { config::web_url(&url).map(|_| url) } else { Ok(url) }
    }

    fn begin(&mut self, label: String, path: Vec<Key>) {
        self.source = Source { number: self.source.number + 1, label, path, ..Source::default() };
    }

    fn open(&mut self) -> Result<(), Problem> {
        self.begin(format!("open {}", self.out.target_url), vec!["target_url".into()]);
        self.push(Step::new("browser_navigate", json!({ "url": self.out.target_url })), self.source.clone())
    }

    fn push(&mut self, mut step: Step, mut source: Source) -> Result<(), Problem> {
        if self.out.steps.len() == MAX_STEPS {
            return Err(Problem {
                path: source.path,
                message: format!("a mission has at most {MAX_STEPS} steps. Split it."),
            });
        }
        step.phase = self.phase;
        step.continues = self.out.sources.last().is_some_and(|last| last.number == source.number);
        if step.aim.is_some() {
            let target = step
                .args
                .get("target")
                .unwrap_or_else(|| &step.args["fields"][0]["target"])
                .as_str()
                .unwrap_or_default();
            let key = format!("{}{}", Aim::as_written(target), source.key);
            let earlier = self
                .out
                .sources
                .iter()
                .filter(|other| other.key == key || other.key.starts_with(&format!("{key} (")))
                .count();
            source.key = if earlier == 0 { key } else { format!("{key} ({})", earlier + 1) };
        }
        self.out.steps.push(step);
        self.out.sources.push(source);
        Ok(())
    }

    fn action(&mut self, section: &str, index: usize, action: &Action) -> Result<(), Problem> {
        let path: Vec<Key> = vec![section.into(), index.into()];
        let label =
            action.component_role.clone().or(action.tool.clone()).unwrap_or_else(|| "fill in the form".to_owned());
        self.begin(label, path.clone());
        let is_form = action.test_data.is_some()
            || action.component_selector.is_some()
            || action.selectors.is_some()
            || action.submit.is_some();
        let result = match (&action.tool, is_form) {
            (Some(tool), false) => self.tool(tool, action),
            (None, true) if action.args.is_none() && action.save_as.is_none() => self.form(action),
            (None, false) => Err(Problem::new("an action needs either \"tool\" or \"test_data\".")),
            _ => Err(Problem::new(
                "an action is either a form (test_data, selectors, submit) or a tool (tool, args, save_as). Split it in two.",
            )),
        };
        result.map_err(|problem| {
            if problem.path.starts_with(&path) {
                problem
            } else {
                Problem { path: at(&path, &problem.path), ..problem }
            }
        })
    }

    fn form(&mut self, action: &Action) -> Result<(), Problem> {
        let (empty, path) = (Object::new(), self.source.path.clone());
        let fields = action.test_data.as_ref().unwrap_or(&empty);
        if let Some(stray) =
            action.selectors.iter().flatten().map(|(name, _)| name).find(|name| !fields.contains_key(*name))
        {
            let advice = suggestion(stray, fields.keys().map(String::as_str));
            return Err(Problem::new(format!("this is no key of test_data. {advice}"))
                .under(stray.as_str())
                .under("selectors"));
        }
        let scope = action.component_selector.as_deref().map(str::trim).filter(|scope| !scope.is_empty());
        let named = |engine: &str, name: &str| {
            format!("{}{engine}={}", scope.map_or(String::new(), |scope| format!("{scope} >> ")), json!(name))
        };
        let selected = |selector: &str| scope.map_or(selector.to_owned(), |scope| Aim::inside(selector, scope));
        let aimed = |step, field: Option<&String>| Step {
            timeout_ms: action.timeout_ms,
            aim: Some(Aim { field: field.cloned(), known: None }),
            ..step
        };
        for (name, value) in fields {
            let target = action
                .selectors
                .as_ref()
                .and_then(|all| all.get(name))
                .map_or_else(|| named("field", name), |selector| selected(selector));
            let step = match value {
                Value::Array(values) => {
                    Step::new("browser_select_option", json!({ "target": target, "values": values }))
                }
                value => Step::new(
                    "browser_fill_form",
                    json!({ "fields": [{ "target": target, "name": name, "value": value }] }),
                ),
            };
            let [value_at, target_at] =
                ["test_data", "selectors"].map(|key| at(&path, &[key.into(), name.as_str().into()]));
            self.push(
                aimed(step, Some(name)),
                Source { path: value_at.clone(), target_at, value_at, ..self.source.clone() },
            )?;
        }
        let target = match &action.submit {
            Some(Value::Bool(false)) if fields.is_empty() => {
                return Err(Problem::new("this action does nothing. Give it test_data."));
            }
            Some(Value::Bool(false)) => return Ok(()),
            Some(Value::String(selector)) if is_selector(selector) => selected(selector),
            Some(Value::String(name)) => named("submit", name),
            _ => named("submit", ""),
        };
        // Every form has a default button, so its key also says which form's.
        let key = fields
            .keys()
            .next()
            .filter(|_| target.ends_with("=\"\""))
            .map_or(String::new(), |name| format!(" after {name}"));
        let source = Source { target_at: at(&path, &["submit".into()]), key, ..self.source.clone() };
        self.push(aimed(Step::new("browser_click", json!({ "target": target })), None), source)
    }

    fn tool(&mut self, tool: &str, action: &Action) -> Result<(), Problem> {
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

    fn endpoint(&self, written: &str) -> Result<String, Problem> {
        match written.trim().split_once(char::is_whitespace).map(|(method, place)| (method, place.trim())) {
            Some((method, place)) if place.starts_with("http") => Ok(format!("{method} {}", self.rebased(place))),
            Some((_, place)) if place.starts_with(['/', '{']) => Ok(written.to_owned()),
            _ => Err(Problem::new(format!(
                "{written:?} is no endpoint. Write a method and a path, like \"POST /items\"."
            ))),
        }
    }

    fn checks(&mut self, points: &VerificationPoints) -> Result<(), Problem> {
        let values = points.expected_values.clone().unwrap_or_default();
        let mut checks = Vec::new();
        if let Some(table) = &points.db_table {
            checks.push(("db_table", "verify_database", json!({ "table": table, "values": values })));
        }
        if let Some(endpoint) = &points.api_endpoint {
            let endpoint = self
                .endpoint(endpoint)
                .map_err(|problem| problem.under("api_endpoint").under("verification_points"))?;
            checks.push((
                "api_endpoint",
                "verify_api",
                json!({ "endpoint": endpoint, "agree": with_bare_names(&values, points.db_table.as_deref()) }),
            ));
        }
        let is_text =
            |text: &&str| !text.trim().is_empty() && text.parse::<f64>().is_err() && !text.contains("{{secret.");
        let texts = points
            .ui_text
            .clone()
            .unwrap_or_else(|| values.values().filter_map(Value::as_str).filter(is_text).map(str::to_owned).collect());
        checks.extend(texts.iter().map(|text| ("ui_text", "verify_ui", json!({ "text": text, "expect": "new" }))));
        for (key, tool, args) in checks {
            self.out.has_checks = true;
            self.begin(tool.to_owned(), vec!["verification_points".into(), key.into()]);
            self.push(Step::new(tool, args), self.source.clone())?;
        }
        Ok(())
    }
}

/// `values`, each also without the table's singular in front: a request may call `item_name` just `name`.
fn with_bare_names(values: &Object, table: Option<&str>) -> Object {
    let mut all = values.clone();
    for (key, value) in values {
        let endings = key
            .char_indices()
            .skip(1)
            .filter(|(at, c)| c.is_uppercase() || key[..*at].ends_with(['_', ' ']))
            .map(|(at, _)| &key[at..]);
        for ending in endings.filter(|ending| table.is_some_and(|table| database::names_column(key, table, ending))) {
            all.entry(ending).or_insert_with(|| value.clone());
        }
    }
    all
}

fn value_at<'a>(args: &'a Object, path: &[Key]) -> Option<&'a Value> {
    let (Key::Name(first), rest) = path.split_first()? else { return None };
    rest.iter().try_fold(args.get(first)?, |value, key| match key {
        Key::Name(name) => value.get(name),
        Key::Index(index) => value.get(index),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submit_is_a_name_unless_it_reads_as_a_selector() {
        for selector in [
            "#save",
            ".primary",
            "button",
            "button[type=submit]",
            "input.go",
            "role=button[name=\"A\"]",
            "//button",
            "form button",
        ] {
            assert!(is_selector(selector), "{selector}");
        }
        for name in ["Save", "save", "Add item", "Save...", "next: pay", "... more", "Sign in to example.com", "保存"]
        {
            assert!(!is_selector(name), "{name}");
        }
    }
}
