//! What the page logged, requested and downloaded.

use super::or_to_file;
use crate::{
    Body,
    console::{Level, MAX_MESSAGES},
    network::{Exchange, Headers, shown_url},
    page::Page,
    session,
};
use config::{MASK, is_sensitive_name};
use schemars::JsonSchema;
use serde::Deserialize;
use tool::{Answer, Effect, Overflow, ToolError, Toolbox, clip, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<ConsoleMessages>().add::<NetworkRequests>().add::<NetworkRequest>().add::<Downloads>();
}

/// Keeps a log's first line, which sums it up, and as many of its last as fit.
fn latest_lines(text: &str, bytes: usize) -> String {
    let (summary, rest) = text.split_once('\n').unwrap_or((text, ""));
    let mut left = bytes.saturating_sub(summary.len() + 20);
    let fits = |line: &&str| {
        left.checked_sub(line.len() + line.matches(['"', '\\']).count() + 2).map(|rest| left = rest).is_some()
    };
    let mut lines: Vec<&str> = rest.lines().rev().take_while(fits).chain(["…", summary]).collect();
    lines.reverse();
    lines.join("\n")
}

fn log(summary: String, lines: Vec<String>, advice: &'static str) -> Answer {
    Answer::text([vec![summary], lines].concat().join("\n"))
        .with_overflow(Overflow { shorten: Some(latest_lines), ..Overflow::text(advice) })
}

/// The page's console messages and uncaught errors.
/// Keywords: log warning exception JavaScript JS devtools output stack trace thrown
#[derive(Deserialize, JsonSchema)]
struct ConsoleMessages {
    /// The least severe to show. Default info
    level: Option<Level>,
    /// Those of earlier pages and other tabs too
    all: Option<bool>,
    filename: Option<String>,
}

declare!(ConsoleMessages, "browser_console_messages", Effect::Reads, listed: true, |self, cx| {
    let page = Page::current(cx).await?;
    let answer = page.context.read(|state| {
        let document = state.tab(&page.tab).map(|tab| tab.document());
        let own = state.console.since(0).filter(|message| self.all == Some(true) || (message.tab == page.tab && Some(message.document) == document));
        let shown: Vec<_> = own.filter(|message| message.level <= self.level.unwrap_or_default()).collect();
        let errors = shown.iter().filter(|message| message.level == Level::Error).count();
        let dropped = if state.console.count > MAX_MESSAGES { format!(" Only the last {MAX_MESSAGES} are kept.") } else { String::new() };
        log(format!("Messages: {}, of which errors: {errors}.{dropped}", shown.len()), shown.iter().map(ToString::to_string).collect(), "For fewer, give a level.")
    });
    or_to_file(answer, self.filename.as_deref(), cx)
});

/// The requests since the page's document was asked for, with their statuses, a form's POST and its redirect included.
/// Keywords: traffic XHR fetch ajax HTTP API calls list all failed 404 500 sent made loaded backend
#[derive(Deserialize, JsonSchema)]
struct NetworkRequests {
    /// Images, scripts and styles too
    r#static: Option<bool>,
    /// A pattern for the URL
    filter: Option<String>,
    /// Those of earlier pages too
    all: Option<bool>,
    filename: Option<String>,
}

declare!(NetworkRequests, "browser_network_requests", Effect::Reads, listed: true, |self, cx| {
    let filter = regex_lite::Regex::new(self.filter.as_deref().unwrap_or_default()).map_err(|error| ToolError::invalid(format!("filter: {error}.")))?;
    let page = Page::current(cx).await?;
    let lines: Vec<String> = page.context.read(|state| {
        let all = state.network.since(0);
        let loader = state.tab(&page.tab).map(|tab| tab.loader.as_str()).filter(|_| self.all != Some(true));
        let start = all.iter().position(|exchange| Some(exchange.id.as_str()) == loader).unwrap_or_default();
        let is_wanted = |exchange: &&Exchange| (self.r#static == Some(true) || !exchange.is_static() || exchange.has_failed()) && filter.is_match(&exchange.url);
        all[start..].iter().filter(is_wanted).map(|exchange| format!("{}. {exchange}", exchange.number)).collect()
    });
    let summary = format!("Requests: {}. browser_network_request gives the headers and bodies of one.", lines.len());
    or_to_file(log(summary, lines, "For fewer, give a filter."), self.filename.as_deref(), cx)
});

/// The headers and bodies of one request from browser_network_requests.
/// Keywords: payload response body detail inspect single specific JSON returned call API XHR
#[derive(Deserialize, JsonSchema)]
struct NetworkRequest {
    /// Its number in the list
    index: usize,
    /// Only this, and whole
    part: Option<Part>,
    filename: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Part {
    RequestHeaders,
    RequestBody,
    ResponseHeaders,
    ResponseBody,
}

fn shown_headers(headers: &Headers) -> String {
    let line = |(name, value): (&String, &String)| match name.as_str() {
        _ if is_sensitive_name(name) => format!("{name}: {MASK}"),
        "referer" | "location" => format!("{name}: {}", shown_url(value)),
        _ => format!("{name}: {value}"),
    };
    headers.iter().map(line).collect::<Vec<_>>().join("\n")
}

declare!(NetworkRequest, "browser_network_request", Effect::Reads, listed: false, |self, cx| {
    let context = session::opened_context(cx).await?;
    let exchange = context.read(|state| state.network.get(self.index).cloned());
    let exchange = exchange.ok_or_else(|| ToolError::invalid(format!("There is no request {}. List them with browser_network_requests.", self.index)))?;
    let shown_body = |body: Body| {
        let mut value = body.shown();
        cx.secrets.mask_value(&mut value);
        value.as_str().map_or_else(|| if value.is_null() { "(none)".to_owned() } else { value.to_string() }, str::to_owned)
    };
    let received = Body::parse(exchange.response_headers.get("content-type"), &context.response_text(&exchange).await.unwrap_or_default());
    let parts = [
        ("Request headers", shown_headers(&exchange.request_headers)),
        ("Request body", shown_body(exchange.request_body())),
        ("Response headers", shown_headers(&exchange.response_headers)),
        ("Response body", shown_body(received)),
    ];
    let text = match self.part {
        Some(part) => parts[part as usize].1.clone(),
        None => parts.iter().fold(exchange.to_string(), |text, (title, part)| format!("{text}\n\n{title}:\n{}", clip(part, 2000))),
    };
    or_to_file(Answer::text(text), self.filename.as_deref(), cx)
});

/// List the files that pages have downloaded, with their paths. Waits for those that are still on their way.
/// Keywords: saved exported received report got
#[derive(Deserialize, JsonSchema)]
struct Downloads {}

declare!(Downloads, "browser_downloads", Effect::Reads, listed: false, |self, cx| {
    let context = session::opened_context(cx).await?;
    let mut poll = tool::Poll::new(cx.call.patience);
    let is_running = |state: &crate::state::State| state.downloads.iter().any(|download| download.progress == crate::downloads::Progress::Running);
    while context.read(is_running) && poll.again().await {}
    let lines: Vec<String> = context.read(|state| state.downloads.iter().map(ToString::to_string).collect());
    Ok(log(format!("Downloads: {}.", lines.len()), lines, "Read the file for the rest."))
});
