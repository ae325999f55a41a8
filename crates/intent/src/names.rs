//! What may stand in a rule's slot. A quotation is taken as it is. Bare words are taken only where they read as a name
//! or a value, and not as a description ("the first one") or a condition ("if it shows").

use crate::{
    Element,
    pattern::{Span, after, read},
    tokens::{Kind, Token},
};

const MAX_WORDS: usize = 6;
/// These qualify a step, or point at something else, so no bare name holds one.
const QUALIFIERS: &str = "if unless when whenever once until till while because so but or nor not never no then twice thrice \
    times again except without it its them they that this these those which whichever whatever whose something anything \
    everything nothing somewhere anywhere somehow each every both either another other same any some random valid invalid \
    correct wrong right appropriate relevant usual is are was were be should must can maybe too also only just there here \
    a an the i we : = ( ) / etc ones thing things stuff around";
const PLACES: &str = "in on into onto inside within at to from of for with by as under above below beside near next before after \
    between over via using through and &";
/// Pairs of words that belong to common labels, although one of them is in a list above.
const IDIOMS: [(&str, &str); 7] = [
    ("sign log check opt zoom clock", "in on"),
    ("add back proceed continue move go return agree subscribe send reply save export assign assigned ship", "to"),
    ("date terms number place proof out year country", "of"),
    ("save mark", "as"),
    ("sort filter group order", "by"),
    ("terms", "and &"),
    ("to create", "the an a"),
];
/// In lower case and in front of a name, these pick one of several elements.
const PICKERS: &str = "first second third fourth fifth last 1st 2nd 3rd top bottom left upper lower nearest big small \
    large little red green blue grey gray yellow orange black white main primary all one two three my your his her their our";
const VERBS: &str = "click tap verify expect assert hover wait press navigate";
pub const FIELD_NOUNS: &str =
    "field|input|box|textbox|text_box|text_field|input_field|input_box|textarea|text_area|bar|form_field";
pub const LIST_NOUNS: &str = "dropdown|drop-down|drop_down|dropdown_menu|dropdown_list|drop-down_list|drop-down_menu|select|select_box|\
    list|menu|combobox|combo_box|listbox|picker|selector|field|options|radio_group|group";
pub const FILE_NOUNS: &str = "field|input|file_input|file_field|upload_field|upload_input|file_picker|upload|uploader";
const ROLES: [(&str, Option<&str>); 10] = [
    ("radio_button|radio|radio_option", Some("radio")),
    ("checkbox|check_box|tickbox|tick_box|toggle|switch", Some("checkbox")),
    ("button|btn", Some("button")),
    ("link|hyperlink|nav_link", Some("link")),
    ("tab", Some("tab")),
    ("menu_item|menuitem|menu_entry|menu_option", Some("menuitem")),
    ("heading|headline", Some("heading")),
    ("option", Some("option")),
    ("field|input|textbox|text_box|text_field|input_field|textarea|search_box", Some("field")),
    ("menu|dropdown|icon|element|label|text", None),
];
const CALLED: &str = "labeled|labelled|named|called|titled|marked|saying|that_says|which_says|reading|that_reads|with_text|\
    with_the_text|with_label|with_the_label|:";

pub fn quoted(tokens: Span) -> Option<String> {
    matches!(tokens, [token] if token.is_quoted()).then(|| tokens[0].text.clone())
}

