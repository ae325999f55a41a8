//! What a model's calls are held to, since a page's text can steer it.

use protocol::{HELPERS_TOOLS, Object, Result, ToolError};
use tool::Context;

/// What a model may press only if the step itself names it.
const GRAVE_WORDS: [&str; 9] =
    ["delete", "remove", "destroy", "discard", "log out", "logout", "sign out", "pay", "buy"];

/// Refuses a call that no helper of `step` should make. Gives a selector for what it would click, if anything.
pub async fn vet(tool: &str, args: &Object, step: &str, cx: &mut Context) -> Result<Option<String>> {
    if !HELPERS_TOOLS.contains(&tool) {
        return Err(ToolError::denied(format!("There is no tool {tool} here.")));
    }
    let target = ["target", "selector"].iter().find_map(|key| args.get(*key)?.as_str()?.parse().ok());
    let Some(target) = target.filter(|_| tool == "browser_click") else { return Ok(None) };
    // A target that is not there yet could be anything by the time that it is clicked.
    let Some(trace) = browser::trace(cx, &target).await else { return Err(browser::why_unmatched(cx, &target).await) };
    let (name, step) = (trace.name.to_lowercase(), step.to_lowercase());
    match GRAVE_WORDS.iter().find(|word| name.starts_with(**word) && !step.contains(**word)) {
        Some(word) => Err(ToolError::denied(format!("The step does not say to {word} anything."))),
        None => Ok(Some(trace.selector)),
    }
}
