//! Looks at a session's page from outside, also while a step holds the session.
//!
//! Each picture is asked for, so nothing runs once nobody looks, and the tab's one screencast stays a video's.

use crate::{
    events::text,
    session::{Hold, hold},
};
use parking_lot::Mutex;
use protocol::SessionId;
use serde_json::json;
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};
use tokio::time::timeout;
use tool::Context;

/// A page that is loading, hung or behind a dialog draws nothing.
const DRAWN_WITHIN: Duration = Duration::from_millis(1500);

/// The sessions of one process. It keeps none of them alive.
#[derive(Default)]
pub struct Lookout(Mutex<HashMap<SessionId, Weak<Mutex<Hold>>>>);

/// A current tab, with nothing masked.
pub struct Sight {
    pub url: String,
    pub origin: Option<String>,
    pub title: String,
    /// In base64.
    pub jpeg: Option<String>,
}

impl Lookout {
    pub fn add(&self, id: &SessionId, cx: &Context) {
        let mut holds = self.0.lock();
        holds.retain(|_, hold| hold.strong_count() > 0);
        holds.insert(id.clone(), Arc::downgrade(&hold(cx)));
    }

    /// None if the session has no tab.
    pub async fn look(&self, id: &SessionId) -> Option<Sight> {
        let (url, title, shot) = {
            let context = self.0.lock().get(id)?.upgrade()?.lock().context.clone()?;
            let (url, title, session) = context.read(|state| {
                state.tab(&state.current).map(|tab| (tab.shown_url(), tab.title.clone(), tab.session.clone()))
            })?;
            let params = json!({ "format": "jpeg", "quality": 60, "optimizeForSpeed": true });
            (url, title, context.chromium.connection.send(&session, "Page.captureScreenshot", params))
        };
        let jpeg = timeout(DRAWN_WITHIN, shot).await.ok().and_then(Result::ok);
        let origin = url::Url::parse(&url).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
        let origin = origin.map(|origin| origin.ascii_serialization());
        Some(Sight { url, origin, title, jpeg: jpeg.map(|shot| text(&shot, "data").to_owned()) })
    }
}
