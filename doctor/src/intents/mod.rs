//! From an intent to the steps of its plans.

mod model;

use crate::{Doctor, branches::Draft, passwords::hide_in_clause, plans::StepSource, submission::opening};
use config::Secrets;
use intent::{Act, Branch, Clause, PHRASINGS, Passwords};
use protocol::{Origin, Result, Step, ToolError};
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

/// The grammar masks only what goes into fields that it knows by their English names.
fn hide_typed_passwords(clauses: &mut [Clause], passwords: &Passwords) {
    let typed = |clause: &Clause| match &clause.act {
        Some(Act::Type { text, .. } | Act::Set { value: text, .. }) => {
            passwords.0.values().find(|password| *password == text)
        }
        _ => None,
    };
    let typed: Vec<_> =
        clauses.iter().enumerate().filter_map(|(index, clause)| Some((index, typed(clause)?))).collect();
    for (index, password) in typed {
        for (at, clause) in clauses.iter_mut().enumerate() {
            hide_in_clause(&mut clause.text, password, at == index);
        }
    }
}

/// Gives a named screenshot a file of the branch's own. Names can't tell branches apart: two may differ only in case.
fn keep_apart(step: &mut Step, branch: usize) {
    let Some(file) = step.args.get_mut("filename").filter(|_| step.tool == "browser_take_screenshot") else { return };
    let mut name = file.as_str().unwrap_or_default().to_owned();
    let end = name.rfind('.').filter(|dot| !name[*dot..].contains('/')).unwrap_or(name.len());
    name.insert_str(end, &format!("-{}", branch + 1));
    *file = name.into();
}

impl Doctor {
    /// One draft for each branch. `typed` are the secrets that the client has typed.
    pub(crate) async fn drafts_of(
        self: &Arc<Self>,
        text: &str,
        url: Option<&str>,
        typed: &BTreeMap<String, String>,
    ) -> Result<Vec<Draft>> {
        let mut branches = intent::parse(text)?;
        let mut passwords = Passwords(typed.clone());
        // All passwords are known before any text is shown, to a model or to anyone.
        branches
            .iter()
            .flat_map(|branch| &branch.clauses)
            .filter_map(|clause| clause.act.as_ref())
            .for_each(|act| drop(act.steps(&mut passwords)));
        let secrets = self.secrets_with(&passwords.0);
        branches.iter_mut().for_each(|branch| hide_typed_passwords(&mut branch.clauses, &passwords));

        // Branches differ only in their logins, so the first has every clause that is not understood.
        let clauses = branches.first().map_or(&[][..], |branch| &branch.clauses);
        let answers =
            model::translate(self.settings.model.as_ref(), clauses, &self.catalog(Origin::Plan).await, &secrets).await;
        let refused: Vec<_> =
            answers.iter().filter_map(|(index, answer)| Some((&clauses[*index], answer.clone().err()?))).collect();
        if !refused.is_empty() {
            return Err(not_understood(&refused, &secrets));
        }

        let mut draft = |(number, Branch { name, clauses }): (usize, Branch)| {
            let mut steps: Vec<_> = url.map(|url| (opening(url), None)).into_iter().collect();
            for (index, clause) in clauses.iter().enumerate() {
                let source = StepSource { clause: secrets.masked(&clause.text), is_models: clause.act.is_none() };
                let own = match &clause.act {
                    Some(act) => act.steps(&mut passwords),
                    None => answers.get(&index).cloned().and_then(Result::ok).unwrap_or_default(),
                };
                steps.extend(own.into_iter().map(|step| (step, Some(source.clone()))));
            }
            steps.iter_mut().filter(|_| name.is_some()).for_each(|(step, _)| keep_apart(step, number));
            Draft { branch: name.map(|name| secrets.masked(name)), steps, secrets: passwords.0.clone() }
        };
        Ok(branches.into_iter().enumerate().map(&mut draft).collect())
    }

    /// The configured secrets, which also hide `typed`.
    pub(crate) fn secrets_with(&self, typed: &BTreeMap<String, String>) -> Secrets {
        let mut secrets = self.settings.secrets.clone();
        typed.values().for_each(|password| secrets.hide(password));
        secrets
    }
}
