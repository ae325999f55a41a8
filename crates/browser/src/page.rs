//! The current tab, for the length of one tool call. Every wait here races whatever would make it endless.

use crate::{
    chromium::browser_gone,
    console::describe,
    context::BrowserContext,
    events::text,
    session,
    state::{State, Tab},
};
use cdp::{Failure, Reply};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::time::{Instant, sleep_until, timeout_at};
use tool::{Context, ErrorKind, Result, ToolError};

/// How long a page may keep its thread to itself before it counts as hung.
const HUNG_AFTER: Duration = Duration::from_secs(12);
const PULSE: Duration = Duration::from_millis(500);
/// We give up this long before the call's deadline, so as to say why.
const MARGIN: Duration = Duration::from_millis(200);

pub struct Page<'a> {
    pub cx: &'a mut Context,
    pub context: Arc<BrowserContext>,
    /// The id of the tab, and of its main frame.
    pub tab: String,
    pub session: String,
}

/// Why a question to the page has no answer.
#[derive(Debug)]
pub enum Stop {
    /// The document went away. Its successor can be asked.
    Navigated,
    Dialog(String),
    Closed,
    Refused(Refusal),
    Descent(Descent),
    Failed(ToolError),
}

/// The page's own word on why it can't do something.
#[derive(Debug, Deserialize)]
pub struct Refusal {
    pub kind: String,
    pub message: String,
    /// Whether that may change by itself.
    #[serde(default)]
    pub retry: bool,
    /// Where moving the pointer might help.
    pub hover: Option<Point>,
    pub details: Option<Box<Value>>,
}

/// The target goes on in the frame with this ref, after so many of its parts.
#[derive(Debug, Deserialize)]
pub struct Descent {
    pub r#ref: u32,
    pub skip: usize,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Whether the page had to scroll to bring it into view.
    #[serde(default)]
    pub scrolled: bool,
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, scrolled: false }
    }
}

impl From<ToolError> for Stop {
    fn from(error: ToolError) -> Self {
        Self::Failed(error)
    }
}

impl From<Stop> for ToolError {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Failed(error) => error,
            Stop::Dialog(dialog) => Self::new(ErrorKind::Covered, dialog),
            Stop::Refused(refusal) => {
                let kind = serde_json::from_value(refusal.kind.into()).unwrap_or(ErrorKind::Timeout);
                Self { details: refusal.details, ..Self::new(kind, refusal.message) }
            }
            Stop::Closed => Self::new(ErrorKind::Stale, "The tab has closed. List the others with browser_tabs."),
            Stop::Navigated | Stop::Descent(_) => {
                Self::new(ErrorKind::Stale, "The page went to another document meanwhile. Take a new snapshot.")
            }
        }
    }
}

fn broken(why: &str) -> ToolError {
    ToolError::crashed(format!("{why}. Call browser_navigate to load it again."))
}

impl<'a> Page<'a> {
    /// The current tab of a session that has one.
    pub async fn current(cx: &'a mut Context) -> Result<Self> {
        let context = session::opened_context(cx).await?;
        Self::of(cx, context)
    }

    /// The current tab, or else a blank one.
    pub async fn current_or_blank(cx: &'a mut Context) -> Result<Self> {
        let context = session::context(cx, false).await?;
        Self::of(cx, context)
    }

    pub fn of(cx: &'a mut Context, context: Arc<BrowserContext>) -> Result<Self> {
        let found = context.read(|state| state.tab(&state.current).map(|tab| (tab.id.clone(), tab.session.clone())));
        let (tab, session) = found.ok_or_else(|| ToolError::invalid("No tab is open. Call browser_navigate."))?;
        Ok(Self { cx, context, tab, session })
    }

    /// Something about the tab, or the default once it has closed.
    pub fn with_tab<T: Default>(&self, look: impl FnOnce(&mut Tab) -> T) -> T {
        self.context.state.lock().tab_mut(&self.tab).map(look).unwrap_or_default()
    }

