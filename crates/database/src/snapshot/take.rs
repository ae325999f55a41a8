//! `db_snapshot`.

use super::{Snapshot, Snapshots, TableCopy, UNNAMED, crossing};
use crate::{
    catalog::{Catalog, Table},
    engine::{Source, restoring},
    named::Database,
    shown,
    writer::Writer,
};
use config::Spool;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};
use tool::{Answer, Effect, Object, Result, ToolError, declare};

const MOST_SNAPSHOTS: usize = 8;

/// Save the rows and key counters of tables, for db_restore later in this session: in a mission's setup and teardown.
/// Keywords: database backup checkpoint dump copy state before baseline fixture remember
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Take {
    /// Default: all.
    tables: Option<Vec<String>>,
    /// To keep several. It replaces the one of that name, unless that has other tables and is yet to be restored.
    name: Option<String>,
    /// MySQL cannot switch triggers off. Let the restore fire them, though they may write to other tables.
    allow_triggers: Option<bool>,
    connection: Option<String>,
}

declare!(Take, "db_snapshot", Effect::Adjusts, listed: false, |self, cx| {
    let (database, name) = (Database::named(cx, self.connection.as_deref())?, self.name.unwrap_or(UNNAMED.to_owned()));
    let (all, key) = (cx.session.get_or_default::<Snapshots>(), (database.name.clone(), name.clone()));
    let is_lost = |copy: &TableCopy| self.tables.as_ref().is_some_and(|names| !names.iter().any(|name| copy.table.label.eq_ignore_ascii_case(name)));
    if all.0.lock().get(&key).is_some_and(|earlier| !earlier.was_used.load(std::sync::atomic::Ordering::Relaxed) && earlier.copies.iter().any(is_lost)) {
        return Err(ToolError::invalid(format!(
            "This would replace the snapshot {name:?}, which has other tables. Name all tables in one call, or give this one a name."
        )));
    }
    // Should this fail, an older snapshot must not stand in for it.
    all.0.lock().remove(&key);
    if all.0.lock().len() == MOST_SNAPSHOTS {
        return Err(ToolError::invalid(format!("This session has {MOST_SNAPSHOTS} snapshots, which is the most. Reuse a name.")));
    }
    let mut writer = Writer::open(cx, &database).await?;
    writer.script(&writer.engine().begin_snapshot_sql()).await?;
    let catalog = Catalog::read(&mut writer).await?;
    let (tables, allow_triggers) = (chosen(&catalog, self.tables)?, self.allow_triggers == Some(true));

    let (mut copies, mut spool, mut bytes) = (Vec::new(), Spool::default(), 0);
    for table in &tables {
        restoring::require_restorable(&mut writer, table, allow_triggers).await?;
        copies.push(TableCopy::take(&mut writer, table, &mut spool, &mut bytes).await?);
    }
    let (mut orphans, mut linked) = (HashMap::new(), BTreeSet::new());
    for key in crossing(&mut writer, &tables).await? {
        let is_outward = tables.iter().any(|table| key.from.is_in(table));
        linked.insert(if is_outward { &key.to } else { &key.from }.label(&catalog.0));
        orphans.insert(key.clone(), key.orphans(&mut writer).await?);
    }
    let counters = restoring::counters(&mut writer, &tables).await?;

    let sizes: Vec<_> = copies.iter().map(|copy| format!("{} ({})", copy.table.label, shown::rows(copy.contents.rows))).collect();
    let mut text = format!("Saved {}.", sizes.join(", "));
    if !linked.is_empty() {
        let linked = Vec::from_iter(linked).join(", ");
        text += &format!("\nLinked by a foreign key and not saved: {linked}. A restore fails if it would break such a link.");
    }
    let rows: Object = copies.iter().map(|copy| (copy.table.label.clone(), copy.contents.rows.into())).collect();
    all.0.lock().insert(key, Arc::new(Snapshot { was_used: false.into(), database, copies, spool, counters, orphans, allow_triggers }));
    Ok(Answer::text(text).with_data(json!({ "name": name, "tables": rows, "bytes": bytes })))
});

fn chosen(catalog: &Catalog, names: Option<Vec<String>>) -> Result<Vec<&Table>> {
    let mut tables: Vec<&Table> = match names {
        Some(names) => names.iter().map(|name| catalog.table(name)).collect::<Result<_>>()?,
        None => catalog.0.iter().filter(|table| table.is_stored).collect(),
    };
    // One order for all, so that two restores never wait for each other's locks.
    tables.sort_by_key(|table| table.sql());
    tables.dedup_by_key(|table| table.sql());
    match tables.iter().find(|table| !table.is_stored) {
        Some(view) => {
            Err(ToolError::invalid(format!("{} stores no rows of its own. Name the table that does.", view.label)))
        }
        None if tables.is_empty() => {
            Err(ToolError::invalid("There is no table to save. Name one, or run the migrations."))
        }
        None => Ok(tables),
    }
}
