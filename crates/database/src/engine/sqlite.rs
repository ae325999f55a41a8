//! SQLite. Its calls block, so each runs on a thread of its own and sends its rows back.

use super::{
    Access, Engine, Visit,
    failure::{self, Unknown},
};
use crate::{Cell, Column, Kind};
use parking_lot::Mutex;
use protocol::{Result, ToolError};
use rusqlite::{
    Batch, Connection, Error, ErrorCode, OpenFlags, Statement,
    config::DbConfig,
    fallible_iterator::FallibleIterator,
    ffi,
    hooks::{AuthAction, AuthContext, Authorization},
    limits::Limit,
    types::{Value as Bound, ValueRef},
};
use serde_json::Value;
use std::{path::Path, sync::Arc, time::Duration};
use tokio::{sync::mpsc, task::spawn_blocking};

const BATCH_BYTES: usize = 32_000;
const LONGEST_VALUE: i32 = 256 << 20;
const STEPS_BETWEEN_LOOKS: i32 = 2000;

/// Pragmas whose argument says what to describe.
const DESCRIBING: [&str; 10] = [
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "index_xinfo",
    "foreign_key_list",
    "foreign_key_check",
    "integrity_check",
    "quick_check",
];
/// Pragmas that only read when they have no argument.
const REPORTING: [&str; 9] = [
    "application_id",
    "data_version",
    "database_list",
    "encoding",
    "journal_mode",
    "page_count",
    "page_size",
    "schema_version",
    "user_version",
];

pub struct Sqlite {
    connection: Arc<Mutex<Connection>>,
    access: Access,
}

type Sender = mpsc::Sender<(Arc<[Column]>, Vec<Vec<Cell>>)>;

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    spawn_blocking(work).await.map_err(crashed)?
}

fn crashed(error: tokio::task::JoinError) -> ToolError {
    ToolError::crashed(format!("SQLite's thread ended early: {error}. Try again."))
}

impl Sqlite {
    pub async fn open(path: &Path, access: Access) -> Result<Self> {
        let path = path.to_owned();
        off_thread(move || {
            let shown = path.display();
            if access != Access::Create && !path.is_file() {
                return Err(ToolError::unreachable(format!(
                    "There is no SQLite file {shown}. Correct the path, or start the app so that it makes the file."
                )));
            }
            let connection = connect(&path, access).map_err(|error| {
                ToolError::unreachable(format!("{shown} cannot be opened: {error}. Check its folder and permissions."))
            })?;
            Ok(Self { connection: Arc::new(Mutex::new(connection)), access })
        })
        .await
    }

