//! `db_query`.

use crate::{
    Cell, Column, Rows,
    catalog::with_suggestion,
    engine::{Query, Visit},
    pool::Reader,
    shown, transaction,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::ops::ControlFlow;
use tool::{Answer, Context, Effect, Object, Overflow, Result, Tool, clip};

const MOST_ROWS: usize = 1000;
const MOST_BYTES: usize = 4 << 20;
/// What is kept of each value of a first row that alone is past [`MOST_BYTES`].
const CUT_VALUE_BYTES: usize = 64_000;

/// Run one read-only SELECT on the app's database (DATABASE_URL).
/// Keywords: SQL table rows records look up count fetch get Postgres MySQL SQLite how many data
#[derive(Deserialize, JsonSchema)]
pub struct DbQuery {
    sql: String,
    /// For $1, $2… (PostgreSQL) or ? (SQLite, MySQL).
    #[schemars(with = "Option<Vec<input::Scalar>>")]
    params: Option<Vec<Value>>,
    connection: Option<String>,
}

impl Tool for DbQuery {
    const NAME: &'static str = "db_query";
    const EFFECT: Effect = Effect::Reads;
    const LISTED: bool = true;

    async fn run(self, cx: &mut Context) -> Result<Answer> {
        let mut reader = Reader::named(cx, self.connection.as_deref())?;
        let mut page = Page::default();
        let keep: Visit = &mut |_, row| page.add(row);
        let columns = match reader.read(Query::users(&self.sql, &self.params.unwrap_or_default()), keep).await {
            Ok(columns) => columns,
            Err(error) => return Err(with_suggestion(error, &self.sql, &mut reader).await),
        };
        let note = if transaction::is_open(cx, &reader.database.name) {
            " What the open transaction wrote is not seen here: read it with db_execute."
        } else {
            ""
        };
        Ok(page.answer(columns, note))
    }
}

/// The start of a result.
#[derive(Default)]
pub struct Page {
    pub rows: Vec<Vec<Cell>>,
    bytes: usize,
    pub has_more: bool,
    has_cut_values: bool,
}

impl Page {
    /// `note` follows the first line.
    pub fn answer(self, columns: Vec<Column>, note: &str) -> Answer {
        let summary = self.summary() + note;
        let result = Rows { columns, rows: self.rows };
        let objects = result.objects();
        let lines = objects.iter().map(|row| Value::from(row.clone()).to_string());
        let mut text = [summary].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
        if objects.is_empty() {
            let names: Vec<_> = result.columns.iter().map(|column| column.name.as_str()).collect();
            text = format!("{text} Columns: {}.", names.join(", "));
        }

        let mut data: Object = objects.first().cloned().unwrap_or_default();
        // A check of a part of the rows would pass for all of them.
        if self.has_more || self.has_cut_values {
            data.entry("truncated").or_insert(true.into());
        } else {
            data.entry("count").or_insert(objects.len().into());
            data.entry("rows").or_insert(objects.into());
        }
        let overflow = Overflow::text("Select fewer columns, or use WHERE, LIMIT and OFFSET.");
        Answer::text(text).with_data(data.into()).with_overflow(overflow)
    }

    pub fn add(&mut self, mut row: Vec<Cell>) -> ControlFlow<()> {
        self.bytes += row.iter().map(Cell::size).sum::<usize>();
        if self.rows.len() == MOST_ROWS || (self.bytes > MOST_BYTES && !self.rows.is_empty()) {
            self.has_more = true;
            return ControlFlow::Break(());
        }
        for cell in row.iter_mut().filter(|cell| self.bytes > MOST_BYTES && cell.size() > CUT_VALUE_BYTES) {
            if let Cell::Bytes(bytes) = cell {
                bytes.truncate(CUT_VALUE_BYTES);
            }
            *cell = Cell::Text(clip(&cell.to_string(), CUT_VALUE_BYTES));
            self.has_cut_values = true;
        }
        self.rows.push(row);
        ControlFlow::Continue(())
    }

    fn summary(&self) -> String {
        let (count, rows) = (self.rows.len(), shown::rows(self.rows.len() as u64));
        let mut summary = if self.has_more {
            format!("The first {rows}; more were left out. For the next, use ORDER BY with LIMIT and OFFSET {count}.")
        } else {
            format!("{rows}.")
        };
        if self.has_cut_values {
            summary.push_str(" Values that end in … were cut at 64 KB. Read them in parts with substr().");
        }
        summary
    }
}
