//! The page's own files, which are in the binary, and the reports, which are on disk.

use crate::router::Router;
use axum::{
    extract::{Path, State},
    http::header,
    response::{IntoResponse, Response},
};
use component::http::HttpError;
use config::Root;
use protocol::{ErrorKind, ToolError};
use std::sync::Arc;

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                           img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                           require-trusted-types-for 'script'";
/// A report holds what the app under test wrote. In a sandbox it runs no script, and has no origin that the guard admits.
const REPORT_POLICY: &str = "sandbox allow-downloads; default-src 'none'; img-src data:; style-src 'unsafe-inline'; \
                             frame-ancestors 'none'";

/// No other kind of file is served.
const TYPES: [(&str, &str); 10] = [
    ("html", "text/html; charset=utf-8"),
    ("css", "text/css; charset=utf-8"),
    ("js", "text/javascript; charset=utf-8"),
    ("svg", "image/svg+xml"),
    ("json", "application/json; charset=utf-8"),
    ("xml", "text/plain; charset=utf-8"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("webp", "image/webp"),
    // A sandbox plays no video, so it is a download.
    ("webm", "application/octet-stream"),
];

macro_rules! embedded {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = embedded![
    "icon.svg",
    "style.css",
    "main.js",
    "dom.js",
    "link.js",
    "processes.js",
    "plans.js",
    "live.js",
    "submit.js",
    "history.js",
    "tools.js",
    "stream.js"
];

fn missing() -> HttpError {
    ToolError::new(ErrorKind::NotFound, "There is no such file. A later run may have replaced it.").into()
}

fn file(name: &str, policy: &'static str, body: impl IntoResponse) -> Result<Response, HttpError> {
    let extension = name.rsplit('.').next();
    let (_, content_type) = TYPES.iter().find(|(known, _)| Some(*known) == extension).ok_or_else(missing)?;
    let headers = [
        (header::CONTENT_TYPE, *content_type),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    Ok((headers, body).into_response())
}

pub async fn page() -> impl IntoResponse {
    // A site that opens the page keeps no hold on its window.
    ([("cross-origin-opener-policy", "same-origin")], file("index.html", PAGE_POLICY, include_str!("page/index.html")))
}

pub async fn asset(Path(name): Path<String>) -> Result<Response, HttpError> {
    let (_, text) = ASSETS.iter().find(|(known, _)| *known == name).ok_or_else(missing)?;
    file(&name, PAGE_POLICY, *text)
}

pub async fn report(State(router): State<Arc<Router>>, Path(name): Path<String>) -> Result<Response, HttpError> {
    let folder = router.hub.reports.lock().clone();
    let path = Root::at(&folder).and_then(|folder| folder.confine(&name)).map_err(|_| missing())?;
    file(&name, REPORT_POLICY, tokio::fs::read(path).await.map_err(|_| missing())?)
}
