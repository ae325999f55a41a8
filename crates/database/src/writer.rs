//! A connection that may write. It is never reused, so nothing that a statement sets reaches another session.

use crate::{
    Column, Connection, Engine, Rows,
    engine::{Source, Visit},
    named::Database,
    pool::Pool,
};
use serde_json::Value;
use std::sync::Arc;
use tokio::sync::OwnedSemaphorePermit;
use tool::{Context, Result, ToolError};

/// Dropping it stops its statement and closes it, which rolls its transaction back.
pub struct Writer {
    /// Empty only while it is dropped.
    held: Option<(Connection, OwnedSemaphorePermit)>,
    pool: Arc<Pool>,
    engine: Engine,
    is_busy: bool,
}

impl Writer {
    pub async fn open(cx: &Context, database: &Database) -> Result<Self> {
        let pool = cx.process.get_or_default::<Pool>();
        let (permit, _) = pool.admit(None).await?;
        let connection = Connection::confined(&database.address).await.map_err(|error| error.at(&database.place))?;
        Ok(Self { held: Some((connection, permit)), pool, engine: database.address.engine(), is_busy: false })
    }

    fn connection(&mut self) -> &mut Connection {
        &mut self.held.as_mut().expect("a writer has its connection until it is dropped").0
    }

    /// Gives the statement's columns, and the number of rows that it wrote.
    pub async fn execute(&mut self, sql: &str, params: &[Value], visit: Visit<'_>) -> Result<(Vec<Column>, u64)> {
        self.is_busy = true;
        let mut is_left_unread = false;
        let watched: Visit = &mut |columns, row| {
            let flow = visit(columns, row);
            is_left_unread = flow.is_break();
            flow
        };
        let result = self.connection().execute(sql, params, watched).await;
        self.is_busy = is_left_unread;
        result
    }

    pub async fn script(&mut self, sql: &str) -> Result<()> {
        self.is_busy = true;
        let result = self.connection().run_script(sql).await;
        self.is_busy = false;
        result
    }

    pub async fn is_in_transaction(&mut self) -> Result<bool> {
        self.connection().is_in_transaction().await
    }

    /// Runs a ROLLBACK of either kind. Fails if it did not undo everything.
    pub async fn undo(&mut self, sql: &str) -> Result<()> {
        self.script(sql).await?;
        if self.connection().has_kept_writes() {
            return Err(ToolError::invalid(
                "Writes to a table without transactions, such as MyISAM, were not rolled back. Undo them with db_execute.",
            ));
        }
        Ok(())
    }
}

impl Source for Writer {
    fn engine(&self) -> Engine {
        self.engine
    }

    async fn ask(&mut self, sql: &str, params: &[Value]) -> Result<Rows> {
        self.is_busy = true;
        let result = self.connection().run(sql, params).await;
        self.is_busy = false;
        result
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Some((connection, permit)) = self.held.take().filter(|_| self.is_busy) {
            self.pool.abort(connection.abort(), permit);
        }
    }
}
