//! The connections of a process, and reading through them.

use crate::{
    Address, Cell, Column, Engine, Rows,
    engine::{Query, ReadOnly, Source, Visit},
    named::Database,
};
use parking_lot::Mutex;
use serde_json::Value;
use std::{ops::ControlFlow, sync::Arc, time::Duration};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tool::{Context, ErrorKind, Result, ToolError};

/// One more is opened for a moment to stop a query, which makes five.
const CONNECTIONS: usize = 4;

pub struct Pool {
    /// Readers and writers share these. An idle connection makes way for a new one, so they bound the idle ones too.
    permits: Arc<Semaphore>,
    idle: Mutex<Vec<(Address, ReadOnly)>>,
    aborting: tokio::sync::Mutex<()>,
}

impl Default for Pool {
    fn default() -> Self {
        Self { permits: Arc::new(Semaphore::new(CONNECTIONS)), idle: Mutex::default(), aborting: Default::default() }
    }
}

impl Pool {
    /// Waits for room for one connection. Gives an idle one to `wanted`, if there is one.
    pub async fn admit(&self, wanted: Option<&Address>) -> Result<(OwnedSemaphorePermit, Option<ReadOnly>)> {
        let permit = self.permits.clone().acquire_owned().await;
        let permit = permit.map_err(|_| ToolError::crashed("The database connections are closed. Try again."))?;
        let mut idle = self.idle.lock();
        let found = idle.iter().rposition(|(of, _)| Some(of) == wanted).map(|at| idle.remove(at).1);
        if idle.len() > self.permits.available_permits() {
            idle.remove(0);
        }
        Ok((permit, found))
    }

    pub fn close_idle(&self, address: &Address) {
        self.idle.lock().retain(|(of, _)| of != address);
    }

    /// Stops a statement that nobody waits for any more, and only then gives up its connection's place.
    pub fn abort(self: &Arc<Self>, abort: impl Future<Output = ()> + Send + 'static, permit: OwnedSemaphorePermit) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let pool = self.clone();
        runtime.spawn(async move {
            let _turn = pool.aborting.lock().await;
            abort.await;
            drop(permit);
        });
    }
}

struct Lease {
    connection: ReadOnly,
    /// Whether it has not answered since it lay idle, when its server may have restarted.
    may_be_stale: bool,
    _permit: OwnedSemaphorePermit,
}

/// Reads one database. It connects at its first query, and holds that connection until it is released or
/// dropped. A query whose future is dropped is stopped then, or at the next query.
pub struct Reader {
    pool: Arc<Pool>,
    pub database: Database,
    lease: Option<Lease>,
}

impl Reader {
    pub fn new(database: Database, pool: Arc<Pool>) -> Self {
        Self { pool, database, lease: None }
    }

    pub fn of(cx: &Context) -> Result<Self> {
        Self::named(cx, None)
    }

    pub fn named(cx: &Context, connection: Option<&str>) -> Result<Self> {
        Ok(Self::new(Database::named(cx, connection)?, cx.process.get_or_default()))
    }

    /// Connects, and says to what.
    pub async fn probe(&mut self) -> Result<String> {
        let version = tokio::time::timeout(Duration::from_secs(8), self.rows(self.engine().version_sql()));
        let version = version.await.map_err(|_| {
            ToolError::unreachable("The database does not answer a query. Check whether a program has it locked.")
        })??;
        Ok(format!("{}, {}", version.value().unwrap_or(&Cell::Null), self.database.address))
    }

    pub fn engine(&self) -> Engine {
        self.database.address.engine()
    }

    pub async fn read(&mut self, query: Query<'_>, visit: Visit<'_>) -> Result<Vec<Column>> {
        loop {
            if self.lease.as_ref().is_some_and(|lease| lease.connection.is_busy()) {
                self.release();
            }
            let lease = match self.lease.take() {
                Some(lease) => lease,
                None => Self::acquire(&self.pool, &self.database.address)
                    .await
                    .map_err(|error| error.at(&self.database.place))?,
            };
            let lease = self.lease.insert(lease);
            let mut may_retry = std::mem::take(&mut lease.may_be_stale);
            let watched: Visit = &mut |columns, row| {
                may_retry = false;
                visit(columns, row)
            };
            match lease.connection.read(query, watched).await {
                Err(error) if error.kind == ErrorKind::Unreachable => {
                    self.lease = None;
                    if !may_retry {
                        return Err(error.at(&self.database.place));
                    }
                }
                result => return result,
            }
        }
    }

    /// The whole result of a statement of ours, which is known to be small.
    pub async fn rows(&mut self, sql: &str) -> Result<Rows> {
        self.ask(sql, &[]).await
    }

    async fn acquire(pool: &Pool, address: &Address) -> Result<Lease> {
        let (permit, idle) = pool.admit(Some(address)).await?;
        Ok(match idle {
            Some(connection) => Lease { connection, may_be_stale: true, _permit: permit },
            None => Lease { connection: ReadOnly::open(address).await?, may_be_stale: false, _permit: permit },
        })
    }

    /// Lets others use the connection, as while a check waits for its next look.
    pub fn release(&mut self) {
        let Some(Lease { connection, _permit: permit, .. }) = self.lease.take() else { return };
        if !connection.is_busy() {
            // A SQLite file is opened anew each time, so that the app can replace it or have it to itself.
            if self.engine() != Engine::Sqlite {
                self.pool.idle.lock().push((self.database.address.clone(), connection));
            }
        } else {
            self.pool.abort(connection.abort(), permit);
        }
    }
}

impl Source for Reader {
    fn engine(&self) -> Engine {
        self.database.address.engine()
    }

    async fn ask(&mut self, sql: &str, params: &[Value]) -> Result<Rows> {
        let mut rows = Vec::new();
        let keep: Visit = &mut |_, row| {
            rows.push(row);
            ControlFlow::Continue(())
        };
        let columns = self.read(Query::ours(sql, params), keep).await?;
        Ok(Rows { columns, rows })
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.release();
    }
}
