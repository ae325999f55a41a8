//! From the journal to actions: looks and failed attempts go, and a form's fields become one action.

use super::{
    action::{Action, Doing, Field, is_secret},
    journal::Entry,
    rows::Input,
    shown::{Outcome, Visits, readings},
};
use browser::Trace;
use protocol::Object;
use serde_json::{Value, json};

/// What a script has to contain to count as an action, and not as a look.
const CHANGES_THE_PAGE: &str =
    r"\.(click|submit|requestSubmit|dispatchEvent|setItem|removeItem|remove|focus)\(|fetch\(|\.\w+\s*=[^=>]";

pub struct Draft {
    pub target_url: String,
    pub actions: Vec<Action>,
    pub notes: Vec<String>,
}

/// The fields that a call filled, if that is all it did.
fn filled_by(entry: &Entry) -> Option<Vec<Field>> {
    let values: Vec<Value> = match entry.tool.as_str() {
        // What is typed into a list only narrows it, where a form's field would have to choose from it.
        "browser_type" if entry.trail.traces.first()?.role == "combobox" => return None,
        "browser_type" if entry.args.get("slowly") != Some(&json!(true)) || is_secret(entry.trail.traces.first()?) => {
            vec![entry.args.get("text")?.clone()]
        }
        "browser_select_option" => {
            let values = entry.args.get("values")?.as_array()?;
            vec![if values.len() == 1 { values[0].clone() } else { values.clone().into() }]
        }
        "browser_fill_form" => {
            entry.args.get("fields")?.as_array()?.iter().map(|field| field["value"].clone()).collect()
        }
        "browser_click" => vec![
            entry
                .trail
                .traces
                .last()
                .filter(|_| entry.args.len() <= 2 && !entry.args.contains_key("doubleClick"))?
                .checks?
                .into(),
        ],
        _ => return None,
    };
    let field = |(trace, value): (&Trace, Value)| {
        let is_toggle = ["checkbox", "radio", "switch"].contains(&trace.role.as_str());
        Field { trace: trace.clone(), value: if is_toggle { trace.checks.map_or(value, Value::Bool) } else { value } }
    };
    Some(entry.trail.traces.iter().zip(values).map(field).collect())
}

fn is_typing(entry: &Entry) -> bool {
    match entry.tool.as_str() {
        "browser_type" => entry.args.get("submit") != Some(&json!(true)),
        "browser_fill_form" => entry.trail.traces.last().is_some_and(|trace| {
            !["checkbox", "radio", "switch", "combobox", "listbox"].contains(&trace.role.as_str())
        }),
        _ => false,
    }
}

impl Draft {
    /// None if the client never opened a page.
    pub fn of(entries: &[Entry]) -> Option<Self> {
        let mut draft = Self { target_url: String::new(), actions: Vec::new(), notes: Vec::new() };
        let mut visits = Visits::default();
        entries.iter().for_each(|entry| draft.add(entry, &visits.outcome_of(&entry.trail)));
        let first = draft.actions.iter().position(|action| action.tool() == "browser_navigate");
        let opening = first.filter(|first| {
            draft.actions[..*first].iter().all(|action| action.page.is_empty() || action.page == "about:blank")
        });
        draft.target_url = match opening.map(|first| &draft.actions[first].doing) {
            Some(Doing::Tool { args, .. }) => args.get("url")?.as_str()?.to_owned(),
            _ => draft.actions.iter().map(|action| action.page.clone()).find(|page| page.starts_with("http"))?,
        };
        // Whatever came before it, such as a mock, needs the page to be opened after it.
        if opening == Some(0) {
            draft.actions.remove(0);
        }
        let traces = draft.actions.iter().flat_map(|action| match &action.doing {
            Doing::Form { fields, submit, .. } => {
                fields.iter().filter(|field| !field.key().1).map(|field| &field.trace).chain(submit).collect::<Vec<_>>()
            }
            Doing::Tool { traces, .. } => traces.iter().collect(),
        });
        let placed = traces.filter(|trace| trace.by_position).map(|trace| {
            format!("Only its position tells {} from its likes. Give it a label or a test id.", trace.selector)
        });
        draft.notes.extend(placed.collect::<Vec<_>>());
        Some(draft)
    }

