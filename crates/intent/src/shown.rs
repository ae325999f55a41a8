//! A clause's text, fit to be shown.

use crate::{
    Act, MASK, login, names,
    pattern::{Span, after},
    tokens::{Kind, Token},
};

/// What is left of a clause that is not understood and may hold a password.
const HARMLESS: &str = "log login sign in on into as with using and or the a an to for type enter fill set click \
    press verify user \
    username password field button link if then , : reset forgot new confirm";

/// Whether a password may be among the tokens.
pub fn may_hold_password(tokens: Span) -> bool {
    let logs_in = |start| {
        after(&tokens[start..], login::VERBS)
            .is_some_and(|rest| !rest.is_empty() && (start == 0 || rest[0].is("as with using")))
    };
    let says_so = |token: &Token| {
        (names::is_secret(&token.text) && !token.text.contains("{{secret.")) || token.is("credentials creds")
    };
    tokens.iter().any(says_so) || (0..tokens.len()).any(logs_in) || tokens.first().is_some_and(|first| first.is("as"))
}

fn masked(source: &str, tokens: Span, hides: impl Fn(&Token) -> bool) -> String {
    let (mut text, mut copied) = (String::new(), tokens.first().map_or(0, |first| first.range.start));
    for token in tokens {
        text += &source[copied..token.range.start];
        text += if hides(token) { MASK } else { &source[token.range.clone()] };
        copied = token.range.end;
    }
    text
}

pub fn understood(source: &str, tokens: Span, acts: &[Act]) -> String {
    let passwords = acts.iter().filter_map(|act| match act {
        Act::TypePassword { password, .. } | Act::LogIn { password: Some(password), .. } => Some(password),
        _ => None,
    });
    let written: Vec<&str> =
        passwords.filter(|password| !password.is_placeholder()).map(|password| password.0.as_str()).collect();
    let is_part = |token: &Token, password: &str| {
        token.text == password
            || (token.kind == Kind::Word
                && (password.split(' ').any(|word| word == token.text)
                    || token.text.strip_suffix(')') == Some(password)))
    };
    masked(source, tokens, |token| written.iter().any(|password| is_part(token, password)))
}

/// Nothing tells which word of such a clause is the password, so with `is_private` all that could be are masked.
pub fn not_understood(source: &str, tokens: Span, is_private: bool) -> String {
    let follows_label = |token: &Token| {
        tokens.windows(2).any(|pair| pair[1].range == token.range && pair[0].is("password") && token.is("password"))
    };
    masked(source, tokens, |token| is_private && (!token.is(HARMLESS) || follows_label(token)))
}
