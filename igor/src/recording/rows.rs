//! The row that a save wrote, and what it takes to write it again.

use database::{Changes, Holding, RowChange};
use protocol::Object;
use tool::{Context, Result};

/// A text that the user typed or chose.
#[derive(Clone)]
pub struct Input {
    pub field: String,
    pub text: String,
    /// Typed, as opposed to chosen from what the page offers.
    pub is_free: bool,
}

pub struct Row {
    pub table: String,
    pub values: Object,
    pub is_new: bool,
    pub has_unique_column: bool,
    /// The texts that need a `{{unique}}`.
    pub once: Vec<String>,
    /// There if it was seen to change.
    pub change: Option<RowChange>,
}

/// Without case and punctuation.
pub fn plain(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Each input under each spelling that it may be stored in.
struct Sought<'a>(Vec<(&'a Input, &'a str)>);

impl<'a> Sought<'a> {
    /// `rows` give the other spellings, such as a slug or an option's value.
    fn new(inputs: &'a [Input], rows: &'a [RowChange]) -> Self {
        let respelled = inputs.iter().flat_map(|input| {
            let stored = rows.iter().flat_map(RowChange::texts).map(|(_, text)| text.as_str());
            let is_spelling = |stored: &&str| {
                *stored != input.text && plain(stored) == plain(&input.text) && stored.contains(char::is_alphabetic)
            };
            stored.filter(is_spelling).map(move |stored| (input, stored))
        });
        let mut sought: Vec<_> = inputs.iter().map(|input| (input, input.text.as_str())).chain(respelled).collect();
        sought.dedup_by_key(|(input, stored)| (input.field.clone(), *stored));
        Self(sought)
    }

    fn pairs(&self) -> Vec<(String, String)> {
        self.0.iter().map(|(input, stored)| (input.field.clone(), (*stored).to_owned())).collect()
    }

    fn row(&self, holding: Holding, change: Option<&RowChange>) -> Row {
        let held: Vec<_> = holding.values.iter().map(|(column, at)| (column, self.0[*at].0, self.0[*at].1)).collect();

        let free = || held.iter().filter(|(_, input, _)| input.is_free);
        let in_unique_column = free().filter(|(column, ..)| holding.unique_columns.contains(column));
        let mut once: Vec<_> = in_unique_column.map(|(_, input, _)| input.text.clone()).collect();
        // Writing again the value that a row already has would change nothing, and fail the check.
        if once.is_empty() && !holding.is_new {
            once.extend(free().map(|(_, input, _)| input.text.clone()).find(|text| text.contains(char::is_alphabetic)));
        }
        let mut values = Object::new();
        for (column, input, stored) in held {
            if stored != input.text && once.contains(&input.text) {
                // Lower case leaves a {{unique}} as it is. What a slug makes of one is the app's own affair.
                if stored != input.text.to_lowercase() {
                    continue;
                }
                once.push(stored.to_owned());
            }
            values.insert(column.clone(), stored.into());
        }
        let has_unique_column = !holding.unique_columns.is_empty();
        Row { table: holding.table, values, is_new: holding.is_new, has_unique_column, once, change: change.cloned() }
    }
}

impl Row {
    /// Of the rows that `changes` added or changed, the one that holds the most of `inputs`.
    pub fn among(changes: &Changes, inputs: &[Input]) -> Option<Self> {
        let sought = Sought::new(inputs, &changes.rows);
        database::best_holding(&changes.rows, &sought.pairs())
            .map(|(holding, change)| sought.row(holding, Some(change)))
    }

    /// The same for the whole session. It also searches the tables that are not watched.
    pub async fn anywhere(inputs: &[Input], cx: &Context) -> Result<Option<Self>> {
        if inputs.is_empty() {
            return Ok(None);
        }
        let sought = Sought::new(inputs, &[]);
        Ok(database::rows_holding(cx, &sought.pairs())
            .await?
            .into_iter()
            .next()
            .map(|holding| sought.row(holding, None)))
    }

    pub fn holds_any(&self, inputs: &[Input]) -> bool {
        let held = self.values.values().filter_map(|value| value.as_str()).chain(self.once.iter().map(String::as_str));
        held.map(plain).any(|text| inputs.iter().any(|input| plain(&input.text) == text))
    }
}
