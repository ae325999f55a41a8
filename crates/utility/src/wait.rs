//! Waiting for a server.

use crate::http::{address, client, require_allowed, shown_url, unreachable};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{io, time::Duration};
use tokio::{
    net::TcpStream,
    time::{Instant, sleep_until, timeout_at},
};
use tool::{Answer, Context, Effect, Result, ToolError, Toolbox, declare};
use url::Url;

const SEARCHED_BYTES: usize = 1 << 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<ForPort>().add::<ForUrl>();
}

/// Tries until `attempt` gives no reason against it. The pauses grow longer than those of `tool::Poll`, since each try
/// is work for a server that is starting.
async fn until<F>(goal: String, timeout_ms: Option<u64>, cx: &Context, attempt: impl Fn() -> F) -> Result<Answer>
where
    F: Future<Output = Result<(), String>>,
{
    let started = Instant::now();
    let left = cx.call.deadline.saturating_duration_since(started + Duration::from_millis(250));
    let patience = timeout_ms.map_or(left, |ms| Duration::from_millis(ms).min(left));
    let (end, mut pause, mut seen) = (started + patience, Duration::from_millis(10), "There was no answer.".to_owned());
    loop {
        // Even the shortest wait has time for one try.
        match timeout_at(end.max(started + Duration::from_millis(200)), attempt()).await {
            Ok(Ok(())) => {
                let waited = started.elapsed().as_millis() as u64;
                return Ok(Answer::text(format!("{goal} after {waited} ms.")).with_data(json!({ "waitedMs": waited })));
            }
            Ok(Err(reason)) => seen = reason,
            Err(_) => {}
        }
        if Instant::now() >= end {
            let (seconds, limit) =
                (patience.as_secs_f64(), if patience == left { "stepTimeoutMs" } else { "timeoutMs" });
            return Err(ToolError::unreachable(format!(
                "Waited {seconds:.1} s in vain until {goal}. {seen} If it needs longer, raise {limit}."
            )));
        }
        sleep_until(end.min(Instant::now() + pause)).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Wait until a TCP port takes connections, or until it is closed.
/// Keywords: ready listening server database started up open socket boot stopped free
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ForPort {
    #[schemars(range(min = 1))]
    port: u16,
    /// Default: localhost
    host: Option<String>,
    /// Wait until it refuses connections
    #[serde(default)]
    closed: bool,
    /// Default: as long as a step may take
    timeout_ms: Option<u64>,
}

declare!(ForPort, "wait_port", Effect::Reads, listed: false, |self, cx| {
    let written = self.host.as_deref().unwrap_or("localhost");
    let host = url::Host::parse(written).or_else(|_| url::Host::parse(&format!("[{written}]")));
    let invalid = |_| {
        ToolError::invalid(format!("{written:?} is no host. Give a name or an IP address, without a scheme or port."))
    };
    let place = format!("{}:{}", host.map_err(invalid)?, self.port);
    let allowed = |scheme| require_allowed(&Url::parse(&format!("{scheme}://{place}")).map_err(invalid)?, &cx.settings);
    allowed("https").or_else(|_| allowed("http"))?;
    let goal = format!("{place} is {}", if self.closed { "closed" } else { "open" });
    until(goal, self.timeout_ms, cx, || async {
        // Only a refusal shows that a port is closed: a mistyped host fails too. Any address of the host may be open.
        let (mut is_refused, mut reason) = (false, String::new());
        for address in tokio::net::lookup_host(&place).await.map_err(|error| format!("{error}."))? {
            match TcpStream::connect(address).await {
                Ok(_) => return if self.closed { Err("It takes connections.".to_owned()) } else { Ok(()) },
                Err(error) => {
                    (is_refused, reason) =
                        (is_refused || error.kind() == io::ErrorKind::ConnectionRefused, format!("{error}."))
                }
            }
        }
        if self.closed && is_refused { Ok(()) } else { Err(reason) }
    })
    .await
});

/// Wait until a URL answers GET with a good status, and with a text if one is given. Redirects are not followed.
/// Keywords: ready health healthy poll server started up deploy retry endpoint job
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ForUrl {
    /// Whole, or a path under baseUrl
    url: String,
    /// The statuses that pass. Default: 2xx and 3xx
    status: Option<Vec<u16>>,
    /// What the body has to hold
    text: Option<String>,
    /// Default: as long as a step may take
    timeout_ms: Option<u64>,
}

declare!(ForUrl, "wait_url", Effect::Reads, listed: false, |self, cx| {
    cx.secrets.hide_password_of(&self.url);
    let url = address(&self.url, &cx.settings)?;
    let client = client(&url, cx).await?;
    until(format!("{} is ready", shown_url(&url)), self.timeout_ms, cx, || async {
        let failed = |error| unreachable(&url, error).message;
        let mut response = client.get(url.clone()).send().await.map_err(failed)?;
        let (status, mut body) = (response.status(), Vec::new());
        if !self.status.as_ref().map_or((200..400).contains(&status.as_u16()), |good| good.contains(&status.as_u16())) {
            return Err(format!("It answered {status}."));
        }
        let Some(text) = &self.text else { return Ok(()) };
        while body.len() < SEARCHED_BYTES
            && let Some(chunk) = response.chunk().await.map_err(failed)?
        {
            let start = body.len().saturating_sub(text.len());
            body.extend(chunk);
            if String::from_utf8_lossy(&body[start..]).contains(text) {
                return Ok(());
            }
        }
        Err(format!("It answered {status}, without {text:?} in the first MiB."))
    })
    .await
});
