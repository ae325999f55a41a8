//! How each engine gives its rows as exact literals, and takes them back without side effects.

use super::{Engine, Source, postgres_value::literal};
use crate::{
    Cell,
    catalog::{Table, name},
    structure::{Field, is_set},
};
use protocol::{Result, ToolError};
use std::collections::BTreeMap;

const POSTGRES: &str =
    "SET LOCAL row_security = off; SET LOCAL IntervalStyle = postgres; SET LOCAL xmloption = content;
    SET LOCAL lock_timeout = '10s'; SET CONSTRAINTS ALL IMMEDIATE";
/// The mode takes back all that a table can hold: a key of 0, a zero date, an enum's error value.
const MYSQL: &str = "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES', lock_wait_timeout = 10,
    innodb_lock_wait_timeout = 10, foreign_key_checks = 0 /*!80000 , information_schema_stats_expiry = 0 */;
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ";

impl Engine {
    /// Begins a transaction that sees all tables as of one moment.
    pub(crate) fn begin_snapshot_sql(self) -> String {
        match self {
            Self::Sqlite => "PRAGMA query_only = on; BEGIN".to_owned(),
            Self::Postgres => format!("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {POSTGRES}"),
            Self::Mysql => format!("{MYSQL}; START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"),
        }
    }

    /// Begins a transaction in which nobody else writes `tables`. In MySQL, [`literals_sql`] takes the locks.
    pub(crate) fn begin_restore_sql(self, tables: &[&Table]) -> String {
        match self {
            Self::Sqlite => "PRAGMA foreign_keys = off; BEGIN IMMEDIATE".to_owned(),
            Self::Postgres => {
                let names: Vec<_> = tables.iter().map(|table| table.sql()).collect();
                format!("BEGIN ISOLATION LEVEL READ COMMITTED; {POSTGRES}; LOCK {} IN EXCLUSIVE MODE", names.join(", "))
            }
            Self::Mysql => format!("{MYSQL}; BEGIN"),
        }
    }

    /// In MySQL, setting a counter commits.
    pub(crate) fn sets_counters_in_transaction(self) -> bool {
        self != Self::Mysql
    }

    /// An expression whose value is the column's, written as SQL.
    fn literal_of(self, field: &Field) -> String {
        let column = self.quote(&field.name);
        if self == Self::Postgres {
            return format!("format('%L', {column})");
        }
        if self == Self::Sqlite {
            // Text may hold NUL, or be no UTF-8.
            return format!(
                "iif(typeof({column}) = 'text', 'CAST(x''' || hex({column}) || ''' AS TEXT)', quote({column}))"
            );
        }
        let value = match (field.base_type().as_str(), &field.character_set) {
            ("bit" | "enum" | "set", _) => format!("CAST(CAST({column} + 0 AS UNSIGNED) AS CHAR)"),
            // A FLOAT alone is shown with six digits.
            ("float" | "double", _) => format!("QUOTE(CAST({column} + 0e0 AS CHAR))"),
            ("json", _) => format!("CONCAT('CONVERT(x''', HEX({column}), ''' USING utf8mb4)')"),
            (_, Some(set)) => format!("CONCAT('_{set} x''', HEX({column}), '''')"),
            (of, None)
                if ["blob", "binary", "geom", "point", "line", "polygon", "vector"]
                    .iter()
                    .any(|part| of.contains(part)) =>
            {
                format!("CONCAT('x''', HEX({column}), '''')")
            }
            _ => format!("QUOTE(CAST({column} AS CHAR))"),
        };
        format!("IF({column} IS NULL, 'NULL', {value})")
    }
}

/// Selects each row as literals. `from` is what [`own_rows`] gave.
pub fn literals_sql(engine: Engine, from: &str, fields: &[Field], is_restoring: bool) -> String {
    let literals: Vec<_> = fields.iter().map(|field| engine.literal_of(field)).collect();
    let lock = if is_restoring && engine == Engine::Mysql { " FOR UPDATE" } else { "" };
    format!("SELECT {} FROM {from}{lock}", literals.join(", "))
}

