//! Whether bare words that are not plain are still one name. A name is matched whole, so one that is read too long is
//! not found. What is refused here is what may hold a second step, a condition or a place.

use crate::{
    bare::{self, ACTIONS, NOUNS, PLACES, PURPOSES, REGIONS, SIGHTS, VERBS},
    framing::{self, SUBJECTS},
    grammar::is_led_by_verb,
    names,
    pattern::{Span, after},
    tokens::{Kind, Token},
};

/// What the words are for, which says how much of the grammar they may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// What is clicked or hovered over.
    Control,
    Field,
    /// The label of a checkbox, which is often a sentence.
    Consent,
    /// A name whose end a noun marks.
    Closed,
    Choice,
    /// What is typed, up to a word of the rule.
    Value,
    /// What is typed, up to the end of the clause.
    LastValue,
    Shown,
    /// A text that is read too long is absent from any page, so this is the strictest.
    Absent,
}

const MAX_TOKENS: usize = 14;
/// In lower case, these make a condition, a count or a description of any words.
const BREAKS: &str = "if unless until till while whenever because then twice thrice afterwards afterward either \
    whichever whatever something instead but except followed random etc seconds secs ms maybe should must : =";
/// Only a sentence holds these.
const PROSE: &str = "or nor when once before after so without is are was were has have been be which that isn't \
    that's it's doesn't times again too also there here works opens closes loads fails succeeds contains equals exists";
/// Last and in lower case, these may say what kind of thing is meant.
const KINDS: &str = "off list options option upload message text error heading banner toast page icon label row form \
    dialog modal popup section title header card item toggle switch key value picker selector input area spinner \
    notification alert warning tooltip badge table buttons links checkboxes boxes fields radio textbox textarea";
const LINKS: &str = "with to into in from for as on";
/// After "and", one of these is a step by itself.
const LONE_STEPS: &str = "submit reload refresh screenshot wait scroll logout login retry repeat stop done next ok";

fn is_lower(token: &Token, words: &str) -> bool {
    token.is(words) && !token.is_capitalized()
}

pub fn is_whole(tokens: Span, used: Use) -> bool {
    let [first, rest @ ..] = tokens else { return false };
    let is_value = matches!(used, Use::Value | Use::LastValue);
    let starts_so = if first.text.starts_with(char::is_lowercase) {
        (is_value || (used == Use::Shown && rest.is_empty() && first.word.ends_with("ed"))) && is_typed(tokens)
    } else {
        !first.is("if unless it and &") && (first.is_capitalized() || !bare::is_grammar(first))
    };
    let last = &tokens[tokens.len() - 1];
    if used == Use::Shown
        && last.is("correct right wrong ok fine ready")
        && tokens.iter().any(|token| token.is("is are be"))
    {
        return false;
    }
    let is_button = tokens.len() == 2 && first.is("send new view") && last.is("message");
    let is_ended = used == Use::Closed || rest.is_empty() || is_value || is_button || !is_lower(last, KINDS);
    starts_so
        && is_ended
        && !last.joins()
        && tokens.len() <= MAX_TOKENS
        && is_written_plainly(tokens)
        && (1..tokens.len()).all(|at| may_hold(tokens, at, used))
}

/// In lower case, "a valid email" and "my name" describe what is typed.
fn is_typed(tokens: Span) -> bool {
    let describes = "a an the my your his her their our some any valid invalid wrong correct same this that it";
    !bare::is_grammar(&tokens[0])
        && !tokens[0].is("choose select pick enter type put write upload")
        && !names::is_described(tokens)
        && !tokens.iter().any(|token| token.joins() || token.is("with"))
        && !tokens[0].is(describes)
        && !tokens[0].is("out up down over anything nothing new")
}

/// Words and commas, and at the end perhaps a short "(per night)".
fn is_written_plainly(tokens: Span) -> bool {
    let open = tokens.iter().position(|token| token.text.starts_with('(')).unwrap_or(tokens.len());
    let (name, aside) = tokens.split_at(open);
    let is_part = |token: &Token| {
        let word = token.word.trim_matches(['(', ')']);
        token.kind == Kind::Word
            && ![BREAKS, PROSE, REGIONS, VERBS, NOUNS, "x2 x3 2x 3x"]
                .iter()
                .any(|all| all.split(' ').any(|one| one == word))
    };
    !name.is_empty()
        && name.iter().all(|token| bare::is_word(token) || token.kind == Kind::Comma)
        && aside.last().is_none_or(|last| last.text.ends_with(')') && aside.len() <= 2 && aside.iter().all(is_part))
}

