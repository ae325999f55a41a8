//! Bare words that are not plain, but whose start and end the words of a rule mark as quotes would.

use crate::{
    bare::{MAX_WORDS, NOUNS, PLACES, Room, SIGHTS, VERBS, is_grammar, is_order, is_plain, is_word},
    pattern::Span,
    tokens::Token,
};

/// One name with commas in it: "Arts, crafts and sewing". Capitals after them would make several names.
pub fn is_series(tokens: Span) -> bool {
    let [first, rest @ ..] = tokens else { return false };
    let is_item = |token: &Token| {
        is_word(token) && !is_grammar(token) && !token.is_capitalized() && !is_order(std::slice::from_ref(token))
    };
    first.is_capitalized()
        && is_word(first)
        && rest.len() % 2 == 0
        && (2..=MAX_WORDS).contains(&rest.len())
        && rest.chunks(2).all(|pair| pair[0].joins() && is_item(&pair[1]))
}

/// The label of a checkbox, which is often a whole sentence: "Email me when a reply is posted".
pub fn is_consent(tokens: Span) -> bool {
    let is_apart = |token: &Token| {
        [VERBS, NOUNS, SIGHTS, "if unless check tick uncheck untick select"].iter().any(|words| token.is(words))
    };
    let starts_name = |pair: &[Token]| {
        (pair[0].joins() || pair[0].is("or")) && pair[1].is("the") && pair.get(2).is_some_and(Token::is_capitalized)
    };
    tokens.len() <= 2 * MAX_WORDS
        && tokens[0].is_capitalized()
        && tokens.iter().all(|token| is_word(token) && !is_apart(token))
        && !tokens.windows(3).any(starts_name)
}

/// An option between "select" and "from", which mark both its ends: "1 hour before".
pub fn is_option(tokens: Span) -> bool {
    let is_part = |token: &Token| {
        is_word(token)
            && !token.joins()
            && !token.is("from")
            && (!is_grammar(token) || token.is(PLACES) || token.is("a an the"))
    };
    tokens.len() <= MAX_WORDS
        && !tokens[0].text.starts_with(char::is_lowercase)
        && !tokens[0].is("the")
        && tokens.iter().all(is_part)
}

/// A text with one "is" of its own, and nothing that denies or qualifies.
pub fn is_statement(tokens: Span) -> bool {
    let mut halves = tokens.split(|token| token.is("is are was were been"));
    let (Some(subject), Some([said]), None) = (halves.next(), halves.next(), halves.next()) else { return false };
    is_plain(subject, Room::Absent)
        && subject[0].is_capitalized()
        && is_word(said)
        && (said.is("invalid valid correct") || !is_grammar(said))
        && !said.is(SIGHTS)
        && !said.is("now still always going supposed expected about")
        && !said.word.ends_with("ly")
}

/// What people type in lower case: "shoes for men".
pub fn is_typed_phrase(tokens: Span) -> bool {
    let is_link = |token: &Token| token.is("for to near on at");
    tokens.len() <= MAX_WORDS && tokens.split(is_link).all(|part| is_plain(part, Room::Absent))
}

/// A sentence that is typed, whose capital shows where it starts: "This is a test", "12 High Street, Leeds".
pub fn is_message(tokens: Span) -> bool {
    let is_apart = |token: &Token| {
        token.is(VERBS)
            || token.is("and & or if unless into in as with without followed plus but except twice times again")
            || token.is("random valid invalid any some something anything whatever")
            || token.word.ends_with("ly")
    };
    let is_address =
        tokens[0].text.starts_with(|c: char| c.is_ascii_digit()) && tokens.get(1).is_some_and(Token::is_capitalized);
    (tokens[0].is_capitalized() || is_address)
        && tokens.len() <= MAX_WORDS
        && tokens.iter().all(|token| (is_word(token) || (is_address && token.joins())) && !is_apart(token))
}
