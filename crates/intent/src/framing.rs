//! The words around a step that say nothing of what it does, and those that only join it to the next.

use crate::{
    grammar::is_led_by_verb,
    locations,
    pattern::{Span, after, fits, is_phrase},
    tokens::{Kind, Token},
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
/// These start texts too, as in "Hello Sam is visible", so they lead in only where a clause plainly follows.
const LEADS: &str = "must|as_a_tester|as_the_tester|as_a_qa|\
    as_a_qa_engineer|as_a_user|as_the_user|as_an_end_user|for_this_test|in_this_test|please_to|\
    what_i_need_is_to|what_i_want_is_to|\
    what_you_do_is|what_you_need_to_do_is|all_you_need_to_do_is|all_you_have_to_do_is|all_i_need_is_to|\
    the_next_thing_to_do_is|the_first_thing_to_do_is|the_last_thing_to_do_is|the_final_step_is_to|\
    your_task_is_to|your_job_is_to|the_goal_is_to|the_task_is_to|the_plan_is_to|the_idea_is_to|it's_time_to|\
    time_to|feel_free_to|try_to|try_and|attempt_to|proceed_to|go_on_to|go_on_and|go_and|continue_to|\
    do_me_a_favour_and|do_me_a_favor_and|be_so_kind_as_to|would_you_be_so_kind_as_to|\
    would_you_be_able_to|would_you_mind|do_you_mind|if_you_could|if_you_would|if_you_can|if_you_don't_mind|\
    when_you're_ready|when_ready|when_you_can|it_would_be_great_if_you_could|it'd_be_great_if_you_could|\
    i'd_appreciate_it_if_you_could|i_was_wondering_if_you_could|can_u|could_u|can_someone|may_i_ask_you_to|\
    how_about_you|why_don't_you|it_is_necessary_to|one_should|one_must|need_to|needs_to|have_to|gotta|gonna|\
    quickly|carefully|gently|manually|directly|promptly|eventually|additionally|furthermore|also_then|right|\
    all_right|well|great|cool|hi|hello|yo|um|oh|basically|actually|for_starters|to_start_with|\
    to_begin_with|to_start_off|to_kick_off|to_kick_things_off|first_off|first_up|first_things_first|\
    at_the_start|at_the_beginning|to_end|to_conclude|to_finish_off|to_close|to_wrap_things_up|at_the_very_end|\
    fourth|fourthly|fifth|following_this|thereafter|later|right_after|straight_after|right_away|straight_away|\
    after_all_that|with_that_done|that_done|once_finished|when_finished|once_you're_done|when_you're_done|\
    once_you're_there|when_you're_there|while_you're_there|while_there|once_that_is_complete|once_this_is_done|\
    when_that_is_done|after_that_is_done|once_loaded|once_it_loads|once_the_page_loads|once_the_page_has_loaded|\
    when_the_page_loads|after_the_page_loads|on_the_same_page|on_the_page|on_the_next_page|at_that_point|\
    in_addition|one_more_thing|last_step_:|first_step_:|next_step_:|final_step_:|step_:|action_:|todo_:|task_:|\
    then_:|first_:|next_:|finally_:|given_:|when_:|and_:|please_:|step_one_:|step_two_:|step_three_:|\
    step_four_:|as_a_final_check|as_a_last_check|as_a_sanity_check|using_the_mouse|with_the_mouse|\
    using_the_keyboard|with_the_keyboard|on_the_keyboard";
const CLOSERS: &str = "if_you_can|if_you_could|if_you_would|\
    if_you_don't_mind|will_you|would_you|cheers|ta|right_away|straight_away|immediately|next|first|last|\
    at_the_end|to_finish|to_finish_up|to_start|to_begin|to_begin_with|one_time|one_more_time|once_more|\
    once_again|a_single_time|just_once|with_the_mouse|using_the_mouse|with_your_mouse|for_me_please|when_ready|\
    when_you're_ready|after_that|this_time|real_quick|quickly|carefully|exactly|as_usual|as_normal|as_expected|\
    for_good_measure|to_be_safe|just_to_be_safe|just_in_case|for_the_record|for_reference|as_evidence|as_proof|\
    correctly|properly|and_that's_it|and_you're_done|and_we're_done|\
    that's_all|that's_it|no_screenshot_needed|too|as_well|again|now|once|afterwards|for_me|thanks|thank_you|thx|pls|\
    plz|,_thanks|,_thank_you|,_too";
pub const SUBJECTS: &str = "i|we|you|i'd_like_to|i'd_like_you_to|you'll|the_tester|the_customer|the_visitor|\
    the_admin|the_administrator|the_client|\
    the_person|the_agent|the_browser|the_script|the_bot|the_operator|the_member|the_buyer|the_reader|the_guest|\
    the_student|the_patient|the_manager|our_user|the_end_user|users|someone|u|i'm|we're|you're|i've|we've|\
    you've|i'd|we'd|they'll|\
    the_shopper|tester|customer|visitor|a_customer|a_visitor|the_test|i'll|we'll|the_user|user|a_user|they|he|she";

/// Without the words that only lead in or out. Inside a sentence, a capital makes "Next" a name.
pub fn core(mut tokens: Span, opens_sentence: bool) -> Span {
    let is_clause = |rest: &Span| {
        is_led_by_verb(&crate::tense::as_order(rest))
            || [SUBJECTS, OPENERS, LEADS, "in|into|from|for"].iter().any(|words| after(rest, words).is_some())
            || rest.first().is_none_or(Token::is_quoted)
    };
    while let Some(rest) = [after(tokens, OPENERS), after(tokens, LEADS).filter(is_clause)]
        .into_iter()
        .flatten()
        .min_by_key(|rest| rest.len())
        .filter(|_| opens_sentence || !tokens[0].is_capitalized() || tokens[0].is("and when but"))
        .filter(|_| after(tokens, "right_click|right_clicks").is_none())
    {
        tokens = rest;
    }
    tokens = after(tokens, "do|after_it|make_sure_you|be_sure_you|ensure_you|make_sure_that_you")
        .filter(|rest| is_led_by_verb(rest) && !rest[0].is("screenshot"))
        .unwrap_or(tokens);
    while let [rest @ .., last] = tokens
        && (last.is("please :") || last.kind == Kind::Comma)
    {
        tokens = rest;
    }
    // After bare words, these may be the end of a name: "Buy now".
    let is_closed = |at: &usize| {
        tokens[at - 1].is_quoted()
            || is_phrase(&tokens[*at..], ",_that's_all|,_that's_it|,_no_screenshot_needed")
            || tokens[at - 1].is("button link checkbox field dropdown screenshot visible box key seconds")
            || tokens[at - 1].is("shown displayed appears appear disappear disappears gone away up present")
            || locations::url(&tokens[at - 1..*at]).is_some()
    };
    let closer = (1..tokens.len()).filter(is_closed).find(|at| {
        let rest = &tokens[*at..];
        is_phrase(after(rest, ",").unwrap_or(rest), CLOSERS) && !rest.iter().any(|token| token.is_capitalized())
    });
    &tokens[..closer.unwrap_or(tokens.len())]
}

/// What stands between a subject and its verb.
pub const MODALS: &str = "want_to|need_to|would_like_to|like_to|\
    like_you_to|want_you_to|need_you_to|wants_to|needs_to|has_to|have_to|will|then|also|now|first|finally|next|\
    just|simply|should|must|can|could|shall|may|would|ought_to|got_to|am|is|are|has|have|had|going_to|gonna|\
    about_to|supposed_to|expected_to|required_to|try_to|tries_to|proceed_to|proceeds_to|goes_on_to|go_ahead_and|\
    goes_ahead_and|decides_to|attempts_to|be_able_to|\
    please";

/// The order in "the user then clicked Save", or the tokens as they are.
pub fn order(tokens: Span) -> Vec<Token> {
    let subject = after(tokens, SUBJECTS);
    let mut rest = subject.unwrap_or(tokens);
    while let Some(later) = after(rest, MODALS).filter(|_| subject.is_some()) {
        rest = later;
    }
    // With no subject, "Uploading is gone" and "Signed in appears" speak of a text.
    let is_statement = subject.is_none() && crate::claims::statement(tokens).is_some();
    let is_state = after(tokens, "i_am|i'm|we_are|we're|you_are|you're|the_user_is|user_is").is_some()
        && rest
            .first()
            .is_some_and(|verb| !verb.word.ends_with("ing") && verb.word != crate::tense::as_order(&rest[..1])[0].word);
    if is_statement || is_state || after(tokens, SUBJECTS).is_some_and(|rest| after(rest, "should_be").is_some()) {
        return subject.unwrap_or(tokens).to_vec();
    }
    crate::tense::as_order(rest)
}

/// Whether the "then" at `at` is inside a clause, as in "you should then see" and "I then click".
pub fn is_inner_then(tokens: Span, at: usize) -> bool {
    let start = tokens[..at].iter().rposition(|token| token.joins() || token.is("then")).map_or(0, |at| at + 1);
    let lead = &tokens[start..at];
    after(lead, SUBJECTS).is_some_and(|rest| rest.is_empty() || fits(rest, "should|will|must|can"))
        || lead.last().is_some_and(|last| last.text == "should")
}
