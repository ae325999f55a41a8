//! The database's tables and columns, and the ones that a user's names mean.

use crate::{
    Cell, Column, Engine,
    engine::{Source, Unknown},
    names::{fit, plain},
    pool::Reader,
    structure::is_set,
};
use input::suggestion;
use std::collections::HashMap;
use tool::{Result, ToolError};

/// A table or a view.
#[derive(Clone, Debug)]
pub struct Table {
    /// As users write it: with its schema only where the name alone does not find it.
    pub label: String,
    pub schema: String,
    pub name: String,
    engine: Engine,
    /// False for views and partitions, whose rows are another table's.
    pub is_stored: bool,
    /// The primary key's columns.
    pub key: Vec<String>,
    /// The columns under any unique index.
    pub unique: Vec<String>,
    /// Empty until [`described`](Self::described).
    pub columns: Vec<Column>,
}

pub struct Catalog(pub Vec<Table>);

impl Catalog {
    pub async fn read(reader: &mut impl Source) -> Result<Self> {
        let engine = reader.engine();
        let mut indexed: HashMap<_, Vec<_>> = HashMap::new();
        for row in reader.ask(engine.unique_columns_sql(), &[]).await?.rows {
            if let [schema, table, column, is_key] = row.as_slice() {
                indexed.entry((name(schema), name(table))).or_default().push((name(column), is_set(is_key)));
            }
        }
        let table = |row: &Vec<Cell>| {
            let [schema, table, is_visible, is_stored] = row.as_slice() else { return None };
            let (schema, name) = (name(schema), name(table));
            let indexed = indexed.remove(&(schema.clone(), name.clone())).unwrap_or_default();
            Some(Table {
                label: if is_set(is_visible) { name.clone() } else { format!("{schema}.{name}") },
                is_stored: is_set(is_stored),
                key: indexed.iter().filter(|(_, is_key)| *is_key).map(|(column, _)| column.clone()).collect(),
                unique: indexed.into_iter().map(|(column, _)| column).collect(),
                columns: Vec::new(),
                schema,
                name,
                engine,
            })
        };
        Ok(Self(reader.ask(engine.tables_sql(), &[]).await?.rows.iter().filter_map(table).collect()))
    }

    /// The table with this name, or with this name in another letter case if there is only one.
    pub fn find(&self, typed: &str) -> Result<Option<&Table>> {
        let named = |same: &dyn Fn(&str) -> bool| -> Vec<&Table> {
            let is_named = |table: &&Table| same(&table.label) || same(&format!("{}.{}", table.schema, table.name));
            self.0.iter().filter(is_named).collect()
        };
        let mut found = named(&|name| name == typed);
        if found.is_empty() {
            found = named(&|name| name.to_lowercase() == typed.to_lowercase());
        }
        match found.as_slice() {
            [first, second, ..] => Err(ambiguous(typed, &first.label, &second.label)),
            found => Ok(found.first().copied()),
        }
    }

    pub fn table(&self, typed: &str) -> Result<&Table> {
        let missing = || ToolError::invalid(format!("There is no table {typed:?}. {}", self.suggest_table(typed)));
        self.find(typed)?.ok_or_else(missing)
    }

    fn suggest_table(&self, typed: &str) -> String {
        match self.0.iter().find(|table| plain(&table.name) == plain(typed)) {
            Some(table) => format!("Did you mean {:?}?", table.label),
            None if self.0.is_empty() => {
                "The database has no tables. Check DATABASE_URL, or run the migrations.".into()
            }
            None => suggestion(typed, self.0.iter().map(|table| table.label.as_str())),
        }
    }
}

/// MySQL gives some of its catalog's names as bytes.
pub fn name(cell: &Cell) -> String {
    match cell {
        Cell::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        other => other.to_string(),
    }
}

fn ambiguous(typed: &str, first: &str, second: &str) -> ToolError {
    ToolError::invalid(format!("{typed:?} can mean {first:?} or {second:?}. Write one of them exactly."))
}

impl Table {
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// The parameters of a query about it in the database's own catalog.
    pub fn params(&self) -> [serde_json::Value; 2] {
        [self.schema.as_str().into(), self.name.as_str().into()]
    }

    /// Its name in SQL.
    pub fn sql(&self) -> String {
        format!("{}.{}", self.engine.quote(&self.schema), self.engine.quote(&self.name))
    }

