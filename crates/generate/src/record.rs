//! Which row of which table a page or a request is about, as far as its path tells.

use database::{Kind, Layout, Role, names_column};
use heal::Words;
use serde_json::Value;

/// Segments that say what is done to a record, and not what it is.
const VERBS: [&str; 6] = ["edit", "change", "update", "delete", "destroy", "remove"];

/// What the task has said of the record that a step acts on.
#[derive(Clone, Default)]
pub struct Record {
    /// The page's address, if the task went there by it.
    pub address: Option<String>,
    /// A text of the row that was clicked.
    pub text: Option<String>,
}

/// Whether the page is for a record that is yet to be made.
pub fn is_for_new(path: &str) -> bool {
    path.rsplit('/').find(|segment| !segment.is_empty()).is_some_and(|last| ["new", "add", "create"].contains(&last))
}

/// The last segment that names a kind of record, with its position.
fn noun_of(path: &str) -> Option<(usize, &str)> {
    let is_noun = |segment: &str| !segment.is_empty() && !segment.contains('*') && !VERBS.contains(&segment);
    path.split('/').enumerate().filter(|(_, segment)| is_noun(segment)).last()
}

/// Whether `path` ends at the records of `table`, as `/items/*/edit` does and `/items/*/copy` does not.
fn is_about(path: &str, table: &Layout) -> bool {
    let last = |name: &str| Words::of_identifier(name).iter().next_back().map(str::to_owned);
    noun_of(path).is_some_and(|(_, noun)| last(noun) == last(&table.name))
}

/// The one table that `path` is about.
pub fn table_of<'t>(path: &str, tables: &'t [Layout]) -> Option<&'t Layout> {
    let words = Words::of_identifier(path);
    let is_meant = |table: &&Layout| is_about(path, table) && Role::of(&table.name) != Role::Bookkeeping;
    let mut found: Vec<_> = tables.iter().filter(is_meant).collect();
    if found.len() > 1 {
        found.retain(|table| Words::of_identifier(&table.name).beyond(&words).next().is_none());
    }
    <[_; 1]>::try_from(found).ok().map(|[table]| table)
}

impl Record {
    /// The id in the address of the page with the template `path`, under its column in `table`.
    /// `endpoint` is what the page sends, if that is known.
    pub fn key(&self, path: &str, endpoint: &str, table: &Layout) -> Option<(String, Value)> {
        let sends_it = endpoint.is_empty() || (endpoint.contains('*') && is_about(endpoint, table));
        let (noun, _) = noun_of(path).filter(|_| sends_it && is_about(path, table))?;
        let at = noun + path.split('/').skip(noun).position(|segment| segment == "*")?;
        let id = self.address.as_ref()?.split('/').nth(at)?.split(['?', '#']).next()?;
        let named = table.columns.iter().find(|column| column.name.eq_ignore_ascii_case("id"));
        let column = named.or_else(|| table.columns.iter().find(|own| names_column("id", &table.name, &own.name)))?;
        let is_uuid = id.len() == 36 && id.chars().all(|letter| letter.is_ascii_hexdigit() || letter == '-');
        let value = match (id.parse::<u64>(), column.kind) {
            (Ok(number), Kind::Exact | Kind::Any) => number.into(),
            (_, Kind::Uuid | Kind::Text) if is_uuid => id.into(),
            _ if id.starts_with("{{") && id.ends_with("}}") => id.into(),
            _ => return None,
        };
        Some((column.name.clone(), value))
    }
}
