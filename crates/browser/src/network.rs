//! The requests of a context, one entry for each hop of a redirect.

use crate::{body::Body, context::BrowserContext, events::text, state::Load};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use tokio::time::{Instant, timeout};

/// The most of a request's body that is kept.
pub const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_EXCHANGES: usize = 4000;
const MAX_KEPT_BYTES: usize = 32 << 20;
const BODY_WITHIN: Duration = Duration::from_secs(2);
pub const DOWNLOAD_WITHIN: Duration = Duration::from_secs(3);

/// Header names are in lower case.
pub type Headers = BTreeMap<String, String>;

/// A request and what came back.
#[derive(Clone)]
pub struct Exchange {
    /// From 1, in the order in which they were sent.
    pub number: usize,
    pub method: String,
    pub url: String,
    /// Chromium's resource type: `Document`, `Fetch`, `Script` and so on.
    pub kind: String,
    pub status: Option<u16>,
    pub failure: Option<String>,
    pub(crate) id: String,
    pub(crate) session: String,
    pub(crate) started: Instant,
    pub(crate) is_finished: bool,
    pub(crate) request_headers: Headers,
    pub(crate) response_headers: Headers,
    pub(crate) sent: Option<Arc<str>>,
    /// The hop that its redirect led to.
    pub(crate) next: Option<usize>,
}

impl Exchange {
    /// Whether it loaded a part of the page, as opposed to being sent by a form, a link or a script.
    pub fn is_static(&self) -> bool {
        self.method == "GET" && !["Document", "Fetch", "XHR", "EventSource"].contains(&self.kind.as_str())
    }

    pub fn has_failed(&self) -> bool {
        let is_error = self
            .status
            .map_or(self.failure.as_ref().is_some_and(|why| why != "net::ERR_ABORTED"), |status| status >= 400);
        is_error && !self.url.ends_with("/favicon.ico")
    }

    pub fn is_pending(&self) -> bool {
        self.status.is_none() && self.failure.is_none()
    }

    /// Where it redirects to, as the server wrote it. A Next.js Server Action has a header of its own for that.
    pub fn location(&self) -> Option<&str> {
        let by_action = self.response_headers.get("x-action-redirect").and_then(|target| target.split(';').next());
        let is_redirect = self.status.is_some_and(|status| (300..400).contains(&status));
        by_action.or(self.response_headers.get("location").filter(|_| is_redirect).map(String::as_str))
    }

    pub fn request_body(&self) -> Body {
        Body::parse(self.request_headers.get("content-type"), self.sent.as_deref().unwrap_or_default())
    }
}

/// A URL's origin and path.
pub fn place_of(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

/// Without credentials, and short.
pub fn shown_url(url: &str) -> String {
    tool::clip(&config::shown_url(url), 500)
}

impl std::fmt::Display for Exchange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} → ", self.method, shown_url(&self.url))?;
        match (self.status, &self.failure) {
            (Some(status), _) => write!(f, "{status}")?,
            (None, Some(failure)) => f.write_str(failure)?,
            (None, None) => f.write_str("no answer yet")?,
        }
        self.location().map_or(Ok(()), |location| write!(f, " to {}", shown_url(location)))
    }
}

#[derive(Default)]
pub struct NetworkLog {
    exchanges: Vec<Exchange>,
    /// How many there have been.
    pub count: usize,
    kept_bytes: usize,
}

impl NetworkLog {
    /// Those that came after the first `count`.
    pub fn since(&self, count: usize) -> &[Exchange] {
        &self.exchanges[self.exchanges.partition_point(|exchange| exchange.number <= count)..]
    }

    pub fn get(&self, number: usize) -> Option<&Exchange> {
        self.since(number.checked_sub(1)?).first().filter(|exchange| exchange.number == number)
    }

    /// The latest hop of a request.
    pub fn latest(&self, id: &str) -> Option<&Exchange> {
        self.exchanges.iter().rfind(|exchange| exchange.id == id)
    }

    fn latest_mut(&mut self, id: &str) -> Option<&mut Exchange> {
        self.exchanges.iter_mut().rfind(|exchange| exchange.id == id)
    }

    /// Whether code that was asked for after the first `count` requests, and not longer ago than `within`, is on its way.
    pub fn loads_scripts(&self, count: usize, within: Duration) -> bool {
        let mut recent = self.since(count).iter().rev().take_while(|exchange| exchange.started.elapsed() < within);
        recent.any(|exchange| !exchange.is_finished && ["Script", "Stylesheet"].contains(&exchange.kind.as_str()))
    }

    /// A document's requests end with it, though no event says so.
    pub fn abandon(&mut self, session: &str) {
        self.exchanges
            .iter_mut()
            .filter(|exchange| exchange.session == session)
            .for_each(|exchange| exchange.is_finished = true);
    }

