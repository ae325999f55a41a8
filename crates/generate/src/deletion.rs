//! The row that a delete has to take away.

use crate::{
    legs::{Row, Save},
    record::table_of,
};
use database::{Column, Layout};
use heal::Words;
use protocol::Object;

const VERBS: [&str; 3] = ["delete", "destroy", "remove"];
/// What else a button that deletes the whole record may say.
const FILLERS: [&str; 6] = ["this", "it", "yes", "confirm", "permanently", "forever"];
/// Columns by which a list calls its rows.
const NAMES: [&str; 5] = ["name", "title", "label", "subject", "username"];
/// Words of the columns by which an app marks a row as deleted, and keeps it.
const MARKS: [&str; 4] = ["deleted", "discarded", "removed", "trashed"];

/// The one column that a list would show `text` from.
fn column_showing<'t>(text: &str, table: &'t Layout) -> Option<&'t Column> {
    let names: &[&str] = if text.contains('@') { &["email"] } else { &NAMES };
    let mut found = table.columns.iter().filter(|column| names.contains(&column.name.to_lowercase().as_str()));
    found.next().filter(|_| found.next().is_none())
}

impl Save<'_> {
    pub fn deletes(&self, endpoint: &str) -> bool {
        let words = self.words(endpoint);
        VERBS.iter().any(|verb| words.has(verb))
    }

    /// `earlier` are the rows that the task has written so far.
    pub fn deleted_row(&self, tables: &[Layout], endpoint: &str, earlier: &[&Row]) -> Result<Row, String> {
        let text = self.record.text.as_deref();
        let named = table_of(endpoint, tables);
        let made =
            earlier.iter().rev().filter(|row| named.is_none_or(|table| table.name == row.table)).find_map(|row| {
                let (column, value) = row.values.iter().find(|(_, value)| text.is_some_and(|text| *value == text))?;
                Some((tables.iter().find(|table| table.name == row.table)?, (column.clone(), value.clone())))
            });
        let (table, made) = made.unzip();
        let table = named.or(table).ok_or("the request does not name one table")?;
        let (button, own) =
            (Words::of(self.button.map_or("", |button| &button.name)), Words::of_identifier(&table.name));
        if button.beyond(&own).any(|word| !VERBS.contains(&word) && !FILLERS.contains(&word)) {
            return Err(format!("the button may delete something else than a row of {}", table.name));
        }
        let is_mark = |column: &&Column| Words::of_identifier(&column.name).iter().any(|word| MARKS.contains(&word));
        if let Some(mark) = table.columns.iter().find(is_mark) {
            return Err(format!("{} may keep the row, and set {}", table.name, mark.name));
        }
        let entry = match text {
            Some(text) => made.or_else(|| Some((column_showing(text, table)?.name.clone(), text.into()))),
            None => self.record.key(&self.page.path, endpoint, table),
        };
        let entry = entry.ok_or_else(|| format!("the task does not tell which row of {} it is", table.name))?;
        Ok(Row { table: table.name.clone(), values: Object::from_iter([entry]) })
    }
}
