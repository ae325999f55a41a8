//! The words around a step that say nothing of what it does, and those that only join it to the next.

use crate::{
    grammar::is_led_by_verb,
    locations,
    pattern::{Span, after, fits, is_phrase},
    tokens::Kind,
};

const OPENERS: &str = "please|now|first|firstly|second|secondly|next|finally|lastly|also|just|afterwards|\
    afterward|after_that|and|but|given|when|given_that|let's|go_ahead_and|can_you|could_you|to_finish|at_the_end|\
    once_that's_done|,|kindly|pls|plz|third|thirdly|last|would_you|will_you|to_start|to_begin|first_of_all|\
    next_up|after_which|after_this|from_there|once_there|once_done|when_done|make_sure_to|be_sure_to|remember_to|\
    simply|and_then|as_a_next_step|as_the_next_step|as_a_first_step|as_a_last_step|as_a_final_step|\
    as_the_last_step|following_that|subsequently|at_this_point|at_last|in_the_end|to_finish_up|to_wrap_up|ok|okay|\
    so|alright|hey|lets|let_us|let_me|don't_forget_to|immediately|once_that_is_done|after_that's_done|\
    when_that's_done|from_here|on_that_page|on_this_page|initially|only|i'd_like_the_test_to|i_want_the_test_to|\
    i_need_the_test_to|the_test_should|the_test_must|have_the_user|have_the_test|as_soon_as_that's_done|\
    after_doing_so|after_doing_that|right_after_that|and_finally|last_but_not_least|start_off_and|could_we|can_we|\
    the_next_step_is_to|the_first_step_is_to|the_last_step_is_to|next_step_is_to|at_first|from_that_page";
const CLOSERS: &str =
    "too|as_well|again|now|once|afterwards|for_me|thanks|thank_you|thx|pls|plz|,_thanks|,_thank_you|,_too";
pub const SUBJECTS: &str = "i|we|you|i'd_like_to|i'd_like_you_to|you'll|the_tester|the_customer|the_visitor|\
    the_shopper|tester|customer|visitor|a_customer|a_visitor|the_test|i'll|we'll|the_user|user|a_user|they|he|she";

/// Without the words that only lead in or out. Inside a sentence, a capital makes "Next" a name.
pub fn core(mut tokens: Span, opens_sentence: bool) -> Span {
    while let Some(rest) =
        after(tokens, OPENERS).filter(|_| opens_sentence || !tokens[0].is_capitalized() || tokens[0].is("and when but"))
    {
        tokens = rest;
    }
    tokens = after(tokens, "do").filter(|rest| is_led_by_verb(rest) && !rest[0].is("screenshot")).unwrap_or(tokens);
    while let [rest @ .., last] = tokens
        && (last.is("please :") || last.kind == Kind::Comma)
    {
        tokens = rest;
    }
    // After bare words, these may be the end of a name: "Buy now".
    let is_closed = |at: &usize| {
        tokens[at - 1].is_quoted()
            || tokens[at - 1].is("button link checkbox field dropdown screenshot visible")
            || locations::url(&tokens[at - 1..*at]).is_some()
    };
    let closer = (1..tokens.len()).filter(is_closed).find(|at| is_phrase(&tokens[*at..], CLOSERS));
    &tokens[..closer.unwrap_or(tokens.len())]
}

/// Whether the "then" at `at` is inside a clause, as in "you should then see" and "I then click".
pub fn is_inner_then(tokens: Span, at: usize) -> bool {
    let start = tokens[..at].iter().rposition(|token| token.joins() || token.is("then")).map_or(0, |at| at + 1);
    let lead = &tokens[start..at];
    after(lead, SUBJECTS).is_some_and(|rest| rest.is_empty() || fits(rest, "should|will|must|can"))
        || lead.last().is_some_and(|last| last.text == "should")
}