    fn add(&mut self, session: &str, params: &Value) {
        let (id, request) = (text(params, "requestId"), &params["request"]);
        self.count += 1;
        let number = self.count;
        if params["redirectResponse"].is_object()
            && let Some(hop) = self.latest_mut(id)
        {
            answer(hop, &params["redirectResponse"]);
            (hop.is_finished, hop.next) = (true, Some(number));
        }
        let sent: Option<Arc<str>> = request["postData"].as_str().map(Into::into);
        self.kept_bytes += sent.as_ref().map_or(0, |sent| sent.len());
        self.exchanges.push(Exchange {
            number,
            method: text(request, "method").to_owned(),
            url: text(request, "url").to_owned(),
            kind: text(params, "type").to_owned(),
            status: None,
            failure: None,
            id: id.to_owned(),
            session: session.to_owned(),
            started: Instant::now(),
            is_finished: false,
            request_headers: headers(&request["headers"]).collect(),
            response_headers: Headers::new(),
            sent,
            next: None,
        });
        if self.exchanges.len() > MAX_EXCHANGES || self.kept_bytes > MAX_KEPT_BYTES {
            self.make_room();
        }
    }

    /// Drops the older half's reads or, where that is not enough, all of it. Writes are what checks look for.
    fn make_room(&mut self) {
        let middle = self.exchanges[self.exchanges.len() / 2].number;
        self.exchanges.retain(|exchange| exchange.number >= middle || exchange.method != "GET");
        if self.kept_bytes > MAX_KEPT_BYTES || self.exchanges.len() > MAX_EXCHANGES * 3 / 4 {
            self.exchanges.retain(|exchange| exchange.number >= middle);
        }
        self.kept_bytes =
            self.exchanges.iter().filter_map(|exchange| exchange.sent.as_ref()).map(|sent| sent.len()).sum();
    }
}

fn headers(written: &Value) -> impl Iterator<Item = (String, String)> {
    written
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.to_lowercase(), value.as_str().unwrap_or_default().to_owned()))
}

fn answer(exchange: &mut Exchange, response: &Value) {
    exchange.status = response["status"].as_u64().and_then(|status| status.try_into().ok());
    exchange.response_headers = headers(&response["headers"]).collect();
}

impl BrowserContext {
    pub fn on_network(self: &Arc<Self>, session: &str, method: &str, params: &Value) {
        let (id, request) = (text(params, "requestId"), &params["request"]);
        if method == "Network.requestWillBeSent" {
            if !text(request, "url").starts_with(['h', 'f']) || params["type"] == "Preflight" {
                return;
            }
            self.update(|state| state.network.add(session, params));
            if request["hasPostData"] == true && request["postData"].is_null() {
                let reply =
                    self.chromium.connection.send(session, "Network.getRequestPostData", json!({ "requestId": id }));
                tokio::spawn(self.clone().keep_sent_body(self.read(|state| state.network.count), reply));
            }
            return;
        }
        self.update(|state| {
            let exchange = state.network.latest_mut(id)?;
            match method {
                "Network.responseReceived" => answer(exchange, &params["response"]),
                "Network.requestWillBeSentExtraInfo" => {
                    exchange.request_headers.extend(headers(&params["headers"]).filter(|(name, _)| name == "cookie"));
                }
                "Network.loadingFinished" => exchange.is_finished = true,
                "Network.loadingFailed" => {
                    exchange.is_finished = true;
                    exchange.failure = Some(text(params, "errorText").to_owned());
                    // A navigation that ends with a good answer and no document has become a download.
                    if exchange.kind == "Document" && exchange.status == Some(200) {
                        let is_waiting = state
                            .tabs
                            .iter()
                            .flat_map(|tab| tab.frames.values())
                            .any(|frame| frame.load == Load::Navigating);
                        let has_begun = state.downloads.iter().any(|download| download.began >= exchange.started);
                        state.expects_download = (is_waiting && !has_begun).then(|| Instant::now() + DOWNLOAD_WITHIN);
                    }
                }
                _ => {}
            }
            Some(())
        });
    }

    /// Multipart bodies don't come with their event.
    async fn keep_sent_body(self: Arc<Self>, number: usize, reply: cdp::Reply) {
        let Ok(Ok(result)) = timeout(BODY_WITHIN, reply).await else { return };
        let body = decoded(&result, "postData");
        let body = &body[..body.floor_char_boundary(MAX_BODY_BYTES)];
        self.update(|state| {
            state.network.kept_bytes += body.len();
            state
                .network
                .exchanges
                .iter_mut()
                .rfind(|exchange| exchange.number == number)
                .map(|exchange| exchange.sent = Some(body.into()))
        });
    }

    /// What the server sent back, as text. A redirect has no body, and the browser may have let a large one go.
    pub async fn response_text(&self, exchange: &Exchange) -> Option<String> {
        if exchange.next.is_some() {
            return None;
        }
        let reply = self.chromium.connection.send(
            &exchange.session,
            "Network.getResponseBody",
            json!({ "requestId": exchange.id }),
        );
        Some(decoded(&timeout(BODY_WITHIN, reply).await.ok()?.ok()?, "body"))
    }
}

fn decoded(result: &Value, key: &str) -> String {
    match result["base64Encoded"] == true {
        true => String::from_utf8_lossy(&BASE64_STANDARD.decode(text(result, key)).unwrap_or_default()).into_owned(),
        false => text(result, key).to_owned(),
    }
}
