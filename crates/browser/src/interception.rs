//! Requests that are held up: to keep pages within the allowed origins and the root, and to mock or block them.

use crate::{chromium::Chromium, context::BrowserContext, events::text};
use base64::{Engine, prelude::BASE64_STANDARD};
use config::{Settings, glob_matches};
use serde_json::{Value, json};
use tool::{Result, ToolError};
use url::Url;

/// Whether a page may load `url`.
pub fn require_allowed(settings: &Settings, url: &Url) -> Result<()> {
    match url.scheme() {
        "file" => settings.root.confine(url.to_file_path().unwrap_or_else(|()| "/".into())).map(drop),
        "http" | "https" => settings.require_allowed_origin(url),
        "data" | "blob" => Ok(()),
        "about" if url.path() == "blank" => Ok(()),
        scheme => Err(ToolError::denied(format!(
            "{scheme}: addresses are not opened. Use http, https, or a file in the root."
        ))),
    }
}

/// From here on, the whole browser asks before it loads a file or, with an allow-list, anything.
pub fn confine(chromium: &Chromium) {
    let pattern = if chromium.settings.flags.allowed_origins.is_empty() { "file:*" } else { "*" };
    chromium.connection.post("", "Fetch.enable", json!({ "patterns": [{ "urlPattern": pattern }] }));
}

pub fn judge_confinement(chromium: &Chromium, paused: &Value) {
    let id = &paused["requestId"];
    let url = Url::parse(text(&paused["request"], "url"));
    if url.is_ok_and(|url| url.scheme().starts_with("chrome") || require_allowed(&chromium.settings, &url).is_ok()) {
        chromium.connection.post("", "Fetch.continueRequest", json!({ "requestId": id }));
    } else {
        chromium.connection.post("", "Fetch.failRequest", json!({ "requestId": id, "errorReason": "BlockedByClient" }));
    }
}

/// What to do with the requests that match a pattern.
pub struct Route {
    pub pattern: String,
    pub reply: RouteReply,
}

pub enum RouteReply {
    Abort,
    Mock { status: u16, headers: Vec<(String, String)>, body: Vec<u8> },
}

impl Route {
    /// A pattern may leave out the query, and the origin if it starts with a slash.
    fn matches(&self, url: &str) -> bool {
        let pattern =
            if self.pattern.starts_with('/') { format!("*://*{}", self.pattern) } else { self.pattern.clone() };
        glob_matches(&pattern, url) || url.split_once('?').is_some_and(|(bare, _)| glob_matches(&pattern, bare))
    }
}

impl BrowserContext {
    /// Changes the routes, and waits until every tab and frame follows them.
    pub async fn change_routes<T>(&self, change: impl FnOnce(&mut Vec<Route>) -> T) -> T {
        let (result, is_empty, sessions) = self.update(|state| {
            (change(&mut state.routes), state.routes.is_empty() && state.read_only.is_none(), state.sessions())
        });
        let method = if is_empty { "Fetch.disable" } else { "Fetch.enable" };
        futures_util::future::join_all(
            sessions.iter().map(|session| self.chromium.connection.send(session, method, json!({}))),
        )
        .await;
        result
    }

    pub fn route_request(&self, session: &str, paused: &Value) {
        let (id, request) = (&paused["requestId"], &paused["request"]);
        let post = |method, params| self.chromium.connection.post(session, method, params);
        let state = self.state.lock();
        match state.routes.iter().rfind(|route| route.matches(text(request, "url"))).map(|route| &route.reply) {
            None => post("Fetch.continueRequest", json!({ "requestId": id })),
            Some(RouteReply::Abort) => post("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Failed" })),
            Some(RouteReply::Mock { status, headers, body }) => {
                // A mock of another origin's API is of no use unless the page may read it.
                let origin = request["headers"]["Origin"].as_str().unwrap_or("*");
                let cors = [("Origin", origin), ("Credentials", "true"), ("Methods", "*"), ("Headers", "*")];
                let cors = cors.map(|(name, value)| (format!("Access-Control-Allow-{name}"), value.to_owned()));
                let unset =
                    cors.iter().filter(|(name, _)| !headers.iter().any(|(own, _)| own.eq_ignore_ascii_case(name)));
                let headers: Vec<_> =
                    headers.iter().chain(unset).map(|(name, value)| json!({ "name": name, "value": value })).collect();
                let body = BASE64_STANDARD.encode(body);
                post(
                    "Fetch.fulfillRequest",
                    json!({ "requestId": id, "responseCode": status, "responseHeaders": headers, "body": body }),
                );
            }
        }
    }
}
