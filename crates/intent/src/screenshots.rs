//! The ways to ask for a screenshot.

use crate::{
    Act, locations,
    names::quoted,
    pattern::{Span, fits, read},
};

const SHOT: &str = "i_need|i_want|we_need|i'd_like|give_me|attach|take|capture|grab|get|get_me|save|snap|make|do|\
    create|record|shoot|takes|captures|grabs? a|an|\
    the|one? full-page|full_page|fullpage|full|final|last|quick|page|another|more|new|second? screenshot|\
    snapshot|screenie|screen_cap|screen_shot|screen-shot|screengrab|screen_grab|screencap|screen_capture|\
    print_screen|printscreen of? the|\
    this? whole|full|entire|current|final|resulting|confirmation|results? page|screen|result|results|window|view|\
    state|it|that?";
const PICTURE: &str = "capture|snap|grab|screenshot|take_a_picture_of|take_a_snapshot_of|take_a_photo_of|\
    capture_an_image_of the_screen|the_page|the_current_page|the_full_page|the_whole_page|screen|it";
const ASIDE: &str = "for_the_records|for_our_records|for_my_records|\
    for_later|for_documentation|for_the_docs|for_me|for_review|for_the_ticket|for_the_log|to_document_it|\
    to_be_safe|to_finish_up|at_this_point|right_now|now|as_a_record|of_what_you_see|of_the_outcome|\
    so_we_have_proof|so_we_have_a_record|so_i_can_see|is_taken|is_captured|should_be_taken|for_the_record|\
    for_reference|for_evidence|as_evidence|as_proof|for_proof|for_the_report|\
    at_the_end|to_finish|here|there?";

pub fn screenshot(tokens: Span) -> Option<Vec<Act>> {
    let full_page = tokens.iter().any(|token| token.is("full-page fullpage full whole entire"));
    if let Some(url) = read(tokens, "take|capture|grab|get? a? full-page? screenshot of? $", |s| locations::page(s[0]))
    {
        return Some(vec![Act::Go { url }, Act::Screenshot { full_page, filename: None }]);
    }
    let named = |s: &[Span]| quoted(s[0]).or_else(|| locations::file(s[0])).map(Some);
    let filename = if [SHOT, PICTURE].iter().any(|shot| fits(tokens, &format!("{shot} {ASIDE}"))) {
        None
    } else {
        read(tokens, &format!("{SHOT} named|called|as|to|and_save_it_as|and_name_it|and_call_it $"), named)?
    };
    Some(vec![Act::Screenshot { full_page, filename }])
}
