//! Keys, as people write them and as `browser_press_key` does.

use crate::{pattern::Span, tokens::Token};

/// Whether a button is likely to have the same name comes last.
const KEYS: [(&str, &str, bool); 19] = [
    ("enter return", "Enter", false),
    ("tab", "Tab", false),
    ("escape esc", "Escape", false),
    ("space spacebar", "Space", false),
    ("backspace", "Backspace", false),
    ("arrowdown downarrow", "ArrowDown", false),
    ("arrowup uparrow", "ArrowUp", false),
    ("arrowleft leftarrow", "ArrowLeft", false),
    ("arrowright rightarrow", "ArrowRight", false),
    ("pagedown pgdn", "PageDown", false),
    ("pageup pgup", "PageUp", false),
    ("down", "ArrowDown", false),
    ("up", "ArrowUp", false),
    ("left", "ArrowLeft", false),
    ("right", "ArrowRight", false),
    ("delete del", "Delete", true),
    ("insert", "Insert", true),
    ("home", "Home", true),
    ("end", "End", false),
];
const MODIFIERS: [(&str, &str); 4] =
    [("ctrl control", "Control"), ("shift", "Shift"), ("alt option", "Alt"), ("cmd command meta", "Meta")];

#[derive(PartialEq)]
pub struct Key {
    pub name: String,
    /// "Press Delete" may mean a button.
    pub may_be_button: bool,
}

pub fn key(tokens: Span) -> Option<Key> {
    // "Control and A", "Ctrl plus A" and "Shift Tab" are chords.
    let is_modifier = |token: &Token| MODIFIERS.iter().any(|(names, _)| token.is(names));
    let mut written = String::new();
    for (at, token) in tokens.iter().enumerate() {
        if !(at > 0 && is_modifier(&tokens[at - 1]) && token.is("and plus + -")) {
            written.extend(token.text.split(' '));
            written.extend((is_modifier(token) && at + 1 < tokens.len()).then_some('+'));
        }
    }
    let among = |names: &str, name: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let written = written.replace("arrow-", "arrow").replace("-arrow", "arrow").replace("page-", "page");
    let mut parts: Vec<&str> = written.split(['+', '-']).collect();
    let last = parts.pop()?;
    let modifier =
        |part: &&str| MODIFIERS.iter().find(|(names, _)| among(names, part)).map(|(_, name)| (*name).to_owned());
    let mut names: Vec<String> = parts.iter().map(modifier).collect::<Option<_>>()?;
    let is_function = last
        .strip_prefix(['f', 'F'])
        .and_then(|number| number.parse::<u8>().ok())
        .is_some_and(|number| (1..=12).contains(&number));
    let (name, may_be_button) = match KEYS.iter().find(|(names, ..)| among(names, last)) {
        Some((_, name, may_be_button)) => ((*name).to_owned(), *may_be_button),
        None if is_function => (last.to_uppercase(), false),
        None if last.chars().count() == 1 => (
            if parts.is_empty() { last.to_owned() } else { last.to_uppercase() },
            !last.starts_with(|c: char| c.is_lowercase() || c == '/'),
        ),
        None => return None,
    };
    names.push(name);
    Some(Key { name: names.join("+"), may_be_button: may_be_button && parts.is_empty() })
}
