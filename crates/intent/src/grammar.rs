//! The rules for one clause.

use crate::{
    Act, Claim, Click, Element, Wait, claims,
    keys::key,
    login,
    names::{self, FIELD_NOUNS, FILE_NOUNS, LIST_NOUNS, element, list, quoted, value},
    pattern::{Rule, Span, after, first, fits, read},
    tokens::Token,
};
use std::time::Duration;

pub const CHECKS: &str =
    "verify|expect|assert|ensure|make_sure|validate|check|confirm|observe|check_to_see|double-check|look_for|test";
/// The verbs that a later clause may leave out: `type "a" into Name and "b" into Tag`.
pub const CARRIED: &str = "type|enter|input|put|write|fill|fill_in|fill_out|set|select|choose|pick|click|click_on|tap|press|hit|check|\
    tick|uncheck|untick|upload|attach|verify|expect|assert|ensure|make_sure|validate|confirm";

fn one(act: Act) -> Option<Vec<Act>> {
    Some(vec![act])
}

fn click(tokens: Span, how: Click) -> Option<Vec<Act>> {
    list(tokens, |tokens| Some(Act::Click { element: element(tokens)?, how }))
}

fn click_a(tokens: Span, roles: &[Option<&str>]) -> Option<Vec<Act>> {
    one(Act::Click {
        element: names::with_role(tokens).filter(|element| roles.contains(&element.role))?,
        how: Click::Single,
    })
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

fn check(tokens: Span, checked: bool) -> Option<Vec<Act>> {
    list(tokens, |tokens| Some(Act::Check { field: checkable(tokens)?, checked }))
}

/// For verbs that mean other things too, such as "select" and "enable".
fn check_by_noun(tokens: Span, checked: bool) -> Option<Vec<Act>> {
    names::with_role(tokens).filter(|element| matches!(element.role, Some("checkbox" | "radio")))?;
    check(tokens, checked)
}

fn fill(field: Span, text: String, act: fn(Element, String) -> Act) -> Option<Vec<Act>> {
    let field = names::field(field, FIELD_NOUNS)?;
    if names::is_secret(&field.name) && !text.is_empty() {
        return one(Act::TypePassword { field, password: login::password(text)? });
    }
    one(act(field, text))
}

fn typed(field: Span, text: Span) -> Option<Vec<Act>> {
    fill(field, value(text)?, |field, text| Act::Type { field, text })
}

fn set(field: Span, text: Span) -> Option<Vec<Act>> {
    if fits(field, "$ dropdown|drop-down|select|list|menu|picker|selector") {
        return select(field, text);
    }
    fill(field, value(text)?, |field, value| Act::Set { field, value })
}

fn select(field: Span, options: Span) -> Option<Vec<Act>> {
    one(Act::Select { field: names::field(field, LIST_NOUNS)?, options: list(options, names::option)? })
}

/// The field and the value of `"Bob" as Name` or of `Name as "Bob"`, where the words show which is which.
fn around_as<'a>(left: Span<'a>, right: Span<'a>) -> Option<(Span<'a>, Span<'a>)> {
    let is_field = |side: Span| side[0].is("the your") && value(side).is_none();
    match (names::is_literal(left) || is_field(right), names::is_literal(right) || is_field(left)) {
        (true, false) => Some((right, left)),
        (false, true) => Some((left, right)),
        _ => None,
    }
}

fn upload(field: Option<Span>, files: Span) -> Option<Vec<Act>> {
    let field = match field {
        Some(field) if fits(field, "the? file_input|file_field|upload_field") => None,
        Some(field) => Some(names::field(field, FILE_NOUNS)?),
        None => None,
    };
    let paths =
        files.split(Token::joins).filter(|part| !part.is_empty()).map(names::file).collect::<Option<Vec<_>>>()?;
    (!paths.is_empty()).then(|| vec![Act::Upload { field, paths }])
}

fn duration(tokens: Span) -> Option<Duration> {
    const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let (amount, unit) = match tokens {
        [both] => both.word.split_at(both.word.find(char::is_alphabetic)?),
        [amount, unit] => (amount.word.as_str(), unit.word.as_str()),
        [half, a, unit] if half.is("half") && a.is("a") => ("0.5", unit.word.as_str()),
        _ => return None,
    };
    let spelled = (1..).zip(NUMBERS).find(|(_, word)| *word == amount).map(|(number, _)| f64::from(number));
    let amount = if amount == "a" { 1.0 } else { spelled.or_else(|| amount.parse().ok())? };
    let seconds = match unit {
        "ms" | "millisecond" | "milliseconds" => amount / 1000.0,
        "s" | "sec" | "secs" | "second" | "seconds" => amount,
        "min" | "mins" | "minute" | "minutes" => amount * 60.0,
        _ => return None,
    };
    Duration::try_from_secs_f64(seconds).ok()
}

