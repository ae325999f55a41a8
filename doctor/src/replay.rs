//! A finished plan, written as a mission.

use crate::{
    Doctor,
    plans::{Record, Tracked},
};
use config::{MASK, Secrets};
use protocol::{Object, PlanStatus, Result, ToolError, message::Recording};
use serde_json::{Value, json};
use tool::{shown_arguments, template::placeholders};

/// Whether showing `written` masked anything but a placeholder.
fn holds_secret(written: &Value, shown: &Value) -> bool {
    match (written, shown) {
        (Value::Object(written), _) => written.iter().any(|(key, value)| holds_secret(value, &shown[key])),
        (Value::Array(written), _) => {
            written.iter().enumerate().any(|(index, value)| holds_secret(value, &shown[index]))
        }
        (Value::String(text), _)
            if text.is_empty() || (shown == MASK && placeholders(text).any(|(range, _)| range.len() == text.len())) =>
        {
            false
        }
        _ => written != shown,
    }
}

impl Doctor {
    pub(crate) fn recording_of(&self, plan: &Tracked) -> Result<Recording> {
        let refusal = |why: &str| ToolError::invalid(format!("Nothing was saved. {} {why}", plan.id));
        let Some(draft) = plan.read(|record| record.draft.clone()) else {
            let branches = plan.branches().into_iter().filter(|(_, part)| part.read(|record| record.draft.is_some()));
            let ids: Vec<_> = branches.map(|(name, part)| format!("{} ({name})", part.id)).collect();
            return Err(match ids.is_empty() {
                true => refusal("is no plan of steps or of an intent."),
                false => refusal(&format!("has branches. Save each by its own id: {}.", ids.join(", "))),
            });
        };
        if plan.read(|record| record.status != PlanStatus::Completed) {
            return Err(refusal("has not passed. See plan_status."));
        }
        if let Some(index) = plan.step_views().iter().position(|step| step.get("recoveredBy").is_some()) {
            return Err(refusal(&format!(
                "needed help at step {}, which a mission would not get. Mend that step, and run it again.",
                index + 1
            )));
        }
        let mut secrets = self.secrets_with(&draft.secrets);
        plan.read(Record::typed_passwords).iter().for_each(|password| secrets.hide_typed(password));
        let mut steps = draft.steps.iter().map(|(step, _)| step);
        if let Some(index) = steps
            .clone()
            .position(|step| holds_secret(&json!(step.args), &shown_arguments(&step.args, &secrets).into()))
        {
            return Err(refusal(&format!(
                "has a password in step {}. Write it as {{{{secret.NAME}}}}, and run it again.",
                index + 1
            )));
        }
        let opening = steps
            .next()
            .filter(|step| step.tool == "browser_navigate")
            .ok_or_else(|| refusal("does not start by opening a page. Give it a url."))?;
        let actions: Vec<_> = steps.map(|step| json!({ "tool": step.tool, "args": step.args })).collect();
        let mut clauses: Vec<_> =
            draft.steps.iter().filter_map(|(_, source)| Some(source.as_ref()?.clause.as_str())).collect();
        clauses.dedup();

        let mut mission = Object::new();
        mission.extend((!clauses.is_empty()).then(|| ("intent".to_owned(), clauses.join("; ").into())));
        mission.extend([
            ("target_url".to_owned(), json!(opening.args.get("url"))),
            ("actions".to_owned(), actions.into()),
        ]);
        let used = draft.secret_names();
        let mut secrets = draft.secrets.clone();
        secrets.retain(|name, _| used.contains(name));
        let note =
            |name: &String| format!("The password is not saved. Set {} for later runs.", Secrets::variable(name));
        Ok(Recording { mission, notes: secrets.keys().map(note).collect(), secrets })
    }
}
