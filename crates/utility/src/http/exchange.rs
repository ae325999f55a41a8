//! Sending a request, and following its redirects one by one so that each is judged.

use super::{
    address,
    body::{Payload, pairs},
    cookies,
    reply::Arrived,
    require_allowed, shown_url,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use config::{Secrets, is_sensitive_name};
use parking_lot::Mutex;
use reqwest::{
    Client, Method,
    header::{
        AUTHORIZATION, CONTENT_TYPE, COOKIE, HeaderMap, HeaderName, HeaderValue, LOCATION, SET_COOKIE, USER_AGENT,
    },
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{
    collections::{BTreeMap, HashMap},
    error::Error,
    time::Instant,
};
use tool::{Acted, Context, Object, Result, ToolError};
use url::Url;

const MAX_REDIRECTS: usize = 10;

// The arguments that all requests share. A doc comment here would become each tool's description.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    /// Whole, or a path under baseUrl
    url: String,
    /// Added to the URL's query. A list repeats its parameter
    params: Option<Object>,
    headers: Option<BTreeMap<String, String>>,
    bearer_token: Option<String>,
    /// For basic authentication
    username: Option<String>,
    password: Option<String>,
    /// The statuses that pass. Default: 2xx. A redirect that is named here is not followed
    status: Option<Vec<u16>>,
}

/// The process's clients, by whether they are for this machine and for TLS.
#[derive(Default)]
struct Clients(Mutex<HashMap<(bool, bool), Client>>);

/// A client that follows no redirect.
pub async fn client(url: &Url, cx: &Context) -> Result<Client> {
    let (clients, key, url) =
        (cx.process.get_or_default::<Clients>(), (web::is_local(url), url.scheme() == "https"), url.clone());
    if let Some(client) = clients.0.lock().get(&key) {
        return Ok(client.clone());
    }
    let client = crate::aside(move || {
        let client = web::builder(url.as_str()).redirect(reqwest::redirect::Policy::none()).build();
        client.map_err(|error| unreachable(&url, error))
    });
    let client = client.await?;
    clients.0.lock().insert(key, client.clone());
    Ok(client)
}

pub fn unreachable(url: &Url, error: reqwest::Error) -> ToolError {
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
    let cause = cause.map(ToString::to_string).unwrap_or_default();
    ToolError::unreachable(format!(
        "{} gave no whole answer: {cause}. Check the address, and that the app is running.",
        shown_url(url)
    ))
}

/// Has the session mask a header that is named like a credential, with and without its scheme.
pub fn hide_header(name: &str, value: &str, secrets: &mut Secrets) {
    if is_sensitive_name(name) {
        secrets.hide_typed(value);
        secrets.hide(value.split_once(' ').filter(|_| name.ends_with("authorization")).unwrap_or_default().1);
    }
}

impl Call {
    fn header_map(&mut self, secrets: &mut Secrets) -> Result<HeaderMap> {
        self.password.iter().for_each(|password| secrets.hide_typed(password));
        let authorization = match (&self.bearer_token, &self.username, &self.password) {
            (None, None, None) => None,
            (Some(token), None, None) => Some(format!("Bearer {token}")),
            (None, Some(user), password) => Some(format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("{user}:{}", password.as_deref().unwrap_or_default()))
            )),
            _ => return Err(ToolError::invalid("Give either bearerToken, or username with password.")),
        };
        let (given, mut headers) = (self.headers.take().unwrap_or_default(), HeaderMap::new());
        for (name, value) in given.into_iter().chain(authorization.map(|value| (AUTHORIZATION.to_string(), value))) {
            hide_header(&name.to_lowercase(), &value, secrets);
            let header = HeaderName::try_from(&name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, value) = header.ok_or_else(|| {
                ToolError::invalid(format!(
                    "The header {name:?} has a line break or another character that HTTP forbids. Remove it."
                ))
            })?;
            headers.insert(name, value);
        }
        Ok(headers)
    }

    pub async fn send(mut self, mut method: Method, mut payload: Option<Payload>, cx: &mut Context) -> Result<Arrived> {
        cx.secrets.hide_password_of(&self.url);
        let mut headers = self.header_map(&mut cx.secrets)?;
        let mut url = address(&self.url, &cx.settings)?;
        for (name, value) in pairs(self.params.take().unwrap_or_default(), &mut cx.secrets)? {
            url.query_pairs_mut().append_pair(&name, &value);
        }
        let expected = self.status.unwrap_or_default();
        let (mut summary, started) = (format!("{method} {}", shown_url(&url)), Instant::now());
        for hop in 0..=MAX_REDIRECTS {
            let mut request = client(&url, cx).await?.request(method.clone(), url.clone());
            request = request.header(USER_AGENT, concat!("BarrHawk/", env!("CARGO_PKG_VERSION")));
            if let Some(cookies) = cookies::header(&url, cx) {
                request = request.header(COOKIE, cookies);
            }
            if let Some(Payload { media_type, bytes }) = payload.clone() {
                request = request.header(CONTENT_TYPE, media_type).body(bytes);
            } else if [Method::POST, Method::PUT, Method::PATCH].contains(&method) {
                request = request.header("content-length", 0);
            }
            let (before, acts) = (cx.call.acted, !method.is_safe());
            if acts {
                cx.call.acted = before.max(Acted::Maybe);
            }
            let response = request.headers(headers.clone()).send().await.map_err(|error| {
                if error.is_connect() {
                    cx.call.acted = before;
                }
                unreachable(&url, error)
            })?;
            if acts {
                cx.call.acted = Acted::Yes;
            }
            for cookie in response.headers().get_all(SET_COOKIE) {
                cookies::keep(&String::from_utf8_lossy(cookie.as_bytes()), &url, cx);
            }
            let status = response.status().as_u16();
            let location =
                response.headers().get(LOCATION).and_then(|to| url.join(&String::from_utf8_lossy(to.as_bytes())).ok());
            let Some(next) =
                location.filter(|_| matches!(status, 301..=303 | 307 | 308) && !expected.contains(&status))
            else {
                let summary = format!("{summary} → {}", response.status());
                return Ok(Arrived { response, summary, expected, was_redirected: hop > 0, started });
            };
            summary += &format!(" → {status} {}", shown_url(&next));
            require_allowed(&next, &cx.settings).map_err(|error| error.at(&summary))?;
            if (status == 303 && method != Method::HEAD) || (status < 303 && method == Method::POST) {
                (method, payload) = (Method::GET, None);
                headers.remove(CONTENT_TYPE);
                headers.remove("content-length");
            }
            if next.origin() != url.origin() {
                // Any header, and the body, may hold a credential that was meant for the first origin.
                headers.clear();
                if payload.is_some() {
                    return Err(ToolError::denied(format!(
                        "{summary}: the body is not sent on to another origin. Request that URL itself."
                    )));
                }
            }
            url = next;
        }
        let message = format!("{summary}: more than {MAX_REDIRECTS} redirects. Name one in status to look at it.");
        Err(ToolError::check_failed(message, json!({ "expected": "an answer", "actual": "endless redirects" })))
    }
}
