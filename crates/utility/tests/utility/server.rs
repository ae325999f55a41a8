//! An app that notes each request.

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::{HeaderMap, Response},
};
use parking_lot::Mutex;
use std::sync::Arc;
use tokio::net::TcpListener;

#[derive(Clone)]
pub struct Seen {
    /// The method and the path with its query.
    pub line: String,
    pub headers: HeaderMap,
    pub body: String,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    pub async fn start() -> Self {
        let (listener, seen) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Mutex<Vec<Seen>>>::default());
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: seen.clone() };
        let app = Router::new().fallback(async move |request: Request| {
            let (head, body) = request.into_parts();
            let body = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into_owned();
            seen.lock().push(Seen {
                line: format!("{} {}", head.method, head.uri),
                headers: head.headers.clone(),
                body: body.clone(),
            });
            let (reply, query) = (Response::builder(), head.uri.query().unwrap_or_default());
            let (reply, body) = match head.uri.path() {
                "/item" => (reply.header("content-type", "application/json"), r#"{"id":9007199254740993}"#.into()),
                "/session" => (
                    reply.header("set-cookie", "sid=c00kie-value; Path=/; HttpOnly").header("x-auth-token", "abc"),
                    r#"{"access_token":"t0ken-value"}"#.into(),
                ),
                "/logout" => {
                    (reply.header("set-cookie", "sid=; Path=/; expires=Thu, 01-Jan-1970 00:00:01 GMT"), String::new())
                }
                "/cookie" => (reply.header("set-cookie", body), String::new()),
                "/login" => (reply.header("content-type", "text/html"), "<input name=p type=\"password\">".into()),
                "/302" | "/307" => (reply.status(&head.uri.path()[1..]).header("location", query), String::new()),
                "/loop" => (reply.status(302).header("location", "/loop"), String::new()),
                "/500" => (reply.status(500), "boom".into()),
                "/starting" => (reply.status(if seen.lock().len() < 3 { 503 } else { 200 }), "ready".into()),
                "/big" => (reply, "x".repeat(3 << 20)),
                "/headers" => (reply, format!("{:?}", head.headers)),
                "/graphql" if body.contains("broken") => {
                    (reply, r#"{"data":{"a":null},"errors":[{"message":"No such field"}]}"#.into())
                }
                "/graphql" => (reply, r#"{"data":{"a":1}}"#.into()),
                _ => (reply, body),
            };
            reply.body(Body::from(body)).unwrap()
        });
        tokio::spawn(async { axum::serve(listener, app).await });
        server
    }

    /// A session whose `baseUrl` is this server.
    pub fn trial(&self) -> trial::Trial {
        let mut trial = crate::trial();
        trial.settings().tools.base_url = Some(self.url.clone());
        trial
    }

    pub fn last(&self) -> Seen {
        self.seen.lock().last().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.seen.lock().len()
    }
}

/// A port that is ours and refuses connections, until `listen` is called.
pub fn silent_port() -> (tokio::net::TcpSocket, u16) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}
