//! What may stand in a rule's slot. A quotation is taken as it is, and bare words only where they are plain.

use crate::{
    Element,
    bare::{Room, is_plain, is_sentence},
    pattern::{Span, after, read},
    tokens::{Kind, Token},
};

pub const FIELD_NOUNS: &str =
    "field|input|box|textbox|text_box|text_field|input_field|input_box|textarea|text_area|bar|form_field";
pub const LIST_NOUNS: &str = "dropdown|drop-down|drop_down|dropdown_menu|dropdown_list|drop-down_list|drop-down_menu|select|select_box|\
    list|menu|combobox|combo_box|listbox|picker|selector|field|options|radio_group|group";
pub const FILE_NOUNS: &str =
    "field|input|file_input|file_field|upload_field|upload_input|file_picker|upload|uploader|button";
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

fn words(tokens: Span, room: Room) -> Option<String> {
    quoted(tokens).or_else(|| is_plain(tokens, room).then(|| joined(tokens))).filter(|name| !name.trim().is_empty())
}

/// Such as `42`, `cat.jpg` or `al@example.com`.
pub fn is_literal(tokens: Span) -> bool {
    matches!(tokens, [token] if token.is_quoted() || token.text.contains(|c: char| c.is_ascii_digit() || "@./_{".contains(c)))
}

/// Text to look for. Bare words count only if they start as shown text does: "the error" describes, "Error" quotes.
pub fn text_in(tokens: Span, room: Room) -> Option<String> {
    const THINGS: &str = "message page error errors dialog modal popup banner toast spinner form list table";
    let (first, last) = (tokens.first()?, tokens.last()?);
    let starts_as_text = !first.text.starts_with(char::is_lowercase) && !first.is("a an nothing everything something");
    let is_described = tokens.len() > 1 && last.is(THINGS) && !last.is_capitalized() && !is_sentence(tokens);
    // In "Lamp to appear", the "to" is grammar.
    words(tokens, room).filter(|_| is_literal(tokens) || (starts_as_text && !is_described && !last.is("to")))
}

pub fn text(tokens: Span) -> Option<String> {
    text_in(tokens, Room::Label)
}

fn value_in(tokens: Span, room: Room) -> Option<String> {
    const DESCRIPTIONS: &str = "text value name email username password credentials details data address number date today tomorrow \
        yesterday blank empty default gibberish option file";
    let nouns = "the_text|the_value|the_word|the_words|the_number|the_string|the_option|the_date|text|value|option";
    let is_described =
        tokens.iter().any(|token| token.is(DESCRIPTIONS) && !token.is_capitalized()) && !tokens[0].is_capitalized();
    quoted(tokens)
        .or_else(|| {
            after(tokens, nouns)
                .filter(|_| !tokens[0].is_capitalized())
                .and_then(|rest| quoted(rest).or_else(|| text_in(rest, room)))
        })
        .or_else(|| read(tokens, "the $ option", |slots| words(slots[0], Room::Closed)))
        .or_else(|| read(tokens, "$ option", |slots| text_in(slots[0], room)))
        .or_else(|| words(tokens, room).filter(|_| !is_described))
}

/// What is typed.
pub fn value(tokens: Span) -> Option<String> {
    value_in(tokens, Room::Value)
}

/// What is typed, where "into" marks its end.
pub fn closed_value(tokens: Span) -> Option<String> {
    value_in(tokens, Room::Closed).filter(|_| !tokens.iter().any(Token::joins))
}

/// What is chosen from a list.
pub fn option(tokens: Span) -> Option<String> {
    value_in(tokens, Room::Phrase)
}

/// One item or, joined by commas and "and", several.
pub fn list<T>(tokens: Span, item: impl Fn(Span) -> Option<T>) -> Option<Vec<T>> {
    let tokens = after(tokens, "both").unwrap_or(tokens);
    item(tokens).map(|one| vec![one]).or_else(|| {
        let parts: Vec<Span> = tokens.split(Token::joins).filter(|part| !part.is_empty()).collect();
        // Bare words on both sides of "and" may be one name.
        let are_apart = parts.len() > 1
            && parts.iter().all(|part| part.iter().any(Token::is_quoted) && (part[0].is_quoted() || part[0].is("the")));
        are_apart.then(|| parts.into_iter().map(&item).collect())?
    })
}

/// The name beside one of `nouns`, and whether it is bare and comes first.
fn beside(tokens: Span, nouns: &str) -> Option<(String, bool)> {
    let tokens = tokens
        .split_first()
        .filter(|(first, _)| first.is("the") || (first.is("a an your") && !first.is_capitalized()))
        .map_or(tokens, |(_, rest)| rest);
    let noun_first = || {
        let rest = after(tokens, nouns).filter(|_| !tokens[0].is_capitalized())?;
        after(rest, CALLED).map_or_else(|| text(rest), |name| words(name, Room::Closed))
    };
    let name_first = || {
        let is_noun =
            |end: &usize| crate::pattern::fits(&tokens[*end..], &format!("{nouns}?")) && !tokens[*end].is_capitalized();
        let name = &tokens[..(1..tokens.len()).find(is_noun)?];
        Some((words(name, Room::Closed)?, !name[0].is_quoted()))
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
        _ => words(tokens, Room::Label),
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