    /// Its name in SQL, with its schema only where the name alone does not find it.
    pub fn portable_sql(&self) -> String {
        if self.label == self.name { self.engine.quote(&self.name) } else { self.sql() }
    }

    pub async fn described(&self, reader: &mut impl Source) -> Result<Self> {
        Ok(self.with_columns(reader.ask(&format!("SELECT * FROM {} LIMIT 0", self.sql()), &[]).await?.columns))
    }

    pub fn with_columns(&self, columns: Vec<Column>) -> Self {
        let mut table = Self { columns, ..self.clone() };
        // `*` leaves out MySQL's invisible columns, and part of a key identifies no row.
        if table.key_places().len() < table.key.len() {
            table.key.clear();
        }
        table
    }

    /// Selects its columns by name, so that each keeps its place whatever happens to the table.
    pub fn select(&self) -> String {
        let names: Vec<_> = self.columns.iter().map(|column| self.engine.quote(&column.name)).collect();
        format!("SELECT {} FROM {}", names.join(", "), self.sql())
    }

    /// An `ORDER BY` clause that sorts by `first`, then puts the highest keys, which are mostly the newest, in front.
    pub fn order(&self, first: Option<String>) -> String {
        let terms = first.into_iter().chain(self.key.iter().map(|name| self.engine.quote(name)));
        let terms: Vec<_> = terms.map(|term| format!("{term} DESC")).collect();
        if terms.is_empty() { String::new() } else { format!("ORDER BY {}", terms.join(", ")) }
    }

    pub fn key_places(&self) -> Vec<usize> {
        self.key.iter().filter_map(|name| self.columns.iter().position(|column| column.name == *name)).collect()
    }

    pub async fn count(&self, reader: &mut Reader) -> Result<u64> {
        let counted = reader.rows(&format!("SELECT count(*) FROM {}", self.sql())).await?;
        Ok(counted.value().and_then(Cell::as_integer).unwrap_or_default().unsigned_abs())
    }

    /// The place of the column that `key` names best.
    pub fn column(&self, key: &str) -> Result<usize> {
        let names = self.columns.iter().map(|column| column.name.as_str());
        let fits = names.clone().enumerate().filter_map(|(at, name)| Some((fit(key, &self.name, name)?, at)));
        let mut fits: Vec<_> = fits.collect();
        fits.sort();
        match fits.as_slice() {
            [] => Err(ToolError::invalid(format!("{} has no column {key:?}. {}", self.label, suggestion(key, names)))),
            [(best, first), (next, second), ..] if best == next => {
                Err(ambiguous(key, &self.columns[*first].name, &self.columns[*second].name))
            }
            [(_, at), ..] => Ok(*at),
        }
    }
}

/// Adds the nearest name to an error about a table or column that a user's `sql` names and the database lacks.
pub async fn with_suggestion(mut error: ToolError, sql: &str, reader: &mut impl Source) -> ToolError {
    let Some(unknown) = Unknown::of(&error) else { return error };
    error.details = None;
    if let Ok(Some(advice)) = advise(unknown, sql, reader).await {
        error.message = format!("{} {advice}", error.message);
    }
    error
}

async fn advise(unknown: Unknown, sql: &str, reader: &mut impl Source) -> Result<Option<String>> {
    const QUOTE: &str = " In SQL, a name with capitals needs double quotes.";
    let (typed, mut advice) = match unknown {
        Unknown::Parameters(_) => return Ok(None),
        Unknown::Table(typed) => {
            let advice = Catalog::read(reader).await?.suggest_table(&typed);
            (typed, advice)
        }
        Unknown::Column(typed) => {
            let (sql, mut columns) = (sql.to_lowercase(), Vec::new());
            let words: Vec<_> = sql.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            for table in Catalog::read(reader).await?.0 {
                if words.contains(&table.name.to_lowercase().as_str()) {
                    columns.extend(table.described(reader).await?.columns);
                }
            }
            if columns.is_empty() {
                return Ok(Some("Check the name, and put text in single quotes.".to_owned()));
            }
            let advice = suggestion(&typed, columns.iter().map(|column| column.name.as_str()));
            (typed, advice)
        }
    };
    if reader.engine() == Engine::Postgres && advice.to_lowercase().contains(&format!("{typed:?}")) {
        advice.push_str(if advice.contains(&format!("{typed:?}")) { "" } else { QUOTE });
    }
    Ok(Some(advice))
}
