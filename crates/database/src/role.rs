//! Tells an app's own tables from those in which it keeps its books.

use crate::names::{has_word, plain};

/// What a table's name says it is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    App,
    /// Bookkeeping in most apps, and the very subject of some.
    Doubtful,
    Bookkeeping,
}

impl Role {
    pub fn of(label: &str) -> Self {
        const PARTS: [&str; 6] = ["audit", "histor", "logentry", "changelog", "outbox", "telescope"];
        const WORDS: [&str; 6] = ["log", "session", "version", "revision", "cache", "fts"];
        const DOUBTFUL: [&str; 13] = [
            "event",
            "job",
            "queue",
            "activity",
            "activitie",
            "notification",
            "search",
            "token",
            "visit",
            "view",
            "metric",
            "analytic",
            "attempt",
        ];
        let has = |names: &[&str]| has_word(label, names);
        if has(&WORDS) || PARTS.iter().any(|part| plain(label).contains(part)) {
            Self::Bookkeeping
        } else if has(&DOUBTFUL) {
            Self::Doubtful
        } else {
            Self::App
        }
    }
}
