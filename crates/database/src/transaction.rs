//! A session's transactions, one for each connection: `db_begin`, `db_commit` and `db_rollback`.

use crate::{
    engine::Source,
    named::{self, Database},
    writer::Writer,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use std::{collections::HashMap, sync::Arc, time::Duration};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::JoinSet,
};
use tool::{Acted, Answer, Context, Effect, ErrorKind, Result, ToolError, declare};

/// Each holds one of the process's connections, and reads need one too.
const MOST_OPEN: usize = 3;
const IDLE_SECONDS: f64 = 60.0;

struct Places(Arc<Semaphore>);

impl Default for Places {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MOST_OPEN)))
    }
}

/// What a transaction has beside its connection.
pub struct Terms {
    idle: Duration,
    _place: OwnedSemaphorePermit,
}

enum State {
    Open {
        writer: Box<Writer>,
        terms: Terms,
        _timer: JoinSet<()>,
    },
    /// Why it is over. This stays until the caller has taken note, or the next write would commit by itself.
    Lost(&'static str),
}

/// It goes with its session, and the connections with it.
#[derive(Default)]
pub struct Transactions(Mutex<HashMap<String, State>>);

impl Transactions {
    /// Takes the transaction out for a call. Unless it is put back, it is rolled back and counts as lost.
    pub fn take(&self, name: &str) -> Result<Option<(Writer, Terms)>> {
        let mut all = self.0.lock();
        let Some(state) = all.get_mut(name) else { return Ok(None) };
        if let State::Lost(why) = state {
            return Err(ToolError::invalid(format!(
                "The transaction {why}. Call db_begin to start anew, or db_rollback to go on without one."
            )));
        }
        Ok(match std::mem::replace(state, State::Lost("was rolled back when a call in it was cut off")) {
            State::Open { writer, terms, .. } => Some((*writer, terms)),
            State::Lost(_) => None,
        })
    }

    pub fn put(self: &Arc<Self>, name: &str, writer: Writer, terms: Terms) {
        let (mut timer, all, key, idle) = (JoinSet::new(), Arc::downgrade(self), name.to_owned(), terms.idle);
        timer.spawn(async move {
            tokio::time::sleep(idle).await;
            all.upgrade().inspect(|all| all.lose(&key, "was rolled back after it lay idle"));
        });
        self.0.lock().insert(name.to_owned(), State::Open { writer: Box::new(writer), terms, _timer: timer });
    }

    pub fn lose(&self, name: &str, why: &'static str) {
        self.0.lock().insert(name.to_owned(), State::Lost(why));
    }
}

pub fn is_open(cx: &Context, name: &str) -> bool {
    matches!(cx.session.get_or_default::<Transactions>().0.lock().get(name), Some(State::Open { .. }))
}

fn remove(cx: &Context, name: &str) -> Option<State> {
    cx.session.get_or_default::<Transactions>().0.lock().remove(name)
}

/// Rolls back the connection's transaction, if it has one, and gives a sentence that says so.
pub async fn abandon(cx: &Context, name: &str) -> Result<&'static str> {
    let Some(State::Open { mut writer, .. }) = remove(cx, name) else { return Ok("") };
    match writer.undo("ROLLBACK").await {
        // A connection that broke has lost its transaction too.
        Err(error) if error.kind != ErrorKind::Unreachable => Err(error),
        _ => Ok(" The open transaction was rolled back."),
    }
}

fn none_open() -> ToolError {
    ToolError::invalid("No transaction is open in this session, and each plan has its own. Start one with db_begin.")
}

/// Start a transaction that db_execute and db_seed join. Nobody else, db_query included, sees their writes before
/// db_commit. It is rolled back when the session ends, or after it lay idle.
/// Keywords: database SQL open atomic batch together isolate lock try dry run
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Begin {
    /// Default 60.
    #[schemars(range(min = 0.01, max = 600))]
    idle_seconds: Option<f64>,
    connection: Option<String>,
}

declare!(Begin, "db_begin", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    let (database, seconds) = (Database::named(cx, self.connection.as_deref())?, self.idle_seconds.unwrap_or(IDLE_SECONDS));
    if is_open(cx, &database.name) {
        return Err(ToolError::invalid("A transaction is open already. End it with db_commit or db_rollback."));
    }
    let place = cx.process.get_or_default::<Places>().0.clone().try_acquire_owned().map_err(|_| {
        ToolError::invalid(format!("This Igor has {MOST_OPEN} open transactions, which is the most. End one first."))
    })?;
    let mut writer = Writer::open(cx, &database).await?;
    cx.call.acted = Acted::Maybe;
    writer.script(writer.engine().begin_sql()).await?;
    cx.call.acted = Acted::Yes;
    let terms = Terms { idle: Duration::from_secs_f64(seconds), _place: place };
    cx.session.get_or_default::<Transactions>().put(&database.name, writer, terms);
    Ok(Answer::text(format!("The transaction is open. Without db_commit it is rolled back, after {seconds} s idle at the latest.")))
});

/// Commit this session's transaction, so that the app sees its writes.
/// Keywords: database SQL save apply persist finish end keep changes
#[derive(Deserialize, JsonSchema)]
pub struct Commit {
    connection: Option<String>,
}

declare!(Commit, "db_commit", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    let name = named::key(self.connection.as_deref());
    let taken = cx.session.get_or_default::<Transactions>().take(&name)?;
    let (mut writer, _terms) = taken.ok_or_else(none_open)?;
    remove(cx, &name);
    cx.call.acted = Acted::Maybe;
    writer.script("COMMIT").await.map_err(|error| match error.kind {
        ErrorKind::Unreachable => error.at("Whether the transaction was committed is unknown"),
        _ => error.at("The transaction was rolled back"),
    })?;
    cx.call.acted = Acted::Yes;
    Ok(Answer::text("Committed."))
});

/// Roll back this session's transaction, undoing its writes.
/// Keywords: database SQL abort cancel discard revert undo end changes
#[derive(Deserialize, JsonSchema)]
pub struct Rollback {
    connection: Option<String>,
}

declare!(Rollback, "db_rollback", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    match remove(cx, &named::key(self.connection.as_deref())).ok_or_else(none_open)? {
        State::Lost(why) => Ok(Answer::text(format!("Nothing was left to roll back: the transaction {why}."))),
        State::Open { mut writer, .. } => {
            cx.call.acted = Acted::Maybe;
            writer.undo("ROLLBACK").await?;
            cx.call.acted = Acted::Yes;
            Ok(Answer::text("Rolled back."))
        }
    }
});
