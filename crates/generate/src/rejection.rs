//! Whether a task means a form to be turned down.

use crate::lookup::key_of;
use graph::Field;
use heal::Words;
use serde_json::Value;

/// These lists are spelt as [`Words`] spells them: lower case, singular, and with no apostrophes.
const COMPLAINTS: &str = "invalid,not valid,a valid,is required,are required,must be,must have,must contain,cannot be,\
    cant be,could not,couldnt,not saved,not allowed,too short,too long,not match,dont match,doesnt match,incorrect,\
    correct the error,please enter,please fill";
const DUPLICATES: &str = "already exist,already taken,already been taken,already in use,already registered,is taken";
const SUCCESSES: &str = "saved,created,added,updated,success,successfully,thank";

pub struct Rejection {
    pub why: String,
    /// It is for a row that is there, and that stays.
    pub is_duplicate: bool,
}

/// Whether the field's own markup forbids the value.
fn is_forbidden(field: &Field, text: &str) -> bool {
    let is_email = || text.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    match field.r#type.as_str() {
        _ if text.is_empty() => field.required,
        _ if text.contains("{{secret.") || text.contains("{{var.") => false,
        "email" => !is_email(),
        "url" => !text.contains(':'),
        _ => false,
    }
}

impl Rejection {
    /// `shown` are the texts that the task expects right after the form is sent.
    pub fn of(typed: &[(&Field, Value)], shown: &[&str]) -> Option<Self> {
        let texts = || typed.iter().filter_map(|(field, value)| Some((*field, value.as_str()?)));
        if let Some((field, _)) = texts().find(|(field, text)| is_forbidden(field, text)) {
            return Some(Self { why: format!("{:?} does not take what is typed", key_of(field)), is_duplicate: false });
        }
        shown.iter().find_map(|message| {
            // What the task has typed is not the app's verdict.
            let own = Words::of(&texts().map(|(_, text)| text).collect::<Vec<_>>().join(" "));
            let words = Words::of(message);
            let says = |list: &str| list.split(',').any(|phrase| words.has_phrase(phrase) && !own.has_phrase(phrase));
            let succeeds = says(SUCCESSES) && !says("not,cannot,cant,couldnt");
            let is_duplicate = says(DUPLICATES);
            let why = format!("the task expects {message:?}");
            ((is_duplicate || says(COMPLAINTS)) && !succeeds).then_some(Self { why, is_duplicate })
        })
    }
}
