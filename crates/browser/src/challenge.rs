//! Recognises a CAPTCHA that waits for a person. Nothing here touches one.

use crate::{Target, elements::Element, page::Page};
use serde_json::json;
use tool::{ErrorKind, ToolError};

/// The frames that may be challenges, and the fields in which solved ones leave their tokens.
const PARTS: &str = "iframe,[name$=captcha-response],[name=cf-turnstile-response]";
/// In a frame's address, without its query, or in its title.
const MARKS: [&str; 5] = ["captcha", "turnstile", "challenges.cloudflare.com", "/challenge-platform/", "arkoselabs"];
/// In the address of a frame that only scores the visitor.
const BADGE_MARKS: [&str; 2] = ["size=invisible", "checkbox-invisible"];
const LEAST_SIDE: f64 = 30.0;

fn is_challenge(frame: &Element) -> bool {
    let address = frame.attribute("src");
    let words = format!("{} {}", address.split(['?', '#']).next().unwrap_or_default(), frame.attribute("title"));
    let is_marked = MARKS.iter().any(|mark| words.to_lowercase().contains(mark));
    // An invisible hCaptcha that has doubts shows a puzzle, whose address still says invisible.
    let is_badge = BADGE_MARKS.iter().any(|mark| address.contains(mark)) && !address.contains("frame=challenge");
    is_marked && !is_badge && frame.visible && frame.width.min(frame.height) >= LEAST_SIDE
}

/// Puts an error down to the first of `challenges`, if there is one.
pub fn blame(challenges: &[Element], error: ToolError) -> ToolError {
    let Some(challenge) = challenges.first() else { return error };
    let message = format!("{challenge} is a challenge that a person has to solve. Meanwhile: {}", error.message);
    ToolError { kind: ErrorKind::Captcha, message, ..error }
}

impl Page<'_> {
    /// The frames of the challenges that are shown and unsolved.
    pub async fn challenges(&self) -> Vec<Element> {
        let mut found = Vec::new();
        let Ok(parts) = PARTS.parse::<Target>() else { return found };
        let args = json!({ "target": parts.for_page(0) });
        for frame in self.seen_frames(self.tab.clone(), 0).await {
            let listed: String = self.call_briefly(&frame, "listMatches", &args).await.unwrap_or_default();
            let (frames, tokens): (Vec<_>, Vec<_>) =
                Element::parse_all(&listed).unwrap_or_default().into_iter().partition(|part| part.tag == "iframe");
            if tokens.iter().all(|token| token.value.is_empty() && token.attribute("value").is_empty()) {
                found.extend(frames.into_iter().filter(is_challenge));
            }
        }
        found
    }

    /// The challenges that are the cover of a `covered` error, or are inside it.
    pub async fn challenges_covering(&self, error: &ToolError) -> Vec<Element> {
        let Some(cover) = error.details.as_ref().and_then(|details| details["cover"].as_str()) else {
            return Vec::new();
        };
        let mut challenges = self.challenges().await;
        let mut inside = Vec::new();
        if !challenges.is_empty()
            && let Ok(frames) = format!("{cover} >> iframe").parse::<Target>()
            && let Ok(listed) = self.ask::<String>(&frames, "listMatches", json!({})).await
        {
            inside = Element::parse_all(&listed.value).unwrap_or_default();
        }
        challenges.retain(|each| each.r#ref == cover || inside.iter().any(|frame| frame.r#ref == each.r#ref));
        challenges
    }
}
