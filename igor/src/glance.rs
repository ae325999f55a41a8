//! The dashboard's picture of a session.

use crate::Igor;
use protocol::{Result, SessionId, dashboard::Findings};
use serde_json::json;
use std::sync::Arc;

impl Igor {
    /// Empty if the session has no page.
    pub(crate) async fn glance(self: Arc<Self>, id: SessionId) -> Result<Findings> {
        let sight = self.process.get_or_default::<browser::Lookout>().look(&id).await;
        let Some((sight, session)) = sight.zip(self.session(&id)) else { return Ok(Findings(json!({}))) };
        // A running step holds the session's secrets. Without them, only the origin is safe to tell.
        let (url, title) = match session.try_lock() {
            Ok(idle) => (Some(idle.cx.secrets.masked(sight.url)), Some(idle.cx.secrets.masked(sight.title))),
            Err(_) => (sight.origin.map(|origin| self.settings.secrets.masked(origin)), None),
        };
        Ok(Findings(json!({ "url": url, "title": title, "jpeg": sight.jpeg })))
    }
}
