//! The seam between the tools and the drivers. Above it, no code knows a driver.

mod dialect;
mod failure;
mod mysql;
mod mysql_value;
mod postgres;
mod postgres_guard;
mod postgres_value;
pub(crate) mod restoring;
mod sqlite;
mod structure_sql;
pub(crate) mod tls;
pub(crate) mod writing;

pub use dialect::Engine;
pub(crate) use failure::Unknown;

use crate::{Address, Cell, Column, Rows};
use protocol::Result;
use serde_json::Value;
use std::{ops::ControlFlow, time::Duration};
use tokio::time::timeout;

const CONNECT_LIMIT: Duration = Duration::from_secs(5);

/// Who wrote a statement. Ours are known to only read, so they skip the costlier guards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    Us,
    User,
    /// A user's, of which only the plan is wanted. It may be a write, and is not run.
    Planner,
}

#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    pub sql: &'a str,
    pub params: &'a [Value],
    pub author: Author,
}

impl<'a> Query<'a> {
    pub fn ours(sql: &'a str, params: &'a [Value]) -> Self {
        Self { sql, params, author: Author::Us }
    }

    pub fn users(sql: &'a str, params: &'a [Value]) -> Self {
        Self { sql, params, author: Author::User }
    }

    pub fn plan_of(sql: &'a str, params: &'a [Value]) -> Self {
        Self { sql, params, author: Author::Planner }
    }
}

/// A connection of either kind, for code that only asks about the database.
pub(crate) trait Source: Send {
    fn engine(&self) -> Engine;

    /// The whole result of a statement of ours, which is known to be small.
    fn ask(&mut self, sql: &str, params: &[Value]) -> impl Future<Output = Result<Rows>> + Send;
}

/// Takes each row as it arrives, so that no result has to fit in memory.
pub(crate) type Visit<'a> = &'a mut (dyn FnMut(&[Column], Vec<Cell>) -> ControlFlow<()> + Send);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
    Create,
}

enum Driver {
    Sqlite(sqlite::Sqlite),
    Postgres(Box<postgres::Postgres>),
    Mysql(mysql::Mysql),
}

impl Driver {
    async fn abort(self) {
        let abort = async {
            match self {
                Self::Sqlite(_) => {}
                Self::Postgres(driver) => driver.abort().await,
                Self::Mysql(driver) => driver.abort().await,
            }
        };
        let _ = timeout(CONNECT_LIMIT, abort).await;
    }

    async fn open(address: &Address, access: Access) -> Result<Self> {
        let silent = |server: &crate::Server| {
            server.unreachable(address.engine(), format!("no answer in {} s", CONNECT_LIMIT.as_secs()))
        };
        match address {
            Address::Sqlite(path) => sqlite::Sqlite::open(path, access).await.map(Self::Sqlite),
            Address::Postgres(server) => {
                let opened = timeout(CONNECT_LIMIT, Box::pin(postgres::Postgres::open(server, access))).await;
                opened.map_err(|_| silent(server))?.map(Box::new).map(Self::Postgres)
            }
            Address::Mysql(server) => {
                let opened = timeout(CONNECT_LIMIT, mysql::Mysql::open(server, access)).await;
                opened.map_err(|_| silent(server))?.map(Self::Mysql)
            }
        }
    }
}

/// A connection through which nothing can be changed. It holds no transaction between queries.
pub(crate) struct ReadOnly(Driver);

impl ReadOnly {
    pub async fn open(address: &Address) -> Result<Self> {
        Driver::open(address, Access::Read).await.map(Self)
    }

    pub async fn read(&mut self, query: Query<'_>, visit: Visit<'_>) -> Result<Vec<Column>> {
        match &mut self.0 {
            Driver::Sqlite(driver) if query.author == Author::Planner => {
                driver.run(&format!("EXPLAIN QUERY PLAN {}", query.sql), query.params, visit).await
            }
            Driver::Sqlite(driver) => driver.run(query.sql, query.params, visit).await,
            Driver::Postgres(driver) => driver.read(query, visit).await,
            Driver::Mysql(driver) => driver.read(query, visit).await,
        }
    }

    /// Whether the server may still be at work on the last query. If so, [`abort`](Self::abort) is all that is left.
    pub fn is_busy(&self) -> bool {
        match &self.0 {
            Driver::Sqlite(_) => false,
            Driver::Postgres(driver) => driver.is_busy,
            Driver::Mysql(driver) => driver.is_busy,
        }
    }

    /// Stops the running query and closes. This takes a second connection for a moment.
    pub async fn abort(self) {
        self.0.abort().await;
    }
}

/// A connection that may write. Each statement commits, unless one has begun a transaction.
pub struct Connection(Driver);

impl Connection {
    pub async fn open(address: &Address) -> Result<Self> {
        Driver::open(address, Access::Write).await.map(Self)
    }

    /// As [`open`](Self::open), but a missing SQLite file is made.
    pub async fn create(address: &Address) -> Result<Self> {
        Driver::open(address, Access::Create).await.map(Self)
    }

    /// Runs one statement. Placeholders are `$1`, `$2`… in PostgreSQL and SQLite, and `?` in MySQL and SQLite.
    /// A text parameter is read as the type that its place asks for.
    pub async fn run(&mut self, sql: &str, params: &[Value]) -> Result<Rows> {
        let mut rows = Vec::new();
        let visit: Visit = &mut |_, row| {
            rows.push(row);
            ControlFlow::Continue(())
        };
        let (columns, _) = self.execute(sql, params, visit).await?;
        Ok(Rows { columns, rows })
    }

    /// Runs statements that are separated by `;`.
    pub async fn run_script(&mut self, sql: &str) -> Result<()> {
        match &mut self.0 {
            Driver::Sqlite(driver) => driver.run_script(sql).await.map_err(writing::reworded),
            Driver::Postgres(driver) => driver.run_script(sql).await,
            Driver::Mysql(driver) => driver.run_script(sql).await,
        }
    }
}
