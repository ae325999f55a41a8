//! The checks of a step that sends something, as far as markup and names tell them.

use crate::{
    lookup::key_of,
    record::{Record, is_for_new},
    rejection::Rejection,
};
use database::{Column, Kind, Layout, Role, names_column};
use graph::{Button, Field, Form, Page};
use heal::Words;
use protocol::Object;
use serde_json::{Value, json};

/// Fields whose value is stored as it is typed. An option's label or a date seldom is.
const TEXTS: [&str; 7] = ["text", "textarea", "textbox", "email", "tel", "url", "number"];
/// Forms that look something up, and store nothing.
const LOOKS: [&str; 7] = ["search", "filter", "find", "login", "log in", "signin", "sign in"];
/// What `{{unique}}` adds to a text at most.
const UNIQUE_LENGTH: usize = 9;

pub struct Save<'a> {
    pub page: &'a Page,
    pub form: Option<&'a Form>,
    pub button: Option<&'a Button>,
    pub typed: Vec<(&'a Field, Value)>,
    pub record: Record,
}

pub struct Row {
    pub table: String,
    pub values: Object,
}

impl Row {
    fn check(&self, expect: Option<&str>) -> Check {
        let mut args = json!({ "table": self.table, "values": self.values });
        if let Some(expect) = expect {
            args["expect"] = expect.into();
        }
        ("verify_database", args)
    }

    fn columns(&self) -> String {
        self.values.keys().map(String::as_str).collect::<Vec<_>>().join(", ")
    }
}

/// A tool and its arguments.
pub type Check = (&'static str, Value);

#[derive(Default)]
pub struct Legs {
    endpoint: Option<String>,
    /// The row that it writes.
    pub row: Option<Row>,
    /// What has to hold before the step.
    pub before: Option<Check>,
    /// That a row is not there afterwards, which `verification_points` cannot say.
    pub absence: Option<Check>,
    /// The texts that it stores.
    pub texts: Vec<String>,
    /// Those of them that have to differ from run to run.
    pub unique: Vec<String>,
}

fn column_of<'a>(field: &Field, table: &'a Layout) -> Option<&'a Column> {
    // Rails and Symfony write `item[name]`.
    let name = field.name.trim_end_matches(']').rsplit('[').next().unwrap_or_default();
    let named = |key: &str| table.columns.iter().find(|column| names_column(key, &table.name, &column.name));
    named(name).or_else(|| named(&field.label))
}