    pub fn send(&self, method: &str, params: Value) -> Reply {
        self.context.chromium.connection.send(&self.session, method, params)
    }

    /// A command to the tab.
    pub async fn command(&self, method: &str, params: Value) -> Result<Value, Stop> {
        self.check()?;
        self.reply(self.send(method, params)).await
    }

    pub async fn reply(&self, reply: Reply) -> Result<Value, Stop> {
        const GONE: [&str; 7] =
            ["context", "Context", "navigated", "collected", "Session with given id", "Not attached", "detached"];
        self.race(reply).await?.map_err(|failure| match failure {
            Failure::Closed => browser_gone().into(),
            Failure::Refused(why) if why.contains("crashed") => broken("The page crashed").into(),
            Failure::Refused(why) if GONE.iter().any(|words| why.contains(words)) => {
                self.check().err().unwrap_or(Stop::Navigated)
            }
            Failure::Refused(why) => ToolError::invalid(format!("The browser refused that: {why}.")).into(),
        })
    }

    fn obstacle(&self, state: &State) -> Option<Stop> {
        if state.is_browser_gone {
            return Some(browser_gone().into());
        }
        let Some(tab) = state.tab(&self.tab) else { return Some(Stop::Closed) };
        tab.broken
            .map(|why| broken(why).into())
            .or_else(|| tab.dialog.as_ref().map(|dialog| Stop::Dialog(dialog.to_string())))
    }

    /// Fails if the tab can't answer at all.
    pub fn check(&self) -> Result<(), Stop> {
        self.context.read(|state| self.obstacle(state)).map_or(Ok(()), Err)
    }

