//! What only the clause before makes plain, such as an "it" that can be one thing.

use crate::{
    Act, Claim, Click, Element, Wait,
    keys::key,
    pattern::{Span, fits, read},
};

/// The act of "click it" or "wait for it to disappear", which follows `before`.
pub fn act(tokens: Span, before: &[Act]) -> Option<Act> {
    // After one key, "press Delete" is another.
    if let [Act::Press { .. }] = before {
        return read(tokens, "press|hit $", |s| {
            key(s[0]).filter(|key| key.name == "Delete").map(|key| Act::Press { key: key.name })
        });
    }
    let (element, text) = match before {
        [Act::Wait(Wait::Text(text)) | Act::Verify(Claim::Text { text, visible: true })] => {
            (Element { name: text.clone(), ..Element::default() }, Some(text))
        }
        [Act::Hover { element } | Act::Verify(Claim::Element { element, visible: true })] => (element.clone(), None),
        _ => return None,
    };
    if fits(tokens, "click|tap|press on? it") {
        return Some(Act::Click { element, how: Click::Single });
    }
    let is_awaited = fits(tokens, "wait for|until|till it to? disappear|disappears|go_away|goes_away|vanish|is_gone");
    text.filter(|_| is_awaited).map(|text| Act::Wait(Wait::TextGone(text.clone())))
}
