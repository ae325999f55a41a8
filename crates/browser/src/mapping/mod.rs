//! One page of a crawl: what it offers, and where its buttons lead, in a session that cannot write.

mod explore;
mod guard;
mod survey;

pub use guard::ReadOnly;

use explore::Explorer;
use graph::{Scope, Visit};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Answer, Context, Effect, Origin, Result, ToolError, declare};

/// The current tab's path, as a graph writes it.
pub fn mapped_path(cx: &Context) -> Option<String> {
    let url = crate::session::existing(cx)?.read(|state| url::Url::parse(&state.tab(&state.current)?.url).ok())?;
    Some(cx.secrets.masked(graph::template_of(&url)))
}

/// One page of barrhawk map: its links, buttons, forms and requests, in a file. Only in a plan, which can send no write afterwards.
#[derive(Deserialize, JsonSchema)]
pub struct MapPage {
    url: String,
    /// Where the crawl began. Default: url
    start: Option<String>,
    /// The template that url stands for
    path: Option<String>,
    /// Where to start if url does not load
    detour: Option<String>,
    /// What to click there
    clicks: Option<Vec<String>>,
}

impl MapPage {
    async fn map(self, cx: &mut Context) -> Result<Answer> {
        if cx.call.origin == Origin::Call {
            return Err(ToolError::invalid("This makes its session read-only for good, so call it in a plan."));
        }
        let parse = |url: &str| config::web_url(url).map_err(ToolError::invalid);
        let url = parse(&self.url)?;
        crate::interception::require_allowed(&cx.settings, &url)?;
        let scope = Scope { start: parse(self.start.as_ref().unwrap_or(&self.url))? };
        let detour = self.detour.as_deref().map(parse).transpose()?.zip(self.clicks);
        let visit = Visit { path: self.path.unwrap_or_else(|| graph::template_of(&url)), url, detour };
        let mut sighting = json!(Explorer::new(cx, scope).await?.explore(&visit).await?);
        cx.secrets.mask_value(&mut sighting);
        // A large page does not fit an answer.
        let file = cx.fresh_file("files", "json")?;
        config::write_atomically(&file, sighting.to_string())?;
        let shown = cx.settings.root.show(&file);
        Ok(Answer::text(format!("Saved as [Page]({shown}).")).with_data(json!({ "file": shown })))
    }
}

declare!(MapPage, "browser_map_page", Effect::Acts, listed: false, |self, cx| self.map(cx).await);
