//! `db_tables` and `db_schema`.

use crate::{
    Cell,
    catalog::{Catalog, Table, name},
    engine::Source,
    pool::Reader,
    shown,
    structure::{End, Field, Reference, is_set},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, timeout_at};
use tool::{Answer, Effect, ErrorKind, Overflow, Result, declare};

const MOST_COUNTED: u64 = 100_000;
const COUNTING_TIME: Duration = Duration::from_secs(5);

/// List the database's tables and views, with each table's number of rows.
/// Keywords: show names overview size count SQL relations explore which exist
#[derive(Deserialize, JsonSchema)]
pub struct Tables {
    /// Only names that contain this.
    filter: Option<String>,
    connection: Option<String>,
}

declare!(Tables, "db_tables", Effect::Reads, listed: false, |self, cx| {
    let (mut reader, filter) = (Reader::named(cx, self.connection.as_deref())?, self.filter.unwrap_or_default().to_lowercase());
    let all = Catalog::read(&mut reader).await?.0;
    let (mut lines, mut data, until) = (Vec::new(), Vec::new(), Instant::now() + COUNTING_TIME);
    for table in all.iter().filter(|table| table.label.to_lowercase().contains(&filter)) {
        let count = if table.is_stored { count(&mut reader, table, until).await? } else { None };
        let size = match count {
            Some(count) if count > MOST_COUNTED => format!("more than {MOST_COUNTED} rows"),
            Some(count) => shown::rows(count),
            None if table.is_stored => "not counted".to_owned(),
            None => "a view, or rows that another table stores".to_owned(),
        };
        lines.push(format!("{}: {size}", table.label));
        let rows = count.filter(|count| *count <= MOST_COUNTED);
        data.push(json!({ "name": table.label, "stored": table.is_stored, "rows": rows }));
    }
    if lines.is_empty() {
        lines.push(if all.is_empty() { "The database has no tables.".to_owned() } else { format!("No table's name contains {filter:?}.") });
    }
    Ok(Answer::text(lines.join("\n")).with_data(json!({ "tables": data })).with_overflow(Overflow::text("Give a filter.")))
});

/// None if the time is up, or the account may not read the table.
async fn count(reader: &mut Reader, table: &Table, until: Instant) -> Result<Option<u64>> {
    if Instant::now() >= until {
        return Ok(None);
    }
    let sql = format!("SELECT count(*) FROM (SELECT 1 FROM {} LIMIT {}) s", table.sql(), MOST_COUNTED + 1);
    match timeout_at(until, reader.rows(&sql)).await {
        Ok(Ok(counted)) => Ok(counted.value().and_then(Cell::as_integer).map(i64::unsigned_abs)),
        Ok(Err(error)) if error.kind == ErrorKind::Unreachable => Err(error),
        _ => Ok(None),
    }
}

/// Describe a table: its columns with their types and defaults, its keys and indexes, and the tables that point to it.
/// Keywords: database structure definition fields DDL foreign primary constraints relations nullable SQL
#[derive(Deserialize, JsonSchema)]
pub struct Schema {
    table: String,
    connection: Option<String>,
}

declare!(Schema, "db_schema", Effect::Reads, listed: false, |self, cx| {
    let mut reader = Reader::named(cx, self.connection.as_deref())?;
    let catalog = Catalog::read(&mut reader).await?;
    let table = catalog.table(&self.table)?;
    let fields = Field::all(&mut reader, table).await?;
    let mut lines: Vec<_> = [table.label.clone()].into_iter().chain(fields.iter().map(declaration)).collect();
    if !table.key.is_empty() {
        lines.push(format!("Primary key ({})", table.key.join(", ")));
    }

    let mut indexes = Vec::new();
    for row in reader.ask(table.engine().indexes_sql(), &table.params()).await?.rows {
        if let [index, is_unique, on] = row.as_slice() {
            let (index, is_unique, on) = (name(index), is_set(is_unique), name(on));
            lines.push(format!("{} {index} on {on}", if is_unique { "Unique index" } else { "Index" }));
            indexes.push(json!({ "name": index, "unique": is_unique, "on": on }));
        }
    }

    let mut keys = Vec::new();
    let text = |end: &End| format!("{} ({})", end.label(&catalog.0), end.columns.join(", "));
    let data = |end: &End| -> Value { json!({ "table": end.label(&catalog.0), "columns": end.columns }) };
    for Reference { from, to, on_delete, .. } in Reference::all(&mut reader).await? {
        if from.is_in(table) || to.is_in(table) {
            let rule = if on_delete.is_empty() { String::new() } else { format!(", on delete {}", on_delete.to_lowercase()) };
            lines.push(format!("Foreign key {} → {}{rule}", text(&from), text(&to)));
            keys.push(json!({ "from": data(&from), "to": data(&to), "on_delete": on_delete }));
        }
    }
    let data = json!({ "table": table.label, "columns": fields, "primary_key": table.key, "indexes": indexes, "foreign_keys": keys });
    Ok(Answer::text(lines.join("\n")).with_data(data))
});

fn declaration(field: &Field) -> String {
    let null = if field.is_nullable { "" } else { ", not null" };
    let source = match &field.default {
        _ if field.is_computed => ", generated".to_owned(),
        _ if field.is_counted => ", auto-increment".to_owned(),
        Some(default) => format!(", default {default}"),
        None => String::new(),
    };
    format!("  {}: {}{null}{source}", field.name, if field.r#type.is_empty() { "any" } else { &field.r#type })
}
