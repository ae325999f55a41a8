//! Applies the events of tabs and frames to the state.

use crate::{
    context::BrowserContext,
    state::{Dialog, FileChooser, Frame, Load, State},
};
use cdp::Event;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::time::Instant;

const NEW_TAB_WITHIN: Duration = Duration::from_secs(2);

/// The text at `key`, or none.
pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

impl BrowserContext {
    pub fn on_event(self: &Arc<Self>, event: &Event) {
        let session = event.session;
        match event.method {
            "Network.dataReceived"
            | "Network.policyUpdated"
            | "Network.responseReceivedExtraInfo"
            | "Page.frameResized" => {}
            "Target.attachedToTarget" => {
                let params = event.params();
                let (id, inner) = (text(&params["targetInfo"], "targetId"), text(&params, "sessionId"));
                self.update(|state| frame_in(state, session, id).map(|frame| frame.session = inner.to_owned()));
                self.set_up(inner, false);
            }
            "Target.detachedFromTarget" => {
                let params = event.params();
                let inner = text(&params, "sessionId");
                self.chromium.sessions.lock().remove(inner);
                self.update(|state| {
                    state.tabs.iter_mut().for_each(|tab| tab.frames.retain(|_, frame| frame.session != inner))
                });
            }
            "Fetch.requestPaused" if self.stop_write(session, &event.params()) => {}
            "Fetch.requestPaused" => self.route_request(session, &event.params()),
            "Page.screencastFrame" => {
                let params = event.params();
                self.chromium.connection.post(
                    session,
                    "Page.screencastFrameAck",
                    json!({ "sessionId": params["sessionId"] }),
                );
                let frame =
                    (params["metadata"]["timestamp"].as_f64().unwrap_or_default(), text(&params, "data").to_owned());
                self.state.lock().last_frame.send_replace(Some(frame.1.clone()));
                // An encoder that falls behind loses frames, and holds nothing up.
                drop(self.state.lock().screencast.as_ref().map(|frames| frames.try_send(frame)));
            }
            method if method.starts_with("Network.") => self.on_network(session, method, &event.params()),
            method => {
                self.update(|state| apply(state, session, method, &event.params()));
            }
        }
    }
}

/// The frame of this id in the tab that `session` is a part of, which is added if it is new.
fn frame_in<'a>(state: &'a mut State, session: &str, id: &str) -> Option<&'a mut Frame> {
    let tab = state.tabs.iter_mut().find(|tab| tab.has_session(session))?;
    Some(tab.frames.entry(id.to_owned()).or_insert_with(|| Frame { session: session.to_owned(), ..Frame::default() }))
}

fn apply(state: &mut State, session: &str, method: &str, params: &Value) -> Option<()> {
    let frame_id = text(params, "frameId");
    let tab = state.tabs.iter_mut().find(|tab| tab.has_session(session))?;
    match method {
        "Runtime.executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
            let is_inner = tab.session != session;
            let frame = frame_in(state, session, text(&params["context"]["auxData"], "frameId"))?;
            frame.session = session.to_owned();
            frame.realm = Some(text(&params["context"], "uniqueId").to_owned());
            // A sandboxed frame can load in a process of its own before we listen there. This is then the only word of it.
            if is_inner && frame.load == Load::Navigating {
                frame.load = Load::Done;
            }
        }
        "Runtime.executionContextDestroyed" => {
            let realm = params["executionContextUniqueId"].as_str();
            tab.frames
                .values_mut()
                .filter(|frame| frame.realm.as_deref() == realm)
                .for_each(|frame| frame.realm = None);
        }
        "Runtime.bindingCalled" => {
            state.verdict.get_or_insert_with(|| text(params, "payload").to_owned());
        }
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => {
            state.console.add(&tab.id, tab.document(), method, params);
        }
        "Page.frameDetached" if params["reason"] != "swap" => drop(tab.frames.remove(frame_id)),
        "Page.frameRequestedNavigation" if params["disposition"] == "currentTab" => {
            let loads =
                ["http", "file:", "about:", "blob:"].iter().any(|scheme| text(params, "url").starts_with(scheme));
            tab.frames.get_mut(frame_id)?.requested_at = loads.then(Instant::now);
        }
        "Page.windowOpen" => state.expects_tab = Some(Instant::now() + NEW_TAB_WITHIN),
        "Page.frameStartedNavigating" if !text(params, "navigationType").to_lowercase().ends_with("samedocument") => {
            let frame = frame_in(state, session, frame_id)?;
            (frame.requested_at, frame.load) = (None, Load::Navigating);
        }
        "Page.frameNavigated" => {
            let info = &params["frame"];
            if info["id"] == tab.id.as_str() {
                let unreachable = info["unreachableUrl"].as_str();
                tab.shows_error_page = unreachable.is_some();
                tab.url =
                    unreachable.map_or_else(|| [text(info, "url"), text(info, "urlFragment")].concat(), str::to_owned);
                tab.loader = text(info, "loaderId").to_owned();
                tab.file_chooser = None;
                tab.title.clear();
                state.network.abandon(session);
                tab.frames.retain(|id, _| *id == tab.id);
                state.origins.extend(
                    Some(text(info, "securityOrigin")).filter(|origin| origin.starts_with("http")).map(str::to_owned),
                );
            }
            let frame = frame_in(state, session, text(info, "id"))?;
            let is_restored = params["type"] == "BackForwardCacheRestore";
            frame.load = if is_restored { Load::Done } else { Load::Committed(Instant::now()) };
            frame.document += 1;
            frame.requested_at = None;
            frame.is_pierced = false;
        }
        "Page.navigatedWithinDocument" => {
            if frame_id == tab.id {
                tab.url = text(params, "url").to_owned();
            }
            tab.frames.get_mut(frame_id)?.requested_at = None;
        }
        "Page.domContentEventFired" => {
            let frames = tab
                .frames
                .values_mut()
                .filter(|frame| frame.session == session && matches!(frame.load, Load::Committed(_)));
            frames.for_each(|frame| frame.load = Load::Parsed(Instant::now()));
        }
        "Page.frameStoppedLoading" => tab.frames.get_mut(frame_id)?.load = Load::Done,
        "Page.javascriptDialogOpening" => {
            let [kind, message, default_answer] =
                ["type", "message", "defaultPrompt"].map(|key| text(params, key).to_owned());
            tab.dialog = Some(Dialog { kind, message, default_answer });
        }
        "Page.javascriptDialogClosed" => tab.dialog = None,
        "Page.fileChooserOpened" => {
            let (node, takes_many) = (params["backendNodeId"].as_u64(), params["mode"] == "selectMultiple");
            tab.file_chooser = Some(FileChooser { frame: frame_id.to_owned(), node, takes_many });
            state.notices.push("A file chooser is open. Answer it with browser_file_upload.".to_owned());
        }
        "Input.dragIntercepted" => state.dragged = Some(params["data"].clone()),
        "Inspector.targetCrashed" if tab.session == session => tab.broken = Some("The page crashed"),
        "Inspector.targetCrashed" => tab.frames.retain(|_, frame| frame.session != session),
        _ => {}
    }
    Some(())
}
