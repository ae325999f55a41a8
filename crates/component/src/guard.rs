//! Who may call: no web page of another origin, and of programs only the same user's or one that has the token.

use crate::{http::HttpError, peer::is_same_user};
use axum::{
    extract::{ConnectInfo, Request, State, connect_info::Connected},
    http::{Method, StatusCode, header},
    middleware::Next,
    response::Response,
    serve::IncomingStream,
};
use protocol::ToolError;
use ring::digest::{SHA256, digest};
use std::{net::SocketAddr, sync::Arc};
use tokio::{net::TcpListener, sync::OnceCell};

const LOCAL_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// Whether a link on any site may lead to a path.
pub type Linkable = fn(&str) -> bool;

/// The other end of a connection. Whose it is gets looked up once.
#[derive(Clone)]
pub struct Caller {
    address: SocketAddr,
    is_same_user: Arc<OnceCell<bool>>,
}

impl Connected<IncomingStream<'_, TcpListener>> for Caller {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        drop(stream.io().set_nodelay(true));
        Self { address: *stream.remote_addr(), is_same_user: Arc::default() }
    }
}

fn is_local(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    LOCAL_NAMES.iter().any(|local| name.eq_ignore_ascii_case(local))
}

pub async fn guard(
    State((port, token, is_linkable)): State<(u16, Option<String>, Linkable)>,
    ConnectInfo(caller): ConnectInfo<Caller>,
    request: Request,
    next: Next,
) -> Result<Response, HttpError> {
    let headers = request.headers();
    let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if !header(header::HOST.as_str()).is_some_and(is_local) {
        return Err(ToolError::denied("The Host header is not this machine's. Call localhost or 127.0.0.1.").into());
    }
    // The app under test is on localhost too, so only this very port is our own origin.
    let is_own = |origin: &str| LOCAL_NAMES.iter().any(|name| origin == format!("http://{name}:{port}"));
    // A link opens a page in a tab of its own, which the site that holds the link can neither read nor cover.
    let follows_link = request.method() == Method::GET
        && header("sec-fetch-dest") == Some("document")
        && is_linkable(request.uri().path());
    if !header(header::ORIGIN.as_str()).is_none_or(is_own)
        || (header("sec-fetch-site").is_some_and(|site| site.ends_with("-site")) && !follows_link)
    {
        return Err(ToolError::denied("Web pages may not call BarrHawk. Call it from a program.").into());
    }
    let given = header(header::AUTHORIZATION.as_str()).and_then(|value| value.strip_prefix("Bearer "));
    // Comparing digests takes a time that says nothing of the token.
    let hash = |text: &str| digest(&SHA256, text.as_bytes());
    let has_token =
        given.zip(token.as_deref()).is_some_and(|(given, token)| hash(given).as_ref() == hash(token).as_ref());
    if !has_token
        && request.uri().path() != "/health"
        && !*caller.is_same_user.get_or_init(|| is_same_user(caller.address, port)).await
    {
        let message = "Only the user who started BarrHawk may call this. Others send BARRHAWK_TOKEN as \"Authorization: Bearer …\".";
        return Err(HttpError(StatusCode::UNAUTHORIZED, ToolError::denied(message)));
    }
    Ok(next.run(request).await)
}
