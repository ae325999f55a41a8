//! A named server: its current connection, its tools and its record.

use crate::{connection::Connection, entry::Entry, listing::Listing, reply::Reply};
use config::Root;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout_at},
};
use tool::{Acted, Answer, Context, ErrorKind, Object, Result, ToolError};

/// Also bounds a loop of calls through a server that leads back here.
pub const MAX_IN_FLIGHT: usize = 128;
/// How long a server that let a call time out has to show that it is alive.
const PROBE: Duration = Duration::from_secs(2);
/// How long a failure puts a server behind the others.
const PENALTY: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its tools are in the catalog, and the next call after a failure starts it again.
    Registered,
    /// It is under test, so a failure stays to be seen.
    Instance,
}

/// The time that a call has.
#[derive(Clone, Copy)]
pub struct Wait {
    /// For starting the server again.
    pub ready_by: Instant,
    /// For the answer, from when the call is sent.
    pub timeout: Option<Duration>,
    pub deadline: Instant,
}

impl Wait {
    /// Ends a little before the call's deadline, which leaves time to say what happened.
    pub fn of(cx: &Context, timeout_ms: Option<u32>) -> Self {
        let deadline = cx.call.deadline - (cx.call.deadline.saturating_duration_since(Instant::now()) / 20);
        Self { ready_by: deadline, timeout: timeout_ms.map(|ms| Duration::from_millis(ms.into())), deadline }
    }

    pub fn answer_by(self) -> Instant {
        self.timeout.map_or(self.deadline, |timeout| self.deadline.min(Instant::now() + timeout))
    }

    pub fn is_over(self) -> bool {
        Instant::now() >= self.deadline
    }
}

struct State {
    connection: Arc<Connection>,
    listing: Arc<Listing>,
    calls: u64,
    failures: u64,
    restarts: u64,
    last_call: Option<Instant>,
    last_failure: Option<Instant>,
    may_hang: bool,
    is_removed: bool,
}

pub struct Server {
    pub name: String,
    pub role: Role,
    /// Its credentials, which every session has to mask.
    pub hidden: Vec<String>,
    entry: Entry,
    root: Root,
    state: Mutex<State>,
    places: Semaphore,
    restarting: tokio::sync::Mutex<()>,
}

async fn list(name: &str, connection: &Connection, by: Instant) -> Result<Arc<Listing>> {
    // Listing changes nothing, whether or not the request arrived.
    let tools = connection.tools(by).await.map_err(|error| ToolError { acted: Acted::No, ..error })?;
    let name = name.to_owned();
    let listing = tokio::task::spawn_blocking(move || Arc::new(Listing::new(&name, tools))).await;
    listing.map_err(|error| ToolError::crashed(format!("Reading its tools hit a bug in BarrHawk: {error}.")))
}

async fn connect(name: &str, entry: &Entry, root: &Root, by: Instant) -> Result<(Arc<Connection>, Arc<Listing>)> {
    let connection = Connection::open(entry, root, by).await?;
    let listing = list(name, &connection, by).await?;
    Ok((Arc::new(connection), listing))
}

impl Server {
    pub async fn start(name: String, role: Role, entry: Entry, hidden: Vec<String>, cx: &Context) -> Result<Self> {
        let root = cx.settings.root.clone();
        let connected = connect(&name, &entry, &root, Wait::of(cx, None).deadline).await;
        let (connection, listing) = connected.map_err(|error| error.at(&name))?;
        let state = Mutex::new(State {
            connection,
            listing,
            calls: 0,
            failures: 0,
            restarts: 0,
            last_call: None,
            last_failure: None,
            may_hang: false,
            is_removed: false,
        });
        let places = Semaphore::new(MAX_IN_FLIGHT);
        Ok(Self { name, role, hidden, entry, root, state, places, restarting: Default::default() })
    }

    pub fn connection(&self) -> Arc<Connection> {
        self.state.lock().connection.clone()
    }

    /// Its tools as last listed.
    pub fn listing(&self) -> Arc<Listing> {
        self.state.lock().listing.clone()
    }

    /// Asks it for its tools. That starts no program, but does renew a registered server's lost HTTP session.
    pub async fn refresh(&self, by: Instant) -> Result<Arc<Listing>> {
        let listed = async {
            if self.entry.url.is_some() && self.connection().fault().is_some() {
                self.revive(by).await?;
            }
            list(&self.name, &self.connection(), by).await
        };
        let listing = listed.await.map_err(|error| error.at(&self.name))?;
        self.state.lock().listing = listing.clone();
        Ok(listing)
    }

