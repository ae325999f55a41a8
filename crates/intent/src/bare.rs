//! Tells bare words that read as a name or a value from a description ("the first one") or a condition ("if it shows").

use crate::{grammar::is_led_by_verb, pattern::Span, tokens::Kind};

const MAX_WORDS: usize = 8;
/// These qualify a step, or point at something else.
const QUALIFIERS: &str = "if unless when whenever once until till while because so but or nor not never no then twice thrice \
    times again except without it its them they that this these those which whichever whatever whose something anything \
    everything nothing somewhere anywhere somehow each every both either another other same any some random valid invalid \
    correct wrong right appropriate relevant usual is are was were be should must can maybe too also only just there here \
    a an the i we : = / etc ones thing things stuff around checkboxes boxes buttons fields links seconds second secs ms instead isn't doesn't don't shouldn't";
const PLACES: &str = "in on into onto inside within at to from of for with by as under above below beside near next before after \
    between over via using through and &";
/// After "in" or "on", these say where an element is.
const REGIONS: &str = "the a an sidebar header footer nav navbar toolbar list table row menu dialog modal popup page form section \
    panel cart results screen top bottom now";
/// Pairs of words that belong to common labels, although one of them is in a list above.
const IDIOMS: [(&str, &str); 11] = [
    ("got try buy send ship keep do", "it"),
    ("sign log check opt zoom clock signed logged", "in on"),
    ("add back proceed continue move go return agree subscribe send reply save export assign assigned ship", "to"),
    ("date terms number place proof out year country", "of"),
    ("save mark", "as"),
    ("sort filter group order", "by"),
    ("terms drag shipping", "and &"),
    ("to create", "the an a"),
    ("in up continue pay", "with"),
    ("try play", "again"),
    ("add", "another"),
];
/// In lower case and in front of a name, these pick one of several elements.
const PICKERS: &str = "first second third fourth fifth last 1st 2nd 3rd top bottom left upper lower nearest big small \
    large little red green blue grey gray yellow orange black white main primary all one two three my your his her their our";
const NOUNS: &str = "button link checkbox box field input tab dropdown menu";
const VERBS: &str = "click tap verify expect assert hover wait press navigate";

/// How freely a phrase that starts with a capital may use the words of the grammar. A label that is read too long is not
/// found, and fails. A value would be typed, and a text that has to be absent would pass.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Room {
    Absent,
    /// "Lord of the Rings".
    Value,
    /// "Reason for leaving".
    Label,
    /// "Research and Development".
    Phrase,
    /// A noun marks its end: "the Save and close button".
    Closed,
}

pub fn is_plain(tokens: Span, room: Room) -> bool {
    let is_word = |token: &crate::tokens::Token| {
        token.kind == Kind::Word
            && !token.text.contains(['"', '“', '”', '`', '(', ')'])
            && !token.text.ends_with(['\'', '’'])
    };
    (1..=MAX_WORDS).contains(&tokens.len())
        && tokens.iter().all(is_word)
        && may_open(tokens, room)
        && (1..tokens.len()).all(|index| may_follow(tokens, index, room))
}

/// Whether it speaks as pages do: "You're on the list".
pub fn is_sentence(tokens: Span) -> bool {
    tokens[0].is("you you're you've your we we're we've thanks thank please")
        && !tokens.iter().any(|token| token.is("visible shown displayed appears see hidden gone"))
}

fn may_open(tokens: Span, room: Room) -> bool {
    let (first, is_alone) = (&tokens[0], tokens.len() == 1);
    // A colour or a size describes an element, but is a fine option.
    let is_choice = is_alone
        && matches!(room, Room::Value | Room::Phrase)
        && first.is(PICKERS)
        && !first.is("first second third last all");
    let is_label = tokens.get(1).is_some_and(|next| next.is("name")) && first.is("first last")
        || (is_alone && first.is("next") && room == Room::Label);
    let is_grammar = [QUALIFIERS, PLACES, PICKERS, VERBS].iter().any(|words| first.is(words))
        || (is_alone && first.is("new previous"));
    !first.is("the it and & if unless") && (first.is_capitalized() || is_label || is_choice || !is_grammar)
}

fn may_follow(tokens: Span, index: usize, room: Room) -> bool {
    let (before, token, next) = (&tokens[index - 1], &tokens[index], tokens.get(index + 1));
    let is_adverb = token.text.ends_with("ly")
        && !token.is_capitalized()
        && !token.is("apply reply family supply monthly weekly daily yearly");
    let is_grammar = token.is(QUALIFIERS) || token.is(PLACES) || token.is(VERBS) || token.is("first last");
    if !(is_grammar || is_adverb)
        || IDIOMS.iter().any(|(first, second)| {
            before.is(first) && token.is(second) && (next.is_some() || !token.is("the a an and &"))
        })
    {
        return true;
    }
    if token.is("/") && before.word.parse::<u32>().is_ok() {
        return next.is_some_and(|next| next.word.parse::<u32>().is_ok());
    }
    if tokens[0].text.starts_with(char::is_lowercase) || room == Room::Absent {
        return false;
    }
    if room == Room::Phrase && is_sentence(tokens) {
        return !token.is(VERBS) && !token.is("and & or but if unless when until while then");
    }
    // In "the Save button at /items", the name has ended.
    if (before.is(NOUNS) && token.is(PLACES)) || next.is_some_and(|next| next.text.starts_with('/')) {
        return false;
    }
    let Some(next) = next else {
        return room >= Room::Label
            && (token.is("to by in on of for successfully only")
                || (token.is_capitalized() && token.is("first last next")));
    };
    let has_other_place = || tokens.iter().enumerate().any(|(at, other)| at != index && other.is(PLACES));
    match token.word.as_str() {
        "to" | "of" | "the" | "a" | "an" => true,
        "and" | "&" if next.is("the") => false,
        "and" | "&" => {
            let is_noun = ["s", "ing", "ion", "ment", "ity", "acy", "ance", "ence", "ory", "ery", "ort"]
                .iter()
                .any(|ending| next.text.ends_with(ending));
            let goes_on = if next.is_capitalized() {
                room == Room::Phrase
            } else {
                room >= Room::Label && is_noun && !is_led_by_verb(&tokens[index + 1..])
            };
            room == Room::Closed || (goes_on && !has_other_place())
        }
        "for" | "with" | "by" | "as" | "in" if room == Room::Closed => true,
        "for" | "with" | "by" | "as" | "in" | "on" | "at" | "from" => {
            room >= Room::Label && !next.is_capitalized() && !next.is(REGIONS)
        }
        "this" | "same" | "other" | "not" | "no" | "successfully" => room >= Room::Label,
        _ => false,
    }
}
