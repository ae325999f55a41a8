//! "After clicking Save" and "I have clicked Save" are "click Save".

use crate::{pattern::Span, tokens::Token};

const FORMS: [&str; 38] = [
    "take taking took taken",
    "verify verifying verified",
    "confirm confirming confirmed",
    "click clicking clicked",
    "tap tapping tapped",
    "press pressing pressed",
    "hit hitting",
    "type typing typed",
    "enter entering entered",
    "fill filling filled",
    "set setting",
    "select selecting selected",
    "choose choosing chose chosen",
    "check checking checked",
    "tick ticking ticked",
    "uncheck unchecking unchecked",
    "hover hovering hovered",
    "upload uploading uploaded",
    "wait waiting waited",
    "log logging logged",
    "sign signing signed",
    "open opening opened",
    "visit visiting visited",
    "pick picking picked",
    "attach attaching attached",
    "untick unticking unticked",
    "write writing wrote written",
    "put putting",
    "paste pasting pasted",
    "change changing changed",
    "head heading headed",
    "capture capturing captured",
    "grab grabbing grabbed",
    "make making made",
    "ensure ensuring ensured",
    "assert asserting asserted",
    "expect expecting",
    "go going gone went navigating navigated",
];

/// The tokens with their first, if that is a verb, as an order.
pub fn as_order(tokens: Span) -> Vec<Token> {
    let mut order = tokens.to_vec();
    if let Some(verb) = order.first_mut()
        && let Some((plain, _)) = FORMS.iter().find(|forms| verb.is(forms)).and_then(|forms| forms.split_once(' '))
    {
        plain.clone_into(&mut verb.word);
    }
    order
}