fn joined(tokens: Span) -> String {
    tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// Whether the word at `index` could be grammar. `is_closed` says that a noun marks the end of the name.
fn is_doubtful(tokens: Span, index: usize, is_closed: bool) -> bool {
    let token = &tokens[index];
    if token.kind != Kind::Word
        || token.text.contains(['"', '“', '”', '`', '(', ')'])
        || token.text.ends_with(['\'', '’'])
    {
        return true;
    }
    let Some(before) = index.checked_sub(1).map(|index| &tokens[index]) else {
        let is_label = tokens.get(1).is_some_and(|next| next.is("name")) || (tokens.len() == 1 && token.is("next"));
        return !token.is_capitalized()
            && !is_label
            && [QUALIFIERS, PLACES, PICKERS].iter().any(|words| token.is(words))
            || token.is("the it and &");
    };
    let is_inner = index + 1 < tokens.len();
    let is_idiom = IDIOMS
        .iter()
        .any(|(first, second)| before.is(first) && token.is(second) && (is_inner || token.is("in on as by")))
        || (is_closed && is_inner && tokens[0].is_capitalized() && token.is("to of and & the a an"));
    let is_adverb = token.text.ends_with("ly")
        && !token.is_capitalized()
        && !token.is("apply reply family supply monthly weekly daily yearly");
    !is_idiom && (token.is(QUALIFIERS) || token.is(PLACES) || token.is(VERBS) || token.is("first last") || is_adverb)
}

fn words(tokens: Span, is_closed: bool) -> Option<String> {
    let is_plain = (1..=MAX_WORDS).contains(&tokens.len())
        && !(0..tokens.len()).any(|index| is_doubtful(tokens, index, is_closed));
    quoted(tokens).or_else(|| is_plain.then(|| joined(tokens))).filter(|name| !name.trim().is_empty())
}

/// Text to look for. Bare words count only if they start as shown text does: "the error" describes, "Error" quotes.
pub fn text(tokens: Span) -> Option<String> {
    let starts_as_text = tokens.first().is_some_and(|first| {
        !first.text.starts_with(char::is_lowercase) && !first.is("a an no all nothing everything something")
    });
    let is_described = tokens.len() > 1
        && tokens
            .last()
            .is_some_and(|last| last.is("message page error dialog modal popup banner toast spinner form list table"));
    quoted(tokens)
        .filter(|text| !text.trim().is_empty())
        .or_else(|| words(tokens, false).filter(|_| starts_as_text && !is_described))
}

/// What is typed or chosen.
pub fn value(tokens: Span) -> Option<String> {
    const DESCRIPTIONS: &str = "text value name email username password credentials details data address number date today tomorrow \
        yesterday blank empty default gibberish option";
    let nouns = "the_text|the_value|the_word|the_words|the_number|the_string|the_option|the_date|text|value|option";
    let literal = |tokens: Span| {
        quoted(tokens).or_else(|| {
            matches!(tokens, [token] if token.text.starts_with(|c: char| c.is_ascii_digit())).then(|| joined(tokens))
        })
    };
    literal(tokens)
        .or_else(|| literal(after(tokens, nouns)?))
        .or_else(|| read(tokens, "the $ option", |slots| words(slots[0], true)))
        .or_else(|| read(tokens, "$ option", |slots| quoted(slots[0])))
        .or_else(|| {
            words(tokens, false)
                .filter(|_| !tokens.iter().any(|token| token.is(DESCRIPTIONS) && !token.is_capitalized()))
        })
}

/// One item or, joined by commas and "and", several.
pub fn list<T>(tokens: Span, item: impl Fn(Span) -> Option<T>) -> Option<Vec<T>> {
    let tokens = after(tokens, "both").unwrap_or(tokens);
    item(tokens).map(|one| vec![one]).or_else(|| {
        let parts: Vec<Span> = tokens.split(Token::joins).filter(|part| !part.is_empty()).collect();
        // Bare words on both sides of "and" may be one name.
        let are_apart = parts.len() > 1 && parts.iter().all(|part| part.iter().any(Token::is_quoted));
        are_apart.then(|| parts.into_iter().map(&item).collect())?
    })
}

/// The name beside one of `nouns`, and whether it is bare and comes first.
fn beside(tokens: Span, nouns: &str) -> Option<(String, bool)> {
    let tokens = tokens
        .split_first()
        .filter(|(first, _)| first.is("the") || (first.is("a an") && !first.is_capitalized()))
        .map_or(tokens, |(_, rest)| rest);
    let noun_first = || {
        let rest = after(tokens, nouns).filter(|_| !tokens[0].is_capitalized())?;
        after(rest, CALLED).map_or_else(|| text(rest), |name| words(name, true))
    };
    let name_first = || {
        let is_noun =
            |end: &usize| crate::pattern::fits(&tokens[*end..], &format!("{nouns}?")) && !tokens[*end].is_capitalized();
        let name = &tokens[..(1..tokens.len()).find(is_noun)?];
        Some((words(name, true)?, !name[0].is_quoted()))
    };
    noun_first().map(|name| (name, false)).or_else(name_first)
}

/// `inner`, or that in a row: `Delete in the "Lamp" row`.
fn placed(tokens: Span, inner: impl Fn(Span) -> Option<Element>) -> Option<Element> {
    let in_row = |pattern, row: fn(Span) -> Option<String>| {
        read(tokens, pattern, |slots| Some(Element { row: Some(row(slots[1])?), ..inner(slots[0])? }))
    };
    inner(tokens)
        .or_else(|| in_row("$ in|on|for the? $ row", text))
        .or_else(|| in_row("$ in|on the? row for|of|with|containing|named? $", text))
        .or_else(|| in_row("$ next_to|beside|for $", quoted))
}

/// A name with no noun. After "the", bare words in lower case describe, as in "the logo".
fn alone(tokens: Span, may_be_lower: bool) -> Option<Element> {
    const NOUNS: &str = "button link field checkbox box dropdown input row element icon form page tab";
    let name = match tokens {
        [only] if only.is(NOUNS) && !only.is_capitalized() => None,
        [the, rest @ ..] if the.is("the") && !the.is_capitalized() && may_be_lower => {
            alone(rest, true).map(|element| element.name)
        }
        [the, rest @ ..] if the.is("the") => text(rest),
        _ => words(tokens, false),
    };
    name.map(|name| Element { name, ..Element::default() })
}

/// An element whose noun is given: `the "Save" button`.
pub fn with_role(tokens: Span) -> Option<Element> {
    placed(tokens, |tokens| {
        ROLES.iter().find_map(|(nouns, role)| {
            let (name, is_bare) = beside(tokens, nouns)?;
            let is_described = is_bare && role.is_none() && name.starts_with(char::is_lowercase);
            let longer_name = tokens.last().filter(|_| is_bare && !tokens[0].is("the")).map(|_| joined(tokens));
            (!is_described).then_some(Element { name, role: *role, longer_name, row: None })
        })
    })
}

pub fn element(tokens: Span) -> Option<Element> {
    with_role(tokens).or_else(|| placed(tokens, |tokens| alone(tokens, false)))
}

/// A field, with or without one of `nouns`.
pub fn field(tokens: Span, nouns: &str) -> Option<Element> {
    placed(tokens, |tokens| match beside(tokens, nouns) {
        Some((name, _)) => Some(Element { name, ..Element::default() }),
        None => alone(tokens, true),
    })
}

fn single(tokens: Span) -> Option<String> {
    matches!(tokens, [token] if matches!(token.kind, Kind::Word | Kind::Quoted)).then(|| joined(tokens))
}

pub fn url(tokens: Span) -> Option<String> {
    const DOMAINS: [&str; 12] =
        ["com", "org", "net", "io", "dev", "app", "test", "local", "localhost", "example", "edu", "co"];
    let written = single(tokens)?;
    let url = written.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(&written);
    let host = url.split(['/', '?', '#']).next().unwrap_or_default();
    let is_url = ["/", "http://", "https://", "file://", "www.", "{{var."].iter().any(|start| url.starts_with(start))
        || host == "localhost"
        || host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
        || host.rsplit_once('.').is_some_and(|(name, domain)| !name.contains('@') && DOMAINS.contains(&domain));
    is_url.then(|| url.to_owned())
}

/// A URL, perhaps with a noun: `the /items page`.
pub fn page(tokens: Span) -> Option<String> {
    read(tokens, "the? url|page|page_at|path|address|site|site_at|app_at? $ page?", |slots| url(slots[0]))
}

pub fn file(tokens: Span) -> Option<String> {
    let has_extension = |path: &String| {
        path.rsplit_once('.').is_some_and(|(_, end)| !end.is_empty() && end.chars().all(char::is_alphanumeric))
    };
    read(tokens, "the|a? file|files|image|photo|document? named|called? $ file?", |slots| {
        single(slots[0]).filter(has_extension)
    })
}

/// Whether a label says that what goes into its field must not be shown.
pub fn is_secret(label: &str) -> bool {
    let label = label.to_lowercase();
    ["password", "passphrase", "passcode", "passwd", "pwd"].iter().any(|word| label.contains(word))
        || label
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| ["pass", "pw", "pin", "secret", "token"].contains(&word))
}
