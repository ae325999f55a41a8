//! How each script has done since its source last changed.

use config::Root;
use protocol::Result;
use rusqlite::Row;
use std::collections::HashMap;

#[derive(Clone, Default)]
pub struct Record {
    /// Of the source that it is about.
    pub digest: String,
    pub calls: u32,
    pub successes: u32,
    pub failures_in_a_row: u32,
}

fn record_in(row: &Row) -> rusqlite::Result<Record> {
    Ok(Record { digest: row.get(1)?, calls: row.get(2)?, successes: row.get(3)?, failures_in_a_row: row.get(4)? })
}

pub fn all(root: &Root) -> HashMap<String, Record> {
    crate::read(root, |connection| {
        connection
            .prepare("SELECT * FROM tool_records")?
            .query_map([], |row| Ok((row.get(0)?, record_in(row)?)))?
            .collect()
    })
}

/// Counts a call, and gives the record as it now stands.
pub fn count(root: &Root, name: &str, digest: &str, succeeded: bool) -> Result<Record> {
    crate::write(root, |transaction| {
        transaction.execute("DELETE FROM tool_records WHERE name = ? AND digest <> ?", (name, digest))?;
        let count =
            "INSERT INTO tool_records VALUES (?1, ?2, 1, ?3, 1 - ?3) ON CONFLICT DO UPDATE SET calls = calls + 1,
            successes = successes + ?3, failures_in_a_row = (failures_in_a_row + 1) * (1 - ?3) RETURNING *";
        transaction.query_row(count, (name, digest, succeeded), record_in)
    })
}

pub fn forget(root: &Root, name: &str) -> Result<()> {
    crate::write(root, |transaction| transaction.execute("DELETE FROM tool_records WHERE name = ?", [name]).map(drop))
}
