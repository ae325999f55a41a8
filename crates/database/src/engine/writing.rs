//! What the tools that write need of a connection, and of its dialect.

use super::{Connection, Driver, Engine, Visit, failure, postgres_value};
use crate::{
    Address, Cell, Column,
    catalog::Table,
    cell::{hex, unhex},
    structure::Field,
};
use protocol::{Result, ToolError};
use serde_json::Value;

impl Connection {
    /// Opens a connection for a user's statements, with values in the form that reads show.
    pub(crate) async fn confined(address: &Address) -> Result<Self> {
        let mut connection = Self::open(address).await?;
        match &mut connection.0 {
            Driver::Sqlite(driver) => driver.confine()?,
            Driver::Postgres(driver) => {
                let settings = "SET TimeZone = 'UTC'; SET DateStyle = ISO; SET extra_float_digits = 3;
                    SET bytea_output = hex";
                driver.run_script(settings).await?;
            }
            // A lax mode would cut a value to fit, and report success.
            Driver::Mysql(driver) => {
                let settings = "SET NAMES utf8mb4, autocommit = 1, time_zone = '+00:00',
                    sql_select_limit = 18446744073709551615,
                    sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')";
                driver.run_script(settings).await?;
            }
        }
        Ok(connection)
    }

    /// Runs one statement. Gives its columns, and the number of rows that it wrote.
    pub(crate) async fn execute(
        &mut self,
        sql: &str,
        params: &[Value],
        visit: Visit<'_>,
    ) -> Result<(Vec<Column>, u64)> {
        match &mut self.0 {
            Driver::Sqlite(driver) => driver.execute(sql, params, visit).await.map_err(reworded),
            Driver::Postgres(driver) => driver.execute(sql, params, visit).await,
            Driver::Mysql(driver) => driver.execute(sql, params, visit).await,
        }
    }

    pub(crate) async fn is_in_transaction(&mut self) -> Result<bool> {
        match &mut self.0 {
            Driver::Sqlite(driver) => Ok(driver.is_in_transaction()),
            Driver::Mysql(driver) => driver.is_in_transaction().await,
            // The two times are the same only in a transaction's first statement.
            Driver::Postgres(_) => {
                let began_earlier = self.run("SELECT transaction_timestamp() <> statement_timestamp()", &[]).await?;
                Ok(began_earlier.value() == Some(&Cell::Bool(true)))
            }
        }
    }

    /// After a rollback: whether writes stayed, as those to a MyISAM table do.
    pub(crate) fn has_kept_writes(&self) -> bool {
        matches!(&self.0, Driver::Mysql(driver) if driver.has_warned())
    }

    pub(crate) async fn abort(self) {
        self.0.abort().await;
    }
}

/// The authorizer of a SQLite connection that writes refuses nothing but other files.
pub(super) fn reworded(error: ToolError) -> ToolError {
    if error.message != failure::not_a_query().message {
        return error;
    }
    ToolError::denied("The statement would open another file. Reach another database with db_connect.")
}

impl Engine {
    pub(crate) fn begin_sql(self) -> &'static str {
        // SQLite waits for the app's lock only in a transaction that has not read yet.
        if self == Self::Sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }
    }

    /// An INSERT up to its rows, which may set identity columns.
    pub(crate) fn insert_sql<'a>(self, table: &Table, columns: impl Iterator<Item = &'a str>) -> String {
        let columns: Vec<_> = columns.map(|name| self.quote(name)).collect();
        let overriding = if self == Self::Postgres { " OVERRIDING SYSTEM VALUE" } else { "" };
        format!("INSERT INTO {} ({}){overriding} VALUES ", table.sql(), columns.join(", "))
    }

    pub(crate) fn insert_defaults_sql(self, table: &Table) -> String {
        format!("INSERT INTO {} {}", table.sql(), if self == Self::Mysql { "VALUES ()" } else { "DEFAULT VALUES" })
    }

    pub(crate) fn has_returning(self) -> bool {
        self != Self::Mysql
    }

    /// Without RETURNING: what the last INSERT's counter gave.
    pub(crate) const LAST_KEY: &str = "LAST_INSERT_ID()";

    /// SQL for a value that is written as `db_query` shows it.
    pub(crate) fn value_sql(self, field: &Field, value: &Value, params: &mut Vec<Value>) -> String {
        let of = field.base_type();
        let is_binary = self != Self::Postgres && (of.contains("blob") || of.contains("binary"));
        if let Some(bytes) = value.as_str().filter(|_| is_binary).and_then(|text| unhex(text.strip_prefix("\\x")?)) {
            return format!("x'{}'", hex(&bytes));
        }
        params.push(match (self, value) {
            (Self::Postgres, Value::Array(_)) if field.r#type.ends_with("[]") => array(value).into(),
            // MariaDB takes no offset, and the session is in UTC.
            (Self::Mysql, Value::String(text)) if of == "datetime" || of == "timestamp" => {
                ["Z", "+00", "+00:00"].iter().find_map(|utc| text.strip_suffix(utc)).unwrap_or(text).into()
            }
            _ => value.clone(),
        });
        self.placeholder(params.len())
    }

    /// Moves a PostgreSQL sequence past the keys that were given, as the other engines do with their counters.
    pub(crate) fn catch_up_sql(self, table: &Table, field: &Field) -> Option<String> {
        let (sequence, column) = (field.sequence.as_ref()?, self.quote(&field.name));
        Some(format!(
            "SELECT setval({}, max({column})) FROM {} HAVING max({column}) >= (SELECT last_value FROM {sequence})",
            postgres_value::literal(sequence),
            table.sql()
        ))
    }
}

/// A JSON list as a PostgreSQL array.
fn array(value: &Value) -> String {
    match (value, postgres_value::text(value)) {
        (Value::Array(items), _) => format!("{{{}}}", items.iter().map(array).collect::<Vec<_>>().join(",")),
        (_, Some(text)) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        (_, None) => "NULL".to_owned(),
    }
}