fn is_stored_as_typed(field: &Field, value: &Value) -> bool {
    let is_plain = |text: &str| !text.is_empty() && !text.contains("{{secret.");
    value.is_boolean() || (TEXTS.contains(&field.r#type.as_str()) && value.as_str().is_some_and(is_plain))
}

impl Save<'_> {
    fn endpoint(&self) -> Option<String> {
        let sends: Vec<_> = self.button.iter().flat_map(|button| &button.sends).collect();
        let is_submit = |form: &&Form| self.button.is_none_or(|button| form.buttons.contains(button));
        let written = match sends.as_slice() {
            [] => self.form.filter(is_submit)?.endpoint.as_ref()?,
            [only] => only,
            _ => return None,
        };
        let (method, place) = written.split_once(' ').filter(|(method, _)| !["SOCKET", "WORKER"].contains(method))?;
        let segments = place.split('/').map(|segment| if segment.contains('*') { "*" } else { segment });
        Some(format!("{method} {}", segments.collect::<Vec<_>>().join("/")))
    }

    /// Those of the request and the button.
    pub fn words(&self, endpoint: &str) -> Words {
        Words::of_identifier(&format!("{endpoint} {}", self.button.map_or("", |button| &button.name)))
    }

    /// The one table that has columns for the fields, and that the page's words name or no other table rivals.
    fn table<'t>(&self, tables: &'t [Layout], endpoint: &str) -> Result<&'t Layout, String> {
        let button = self.button.map_or("", |button| &button.name);
        let around = Words::of_identifier(&format!("{endpoint} {} {} {button}", self.page.path, self.page.heading));
        let fields: Vec<_> = self.typed.iter().filter(|(field, value)| is_stored_as_typed(field, value)).collect();
        if fields.is_empty() {
            return Err("no text was typed that could be looked for".to_owned());
        }
        let rate = |table: &'t Layout| {
            let words = Words::of_identifier(&table.name);
            let is_named = words.iter().next_back().is_some_and(|last| around.has(last));
            let held = fields.iter().filter(|(field, _)| column_of(field, table).is_some()).count();
            let role = Role::of(&table.name);
            let counts = if is_named {
                held > 0 && role != Role::Bookkeeping
            } else {
                held == fields.len() && role == Role::App
            };
            counts.then(|| ((is_named, held, words.iter().all(|word| around.has(word))), table))
        };
        let mut rated: Vec<_> = tables.iter().filter_map(rate).collect();
        rated.sort_by_key(|(rating, _)| std::cmp::Reverse(*rating));
        match rated.as_slice() {
            [] => Err("no table has columns named like the fields".to_owned()),
            [(best, one), (next, other), ..] if best == next => {
                Err(format!("the fields fit both {} and {}", one.name, other.name))
            }
            [(_, table), ..] => Ok(table),
        }
    }

    /// The typed values that `table` would hold as they are, each with its field and column.
    fn stored<'t>(&self, table: &'t Layout) -> Vec<(&Field, &'t Column, &Value)> {
        let held = self.typed.iter().filter_map(|(field, value)| Some((*field, column_of(field, table)?, value)));
        held.filter(|(field, column, value)| {
            is_stored_as_typed(field, value) && !(value.is_boolean() && column.kind == Kind::Text)
        })
        .collect()
    }

    /// The row as the form would leave it, with the key of the page's record if that is known.
    fn row_in(&self, table: &Layout, endpoint: &str) -> Row {
        let key = self.record.key(&self.page.path, endpoint, table);
        let typed = self.stored(table).into_iter().map(|(_, column, value)| (column.name.clone(), value.clone()));
        Row { table: table.name.clone(), values: key.into_iter().chain(typed).collect() }
    }

    fn store_in(&self, table: &Layout, endpoint: &str, legs: &mut Legs, notes: &mut Vec<String>) {
        let (path, stored, row) = (&self.page.path, self.stored(table), self.row_in(table, endpoint));
        let mut is_repeatable = false;
        for (field, column, value) in &stored {
            let Some(text) = value.as_str() else { continue };
            if text.contains("{{") {
                is_repeatable = true;
                continue;
            }
            // Writing the same text into the same row again would change nothing.
            let is_first_edit =
                self.page.path.contains('*') && legs.unique.is_empty() && text.contains(char::is_alphabetic);
            if !table.unique.contains(&column.name) && !is_first_edit {
                continue;
            }
            if field.max_length.is_some_and(|most| text.chars().count() + UNIQUE_LENGTH > most) {
                notes.push(format!(
                    "{:?} has no room for {{{{unique}}}}. Reset its row in setup, or a second run fails.",
                    key_of(field)
                ));
            } else {
                legs.unique.push(text.to_owned());
            }
        }
        notes.push(format!("Database: a row written to {}, by {}.", table.name, row.columns()));
        let unchecked = self.typed.iter().filter(|(field, _)| stored.iter().all(|(own, ..)| own != field));
        let unchecked: Vec<_> = unchecked.map(|(field, _)| format!("{:?}", key_of(field))).collect();
        notes.extend((!unchecked.is_empty()).then(|| format!("Not checked: how {} is stored.", unchecked.join(", "))));
        let may_edit = !is_for_new(path) && (path.contains('*') || legs.texts.is_empty());
        if may_edit && path.contains('*') && self.record.key(path, endpoint, table).is_none() {
            notes.push(format!(
                "Not checked: which row of {} is written. Go to the page by its path, or add the row's key to the values.",
                table.name
            ));
        }
        if may_edit && !is_repeatable && legs.unique.is_empty() {
            notes.push(format!(
                "Each run saves the same values on {path}. If that edits a row, reset it in setup, or a second run fails."
            ));
        }
        legs.row = Some(row);
    }

    /// For a form that is to be turned down: what was typed must not be stored.
    fn rejected(&self, rejection: &Rejection, tables: Result<&[Layout], String>, notes: &mut Vec<String>) -> Legs {
        let (path, endpoint) = (&self.page.path, self.endpoint().unwrap_or_default());
        notes.push(format!(
            "Not checked: the API. The form on {path} is taken to be rejected, since {}.",
            rejection.why
        ));
        let tables = if rejection.is_duplicate { Err("an older row has the same values".to_owned()) } else { tables };
        let row = tables.and_then(|tables| self.table(tables, &endpoint)).map(|table| self.row_in(table, &endpoint));
        notes.push(match &row {
            Ok(row) => format!("Database: no row in {}, by {}.", row.table, row.columns()),
            Err(why) => format!("Not checked: that the database stays as it is, since {why}."),
        });
        Legs { absence: row.ok().map(|row| row.check(Some("absent"))), ..Legs::default() }
    }

    /// `shown` are the texts that the task expects next, and `earlier` the rows that it has written so far.
    pub fn legs(
        &self,
        tables: Result<&[Layout], String>,
        shown: &[&str],
        earlier: &[&Row],
        notes: &mut Vec<String>,
    ) -> Legs {
        let (mut legs, path) = (Legs { endpoint: self.endpoint(), ..Legs::default() }, &self.page.path);
        let endpoint = legs.endpoint.clone().unwrap_or_default();
        let looks = endpoint.starts_with("GET ") || LOOKS.iter().any(|look| self.words(&endpoint).has_phrase(look));
        if let Some(rejection) = Rejection::of(&self.typed, shown) {
            let stores = !looks && !self.deletes(&endpoint);
            let tables = if stores { tables } else { Err("the form adds nothing to look for".to_owned()) };
            return self.rejected(&rejection, tables, notes);
        }
        notes.push(match &legs.endpoint {
            Some(endpoint) => format!("API: {endpoint}."),
            None => {
                format!("Not checked: the API, since the markup of {path} does not say what is sent. Add api_endpoint.")
            }
        });
        // A record's own page comes filled in.
        let is_empty = |field: &&Field| {
            field.required && !path.contains('*') && self.typed.iter().all(|(typed, _)| typed != field)
        };
        for field in self.form.iter().flat_map(|form| &form.fields).filter(is_empty) {
            notes.push(format!("{:?} on {path} is required, and the task does not fill it.", key_of(field)));
        }
        if self.deletes(&endpoint) {
            match tables.and_then(|tables| self.deleted_row(tables, &endpoint, earlier)) {
                Ok(row) => {
                    notes.push(format!(
                        "Database: a row of {} is there and then gone, by {}.",
                        row.table,
                        row.columns()
                    ));
                    // A row that was never there would pass for a deleted one.
                    (legs.before, legs.absence) = (Some(row.check(Some("present"))), Some(row.check(Some("absent"))));
                }
                Err(why) => {
                    notes.push(format!("Not checked: the database, since {why}. A lost delete on {path} may pass."))
                }
            }
            return legs;
        }
        if looks {
            notes.push(format!("Not checked: the database, since the form on {path} seems to store nothing."));
            return legs;
        }
        let texts =
            self.typed.iter().filter(|(field, value)| is_stored_as_typed(field, value) && field.r#type != "number");
        legs.texts = texts.filter_map(|(_, value)| value.as_str().map(str::to_owned)).collect();
        match tables.and_then(|tables| self.table(tables, &endpoint)) {
            Ok(table) => self.store_in(table, &endpoint, &mut legs, notes),
            Err(why) => notes.push(format!("Not checked: the database, since {why}. A lost write on {path} may pass.")),
        }
        legs
    }
}

