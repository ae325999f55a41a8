//! From a mission to steps: each field, each submit and each check is one tool call.

mod call;
mod checks;
mod form;

use crate::{
    Setting,
    format::{Action, MissionFile},
};
use input::{Key, Problem};
use protocol::{Aim, Effect, Phase, Step};
use serde_json::json;
use tool::template::placeholders;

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
}
