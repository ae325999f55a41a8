//! What can be said to be so: the rules of `verify`, and of `wait until`.

use crate::{
    Claim, Element,
    bare::{self, Room},
    locations,
    names::{self, FIELD_NOUNS, list, quoted},
    pattern::{Rule, Span, first, fits, read},
};

const IS: &str = "is|are|should_be|should_now_be|should_still_be|should_then_be|should_also_be|should_become|\
    has_to_be|have_to_be|ought_to_be|is_expected_to_be|needs_to_be|must_be|to_be|becomes|become|to_become|gets|\
    will_be|remains|stays|has_been";
const IS_NOT: &str = "is_not|are_not|isn't|aren't|should_not_be|shouldn't_be|must_not_be|not_to_be|to_not_be|\
    is_no_longer|is_no_more|is_now_not|is_still_not|are_no_longer|should_no_longer_be|to_no_longer_be";
const DOES: &str = "should|must|to|will|does|can|should_now|should_still|should_then|should_also|has_to|needs_to|\
    ought_to|is_expected_to";
const DOES_NOT: &str = "never|should_never|must_never|does_not|doesn't|do_not|don't|should_not|shouldn't|must_not|\
    not_to|to_not|no_longer|\
    should_no_longer|cannot|can't|can_no_longer|not|can_not|won't|will_not|did_not|didn't|mustn't|must_no_longer|\
    to_no_longer";
const SHOWN: &str = "visible|shown|displayed|present|there|viewable|visibly_shown|clearly_visible|on_display|\
    to_be_seen|\
    written|printed|mentioned|presented|showing|appearing|coming|coming_up|showing_up|\
    displaying|being_shown|being_displayed|in_view|listed|found|seen|rendered|on_the_page|on_screen|on_the_screen|\
    on_page|in_the_page|anywhere_on_the_page|somewhere_on_the_page";
const APPEARS: &str = "appear|appears|show|shows|show_up|shows_up|exist|exists|displays|has_appeared|\
    have_appeared|appeared|display|has_loaded|renders|render|pops_up|come_up|comes_up|pop_up|load|loads|turn_up|\
    turns_up";
const GOES: &str = "disappear|disappears|vanish|vanishes|go_away|goes_away|has_disappeared|has_gone|has_gone_away|\
    has_vanished|have_disappeared|disappeared|go|goes|clear|clears";
const HOLDS: &str = "show|shows|contain|contains|has|have|display|displays|say|says|include|includes|reads|mentions";
pub const HERE: &str = "anywhere|somewhere? on_the_page|on_page|on_screen|on_the_screen|in_the_page|on_this_page|\
    on_the_site|in_the_ui|on_the_webpage|on_the_web_page|on_the_current_page|onscreen|on-screen|at_all|\
    to_the_user|for_the_user? anymore|any_more|any_longer|now|too|as_well|again|instead?";

