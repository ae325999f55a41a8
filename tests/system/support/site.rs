use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::HeaderMap,
    response::Response,
};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc, time::Duration};

/// A request that the site got.
#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    pub body: String,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
}

impl Reply {
    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into(), delay: Duration::ZERO }
            .header("content-type", content_type)
    }

    /// A page with this markup as its body.
    pub fn html(body: impl std::fmt::Display) -> Self {
        Self::new(
            "text/html; charset=utf-8",
            format!("<!doctype html><html lang=en><title>Test</title><link rel=icon href=data:,><body>{body}"),
        )
    }

    pub fn json(body: serde_json::Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    pub fn redirect(location: &str) -> Self {
        Self::new("text/plain", "").status(302).header("location", location)
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn after(self, millis: u64) -> Self {
        Self { delay: Duration::from_millis(millis), ..self }
    }
}

type Handler = Arc<dyn Fn(&Seen) -> Reply + Send + Sync>;

/// A server on loopback that answers as it is told, and remembers what it was asked. Anything else gets 404.
#[derive(Clone)]
pub struct Site {
    pub port: u16,
    routes: Arc<Mutex<HashMap<String, Handler>>>,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Site {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), routes: Arc::default(), seen: Arc::default() };
        let serving = site.clone();
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(async move |request| serving.answer(request).await))
                .into_future(),
        );
        site
    }

    /// A site with one page, at `/`.
    pub async fn showing(body: impl std::fmt::Display) -> Self {
        let site = Self::start().await;
        site.page("/", body);
        site
    }

    async fn answer(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let body = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap_or_default()).into_owned();
        let (method, path, query) =
            (head.method.to_string(), head.uri.path().to_owned(), head.uri.query().unwrap_or_default().to_owned());
        let seen = Seen { method, path, query, headers: head.headers, body };
        self.seen.lock().push(seen.clone());
        let handler = self.routes.lock().get(&format!("{} {}", seen.method, seen.path)).cloned();
        let reply = handler.map_or_else(|| Reply::html("Not found").status(404), |handler| handler(&seen));
        tokio::time::sleep(reply.delay).await;
        let response = Response::builder().status(reply.status).header("cache-control", "no-store");
        reply
            .headers
            .iter()
            .fold(response, |response, (name, value)| response.header(name, value))
            .body(Body::from(reply.body))
            .unwrap()
    }

    /// `route` is a method and a path: `"POST /items"`.
    pub fn on(&self, route: &str, handler: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> &Self {
        self.routes.lock().insert(route.to_owned(), Arc::new(handler));
        self
    }

    pub fn reply(&self, route: &str, reply: Reply) -> &Self {
        self.on(route, move |_| reply.clone())
    }

    pub fn page(&self, path: &str, body: impl std::fmt::Display) -> &Self {
        self.reply(&format!("GET {path}"), Reply::html(body))
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The requests to a route, in order.
    pub fn seen(&self, route: &str) -> Vec<Seen> {
        self.seen.lock().iter().filter(|seen| format!("{} {}", seen.method, seen.path) == route).cloned().collect()
    }

    /// Every route that was asked for.
    pub fn routes_seen(&self) -> std::collections::BTreeSet<String> {
        self.seen.lock().iter().map(|seen| format!("{} {}", seen.method, seen.path)).collect()
    }

    pub fn bodies(&self, route: &str) -> Vec<String> {
        self.seen(route).into_iter().map(|seen| seen.body).collect()
    }
}
