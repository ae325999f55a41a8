//! The rules for one clause.

use crate::{
    Act, Claim, Wait, asides, bare, claims, inverted, locations, login,
    names::quoted,
    orders::RULES,
    pattern::{Span, after, first, is_phrase, read},
    roundabout,
    screenshots::screenshot,
    tokens::Token,
    unquoted,
};

pub const CHECKS: &str = "verify|expect|assert|ensure|make_sure|validate|check|confirm|observe|check_to_see|\
    double-check|look_for|test|double_check|see_that|see_if|notice_that|be_sure|make_certain|check_and_confirm|\
    expected_:|expected_result_:|result_:|show_that|prove_that|note_that|see_whether|check_and_see|look_that|\
    look_to_see|check_to_make_sure|check_to_confirm|\
    check_and_make_sure|make_sure_of|sanity_check|sanity-check|test_to_see|verify_and_confirm|\
    expected_result_is|the_expected_result_is|expected_outcome_:|expectation_:|assertion_:|outcome_:|\
    establish|be_certain|ascertain|affirm|verification_:|take_note_that|see_to_it_that|look_and_see|\
    pass_if|the_test_passes_if|\
    control_that|watch_that";
/// The verbs that a later clause may leave out: `type "a" into Name and "b" into Tag`.
pub const CARRIED: &str = "type|enter|input|put|write|fill|fill_in|fill_out|set|select|choose|pick|click|click_on|\
    tap|press|hit|check|tick|uncheck|untick|upload|attach|verify|expect|assert|ensure|make_sure|validate|confirm";

/// A click or a key, with words that only say what it is for: `click "Next" to continue`.
fn with_purpose(tokens: Span) -> Option<Vec<Act>> {
    let (step, purpose) = tokens.split_at(tokens.iter().rposition(|token| token.is("to"))?);
    let step = [",_in_order", "in_order", "so_as", "just", ","]
        .iter()
        .find_map(|lead| (1..step.len()).find(|at| is_phrase(&step[*at..], lead)))
        .map_or(step, |end| &step[..end]);
    let acts = first(step, RULES).filter(|_| bare::is_purpose(&purpose[1..]))?;
    // After a bare name, they may be a part of it.
    let is_closed =
        step.last().is_some_and(|last| last.is_quoted() || last.is("button link tab icon field box checkbox dropdown"));
    match acts[..] {
        [Act::Press { .. } | Act::Go { .. } | Act::Wait(Wait::Time(_))] => Some(acts),
        [Act::Click { .. } | Act::Hover { .. } | Act::Type { .. } | Act::Select { .. } | Act::Check { .. }]
            if is_closed =>
        {
            Some(acts)
        }
        _ => None,
    }
}

fn verified(tokens: Span) -> Option<Vec<Claim>> {
    let Some(rest) = after(tokens, CHECKS) else {
        // At the start of a sentence, a capital does not make "No" a part of a text.
        return claims::statement(tokens).filter(|_| !tokens[0].is("no") || tokens.iter().any(Token::is_quoted));
    };
    let rest = after(rest, "that|:|if|whether|that_:").unwrap_or(rest);
    // `check "Gift"` ticks a box, and `confirm "Delete"` may press a button.
    let subject = if after(tokens, "check|confirm|test").is_some() { after(rest, "for") } else { Some(rest) };
    let said = |rest, words, visible| {
        quoted(after(after(rest, words)?, ":").or(after(rest, words))?).map(|text| vec![Claim::Text { text, visible }])
    };
    claims::statement(rest)
        .or_else(|| said(rest, "visible", true))
        .or_else(|| said(rest, "not_visible", false))
        .or_else(|| claims::subjects(subject?, true))
        .or_else(|| read(subject?, &format!("$ {}", claims::HERE), |s| claims::subjects(s[0], true)))
        .or_else(|| claims::subjects(after(rest, "no")?, false))
}

/// What a clause does, if it is no login.
pub fn acts(tokens: Span) -> Option<Vec<Act>> {
    // The further ways are slow, and a long stretch is several clauses.
    if tokens.len() > 24 {
        return plain_acts(tokens);
    }
    plain_acts(tokens)
        .or_else(|| asides::trimmed(tokens).into_iter().find_map(|tokens| plain_acts(&tokens)))
        .or_else(|| first(tokens, roundabout::RULES))
        .or_else(|| unquoted::acts(tokens, plain_acts))
}

/// By the usual rules alone, which do not call themselves.
pub fn plain_acts(tokens: Span) -> Option<Vec<Act>> {
    let checks = || verified(tokens).map(|claims| claims.into_iter().map(Act::Verify).collect());
    // `check "Lamp" appears` is a statement first.
    if after(tokens, CHECKS).is_some() {
        return checks().or_else(|| first(tokens, RULES)).or_else(|| inverted::acts(tokens));
    }
    first(tokens, RULES)
        .or_else(|| screenshot(tokens))
        .or_else(|| with_purpose(tokens))
        .or_else(|| inverted::acts(tokens))
        .or_else(|| checks().filter(|_| !is_led_by_verb(tokens)))
}

/// A first step that says where it happens: `click Sign up at /welcome`.
pub fn on_page(tokens: Span) -> Option<Vec<Act>> {
    read(tokens, "$ on|at $", |s| {
        let url = locations::page(s[1])?;
        let step =
            acts(s[0]).filter(|acts| matches!(acts[..], [Act::Click { .. } | Act::Hover { .. } | Act::Verify(_)]))?;
        Some([vec![Act::Go { url }], step].concat())
    })
}

/// Whether the tokens start as an order does.
pub fn is_led_by_verb(tokens: Span) -> bool {
    let verbs =
        RULES.iter().filter_map(|(pattern, _)| pattern.split(' ').next()).filter(|verbs| !verbs.starts_with("in|"));
    verbs.chain([CHECKS, login::VERBS, "take|screenshot|scroll|drag|close"]).any(|verbs| after(tokens, verbs).is_some())
}
