//! What can be said to be so: the rules of `verify`, and of `wait until`.

use crate::{
    Claim, Element,
    bare::Room,
    names::{self, FIELD_NOUNS, list, quoted},
    pattern::{Rule, Span, first, fits, read},
};

const IS: &str = "is|are|should_be|must_be|to_be|becomes|become|to_become|gets|will_be|remains|stays|has_been";
const IS_NOT: &str = "is_not|are_not|isn't|aren't|should_not_be|shouldn't_be|must_not_be|not_to_be|to_not_be|is_no_longer|\
    are_no_longer|should_no_longer_be|to_no_longer_be";
const DOES: &str = "should|must|to|will|does|can|should_now|should_still";
const DOES_NOT: &str = "does_not|doesn't|do_not|don't|should_not|shouldn't|must_not|not_to|to_not|no_longer|should_no_longer|\
    cannot|can't|can_no_longer|not";
const SHOWN: &str = "visible|shown|displayed|present|there|showing|seen|rendered|on_the_page|on_screen|on_the_screen";
const APPEARS: &str = "appear|appears|show|shows|show_up|shows_up|exist|exists|displays|has_appeared|pops_up|come_up|comes_up|pop_up|load|loads|turn_up|turns_up";
const GOES: &str = "disappear|disappears|vanish|vanishes|go_away|goes_away|has_disappeared|has_gone|clear|clears";
const HOLDS: &str = "show|shows|contain|contains|has|have|display|displays|say|says|include|includes|reads|mentions";
const HERE: &str =
    "anywhere|somewhere? on_the_page|on_page|on_screen|on_the_screen|in_the_page? anymore|any_more|any_longer|now?";

/// Text, or an element whose noun is given.
fn subject(tokens: Span, visible: bool) -> Option<Claim> {
    const KINDS: &str = "success|error|confirmation|warning|validation|welcome|status";
    const NOUNS: &str =
        "text|message|error|word|words|phrase|string|notification|toast|alert|banner|confirmation|warning|notice";
    let said = format!("the|a|an? {KINDS}? {NOUNS}? saying|reading|that_says|:? $ {KINDS}? {NOUNS}?");
    match read(tokens, &said, |slots| quoted(slots[0])).filter(|text| !text.trim().is_empty()) {
        Some(text) => Some(Claim::Text { text, visible }),
        None => match names::with_role(tokens) {
            // "The error heading" is absent from any page, whatever its headings say.
            Some(element)
                if !visible
                    && element.name.starts_with(char::is_lowercase)
                    && !tokens.iter().any(|token| token.is_quoted()) =>
            {
                None
            }
            Some(element) => Some(Claim::Element { element, visible }),
            None => {
                let room = if visible { Room::Phrase } else { Room::Absent };
                // "Error message" says what kind of message it is, and "Order placed message" what it reads.
                let noted = |slots: &[Span]| {
                    names::text_in(slots[0], room).filter(|_| !fits(slots[0], KINDS) && (visible || slots[0].len() > 1))
                };
                let text = read(tokens, "the? text|message|word|words $", |slots| {
                    noted(slots).filter(|_| !tokens[0].is_capitalized())
                })
                .or_else(|| read(tokens, "the? $ message|text|toast|notification|banner", noted))
                .or_else(|| names::text_in(tokens, room));
                text.map(|text| Claim::Text { text, visible })
            }
        },
    }
}

pub fn subjects(tokens: Span, visible: bool) -> Option<Vec<Claim>> {
    list(tokens, |tokens| subject(tokens, visible))
}

