//! A model's turn at a step: a fixed bag of tools, and a bounded number of calls.

use super::Help;
use crate::{Igor, restraint};
use llm::{Conversation, Model, Tool, ToolCall, ToolResult, Turn};
use protocol::{HELPERS_TOOLS, Origin, Result};
use serde_json::json;
use std::time::Duration;
use tokio::time::Instant;
use tool::Context;

const MAX_CALLS: usize = 8;
const WITHIN: Duration = Duration::from_secs(60);

async fn call(igor: &Igor, call: &ToolCall, question: &str, help: &mut Help, cx: &mut Context) -> Result<String> {
    cx.begin(Origin::Call, false, None);
    restraint::vet(&call.name, &call.args, question.lines().next().unwrap_or_default(), cx).await?;
    help.call(&igor.toolbox, &call.name, call.args.clone(), cx).await.result.map(|output| output.text)
}

/// Ends well only if the model says that it has succeeded.
pub async fn take_over(
    igor: &Igor,
    model: &Model,
    question: &str,
    help: &mut Help,
    cx: &mut Context,
) -> Result<(), String> {
    let mut conversation = Conversation::new(include_str!("prompt.md"), question);
    let bag = HELPERS_TOOLS.iter().filter_map(|name| igor.toolbox.spec(name));
    let schema =
        json!({ "type": "object", "properties": { "succeeded": { "type": "boolean" } }, "required": ["succeeded"] });
    let finish = Tool { name: "finish".to_owned(), description: "Hand back to the test.".to_owned(), schema };
    conversation.tools = bag
        .map(|spec| Tool {
            name: spec.name.clone(),
            description: spec.description.clone(),
            schema: spec.schema.clone().into(),
        })
        .chain([finish])
        .collect();
    let (deadline, mut calls) = (Instant::now() + WITHIN, 0);
    loop {
        let reply = model.chat(&conversation, deadline).await.map_err(|error| cx.secrets.masked(error.message))?;
        igor.lightning.lock().tokens += reply.usage;
        let mut results = Vec::new();
        for each in &reply.calls {
            if each.name == "finish" {
                return if each.args.get("succeeded") == Some(&json!(true)) {
                    Ok(())
                } else {
                    Err("The model gave up.".to_owned())
                };
            }
            calls += 1;
            if calls > MAX_CALLS {
                return Err(format!("The model did not finish within {MAX_CALLS} calls."));
            }
            let result = call(igor, each, question, help, cx).await;
            results.push(ToolResult {
                call_id: each.id.clone(),
                is_error: result.is_err(),
                text: result.unwrap_or_else(|error| error.to_string()),
            });
        }
        // Words alone claim nothing, so only the step's own success can count.
        if results.is_empty() {
            help.stand_in = None;
            return Ok(());
        }
        conversation.turns.extend([Turn::Assistant(reply), Turn::Results(results)]);
    }
}
