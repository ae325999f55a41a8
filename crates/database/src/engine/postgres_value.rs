//! PostgreSQL's text format, both ways.

use crate::{Cell, Column, Kind, cell::unhex};
use bytes::BytesMut;
use serde_json::Value;
use std::{error::Error, iter::Peekable, str::Chars};
use tokio_postgres::{
    Statement,
    types::{self, Format, IsNull, ToSql, Type, to_sql_checked},
};

/// A parameter that is sent as text, which the server reads as whatever type its place asks for.
#[derive(Debug)]
pub struct Parameter<'a>(pub &'a Value);

impl ToSql for Parameter<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        let Some(text) = text(self.0) else { return Ok(IsNull::Yes) };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

/// `text` as a string constant that means the same under any `standard_conforming_strings`.
pub fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}

/// What follows a prepared statement's name in EXECUTE.
pub fn arguments(params: &[Value]) -> String {
    let values: Vec<_> = params.iter().map(|param| text(param).map_or("NULL".into(), |text| literal(&text))).collect();
    if values.is_empty() { String::new() } else { format!("({})", values.join(", ")) }
}

pub fn columns(statement: &Statement) -> Vec<Column> {
    let columns = statement.columns().iter();
    columns.map(|column| Column { name: column.name().to_owned(), kind: kind(column.type_()) }).collect()
}

fn kind(of: &Type) -> Kind {
    match *of {
        Type::BOOL => Kind::Bool,
        Type::INT2 | Type::INT4 | Type::INT8 | Type::NUMERIC => Kind::Exact,
        Type::FLOAT4 | Type::FLOAT8 => Kind::Float,
        Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::NAME => Kind::Text,
        Type::UUID => Kind::Uuid,
        Type::DATE | Type::TIME | Type::TIMESTAMP | Type::TIMESTAMPTZ => Kind::Time,
        Type::JSON | Type::JSONB => Kind::Json,
        _ if of.name() == "citext" || matches!(of.kind(), types::Kind::Enum(_)) => Kind::Text,
        _ => Kind::Other,
    }
}

pub fn row<'a>(statement: &Statement, texts: impl Iterator<Item = Option<&'a str>>) -> Vec<Cell> {
    let typed = statement.columns().iter().zip(texts);
    typed.map(|(column, text)| text.map_or(Cell::Null, |text| cell(text, column.type_()))).collect()
}

fn cell(text: &str, of: &Type) -> Cell {
    let special = match (of.kind(), kind(of)) {
        (types::Kind::Domain(base), _) => Some(cell(text, base)),
        // Boxes are separated by semicolons, and hold commas.
        (types::Kind::Array(item), _) if *item != Type::BOX => list(&mut text.chars().peekable(), item),
        (_, Kind::Bool) => Some(Cell::Bool(text == "t")),
        (_, Kind::Exact) if *of == Type::NUMERIC => Some(Cell::Decimal(text.to_owned())),
        (_, Kind::Exact) => text.parse().ok().map(Cell::Integer),
        (_, Kind::Float) => Some(Cell::Float(text.to_owned())),
        (_, Kind::Uuid) => Some(Cell::Uuid(text.to_owned())),
        (_, Kind::Time) => Some(Cell::Time(text.to_owned())),
        (_, Kind::Json) => Some(Cell::Json(text.to_owned())),
        _ if *of == Type::BYTEA => text.strip_prefix("\\x").and_then(unhex).map(Cell::Bytes),
        // The padding of char(n) is no part of its value.
        _ if *of == Type::BPCHAR => Some(Cell::Text(text.trim_end_matches(' ').to_owned())),
        _ => None,
    };
    special.unwrap_or_else(|| Cell::Text(text.to_owned()))
}

/// Reads `{a,"b c",NULL,{…}}`. An array with bounds of its own starts otherwise, and stays text.
fn list(chars: &mut Peekable<Chars>, of: &Type) -> Option<Cell> {
    chars.next_if_eq(&'{')?;
    let mut items = Vec::new();
    while chars.next_if_eq(&'}').is_none() {
        items.push(match chars.peek()? {
            '{' => list(chars, of)?,
            '"' => cell(&quoted(chars), of),
            _ => match bare(chars, '}').as_str() {
                "NULL" => Cell::Null,
                text => cell(text, of),
            },
        });
        chars.next_if_eq(&',');
    }
    Some(Cell::List(items))
}

/// Reads the record `(a,"b c",)`, in which NULL is written as nothing.
pub fn fields(record: &str) -> Vec<Option<String>> {
    let (mut chars, mut fields) = (record.chars().peekable(), Vec::new());
    while matches!(chars.next(), Some('(' | ',')) {
        fields.push(match chars.peek() {
            Some('"') => Some(quoted(&mut chars)),
            _ => Some(bare(&mut chars, ')')).filter(|text| !text.is_empty()),
        });
    }
    fields
}

fn bare(chars: &mut Peekable<Chars>, end: char) -> String {
    std::iter::from_fn(|| chars.next_if(|c| *c != ',' && *c != end)).collect()
}

fn quoted(chars: &mut Peekable<Chars>) -> String {
    chars.next();
    std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next(),
        '"' => chars.next_if_eq(&'"'),
        other => Some(other),
    })
    .collect()
}
