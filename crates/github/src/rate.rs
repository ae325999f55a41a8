//! GitHub's rate limits. It may ban a client that goes on asking, so a pause holds for the whole process.

use parking_lot::Mutex;
use reqwest::{StatusCode, header::HeaderMap};
use std::{
    collections::HashMap,
    time::{Duration, SystemTime},
};
use tokio::time::{Instant, sleep_until};
use tool::{Result, ToolError};

/// What GitHub asks for when a secondary limit names no time.
const UNSTATED: Duration = Duration::from_secs(60);
/// A primary limit's window.
const LONGEST: Duration = Duration::from_secs(3600);
/// What a call keeps of its time for the request after a pause.
const RESERVE: Duration = Duration::from_secs(2);

pub fn number(headers: &HeaderMap, name: &str) -> Option<u64> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

/// How long to pause, if this refusal is a rate limit.
pub fn pause(status: StatusCode, headers: &HeaderMap, message: &str) -> Option<Duration> {
    if !matches!(status.as_u16(), 403 | 429) {
        return None;
    }
    let secondary = number(headers, "retry-after").map(Duration::from_secs);
    let reset = number(headers, "x-ratelimit-reset").filter(|_| number(headers, "x-ratelimit-remaining") == Some(0));
    let primary = reset.map(|reset| {
        // The reset is by GitHub's clock, which ours may be far from.
        let date = headers.get("date").and_then(|date| httpdate::parse_http_date(date.to_str().ok()?).ok());
        let now = date.unwrap_or_else(SystemTime::now).duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Duration::from_secs(reset).saturating_sub(now)
    });
    let unstated = (status == 429 || message.to_lowercase().contains("rate limit")).then_some(UNSTATED);
    secondary.max(primary).or(unstated).map(|pause| pause.clamp(Duration::from_secs(1), LONGEST))
}

pub fn exceeded(pause: Duration, has_token: bool) -> ToolError {
    let seconds = pause.as_secs_f64().ceil() as u64;
    let advice = if has_token { "" } else { ", or set GITHUB_TOKEN for a higher limit" };
    ToolError::unreachable(format!("GitHub's rate limit is reached. Try again in {seconds} s{advice}."))
        .with_detail("retry_after_s", seconds)
}

/// When each paused quota may be used again, by a hash of its token and kind.
#[derive(Default)]
pub struct Pauses(Mutex<HashMap<u64, Instant>>);

impl Pauses {
    pub fn start(&self, quota: u64, pause: Duration) {
        let (mut pauses, now) = (self.0.lock(), Instant::now());
        pauses.retain(|_, end| *end > now);
        pauses.insert(quota, now + pause);
    }

    /// Waits for the end of a pause. Fails at once, with what is left of it, if that is too near the deadline.
    pub async fn wait(&self, quota: u64, deadline: Instant) -> Result<(), Duration> {
        let end = self.0.lock().get(&quota).copied().filter(|end| *end > Instant::now());
        match end {
            Some(end) if end + RESERVE > deadline => return Err(end - Instant::now()),
            Some(end) => sleep_until(end).await,
            None => {}
        }
        Ok(())
    }
}
