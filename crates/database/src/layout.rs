//! The schema, for those who work out checks before anything has run.

use crate::{Column, catalog::Catalog, named::Database, pool::Reader};
use config::Settings;
use std::time::Duration;
use tool::{Result, ToolError};

const READ_WITHIN: Duration = Duration::from_secs(30);

/// A table's columns.
pub struct Layout {
    pub name: String,
    pub columns: Vec<Column>,
    /// Those under any unique index.
    pub unique: Vec<String>,
}

/// Of each table that the account may read.
pub async fn layouts(settings: &Settings) -> Result<Vec<Layout>> {
    let mut reader = Reader::new(Database::configured(settings)?, Default::default());
    let read = async {
        let mut layouts = Vec::new();
        for table in Catalog::read(&mut reader).await?.0.iter().filter(|table| table.is_stored) {
            let table = table.described(&mut reader).await;
            layouts.extend(table.map(|table| Layout {
                name: table.label,
                columns: table.columns,
                unique: table.unique,
            }));
        }
        Ok(layouts)
    };
    let late =
        |_| ToolError::unreachable("The database does not list its tables. Check whether a program has it locked.");
    tokio::time::timeout(READ_WITHIN, read).await.map_err(late)?
}
