//! Tools that read, check, seed and restore the app's database: SQLite, PostgreSQL, MySQL, MariaDB or Redis.
//!
//! Only `engine` knows a SQL driver or a dialect. This crate knows no browser and no mission.

mod address;
mod catalog;
mod cell;
mod condition;
mod connect;
mod describe;
mod diff;
mod engine;
mod equality;
mod execute;
mod explain;
mod holding;
mod layout;
mod mark;
mod moment;
mod named;
mod names;
mod number;
mod pool;
mod query;
mod redis;
mod role;
mod seed;
mod shown;
mod snapshot;
mod structure;
mod transaction;
mod verify;
mod watch;
mod write;
mod writer;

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
    toolbox.add::<connect::Connect>().add::<connect::Disconnect>().add::<connect::Connections>();
    toolbox.add::<describe::Tables>().add::<describe::Schema>().add::<explain::Explain>();
    toolbox.add::<execute::Execute>().add::<seed::Seed>().add::<snapshot::Take>().add::<snapshot::Restore>();
    toolbox.add::<transaction::Begin>().add::<transaction::Commit>().add::<transaction::Rollback>();
    toolbox.add::<redis::Get>().add::<redis::Scan>().add::<redis::Set>().add::<redis::HashSet>().add::<redis::Delete>();
}

/// Whether `DATABASE_URL` is well formed, if it is set. Connects to nothing.
pub fn check_url(settings: &Settings) -> Result<()> {
    settings.database_url.as_ref().map_or(Ok(()), |_| Address::configured(settings).map(drop))
}

/// Connects, and says to what: "PostgreSQL 15.18, database shop".
pub async fn probe(settings: &Settings) -> Result<String> {
    pool::Reader::new(named::Database::configured(settings)?, Default::default()).probe().await
}
