//! A browser context: its tabs, and how each is set up.

use crate::{
    chromium::{Chromium, auto_attach, browser_gone},
    events::text,
    network::MAX_BODY_BYTES,
    state::{Frame, State, Tab},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::{sync::Notify, time::timeout};
use tool::{Result, ToolError};

pub const PAGE_SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/page.js"));
/// The most pages that the contexts of one process have open together.
const MAX_PAGES: usize = 10;
pub const METRICS: &str = "Emulation.setDeviceMetricsOverride";
/// Some conditions come true by time alone, such as a page's images no longer being worth the wait.
const LOOK_AGAIN: Duration = Duration::from_millis(50);
const SET_UP_WITHIN: Duration = Duration::from_secs(10);

pub struct BrowserContext {
    pub chromium: Arc<Chromium>,
    /// None for the browser's own context, which has the profile's cookies.
    id: Option<String>,
    pub state: Mutex<State>,
    changed: Notify,
}

pub fn desktop_metrics(width: u32, height: u32) -> Value {
    json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false })
}

impl BrowserContext {
    /// A new context with one blank tab.
    pub async fn fresh(chromium: Arc<Chromium>) -> Result<Arc<Self>> {
        let created = chromium.ask("Target.createBrowserContext", json!({ "disposeOnDetach": true })).await?;
        let context = Self::register(chromium, Some(text(&created, "browserContextId").to_owned()))?;
        context.open_tab().await?;
        Ok(context)
    }

    /// The browser's own context, with the tabs that it has.
    pub async fn own(chromium: Arc<Chromium>) -> Result<Arc<Self>> {
        if chromium.contexts.lock().contains_key("") {
            return Err(ToolError::invalid(
                "Another client is using this browser profile. Let it call browser_close first.",
            ));
        }
        let context = Self::register(chromium, None)?;
        let others = context.chromium.ask("Target.getBrowserContexts", json!({})).await?;
        let targets = context.chromium.ask("Target.getTargets", json!({ "filter": [{ "type": "page" }] })).await?;
        for target in targets["targetInfos"].as_array().into_iter().flatten() {
            let is_other =
                others["browserContextIds"].as_array().is_some_and(|ids| ids.contains(&target["browserContextId"]));
            if !is_other && text(target, "url").starts_with("http") {
                context
                    .chromium
                    .ask("Target.attachToTarget", json!({ "targetId": target["targetId"], "flatten": true }))
                    .await?;
            }
        }
        if context.state.lock().tabs.is_empty() {
            context.open_tab().await?;
        }
        Ok(context)
    }

    fn register(chromium: Arc<Chromium>, id: Option<String>) -> Result<Arc<Self>> {
        let mut state = State::default();
        // A window that a person can see and resize keeps its own size, and their own downloads stay theirs.
        let is_users = chromium.is_attached() && id.is_none();
        if !(chromium.settings.flags.headed || is_users) {
            state.emulation.push((METRICS, desktop_metrics(1280, 720)));
        }
        let folder = chromium.settings.root.state_folder("downloads")?;
        let context = Arc::new(Self { chromium, id, state: Mutex::new(state), changed: Notify::new() });
        context.chromium.contexts.lock().insert(context.id.clone().unwrap_or_default(), Arc::downgrade(&context));
        let downloads = json!({ "behavior": if is_users { "default" } else { "allowAndName" }, "downloadPath": folder, "eventsEnabled": true });
        context.chromium.connection.post("", "Browser.setDownloadBehavior", context.scoped(downloads));
        Ok(context)
    }