fn sight(tokens: Span) -> Option<Vec<Claim>> {
    let patterns = [
        (format!("$ {IS} now|still|also? {SHOWN}"), true),
        (format!("$ {IS_NOT} {SHOWN}"), false),
        (format!("$ {IS} now? gone|hidden|absent|invisible|missing|removed from_the_page?"), false),
        (format!("$ {DOES}? {APPEARS}"), true),
        (format!("$ {DOES_NOT} {APPEARS}"), false),
        (format!("$ {DOES}? {GOES} from_the_page?"), false),
        (format!("the? page|screen|it|site|app {DOES}? now|still? {HOLDS} $"), true),
        (format!("the? page|screen|it {DOES_NOT} {HOLDS} $"), false),
        (
            format!(
                "i|we|you|the_user|user|they? {DOES}? now|still|also? be_able_to|is_able_to|are_able_to|am_able_to? see|sees|get|gets $"
            ),
            true,
        ),
        (format!("i|we|you|the_user|user|they? {DOES_NOT} see|sees $"), false),
        (format!("there {IS} $"), true),
        ("there's $".to_owned(), true),
        ("there's no $".to_owned(), false),
        ("the? presence of $".to_owned(), true),
        ("the? absence of $".to_owned(), false),
        (format!("there {IS_NOT} any? $"), false),
        (format!("no $ {APPEARS}"), false),
        (format!("$ {IS} nowhere to_be_seen|to_be_found?"), false),
        ("$ can|should be seen|found".to_owned(), true),
        (format!("there {IS} no $"), false),
        (format!("no $ {IS} {SHOWN}"), false),
    ];
    // With "are", a bare "and" joins two texts and a "No" denies, so neither is a part of one text.
    if !tokens.iter().any(|token| token.is_quoted())
        && tokens.iter().any(|token| token.is("are appear exist"))
        && tokens.iter().any(|token| token.is("and no"))
    {
        return None;
    }
    let plain = patterns.iter().find_map(|(pattern, visible)| {
        read(tokens, &format!("{pattern} {HERE}"), |slots| subjects(slots[0], *visible))
    });
    plain.or_else(|| read(tokens, "$ visible|shown|displayed|present", |slots| subjects(slots[0], true))).or_else(
        || {
            read(tokens, "$ not_visible|not_shown|not_displayed|not_present|gone|absent", |slots| {
                subjects(slots[0], false)
            })
        },
    )
}

fn state(tokens: Span) -> Option<Claim> {
    let checked = |tokens: Span, checked| Some(Claim::Checked { field: crate::grammar::checkable(tokens)?, checked });
    let enabled = |tokens: Span, enabled| Some(Claim::Enabled { element: names::element(tokens)?, enabled });
    [(IS, true), (IS_NOT, false)].into_iter().find_map(|(is, holds)| {
        let said = |words: &str, claim: &dyn Fn(Span) -> Option<Claim>| {
            read(tokens, &format!("$ {is} now|still? {words}"), |slots| claim(slots[0]))
        };
        said("checked|ticked", &|subject| checked(subject, holds))
            .or_else(|| said("unchecked|unticked", &|subject| checked(subject, !holds)))
            .or_else(|| said("enabled", &|subject| enabled(subject, holds)))
            .or_else(|| said("disabled", &|subject| enabled(subject, !holds)))
    })
}

/// A field that its noun shows to be one, and whose value may be shown.
fn named_field(tokens: Span) -> Option<Element> {
    fits(tokens, &format!("$ {FIELD_NOUNS}")).then(|| open_field(tokens))?
}

fn open_field(tokens: Span) -> Option<Element> {
    names::field(tokens, FIELD_NOUNS).filter(|field| !names::is_secret(&field.name))
}

const OF_PAGE: [Rule<Claim>; 8] = [
    (
        "the? current|page? url|path|address is|equals|should_be|to_be|should_equal|to_equal|becomes|changes_to|to_change_to now? $",
        |s| Some(Claim::Url { url: names::url(s[0])?, is_part: false }),
    ),
    (
        "the? current|page? url|address contains|includes|has|should_contain|should_include|to_contain|to_include $",
        |s| {
            Some(Claim::Url {
                url: quoted(s[0]).or_else(|| names::url(s[0])).filter(|url| !url.is_empty())?,
                is_part: true,
            })
        },
    ),
    (
        "i|we|you|the_user|user|i'm|we're|you're? am|are|is|should_be|to_be|get? now|still? on|at|redirected_to|taken_to|land_on|lands_on|should_land_on|end_up_on $",
        |s| Some(Claim::Url { url: names::page(s[0])?, is_part: false }),
    ),
    ("the? page|page's|document|tab? title is|equals|reads|should_be|to_be|should_equal|should_read $", |s| {
        Some(Claim::Title { title: names::text(s[0])?, is_part: false })
    }),
    (
        "the? page|page's|document|tab? title contains|includes|should_contain|should_include|to_contain|to_include $",
        |s| Some(Claim::Title { title: names::text(s[0])?, is_part: true }),
    ),
    ("$ has|should_have|to_have the? value $", |s| {
        Some(Claim::Value { field: open_field(s[0])?, value: names::value(s[1])? })
    }),
    ("the? value of $ is|equals|should_be|to_be $", |s| {
        Some(Claim::Value { field: open_field(s[0])?, value: names::value(s[1])? })
    }),
    ("$ is|should_be|to_be empty|blank", |s| Some(Claim::Value { field: named_field(s[0])?, value: String::new() })),
];

/// A whole statement, such as `"Lamp" is visible`.
pub fn statement(tokens: Span) -> Option<Vec<Claim>> {
    first(tokens, &OF_PAGE).or_else(|| state(tokens)).map(|claim| vec![claim]).or_else(|| sight(tokens))
}
