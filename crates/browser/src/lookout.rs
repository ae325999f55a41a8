//! Looks at a session's page from outside, also while a step holds the session.
//!
//! Each picture is asked for, so nothing runs once nobody looks. It is a frame of the screencast: a screenshot
//! sets the viewport and puts it back, which could undo what a step does to it meanwhile.

use crate::{
    context::BrowserContext,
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
        let context = self.0.lock().get(id)?.upgrade()?.lock().context.clone()?;
        let (url, title, session) = context.read(|state| {
            state.tab(&state.current).map(|tab| (tab.shown_url(), tab.title.clone(), tab.session.clone()))
        })?;
        let jpeg = frame(context, &session).await;
        let origin = url::Url::parse(&url).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
        let origin = origin.map(|origin| origin.ascii_serialization());
        Some(Sight { url, origin, title, jpeg })
    }
}

/// A tab has one screencast, so a video's is shared and left running.
async fn frame(context: Arc<BrowserContext>, session: &str) -> Option<String> {
    let (is_filmed, mut frames) = context.read(|state| (state.screencast.is_some(), state.last_frame.subscribe()));
    if is_filmed {
        return frames.borrow().clone();
    }
    context.chromium.connection.post(session, "Page.startScreencast", json!({ "format": "jpeg", "quality": 60 }));
    // A session that ends meanwhile closes its pages at once.
    let held = Arc::downgrade(&context);
    drop(context);
    let drawn = timeout(DRAWN_WITHIN, frames.changed()).await;
    if let Some(context) = held.upgrade().filter(|context| context.read(|state| state.screencast.is_none())) {
        context.chromium.connection.post(session, "Page.stopScreencast", json!({}));
    }
    drawn.ok()?.ok()?;
    frames.borrow().clone()
}
