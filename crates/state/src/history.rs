//! Past runs of missions.

use config::Root;
use protocol::Result;
use std::collections::HashMap;

const RUNS_KEPT: u32 = 100;

pub struct Run {
    /// The mission's file and variant.
    pub key: (String, String),
    pub status: String,
    pub started_at_ms: i64,
    pub duration_ms: i64,
    pub attempts: u32,
}

/// How long each mission took when it last passed, by file and variant.
pub fn durations(root: &Root) -> HashMap<(String, String), u64> {
    crate::read(root, |connection| {
        let mut last = connection.prepare(
            "SELECT file, variant, duration_ms, max(id) FROM mission_runs WHERE status = 'passed' GROUP BY 1, 2",
        )?;
        last.query_map([], |row| Ok(((row.get(0)?, row.get(1)?), row.get::<_, i64>(2)?.cast_unsigned())))?.collect()
    })
}

pub fn remember(root: &Root, runs: &[Run]) -> Result<()> {
    let add = "INSERT INTO mission_runs (file, variant, status, started_at_ms, duration_ms, attempts) VALUES (?, ?, ?, ?, ?, ?)";
    let trim = "DELETE FROM mission_runs WHERE id IN (SELECT id FROM mission_runs WHERE file = ? AND variant = ? ORDER BY id DESC LIMIT -1 OFFSET ?)";
    let written = crate::write(root, |transaction| {
        runs.iter().try_for_each(|Run { key: (file, variant), status, started_at_ms, duration_ms, attempts }| {
            transaction.execute(add, (file, variant, status, started_at_ms, duration_ms, attempts))?;
            transaction.execute(trim, (file, variant, RUNS_KEPT)).map(drop)
        })
    });
    written.map_err(|error| error.at("This run is not in the history"))
}
