//! Mocking and blocking requests.

use crate::{
    interception::{Route, RouteReply},
    session,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tool::{Answer, Effect, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<AddRoute>().add::<Unroute>();
}

fn listed(routes: &[Route]) -> String {
    let line = |route: &Route| match &route.reply {
        RouteReply::Abort => format!("\n- {} is blocked", route.pattern),
        RouteReply::Mock { status, body, .. } => {
            format!("\n- {} gets {status} with {} bytes", route.pattern, body.len())
        }
    };
    format!("Routes: {}.{}", routes.len(), routes.iter().map(line).collect::<String>())
}

/// Mock (stub) or block the network requests whose URL matches a pattern. The latest route wins.
/// Keywords: intercept fake simulate override canned response return API endpoint backend ads analytics tracker abort
/// fail 500 force
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddRoute {
    /// **/api/users or /api/*; * stays within a segment
    pattern: String,
    /// Block them instead: any text, such as "failed"
    abort: Option<String>,
    /// Default 200
    #[schemars(range(min = 200, max = 599))]
    status: Option<u16>,
    body: Option<String>,
    /// A file in the project to use as the body
    body_file: Option<String>,
    /// Default: JSON if the body is, else plain text
    content_type: Option<String>,
    /// Of the response, each "Name: value"
    headers: Option<Vec<String>>,
}

declare!(AddRoute, "browser_route", Effect::Adjusts, listed: false, |self, cx| {
    let body = match &self.body_file {
        Some(name) => std::fs::read(cx.input_file(name)?).map_err(|error| ToolError::invalid(format!("{name} cannot be read: {error}.")))?,
        None => self.body.unwrap_or_default().into_bytes(),
    };
    let usual = if serde_json::from_slice::<serde::de::IgnoredAny>(&body).is_ok() { "application/json" } else { "text/plain; charset=utf-8" };
    let header = |line: String| match line.split_once(':').filter(|_| !line.contains(char::is_control)) {
        Some((name, value)) => Ok((name.trim().to_owned(), value.trim().to_owned())),
        None => Err(ToolError::invalid(format!("{line:?} is no header. Write \"Name: value\"."))),
    };
    let content_type = format!("Content-Type: {}", self.content_type.as_deref().unwrap_or(usual));
    let headers = [content_type].into_iter().chain(self.headers.into_iter().flatten()).map(header).collect::<Result<_>>()?;
    let reply = match self.abort.as_deref() {
        None | Some("false") => RouteReply::Mock { status: self.status.unwrap_or(200), headers, body },
        Some(_) => RouteReply::Abort,
    };
    let add = |routes: &mut Vec<Route>| {
        routes.retain(|route| route.pattern != self.pattern);
        routes.push(Route { pattern: self.pattern.clone(), reply });
        listed(routes)
    };
    Ok(Answer::text(session::context(cx, false).await?.change_routes(add).await))
});

/// Remove a mock or block that browser_route set or, with no pattern, all of them.
/// Keywords: stop undo clear disable off real again restore intercept stub fake unblock
#[derive(Deserialize, JsonSchema)]
struct Unroute {
    pattern: Option<String>,
}

declare!(Unroute, "browser_unroute", Effect::Adjusts, listed: false, |self, cx| {
    let remove = |routes: &mut Vec<Route>| match &self.pattern {
        Some(pattern) if !routes.iter().any(|route| route.pattern == *pattern) => {
            Err(ToolError::invalid(format!("No route has the pattern {pattern:?}. {}", listed(routes))))
        }
        pattern => {
            routes.retain(|route| pattern.as_ref().is_some_and(|pattern| route.pattern != *pattern));
            Ok(Answer::text(listed(routes)))
        }
    };
    session::opened_context(cx).await?.change_routes(remove).await
});