async fn holds(source: &mut impl Source, sql: &str, table: &Table) -> Result<bool> {
    Ok(source.ask(sql, &table.params()).await?.value().is_some_and(is_set))
}

/// The table in SQL, without those that inherit from it.
pub async fn own_rows(source: &mut impl Source, table: &Table) -> Result<String> {
    let is_plain =
        "SELECT (relkind = 'r')::int FROM pg_class WHERE oid = format('%I.%I', $1::text, $2::text)::regclass";
    let only = source.engine() == Engine::Postgres && holds(source, is_plain, table).await?;
    Ok(format!("{}{}", if only { "ONLY " } else { "" }, table.sql()))
}

/// The columns that an INSERT sets. In SQLite the hidden rowid is one: it orders the rows, and indexes of text use it.
pub async fn stored_fields(source: &mut impl Source, table: &Table) -> Result<Vec<Field>> {
    let mut fields = Field::all(source, table).await?;
    fields.retain(|field| !field.is_computed);
    let has_rowid = "SELECT NOT wr FROM pragma_table_list WHERE schema = ?1 AND name = ?2";
    if source.engine() == Engine::Sqlite
        && !fields.iter().any(|field| field.is_counted || field.name.eq_ignore_ascii_case("_rowid_"))
        && holds(source, has_rowid, table).await?
    {
        fields.push(Field { name: "_rowid_".to_owned(), ..Field::default() });
    }
    Ok(fields)
}

/// Refuses a MySQL table whose restore could stop halfway, or write to other tables.
pub async fn require_restorable(source: &mut impl Source, table: &Table, allow_triggers: bool) -> Result<()> {
    let lacks_transactions = "SELECT e.transactions <> 'YES' FROM information_schema.tables t
        JOIN information_schema.engines e USING (engine) WHERE t.table_schema = ? AND t.table_name = ?";
    let has_triggers = "SELECT count(*) > 0 FROM information_schema.triggers
        WHERE event_object_schema = ? AND event_object_table = ? AND event_manipulation <> 'UPDATE'";
    let why = match source.engine() {
        Engine::Mysql if holds(source, lacks_transactions, table).await? => {
            "has a storage engine without transactions, so a restore could stop halfway. Leave it out, or use InnoDB"
        }
        Engine::Mysql if !allow_triggers && holds(source, has_triggers, table).await? => {
            "has triggers that a restore would fire, and MySQL cannot switch them off. Leave it out, or give \
             db_snapshot allowTriggers: true"
        }
        _ => return Ok(()),
    };
    Err(ToolError::invalid(format!("{} {why}.", table.label)))
}

