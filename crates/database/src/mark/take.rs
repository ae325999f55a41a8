//! Takes a mark, within bounds of time and memory. Small tables go first, so that a large one costs only itself.

use crate::{
    Cell,
    catalog::{Catalog, Table},
    engine::{Query, Visit},
    pool::Reader,
};
use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::ControlFlow,
    time::Duration,
};
use tokio::time::{Instant, timeout_at};
use tool::{ErrorKind, Result, ToolError};

const SMALL_ROWS: usize = 200;
const MOST_ROWS: usize = 20_000;
const MOST_BYTES: usize = 16 << 20;
const SHORT_BYTES: usize = 240;
const NO_TIME: &str = "there was no time to read it for the mark";

/// A value as the mark holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kept {
    Short(Cell),
    Digest(u64),
}

impl Kept {
    pub fn of(cell: &Cell) -> Self {
        if cell.size() <= SHORT_BYTES { Self::Short(cell.clone()) } else { Self::Digest(Self::digest([cell])) }
    }

    /// The value, or the bytes of a long one's digest.
    pub fn into_cell(self) -> Cell {
        match self {
            Self::Short(cell) => cell,
            Self::Digest(digest) => Cell::Bytes(digest.to_be_bytes().into()),
        }
    }

    /// Holds only within one process.
    pub fn digest(values: impl IntoIterator<Item: Hash>) -> u64 {
        let mut hasher = DefaultHasher::new();
        values.into_iter().for_each(|value| value.hash(&mut hasher));
        hasher.finish()
    }

    fn size(&self) -> usize {
        if let Self::Short(cell) = self { cell.size() } else { size_of::<Self>() }
    }
}

/// What the mark knows of a table, from most to least.
pub enum Seen {
    Rows(Vec<Vec<Kept>>),
    /// The highest value of its integer key. A row above that is new.
    TopKey(i64),
    Count(u64),
    /// Why not.
    Nothing(String),
}

pub struct Mark {
    /// Every table that there was, by label.
    pub tables: BTreeMap<String, (Table, Seen)>,
}

impl Mark {
    /// The tables named in `first` get the time and the memory before the others do.
    pub async fn take(reader: &mut Reader, first: &[String], time: Duration) -> Result<Self> {
        let until = Instant::now() + time;
        let catalog = timeout_at(until, Catalog::read(reader)).await.map_err(|_| {
            let seconds = time.as_secs();
            ToolError::new(ErrorKind::Timeout, format!("It did not list its tables within {seconds} s."))
        })??;
        let first: Vec<_> = first.iter().map(|name| Ok(catalog.table(name)?.label.clone())).collect::<Result<_>>()?;
        let stored = catalog.0.into_iter().filter(|table| table.is_stored);
        let mut tables: Vec<_> = stored.map(|table| (table, Seen::Nothing(NO_TIME.to_owned()))).collect();
        tables.sort_by_key(|(table, _)| !first.contains(&table.label));

        let mut taker = Taker { reader, room: MOST_BYTES };
        let named = tables.partition_point(|(table, _)| first.contains(&table.label));
        let (named, others) = tables.split_at_mut(named);
        for group in [named, others] {
            for step in [Step::Small, Step::Count, Step::Whole] {
                if step == Step::Whole {
                    group.sort_by_key(|(_, seen)| seen.likely_rows());
                }
                for (table, seen) in group.iter_mut().take_while(|_| Instant::now() < until) {
                    // One locked table must not take the time of all.
                    let limit = if step == Step::Whole { until } else { until.min(Instant::now() + time / 3) };
                    match timeout_at(limit, taker.take(step, table, seen)).await {
                        Ok(Err(error)) if error.kind == ErrorKind::Unreachable => return Err(error),
                        Ok(Err(error)) if step == Step::Small => *seen = Seen::Nothing(unreadable(&error)),
                        _ => {}
                    }
                }
            }
        }
        Ok(Self { tables: tables.into_iter().map(|(table, seen)| (table.label.clone(), (table, seen))).collect() })
    }
}

pub fn unreadable(error: &ToolError) -> String {
    format!("it could not be read ({})", error.message.trim_end_matches('.'))
}

impl Seen {
    fn likely_rows(&self) -> u64 {
        match self {
            Self::TopKey(key) => key.unsigned_abs(),
            Self::Count(count) => *count,
            Self::Rows(_) | Self::Nothing(_) => u64::MAX,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// Reads a small table whole, and notes a larger one's top key.
    Small,
    /// Counts a larger table that has no integer key.
    Count,
    /// Reads a larger table whole, if it fits.
    Whole,
}

struct Taker<'a> {
    reader: &'a mut Reader,
    room: usize,
}

impl Taker<'_> {
    async fn take(&mut self, step: Step, table: &mut Table, seen: &mut Seen) -> Result<()> {
        match (step, &*seen) {
            (Step::Small, _) => *seen = self.rows(table, SMALL_ROWS).await?,
            (Step::Count, Seen::Nothing(_)) if !table.columns.is_empty() => {
                *seen = Seen::Count(table.count(self.reader).await?);
            }
            (Step::Whole, Seen::Count(count)) if *count > MOST_ROWS as u64 => {}
            (Step::Whole, Seen::TopKey(_) | Seen::Count(_)) => {
                if let rows @ Seen::Rows(_) = self.rows(table, MOST_ROWS).await? {
                    *seen = rows;
                }
            }
            _ => {}
        }
        Ok(())
    }

    async fn rows(&mut self, table: &mut Table, most: usize) -> Result<Seen> {
        let sql = format!("SELECT * FROM {} {} LIMIT {}", table.sql(), table.order(None), most + 1);
        let (mut rows, mut bytes, room) = (Vec::<Vec<Kept>>::new(), 0, self.room);
        let keep: Visit = &mut |_, row| {
            let row: Vec<_> = row.iter().map(Kept::of).collect();
            bytes += size_of_val(&row) + row.iter().map(Kept::size).sum::<usize>();
            rows.push(row);
            if bytes > room { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        *table = table.with_columns(self.reader.read(Query::ours(&sql, &[]), keep).await?);
        if rows.len() <= most && bytes <= room {
            self.room -= bytes;
            return Ok(Seen::Rows(rows));
        }
        Ok(match (table.key_places().as_slice(), rows.first()) {
            ([key], Some(top)) if let Kept::Short(Cell::Integer(top)) = top[*key] => Seen::TopKey(top),
            _ => Seen::Nothing(NO_TIME.to_owned()),
        })
    }
}
