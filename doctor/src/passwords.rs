//! Passwords that only the browser knows for such, because it typed them into a password field.

use crate::plans::Record;
use config::{MASK, Secrets};
use serde_json::{Value, json};
use tool::{shown_arguments, template::placeholders};

/// Masks `password` in a clause, even a plain word. `types_it` says that the clause has it, however it is spelled there.
pub fn hide_in_clause(clause: &mut String, password: &str, types_it: bool) {
    let is_word = |c: char| c.is_alphanumeric();
    let stands_alone =
        |at: &usize| !clause[..*at].ends_with(is_word) && !clause[at + password.len()..].starts_with(is_word);
    let places: Vec<_> = clause.match_indices(password).map(|(at, _)| at).filter(stands_alone).collect();
    places.into_iter().rev().for_each(|at| clause.replace_range(at..at + password.len(), MASK));
    if types_it && !clause.contains(MASK) {
        *clause = MASK.to_owned();
    }
}

/// The texts that a step's arguments give to fields.
fn typed_texts(args: &Value) -> Vec<&Value> {
    match args["fields"].as_array() {
        Some(fields) => fields.iter().map(|field| &field["value"]).collect(),
        None => vec![&args["text"]],
    }
}

impl Record {
    /// What a step was given to type, and came back masked.
    fn passwords_of(&self, index: usize) -> Vec<String> {
        let written = self.draft.as_ref().and_then(|draft| draft.steps.get(index)).map(|(step, _)| step);
        let written = written.filter(|step| ["browser_type", "browser_fill_form"].contains(&step.tool.as_str()));
        let Some((written, outcome)) = written.zip(self.steps.get(index).and_then(|step| step.outcome.as_ref())) else {
            return Vec::new();
        };
        let (written, shown) = (json!(written.args), json!(outcome.args));
        let masked = typed_texts(&written).into_iter().zip(typed_texts(&shown)).filter(|(_, shown)| *shown == MASK);
        let is_written_out =
            |text: &&str| !text.is_empty() && !placeholders(text).any(|(range, _)| range.len() == text.len());
        masked.filter_map(|(written, _)| written.as_str()).filter(is_written_out).map(str::to_owned).collect()
    }

    pub fn typed_passwords(&self) -> Vec<String> {
        (0..self.steps.len()).flat_map(|index| self.passwords_of(index)).collect()
    }

    /// Takes what the step at `index` has shown to be a password out of every step.
    pub fn hide_passwords_of(&mut self, index: usize) {
        for password in self.passwords_of(index) {
            let mut secrets = Secrets::default();
            secrets.hide_typed(&password);
            for (at, step) in self.steps.iter_mut().enumerate() {
                step.args = shown_arguments(&step.args, &secrets);
                if let Some(source) = &mut step.source {
                    hide_in_clause(&mut source.clause, &password, at == index);
                }
                if let Some(outcome) = &mut step.outcome {
                    outcome.args = shown_arguments(&outcome.args, &secrets);
                    outcome.result.iter_mut().for_each(|output| secrets.mask(&mut output.text));
                }
            }
        }
    }
}
