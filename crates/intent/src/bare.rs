//! Tells bare words that read as a name or a value from a description ("the first one") or a condition ("if it shows").

use crate::{
    grammar::is_led_by_verb,
    pattern::Span,
    tokens::{Kind, Token},
};

pub const MAX_WORDS: usize = 8;
/// These qualify a step, or point at something else.
const QUALIFIERS: &str = "if unless when whenever once until till while because so but or nor not never no then \
    twice thrice times again except without it its them they that this these those which whichever whatever whose \
    something anything everything nothing somewhere anywhere somehow each every both either another other same \
    any some random valid invalid correct wrong right appropriate relevant usual is are was were be should must \
    can maybe too also only just there here a an the i we : = / etc ones thing things stuff around checkboxes \
    boxes buttons fields links seconds second secs ms instead isn't doesn't don't shouldn't thanks equal \
    afterwards afterward followed quick opens works closes equals appears disappears succeeds fails exists \
    contains loads been";
pub const PLACES: &str = "in on into onto inside within at to from of for with by as under above below beside \
    near next before after between over via using through and &";
/// After "in" or "on", these say where an element is.
pub const REGIONS: &str = "the a an sidebar header footer nav navbar toolbar list table row menu dialog modal popup \
    page form section panel cart results screen top bottom now banner card tab window keyboard left right";
/// Pairs of words that belong to common labels, although one of them is in a list above.
const IDIOMS: [(&str, &str); 21] = [
    ("no many say", "thanks"),
    ("store stores", "near"),
    ("transfer move switch", "between"),
    ("this", "is"),
    ("import copy remove restore create start unsubscribe work", "from"),
    ("open made", "in"),
    ("apply check vote", "for"),
    ("start", "over"),
    ("a", "quick"),
    ("hello hi hey", "there"),
    ("got try buy send ship keep do", "it"),
    ("sign log check opt zoom clock signed logged", "in on"),
    ("add back proceed continue move go return agree subscribe send reply save export assign assigned ship", "to"),
    ("date terms number place proof out year country", "of"),
    ("save mark export download continue copy set use join checkout", "as"),
    ("sort filter group order", "by"),
    ("terms drag shipping", "and &"),
    ("to create", "the an a"),
    ("in up continue pay share connect register checkout", "with"),
    ("try play show ask order buy book", "again"),
    ("add", "another"),
];
/// In lower case and in front of a name, these pick one of several elements.
const PICKERS: &str = "first second third fourth fifth last 1st 2nd 3rd top bottom left upper lower nearest big \
    small large little red green blue grey gray yellow orange black white main primary all one two three my your \
    his her their our";
pub const NOUNS: &str = "button link checkbox box field input tab dropdown menu";
/// Nouns with no telling ending that are no verbs either, and so cannot start a step after "and".
const PARTNERS: &str = "body beauty garden home health kitchen wine food safety leisure culture family finance \
    media music nature data tax policy warranty technology hardware software furniture apparel wellness breakfast \
    bath legal art drink loss date time travel outdoor tv audio video weather office people staff tech science \
    cheese team";
/// Buttons that commonly do two things.
const DOUBLES: [(&str, &str); 2] =
    [("save", "continue close exit new next quit finish"), ("review confirm agree accept", "pay continue")];
pub const ACTIONS: &str = "save edit delete add remove submit send cancel apply accept agree confirm";
pub const PURPOSES: &str = "continue proceed finish confirm submit save close open see view show go get start begin \
    complete dismiss expand collapse reveal make add remove delete create apply send log sign load display bring \
    return move check verify select enable disable toggle launch exit leave cancel update edit download run \
    refresh clear hide search filter find narrow sort test validate stop enter reach access trigger activate \
    accept pick choose";
const KEYS: &str = "ctrl control shift alt cmd enter tab keyboard mouse";
const UNITS: &str = "optional required kg g lb lbs cm mm m km ml px hours days minutes months years";
pub const SIGHTS: &str =
    "visible shown displayed present appears appear shows see hidden gone checked unchecked disabled";
pub const VERBS: &str = "click tap verify expect assert hover wait press navigate";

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

pub fn is_word(token: &Token) -> bool {
    token.kind == Kind::Word
        && !token.text.contains(['"', '“', '”', '`', '(', ')'])
        && !token.text.ends_with(['\'', '’'])
        && !token.text.starts_with(['[', '*'])
}

/// Such as the end of "Price (USD)", and unlike that of "Save (twice)".
fn is_unit(token: &Token) -> bool {
    let inner =
        token.text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).filter(|_| token.kind == Kind::Word);
    inner.is_some_and(|inner| !inner.contains(char::is_lowercase) || UNITS.split(' ').any(|unit| unit == inner))
}

pub fn is_grammar(token: &Token) -> bool {
    [QUALIFIERS, PLACES, VERBS].iter().any(|words| token.is(words))
}

pub fn is_plain(tokens: Span, room: Room) -> bool {
    if let [name @ .., unit] = tokens
        && is_unit(unit)
    {
        return name.first().is_some_and(Token::is_capitalized) && is_plain(name, room);
    }
    (1..=MAX_WORDS).contains(&tokens.len())
        && tokens.iter().all(is_word)
        && may_open(tokens, room)
        && (is_question(tokens) || (1..tokens.len()).all(|index| may_follow(tokens, index, room)))
}