fn may_hold(tokens: Span, at: usize, used: Use) -> bool {
    let (token, later) = (&tokens[at], &tokens[at + 1..]);
    if token.joins() {
        return may_join(tokens, at, used);
    }
    if token.is(":") {
        return matches!(used, Use::Choice | Use::Shown) && !later.is_empty() && !is_led_by_verb(later);
    }
    if token.is(BREAKS) || token.is(VERBS) || (token.text.len() > 1 && token.text.starts_with('/')) {
        return false;
    }
    if token.is_capitalized() {
        return !token.is("button checkbox dropdown");
    }
    let is_value = matches!(used, Use::Value | Use::LastValue);
    let is_prose = is_value || matches!(used, Use::Consent | Use::Closed | Use::Choice | Use::Shown);
    let next = later.first();
    let is_gerund = |token: &Token| token.word.ends_with("ing") && !token.is_capitalized();
    let says_where = || later.iter().any(|word| is_lower(word, REGIONS) && !word.is("the a an"));
    if token.is(NOUNS)
        || token.is("drop-down textbox textarea")
        || token.is(SIGHTS)
        || (is_gerund(token) && next.is_some_and(Token::is_capitalized))
    {
        return used == Use::Value && token.is("box link");
    }
    if token.is("before after when once without") && (next.is_some_and(is_gerund) || is_led_by_verb(later)) {
        return false;
    }
    if token.word.ends_with("ly") && next.is_none() && !token.is("only reply apply family daily weekly monthly") {
        return matches!(used, Use::Closed | Use::Shown | Use::Consent);
    }
    match used {
        Use::Absent => !bare::is_grammar(token) || token.is("to of for a an the this not no is has been was"),
        Use::Control if token.is("or") => {
            tokens.len() == 3 && !later.iter().any(|next| next.is_capitalized() || bare::is_grammar(next))
        }
        _ if token.is("or nor") => {
            matches!(used, Use::Closed | Use::Consent | Use::Value | Use::Field)
                && !later.iter().any(Token::is_capitalized)
        }
        _ if token.is("again too also") && next.is_none() => used == Use::Closed || used == Use::Value,
        Use::Field | Use::Control if token.is("after before") && next.is_none() => used == Use::Field,
        _ if token.is(PROSE) => is_prose,
        Use::Field if token.is("with") => false,
        Use::Value => !token.is("into"),
        Use::Closed => !(token.is("in on under inside within") && says_where()),
        _ if token.is("to") && next.is_some_and(|next| is_lower(next, PURPOSES) || next.is("be")) => {
            used == Use::Choice || (used == Use::Consent && tokens[0].is("i allow"))
        }
        Use::LastValue => !token.is("into with"),
        _ if token.is("next beside inside within into under above below using") && next.is_some() => {
            used == Use::Choice || (token.is("next") && next.is_some_and(|next| !next.is("to")))
        }
        _ if token.is(PLACES) && !token.is("to of") => {
            // "Edit for Bob" says which of several.
            let picks = at == 1
                && tokens[0].is(ACTIONS)
                && token.is("in on for at")
                && next.is_some_and(|next| !next.text.starts_with(char::is_lowercase));
            let is_placed = used == Use::Field && token.is("in on under") && next.is_some_and(Token::is_capitalized);
            used == Use::Choice || !(picks || is_placed || says_where())
        }
        _ => true,
    }
}

/// Whether what follows the comma or the "and" at `at` can start no clause.
fn may_join(tokens: Span, at: usize, used: Use) -> bool {
    let rest = &tokens[at + 1..];
    if rest.first().is_some_and(Token::joins) {
        return true;
    }
    let item = rest.split(Token::joins).next().unwrap_or_default();
    let Some(next) = item.first() else { return false };
    let is_comma = tokens[at].kind == Kind::Comma;
    let has_link = tokens.iter().any(|token| token.is(LINKS));
    if used == Use::Closed || used == Use::Value {
        // Both ends are marked, so only a whole step in between is a danger.
        let may_be_two = if used == Use::Value {
            has_link
        } else {
            next.is("the") || item.iter().any(|token| token.is("from into in with"))
        };
        return !(may_be_two || item.len() > 1 && is_led_by_verb(item));
    }
    if is_comma && at == 1 && tokens[0].is("yes no") {
        let is_answer = (!next.is_capitalized() || next.is("i i'm"))
            && !is_led_by_verb(rest)
            && !framing::core(rest, true).is_empty();
        return used == Use::Consent || (is_answer && !next.is("thanks") && !rest.iter().any(Token::joins));
    }
    let starts_clause = (is_led_by_verb(item)
        && !(item.len() == 1 && next.is("returns updates checks types views access")))
        || (item.len() == 1 && next.is(LONE_STEPS))
        || framing::core(item, true).len() < item.len()
        || after(item, SUBJECTS).is_some_and(|rest| !rest.is_empty())
        || bare::is_grammar(next)
        || item.len() > 3
        || (item.len() > 1 && next.is(PURPOSES))
        || item
            .iter()
            .any(|token| token.is("the a an it my your out up down off") || token.is(LINKS) || token.is(PROSE));
    let is_action = |token: &Token| token.is(ACTIONS) || token.is("continue close next back finish");
    !starts_clause
        && match used {
            // A capital after a comma starts the next of several names.
            Use::Control if next.is_capitalized() => !is_comma && !is_action(next) && !is_action(&tokens[0]),
            Use::Control => !(tokens[at - 1].is("edit") && is_action(next)) && (!is_action(next) || at == 1),
            Use::Consent => !next.is(PURPOSES) && (!next.is_capitalized() || tokens[0].is("i agree accept")),
            Use::Choice => !has_link,
            Use::Field => !next.is(PURPOSES) && !next.is_capitalized(),
            Use::LastValue => {
                let is_title = tokens.len() == 3 && tokens[0].is_capitalized() && next.is_capitalized();
                (is_comma || is_title) && !has_link && !next.is(PURPOSES) && !is_action(next)
            }
            Use::Shown => {
                !next.is(PURPOSES)
                    && (!is_comma
                        || !next.is_capitalized()
                        || at <= 2 && tokens[0].is("hello hi welcome thanks thank good"))
            }
            _ => false,
        }
}
