//! Hands events to the viewers. An event is made only if there is one, and is written out once for all.

use config::Settings;
use parking_lot::Mutex;
use protocol::{
    Envelope, Output, Result,
    dashboard::{self, Happening, Steering},
    message::CallTool,
};
use serde_json::{Value, json};
use std::{
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, SystemTime},
};
use tokio::sync::broadcast;
use tokio_tungstenite::tungstenite::Utf8Bytes;

/// How many events a viewer may fall behind. Past that it gets a new snapshot in their place.
const BACKLOG: usize = 2048;
/// Of any text in an event, so that the backlog is bounded in bytes too.
const TEXT_BYTES: usize = 400;

pub struct Hub {
    settings: Arc<Settings>,
    /// Made for the first viewer.
    events: OnceLock<broadcast::Sender<Utf8Bytes>>,
    url: OnceLock<String>,
    pub(super) is_paused: AtomicBool,
    /// Measures the processes while there is a viewer.
    pub(super) ticker: Mutex<Option<tokio::task::AbortHandle>>,
    pub reports: Mutex<PathBuf>,
}

/// `facts`, an object, as the event of this name.
pub fn event(name: &str, facts: Value) -> Utf8Bytes {
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis());
    let mut event = json!({ "event": name, "time": now });
    if let (Value::Object(event), Value::Object(facts)) = (&mut event, facts) {
        event.extend(facts.into_iter().filter(|(_, fact)| !fact.is_null()));
    }
    event.to_string().into()
}

impl Hub {
    pub fn new(settings: Arc<Settings>) -> Self {
        let reports = Mutex::new(settings.root.state_path().join("reports"));
        let (events, url, is_paused, ticker) = Default::default();
        Self { settings, events, url, is_paused, ticker, reports }
    }

    pub(super) fn open_at(&self, port: u16) {
        self.url.get_or_init(|| format!("http://localhost:{port}"));
    }

    pub fn url(&self) -> Option<&str> {
        self.url.get().map(String::as_str)
    }

    pub(super) fn subscribe(&self) -> broadcast::Receiver<Utf8Bytes> {
        self.events.get_or_init(|| broadcast::Sender::new(BACKLOG)).subscribe()
    }

    pub(super) fn viewers(&self) -> usize {
        self.events.get().map_or(0, broadcast::Sender::receiver_count)
    }

    pub(super) fn steering(&self) -> Steering {
        Steering { is_watched: self.viewers() > 0, is_paused: self.is_paused.load(Ordering::Relaxed) }
    }

    /// For facts that hold no text from outside.
    fn send(&self, name: &str, facts: impl FnOnce() -> Value) {
        if let Some(events) = self.events.get().filter(|events| events.receiver_count() > 0) {
            drop(events.send(event(name, facts())));
        }
    }

    /// Never waits.
    pub(super) fn publish(&self, name: &str, facts: impl FnOnce() -> Value) {
        self.send(name, || {
            let mut facts = facts();
            self.settings.secrets.mask_value(&mut facts);
            for fact in facts.as_object_mut().into_iter().flat_map(|facts| facts.values_mut()) {
                if let Value::String(text) = fact {
                    text.truncate(text.floor_char_boundary(TEXT_BYTES));
                }
            }
            facts
        });
    }

    pub fn pass_on(&self, message: &Envelope) -> Result<()> {
        let Happening { event, facts } = message.read()?;
        self.publish(&event, || facts);
        Ok(())
    }

    pub fn routed(&self, Envelope { from, to, kind, payload, .. }: &Envelope) {
        if !kind.starts_with(dashboard::PREFIX) {
            self.send("bus:message", || json!({ "from": from, "to": to, "type": kind, "bytes": payload.get().len() }));
        }
    }

    /// The arguments are left out: only Igor can tell a password among them.
    pub fn requested(&self, call: &CallTool) {
        self.publish(
            "bridge:mcp_request",
            || json!({ "call": call.call.to_string(), "session": call.session, "tool": call.name }),
        );
    }

    pub fn responded(&self, call: &CallTool, result: &Result<Output>, time: Duration) {
        self.publish("bridge:mcp_response", || {
            json!({
                "call": call.call.to_string(), "session": call.session, "tool": call.name, "ok": result.is_ok(),
                "durationMs": time.as_millis(), "error": result.as_ref().err().map(ToString::to_string),
            })
        });
    }
}
