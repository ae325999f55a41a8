//! `$NAME`, `${NAME}`, `${NAME:-default}` and their kin.

use crate::launch::Pairs;
use tool::{Result, ToolError};

const DEEPEST: usize = 20;

/// Unlike Compose, which puts in nothing for a variable that has no value, this fails.
pub fn interpolate(text: &str, variables: &Pairs) -> Result<String> {
    expand(text, variables, 0)
}

fn expand(mut text: &str, variables: &Pairs, depth: usize) -> Result<String> {
    let mut filled = String::new();
    while let Some((before, rest)) = text.split_once('$') {
        filled += before;
        let (inner, after) = match rest.strip_prefix('{') {
            Some(braced) => closed(braced).filter(|_| depth < DEEPEST).ok_or_else(malformed)?,
            None => split_name(rest),
        };
        if inner.is_empty() && !rest.starts_with('{') {
            filled.push('$');
            text = rest.strip_prefix('$').unwrap_or(rest);
        } else {
            filled += &substitute(inner, variables, depth)?;
            text = after;
        }
    }
    Ok(filled + text)
}

fn substitute(inner: &str, variables: &Pairs, depth: usize) -> Result<String> {
    let (name, rule) = split_name(inner);
    // With a colon, an empty value counts as none.
    let value = variables.get(name).filter(|value| !(rule.starts_with(':') && value.is_empty()));
    let mut rest = rule.strip_prefix(':').unwrap_or(rule).chars();
    match (rest.next(), value) {
        _ if name.is_empty() || rule == ":" => Err(malformed()),
        (None | Some('-' | '?'), Some(value)) => Ok(value.clone()),
        (Some('-'), None) | (Some('+'), Some(_)) => expand(rest.as_str(), variables, depth + 1),
        (Some('+'), None) => Ok(String::new()),
        (None | Some('?'), None) => Err(ToolError::invalid(
            format!("${{{name}}} has no value. Give it in variables, or write $$ for a plain $. {}", rest.as_str())
                .trim(),
        )),
        _ => Err(malformed()),
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let ends = |(at, c): &(usize, char)| !(c.is_ascii_alphabetic() || *c == '_' || (*at > 0 && c.is_ascii_digit()));
    text.split_at(text.char_indices().find(ends).map_or(text.len(), |(at, _)| at))
}

/// What lies before and after the brace that closes an open one.
fn closed(text: &str) -> Option<(&str, &str)> {
    let mut open = 1;
    let (at, _) = text.char_indices().find(|(_, c)| {
        open += i32::from(*c == '{') - i32::from(*c == '}');
        open == 0
    })?;
    Some((&text[..at], &text[at + 1..]))
}

fn malformed() -> ToolError {
    ToolError::invalid("A ${…} cannot be read. Write ${NAME} or ${NAME:-default}, or $$ for a plain $.")
}