    pub async fn stop(&self) {
        self.state.lock().is_removed = true;
        self.connection().close().await;
    }

    fn in_flight(&self) -> usize {
        MAX_IN_FLIGHT - self.places.available_permits()
    }

    /// The server for which this is least gets the next balanced call.
    pub fn load(&self) -> impl Ord + use<> {
        let state = self.state.lock();
        (state.last_failure.is_some_and(|at| at.elapsed() < PENALTY), self.in_flight(), state.last_call)
    }

    /// Replaces a registered server that has died, or that hangs while no other call waits on it.
    async fn revive(&self, by: Instant) -> Result<()> {
        if self.role == Role::Instance {
            return Ok(());
        }
        let late = |_| ToolError::new(ErrorKind::Timeout, "It is still starting again. Try once more.");
        let _alone = timeout_at(by, self.restarting.lock()).await.map_err(late)?;
        let old = self.connection();
        let is_suspect = self.in_flight() <= 1 && std::mem::take(&mut self.state.lock().may_hang);
        let hangs = is_suspect && timeout_at(by, old.tools(Instant::now() + PROBE)).await.map_err(late)?.is_err();
        if self.state.lock().is_removed || (!hangs && old.fault().is_none()) {
            return Ok(());
        }
        // Other calls may still get their answers from an HTTP session, which ends with the last of them.
        if old.process.is_some() || hangs {
            old.close().await;
        }
        let (connection, listing) = connect(&self.name, &self.entry, &self.root, by).await?;
        let mut state = self.state.lock();
        if !state.is_removed {
            (state.connection, state.listing, state.restarts) = (connection, listing, state.restarts + 1);
        }
        Ok(())
    }

    /// Sends one call, once. An error's `acted` is `No` only if the server cannot have received it.
    pub async fn call(&self, tool: &str, args: Object, wait: Wait) -> Result<Reply> {
        let _place = self.places.try_acquire().map_err(|_| {
            ToolError::unreachable(format!("{} has {MAX_IN_FLIGHT} calls waiting. Let them end first.", self.name))
        })?;
        self.state.lock().last_call = Some(Instant::now());
        let reply = match self.revive(wait.ready_by).await {
            Ok(()) => self.connection().call(tool, args, wait.answer_by()).await,
            Err(error) => Err(error),
        };
        let mut state = self.state.lock();
        state.calls += 1;
        state.failures += u64::from(reply.is_err());
        state.last_failure = reply.is_err().then(Instant::now);
        state.may_hang = reply.as_ref().is_err_and(|error| error.kind == ErrorKind::Timeout);
        reply.map_err(|error| error.at(&self.name))
    }

    /// As [`call`](Self::call), and keeps the record of whether our own call acted.
    pub async fn call_for(&self, cx: &mut Context, tool: &str, args: Object, wait: Wait) -> Result<Reply> {
        let before = cx.call.acted;
        cx.call.acted = before.max(Acted::Maybe);
        let reply = self.call(tool, args, wait).await;
        cx.call.acted = before.max(reply.as_ref().map_or_else(|error| error.acted, |_| Acted::Yes));
        reply
    }

    pub async fn answer(&self, cx: &mut Context, tool: &str, args: Object, timeout_ms: Option<u32>) -> Result<Answer> {
        let wait = Wait::of(cx, timeout_ms);
        self.call_for(cx, tool, args, wait).await?.answer(&self.name, tool, cx)
    }

    /// A line for people, and the same for programs.
    pub fn status(&self, cx: &Context) -> (String, Value) {
        let state = self.state.lock();
        let State { connection, calls, failures, restarts, .. } = &*state;
        let (name, tools, identity) = (&self.name, state.listing.0.len(), connection.identity());
        let (fault, pid) = (connection.fault(), connection.process.as_ref().map(|process| process.pid));
        let condition = fault.clone().or(pid.map(|pid| format!("runs as pid {pid}"))).unwrap_or("is connected".into());
        let line = format!(
            "{name} ({identity}) {condition}: {tools} tools, {calls} calls, {failures} unanswered, {restarts} restarts. {}",
            tool::clip(&cx.secrets.masked(self.entry.shown()), 300)
        );
        let data = json!({
            "name": name, "up": fault.is_none(), "pid": pid, "tools": tools,
            "calls": calls, "unanswered": failures, "restarts": restarts,
        });
        (line, data)
    }
}