    /// Dropping the future closes the channel, which the thread takes as the sign to stop.
    pub async fn run(&mut self, sql: &str, params: &[Value], visit: Visit<'_>) -> Result<Vec<Column>> {
        let (connection, access, sql, params) = (self.connection.clone(), self.access, sql.to_owned(), params.to_vec());
        let (sender, mut batches) = mpsc::channel(2);
        let work = spawn_blocking(move || {
            let (mut connection, watched) = (connection.lock(), sender.downgrade());
            let is_unwanted = move || watched.upgrade().is_none_or(|sender: Sender| sender.is_closed());
            connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(is_unwanted)).map_err(explain)?;
            let result = loop {
                match step_through(&connection, access, &sql, &params, &sender) {
                    // A lock is taken before the first row, so no row is sent twice.
                    Err(Stop::Locked(_)) if access == Access::Read && !sender.is_closed() => {}
                    Err(Stop::Locked(error) | Stop::Failed(error)) => break Err(error),
                    Ok(columns) => break Ok(columns),
                }
            };
            connection.progress_handler(0, None::<fn() -> bool>).map_err(explain)?;
            result
        });
        while let Some((columns, rows)) = batches.recv().await {
            if rows.into_iter().try_for_each(|row| visit(&columns, row)).is_break() {
                return Ok(columns.to_vec());
            }
        }
        work.await.map_err(crashed)?
    }

    pub async fn run_script(&mut self, sql: &str) -> Result<()> {
        let (connection, sql) = (self.connection.clone(), sql.to_owned());
        // This goes when the future is dropped, which the thread takes as the sign to stop.
        let wanted = Arc::new(());
        let watched = Arc::downgrade(&wanted);
        off_thread(move || {
            let (mut connection, is_unwanted) = (connection.lock(), move || watched.strong_count() == 0);
            connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(is_unwanted.clone())).map_err(explain)?;
            let mut statements = Batch::new(&connection, &sql);
            while let Some(mut statement) = statements.next().map_err(explain)?.filter(|_| !is_unwanted()) {
                let mut rows = statement.raw_query();
                while rows.next().map_err(explain)?.is_some() {}
            }
            Ok(())
        })
        .await
    }

    /// Keeps a connection that writes from opening other files.
    pub fn confine(&self) -> Result<()> {
        let authorize = |context: AuthContext<'_>| match context.action {
            // A plain VACUUM attaches a temporary database, whose name is empty.
            AuthAction::Attach { filename: "" } => Authorization::Allow,
            // A file whose name is computed comes as unknown.
            AuthAction::Attach { .. } | AuthAction::Unknown { .. } => Authorization::Deny,
            AuthAction::Pragma { pragma_name, .. } if pragma_name.to_lowercase().ends_with("_directory") => {
                Authorization::Deny
            }
            _ => Authorization::Allow,
        };
        self.connection.lock().authorizer(Some(authorize)).map_err(explain)
    }

    /// As [`run`](Self::run), and counts the rows that the statement itself wrote.
    pub async fn execute(&mut self, sql: &str, params: &[Value], visit: Visit<'_>) -> Result<(Vec<Column>, u64)> {
        let before = self.connection.lock().total_changes();
        let columns = self.run(sql, params, visit).await?;
        // After a statement that writes no rows, `changes` still gives the count of an earlier one.
        let counts = self.connection.try_lock().filter(|connection| connection.total_changes() != before);
        Ok((columns, counts.map_or(0, |connection| connection.changes())))
    }

    pub fn is_in_transaction(&self) -> bool {
        !self.connection.lock().is_autocommit()
    }
}

fn connect(path: &Path, access: Access) -> rusqlite::Result<Connection> {
    let flags = match access {
        Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
        Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
        Access::Create => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
    };
    let mut connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    if access == Access::Read {
        // Short, since a wait for a lock cannot be interrupted. `run` waits again for as long as it is wanted.
        connection.busy_timeout(Duration::from_millis(20))?;
        // Otherwise a mistyped "column" is read as text, and compares unequal to everything.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE)?;
        connection.authorizer(Some(authorize))?;
    }
    Ok(connection)
}

/// Refuses what a read-only file does not: other files, transactions, temporary tables and settings.
fn authorize(context: AuthContext<'_>) -> Authorization {
    let allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => true,
        // Virtual tables prepare such statements as they open. The file's mode keeps any from running.
        AuthAction::Insert { .. } | AuthAction::Update { .. } | AuthAction::Delete { .. } => true,
        AuthAction::Pragma { pragma_name, pragma_value } => {
            let name = pragma_name.to_lowercase();
            DESCRIBING.contains(&name.as_str()) || (pragma_value.is_none() && REPORTING.contains(&name.as_str()))
        }
        _ => false,
    };
    if allowed { Authorization::Allow } else { Authorization::Deny }
}

enum Stop {
    Locked(ToolError),
    Failed(ToolError),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let is_locked = error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
        if is_locked { Self::Locked(explain(error)) } else { Self::Failed(explain(error)) }
    }
}

