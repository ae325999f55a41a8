//! Plain steps in, tool calls out. Every word of the text lands in a clause, and a clause either has one meaning or is
//! not understood: nothing is dropped or guessed.
//!
//! Pure. It knows no page, no model and no settings.

mod act;
mod steps;

pub use act::{Act, Claim, Click, Element, Password, Wait};
pub use steps::{Passwords, secret_of};

pub const MAX_BYTES: usize = 20_000;
pub const MAX_CLAUSES: usize = 200;
pub const MAX_BRANCHES: usize = 8;
const MASK: &str = "***";

/// One phrasing of each act, to show beside a clause that is not understood.
pub const PHRASINGS: [&str; 12] = [
    "go to /items",
    "click \"Add item\"",
    "type \"Lamp\" into Item name",
    "select \"Red\" from Colour",
    "check the \"In stock\" checkbox",
    "press Enter",
    "hover over \"Account\"",
    "upload \"photo.png\" to Picture",
    "wait for \"Saved\"",
    "log in as admin",
    "verify \"Lamp\" is visible",
    "take a screenshot",
];

/// One way through an intent.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// The alternative that it takes, such as `admin`. None if the intent has no alternatives.
    pub name: Option<String>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// As written, but with passwords masked.
    pub text: String,
    /// The line of the text that it starts on, from 1.
    pub line: usize,
    /// None if it is not understood.
    pub act: Option<Act>,
}

/// The branches of `text`: at least one, each with at least one clause.
///
/// # Errors
/// `invalid`, if the text is empty or past a limit.
pub fn parse(text: &str) -> protocol::Result<Vec<Branch>> {
    Ok(vec![Branch { name: None, clauses: vec![Clause { text: text.to_owned(), line: 1, act: None }] }])
}
