//! `db_diff`.

use crate::{
    Cell,
    catalog::Table,
    mark::{self, Change, Kept, Mark, Seen, Survey},
    pool::Reader,
    shown,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use tool::{Answer, Context, Effect, Object, Overflow, Result, Tool};

const MARK_TIME: Duration = Duration::from_secs(5);
/// For each table and each kind of change.
const SHOWN_ROWS: usize = 20;

/// Show the rows that were added, changed or removed in the app's database since this session's mark.
/// Keywords: rows changed database difference before after inserted updated deleted written modified touched tables compare DB
#[derive(Deserialize, JsonSchema)]
pub struct DbDiff {
    /// Set the mark to now, and compare nothing.
    mark: Option<bool>,
    /// Compare only these. With mark: read these first.
    tables: Option<Vec<String>>,
    /// A named connection. It has a mark only once you set one.
    connection: Option<String>,
}

impl Tool for DbDiff {
    const NAME: &'static str = "db_diff";
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, cx: &mut Context) -> Result<Answer> {
        let (mut reader, names) = (Reader::named(cx, self.connection.as_deref())?, self.tables.unwrap_or_default());
        if self.mark == Some(true) {
            // Should this fail, an older mark must not stand in for it.
            mark::forget(cx, &reader.database.name);
            let mark = Arc::new(Mark::take(&mut reader, &names, MARK_TIME).await?);
            mark::replace(cx, &reader.database.name, mark.clone());
            return Ok(Answer::text(describe(&mark)));
        }
        let mark = mark::require(cx, &reader.database.name, "").await?;
        let mut tables: BTreeMap<String, TableChanges> = BTreeMap::new();
        let report =
            &mut |table: &Table, change: Change| tables.entry(table.label.clone()).or_default().add(table, change);
        let gaps = Survey { mark: &mark, report }.run(&mut reader, &names).await?;

        let mut lines: Vec<_> = tables.iter().map(|(label, changes)| changes.summary(label)).collect();
        if lines.is_empty() {
            lines.push(
                if gaps.is_empty() { "No row changed since the mark." } else { "No change was seen." }.to_owned(),
            );
        }
        lines.extend(gaps.iter().map(|gap| format!("Not fully seen: {}: {}.", gap.table.label, gap.why)));
        lines.extend(tables.iter().flat_map(|(label, changes)| changes.lines(label)));
        let unseen: Object = gaps.into_iter().map(|gap| (gap.table.label, gap.why.into())).collect();
        Ok(Answer::text(lines.join("\n"))
            .with_data(json!({ "tables": tables, "unseen": unseen }))
            .with_overflow(Overflow::text("Name fewer tables.")))
    }
}

fn describe(mark: &Mark) -> String {
    let partial = mark.tables.iter().filter_map(|(label, (_, seen))| match seen {
        Seen::Rows(_) => None,
        Seen::TopKey(_) => Some(format!("{label}: too large, so only added rows will show.")),
        Seen::Count(_) => Some(format!("{label}: too large, so only its number of rows will show.")),
        Seen::Nothing(why) => Some(format!("{label}: {why}.")),
    });
    let partial: Vec<_> = partial.collect();
    let (all, whole) = (mark.tables.len(), mark.tables.len() - partial.len());
    [format!("The mark is set, with every row of {whole} of {all} tables.")]
        .into_iter()
        .chain(partial)
        .collect::<Vec<_>>()
        .join("\n")
}

#[derive(Default, Serialize)]
struct TableChanges {
    added: Listed,
    changed: Listed,
    removed: Listed,
}

#[derive(Default, Serialize)]
struct Listed {
    count: u64,
    rows: Vec<Value>,
}

impl Listed {
    fn add(&mut self, row: impl FnOnce() -> Value) {
        self.count += 1;
        if self.rows.len() < SHOWN_ROWS {
            self.rows.push(row());
        }
    }
}

impl TableChanges {
    fn add(&mut self, table: &Table, change: Change) {
        let pick = |places: &[usize], value: &dyn Fn(usize) -> Value| -> Value {
            shown::brief(places.iter().map(|at| (table.columns[*at].name.clone(), value(*at))).collect()).into()
        };
        let now = |row: &[Cell], places: &[usize]| pick(places, &|at| row[at].to_json());
        let before = |row: &[Kept], places: &[usize]| {
            pick(places, &|at| if let Kept::Short(cell) = &row[at] { cell.to_json() } else { "(a long value)".into() })
        };
        let all: Vec<_> = (0..table.columns.len()).collect();
        match change {
            Change::Added(row) => self.added.add(|| now(row, &all)),
            Change::Changed { row, places, was } => self.changed.add(
                || json!({ "key": now(row, &table.key_places()), "from": before(was, places), "to": now(row, places) }),
            ),
            Change::Removed(was) => self.removed.add(|| before(was, &all)),
        }
    }

    fn kinds(&self) -> impl Iterator<Item = (&'static str, &Listed)> {
        let kinds = [("added", &self.added), ("changed", &self.changed), ("removed", &self.removed)];
        kinds.into_iter().filter(|(_, listed)| listed.count > 0)
    }

    fn summary(&self, label: &str) -> String {
        let counts: Vec<_> = self.kinds().map(|(kind, listed)| format!("{} {kind}", listed.count)).collect();
        format!("{label}: {}.", counts.join(", "))
    }

    fn lines(&self, label: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for (kind, listed) in self.kinds() {
            lines.extend(listed.rows.iter().map(|row| format!("{label} {kind} {row}")));
            if let left @ 1.. = listed.count - listed.rows.len() as u64 {
                lines.push(format!("{label} {kind} … and {left} more. db_query reads the rows that are there now."));
            }
        }
        lines
    }
}