fn step_through(
    connection: &Connection,
    access: Access,
    sql: &str,
    params: &[Value],
    sender: &Sender,
) -> Result<Vec<Column>, Stop> {
    let mut statements = Batch::new(connection, sql);
    let mut statement = statements.next()?.ok_or_else(|| Stop::Failed(failure::no_statement()))?;
    if !matches!(statements.next(), Ok(None)) {
        return Err(Stop::Failed(failure::several_statements()));
    }
    // SQLite counts a pragma that reports the journal mode as one that may write.
    let is_pragma = sql.trim_start().get(..6).is_some_and(|word| word.eq_ignore_ascii_case("pragma"));
    let only_reads = statement.readonly() || is_pragma || statement.is_explain() != 0;
    if access == Access::Read && (statement.column_count() == 0 || !only_reads) {
        return Err(Stop::Failed(failure::not_a_query()));
    }
    bind(&mut statement, params).map_err(Stop::Failed)?;
    let column = |column: rusqlite::Column| Column { name: column.name().to_owned(), kind: kind(column.decl_type()) };
    let columns: Arc<[Column]> = statement.columns().map(column).collect();

    let (mut rows, mut batch, mut bytes) = (statement.raw_query(), Vec::new(), 0);
    while let Some(row) = rows.next()? {
        let cells = columns.iter().enumerate().map(|(at, column)| Ok(cell(row.get_ref(at)?, column.kind)));
        let cells = cells.collect::<rusqlite::Result<Vec<_>>>()?;
        bytes += cells.iter().map(Cell::size).sum::<usize>();
        batch.push(cells);
        if bytes > BATCH_BYTES {
            bytes = 0;
            if sender.blocking_send((columns.clone(), std::mem::take(&mut batch))).is_err() {
                break;
            }
        }
    }
    let _ = sender.blocking_send((columns.clone(), batch));
    Ok(columns.to_vec())
}

fn bind(statement: &mut Statement, params: &[Value]) -> Result<()> {
    // SQLite numbers `$2` by where it first appears, and people mean the second value.
    let number = |place| statement.parameter_name(place).and_then(|name| name[1..].parse().ok()).filter(|n| *n > 0);
    let numbers: Vec<usize> = (1..=statement.parameter_count()).map(|place| number(place).unwrap_or(place)).collect();
    failure::check_parameters(Engine::Sqlite, numbers.iter().copied().max().unwrap_or(0), params.len())?;
    numbers.into_iter().enumerate().try_for_each(|(at, number)| {
        let value = match &params[number - 1] {
            Value::Null => Bound::Null,
            Value::Bool(value) => Bound::Integer((*value).into()),
            Value::Number(value) => {
                value.as_i64().map_or(Bound::Real(value.as_f64().unwrap_or_default()), Bound::Integer)
            }
            Value::String(text) => Bound::Text(text.clone()),
            other => Bound::Text(other.to_string()),
        };
        statement.raw_bind_parameter(at + 1, value).map_err(explain)
    })
}

fn kind(declared: Option<&str>) -> Kind {
    let declared = declared.unwrap_or_default().to_lowercase();
    if declared.contains("date") || declared.contains("time") {
        Kind::Time
    } else if declared.contains("json") {
        Kind::Json
    } else {
        Kind::Any
    }
}

fn cell(value: ValueRef, kind: Kind) -> Cell {
    match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(value) => Cell::Integer(value),
        ValueRef::Real(value) => Cell::Float(value.to_string()),
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.to_vec()),
        ValueRef::Text(bytes) => match (String::from_utf8(bytes.to_vec()), kind) {
            (Ok(text), Kind::Time) => Cell::Time(text),
            (Ok(text), Kind::Json) => Cell::Json(text),
            (Ok(text), _) => Cell::Text(text),
            (Err(error), _) => Cell::Bytes(error.into_bytes()),
        },
    }
}

fn explain(error: Error) -> ToolError {
    let (cause, message) = match &error {
        Error::SqliteFailure(cause, _) => (cause, error.to_string()),
        Error::SqlInputError { error, msg, .. } => (error, msg.clone()),
        _ => return failure::bad_sql(Engine::Sqlite, error),
    };
    match cause.code {
        ErrorCode::AuthorizationForStatementDenied => failure::not_a_query(),
        ErrorCode::ReadOnly if cause.extended_code.get() == ffi::SQLITE_READONLY => failure::not_a_read(message),
        ErrorCode::DatabaseBusy | ErrorCode::OperationInterrupted => failure::stopped(Engine::Sqlite, message),
        ErrorCode::ReadOnly
        | ErrorCode::NotADatabase
        | ErrorCode::DatabaseCorrupt
        | ErrorCode::CannotOpen
        | ErrorCode::SystemIoFailure => ToolError::unreachable(format!(
            "SQLite cannot read the file: {message}. Check that the URL names the app's database, and its permissions."
        )),
        // SQLite has one code for all mistakes in a statement.
        _ if message.starts_with("no such table") => Unknown::Table(failure::name_in(&message)).error(message),
        _ if message.starts_with("no such column") => Unknown::Column(failure::name_in(&message)).error(message),
        _ => failure::bad_sql(Engine::Sqlite, message),
    }
}
