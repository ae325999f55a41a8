//! Queries of each engine's own catalog. One about a table takes its schema and its name as parameters.

use super::Engine;

impl Engine {
    /// Gives each column's name, type, whether it may be NULL, its default, whether it is computed, whether a counter
    /// fills it, its sequence (PostgreSQL) and its character set (MySQL).
    pub(crate) fn fields_sql(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "SELECT name, type, NOT \"notnull\" AND NOT is_rowid, dflt_value, hidden > 1, is_rowid, NULL, NULL
                 FROM (SELECT *, pk AND upper(type) = 'INTEGER'
                         AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?2, ?1) WHERE origin = 'pk') AS is_rowid
                       FROM pragma_table_xinfo(?2, ?1))
                 WHERE hidden <> 1 ORDER BY cid"
            }
            Self::Postgres => {
                "SELECT a.attname, format_type(a.atttypid, a.atttypmod) || coalesce((
                          SELECT ' enum(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) || ')'
                          FROM pg_enum WHERE enumtypid = a.atttypid), ''),
                        (NOT a.attnotnull)::int, pg_get_expr(d.adbin, d.adrelid), (a.attgenerated <> '')::int,
                        (s.name IS NOT NULL)::int, s.name, NULL
                 FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum,
                      pg_get_serial_sequence(a.attrelid::regclass::text, a.attname) s(name)
                 WHERE a.attrelid = to_regclass(format('%I.%I', $1::text, $2::text))
                   AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"
            }
            Self::Mysql => {
                "SELECT column_name, column_type, is_nullable = 'YES', NULLIF(column_default, 'NULL'),
                        COALESCE(generation_expression, '') <> '', extra LIKE '%auto_increment%', NULL, character_set_name
                 FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position"
            }
        }
    }

    /// Gives each index's name, whether it is unique, and what it covers. The primary key's is left out.
    pub(crate) fn indexes_sql(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "SELECT i.name, i.\"unique\", '(' || (SELECT group_concat(coalesce(name, 'an expression'), ', ')
                        FROM pragma_index_info(i.name)) || ')' || iif(i.partial, ' of some rows', '')
                 FROM pragma_index_list(?2, ?1) i WHERE i.origin <> 'pk' ORDER BY 1"
            }
            Self::Postgres => {
                "SELECT c.relname, i.indisunique::int, substring(pg_get_indexdef(i.indexrelid) FROM ' USING \\w+ (.*)')
                 FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
                 WHERE i.indrelid = to_regclass(format('%I.%I', $1::text, $2::text)) AND NOT i.indisprimary ORDER BY 1"
            }
            Self::Mysql => {
                "SELECT index_name, MIN(non_unique) = 0,
                        CONCAT('(', GROUP_CONCAT(COALESCE(column_name, 'an expression') ORDER BY seq_in_index SEPARATOR ', '), ')')
                 FROM information_schema.statistics WHERE table_schema = ? AND table_name = ? AND index_name <> 'PRIMARY'
                 GROUP BY index_name ORDER BY 1"
            }
        }
    }

    /// Gives a row for each column of each foreign key of the database: the key's name, the schema, table and column
    /// that point, those that are pointed to, and what a delete does.
    pub(crate) fn references_sql(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "WITH t AS MATERIALIZED (SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table')
                 SELECT k.id, 'main', t.name, k.\"from\", 'main', p.name,
                        coalesce(k.\"to\", (SELECT name FROM pragma_table_info(p.name) WHERE pk = k.seq + 1)), k.on_delete
                 FROM t, pragma_foreign_key_list(t.name) k JOIN t p ON p.name = k.\"table\" COLLATE NOCASE
                 ORDER BY t.name, k.id, k.seq"
            }
            Self::Postgres => {
                "SELECT k.conname, n.nspname, c.relname, a.attname, pn.nspname, p.relname, pa.attname,
                        CASE k.confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT'
                          WHEN 'r' THEN 'RESTRICT' ELSE 'NO ACTION' END
                 FROM pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY u(own, other, place)
                 JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                 JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
                 JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = u.own
                 JOIN pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = u.other
                 WHERE k.contype = 'f' AND k.conparentid = 0 ORDER BY 2, 3, 1, u.place"
            }
            Self::Mysql => {
                "SELECT k.constraint_name, k.table_schema, k.table_name, k.column_name, k.referenced_table_schema,
                        k.referenced_table_name, k.referenced_column_name, r.delete_rule
                 FROM information_schema.key_column_usage k LEFT JOIN (
                   SELECT DISTINCT constraint_schema, constraint_name, table_name, delete_rule
                   FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()
                 ) r ON r.constraint_schema = k.table_schema AND r.table_name = k.table_name
                    AND r.constraint_name = k.constraint_name
                 WHERE k.referenced_table_name IS NOT NULL AND DATABASE() IN (k.table_schema, k.referenced_table_schema)
                 ORDER BY 2, 3, 1, k.ordinal_position"
            }
        }
    }
}
