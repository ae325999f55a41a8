//! Requests to GitHub: where the token goes, and what may be sent twice.

use crate::{
    rate::{self, Pauses},
    refusal::{Refusal, body, unanswered},
    repository::Repository,
    route::Route,
};
use config::{Origin, Variable, web_url};
use reqwest::{Client, Method, Response, header};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Duration,
};
use tool::{Acted, Context, Result, ToolError};
use url::Url;

const PUBLIC_API: &str = "https://api.github.com";
const USER_AGENT: &str = concat!("barrhawk/", env!("CARGO_PKG_VERSION"));
const READ_ATTEMPTS: u32 = 3;
const BACKOFF: Duration = Duration::from_millis(250);
const MOST_REDIRECTS: usize = 5;

// The arguments that every tool has.
#[derive(Deserialize, JsonSchema)]
pub struct Access {
    /// owner/name. Default: GITHUB_REPOSITORY, else the root's git remote.
    repo: Option<String>,
    /// For this call, in place of GITHUB_TOKEN. Write it as {{secret.NAME}}.
    token: Option<String>,
}

/// What the calls of a process share.
struct Connection {
    client: Client,
    pauses: Pauses,
}

/// One call's way to one repository.
pub struct GitHub<'a> {
    pub cx: &'a mut Context,
    pub base: Url,
    pub repository: Repository,
    token: Option<String>,
    connection: Arc<Connection>,
}

impl Access {
    pub async fn open(self, cx: &mut Context) -> Result<GitHub<'_>> {
        let given = self.token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty()).map(|value| {
            cx.secrets.hide(&value);
            // It may be a secret of the real environment, so it is guarded as one.
            Variable { name: "token".into(), value, place: "The token argument".into(), origin: Origin::Real }
        });
        let token = given.or_else(|| cx.settings.services.get("GITHUB_TOKEN").cloned());
        if let Some(token) = token.as_ref().filter(|token| !token.value.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(ToolError::invalid(format!(
                "{} holds characters that no token has. Copy it again.",
                token.place
            )));
        }
        let address = cx.settings.services.get("GITHUB_API_URL");
        address.map(|address| address.require_trusted(token.as_ref(), &[])).transpose()?;
        let base = web_url(address.map_or(PUBLIC_API, |address| &address.value))
            .map_err(|why| ToolError::invalid(why).at("GITHUB_API_URL"))?;
        let repository = Repository::choose(self.repo.as_deref(), &cx.settings, &base).await?;
        let connection = match cx.process.get::<Connection>() {
            Some(connection) => connection,
            None => Arc::new(Connection { client: client_for(&base).await?, pauses: Pauses::default() }),
        };
        cx.process.insert(connection.clone());
        Ok(GitHub { cx, base, repository, token: token.map(|token| token.value), connection })
    }
}

/// Loading the system's certificates blocks.
async fn client_for(url: &Url) -> Result<Client> {
    let url = url.to_string();
    let built = tokio::task::spawn_blocking(move || web::client(&url)).await;
    built.map_err(|error| ToolError::crashed(error.to_string()))?.map_err(unanswered)
}

