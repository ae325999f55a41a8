//! The one browser of a process, and the routing of its events to contexts.

use crate::{context::BrowserContext, events::text, interception};
use cdp::{Connection, Event, Failure, Listener, Process};
use config::Settings;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tokio::{
    task::JoinHandle,
    time::{Instant, timeout},
};
use tool::{Context, Result, Slots, ToolError};

const START_LIMIT: Duration = Duration::from_secs(20);
/// How long a browser may take to answer a command that involves no page, before it counts as hung.
const ANSWER_LIMIT: Duration = Duration::from_secs(15);
const SAVE_LIMIT: Duration = Duration::from_secs(2);

pub struct Chromium {
    pub connection: Connection,
    pub settings: Arc<Settings>,
    /// None for a browser that we attached to.
    process: Mutex<Option<Process>>,
    is_gone: AtomicBool,
    /// By id. The browser's own context has the empty one.
    pub contexts: Mutex<HashMap<String, Weak<BrowserContext>>>,
    /// By DevTools session.
    pub sessions: Mutex<HashMap<String, Weak<BrowserContext>>>,
}

/// Starts the browser when it is first needed, and again after it died.
#[derive(Default)]
pub struct Launcher {
    running: tokio::sync::Mutex<Option<Arc<Chromium>>>,
    /// Contexts that are being made for the plans that come next.
    prepared: Mutex<VecDeque<JoinHandle<Result<Arc<BrowserContext>>>>>,
}

impl Launcher {
    async fn chromium(&self, settings: &Arc<Settings>) -> Result<Arc<Chromium>> {
        let mut running = self.running.lock().await;
        match running.as_ref().filter(|chromium| !chromium.is_gone()) {
            Some(chromium) => Ok(chromium.clone()),
            None => {
                // On a busy machine it now and then dies at once, and starts the next time.
                let (since, first) = (Instant::now(), Chromium::start(settings).await);
                let started = match first {
                    Err(_) if since.elapsed() < START_LIMIT / 4 => Chromium::start(settings).await,
                    first => first,
                };
                Ok(running.insert(started?).clone())
            }
        }
    }

    /// A context that nobody has used, or for a client the browser's own where the user asked for that.
    pub async fn context(&self, settings: &Arc<Settings>, for_client: bool) -> Result<Arc<BrowserContext>> {
        let flags = &settings.flags;
        if for_client && (flags.profile.is_some() || flags.cdp_endpoint.is_some()) {
            return BrowserContext::own(self.chromium(settings).await?).await;
        }
        let prepared = self.prepared.lock().pop_front();
        if let Some(prepared) = prepared
            && let Ok(Ok(context)) = prepared.await
            && !context.chromium.is_gone()
        {
            return Ok(context);
        }
        BrowserContext::fresh(self.chromium(settings).await?).await
    }
}

/// Starts making a context for the plan that comes next.
pub fn prepare_next(cx: &Context) {
    const MAX_PREPARED: usize = 2;
    let (launcher, settings) = (cx.process.get_or_default::<Launcher>(), cx.settings.clone());
    let making = launcher.clone();
    let mut prepared = launcher.prepared.lock();
    if prepared.len() < MAX_PREPARED {
        prepared.push_back(tokio::spawn(async move { BrowserContext::fresh(making.chromium(&settings).await?).await }));
    }
}

/// Ends the browser, if one runs, and removes its throw-away profile and those of killed processes.
pub async fn shut_down(process: &Slots) {
    cdp::sweep_profiles();
    let launcher = process.get_or_default::<Launcher>();
    launcher.prepared.lock().drain(..).for_each(|task| task.abort());
    let Ok(mut running) = timeout(SAVE_LIMIT, launcher.running.lock()).await else { return };
    let Some(chromium) = running.take() else { return };
    let Some(process) = chromium.process.lock().take() else { return };
    if process.keeps_profile() {
        chromium.connection.post("", "Browser.close", json!({}));
    }
    let grace = if process.keeps_profile() { SAVE_LIMIT } else { Duration::ZERO };
    process.end(grace).await;
}

/// Starts the browser and opens a page, to say which one it is.
pub async fn probe(settings: &Arc<Settings>) -> Result<String> {
    let slots = Slots::default();
    let context = slots.get_or_default::<Launcher>().context(settings, false).await?;
    let version = context.chromium.ask("Browser.getVersion", json!({})).await?;
    shut_down(&slots).await;
    let place = match &settings.flags.cdp_endpoint {
        Some(endpoint) => endpoint.clone(),
        None => cdp::find_executable(settings)?.display().to_string(),
    };
    Ok(format!("{} at {place}", text(&version, "product")))
}

pub fn browser_gone() -> ToolError {
    ToolError::crashed("The browser ended, and its pages and cookies with it. Call browser_navigate to start again.")
}

