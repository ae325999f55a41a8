//! Free prose, which a model rewords as plain steps. Those then pass the same grammar and graph as a person's.

use crate::{
    Site,
    task::{Task, clauses_of},
};
use config::{MASK, Secrets};
use graph::{Graph, is_risky_name};
use heal::Words;
use intent::{Act, Clause, PHRASINGS};
use protocol::{Result, ToolError};
use serde::Deserialize;
use std::{collections::BTreeSet, time::Duration};
use tokio::time::Instant;

const ANSWER_WITHIN: Duration = Duration::from_secs(90);
const MAP_BYTES: usize = 40_000;

#[derive(Deserialize)]
struct Answer {
    lines: Vec<Reworded>,
}

#[derive(Deserialize)]
struct Reworded {
    line: usize,
    steps: Vec<String>,
}

fn outline(graph: &Graph) -> String {
    let page = |page: &graph::Page| {
        let links: Vec<_> = page.links.iter().map(|link| format!("{:?} to {}", link.name, link.to)).collect();
        let buttons = page.buttons.iter().chain(page.forms.iter().flat_map(|form| &form.buttons));
        let buttons: Vec<_> = buttons.map(|button| &button.name).collect();
        let fields = page.forms.iter().flat_map(|form| &form.fields);
        let fields: Vec<_> =
            fields.map(|field| format!("{:?} ({})", crate::lookup::key_of(field), field.r#type)).collect();
        format!(
            "{} {:?}\n  fields: {}\n  buttons: {buttons:?}\n  links: {}\n",
            page.path,
            page.title,
            fields.join(", "),
            links.join(", ")
        )
    };
    let mut text: String = graph.pages.iter().map(page).collect();
    text.truncate(text.floor_char_boundary(MAP_BYTES));
    text
}

/// The clauses of what the model made of a line, or why they are not taken.
fn vetted(steps: &[String], written: &str) -> Result<Vec<Clause>, String> {
    let text = steps.join("\n");
    let clauses = clauses_of(&text).map_err(|_| "The model made no steps of this.".to_owned())?;
    for clause in &clauses {
        let pressed = match &clause.act {
            None => return Err(format!("The model's step {:?} is not understood either.", clause.text)),
            Some(Act::Click { element, .. }) => element.name.as_str(),
            Some(Act::Go { url }) => url,
            Some(_) => "",
        };
        // A page's text can steer a model.
        let is_unasked = |word: &str| is_risky_name(word) && !Words::of(written).has(word);
        if is_risky_name(pressed) && (!is_risky_name(written) || Words::of(pressed).iter().any(is_unasked)) {
            return Err(format!(
                "The model's step {:?} may change data in a way that this line does not ask for.",
                clause.text
            ));
        }
    }
    if text.contains(MASK) { Err("Write a password as {{secret.NAME}}.".to_owned()) } else { Ok(clauses) }
}

/// Has the model reword each line that holds a clause that is not understood.
pub async fn reword(task: &mut Task, site: &Site<'_>, model: &llm::Model, secrets: &Secrets) -> Result<()> {
    let asked: BTreeSet<usize> = task.unknown_clauses(site.login.is_some()).map(|clause| clause.line).collect();
    if asked.is_empty() {
        return Ok(());
    }
    let lines = task.clauses.chunk_by(|one, other| one.line == other.line);
    let lines: Vec<_> = lines
        .map(|line| (line, line.iter().map(|clause| clause.text.as_str()).collect::<Vec<_>>().join(", ")))
        .collect();
    let numbered: String = lines.iter().map(|(line, text)| format!("{}: {text}\n", line[0].line)).collect();
    let signed_in = if site.login.is_some() { "The user is signed in already. " } else { "" };
    let question = format!(
        "Task:\n{numbered}\nReword lines {asked:?}.\n\n{signed_in}The task starts at {}. Map:\n{}",
        site.graph.start,
        outline(site.graph)
    );
    let system = format!("{}\n{}", include_str!("prompt.md"), PHRASINGS.join("\n"));
    let (answer, _): (Answer, _) =
        model.ask_json(&system, &secrets.masked(question), Instant::now() + ANSWER_WITHIN).await?;

    let (mut clauses, mut notes) = (Vec::new(), Vec::new());
    for (own, text) in lines {
        let line = own[0].line;
        if !asked.contains(&line) {
            clauses.extend_from_slice(own);
            continue;
        }
        let steps: Vec<_> =
            answer.lines.iter().filter(|each| each.line == line).flat_map(|each| each.steps.clone()).collect();
        let refusal =
            |why: String| ToolError::invalid(task.fault(&Clause { text: text.clone(), line, act: None }, &why));
        let reworded = vetted(&steps, &text).map_err(refusal)?;
        let texts: Vec<_> = reworded.iter().map(|clause| clause.text.as_str()).collect();
        notes.push(format!("The model read line {line} as: {}. Check that.", texts.join("; ")));
        clauses.extend(reworded.into_iter().map(|clause| Clause { line, ..clause }));
    }
    task.clauses = clauses;
    task.notes.extend(notes);
    Ok(())
}
