//! Snapshots of tables: `db_snapshot` and `db_restore`.
//!
//! The database writes each value as a literal of its own SQL, so no type passes through ours. The rows wait in a file
//! without a name, which goes with the session.

mod copy;
mod restore;
mod take;

pub use restore::Restore;
pub use take::Take;

use crate::{catalog::Table, engine::Source, named::Database, structure::Reference};
use config::Spool;
use copy::TableCopy;
use parking_lot::Mutex;
use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, atomic::AtomicBool},
};
use tool::{Context, Result};

const UNNAMED: &str = "default";

struct Snapshot {
    database: Database,
    copies: Vec<TableCopy>,
    spool: Spool,
    counters: Vec<String>,
    /// The rows that pointed nowhere even then, as in an app that never switches SQLite's foreign keys on.
    orphans: HashMap<Reference, u64>,
    allow_triggers: bool,
    /// Whether a restore has been asked for, after which it may be replaced.
    was_used: AtomicBool,
}

/// By the connection's name and their own.
#[derive(Default)]
struct Snapshots(Mutex<BTreeMap<(String, String), Arc<Snapshot>>>);

pub fn forget(cx: &Context, connection: &str) {
    cx.session.get_or_default::<Snapshots>().0.lock().retain(|(of, _), _| of != connection);
}

/// The foreign keys with one end in `tables`. Those with both hold after a restore as they did at the snapshot.
async fn crossing(source: &mut impl Source, tables: &[&Table]) -> Result<Vec<Reference>> {
    let mut all = Reference::all(source).await?;
    all.retain(|key| {
        tables.iter().any(|table| key.from.is_in(table)) != tables.iter().any(|table| key.to.is_in(table))
    });
    Ok(all)
}
