//! Failures that were alike, and how near each group is to a tool.

use config::Root;
use protocol::{Failure, Result};
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use serde_json::json;

const PATTERNS_KEPT: u32 = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pattern {
    /// Since it was first seen, or was last reset.
    pub occurrences: u32,
    pub last_message: String,
    /// Until when a request for a tool stands. An instance that dies meanwhile holds the pattern no longer than that.
    pub requested_until_ms: i64,
    /// Why the last request gave no tool.
    pub last_error: Option<String>,
}

impl Pattern {
    /// Counts an occurrence. True if a tool is to be asked for now, in which case the request stands until `until_ms`.
    pub fn occur(&mut self, threshold: Option<u32>, now_ms: i64, until_ms: i64) -> bool {
        self.occurrences = self.occurrences.saturating_add(1);
        let is_due = threshold.is_some_and(|least| self.occurrences >= least) && self.requested_until_ms <= now_ms;
        if is_due {
            self.requested_until_ms = until_ms;
        }
        is_due
    }

    /// Takes the answer to a request. After an error the count starts again.
    pub fn settle(&mut self, error: Option<String>) {
        if error.is_some() {
            self.occurrences = 0;
        }
        (self.requested_until_ms, self.last_error) = (0, error);
    }
}

/// Changes a failure's pattern in one step, so that of several instances only one reaches the threshold.
pub fn update<T>(root: &Root, failure: &Failure, change: impl FnOnce(&mut Pattern) -> T) -> Result<T> {
    let key = json!(failure).to_string();
    crate::write(root, |transaction| {
        let find = "SELECT pattern FROM failure_patterns WHERE failure = ?";
        let stored: Option<String> = transaction.query_row(find, [&key], |row| row.get(0)).optional()?;
        let mut pattern = stored.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        let result = change(&mut pattern);
        transaction.execute(
            "REPLACE INTO failure_patterns VALUES (?, ?, ?)",
            (&key, crate::now_ms(), json!(pattern).to_string()),
        )?;
        let trim = "DELETE FROM failure_patterns WHERE rowid IN (SELECT rowid FROM failure_patterns ORDER BY last_seen_ms DESC LIMIT -1 OFFSET ?)";
        transaction.execute(trim, [PATTERNS_KEPT]).map(|_| result)
    })
}

/// Each with when it was last seen, the latest first.
pub fn all(root: &Root) -> Vec<(Failure, Pattern, i64)> {
    let rows: Vec<(String, String, i64)> = crate::read(root, |connection| {
        let mut all =
            connection.prepare("SELECT failure, pattern, last_seen_ms FROM failure_patterns ORDER BY 3 DESC")?;
        all.query_map([], |row| row.try_into())?.collect()
    });
    let parsed = |(failure, pattern, seen): &(String, String, i64)| {
        Some((serde_json::from_str(failure).ok()?, serde_json::from_str(pattern).ok()?, *seen))
    };
    rows.iter().filter_map(parsed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

        #[test]
        fn one_request_stands_at_a_time_and_none_comes_early(threshold in 1u32..4, moves in prop::collection::vec(0u8..4, 0..60)) {
            let (mut pattern, mut now, mut stands_until, mut count) = (Pattern::default(), 1, 0, 0);
            for kind in moves {
                match kind {
                    0 | 1 => {
                        count += 1;
                        let is_due = count >= threshold && stands_until <= now;
                        prop_assert_eq!(pattern.occur(Some(threshold), now, now + 10), is_due);
                        stands_until = if is_due { now + 10 } else { stands_until };
                    }
                    2 => {
                        pattern.settle(Some("no".to_owned()));
                        (count, stands_until) = (0, 0);
                    }
                    _ => now += 4,
                }
                prop_assert!(!pattern.clone().occur(None, now + 100, 0));
            }
        }
    }
}
