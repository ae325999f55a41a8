//! The notation of the grammar's rules.
//!
//! A pattern is items with spaces between. `$` takes one or more tokens. Any other item is phrases with `|` between,
//! whose words are joined by `_`. An item that ends in `?` may be left out.

use crate::tokens::Token;

pub type Span<'a> = &'a [Token];

/// A pattern, and what its slots mean.
pub type Rule<T> = (&'static str, fn(&[Span]) -> Option<T>);

/// The meaning by the first rule that gives exactly one.
pub fn first<T: PartialEq>(tokens: Span, rules: &[Rule<T>]) -> Option<T> {
    rules.iter().find_map(|(pattern, meaning)| read(tokens, pattern, meaning))
}

/// What `meaning` makes of the slots. None if the tokens fit in no way, or in ways that mean different things.
pub fn read<'a, T: PartialEq>(
    tokens: Span<'a>,
    pattern: &str,
    meaning: impl Fn(&[Span<'a>]) -> Option<T>,
) -> Option<T> {
    let mut meanings = Vec::new();
    fit(tokens, true, pattern, &mut Vec::new(), &mut |slots| meanings.extend(meaning(slots)));
    meanings.dedup();
    meanings.pop().filter(|_| meanings.is_empty())
}

pub fn fits(tokens: Span, pattern: &str) -> bool {
    read(tokens, pattern, |_| Some(())).is_some()
}

/// Whether the tokens are one of `phrases`, to the letter.
pub fn is_phrase(tokens: Span, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| after_phrase(tokens, phrase, false).is_some_and(<[_]>::is_empty))
}

/// What follows the longest of `phrases` that the tokens start with.
pub fn after<'a>(tokens: Span<'a>, phrases: &str) -> Option<Span<'a>> {
    phrases.split('|').filter_map(|phrase| after_phrase(tokens, phrase, true)).min_by_key(|rest| rest.len())
}

fn after_phrase<'a>(mut tokens: Span<'a>, phrase: &str, mut is_verb: bool) -> Option<Span<'a>> {
    for word in phrase.split('_') {
        let (token, rest) = tokens.split_first()?;
        let ending =
            token.word.strip_prefix(word).or_else(|| (token.word == "verifies" && word == "verify").then_some(""))?;
        // "The user clicks" is as good as "click".
        if !(ending.is_empty() || (is_verb && word.len() > 1 && ["s", "es"].contains(&ending))) {
            return None;
        }
        (tokens, is_verb) = (rest, false);
    }
    Some(tokens)
}

fn fit<'a>(
    tokens: Span<'a>,
    is_start: bool,
    pattern: &str,
    slots: &mut Vec<Span<'a>>,
    found: &mut dyn FnMut(&[Span<'a>]),
) {
    let (item, later) = pattern.split_once(' ').unwrap_or((pattern, ""));
    match item {
        "" if tokens.is_empty() => found(slots),
        "" => {}
        "$" => {
            for end in 1..=tokens.len() {
                slots.push(&tokens[..end]);
                fit(&tokens[end..], false, later, slots, found);
                slots.pop();
            }
        }
        _ => {
            let optional = item.strip_suffix('?');
            if optional.is_some() {
                fit(tokens, is_start, later, slots, found);
                if !is_start && tokens.first().is_some_and(|token| token.is_capitalized() && !token.is("i url")) {
                    return;
                }
            }
            let is_verb = is_start && optional.is_none();
            for rest in optional.unwrap_or(item).split('|').filter_map(|phrase| after_phrase(tokens, phrase, is_verb)) {
                fit(rest, false, later, slots, found);
            }
        }
    }
}