/// Statements that switch off a trigger or a foreign key of `table`, each with the one that switches it on again.
/// Both run in the restore's transaction, so nobody sees the table without them.
pub async fn switches(source: &mut impl Source, table: &Table) -> Result<Vec<(String, String)>> {
    let sql = match source.engine() {
        Engine::Mysql => return Ok(Vec::new()),
        // A trigger that keeps a full-text index in step has to see the rows go and come.
        Engine::Sqlite => {
            "SELECT format('DROP TRIGGER \"%w\"', t.name), t.sql FROM sqlite_schema t
             WHERE ?1 = 'main' AND t.type = 'trigger' AND t.tbl_name = ?2 COLLATE NOCASE AND NOT EXISTS (
               SELECT 1 FROM pragma_table_list v WHERE v.type = 'virtual'
                 AND lower(t.sql) GLOB '*[^a-z0-9_]' || lower(v.name) || '[^a-z0-9_]*')
             ORDER BY t.rowid"
        }
        // A superuser has one setting for most of this, which waits for none of the app's readers.
        Engine::Postgres => {
            "WITH me AS (SELECT current_setting('is_superuser')::bool AS is_super),
                  own AS (SELECT oid FROM pg_class
                          WHERE coalesce(pg_partition_root(oid), oid) = format('%I.%I', $1::text, $2::text)::regclass)
             SELECT 'SET LOCAL session_replication_role = replica', 'SELECT' FROM me WHERE is_super
             UNION ALL
             SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
                    format('ALTER TABLE %s ENABLE %s TRIGGER %I', tgrelid::regclass,
                           CASE tgenabled WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, tgname)
             FROM pg_trigger, me WHERE tgrelid IN (TABLE own) AND NOT tgisinternal
               AND tgenabled::text IN ('A', CASE WHEN is_super THEN 'R' ELSE 'O' END)
             UNION ALL
             SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
                    format('ALTER TABLE %s ADD CONSTRAINT %2$I %3$s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
                           conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'))
             FROM pg_constraint, me WHERE NOT is_super AND contype = 'f' AND conparentid = 0
               AND (conrelid IN (TABLE own) OR confrelid IN (TABLE own))"
        }
    };
    let rows = source.ask(sql, &table.params()).await?.rows;
    Ok(rows.iter().filter_map(|row| Some((name(row.first()?), name(row.get(1)?)))).collect())
}

/// Statements that set the counters of `tables` to where they stand now.
pub async fn counters(source: &mut impl Source, tables: &[&Table]) -> Result<Vec<String>> {
    let sql = match source.engine() {
        Engine::Postgres => return sequences(source, tables).await,
        Engine::Sqlite => {
            if source.ask("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence'", &[]).await?.rows.is_empty() {
                return Ok(Vec::new());
            }
            "SELECT format('DELETE FROM sqlite_sequence WHERE name = %Q', ?2) || coalesce((
               SELECT format('; INSERT INTO sqlite_sequence VALUES (%Q, %s)', name, quote(seq))
               FROM sqlite_sequence WHERE ?1 = 'main' AND name = ?2), '')"
        }
        Engine::Mysql => {
            "SELECT CONCAT('ALTER TABLE `', REPLACE(table_name, '`', '``'), '` AUTO_INCREMENT = ', auto_increment)
             FROM information_schema.tables WHERE table_schema = ? AND table_name = ? AND auto_increment IS NOT NULL"
        }
    };
    let mut statements = Vec::new();
    for table in tables {
        statements.extend(source.ask(sql, &table.params()).await?.value().map(name));
    }
    Ok(statements)
}

/// A sequence that another table draws from too is left alone, or it would give that table's keys again.
async fn sequences(source: &mut impl Source, tables: &[&Table]) -> Result<Vec<String>> {
    const USERS: &str = "SELECT format('%I.%I', sn.nspname, s.relname), pg_has_role(s.relowner, 'USAGE')::int, n.nspname, c.relname
        FROM (SELECT objid, refobjid FROM pg_depend
              WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype IN ('a', 'i')
              UNION SELECT d.refobjid, a.adrelid FROM pg_depend d JOIN pg_attrdef a ON a.oid = d.objid
              WHERE d.classid = 'pg_attrdef'::regclass AND d.refclassid = 'pg_class'::regclass) u(used, by)
        JOIN pg_class s ON s.oid = u.used AND s.relkind = 'S' JOIN pg_namespace sn ON sn.oid = s.relnamespace
        JOIN pg_class c ON c.oid = coalesce(pg_partition_root(u.by), u.by) JOIN pg_namespace n ON n.oid = c.relnamespace";
    let mut is_ours = BTreeMap::new();
    for row in source.ask(USERS, &[]).await?.rows {
        if let [sequence, is_owned, schema, user] = row.as_slice() {
            let is_named = tables.iter().any(|table| table.schema == name(schema) && table.name == name(user));
            *is_ours.entry((name(sequence), is_set(is_owned))).or_insert(true) &= is_named;
        }
    }
    let mut statements = Vec::new();
    for ((sequence, is_owned), _) in is_ours.into_iter().filter(|(_, is_ours)| *is_ours) {
        let state = source.ask(&format!("SELECT last_value || ', ' || is_called FROM {sequence}"), &[]).await?;
        // setval alone outlasts a rollback. After RESTART, which only an owner may run, it does not.
        let restart = if is_owned { format!("ALTER SEQUENCE {sequence} RESTART; ") } else { String::new() };
        statements.push(format!(
            "{restart}SELECT setval({}, {})",
            literal(&sequence),
            state.value().unwrap_or(&Cell::Null)
        ));
    }
    Ok(statements)
}
