//! Calling another server's tool: on one server, on all, or on whichever answers.

use super::listed;
use crate::{
    registry::Registry,
    server::{Server, Wait},
};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use tokio::time::Instant;
use tool::{Acted, Answer, Context, Effect, Object, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Invoke>().add::<Route>().add::<Aggregate>().add::<Failover>().add::<Balance>();
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// The server's own name for it
    pub tool: String,
    /// Sent as they are
    #[serde(default)]
    pub args: Object,
    /// How long to wait for one answer
    #[schemars(range(min = 1))]
    pub timeout_ms: Option<u32>,
}

/// Call a tool on one MCP server, with nothing checked or converted, to see how it answers.
/// Keywords: execute send request try raw direct test instance manual debug
#[derive(Deserialize, JsonSchema)]
struct Invoke {
    server: String,
    #[serde(flatten)]
    request: Request,
}

declare!(Invoke, "mcp_invoke", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let Request { tool, args, timeout_ms } = self.request;
    Registry::of(cx).get(&self.server)?.answer(cx, &tool, args, timeout_ms).await
});

/// Call a tool on the registered MCP server that has it. Refuses if several do.
/// Keywords: dispatch forward proxy send whichever owner automatic resolve gateway
#[derive(Deserialize, JsonSchema)]
struct Route {
    #[serde(flatten)]
    request: Request,
}

declare!(Route, "mcp_route", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let Request { tool, args, timeout_ms } = self.request;
    match Registry::of(cx).offering(&tool, &[])?.as_slice() {
        [server] => Ok(from(server, &[], server.answer(cx, &tool, args, timeout_ms).await?)),
        several => Err(ToolError::invalid(format!(
            "{} all have {tool}. Name one in mcp_invoke, or use mcp_failover, mcp_load_balance or mcp_aggregate.",
            several.iter().map(|server| server.name.as_str()).collect::<Vec<_>>().join(", ")
        ))),
    }
});

fn from(server: &Server, failures: &[String], answer: Answer) -> Answer {
    let failures = if failures.is_empty() { String::new() } else { listed("\nTried before:", failures.to_vec()) };
    Answer { text: format!("From {}:\n{}{failures}", server.name, answer.text), ..answer }
}

/// Call the same tool on several MCP servers at once, and give every answer. Fails if any of them does.
/// Keywords: broadcast fan out all parallel gather collect compare merge combine
#[derive(Deserialize, JsonSchema)]
struct Aggregate {
    #[serde(flatten)]
    request: Request,
    /// Default: all registered ones that have the tool
    #[serde(default)]
    servers: Vec<String>,
}

declare!(Aggregate, "mcp_aggregate", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let Request { tool, args, timeout_ms } = self.request;
    let (servers, wait) = (Registry::of(cx).offering(&tool, &self.servers)?, Wait::of(cx, timeout_ms));
    cx.call.acted = Acted::Maybe;
    let replies = join_all(servers.iter().map(|server| server.call(&tool, args.clone(), wait))).await;
    let acted = replies.iter().map(|reply| reply.as_ref().map_or_else(|error| error.acted, |_| Acted::Yes));
    cx.call.acted = acted.max().unwrap_or_default();
    let (mut text, mut data, mut failed, mut image) = (String::new(), Object::new(), Vec::new(), None);
    for (server, reply) in servers.iter().zip(replies) {
        text += &format!("\n\n## {}\n", server.name);
        match reply.and_then(|reply| reply.answer(&server.name, &tool, cx)) {
            Ok(answer) => {
                text += &answer.text;
                data.insert(server.name.clone(), answer.data.into());
                match (&image, answer.image) {
                    (Some(_), Some(_)) => text += "\nIts image is left out. Get it with mcp_invoke.",
                    (None, first) => image = first,
                    (Some(_), None) => {}
                }
            }
            Err(error) => {
                text += &error.to_string();
                failed.push(&server.name);
            }
        }
    }
    let text = format!("{} of {} servers succeeded.{text}", data.len(), servers.len());
    if !failed.is_empty() {
        return Err(ToolError::check_failed(text, json!({ "failed": failed, "answers": data })));
    }
    Ok(Answer { image, ..Answer::text(text).with_data(data.into()) })
});

/// Call a tool on the first of several MCP servers that answers. A call that may have arrived is repeated only if the
/// tool is annotated read-only or idempotent.
/// Keywords: fallback backup standby primary secondary retry resilient redundancy outage availability
#[derive(Deserialize, JsonSchema)]
struct Failover {
    #[serde(flatten)]
    request: Request,
    /// In order of preference. Default: all registered ones that have the tool, oldest first.
    #[serde(default)]
    servers: Vec<String>,
}

declare!(Failover, "mcp_failover", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let servers = Registry::of(cx).offering(&self.request.tool, &self.servers)?;
    first_to_answer(&servers, self.request, cx).await
});

/// Call a tool on the least busy of several MCP servers, taking turns among equals. Fails over as mcp_failover does.
/// Keywords: round robin distribute spread replicas pool share rotate scale balancer
#[derive(Deserialize, JsonSchema)]
struct Balance {
    #[serde(flatten)]
    request: Request,
    /// Default: all registered ones that have the tool
    #[serde(default)]
    servers: Vec<String>,
}

declare!(Balance, "mcp_load_balance", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let mut servers = Registry::of(cx).offering(&self.request.tool, &self.servers)?;
    servers.sort_by_cached_key(|server| server.load());
    first_to_answer(&servers, self.request, cx).await
});

/// A tool's own error is an answer, and ends the search.
async fn first_to_answer(servers: &[Arc<Server>], request: Request, cx: &mut Context) -> Result<Answer> {
    let Request { tool, args, timeout_ms } = request;
    let is_repeatable = servers.iter().all(|server| server.listing().get(&tool).is_some_and(|it| it.is_repeatable()));
    let (whole, mut failures) = (Wait::of(cx, timeout_ms), Vec::new());
    for (server, left) in servers.iter().zip((1..=servers.len() as u32).rev()) {
        // One that hangs gets only its share of the time, where another could still be asked.
        let share = whole.deadline.saturating_duration_since(Instant::now()) / left;
        let timeout = whole.timeout.or(is_repeatable.then_some(share));
        let wait = Wait { ready_by: Instant::now() + share, timeout, ..whole };
        match server.call_for(cx, &tool, args.clone(), wait).await {
            Ok(reply) => return Ok(from(server, &failures, reply.answer(&server.name, &tool, cx)?)),
            Err(error) if error.acted != Acted::No && !is_repeatable => {
                let message = format!(
                    "{}\nThe call may have arrived, and {tool} is not annotated read-only or idempotent on every \
                     server, so it was not repeated. Check what it did.",
                    error.message
                );
                return Err(ToolError { message, ..error });
            }
            Err(error) => failures.push(error.message),
        }
        if whole.is_over() {
            break;
        }
    }
    Err(ToolError::unreachable(listed(format!("No server answered {tool}. See mcp_health."), failures)))
}
