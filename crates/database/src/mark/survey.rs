//! Walks the database and reports each row that differs from the mark, and each place where that cannot be seen.

use super::{Comparison, Kept, Mark, Novelty, Seen, take::unreadable};
use crate::{
    Cell,
    catalog::{Catalog, Table},
    engine::{Query, Visit},
    pool::Reader,
    shown,
};
use std::{ops::ControlFlow, time::Duration};
use tokio::time::{Instant, timeout_at};
use tool::{ErrorKind, Result, ToolError};

const TIME: Duration = Duration::from_secs(5);
const NO_TIME: &str = "there was no time to read all of it";

pub enum Change<'a> {
    Added(&'a [Cell]),
    Changed { row: &'a [Cell], places: &'a [usize], was: &'a [Kept] },
    Removed(&'a [Kept]),
}

/// A table in which changes may have been missed.
pub struct Gap {
    /// Without columns, if it could not be read.
    pub table: Table,
    pub why: String,
    /// How many rows it gained, where only that is known.
    pub growth: u64,
    /// Whether each row above its highest key at the mark was seen.
    pub shows_added: bool,
}

impl Gap {
    fn new(table: Table, why: String) -> Self {
        Self { table, why, growth: 0, shows_added: false }
    }
}

pub struct Survey<'a> {
    pub mark: &'a Mark,
    pub report: &'a mut (dyn FnMut(&Table, Change) + Send),
}

impl Survey<'_> {
    /// Covers the tables with these names, or all if there are none.
    pub async fn run(self, reader: &mut Reader, names: &[String]) -> Result<Vec<Gap>> {
        self.run_within(TIME, reader, names, |_| true).await
    }

    /// As [`run`](Self::run), but in `time`, and with no word of the tables that are not `wanted`.
    pub async fn run_within(
        mut self,
        time: Duration,
        reader: &mut Reader,
        names: &[String],
        wanted: impl Fn(&Table) -> bool,
    ) -> Result<Vec<Gap>> {
        let until = Instant::now() + time;
        let catalog = timeout_at(until, Catalog::read(reader)).await.map_err(|_| {
            ToolError::new(
                ErrorKind::Timeout,
                "The database did not list its tables in time. It may be locked. Try again.",
            )
        })??;
        let mut gaps = Vec::new();
        let mut tables: Vec<_> = names.iter().map(|name| catalog.table(name)).collect::<Result<_>>()?;
        if names.is_empty() {
            tables.extend(catalog.0.iter().filter(|table| table.is_stored));
            for (was, _) in self.mark.tables.values().filter(|(was, _)| tables.iter().all(|now| now.label != was.label))
            {
                gaps.push(Gap::new(was.with_columns(Vec::new()), "it was dropped".to_owned()));
            }
        }
        tables.retain(|table| wanted(table));
        tables.sort_by_key(|table| &table.label);
        tables.dedup_by_key(|table| &table.label);
        for table in tables {
            let (now, gap) = (Instant::now(), |why| Some(Gap::new(table.clone(), why)));
            if now >= until {
                gaps.extend(gap(NO_TIME.to_owned()));
                continue;
            }
            // One locked table must not take the time of all.
            gaps.extend(match timeout_at(until.min(now + time * 2 / 5), self.table(reader, table)).await {
                Ok(Ok(gap)) => gap,
                Ok(Err(error)) if error.kind == ErrorKind::Unreachable => return Err(error),
                Ok(Err(error)) => gap(unreadable(&error)),
                Err(_) => gap(NO_TIME.to_owned()),
            });
        }
        Ok(gaps)
    }

    async fn table(&mut self, reader: &mut Reader, table: &Table) -> Result<Option<Gap>> {
        let table = table.described(reader).await?;
        let mut comparison = match Comparison::new(self.mark, &table, (0..table.columns.len()).collect()) {
            Ok(comparison) => comparison,
            Err(why) => {
                let Some((_, Seen::Count(before))) = self.mark.tables.get(&table.label) else {
                    return Ok(Some(Gap::new(table, why)));
                };
                let now = table.count(reader).await?;
                let why = format!("{why}; it had {} and has {now}", shown::rows(*before));
                return Ok(Some(Gap { growth: now.saturating_sub(*before), ..Gap::new(table, why) }));
            }
        };
        let above = comparison.top_key.zip(table.key.first());
        let filter = above.map(|(top, key)| format!("WHERE {} > {top}", table.engine().quote(key)));
        let sql = format!("{} {} {}", table.select(), filter.as_deref().unwrap_or_default(), table.order(None));
        let judge: Visit = &mut |_, row| {
            match comparison.judge(&row) {
                Novelty::New => (self.report)(&table, Change::Added(&row)),
                Novelty::Changed(places, was) => {
                    (self.report)(&table, Change::Changed { row: &row, places: &places, was })
                }
                Novelty::Same | Novelty::Unknown => {}
            }
            ControlFlow::Continue(())
        };
        reader.read(Query::ours(&sql, &[]), judge).await?;
        comparison.removed().for_each(|was| (self.report)(&table, Change::Removed(was)));
        let why = "it is too large for the mark, so only rows added above its highest key show";
        Ok(filter.map(|_| Gap { shows_added: true, ..Gap::new(table, why.to_owned()) }))
    }
}
