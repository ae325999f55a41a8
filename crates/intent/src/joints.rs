//! Rewrites the rarer ways to join two steps as the usual ones, in the order in which the steps run.

use crate::{
    framing::{self, SUBJECTS, core},
    grammar::{self, is_led_by_verb},
    locations,
    pattern::{Span, after},
    tense,
    tokens::{Kind, Token},
};

pub fn plain(tokens: Vec<Token>) -> Vec<Token> {
    let mut tokens = run_on(with_commas(untitled(tokens)));
    mark_joints(&mut tokens);
    tokens
        .split_inclusive(|token| token.kind == Kind::Stop)
        .flat_map(|sentence| in_order(sentence).unwrap_or_else(|| sentence.to_vec()))
        .collect()
}

/// "Clicking Pay" or "I click Pay" as "click Pay".
fn gerund(tokens: Span) -> Option<Vec<Token>> {
    if after(tokens, SUBJECTS).is_some() {
        return Some(framing::order(tokens)).filter(|order| is_led_by_verb(order));
    }
    let verb = tokens.first().filter(|verb| verb.word.ends_with("ing") && !verb.is_capitalized())?;
    Some(tense::as_order(tokens)).filter(|order| order[0].word != verb.word)
}

/// A sentence of just two steps that names the later one first: "before clicking Pay, check Gift".
fn in_order(sentence: Span) -> Option<Vec<Token>> {
    let (stop, words) = sentence.split_last()?;
    let joints: Vec<usize> =
        (0..words.len()).filter(|at| words[*at].joins() || words[*at].is("then before after")).collect();
    let (earlier, later) = match joints[..] {
        [0, comma] if words[0].is("before") && words[comma].kind == Kind::Comma => {
            (words[comma + 1..].to_vec(), gerund(&words[1..comma])?)
        }
        [at] if at > 0 && words[at].is("before") && after(&words[at + 1..], SUBJECTS).is_some() => {
            (words[..at].to_vec(), gerund(&words[at + 1..])?)
        }
        [at] if at > 0 && words[at].is("after") && (is_closed(&words[at - 1]) || words.len() > at + 2) => {
            (gerund(&words[at + 1..])?, words[..at].to_vec())
        }
        _ => return None,
    };
    Some([earlier, vec![stop.clone()], later, vec![stop.clone()]].concat())
}

/// Whether no name can go on past it.
fn is_closed(token: &Token) -> bool {
    token.is_quoted()
        || token.text.starts_with('/')
        || token.is("page button link appears disappears visible shown displayed gone up seconds screenshot")
        || token.is("text message appear field checkbox")
}

/// Whether the "to" at `at` leads from a step to its check: `hover over Help to see "Docs"`.
fn leads_to_check(tokens: Span, at: usize) -> bool {
    let ends = |token: &Token| token.joins() || token.is("then") || token.kind == Kind::Stop;
    let step = core(&tokens[tokens[..at].iter().rposition(ends).map_or(0, |end| end + 1)..at], true);
    let check = after(&tokens[at + 1..], "see|verify|check_that|confirm_that|make_sure|ensure");
    after(step, "click|tap|press|hit|hover|mouse_over|go|navigate|open|visit").is_some_and(|rest| !rest.is_empty())
        && !tokens[at + 1].is_capitalized()
        && check.is_some_and(|rest| rest.iter().take_while(|token| !ends(token)).any(Token::is_quoted))
}

