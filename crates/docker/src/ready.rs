//! Waits for a container to be of use.

use crate::{
    container::Container,
    engine::{Engine, items, text},
    output::Tail,
};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, timeout, timeout_at};
use tool::{Context, ErrorKind, Poll, Result, ToolError};

const SHOWN_LINES: usize = 30;
const LONGEST_INTERVAL: Duration = Duration::from_secs(5);

pub enum Goal<'a> {
    /// It has ended, however.
    Ended,
    /// It runs and passes its health check, if it has one, and has printed `log`. Or it has ended well.
    Ready {
        log: Option<&'a str>,
        /// The check as we gave it. Podman reports one with its arguments split at spaces.
        check: &'a Value,
    },
}

/// A little before the call is cut off, which leaves time to say what was seen.
pub fn last_moment(cx: &Context) -> Instant {
    cx.call.deadline - (cx.call.deadline.saturating_duration_since(Instant::now()) / 4).min(Duration::from_secs(2))
}

pub async fn wait(cx: &Context, engine: &Engine, container: &mut Container, goal: Goal<'_>) -> Result<()> {
    let (mut missing, until) = ("has not answered".to_owned(), last_moment(cx));
    let looking = async {
        let mut poll = Poll::new(until.saturating_duration_since(Instant::now()) * 2);
        let mut probe = Probe { last: Instant::now(), seen: "its check has not run yet".to_owned() };
        while let Some(seen) = look(engine, container, &goal, &mut probe).await? {
            missing = seen;
            poll.again().await;
        }
        Ok(())
    };
    match timeout_at(until, looking).await {
        Ok(result) => result,
        Err(_) => {
            let (name, output) = (container.name(), container.output(engine, SHOWN_LINES).await?);
            let message = format!(
                "{name} {missing}, and is left as it is. If it needs longer, raise stepTimeoutMs. Its output:\n{output}"
            );
            Err(ToolError::new(ErrorKind::Timeout, message))
        }
    }
}

/// Fails if the container has ended badly.
pub async fn require_no_crash(engine: &Engine, container: &Container) -> Result<()> {
    match container.exit_code() {
        None | Some(0) => Ok(()),
        Some(code) => Err(ended(engine, container, &format!("exited with code {code}")).await?),
    }
}

async fn ended(engine: &Engine, container: &Container, how: &str) -> Result<ToolError> {
    let (name, output) = (container.name(), container.output(engine, SHOWN_LINES).await?);
    Ok(ToolError::check_failed(format!("{name} {how}. Its output:\n{output}"), container.summary().1))
}

/// What is still missing, if anything.
async fn look(
    engine: &Engine,
    container: &mut Container,
    goal: &Goal<'_>,
    probe: &mut Probe,
) -> Result<Option<String>> {
    container.refresh(engine).await?;
    let has_ended = container.exit_code().is_some();
    let Goal::Ready { log, check } = goal else {
        return Ok((!has_ended).then(|| "has not ended".to_owned()));
    };
    require_no_crash(engine, container).await?;
    if let Some(wanted) = log {
        let mut seen = false;
        container.read_logs(engine, &[], |_, line| seen |= line.contains(wanted)).await?;
        match (seen, has_ended) {
            (true, _) => {}
            (false, true) => return Err(ended(engine, container, &format!("ended without printing {wanted:?}")).await?),
            (false, false) => return Ok(Some(format!("has not printed {wanted:?}"))),
        }
    }
    if !container.is_running() {
        return Ok((!has_ended).then(|| format!("is {}", container.state())));
    }
    let is_healthy = probe.passes(engine, container, check).await;
    Ok((!is_healthy).then(|| format!("is not healthy ({})", probe.seen)))
}

/// Runs a health check in the engine's stead: Docker waits 30 s by default, and Podman runs none without systemd.
struct Probe {
    last: Instant,
    seen: String,
}

impl Probe {
    async fn passes(&mut self, engine: &Engine, container: &Container, given: &Value) -> bool {
        let check = if given["Test"].is_null() { &container.facts["Config"]["Healthcheck"] } else { given };
        let command = match items(&check["Test"]).iter().map(text).collect::<Vec<_>>()[..] {
            _ if container.facts["State"]["Health"]["Status"] == "healthy" => return true,
            ["CMD", ref words @ ..] => json!(words),
            ["CMD-SHELL", ref words @ ..] => json!(["/bin/sh", "-c", words.join(" ")]),
            _ => return true,
        };
        let time = |key: &str| {
            check[key].as_u64().filter(|nanos| *nanos > 0).map_or(Duration::from_secs(30), Duration::from_nanos)
        };
        // A check that runs more often than its author meant passes on the short-lived server with which database
        // images set themselves up.
        if self.last.elapsed() < time("Interval").min(LONGEST_INTERVAL) {
            return false;
        }
        let (mut tail, limit) = (Tail::new(5), time("Timeout"));
        self.seen = match timeout(limit, container.exec(engine, json!({ "Cmd": command }), &mut tail)).await {
            Ok(Ok(0)) => return true,
            Ok(Ok(code)) => format!("its check exited with code {code}: {}", tail.lines().join(" ")),
            // The next look tells whether the container has ended meanwhile.
            Ok(Err(error)) => error.message,
            Err(_) => format!("its check took over {limit:?}"),
        };
        self.last = Instant::now();
        false
    }
}
