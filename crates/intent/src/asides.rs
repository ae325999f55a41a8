//! The words inside a clause that change nothing of what it does.

use crate::{
    grammar::is_led_by_verb,
    pattern::{Span, after, fits},
    tokens::Token,
};

/// The clause without one thing that changes nothing of its meaning, in each way that there is.
pub fn trimmed(tokens: Span) -> Vec<Vec<Token>> {
    const LOOKS: &str = "big large small little red green blue grey gray yellow orange black white purple";
    const EDGE: &str = "at|in|on|near the very? top|bottom|upper|lower|top-right|top-left|left|right left|right? \
        corner|side? of_the_page|of_the_screen?";
    let without = |from: usize, to: usize| [&tokens[..from], &tokens[to..]].concat();
    let is_trimmed = |at: usize| {
        let (before, token) = (&tokens[at - 1], &tokens[at]);
        let follows_verb =
            (at == 1 || (at == 2 && before.is("on in to for over until"))) && is_led_by_verb(&tokens[..at]);
        !token.is_capitalized() && follows_verb && token.is(": please once directly again now just")
    };
    // Several elements of one name are an error, so a colour that is left out picks no wrong one.
    let looks = (1..tokens.len()).filter(|at| tokens[at - 1].is("the")).filter_map(|at| {
        let end = (at..tokens.len()).find(|end| !tokens[*end].is(LOOKS) || tokens[*end].is_capitalized())?;
        let is_named = tokens[end].is_quoted() || tokens[end].is_capitalized();
        let is_control = tokens[end..].iter().any(|noun| noun.is("button link icon"));
        (end > at && is_named && is_control && after(tokens, "click|tap|press|hit|hover").is_some())
            .then(|| without(at, end))
    });
    // The same holds for a place that is only an edge of the page.
    let places = (2..tokens.len()).filter(|at| {
        (tokens[at - 1].is_quoted() || tokens[at - 1].is("button link icon"))
            && after(tokens, "click|tap|press|hit|hover").is_some()
            && fits(&tokens[*at..], EDGE)
    });
    (1..tokens.len())
        .filter(|at| is_trimmed(*at))
        .map(|at| without(at, at + 1))
        .chain(looks)
        .chain(places.map(|at| without(at, tokens.len())))
        .collect()
}