fn awaited(claims: Vec<Claim>) -> Vec<Act> {
    let wait = |claim| match claim {
        Claim::Text { text, visible: true } => Act::Wait(Wait::Text(text)),
        Claim::Text { text, visible: false } => Act::Wait(Wait::TextGone(text)),
        other => Act::Verify(other),
    };
    claims.into_iter().map(wait).collect()
}

fn screenshot(tokens: Span) -> Option<Vec<Act>> {
    const SHOT: &str = "take|capture|grab|get|save|snap|make|takes? a|the? full-page|full_page|fullpage|full|final|quick|page|another? \
        screenshot|screen_shot|screengrab|screen_grab|screencap|screen_capture of? the? whole|full|entire|current? page|screen|result|results?";
    let full_page = tokens.iter().any(|token| token.is("full-page fullpage full whole entire"));
    let named = |s: &[Span]| quoted(s[0]).or_else(|| names::file(s[0])).map(Some);
    let filename = read(tokens, SHOT, |_| Some(None))
        .or_else(|| {
            read(
                tokens,
                "capture|snap|grab|screenshot|take_a_picture_of|take_a_snapshot_of the_screen|the_page|screen|it",
                |_| Some(None),
            )
        })
        .or_else(|| {
            read(tokens, &format!("{SHOT} named|called|as|to|and_save_it_as|and_name_it|and_call_it $"), named)
        })?;
    one(Act::Screenshot { full_page, filename })
}

/// Whether "press" may mean the keyboard here, as in "press Delete" and "press Tab Tab".
fn may_be_keys(tokens: Span) -> bool {
    let is_key = |token: &Token| key(std::slice::from_ref(token)).is_some() || token.is("ctrl control shift alt cmd");
    names::with_role(tokens).is_none()
        && (key(tokens).is_some() || tokens.iter().all(|token| is_key(token) || token.joins()))
}

