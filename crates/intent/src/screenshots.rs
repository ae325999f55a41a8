//! The ways to ask for a screenshot.

use crate::{
    Act, locations,
    names::quoted,
    pattern::{Span, fits, read},
};

const SHOT: &str = "take|capture|grab|get|get_me|save|snap|make|do|create|record|shoot|takes|captures|grabs? a|an|\
    the|one? full-page|full_page|fullpage|full|final|last|quick|page|another|more|new|second? screenshot|\
    screen_shot|screen-shot|screengrab|screen_grab|screencap|screen_capture|print_screen|printscreen of? the|\
    this? whole|full|entire|current|final|resulting? page|screen|result|results|window|view|state|it|that?";
const PICTURE: &str = "capture|snap|grab|screenshot|take_a_picture_of|take_a_snapshot_of|take_a_photo_of|\
    capture_an_image_of the_screen|the_page|the_current_page|the_full_page|the_whole_page|screen|it";
const ASIDE: &str = "for_the_record|for_reference|for_evidence|as_evidence|as_proof|for_proof|for_the_report|\
    at_the_end|to_finish|here|there?";

pub fn screenshot(tokens: Span) -> Option<Vec<Act>> {
    let full_page = tokens.iter().any(|token| token.is("full-page fullpage full whole entire"));
    let named = |s: &[Span]| quoted(s[0]).or_else(|| locations::file(s[0])).map(Some);
    let filename = if [SHOT, PICTURE].iter().any(|shot| fits(tokens, &format!("{shot} {ASIDE}"))) {
        None
    } else {
        read(tokens, &format!("{SHOT} named|called|as|to|and_save_it_as|and_name_it|and_call_it $"), named)?
    };
    Some(vec![Act::Screenshot { full_page, filename }])
}