    /// Awaits `work`, unless a dialog opens, the tab ends, the page hangs or the time runs out.
    pub async fn race<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        tokio::select! {
            biased;
            done = work => Ok(done),
            stop = self.context.until(|state| self.obstacle(state)) => Err(stop),
            error = self.watchdog() => Err(error.into()),
        }
    }

    /// Waits until `holds` does.
    pub async fn wait(&self, holds: impl Fn(&State) -> bool) -> Result<(), Stop> {
        self.race(self.context.until(|state| holds(state).then_some(()))).await
    }

    pub fn is_leaving(&self) -> bool {
        self.with_tab(|tab| tab.frames.get(&tab.id).is_some_and(|frame| frame.is_leaving()))
    }

    /// Whether the page's thread takes a question by `until`. It takes none while a navigation is pending.
    pub async fn answers_by(&self, until: Instant) -> bool {
        timeout_at(until, self.send("Runtime.evaluate", json!({ "expression": "0" }))).await.is_ok()
    }

    async fn watchdog(&self) -> ToolError {
        let deadline = self.cx.call.deadline - MARGIN;
        loop {
            sleep_until(deadline.min(Instant::now() + PULSE)).await;
            if Instant::now() >= deadline {
                break;
            }
            let asked = Instant::now();
            if !self.answers_by(deadline.min(asked + HUNG_AFTER)).await && !self.is_leaving() && asked.elapsed() > PULSE
            {
                const WHY: &str = "The page stopped answering: a script of its own never ends";
                self.with_tab(|tab| tab.broken = Some(WHY));
                return ToolError::new(ErrorKind::Timeout, broken(WHY).message);
            }
        }
        if !self.is_leaving() {
            return ToolError::new(
                ErrorKind::Timeout,
                "The page did not get that done in time. If it needs longer, raise stepTimeoutMs.",
            );
        }
        drop(self.send("Page.stopLoading", json!({})));
        let request = self.context.read(|state| {
            let request =
                state.network.since(0).iter().rfind(|exchange| exchange.kind == "Document" && exchange.is_pending());
            request.map_or_else(|| "the request".to_owned(), |request| format!("{} {}", request.method, request.url))
        });
        ToolError::new(
            ErrorKind::Timeout,
            format!("The server never answered {request}. Check the app, or raise stepTimeoutMs."),
        )
    }

    /// Sends an expression to a frame's own realm.
    pub fn send_script(&self, frame: &str, expression: String, by_value: bool) -> Result<Reply, Stop> {
        let mut params = json!({ "returnByValue": by_value, "awaitPromise": true });
        params["expression"] = expression.into();
        let state = self.context.state.lock();
        self.obstacle(&state).map_or(Ok(()), Err)?;
        let known = state.frame(frame).ok_or(Stop::Navigated)?;
        if state.tab(frame).is_some_and(|tab| tab.url == "about:blank") {
            drop(self.send("Runtime.evaluate", json!({ "expression": crate::context::PAGE_SCRIPT })));
        } else if frame != self.tab {
            params["uniqueContextId"] = known.realm.as_deref().ok_or(Stop::Navigated)?.into();
        }
        Ok(self.context.chromium.connection.send(&known.session, "Runtime.evaluate", params))
    }

    /// The remote object that a script's reply holds. What the script threw is an error.
    pub async fn script_result(&self, reply: Reply) -> Result<Value, Stop> {
        let mut result = self.reply(reply).await?;
        match result.get("exceptionDetails") {
            Some(details) => {
                Err(ToolError::invalid(format!("The script threw {}", describe(&details["exception"]))).into())
            }
            None => Ok(result["result"].take()),
        }
    }

    /// The value of an expression in a frame.
    pub async fn evaluate(&self, frame: &str, expression: String) -> Result<Value, Stop> {
        Ok(self.script_result(self.send_script(frame, expression, true)?).await?["value"].take())
    }

    /// Calls a function of `page/calls.js`.
    pub async fn call<T: DeserializeOwned>(&self, frame: &str, name: &str, args: &Value) -> Result<T, Stop> {
        let (heard, offered) =
            self.context.read(|state| (state.frame(frame).map_or(0, |known| known.heard_ref), state.refs.next()));
        let mut answer =
            self.evaluate(frame, format!("window.__barrhawk?.().call(\"{name}\",{args},{heard},{offered})")).await?;
        // A document that is only standing in for the real one has no script of ours.
        let next = answer["nextRef"].as_u64().and_then(|next| u32::try_from(next).ok()).ok_or(Stop::Navigated)?;
        {
            let mut state = self.context.state.lock();
            // Another frame took the same numbers meanwhile. This one forgets its own when it is next asked.
            if next > offered && state.refs.next() > offered {
                return Err(Stop::Navigated);
            }
            let known = state.frame_mut(frame).ok_or(Stop::Navigated)?;
            known.heard_ref = next;
            known.is_pierced &= answer["hasParsedRoots"] != true;
            let document = known.document;
            state.refs.advance(next, frame, document);
            state.tab_mut(frame).into_iter().for_each(|tab| tab.title = text(&answer, "title").to_owned());
        }
        let misread = |error| ToolError::crashed(format!("The page's answer to {name} makes no sense: {error}."));
        if let Some(refusal) = answer.get_mut("refusal") {
            return Err(Stop::Refused(serde_json::from_value(refusal.take()).map_err(misread)?));
        }
        if let Some(descent) = answer.get_mut("descent") {
            return Err(Stop::Descent(serde_json::from_value(descent.take()).map_err(misread)?));
        }
        Ok(serde_json::from_value(answer["value"].take()).map_err(misread)?)
    }

    /// Sends a command about the element that has this ref, in the session of its frame.
    pub async fn on_element(&self, frame: &str, element: u32, method: &str, mut params: Value) -> Result<Value, Stop> {
        let object =
            self.script_result(self.send_script(frame, format!("__barrhawk().element({element})"), false)?).await?;
        params["objectId"] = object["objectId"].clone();
        self.in_frame(frame, method, params).await
    }

    /// A command to the session that a frame belongs to.
    pub async fn in_frame(&self, frame: &str, method: &str, params: Value) -> Result<Value, Stop> {
        let session =
            self.context.read(|state| state.frame(frame).map(|frame| frame.session.clone())).ok_or(Stop::Navigated)?;
        self.reply(self.context.chromium.connection.send(&session, method, params)).await
    }
}
