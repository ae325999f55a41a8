//! From an intent to the steps of its plans.

mod model;

use crate::{Doctor, branches::Draft, plans::StepSource, submission::opening};
use config::Secrets;
use intent::{Branch, Clause, PHRASINGS, Passwords};
use protocol::{Origin, Result, ToolError};
use std::{collections::BTreeMap, sync::Arc};
use tool::clip;

const REFUSALS_SHOWN: usize = 10;
const CLAUSE_BYTES: usize = 300;

/// Its detail `clauses` makes it a 422.
fn not_understood(refused: &[(&Clause, String)], secrets: &Secrets) -> ToolError {
    let shown = refused.iter().take(REFUSALS_SHOWN);
    let text = |clause: &Clause| clip(&secrets.masked(&clause.text), CLAUSE_BYTES).to_string();
    let lines: String = shown
        .clone()
        .map(|(clause, why)| format!("\n- line {}: {}{}", clause.line, text(clause), secrets.masked(why)))
        .collect();
    let message = format!(
        "Nothing ran, because this is not understood:{lines}\nPut names and texts in quotes. These phrasings work:\n- {}",
        PHRASINGS.join("\n- ")
    );
    ToolError::invalid(message).with_detail("clauses", shown.map(|(clause, _)| text(clause)).collect::<Vec<_>>())
}

impl Doctor {
    /// One draft for each branch. `typed` are the secrets that the client has typed.
    pub(crate) async fn drafts_of(
        self: &Arc<Self>,
        text: &str,
        url: Option<&str>,
        typed: &BTreeMap<String, String>,
    ) -> Result<Vec<Draft>> {
        let branches = intent::parse(text)?;
        let mut passwords = Passwords(typed.clone());
        // All passwords are known before any text is shown, to a model or to anyone.
        branches
            .iter()
            .flat_map(|branch| &branch.clauses)
            .filter_map(|clause| clause.act.as_ref())
            .for_each(|act| drop(act.steps(&mut passwords)));
        let secrets = self.secrets_with(&passwords.0);

        // Branches differ only in their logins, so the first has every clause that is not understood.
        let clauses = branches.first().map_or(&[][..], |branch| &branch.clauses);
        let answers =
            model::translate(self.settings.model.as_ref(), clauses, &self.catalog(Origin::Plan).await, &secrets).await;
        let refused: Vec<_> =
            answers.iter().filter_map(|(index, answer)| Some((&clauses[*index], answer.clone().err()?))).collect();
        if !refused.is_empty() {
            return Err(not_understood(&refused, &secrets));
        }

        let mut draft = |Branch { name, clauses }: Branch| {
            let mut steps: Vec<_> = url.map(|url| (opening(url), None)).into_iter().collect();
            for (index, clause) in clauses.iter().enumerate() {
                let source = StepSource { clause: secrets.masked(&clause.text), is_models: clause.act.is_none() };
                let own = match &clause.act {
                    Some(act) => act.steps(&mut passwords),
                    None => answers.get(&index).cloned().and_then(Result::ok).unwrap_or_default(),
                };
                steps.extend(own.into_iter().map(|step| (step, Some(source.clone()))));
            }
            Draft { branch: name.map(|name| secrets.masked(name)), steps, secrets: passwords.0.clone() }
        };
        Ok(branches.into_iter().map(&mut draft).collect())
    }

    /// The configured secrets, which also hide `typed`.
    pub(crate) fn secrets_with(&self, typed: &BTreeMap<String, String>) -> Secrets {
        let mut secrets = self.settings.secrets.clone();
        typed.values().for_each(|password| secrets.hide(password));
        secrets
    }
}