impl Legs {
    /// As tool calls, for a step that others follow.
    pub fn checks(self) -> impl Iterator<Item = Check> {
        let agree = self.row.as_ref().map(|row| row.values.clone()).unwrap_or_default();
        let api = self.endpoint.map(|endpoint| ("verify_api", json!({ "endpoint": endpoint, "agree": agree })));
        api.into_iter().chain(self.row.map(|row| row.check(None))).chain(self.absence)
    }

    /// As `verification_points`. Where the task checks no UI itself, the first text that it stores has to show.
    pub fn points(self, has_ui: bool, notes: &mut Vec<String>) -> Value {
        let shown = self.texts.first().filter(|_| !has_ui);
        notes.push(match shown {
            Some(text) => {
                format!("UI: {text:?} has to show afterwards. If the app says something else, add a verify step.")
            }
            None if has_ui => "UI: the task's own checks.".to_owned(),
            None => "Not checked: the UI. Add a verify step.".to_owned(),
        });
        let mut points = Object::new();
        points.extend(self.endpoint.map(|endpoint| ("api_endpoint".to_owned(), endpoint.into())));
        if let Some(Row { table, values }) = self.row {
            points.extend([("db_table".to_owned(), table.into()), ("expected_values".to_owned(), values.into())]);
        }
        if points.is_empty() && shown.is_none() {
            return Value::Null;
        }
        points.insert("ui_text".to_owned(), json!(shown.as_slice()));
        points.into()
    }
}