    fn add(&mut self, entry: &Entry, outcome: &Outcome) {
        let page = browser::place_of(&entry.trail.url_before).to_owned();
        let action = |doing| Action {
            doing,
            page: page.clone(),
            writes: entry.writes.clone(),
            outcome: outcome.clone(),
            is_typing: is_typing(entry),
            changes: entry.changes.clone(),
            flips: false,
            lead: Vec::new(),
            checks: Vec::new(),
        };
        let tool = |name: &str, args| Doing::Tool { name: name.to_owned(), args, traces: entry.trail.traces.clone() };
        if let Some(fields) = filled_by(entry) {
            let selector = fields.first().and_then(|field| field.trace.form.clone());
            let is_one_form = fields.iter().all(|field| field.trace.form == selector);
            let fields = fields.into_iter().map(|field| {
                if is_one_form { field } else { Field { trace: Trace { field: None, ..field.trace }, ..field } }
            });
            self.fill(action(Doing::Form {
                selector: selector.filter(|_| is_one_form),
                fields: fields.collect(),
                submit: None,
            }));
            if entry.args.get("submit") == Some(&json!(true)) {
                self.actions.last_mut().into_iter().for_each(|form| (form.writes, form.changes) = Default::default());
                self.actions
                    .push(action(tool("browser_press_key", Object::from_iter([("key".to_owned(), json!("Enter"))]))));
            }
            return;
        }
        let button = entry.trail.traces.last().filter(|trace| {
            entry.tool == "browser_click" && trace.role == "button" && !entry.args.contains_key("doubleClick")
        });
        if let Some((button, last)) =
            button.zip(self.actions.last_mut().filter(|last| last.page == page && !last.changed_rows_at_once()))
            && let Doing::Form { selector, submit: submit @ None, .. } = &mut last.doing
            && (button.submits || !entry.writes.is_empty())
            && (button.form == *selector || button.form.is_none())
        {
            *submit = Some(button.clone());
            (last.writes, last.outcome, last.is_typing) = (entry.writes.clone(), outcome.clone(), false);
            last.changes.append(entry.changes.clone());
            return self.drop_refused_attempt();
        }
        let is_script_action = || {
            regex_lite::Regex::new(CHANGES_THE_PAGE)
                .is_ok_and(|pattern| pattern.is_match(entry.args["function"].as_str().unwrap_or_default()))
        };
        match entry.tool.as_str() {
            "browser_evaluate" if entry.writes.is_empty() && !is_script_action() => return,
            "browser_tabs" if entry.args["action"] == "list" => return,
            "browser_storage_state" => return,
            "browser_wait_for" => self
                .actions
                .last_mut()
                .into_iter()
                .for_each(|last| last.outcome.appeared.extend(outcome.appeared.clone())),
            // The mission's own checks count from its first action.
            "verify_database" if !entry.args.contains_key("expect") => {
                let mut args = entry.args.clone();
                args.insert("expect".to_owned(), "present".into());
                return self.actions.push(action(tool(&entry.tool, args)));
            }
            "browser_navigate" => while self.actions.pop_if(|last| last.is_detour()).is_some() {},
            "browser_navigate_back"
                if self.actions.len() > 1
                    && self.actions.pop_if(|last| last.is_detour() && last.page != page).is_some() =>
            {
                return;
            }
            _ => {}
        }
        if entry.tool != "browser_wait_for" || entry.args.keys().any(|key| key != "time") {
            self.actions.push(action(tool(&entry.tool, with_lasting_targets(entry))));
        }
    }

