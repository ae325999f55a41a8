//! Puts in the quotes that were left out, where the words of a rule show a name's start and end.

use crate::{
    Act,
    names::joined,
    pattern::{Span, read},
    tokens::Token,
    whole::{Use, Use::*, is_whole},
};
use std::sync::LazyLock;

/// Each row is a pattern and the use of each slot. `@NAME` stands for one of `PARTS`.
const SHAPES: &[(&str, &[Use])] = &[
    ("@CLICK on? the $ button|link|tab|menu_item|icon|heading", &[Closed]),
    ("@TICK the $ checkbox|box|check_box|toggle|switch|radio_button", &[Closed]),
    ("@TICK $ checkbox|check_box", &[Closed]),
    ("@CLICK on? the? button|link|tab|menu_item @CALLED? $", &[Control]),
    ("@TICK the? checkbox|box|check_box @CALLED? $", &[Consent]),
    ("click|tap|hover|hover_over|mouse_over|press|hit on? $", &[Control]),
    ("check|tick|uncheck|untick $", &[Consent]),
    ("@TYPE in? $ into|in the $ @FIELD", &[Value, Closed]),
    ("@TYPE in? $ into $", &[Value, Field]),
    ("@TYPE in? $ in $", &[Value, Field]),
    ("fill|populate in|out? the $ @FIELD with $", &[Closed, LastValue]),
    ("fill|populate in|out? $ with $", &[Field, LastValue]),
    ("set|change the $ @FIELD to $", &[Closed, LastValue]),
    ("in|into|for|under the $ @FIELD ,? @TYPE $", &[Closed, LastValue]),
    ("in|into|for|under the @FIELD @CALLED? $ ,? @TYPE $", &[Closed, LastValue]),
    ("@TYPE in? $ into|in the @FIELD @CALLED? $", &[Value, Field]),
    ("in|into|for|under $ ,? @TYPE $", &[Field, LastValue]),
    ("@PICK $ from|in the $ @LIST", &[Choice, Closed]),
    ("@PICK $ from|under $", &[Choice, Field]),
    ("in|from|for|under the? $ @LIST? ,? @PICK $", &[Field, Choice]),
    ("@CHECK that? the_text|the_message? $ @SHOWN @HERE?", &[Shown]),
    ("@CHECK that? the_text|the_message? $ @ABSENT @HERE?", &[Absent]),
    ("wait_for|wait_until|wait_till the_text|the_message? $ @SHOWN|@ABSENT", &[Absent]),
    ("wait_for|wait_until|wait_till the_text|the_message? $ @SHOWN?", &[Shown]),
    ("@CHECK? that? i|you|we|the_page should|can? see|shows|says|show $ @HERE?", &[Shown]),
];
const PARTS: [(&str, &str); 11] = [
    ("@CLICK", "click|tap|press|hit|hover|hover_over"),
    ("@TICK", "check|tick|uncheck|untick|select|enable|disable|turn_on|turn_off"),
    ("@CALLED", "labeled|labelled|named|called|that_says|for"),
    ("@TYPE", "type|enter|input|put|write|paste"),
    ("@PICK", "select|choose|pick"),
    ("@FIELD", "field|box|input|textbox|textarea"),
    ("@LIST", "dropdown|drop-down|list|menu|select|field"),
    ("@CHECK", "verify|expect|assert|ensure|make_sure|check|confirm|validate"),
    (
        "@SHOWN",
        "is_visible|is_shown|is_displayed|is_present|appears|shows_up|to_be_visible|to_appear|to_be_shown|\
            to_be_displayed|to_show_up",
    ),
    (
        "@ABSENT",
        "is_not_visible|is_not_shown|is_not_displayed|is_gone|disappears|to_disappear|isn't_visible|\
            is_no_longer_visible|to_go_away",
    ),
    ("@HERE", "on_the_page|on_screen|on_the_screen"),
];

static PATTERNS: LazyLock<Vec<(String, &[Use])>> = LazyLock::new(|| {
    let full = |shape: &str| PARTS.iter().fold(shape.to_owned(), |shape, (name, words)| shape.replace(name, words));
    SHAPES.iter().map(|(shape, uses)| (full(shape), *uses)).collect()
});

/// What `plain` makes of the tokens once the fewest slots that need it are quoted.
pub fn acts(tokens: Span, plain: fn(Span) -> Option<Vec<Act>>) -> Option<Vec<Act>> {
    // "Check Cart is empty" looks at the page.
    let is_look = tokens.first().is_some_and(|verb| verb.is("check checks"))
        && tokens.iter().take_while(|token| !token.is("i this when")).any(|token| token.is("is are was were has have"));
    PATTERNS.iter().filter(|(_, uses)| !(is_look && *uses == [Consent])).find_map(|(pattern, uses)| {
        (1..1usize << uses.len()).find_map(|chosen| {
            read(tokens, pattern, |slots| {
                let mut quoted = tokens.to_vec();
                for (index, slot) in slots.iter().enumerate().rev().filter(|(index, _)| chosen >> index & 1 == 1) {
                    let start = tokens.iter().position(|token| std::ptr::eq(token, &slot[0]))?;
                    is_name(slot, uses[index]).then_some(())?;
                    quoted.splice(start..start + slot.len(), [slot[0].as_quoted(joined(slot))]);
                }
                plain(&quoted)
            })
        })
    })
}

fn is_name(slot: Span, used: Use) -> bool {
    let is_lower = |token: &Token, words| token.is(words) && !token.is_capitalized();
    // The plain rules refuse these because they have two readings, which quotes would hide.
    let is_doubted = match used {
        Closed if crate::keys::key(slot).is_some() => true,
        Closed => slot.last().is_some_and(|last| is_lower(last, "text file form upload input dropdown select")),
        Control => slot.iter().all(|token| crate::keys::key(std::slice::from_ref(token)).is_some() || token.joins()),
        Consent => crate::orders::is_inspection(slot) || crate::claims::statement(slot).is_some(),
        _ => false,
    };
    !is_doubted && is_whole(slot, used)
}
