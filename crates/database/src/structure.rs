//! How tables are declared: their columns, and the foreign keys between them.

use crate::{
    Cell, Engine,
    catalog::{Table, name},
    engine::Source,
};
use serde::Serialize;
use tool::Result;

pub fn is_set(cell: &Cell) -> bool {
    cell.as_integer() == Some(1)
}

fn optional(cell: &Cell) -> Option<String> {
    (*cell != Cell::Null).then(|| name(cell))
}

/// A column, as it is declared.
#[derive(Clone, Default, Serialize)]
pub struct Field {
    pub name: String,
    pub r#type: String,
    #[serde(rename = "nullable")]
    pub is_nullable: bool,
    pub default: Option<String>,
    #[serde(rename = "generated")]
    pub is_computed: bool,
    #[serde(rename = "auto_increment")]
    pub is_counted: bool,
    #[serde(skip)]
    pub sequence: Option<String>,
    #[serde(skip)]
    pub character_set: Option<String>,
}

impl Field {
    pub async fn all(source: &mut impl Source, table: &Table) -> Result<Vec<Self>> {
        let field = |row: &Vec<Cell>| {
            let [column, of, is_nullable, default, is_computed, is_counted, sequence, set] = row.as_slice() else {
                return None;
            };
            Some(Self {
                name: name(column),
                r#type: name(of),
                is_nullable: is_set(is_nullable),
                default: optional(default),
                is_computed: is_set(is_computed),
                is_counted: is_set(is_counted),
                sequence: optional(sequence),
                character_set: optional(set),
            })
        };
        Ok(source.ask(table.engine().fields_sql(), &table.params()).await?.rows.iter().filter_map(field).collect())
    }

    /// The type's first word, in lower case.
    pub fn base_type(&self) -> String {
        self.r#type.split(['(', ' ']).next().unwrap_or_default().to_lowercase()
    }
}

/// One end of a foreign key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct End {
    schema: String,
    pub table: String,
    pub columns: Vec<String>,
}

impl End {
    pub fn is_in(&self, table: &Table) -> bool {
        self.schema == table.schema && self.table == table.name
    }

    /// The table's name as users write it.
    pub fn label(&self, tables: &[Table]) -> String {
        let known = tables.iter().find(|table| self.is_in(table));
        known.map_or_else(|| format!("{}.{}", self.schema, self.table), |table| table.label.clone())
    }
}

/// A foreign key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    name: String,
    pub from: End,
    pub to: End,
    pub on_delete: String,
}

impl Reference {
    pub async fn all(source: &mut impl Source) -> Result<Vec<Self>> {
        let (mut all, sql) = (Vec::<Self>::new(), source.engine().references_sql());
        for row in source.ask(sql, &[]).await?.rows {
            let Ok([name, schema, table, column, to_schema, to_table, to_column, on_delete]) =
                <[String; 8]>::try_from(row.iter().map(name).collect::<Vec<_>>())
            else {
                continue;
            };
            match all
                .last_mut()
                .filter(|last| (&last.name, &last.from.schema, &last.from.table) == (&name, &schema, &table))
            {
                Some(last) => {
                    last.from.columns.push(column);
                    last.to.columns.push(to_column);
                }
                None => all.push(Self {
                    name,
                    from: End { schema, table, columns: vec![column] },
                    to: End { schema: to_schema, table: to_table, columns: vec![to_column] },
                    on_delete,
                }),
            }
        }
        Ok(all)
    }

    /// How many rows point to one that is not there.
    pub async fn orphans(&self, source: &mut impl Source) -> Result<u64> {
        let engine: Engine = source.engine();
        let table = |end: &End| format!("{}.{}", engine.quote(&end.schema), engine.quote(&end.table));
        let (mut points, mut finds) = (Vec::new(), Vec::new());
        for (from, to) in self.from.columns.iter().zip(&self.to.columns) {
            points.push(format!("c.{} IS NOT NULL", engine.quote(from)));
            finds.push(format!("p.{} = c.{}", engine.quote(to), engine.quote(from)));
        }
        let (from, to, points, finds) = (table(&self.from), table(&self.to), points.join(" AND "), finds.join(" AND "));
        let sql =
            format!("SELECT count(*) FROM {from} c WHERE {points} AND NOT EXISTS (SELECT 1 FROM {to} p WHERE {finds})");
        Ok(source.ask(&sql, &[]).await?.value().and_then(Cell::as_integer).unwrap_or_default().unsigned_abs())
    }
}
