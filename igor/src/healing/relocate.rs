//! The healer's gate as a tool, for a selector that has no fingerprint.

use super::{Miss, Placeholders, Search};
use browser::Target;
use protocol::{Aim, Effect};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use tool::{Answer, declare, template::Values};

/// Find the element that a selector with no match, or with several, was meant for. It goes by the selector's own words,
/// refuses whenever it is in doubt, and acts on nothing.
#[derive(Deserialize, JsonSchema)]
pub struct Relocate {
    target: Target,
    /// Whether a field is wanted, and not something to press
    fills: Option<bool>,
}

declare!(Relocate, "browser_relocate", Effect::Reads, listed: false, |self, cx| {
    let written = self.target.source().to_owned();
    let search = Search {
        placeholders: Placeholders::new("", Values { run: None, secrets: None }),
        fills: self.fills == Some(true),
        heals: true,
        sifts_hidden: true,
        aim: &Aim::default(),
        memory: None,
        model: None,
        target: self.target,
        written,
    };
    let choice = match search.choose(cx, Instant::now() + cx.call.patience).await {
        Ok(choice) => choice,
        Err(Miss::Error(error)) => return Err(error),
        Err(Miss::Unmatched(why)) => return Err(search.explain(why, cx).await),
    };
    let (selector, reasoning) = match search.repair(&choice, cx).await? {
        Some(repair) => (repair.to, repair.reasoning),
        None => (search.written.clone(), "The selector matches it.".to_owned()),
    };
    let element = format!("e{}", choice.sight.candidates[choice.index].r#ref);
    let data = json!({ "target": element, "selector": selector, "reasoning": reasoning });
    Ok(Answer::text(format!("It is {selector} [ref={element}]. {reasoning}")).with_data(data))
});
