//! Many calls of one tool.

use super::calls::Request;
use crate::{registry::Registry, server::Wait};
use futures_util::future::join_all;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;
use tokio::time::Instant;
use tool::{Acted, Answer, Effect, ToolError, clip, declare};

/// Call one tool of an MCP server many times at once, and report throughput and latency. Fails if any call does.
/// Keywords: load benchmark performance hammer soak concurrent percentile p95 speed bench
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stress {
    server: String,
    #[serde(flatten)]
    request: Request,
    /// Default 100
    #[schemars(range(min = 1, max = 100_000))]
    calls: Option<usize>,
    /// Default 8
    #[schemars(range(min = 1, max = 64))]
    concurrency: Option<usize>,
    /// Allow a tool that is not annotated read-only
    #[serde(default)]
    include_writes: bool,
}

#[derive(Default)]
struct Tally {
    sent: usize,
    /// Of the calls that succeeded.
    times: Vec<Duration>,
    first_failure: Option<String>,
    /// A server that hangs or has died gets no more calls.
    is_lost: bool,
}

impl Tally {
    fn take_turn(&mut self, calls: usize) -> bool {
        let goes_on = self.sent < calls && !self.is_lost;
        self.sent += usize::from(goes_on);
        goes_on
    }

    fn percentile_ms(&self, percent: usize) -> Option<f64> {
        let time = self.times.get((self.times.len() * percent).div_ceil(100).checked_sub(1)?)?;
        Some(time.as_micros() as f64 / 1000.0)
    }
}

declare!(Stress, "mcp_stress", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let Request { tool, args, timeout_ms } = self.request;
    let (server, wait) = (Registry::of(cx).get(&self.server)?, Wait::of(cx, timeout_ms));
    server.listing().require(&tool)?.require_read_only(self.include_writes)?;
    let (calls, concurrency) = (self.calls.unwrap_or(100), self.concurrency.unwrap_or(8));
    let (tally, started) = (Mutex::new(Tally::default()), Instant::now());
    cx.call.acted = Acted::Maybe;
    let caller = |_| async {
        while !wait.is_over() && tally.lock().take_turn(calls) {
            let sent = Instant::now();
            let reply = server.call(&tool, args.clone(), wait).await;
            let mut tally = tally.lock();
            tally.is_lost |= reply.is_err();
            match reply {
                Ok(reply) if !reply.is_error() => tally.times.push(sent.elapsed()),
                Ok(reply) => _ = tally.first_failure.get_or_insert_with(|| reply.text()),
                Err(error) => _ = tally.first_failure.get_or_insert(error.message),
            }
        }
    };
    join_all((0..concurrency).map(caller)).await;
    let (mut tally, seconds) = (tally.into_inner(), started.elapsed().as_secs_f64());
    tally.times.sort();
    let (passed, unsent) = (tally.times.len(), calls - tally.sent);
    let (failed, rate) = (tally.sent - passed, (passed as f64 / seconds).round());
    let [p50, p95, p99, max] = [50, 95, 99, 100].map(|percent| tally.percentile_ms(percent));
    let mut text = format!("{passed} of {calls} calls succeeded in {seconds:.2} s, {concurrency} at a time: {rate} a second.");
    if let [Some(p50), Some(p95), Some(p99), Some(max)] = [p50, p95, p99, max] {
        cx.call.acted = Acted::Yes;
        text += &format!("\nLatency in ms: p50 {p50:.1}, p95 {p95:.1}, p99 {p99:.1}, max {max:.1}.");
    }
    if let Some(first) = tally.first_failure {
        text += &format!("\n{failed} failed. The first: {}", clip(&cx.secrets.masked(first), 2000));
    }
    if unsent > 0 {
        let why = if wait.is_over() { "time ran out. Ask for fewer, or raise stepTimeoutMs" } else { "one got no answer" };
        text += &format!("\n{unsent} were not sent, since {why}.");
    }
    let data = json!({
        "passed": passed, "failed": failed, "unsent": unsent, "perSecond": rate,
        "p50Ms": p50, "p95Ms": p95, "p99Ms": p99, "maxMs": max,
    });
    if passed < calls { Err(ToolError::check_failed(text, data)) } else { Ok(Answer::text(text).with_data(data)) }
});