/// Its first word and its question mark show where "How do I cancel?" starts and ends.
fn is_question(tokens: Span) -> bool {
    let [first, middle @ .., last] = tokens else { return false };
    first.is_capitalized()
        && first.is("how what what's why where who can do does is are already don't have need not")
        && last.text.ends_with('?')
        && !middle.iter().any(|token| token.is(VERBS) || token.is("and or if") || token.text.ends_with('?'))
}

/// Whether the words after a "to" say what a step is for, and ask for nothing more.
pub fn is_purpose(tokens: Span) -> bool {
    let [verb, rest @ ..] = tokens else { return false };
    let is_object = |token: &Token| {
        token.is("the it a an in out up of your my all")
            || (is_word(token) && !is_grammar(token) && !token.is(SIGHTS) && !token.is_capitalized())
    };
    verb.is(PURPOSES)
        && !verb.is("check verify see make test validate")
        && (rest.is_empty() || !verb.is("confirm show display reveal"))
        && (!verb.is("get") || rest.first().is_some_and(|next| next.is("out rid started")))
        && rest.len() <= 4
        && rest.iter().all(is_object)
}

/// Whether the words name an end and no step to it: "save the draft".
pub fn is_aim(tokens: Span) -> bool {
    (is_purpose(tokens) && !tokens[0].is("select pick choose enter go"))
        || matches!(tokens, [only] if only.is("finish logout"))
}

/// Whether it starts as the label of a button does: "Send a message".
pub fn is_order(tokens: Span) -> bool {
    tokens.first().is_some_and(|first| first.is(PURPOSES) || first.is("new")) || is_led_by_verb(tokens)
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
        || (is_alone && first.is("new previous"))
        || (first.is("out off") && tokens.get(1).is_some_and(|next| !next.is("of")));
    !first.is("the it and & if unless") && (first.is_capitalized() || is_label || is_choice || !is_grammar)
}

fn may_follow(tokens: Span, index: usize, room: Room) -> bool {
    let (before, token, next) = (&tokens[index - 1], &tokens[index], tokens.get(index + 1));
    let is_adverb = token.text.ends_with("ly")
        && !token.is_capitalized()
        && !token.is("apply reply family supply monthly weekly daily yearly");
    let is_grammar = is_grammar(token) || token.is("first last take");
    // "Click Save to continue" says why.
    if token.is("to") && next.is_some_and(|next| next.is(PURPOSES) && !next.is_capitalized()) {
        return room == Room::Closed || before.is("how in ready continue proceed back return go not");
    }
    // "Into Name leaving Email blank" goes on to another field.
    if token.word.ends_with("ing")
        && !token.is_capitalized()
        && next.is_some_and(Token::is_capitalized)
        && !token.is("existing")
    {
        return room == Room::Closed;
    }
    if !(is_grammar || is_adverb)
        || IDIOMS.iter().any(|(first, second)| {
            before.is(first) && token.is(second) && (next.is_some() || !token.is("the a an and &"))
        })
    {
        return true;
    }
    // These count or time a step only after an amount: "See times" is a label.
    if token.is("times seconds second") && room >= Room::Label && tokens[0].is_capitalized() && index == 1 {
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
        "to" if room == Room::Value => !next.text.starts_with(char::is_lowercase) || next.is("a an the"),

        "by" | "via" if room >= Room::Label && next.is_capitalized() => !next.is(KEYS),
        "for" if before.is("skip") && next.is("now") => true,
        "to" | "of" | "the" | "a" | "an" => true,
        "and" | "&" if next.is("the") => false,
        "and" | "&" => {
            let is_noun = ["s", "ing", "ion", "ment", "ity", "acy", "ance", "ence", "ory", "ery", "ort"]
                .iter()
                .any(|ending| next.text.ends_with(ending));
            // "Bath and body" is one name, but "Edit and save" may be two steps.
            let is_pair = index == 1 && tokens.len() == 3;
            let is_noun = is_noun || (is_pair && !before.is(ACTIONS) && next.is(PARTNERS));
            if is_pair
                && !next.is_capitalized()
                && DOUBLES.iter().any(|(first, second)| before.is(first) && next.is(second))
            {
                return room >= Room::Label;
            }
            let goes_on = if next.is_capitalized() {
                room == Room::Phrase
            } else {
                room >= Room::Label && is_noun && (next.is("returns") || !is_led_by_verb(&tokens[index + 1..]))
            };
            // In "the Menu and open the Billing tab", a second step has begun.
            let is_step = tokens.len() > index + 2 && is_led_by_verb(&tokens[index + 1..]) && !next.is_capitalized();
            (room == Room::Closed && !is_step) || (goes_on && !has_other_place())
        }
        "for" | "with" | "by" | "as" | "in" if room == Room::Closed => true,
        "for" | "with" | "by" | "as" | "in" | "on" | "at" | "from" => {
            room >= Room::Label && !next.is_capitalized() && !tokens[index + 1..].iter().any(|later| later.is(REGIONS))
        }
        "only" | "this" | "same" | "other" | "not" | "no" | "successfully" => room >= Room::Label,
        _ => false,
    }
}