/// Text, or an element whose noun is given.
fn subject(tokens: Span, visible: bool) -> Option<Claim> {
    const KINDS: &str = "success|error|confirmation|warning|validation|welcome|status";
    const NOUNS: &str = "text|message|error|word|words|phrase|string|notification|toast|alert|banner|confirmation|\
        warning|notice|tooltip|hint|badge|popup|status|note|caption|line|sentence|msg|snackbar|spinner|indicator|\
        loader|overlay";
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
            Some(Element { name, role: None, longer_name: None, row: None }) if fits(tokens, "the? text $") => {
                Some(Claim::Text { text: name, visible })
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
                .or_else(|| read(tokens, "the|a|an $ message|text|toast|notification|banner|tooltip", noted))
                // "The login error" says which error, and not what it reads.
                .or_else(|| {
                    read(tokens, "the|a|an $ error|warning|alert|notice", |slots| {
                        noted(slots).filter(|_| slots[0].len() > 1)
                    })
                })
                // "Send message" may be the whole text.
                .or_else(|| {
                    read(tokens, "$ message|text|toast|notification|banner", |slots| {
                        noted(slots).filter(|_| {
                            slots[0].last().is_some_and(|last| last.word.ends_with("ed"))
                                || (slots[0].len() > 1 && !bare::is_order(slots[0]))
                        })
                    })
                })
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
        (
            format!(
                "$ {IS} now? gone|hidden|absent|invisible|missing|removed|dismissed from_the_page|from_the_screen|\
                    from_view?"
            ),
            false,
        ),
        (format!("$ {DOES}? {APPEARS}"), true),
        (format!("$ {DOES_NOT} {APPEARS}"), false),
        (format!("$ {DOES}? {GOES} from_the_page|from_the_screen|from_view?"), false),
        (format!("the? page|screen|it|site|app {DOES}? now|still? {HOLDS} $"), true),
        (format!("the? page|screen|it {DOES_NOT} {HOLDS} $"), false),
        (
            format!(
                "i|we|you|the_user|user|they|he|she|the_tester|tester|the_customer|customer|the_visitor|visitor|\
                 you'll|i'll|we'll? {DOES}? now|still|also|then? be_able_to|is_able_to|are_able_to|am_able_to? \
                 see|sees|get|gets $"
            ),
            true,
        ),
        (format!("i|we|you|the_user|user|they? {DOES_NOT} be_able_to? see|sees|find|get $"), false),
        (format!("the? page|screen|it {DOES}? {HOLDS} no $"), false),
        (format!("i|we|you|the_user|user|they? {DOES}? see|sees no $"), false),
        (format!("$ {DOES_NOT} be_seen|be_found"), false),
        (format!("no $ {DOES} {APPEARS}"), false),
        ("there's|there_is no_sign_of|no_trace_of|no_mention_of|no_more|no_longer $".to_owned(), false),
        ("i|we|you|the_user|user|they am|are|is|should_be shown $".to_owned(), true),
        ("it|there is|appears shown|displayed|visible? $".to_owned(), true),
        ("i|we|you don't|do_not|wouldn't want|expect to see $".to_owned(), false),
        ("i|we'd|i'd|we|you would|should? like|expect to see $".to_owned(), true),
        ("should|must now? say|show|display $".to_owned(), true),
        ("should_not|shouldn't|must_not say|show|display $".to_owned(), false),
        ("i|we|you|the_user|user|they am|are|is|should_be|get greeted|presented|met with|by $".to_owned(), true),
        (format!("the heading|header|headline|label|status|result {DOES}? say|says|read|reads $"), true),
        ("text present|visible|shown|displayed :? $".to_owned(), true),
        ("text absent|not_present|not_visible|hidden|gone :? $".to_owned(), false),
        ("the page|screen for $".to_owned(), true),
        ("for? the? absence of $".to_owned(), false),
        ("for the? presence of $".to_owned(), true),
        ("i|we want|need to see $".to_owned(), true),
        ("nothing on_the_page? says $".to_owned(), false),
        (
            format!(
                "the|a|an error|success|confirmation|warning? message|error|toast|banner|alert|tooltip|\
                 notification {DOES}? say|says|read|reads $"
            ),
            true,
        ),
        ("the? visibility of $".to_owned(), true),
        (format!("there {IS} $"), true),
        ("there's $".to_owned(), true),
        ("there's no $".to_owned(), false),
        ("the? presence of $".to_owned(), true),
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
    // "All clear" and "Ready to go" are texts, unless a quotation has ended before their last word.
    if let [.., before, last] = tokens
        && !tokens.iter().any(|token| token.is_quoted())
        && (last.is("go goes found coming")
            || (last.is("clear show load display render") && !before.is("to should must will not doesn't shouldn't")))
    {
        return None;
    }
    let plain = patterns.iter().find_map(|(pattern, visible)| {
        // Only a predicate after it shows that "Email is required" is one text.
        let whole = |slot: Span| {
            let text = names::sentence(slot).filter(|_| pattern.starts_with('$'))?;
            Some(vec![Claim::Text { text, visible: *visible }])
        };
        read(tokens, &format!("{pattern} {HERE}"), |slots| subjects(slots[0], *visible).or_else(|| whole(slots[0])))
    });
    let neither = |s: &[Span]| Some([subjects(s[0], false)?, subjects(s[1], false)?].concat());
    let plain = plain
        .or_else(|| read(tokens, &format!("neither $ nor $ {IS} {SHOWN} {HERE}"), neither))
        .or_else(|| read(tokens, &format!("neither $ nor $ {DOES}? {APPEARS} {HERE}"), neither));
    plain.or_else(|| read(tokens, "$ visible|shown|displayed|present", |slots| subjects(slots[0], true))).or_else(
        || {
            read(tokens, "$ not_visible|not_shown|not_displayed|not_present|gone|absent", |slots| {
                subjects(slots[0], false)
            })
        },
    )
}

fn state(tokens: Span) -> Option<Claim> {
    let checked = |tokens: Span, checked| Some(Claim::Checked { field: crate::forms::checkable(tokens)?, checked });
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
        "the? current|page? url|path|address is|equals|should_be|to_be|should_equal|to_equal|becomes|\
         changes_to|to_change_to now? $",
        |s| Some(Claim::Url { url: locations::url(s[0])?, is_part: false }),
    ),
    (
        "the? current|page? url|address contains|includes|has|should_contain|should_include|to_contain|to_include $",
        |s| {
            Some(Claim::Url {
                url: quoted(s[0]).or_else(|| locations::url(s[0])).filter(|url| !url.is_empty())?,
                is_part: true,
            })
        },
    ),
    (
        "i|we|you|the_user|user|i'm|we're|you're? am|are|is|should_be|to_be|get? now|still? on|at|\
         redirected_to|taken_to|land_on|lands_on|should_land_on|end_up_on $",
        |s| Some(Claim::Url { url: locations::page(s[0])?, is_part: false }),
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

/// `"Paid" shows but "Due" doesn't`, whose second half may leave out what the first has said.
fn contrast(tokens: Span) -> Option<Vec<Claim>> {
    let shown = |tokens: Span| {
        sight(tokens).filter(|claims| claims.iter().all(|claim| matches!(claim, Claim::Text { visible: true, .. })))
    };
    let denied = |s: &[Span]| Some([shown(s[0])?, quoted(s[1]).and_then(|_| subjects(s[1], false))?].concat());
    read(tokens, "$ ,|and|but|,_and|,_but|while that? $ doesn't|does_not|isn't|is_not|shouldn't|should_not|not", denied)
        .or_else(|| read(tokens, "$ ,_not|,_but_not|but_not|and_not|instead_of|rather_than $", denied))
        .or_else(|| {
            read(tokens, "$ but that? $", |s| {
                s.iter().all(|half| half.iter().any(|token| token.is_quoted())).then_some(())?;
                Some([sight(s[0])?, sight(s[1])?].concat())
            })
        })
}

/// A whole statement, such as `"Lamp" is visible`.
pub fn statement(tokens: Span) -> Option<Vec<Claim>> {
    first(tokens, &OF_PAGE)
        .or_else(|| state(tokens))
        .map(|claim| vec![claim])
        .or_else(|| sight(tokens))
        .or_else(|| contrast(tokens))
}
