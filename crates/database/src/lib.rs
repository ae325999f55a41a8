//! Tools that read and check the app's database: SQLite, PostgreSQL, MySQL or MariaDB.
//!
//! Only `engine` knows a driver or a dialect. This crate knows no browser and no mission.

mod address;
mod catalog;
mod cell;
mod condition;
mod diff;
mod engine;
mod equality;
mod holding;
mod layout;
mod mark;
mod moment;
mod names;
mod number;
mod pool;
mod query;
mod role;
mod shown;
mod verify;
mod watch;

pub use address::{Address, Host, Server, Tls, TlsMode};
pub use cell::{Cell, Column, Kind, Rows};
pub use engine::{Connection, Engine};
pub use holding::{Holding, best_holding, rows_holding};
pub use layout::{Layout, layouts};
pub use mark::{await_mark, begin_mark, forget_mark};
pub use names::names_column;
pub use role::Role;
pub use watch::{Changes, RowChange, State, Transition, Watch};

use config::Settings;
use tool::{Result, Toolbox};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<query::DbQuery>().add::<verify::VerifyDatabase>().add::<diff::DbDiff>();
}

/// Whether `DATABASE_URL` is well formed, if it is set. Connects to nothing.
pub fn check_url(settings: &Settings) -> Result<()> {
    settings.database_url.as_ref().map_or(Ok(()), |_| Address::configured(settings).map(drop))
}

/// Connects, and says to what: "PostgreSQL 15.18, database shop".
pub async fn probe(settings: &Settings) -> Result<String> {
    let mut reader = pool::Reader::new(settings, Default::default())?;
    let version = tokio::time::timeout(std::time::Duration::from_secs(8), reader.rows(reader.engine().version_sql()));
    let version = version.await.map_err(|_| {
        tool::ToolError::unreachable("The database does not answer a query. Check whether a program has it locked.")
    })??;
    Ok(format!("{}, {}", version.value().unwrap_or(&Cell::Null), reader.address()))
}