/// Turns a dash between two steps into a full stop, and the "before" of "check Gift before clicking Pay" into "then".
fn mark_joints(tokens: &mut [Token]) {
    for at in 1..tokens.len().saturating_sub(1) {
        let (before, next) = (&tokens[at - 1], &tokens[at + 1]);
        if tokens[at].is("- -- – —") {
            // Between capitals, it may be a part of a name: "Plan - Basic".
            let starts_step = next.is("then and you it the i") || is_led_by_verb(&tokens[at + 1..]);
            if starts_step || next.is_quoted() {
                tokens[at].kind = Kind::Stop;
            }
        } else if tokens[at].is("/ +") && !next.is_capitalized() && is_led_by_verb(&tokens[at + 1..]) {
            tokens[at].kind = Kind::Stop;
        } else if tokens[at].is("to") && leads_to_check(tokens, at) {
            "and".clone_into(&mut tokens[at].word);
        } else if tokens[at].is("before") && next.word.ends_with("ing") && !next.is_capitalized() {
            let follows_step = (before.is_quoted() || before.kind == Kind::Word)
                && !before.joins()
                && !before.is("then right shortly")
                && !core(&tokens[at - 1..at], false).is_empty();
            let mut order = tense::as_order(&tokens[at + 1..=at + 1]);
            if follows_step && is_led_by_verb(&order) {
                "then".clone_into(&mut tokens[at].word);
                tokens[at + 1] = order.remove(0);
            }
        }
    }
}

/// Adds the comma that "after clicking Save verify …" and "on /login click …" leave out.
fn with_commas(tokens: Vec<Token>) -> Vec<Token> {
    let (mut marked, mut is_open) = (Vec::<Token>::new(), false);
    for token in tokens {
        let before = marked.last();
        if before.is_none_or(|before| before.kind == Kind::Stop || before.is("and then")) {
            is_open = token.is("after once on at");
        } else if is_open
            && token.is("click tap verify expect assert hover wait press type enter select take")
            && !token.is_capitalized()
        {
            is_open = !before
                .is_some_and(|before| is_closed(before) || (before.is_capitalized() && !before.is("i after once")));
            marked.extend((!is_open).then(|| token.comma_before()));
        }
        is_open &= !token.joins();
        marked.push(token);
    }
    marked
}

/// Adds the comma that `go to /cart click "Pay"` leaves out. Only a URL or a quotation shows that a step has ended.
fn run_on(tokens: Vec<Token>) -> Vec<Token> {
    let (mut marked, mut start) = (Vec::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        let is_verb = token
            .is("click tap verify expect assert hover wait press hit type enter fill select upload take tick")
            && tokens.get(at + 1).is_some_and(|next| {
                next.is_quoted() || (next.kind == Kind::Word && !next.is("and then box menu list field button to with"))
            });
        let has_ended = at > start + 1
            && (tokens[at - 1].is_quoted()
                || (tokens[at - 1].text != "/" && locations::url(&tokens[at - 1..at]).is_some()));
        if is_verb && has_ended && at - start < 16 && grammar::acts(core(&tokens[start..at], true)).is_some() {
            marked.push(token.comma_before());
            start = at;
        } else if token.joins() || token.is("then") || token.kind == Kind::Stop {
            start = at + 1;
        }
        marked.push(token.clone());
    }
    marked
}

/// Without the title in "Refund test: go to /orders", which is no step.
fn untitled(mut tokens: Vec<Token>) -> Vec<Token> {
    const TITLES: &str = "test scenario flow case steps journey path repro reproduce check smoke regression";
    let is_title = |colon: &usize| {
        let (title, rest) = (&tokens[..*colon], &tokens[colon + 1..]);
        let rest = rest.split_first().filter(|(first, _)| first.kind == Kind::Stop).map_or(rest, |(_, rest)| rest);
        title.last().is_some_and(|last| last.is(TITLES) || (title[0].is("test") && last.word.parse::<u32>().is_ok()))
            && title.iter().all(|token| token.kind == Kind::Word && !token.is("if unless not don't never skip as"))
            && (title[0].is("test") || !is_led_by_verb(title))
            && (is_led_by_verb(core(rest, true)) || rest.first().is_some_and(|first| first.kind == Kind::Stop))
    };
    let colon = tokens.iter().take(6).position(|token| token.is(": - – —")).filter(is_title);
    tokens.split_off(colon.map_or(0, |colon| colon + 1))
}
