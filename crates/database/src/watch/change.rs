//! Rows as they were before an action and after it.

use crate::{Cell, Engine, catalog::Table, mark::Kept};
use config::is_sensitive_name;
use std::{collections::BTreeSet, sync::Arc};
use tool::Object;

#[derive(Clone, Default)]
pub struct Changes {
    pub rows: Vec<RowChange>,
    /// The tables in which changes may have been missed.
    pub unseen: BTreeSet<String>,
}

impl Changes {
    /// Adds what changed next. A row that both have goes from its first state to its last.
    pub fn append(&mut self, later: Self) {
        let known = self.rows.len();
        for row in later.rows {
            match self.rows[..known].iter_mut().find(|own| own.is_same_row(&row) && own.after == row.before) {
                Some(own) => own.after = row.after,
                None => self.rows.push(row),
            }
        }
        self.rows.retain(|row| row.before != row.after);
        self.unseen.extend(later.unseen);
    }

    /// The rows that changed in more than their timestamps.
    pub fn telling(&self) -> impl Iterator<Item = &RowChange> {
        self.rows.iter().filter(|row| !row.is_noise())
    }
}

/// A long value is there as the bytes of its digest.
#[derive(Clone)]
pub struct RowChange {
    pub(crate) table: Arc<Table>,
    pub(crate) identity: u64,
    pub(crate) before: Option<Vec<Cell>>,
    pub(crate) after: Option<Vec<Cell>>,
    /// Whether the row came while it was watched, so that each run has its own, under another key.
    pub is_made: bool,
}

impl RowChange {
    pub(crate) fn new(table: Arc<Table>, before: Option<Vec<Cell>>, after: Option<Vec<Cell>>) -> Self {
        let (cells, key) = (after.as_ref().or(before.as_ref()), table.key_places());
        let identifying = cells.into_iter().flatten().enumerate().filter(|(at, _)| key.is_empty() || key.contains(at));
        let identity = Kept::digest([(&table.label, Kept::digest(identifying))]);
        Self { table, identity, before, after, is_made: false }
    }

    pub fn table(&self) -> &str {
        &self.table.label
    }

    pub fn engine(&self) -> Engine {
        self.table.engine()
    }

    /// Its table in SQL that also runs against a database of another name.
    pub fn table_sql(&self) -> String {
        self.table.portable_sql()
    }

    pub fn is_added(&self) -> bool {
        self.before.is_none()
    }

    pub fn is_removed(&self) -> bool {
        self.after.is_none()
    }

    pub fn is_same_row(&self, other: &Self) -> bool {
        self.identity == other.identity
    }

    /// Each column with its last value, without credentials.
    fn cells(&self) -> impl Iterator<Item = (&String, &Cell)> {
        let names = self.table.columns.iter().map(|column| &column.name);
        names.zip(self.after.iter().chain(&self.before).flatten()).filter(|(name, _)| !is_sensitive_name(name))
    }

    /// Its short texts, by column.
    pub fn texts(&self) -> impl Iterator<Item = (&String, &String)> {
        self.cells().filter_map(|(name, cell)| if let Cell::Text(text) = cell { Some((name, text)) } else { None })
    }

    /// Its primary key, if it has one that a mission can hold.
    pub fn key(&self) -> Option<Object> {
        let parts =
            self.cells().filter(|(name, cell)| self.table.key.contains(name) && !matches!(cell, Cell::Bytes(_)));
        let key: Object = parts.map(|(name, cell)| (name.clone(), cell.to_json())).collect();
        (!key.is_empty() && key.len() == self.table.key.len()).then_some(key)
    }

    /// Where a row that stayed differs.
    pub(crate) fn places(&self) -> Vec<usize> {
        let pairs = self.before.iter().flatten().zip(self.after.iter().flatten());
        pairs.enumerate().filter(|(_, (was, now))| was != now).map(|(at, _)| at).collect()
    }
}
