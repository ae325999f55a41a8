//! Tools that Frankenstein makes from failures, and those that people add.

mod flow;
mod model;
mod own;
mod sandbox;
mod widgets;

use crate::support::{Client, Reply, Site};
use serde_json::{Value, json};

const SEND: &str = r#"<button id=send onclick="fetch('/sent', { method: 'POST' })">Send</button>"#;

/// A cover whose buttons tell the server which was pressed.
fn banner(buttons: &[&str]) -> String {
    let button = |name| format!(r#"<button onclick="fetch('/chose?{name}'); parentNode.remove()">{name}</button>"#);
    let buttons: String = buttons.iter().map(button).collect();
    format!(
        r#"<div role=dialog aria-label=Cookies style="position: fixed; inset: 0; background: white">We use cookies. {buttons}</div>"#
    )
}

async fn site_showing(markup: impl std::fmt::Display) -> Site {
    let site = Site::showing(markup).await;
    site.reply("POST /sent", Reply::json(json!({}))).reply("GET /chose", Reply::json(json!({})));
    site
}

fn clicking(site: &Site, target: &str) -> Value {
    json!({ "url": site.url("/"), "steps": [{ "tool": "browser_click", "args": { "target": target } }] })
}

/// A tool's source, with this as the body of its function.
fn source(body: &str) -> String {
    format!("export const description = 'A test';\nexport default async function (args, tools) {{\n{body}\n}}\n")
}

async fn create(client: &mut Client, name: &str, body: &str) {
    client.call("tool_create", json!({ "name": name, "source": source(body) })).await.ok();
}

/// The created tool that a text names.
#[track_caller]
fn tool_in(text: &str) -> String {
    let found = regex_lite::Regex::new("auto_[a-z_]+_[0-9a-f]{8}").unwrap().find(text);
    found.unwrap_or_else(|| panic!("no tool is named in:\n{text}")).as_str().to_owned()
}
