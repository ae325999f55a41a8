//! Asks the model for the steps of clauses that the grammar does not understand.

use crate::{
    bag,
    submission::{WrittenStep, checked_steps},
};
use config::{ModelSettings, Secrets};
use futures_util::future::join_all;
use intent::Clause;
use llm::Model;
use protocol::{Effect, Step, ToolSpec};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::BTreeMap, time::Duration};
use tokio::time::Instant;
use tool::template::{Placeholder, placeholders};

const SYSTEM: &str = include_str!("prompt.txt");
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
const MAX_CLAUSES: usize = 10;
const MAX_STEPS_A_CLAUSE: usize = 20;
const MAX_TOOLS: usize = 24;
const ALWAYS_OFFERED: [&str; 12] = [
    "browser_navigate",
    "browser_click",
    "browser_type",
    "browser_fill_form",
    "browser_select_option",
    "browser_press_key",
    "browser_hover",
    "browser_set_files",
    "browser_wait_for",
    "browser_take_screenshot",
    "verify_ui",
    "verify_page",
];
/// Nobody reads their answers in a plan, so a clause that became one of these would pass without having been done.
const NEVER_OFFERED: [&str; 7] = [
    "browser_evaluate",
    "browser_snapshot",
    "browser_find",
    "browser_elements",
    "browser_relocate",
    "browser_challenges",
    "browser_log_in",
];

/// A clause's steps, or what to say after it in the refusal.
pub type Translation = Result<Vec<Step>, String>;

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    sure: bool,
    steps: Vec<WrittenStep>,
    reason: Option<String>,
}

/// The everyday tools, and those that fit the clause best.
fn offered(clause: &str, catalog: &[ToolSpec]) -> Vec<ToolSpec> {
    let is_always = |spec: &ToolSpec| ALWAYS_OFFERED.contains(&spec.name.as_str());
    let fitting = bag::rank(clause, catalog)
        .into_iter()
        .filter(|spec| !is_always(spec) && !NEVER_OFFERED.contains(&spec.name.as_str()));
    catalog.iter().filter(|spec| is_always(spec)).chain(fitting).take(MAX_TOOLS).cloned().collect()
}

fn accepted(answer: Answer, clause: &Clause, tools: &[ToolSpec]) -> Translation {
    if !answer.sure || answer.steps.is_empty() {
        return Err(format!("is not sure. {}", tool::clip(&answer.reason.unwrap_or_default(), 200)));
    }
    if answer.steps.len() > MAX_STEPS_A_CLAUSE {
        return Err(format!("gave more than {MAX_STEPS_A_CLAUSE} steps."));
    }
    let steps =
        checked_steps(None, answer.steps, tools).map_err(|error| format!("gave a wrong step: {}", error.message))?;
    let checks =
        |step: &Step| tools.iter().any(|spec| spec.name == step.tool && matches!(spec.effect, Effect::Checks(_)));
    if clause.asks_for_check() && !steps.iter().any(checks) {
        return Err("gave no check for it.".to_owned());
    }
    let written = json!(steps.iter().map(|step| &step.args).collect::<Vec<_>>()).to_string();
    if placeholders(&written).any(|(range, placeholder)| {
        matches!(placeholder, Placeholder::Secret(_)) && !clause.text.contains(&written[range])
    }) {
        return Err("used a secret that the clause does not name.".to_owned());
    }
    let is_ref = |target: &Value| {
        target.as_str().and_then(|target| target.strip_prefix('e')).is_some_and(|digits| digits.parse::<u32>().is_ok())
    };
    let targets =
        |step: &Step| step.args.iter().any(|(key, value)| key.to_lowercase().ends_with("target") && is_ref(value));
    if steps.iter().any(targets) {
        return Err("made up a ref.".to_owned());
    }
    Ok(steps)
}

async fn ask(model: &Model, clauses: &[Clause], index: usize, catalog: &[ToolSpec], secrets: &Secrets) -> Translation {
    let texts = |clauses: &[Clause]| clauses.iter().map(|clause| secrets.masked(&clause.text)).collect::<Vec<_>>();
    let (clause, tools) = (&clauses[index], offered(&clauses[index].text, catalog));
    let shown: Vec<_> = tools
        .iter()
        .map(|spec| json!({ "name": spec.name, "description": spec.description, "args": spec.schema }))
        .collect();
    let question = json!({ "tools": shown, "before": texts(&clauses[..index]), "clause": secrets.masked(&clause.text), "after": texts(&clauses[index + 1..]) });
    let answer = model.ask_json(SYSTEM, &question.to_string(), Instant::now() + ANSWER_WITHIN).await;
    let (answer, _) = answer.map_err(|error| format!("gave no answer: {}", error.message))?;
    accepted(answer, clause, &tools)
}

/// A translation for each clause that is not understood, by its index.
pub async fn translate(
    settings: Option<&ModelSettings>,
    clauses: &[Clause],
    catalog: &[ToolSpec],
    secrets: &Secrets,
) -> BTreeMap<usize, Translation> {
    let unclear: Vec<usize> = (0..clauses.len()).filter(|index| clauses[*index].act.is_none()).collect();
    let model = settings.filter(|_| !unclear.is_empty()).map(Model::new);
    let one = async |index: usize| match &model {
        _ if clauses[index].is_masked() => {
            Err(" (masked, and shown to no model, since it may hold a password)".to_owned())
        }
        None => Err(String::new()),
        Some(_) if unclear.len() > MAX_CLAUSES => {
            Err(format!(" (the model is asked about at most {MAX_CLAUSES} clauses)"))
        }
        Some(model) => {
            ask(model, clauses, index, catalog, secrets).await.map_err(|why| format!(" (the model {})", why.trim_end()))
        }
    };
    unclear.iter().copied().zip(join_all(unclear.iter().copied().map(one)).await).collect()
}
