//! Values that must not stand in a mission as they were typed: passwords, and those that can be used only once.

use super::{
    action::{Doing, is_secret},
    draft::Draft,
};
use config::{MASK, Secrets};
use regex_lite::{Captures, Regex};
use serde_json::Value;
use std::collections::BTreeMap;
use tool::Context;

/// Puts a placeholder in each field or prompt that took a credential. Gives those values that the settings don't have,
/// by name.
pub fn take_out_passwords(draft: &mut Draft, cx: &mut Context) -> BTreeMap<String, String> {
    let mut new = BTreeMap::<String, String>::new();
    let mut take_out = |value: &mut Value, stem: &str, place: &str, secrets: &mut Secrets| {
        let Some(typed) = value.as_str().filter(|typed| !typed.is_empty() && !typed.starts_with("{{secret.")) else {
            return;
        };
        secrets.hide_typed(typed);
        let known = secrets
            .name_of(typed)
            .or(new.iter().find(|(_, value)| *value == typed).map(|(name, _)| name.as_str()))
            .map(str::to_owned);
        let name = known.unwrap_or_else(|| {
            let mut names = (1..).map(|n| if n == 1 { stem.to_owned() } else { format!("{stem}_{n}") });
            let name = names.find(|name| secrets.get(name).is_err() && !new.contains_key(name)).unwrap_or_default();
            draft.notes.push(format!(
                "Set {} to what was typed into {place}, for CI. Until then, only your mission_run knows it.",
                Secrets::variable(&name),
            ));
            new.insert(name.clone(), typed.to_owned());
            name
        });
        *value = format!("{{{{secret.{name}}}}}").into();
    };
    for action in &mut draft.actions {
        match &mut action.doing {
            Doing::Form { fields, .. } => {
                for field in fields.iter_mut().filter(|field| is_secret(&field.trace)) {
                    let stem = stem_of(&field.trace);
                    take_out(&mut field.value, stem, &format!("{:?}", field.trace.name), &mut cx.secrets);
                    field.trace.is_password = stem == "PASSWORD";
                }
            }
            Doing::Tool { name, args, .. } => {
                if let Some(password) = args.get_mut("password").filter(|_| name == "browser_log_in") {
                    take_out(password, "PASSWORD", "the login form", &mut cx.secrets);
                }
                let is_hidden = |answer: &&mut Value| answer.as_str().is_some_and(|text| cx.secrets.is_typed(text));
                if let Some(answer) = args.get_mut("promptText").filter(is_hidden) {
                    take_out(answer, "PASSWORD", "the prompt", &mut cx.secrets);
                }
            }
        }
    }
    let shown = draft.actions.iter_mut().flat_map(|action| &mut action.outcome.appeared);
    shown.for_each(|line| cx.secrets.mask(line));
    new
}

/// What to call the secret of a field.
fn stem_of(trace: &browser::Trace) -> &'static str {
    let names = format!("{} {}", trace.name, trace.name_attribute.as_deref().unwrap_or_default()).to_lowercase();
    if trace.is_password || names.contains("pass") || names.contains("pwd") { "PASSWORD" } else { "KEY" }
}

/// Changes each text that the mission holds as data. Tools' names and the keys of objects stay.
fn change_texts(value: &mut Value, key: &str, change: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) if key != "tool" => change(key, text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, key, change)),
        Value::Object(selectors) if key == "selectors" => {
            selectors.values_mut().for_each(|item| change_texts(item, "target", change))
        }
        Value::Object(object) => object.iter_mut().for_each(|(key, item)| change_texts(item, key, change)),
        _ => {}
    }
}

/// Replaces a secret that was typed anywhere else: by its placeholder if it has one.
pub fn take_out_secrets(mission: &mut Value, cx: &Context) {
    change_texts(mission, "", &mut |key, text| match cx.secrets.name_of(text) {
        Some(name) => *text = format!("{{{{secret.{name}}}}}"),
        None if key == "value" && cx.secrets.is_typed(text) => *text = MASK.to_owned(),
        None => cx.secrets.mask(text),
    });
}

/// `value`, made different in each run without spoiling its form.
fn uniquely(value: &str) -> Option<String> {
    match value.split_once('@') {
        _ if !value.contains(char::is_alphabetic) || value.contains("{{") => None,
        Some((user, domain)) if !value.contains(' ') => Some(format!("{user}{{{{unique}}}}@{domain}")),
        _ if value.contains(' ') => Some(format!("{value} {{{{unique}}}}")),
        _ => Some(format!("{value}{{{{unique}}}}")),
    }
}

/// Gives each of these values a `{{unique}}`, where it is typed, checked, or quoted in a selector. Says which.
pub fn make_unique(mission: &mut Value, values: &[String]) -> Vec<String> {
    let mut notes = Vec::new();
    // The longest go first, so that "Lamp" leaves alone what became of "Lamp shade".
    let mut values: Vec<_> = values.iter().collect();
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    for value in values {
        let quoted = Value::from(value.as_str()).to_string();
        let inner = regex_lite::escape(&quoted[1..quoted.len() - 1]);
        let Some((unique, in_quotes)) =
            uniquely(value).zip(Regex::new(&format!(r#"(["“](?:[^"]*[ “])?){inner}([ ”"])"#)).ok())
        else {
            notes.push(format!("{value:?} can be written only once, and cannot take {{{{unique}}}}. Delete its row in setup, or a second run fails."));
            continue;
        };
        let escaped = Value::from(unique.as_str()).to_string();
        change_texts(mission, "", &mut |key, text| match key {
            "target" | "startTarget" | "endTarget" | "submit" => {
                *text = in_quotes
                    .replace_all(text, |found: &Captures| {
                        let rest =
                            text[found.get(2).map_or(0, |end| end.start())..].split('"').next().unwrap_or_default();
                        if rest.contains("{{unique}}") {
                            return found[0].to_owned();
                        }
                        format!("{}{}{}", &found[1], &escaped[1..escaped.len() - 1], &found[2])
                    })
                    .into_owned();
            }
            "db_table" | "table" | "key" | "sql" => {}
            _ if text == value => *text = unique.clone(),
            "text" | "textGone" | "ui_text" if !text.contains("{{unique}}") => *text = text.replace(value, &unique),
            _ => {}
        });
        notes.push(format!("{value:?} became {unique:?}, so that each run writes a value of its own."));
    }
    notes
}