    /// Adds fields to the form that is being filled, or begins another.
    fn fill(&mut self, next: Action) {
        // A click into a field only gave it the focus.
        let focuses = |last: &mut Action| match &last.doing {
            Doing::Tool { name, traces, .. } if name == "browser_click" => traces
                .last()
                .zip(next.fields().first())
                .is_some_and(|(clicked, field)| clicked.selector == field.trace.selector),
            _ => false,
        };
        self.actions.pop_if(focuses);
        let is_open = |last: &&mut Action| last.page == next.page && !last.saves_at_once();
        match (self.actions.last_mut().filter(is_open), &next.doing) {
            (
                Some(Action {
                    doing: Doing::Form { selector, fields, submit: None },
                    writes,
                    changes,
                    outcome,
                    is_typing,
                    ..
                }),
                Doing::Form { selector: own, fields: more, .. },
            ) if selector == own => {
                merge(fields, more);
                changes.append(next.changes);
                (*writes, *outcome, *is_typing) = (next.writes, next.outcome, next.is_typing);
            }
            _ => self.actions.push(next),
        }
    }

    /// Where a form was refused, mended and sent again, keeps one action with the values that went through.
    fn drop_refused_attempt(&mut self) {
        let [.., first, second] = &mut self.actions[..] else { return };
        let was_refused = was_refused(first, second);
        if let (
            Doing::Form { selector, fields, submit: Some(button) },
            Doing::Form { selector: own, fields: mended, submit: Some(again) },
        ) = (&mut first.doing, &mut second.doing)
            && was_refused
            && (&first.page, &*selector, &button.selector) == (&second.page, &*own, &again.selector)
        {
            merge(fields, mended);
            *mended = std::mem::take(fields);
            self.actions.swap_remove(self.actions.len() - 2);
        }
    }
}

/// Whether `second` mends `first`, as opposed to being a wizard's next step or another line of a list.
fn was_refused(first: &Action, second: &Action) -> bool {
    let status = |action: &Action| {
        let write = action.writes.iter().rfind(|write| write.kind == "Document").or(action.writes.last());
        write.map(|write| (write.status.unwrap_or(0), write.kind == "Document"))
    };
    let is_refilled = |field: &Field| second.fields().iter().any(|again| again.trace.selector == field.trace.selector);
    let overlaps = first.fields().iter().any(is_refilled);
    let is_shown = |input: &Input| {
        readings(&first.outcome.appeared).any(|(role, text)| role != "alert" && text.contains(&input.text))
    };
    match (status(first), status(second)) {
        (None, Some(_)) if overlaps => !first.inputs().iter().any(is_shown),
        (None, Some(_)) => readings(&first.outcome.appeared).all(|(role, _)| role == "alert") && !shows_a_field(first),
        (None, None) => false,
        (Some((200, true)), Some((300..400, _))) => overlaps,
        (Some((first, _)), _) => !(200..400).contains(&first),
    }
}

fn shows_a_field(action: &Action) -> bool {
    readings(&action.outcome.appeared).count() < action.outcome.appeared.len()
}

/// A field that is filled again keeps its place, and gets the later value.
fn merge(fields: &mut Vec<Field>, more: &[Field]) {
    for field in more {
        let is_same = |other: &&mut Field| {
            other.trace.selector == field.trace.selector
                || (other.trace.name_attribute.is_some()
                    && other.trace.name_attribute == field.trace.name_attribute
                    && other.trace.role == "radio")
        };
        match fields.iter_mut().find(is_same) {
            Some(earlier) => *earlier = field.clone(),
            None => fields.push(field.clone()),
        }
    }
}

/// The call's arguments with a selector for each ref, and without descriptions.
fn with_lasting_targets(entry: &Entry) -> Object {
    let mut args = entry.args.clone();
    args.retain(|key, _| {
        !["element", "startElement", "endElement", "filename"].contains(&key.as_str())
            || entry.tool == "browser_set_storage_state"
    });
    let keys = ["target", "startTarget", "endTarget"].into_iter().filter(|key| entry.args.contains_key(*key));
    for (key, trace) in keys.rev().zip(entry.trail.traces.iter().rev()) {
        args[key] = trace.selector.as_str().into();
    }
    if entry.tool == "browser_navigate" && !entry.trail.url_asked.is_empty() && !args["url"].to_string().contains("{{")
    {
        args["url"] = entry.trail.url_asked.as_str().into();
    }
    args
}