const RULES: &[Rule<Vec<Act>>] = &[
    ("go|navigate|nav|browse|head|return|proceed|jump|get back|over|straight? to $", |s| {
        one(Act::Go { url: names::page(s[0])? })
    }),
    ("open|open_up|visit|load|goto|go|navigate|browse|launch|access|start_at|start_on|start_from|begin_at $", |s| {
        one(Act::Go { url: names::page(s[0])? })
    }),
    ("go|navigate back a_page|one_page|to_the_previous_page?", |_| one(Act::Back)),
    ("go|navigate forward a_page|one_page?", |_| one(Act::Forward)),
    ("reload|refresh the? current? page|browser|tab?", |_| one(Act::Reload)),
    ("submit the_form|form|it?", |_| one(Act::Submit)),
    ("accept|confirm the? confirmation|confirm|browser? dialog|alert", |_| one(Act::Dialog { accept: true })),
    ("dismiss|cancel the? confirmation|confirm|browser? dialog|alert", |_| one(Act::Dialog { accept: false })),
    ("double-click|double_click|doubleclick|double_clicks|dblclick on? $", |s| click(s[0], Click::Double)),
    ("right-click|right_click|rightclick|right_clicks on? $", |s| click(s[0], Click::Right)),
    ("press|hit|tap|push|type|send the? $ key|keys on_the_keyboard?", |s| one(Act::Press { key: key(s[0])?.name })),
    ("press|hit the? key $", |s| one(Act::Press { key: key(s[0])?.name })),
    ("press|hit the? $ on_the_keyboard?", |s| {
        one(Act::Press { key: key(s[0]).filter(|key| !key.may_be_button)?.name })
    }),
    ("press|hit|push on? $", |s| click(s[0], Click::Single).filter(|_| !may_be_keys(s[0]))),
    ("click|tap|left-click on? $", |s| click(s[0], Click::Single)),
    ("open|use|click $ and|to select|choose|pick $", |s| {
        fits(s[0], "$ dropdown|drop-down").then(|| select(s[0], s[1]))?
    }),
    ("follow $", |s| quoted(s[0]).and_then(|_| click(s[0], Click::Single))),
    ("follow $", |s| click_a(s[0], &[Some("link")])),
    ("open|expand|select|choose|switch_to|go_to $", |s| click_a(s[0], &[Some("tab"), Some("menuitem"), Some("link")])),
    ("open|expand $", |s| click_a(s[0], &[None]).filter(|_| s[0].iter().any(|token| token.is("menu dropdown")))),
    (
        "hover|mouse_over|mouseover|point_at|move_the_mouse|move_the_cursor|move_the_pointer|move_mouse|put_the_mouse|rest_the_mouse|put_the_cursor|point_to the_mouse|the_cursor|your_mouse|your_cursor? over|on|to|onto? $",
        |s| one(Act::Hover { element: element(s[0])? }),
    ),
    ("type|enter|input|put|write|insert|paste|key|fill in? $ into|in|in_to|inside|for|to|on|under $", |s| {
        typed(s[1], s[0])
    }),
    ("type|enter|input|put|write|fill|use|provide|give in? $ as $", |s| {
        around_as(s[0], s[1]).and_then(|(field, text)| typed(field, text))
    }),
    ("type|enter $ into $", |s| fill(s[1], names::closed_value(s[0])?, |field, text| Act::Type { field, text })),
    ("replace|overwrite the_text_in|the_value_in|the_value_of|the_contents_of $ with $", |s| typed(s[0], s[1])),
    ("fill|populate|complete|enter in|out? $ with|:|= $", |s| typed(s[0], s[1])),
    ("in|into|for|under $ ,? type|type_in|enter|input|put|write|fill_in|paste $", |s| typed(s[0], s[1])),
    ("enter|type|fill_in|input $ $", |s| {
        quoted(s[1])
            .filter(|_| !s[0].iter().any(|token| token.is_quoted() || token.is("text value word words string")))
            .and_then(|_| typed(s[0], s[1]))
    }),
    ("set|change|update|switch the_value_of? $ to|= $", |s| set(s[0], s[1])),
    ("clear|empty|clear_out $", |s| {
        // "Clear filters" and "empty the cart" are no fields.
        (quoted(s[0]).is_some() || fits(s[0], &format!("$ {FIELD_NOUNS}"))).then_some(())?;
        fill(s[0], String::new(), |field, text| Act::Type { field, text })
    }),
    ("select|choose|pick|mark $", |s| check_by_noun(s[0], true)),
    ("deselect|unselect|clear $", |s| check_by_noun(s[0], false)),
    ("enable|turn_on|switch_on|toggle_on $", |s| check(s[0], true)),
    ("disable|turn_off|switch_off|toggle_off $", |s| check(s[0], false)),
    ("turn|switch|toggle $ on", |s| check(s[0], true)),
    ("turn|switch|toggle $ off", |s| check(s[0], false)),
    ("choose|select|pick|add the_file|file $ to|in|as|for $", |s| upload(Some(s[1]), s[0])),
    ("in|for|under $ ,? upload|attach $", |s| upload(Some(s[0]), s[1])),
    ("upload|attach $ to|into|in|as|for|via|using|through|on $", |s| upload(Some(s[1]), s[0])),
    ("upload|attach $", |s| upload(None, s[0])),
    ("select|choose|pick $ from|in|for|under|on $", |s| select(s[1], s[0])),
    ("select|choose|pick $ as $", |s| around_as(s[0], s[1]).and_then(|(field, option)| select(field, option))),
    ("select|choose|pick $ :|= $", |s| select(s[0], s[1])),
    ("in|from|for|under $ ,? select|choose|pick $", |s| select(s[0], s[1])),
    ("wait|pause|sleep|hold_on|give_it for|another? $", |s| one(Act::Wait(Wait::Time(duration(s[0])?)))),
    ("wait for|until|till|til|to_see $", |s| {
        claims::statement(s[0]).or_else(|| claims::subjects(s[0], true)).map(awaited)
    }),
    ("check|tick|check_off|tick_off $", |s| check(s[0], true).filter(|_| !s[0][0].is("out off"))),
    ("uncheck|untick|un-check $", |s| check(s[0], false)),
    ("mark $ as? checked|ticked", |s| check(s[0], true)),
];

fn verified(tokens: Span) -> Option<Vec<Claim>> {
    let Some(rest) = after(tokens, CHECKS) else {
        // At the start of a sentence, a capital does not make "No" a part of a text.
        return claims::statement(tokens).filter(|_| !tokens[0].is("no") || tokens.iter().any(Token::is_quoted));
    };
    let rest = after(rest, "that|:|if|whether").unwrap_or(rest);
    // `check "Gift"` ticks a box, and `confirm "Delete"` may press a button.
    let subject = if after(tokens, "check|confirm|test").is_some() { after(rest, "for") } else { Some(rest) };
    claims::statement(rest)
        .or_else(|| claims::subjects(subject?, true))
        .or_else(|| claims::subjects(after(rest, "no")?, false))
}

/// What a clause does, if it is no login.
pub fn acts(tokens: Span) -> Option<Vec<Act>> {
    let checks = || verified(tokens).map(|claims| claims.into_iter().map(Act::Verify).collect());
    // `check "Lamp" appears` is a statement first.
    if after(tokens, CHECKS).is_some() {
        return checks().or_else(|| first(tokens, RULES));
    }
    first(tokens, RULES).or_else(|| screenshot(tokens)).or_else(|| checks().filter(|_| !is_led_by_verb(tokens)))
}

/// Whether the tokens start as an order does.
pub fn is_led_by_verb(tokens: Span) -> bool {
    let verbs =
        RULES.iter().filter_map(|(pattern, _)| pattern.split(' ').next()).filter(|verbs| !verbs.starts_with("in|"));
    verbs.chain([CHECKS, login::VERBS, "take|screenshot|scroll|drag|close"]).any(|verbs| after(tokens, verbs).is_some())
}
