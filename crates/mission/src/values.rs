//! Puts placeholders into a mission that is being written: for secrets, and for values that can be used only once.

use config::{MASK, Secrets};
use regex_lite::{Captures, Regex};
use serde_json::Value;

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
pub fn take_out_secrets(mission: &mut Value, secrets: &Secrets) {
    change_texts(mission, "", &mut |key, text| match secrets.name_of(text) {
        Some(name) => *text = format!("{{{{secret.{name}}}}}"),
        None if key == "value" && secrets.is_typed(text) => *text = MASK.to_owned(),
        None => secrets.mask(text),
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
