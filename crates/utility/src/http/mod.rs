//! Requests that go to the app directly, without a browser.

mod address;
mod body;
mod cookies;
mod exchange;
mod reply;

pub use address::{address, require_allowed, shown_url};
pub use exchange::{client, unreachable};

use crate::value::{Structured, brief};
use body::Payload;
use exchange::Call;
use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::{collections::BTreeMap, os::unix::fs::PermissionsExt};
use tokio::io::AsyncWriteExt;
use tool::{Answer, Effect, Object, ToolError, Toolbox, declare};

const DOWNLOAD_BYTES: u64 = 500 << 20;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Get>().add::<Request>().add::<Graphql>().add::<Download>().add::<cookies::Cookies>();
}

/// Read a URL with GET, without a browser. Fails on an unexpected status. Keeps `status`, `headers` and `body`.
/// Keywords: fetch curl api rest endpoint json call response retrieve health
#[derive(Deserialize, JsonSchema)]
struct Get {
    #[serde(flatten)]
    call: Call,
}

declare!(Get, "http_get", Effect::Reads, listed: false, |self, cx| {
    self.call.send(Method::GET, None, cx).await?.read(cx).await?.answer(cx)
});

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Verb {
    Get,
    Head,
    Options,
    Post,
    Put,
    Patch,
    Delete,
}

/// Send an HTTP request with JSON, a form, files or text, without a browser. Fails on an unexpected status. Keeps
/// `status`, `headers` and `body`.
/// Keywords: post put patch delete curl api rest endpoint upload multipart call webhook login
#[derive(Deserialize, JsonSchema)]
struct Request {
    method: Verb,
    #[serde(flatten)]
    call: Call,
    #[serde(default)]
    #[schemars(with = "Structured")]
    json: Option<Value>,
    /// Form fields. A list repeats its field
    form: Option<Object>,
    /// Paths by field name, sent with `form` as multipart
    files: Option<BTreeMap<String, String>>,
    /// Text that is sent as it is
    body: Option<String>,
}

declare!(Request, "http_request", Effect::Acts, listed: false, |self, cx| {
    let payload = match (self.json, self.form, self.files, self.body) {
        (None, None, None, None) => None,
        (Some(json), None, None, None) => Some(Payload::json(json, cx)),
        (None, Some(form), None, None) => Some(Payload::form(form, cx)?),
        (None, form, Some(files), None) => Some(Payload::multipart(form.unwrap_or_default(), files, cx).await?),
        (None, None, None, Some(text)) => Some(Payload::text(text)),
        _ => return Err(ToolError::invalid("A request has one body. Give json, or body, or form and files.")),
    };
    let method = match self.method {
        Verb::Get => Method::GET,
        Verb::Head => Method::HEAD,
        Verb::Options => Method::OPTIONS,
        Verb::Post => Method::POST,
        Verb::Put => Method::PUT,
        Verb::Patch => Method::PATCH,
        Verb::Delete => Method::DELETE,
    };
    self.call.send(method, payload, cx).await?.read(cx).await?.answer(cx)
});

/// Send a GraphQL query or mutation. Fails if the answer has `errors`, even with status 200. Keeps `body.data`.
/// Keywords: gql api apollo hasura operation variables endpoint call resolver
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Graphql {
    #[serde(flatten)]
    call: Call,
    query: String,
    variables: Option<Object>,
    operation_name: Option<String>,
    /// The answer has to have errors
    #[serde(default)]
    expect_errors: bool,
}

declare!(Graphql, "http_graphql", Effect::Acts, listed: false, |self, cx| {
    let sent = json!({ "query": self.query, "variables": self.variables.unwrap_or_default(), "operationName": self.operation_name });
    let payload = Payload::json(sent, cx);
    let reply = self.call.send(Method::POST, Some(payload), cx).await?.read(cx).await?;
    let (answer, body) = (reply.answer(cx)?, reply.body.unwrap_or_default());
    let has_errors = !body["errors"].is_null() && body["errors"] != json!([]);
    let (fault, expected) = match self.expect_errors {
        true if !has_errors => ("has no errors", "errors"),
        false if has_errors => ("has errors", "data without errors"),
        false if !body["data"].is_object() => ("has no data", "data without errors"),
        _ => return Ok(answer),
    };
    let actual = brief(if has_errors { &body["errors"] } else { &body }, &cx.secrets);
    let message = format!("The GraphQL answer {fault}.\nExpected: {expected}\nActual:   {actual}");
    Err(ToolError::check_failed(message, json!({ "expected": expected, "actual": actual })))
});

/// Save what a URL answers to a file, without a browser. Keeps `path`.
/// Keywords: fetch wget curl export binary pdf csv image attachment large
#[derive(Deserialize, JsonSchema)]
struct Download {
    #[serde(flatten)]
    call: Call,
    /// A plain name. The file goes in a fresh folder under `.barrhawk/downloads/`
    filename: Option<String>,
}

declare!(Download, "http_download", Effect::Adjusts, listed: false, |self, cx| {
    let name = self.filename.as_deref().unwrap_or("download");
    if std::path::Path::new(name).file_name() != Some(name.as_ref()) {
        return Err(ToolError::denied(format!(
            "{name:?} is no plain file name. To put it elsewhere, use fs_move afterwards."
        )));
    }
    let folder = cx.fresh_file("downloads", "d")?;
    let path = cx.settings.root.confine(folder.join(name))?;
    let mut arrived = self.call.send(Method::GET, None, cx).await?;
    if arrived.is_suspect() {
        let reply = arrived.read(cx).await?;
        reply.answer(cx)?;
        return Err(ToolError::check_failed(
            format!(
                "{}, a web page that was reached by a redirect. If that is the file, pass status: 200.",
                reply.summary
            ),
            json!({ "expected": "a file", "actual": "a web page" }),
        ));
    }
    let failed = |error: std::io::Error| config::unwritable(&path, error);
    let draft = tempfile::Builder::new()
        .permissions(PermissionsExt::from_mode(0o666))
        .tempfile_in(cx.settings.root.state_folder("downloads")?);
    let (file, draft) = draft.map_err(failed)?.into_parts();
    let (mut file, mut bytes) = (tokio::fs::File::from_std(file), 0);
    while let Some(chunk) = arrived.chunk().await? {
        bytes += chunk.len() as u64;
        if bytes > DOWNLOAD_BYTES {
            return Err(ToolError::invalid(format!(
                "{} with more than 500 MiB, which is not saved. Ask for a Range.",
                arrived.summary
            )));
        }
        file.write_all(&chunk).await.map_err(failed)?;
    }
    file.flush().await.map_err(failed)?;
    std::fs::create_dir(&folder).and_then(|()| Ok(draft.persist(&path)?)).map_err(failed)?;
    let (path, media_type) = (cx.settings.root.show(&path), arrived.media_type());
    let text = format!("{}. Saved {bytes} bytes ({media_type}) to {path}.", arrived.summary);
    Ok(Answer::text(text).with_data(json!({ "path": path, "bytes": bytes, "contentType": media_type })))
});
