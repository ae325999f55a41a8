//! `db_seed`.

use crate::{
    Column, Engine, Kind,
    catalog::{Catalog, Table},
    engine::{Source, Visit},
    shown,
    structure::Field,
    write::{Scope, Write},
    writer::Writer,
};
use input::Document;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::ops::ControlFlow;
use tool::{Answer, Effect, Object, Result, ToolError, declare};

const MOST_ROWS: usize = 10_000;
/// Of each table, so many rows are read back for `save_as`.
const KEPT_ROWS: usize = 100;

/// Insert rows of test data, all or none. save_as keeps them as stored, with their generated keys.
/// Keywords: database fixtures populate load fill add create records sample setup prepare table
#[derive(Deserialize, JsonSchema)]
pub struct Seed {
    table: Option<String>,
    /// With table. Each is column → value, written as db_query shows it.
    rows: Option<Vec<Object>>,
    /// Table → rows, for several tables. Put a table before those that point to it.
    #[schemars(with = "Option<std::collections::BTreeMap<String, Vec<Object>>>")]
    tables: Option<Object>,
    /// A JSON file in the form of tables.
    file: Option<String>,
    connection: Option<String>,
}

declare!(Seed, "db_seed", Effect::Acts, listed: false, grant: DbWrite, |self, cx| {
    let tables = match (self.table, self.rows, self.tables, self.file) {
        (Some(table), Some(rows), None, None) => vec![(table, rows)],
        (None, None, Some(tables), None) => in_order(tables)?,
        (None, None, None, Some(file)) => in_order(Document::read(&cx.input_file(&file)?, &file)?.decode()?)?,
        _ => return Err(ToolError::invalid("Give table and rows, or tables, or file.")),
    };
    let count: usize = tables.iter().map(|(_, rows)| rows.len()).sum();
    if !(1..=MOST_ROWS).contains(&count) {
        return Err(ToolError::invalid(format!("There are {count} rows to insert. Give 1 to {MOST_ROWS} a call.")));
    }
    let mut write = Write::begin(cx, self.connection.as_deref(), Scope::Atomic).await?;
    let (result, note) = (insert_all(&mut write.writer, &tables).await, write.note());
    let stored = write.end(cx, result).await?;

    let counts: Vec<_> = tables.iter().map(|(table, rows)| format!("{} into {table}", shown::rows(rows.len() as u64))).collect();
    let (mut lines, mut by_table) = (vec![format!("Inserted {}.{note}", counts.join(", "))], Object::new());
    let mut data = stored.iter().flatten().next().cloned().unwrap_or_default();
    data.entry("count").or_insert(count.into());
    data.entry("rows").or_insert(stored.concat().into());
    for ((table, _), rows) in tables.iter().zip(stored) {
        lines.extend(rows.iter().take(5).map(|row| format!("{table} {}", Value::from(shown::brief(row.clone())))));
        by_table.insert(table.clone(), rows.into());
    }
    data.entry("tables").or_insert(by_table.into());
    Ok(Answer::text(lines.join("\n")).with_data(data.into()))
});

fn in_order(tables: Object) -> Result<Vec<(String, Vec<Object>)>> {
    let entry = |(table, rows): (String, Value)| match serde_json::from_value(rows) {
        Ok(rows) => Ok((table, rows)),
        Err(_) => Err(ToolError::invalid(format!("{table:?} holds no list of rows. Write [{{\"column\": value}}]."))),
    };
    tables.into_iter().map(entry).collect()
}

/// Gives the first rows of each table as they are stored.
async fn insert_all(writer: &mut Writer, tables: &[(String, Vec<Object>)]) -> Result<Vec<Vec<Object>>> {
    let (catalog, mut stored) = (Catalog::read(writer).await?, Vec::new());
    for (name, rows) in tables {
        let table = catalog.table(name)?;
        let fields = Field::all(writer, table).await?;
        let columns = fields.iter().map(|field| Column { name: field.name.clone(), kind: Kind::Other });
        let (table, mut kept) = (table.with_columns(columns.collect()), Vec::new());
        for (index, row) in rows.iter().enumerate() {
            let inserted = insert(writer, &table, &fields, row, index < KEPT_ROWS).await;
            let place = || format!("Row {} of {} failed, and with it the whole call", index + 1, table.label);
            kept.extend(inserted.map_err(|error| ToolError::new(error.kind, error.message).at(place()))?);
        }
        stored.push(kept);
    }
    Ok(stored)
}

async fn insert(
    writer: &mut Writer,
    table: &Table,
    fields: &[Field],
    row: &Object,
    is_kept: bool,
) -> Result<Option<Object>> {
    let (engine, mut given, mut params) = (table.engine(), Vec::<(&Field, &Value)>::new(), Vec::new());
    for (key, value) in row {
        let field = &fields[table.column(key)?];
        if given.iter().any(|(other, _)| other.name == field.name) {
            return Err(ToolError::invalid(format!("Two keys name the column {:?}. Keep one.", field.name)));
        }
        given.push((field, value));
    }
    let mut sql = engine.insert_defaults_sql(table);
    if !given.is_empty() {
        let values: Vec<_> = given.iter().map(|(field, value)| engine.value_sql(field, value, &mut params)).collect();
        let start = engine.insert_sql(table, given.iter().map(|(field, _)| field.name.as_str()));
        sql = format!("{start}({})", values.join(", "));
    }
    if is_kept && engine.has_returning() {
        sql.push_str(" RETURNING *");
    }

    let mut stored = None;
    let keep: Visit = &mut |columns, row| {
        stored = Some(shown::object(columns, &row));
        ControlFlow::Continue(())
    };
    if writer.execute(&sql, &params, keep).await?.1 == 0 && table.is_stored {
        return Err(ToolError::invalid("A trigger or a conflict clause left the row out. Change its values."));
    }
    for sql in given.iter().filter_map(|(field, _)| engine.catch_up_sql(table, field)).collect::<Vec<_>>() {
        writer.script(&sql).await?;
    }
    if !is_kept || stored.is_some() {
        return Ok(stored);
    }
    if let Some((sql, params)) = by_key(table, fields, &given) {
        stored = writer.ask(&sql, &params).await?.objects().pop();
    }
    Ok(stored.or_else(|| Some(given.iter().map(|(field, value)| (field.name.clone(), (*value).clone())).collect())))
}

/// Selects the row that was just inserted, if its key is known.
fn by_key(table: &Table, fields: &[Field], given: &[(&Field, &Value)]) -> Option<(String, Vec<Value>)> {
    let (engine, mut params, mut terms) = (table.engine(), Vec::new(), Vec::new());
    for field in table.key_places().into_iter().map(|place| &fields[place]) {
        let value = match given.iter().find(|(other, value)| other.name == field.name && !value.is_null()) {
            Some((_, value)) => engine.value_sql(field, value, &mut params),
            None if field.is_counted => Engine::LAST_KEY.to_owned(),
            None => return None,
        };
        terms.push(format!("{} = {value}", engine.quote(&field.name)));
    }
    (!terms.is_empty()).then(|| (format!("{} WHERE {}", table.select(), terms.join(" AND ")), params))
}
