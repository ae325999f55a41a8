//! Keeps a context from changing anything on a server.

use crate::{context::BrowserContext, events::text, page::Page};
use graph::Scope;
use serde_json::{Value, json};
use tool::Result;
use url::Url;

const SCRIPT: &str = include_str!("../../page/readonly.js");

/// The rule that a crawl's requests are held to, with those that it has stopped.
pub struct ReadOnly {
    scope: Scope,
    /// Each a method and a URL.
    pub blocked: Vec<(String, String)>,
}

impl ReadOnly {
    /// What each tab and frame is told before it runs a script.
    pub fn commands() -> [(&'static str, Value); 3] {
        [
            // Only its answer tells a `Speculation-Rules` header's file from any other preload.
            ("Fetch.enable", json!({ "patterns": [{}, { "resourceType": "Other", "requestStage": "Response" }] })),
            ("Network.setBypassServiceWorker", json!({ "bypass": true })),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": SCRIPT, "runImmediately": true })),
        ]
    }

    /// Fails unless every tab and frame has taken the rule.
    pub async fn impose(page: &Page<'_>, scope: Scope) -> Result<()> {
        let sessions = page.context.update(|state| {
            state.read_only = Some(Self { scope, blocked: Vec::new() });
            state.sessions()
        });
        for session in sessions {
            for (method, params) in Self::commands() {
                page.reply(page.context.chromium.connection.send(&session, method, params)).await?;
            }
        }
        Ok(())
    }

    fn allows(&self, paused: &Value) -> bool {
        let (request, kind) = (&paused["request"], text(paused, "resourceType"));
        let Ok(url) = Url::parse(text(request, "url")) else { return false };
        if is_speculation_rules(paused) {
            return false;
        }
        // A server answers a preflight without acting, and the request that follows is judged by itself.
        let is_preflight =
            request["method"] == "OPTIONS" && request["headers"]["Access-Control-Request-Method"].is_string();
        let is_asset = ["Script", "Stylesheet", "Font"].contains(&kind) || (kind == "Image" && is_picture(&url));
        is_preflight
            || (["GET", "HEAD"].contains(&text(request, "method"))
                && (is_asset || !self.scope.is_risky(&url))
                && (kind != "Document" || self.scope.holds(&url)))
    }
}

/// The browser would fetch what such a file names without asking.
fn is_speculation_rules(paused: &Value) -> bool {
    paused["responseHeaders"].as_array().into_iter().flatten().any(|header| {
        text(header, "name").eq_ignore_ascii_case("content-type")
            && text(header, "value").to_lowercase().contains("speculationrules")
    })
}

fn is_picture(url: &Url) -> bool {
    [".svg", ".png", ".gif", ".jpg", ".jpeg", ".webp", ".ico"].iter().any(|ending| url.path().ends_with(ending))
}

impl BrowserContext {
    /// Ends a paused request if the context is read-only and that may write. True if it did.
    pub fn stop_write(&self, session: &str, paused: &Value) -> bool {
        let mut state = self.state.lock();
        let Some(rule) = state.read_only.as_mut().filter(|rule| !rule.allows(paused)) else { return false };
        let request = &paused["request"];
        rule.blocked.push((text(request, "method").to_owned(), text(request, "url").to_owned()));
        // An aborted navigation leaves its page as it is.
        let params = json!({ "requestId": paused["requestId"], "errorReason": "Aborted" });
        self.chromium.connection.post(session, "Fetch.failRequest", params);
        true
    }
}