impl GitHub<'_> {
    pub async fn get<T: DeserializeOwned>(&mut self, route: Route) -> Result<T> {
        parse(self.read(&route).await?).await
    }

    pub async fn read(&mut self, route: &Route) -> Result<Response> {
        self.send(Method::GET, route, None, false).await
    }

    /// Reads what GitHub keeps on another origin. That origin gets no token.
    pub async fn download(&mut self, route: Route) -> Result<Response> {
        let mut response = self.send(Method::GET, &route, None, true).await?;
        for _ in 0..MOST_REDIRECTS {
            let is_safe = |next: &Url| next.scheme() == "https" || next.scheme() == self.base.scheme();
            let Some(next) = location(&response).filter(is_safe) else { break };
            let request = client_for(&next).await?.get(next).header(header::USER_AGENT, USER_AGENT);
            response = request.send().await.map_err(unanswered)?;
        }
        if !response.status().is_success() {
            let (host, status) = (response.url().host_str().unwrap_or_default(), response.status());
            return Err(ToolError::unreachable(format!("The download from {host} ended with {status}. Try again.")));
        }
        Ok(response)
    }

    /// Writes text that others will read, so secrets in it are masked.
    pub async fn publish<T: DeserializeOwned>(&mut self, method: Method, route: Route, mut json: Value) -> Result<T> {
        self.cx.secrets.mask_value(&mut json);
        self.write(method, route, json).await
    }

    /// Sends `json` once, without its null fields.
    pub async fn write<T: DeserializeOwned>(&mut self, method: Method, route: Route, mut json: Value) -> Result<T> {
        if self.token.is_none() {
            return Err(ToolError::denied("Changing anything on GitHub needs a token. Set GITHUB_TOKEN."));
        }
        json.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        let result = async { parse(self.send(method, &route, Some(&json), false).await?).await }.await;
        match result {
            Ok(_) => self.cx.call.acted = Acted::Yes,
            Err(mut error) if self.cx.call.acted == Acted::Maybe => {
                error.message += " The change may have been made, and was not sent again. Look before you repeat it.";
                return Err(error);
            }
            Err(_) => {}
        }
        result
    }

    /// A successful response or, if it `may_leave`, a redirect to another origin. Only reads are tried again.
    async fn send(&mut self, method: Method, route: &Route, json: Option<&Value>, may_leave: bool) -> Result<Response> {
        let url = route.url(&self.base, &self.repository)?;
        let (has_token, acted_before) = (self.token.is_some(), self.cx.call.acted);
        let mut quota = DefaultHasher::new();
        (&self.token, route.is_search()).hash(&mut quota);
        let (quota, mut attempt) = (quota.finish(), 0);
        loop {
            attempt += 1;
            let may_repeat = method == Method::GET && attempt < READ_ATTEMPTS;
            let waited = self.connection.pauses.wait(quota, self.cx.call.deadline).await;
            waited.map_err(|left| rate::exceeded(left, has_token))?;
            if method != Method::GET {
                self.cx.call.acted = acted_before.max(Acted::Maybe);
            }
            let refusal = match self.exchange(&method, url.clone(), route.accept, json).await {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) if may_leave && location(&response).is_some() => return Ok(response),
                Ok(response) => Refusal::read(response).await,
                Err(error) if error.is_connect() => {
                    self.cx.call.acted = acted_before;
                    return Err(unanswered(error));
                }
                Err(_) if may_repeat => continue,
                Err(error) => return Err(unanswered(error)),
            };
            if refusal.status.is_client_error() {
                self.cx.call.acted = acted_before;
            }
            match rate::pause(refusal.status, &refusal.headers, &refusal.message) {
                Some(pause) => {
                    self.connection.pauses.start(quota, pause);
                    if !may_repeat {
                        return Err(rate::exceeded(pause, has_token));
                    }
                }
                None if may_repeat && refusal.status.is_server_error() => tokio::time::sleep(BACKOFF * attempt).await,
                None => return Err(refusal.error(&format!("{method} {}", url.path()), has_token)),
            }
        }
    }

    /// Follows redirects within the API's origin, which is how GitHub answers for a renamed repository.
    async fn exchange(
        &self,
        method: &Method,
        mut url: Url,
        accept: &str,
        json: Option<&Value>,
    ) -> reqwest::Result<Response> {
        let mut redirects = 0;
        loop {
            let mut request = (self.connection.client.request(method.clone(), url))
                .header(header::ACCEPT, accept)
                .header(header::USER_AGENT, USER_AGENT)
                .header("x-github-api-version", "2022-11-28");
            if let Some(token) = &self.token {
                request = request.bearer_auth(token);
            }
            if let Some(json) = json {
                request = request.json(json);
            }
            let response = request.send().await?;
            let keeps_method = method == Method::GET || matches!(response.status().as_u16(), 307 | 308);
            redirects += 1;
            match location(&response).filter(|next| next.origin() == self.base.origin()) {
                Some(next) if keeps_method && redirects <= MOST_REDIRECTS => url = next,
                _ => return Ok(response),
            }
        }
    }
}

fn location(response: &Response) -> Option<Url> {
    let location = response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection())?;
    response.url().join(location.to_str().ok()?).ok()
}

/// No content reads as `null`.
pub async fn parse<T: DeserializeOwned>(response: Response) -> Result<T> {
    let bytes = if response.status() == 204 { b"null".to_vec() } else { body(response).await? };
    serde_json::from_slice(&bytes).map_err(|error| {
        ToolError::unreachable(format!(
            "The answer is not one of GitHub's API: {error}. Check GITHUB_API_URL, which ends in /api/v3 for GitHub \
             Enterprise Server."
        ))
    })
}