/// Has each new target of this type wait until it is set up.
pub fn auto_attach(kind: &str) -> Value {
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": kind }] })
}

impl Chromium {
    async fn start(settings: &Arc<Settings>) -> Result<Arc<Self>> {
        let build = |connection, process| Self {
            connection,
            settings: settings.clone(),
            process: Mutex::new(process),
            is_gone: AtomicBool::new(false),
            contexts: Mutex::default(),
            sessions: Mutex::default(),
        };
        let chromium = if let Some(endpoint) = &settings.flags.cdp_endpoint {
            let socket = Connection::open_socket(&socket_url(endpoint).await?).await?;
            Arc::new_cyclic(|me: &Weak<Self>| build(Connection::over_socket(socket, me.clone()), None))
        } else {
            let (process, pipes) = Process::launch(settings)?;
            Arc::new_cyclic(|me: &Weak<Self>| build(Connection::over_pipes(pipes, me.clone()), Some(process)))
        };
        if !settings.flags.allowed_origins.is_empty() {
            interception::confine(&chromium);
        }
        if let Ok(Ok(_)) =
            timeout(START_LIMIT, chromium.connection.send("", "Target.setAutoAttach", auto_attach("page"))).await
        {
            return Ok(chromium);
        }
        let process = chromium.process.lock().take();
        Err(match process {
            Some(process) => process.start_failure().await,
            None => ToolError::unreachable("The browser at --cdp-endpoint does not answer. Restart it."),
        })
    }

    pub fn is_attached(&self) -> bool {
        self.settings.flags.cdp_endpoint.is_some()
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone.load(Ordering::Relaxed)
    }

    /// A command to the browser itself. One that gets no answer ends the browser, so that the next call has a new one.
    pub async fn ask(&self, method: &str, params: Value) -> Result<Value> {
        match timeout(ANSWER_LIMIT, self.connection.send("", method, params)).await {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(Failure::Refused(why))) => Err(ToolError::invalid(format!("The browser refused {method}: {why}."))),
            Ok(Err(Failure::Closed)) => Err(browser_gone()),
            Err(_) => {
                self.process.lock().take();
                self.on_close();
                Err(browser_gone())
            }
        }
    }

    pub fn live_contexts(&self) -> Vec<Arc<BrowserContext>> {
        self.contexts.lock().values().filter_map(Weak::upgrade).collect()
    }

    /// The context that a new tab belongs to. The browser's own context has an id that we are never told.
    fn context_of(&self, id: &str) -> Option<Arc<BrowserContext>> {
        let contexts = self.contexts.lock();
        contexts.get(id).or_else(|| contexts.get(""))?.upgrade()
    }
}

impl Listener for Chromium {
    fn on_event(self: Arc<Self>, event: &Event) {
        if !event.session.is_empty() {
            let context = self.sessions.lock().get(event.session).and_then(Weak::upgrade);
            return context.iter().for_each(|context| context.on_event(event));
        }
        let params = event.params();
        let session = text(&params, "sessionId");
        match event.method {
            "Target.attachedToTarget" => match self.context_of(text(&params["targetInfo"], "browserContextId")) {
                Some(context) => context.adopt_tab(session, &params["targetInfo"]),
                None => {
                    self.connection.post(session, "Runtime.runIfWaitingForDebugger", json!({}));
                    self.connection.post("", "Target.detachFromTarget", json!({ "sessionId": session }));
                }
            },
            "Target.detachedFromTarget" => {
                let context = self.sessions.lock().remove(session).and_then(|context| context.upgrade());
                context.iter().for_each(|context| context.forget_tab(session));
            }
            "Browser.downloadWillBegin" | "Browser.downloadProgress" => {
                self.live_contexts().iter().for_each(|context| context.on_download(&params));
            }
            "Fetch.requestPaused" => interception::judge_confinement(&self, &params),
            _ => {}
        }
    }

    fn on_close(&self) {
        self.is_gone.store(true, Ordering::Relaxed);
        self.live_contexts().iter().for_each(|context| context.update(|state| state.is_browser_gone = true));
    }
}

/// The socket that a browser's debugging port names.
async fn socket_url(endpoint: &str) -> Result<String> {
    if endpoint.starts_with("ws") {
        return Ok(endpoint.to_owned());
    }
    let url = format!("{}/json/version", endpoint.trim_end_matches('/'));
    let version = async { web::client(&url)?.get(&url).timeout(START_LIMIT).send().await?.json::<Value>().await };
    let socket = version.await.ok().and_then(|version| version["webSocketDebuggerUrl"].as_str().map(str::to_owned));
    socket.ok_or_else(|| {
        ToolError::unreachable(format!(
            "No browser answers at {endpoint}. Start Chrome with --remote-debugging-port=9222 and a --user-data-dir of its own."
        ))
    })
}