    /// `params` for a browser command that is to apply to this context.
    pub fn scoped(&self, mut params: Value) -> Value {
        if let Some(id) = &self.id {
            params["browserContextId"] = id.as_str().into();
        }
        params
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.lock())
    }

    /// Changes the state, and wakes whoever waits on it.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_waiters();
        result
    }

    /// Waits until `look` finds something.
    pub async fn until<T>(&self, look: impl Fn(&State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = self.read(&look) {
                return found;
            }
            drop(timeout(LOOK_AGAIN, changed).await);
        }
    }

    pub fn require_room_for_a_tab(&self) -> Result<()> {
        if self.chromium.live_contexts().iter().map(|context| context.state.lock().tabs.len()).sum::<usize>()
            < MAX_PAGES
        {
            return Ok(());
        }
        Err(ToolError::invalid(format!(
            "{MAX_PAGES} pages are open, which is the limit. Close one with browser_tabs first."
        )))
    }

    /// Opens a blank tab and makes it the current one.
    pub async fn open_tab(&self) -> Result<String> {
        let created = self.chromium.ask("Target.createTarget", self.scoped(json!({ "url": "about:blank" }))).await?;
        let id = text(&created, "targetId");
        let session = self
            .until(|state| match state.is_browser_gone {
                true => Some(Err(browser_gone())),
                false => state.tab(id).map(|tab| Ok(tab.session.clone())),
            })
            .await?;
        // A navigation that overtakes the tab's set-up loses a part of it, and in a window crashes the renderer.
        drop(timeout(SET_UP_WITHIN, self.chromium.connection.send(&session, "Runtime.getIsolateId", json!({}))).await);
        self.update(|state| {
            state.current = id.to_owned();
            state.tab_mut(id).map(|tab| tab.url = "about:blank".to_owned())
        });
        Ok(id.to_owned())
    }

    /// Closes a tab without asking it, and without a notice.
    pub fn close_tab(&self, id: &str) {
        self.chromium.connection.post("", "Target.closeTarget", json!({ "targetId": id }));
        self.update(|state| remove_tab(state, id));
    }

    pub fn adopt_tab(self: &Arc<Self>, session: &str, info: &Value) {
        let (id, opener) = (text(info, "targetId").to_owned(), info["openerId"].as_str().map(str::to_owned));
        if opener.is_some() && self.id.is_some() && self.require_room_for_a_tab().is_err() {
            self.chromium.connection.post(session, "Runtime.runIfWaitingForDebugger", json!({}));
            self.close_tab(&id);
            return self.update(|state| {
                state.expects_tab = None;
                state.notices.push(format!("The page opened a tab, which was closed: {MAX_PAGES} pages is the limit."));
            });
        }
        let frames = [(id.clone(), Frame { session: session.to_owned(), ..Frame::default() })].into();
        let (url, title) = (text(info, "url").to_owned(), text(info, "title").to_owned());
        self.update(|state| {
            state.expects_tab = None;
            if state.tabs.is_empty() {
                state.current = id.clone();
            }
            state.tabs.push(Tab { id, session: session.to_owned(), opener, frames, url, title, ..Tab::default() });
        });
        self.set_up(session, true);
    }

    pub fn forget_tab(&self, session: &str) {
        self.update(|state| {
            let Some(tab) = state.tabs.iter().find(|tab| tab.session == session) else { return };
            let id = tab.id.clone();
            state.notices.push(format!("The tab at {} has closed.", tab.shown_url()));
            remove_tab(state, &id);
        });
    }

    /// Readies a tab, or a frame in a process of its own, which waits for this before it runs any script.
    pub fn set_up(self: &Arc<Self>, session: &str, is_tab: bool) {
        // A tab that we open is mostly left at once, so its blank page gets the script only if it is asked something.
        let is_blank = self.read(|state| {
            state.tabs.iter().any(|tab| tab.session == session && tab.opener.is_none() && !tab.url.starts_with("http"))
        });
        self.chromium.sessions.lock().insert(session.to_owned(), Arc::downgrade(self));
        let post = |method, params| self.chromium.connection.post(session, method, params);
        post("Page.enable", json!({}));
        post("Runtime.enable", json!({}));
        post("Runtime.addBinding", json!({ "name": "__barrhawkGuard" }));
        post("Page.addScriptToEvaluateOnNewDocument", json!({ "source": PAGE_SCRIPT, "runImmediately": !is_blank }));
        // Without durable messages, bodies are gone once the page has navigated.
        post(
            "Network.enable",
            json!({ "enableDurableMessages": true, "maxTotalBufferSize": 32 << 20, "maxPostDataSize": MAX_BODY_BYTES }),
        );
        post("Log.enable", json!({}));
        post("Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
        post("Target.setAutoAttach", auto_attach("iframe"));
        if is_tab {
            post("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        }
        let state = self.state.lock();
        for (method, params) in state.emulation.iter().filter(|(method, _)| is_tab || *method != METRICS) {
            post(method, params.clone());
        }
        if !state.routes.is_empty() {
            post("Fetch.enable", json!({}));
        }
        if state.read_only.is_some() {
            crate::mapping::ReadOnly::commands().into_iter().for_each(|(method, params)| post(method, params));
        }
        post("Runtime.runIfWaitingForDebugger", json!({}));
    }
}

fn remove_tab(state: &mut State, id: &str) {
    let opener = state.tab(id).and_then(|tab| tab.opener.clone());
    state.tabs.retain(|tab| tab.id != id);
    if state.current == id {
        let next = opener.and_then(|opener| state.tab(&opener)).or(state.tabs.last());
        state.current = next.map(|tab| tab.id.clone()).unwrap_or_default();
    }
}

impl Drop for BrowserContext {
    fn drop(&mut self) {
        let chromium = &self.chromium;
        chromium.contexts.lock().remove(self.id.as_deref().unwrap_or_default());
        chromium.sessions.lock().retain(|_, context| context.strong_count() > 0);
        if self.id.is_some() {
            return chromium.connection.post("", "Target.disposeBrowserContext", self.scoped(json!({})));
        }
        // The tabs of a browser that we attached to are its user's.
        for tab in &self.state.get_mut().tabs {
            if chromium.is_attached() {
                chromium.connection.post("", "Target.detachFromTarget", json!({ "sessionId": tab.session }));
            } else {
                chromium.connection.post("", "Target.closeTarget", json!({ "targetId": tab.id }));
            }
        }
    }
}
