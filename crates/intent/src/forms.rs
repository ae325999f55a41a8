//! The acts on a form's fields, from the slots of a rule.

use crate::{
    Act, Element, locations, login,
    names::{self, FIELD_NOUNS, FILE_NOUNS, LIST_NOUNS, list, value},
    pattern::{Span, fits, read},
    tokens::Token,
};

fn one(act: Act) -> Option<Vec<Act>> {
    Some(vec![act])
}

/// A checkbox, a switch or a radio.
pub fn checkable(tokens: Span) -> Option<Element> {
    let is_described = |field: &Element| {
        tokens[0].is("the")
            && field.name.starts_with(char::is_lowercase)
            && !tokens.iter().any(|token| token.is_quoted() || token.is("box"))
    };
    let field = match names::with_role(tokens) {
        Some(element) => {
            Some(element).filter(|element| matches!(element.role, Some("checkbox" | "radio" | "option")))?
        }
        None => read(tokens, "the? box|checkbox for|next_to|beside $", |s| names::field(s[0], "box"))
            .or_else(|| names::field(tokens, "box").filter(|field| !is_described(field)))?,
    };
    Some(Element { role: Some(if field.role == Some("radio") { "radio" } else { "checkbox" }), ..field })
}

pub fn check(tokens: Span, checked: bool) -> Option<Vec<Act>> {
    let act = |tokens: Span| Some(Act::Check { field: checkable(tokens)?, checked });
    // The plural shows that "and" joins two names, if there is only one "and".
    let pair = |s: &[Span]| {
        let is_name = |name: &Span| (name[0].is_quoted() || name[0].is_capitalized()) && !name.iter().any(Token::joins);
        s.iter().all(is_name).then(|| s.iter().map(|name| act(name)).collect())?
    };
    list(tokens, act)
        .or_else(|| read(tokens, "both? the? $ and $ checkboxes|boxes|check_boxes", pair))
        .or_else(|| read(tokens, "both? the? checkboxes|boxes|check_boxes for? $ and $", pair))
}

/// For verbs that mean other things too, such as "select" and "enable".
pub fn check_by_noun(tokens: Span, checked: bool) -> Option<Vec<Act>> {
    names::with_role(tokens).filter(|element| matches!(element.role, Some("checkbox" | "radio")))?;
    check(tokens, checked)
}

pub fn fill(field: Span, text: String, act: fn(Element, String) -> Act) -> Option<Vec<Act>> {
    let field = names::field(field, FIELD_NOUNS)?;
    if names::is_secret(&field.name) && !text.is_empty() {
        return one(Act::TypePassword { field, password: login::password(text)? });
    }
    one(act(field, text))
}

pub fn typed(field: Span, text: Span) -> Option<Vec<Act>> {
    // In "for Fuel type choose Electric", the "type" is a part of the name.
    if text[0].is("choose select pick enter type put write upload") && !text[0].is_capitalized() && text.len() > 1 {
        return None;
    }
    fill(field, value(text)?, |field, text| Act::Type { field, text })
}

pub fn set(field: Span, text: Span) -> Option<Vec<Act>> {
    if fits(field, "$ dropdown|drop-down|select|list|menu|picker|selector") {
        return select(field, text);
    }
    fill(field, value(text)?, |field, value| Act::Set { field, value })
}

pub fn select(field: Span, options: Span) -> Option<Vec<Act>> {
    one(Act::Select { field: names::field(field, LIST_NOUNS)?, options: list(options, names::option)? })
}

/// The field and the value of `"Bob" as Name` or of `Name as "Bob"`, where the words show which is which.
pub fn around_as<'a>(left: Span<'a>, right: Span<'a>) -> Option<(Span<'a>, Span<'a>)> {
    let is_field = |side: Span| side[0].is("the your") && value(side).is_none();
    match (names::is_literal(left) || is_field(right), names::is_literal(right) || is_field(left)) {
        (true, false) => Some((right, left)),
        (false, true) => Some((left, right)),
        _ => None,
    }
}

pub fn upload(field: Option<Span>, files: Span) -> Option<Vec<Act>> {
    let field = match field {
        Some(field) if fits(field, "the? file_input|file_field|upload_field") => None,
        Some(field) => Some(names::field(field, FILE_NOUNS)?),
        None => None,
    };
    let paths =
        files.split(Token::joins).filter(|part| !part.is_empty()).map(locations::file).collect::<Option<Vec<_>>>()?;
    (!paths.is_empty()).then(|| vec![Act::Upload { field, paths }])
}
