//! Plain steps in, tool calls out. Every word of the text lands in a clause, and a clause either has one meaning or is
//! not understood: nothing is dropped or guessed.
//!
//! Pure. It knows no page, no model and no settings.

mod act;
mod asides;
mod bare;
mod claims;
mod clauses;
mod enclosed;
mod forms;
mod framing;
mod grammar;
mod inverted;
mod joints;
mod keys;
mod locations;
mod login;
mod names;
mod orders;
mod pattern;
mod pronouns;
mod roundabout;
mod screenshots;
mod shown;
mod steps;
mod tense;
mod tokens;
mod unquoted;
mod waits;
mod whole;

pub use act::{Act, Claim, Click, Element, Password, Wait};
pub use steps::{Passwords, secret_of};

use protocol::ToolError;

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

impl Clause {
    /// Whether its words ask for something to be checked, understood or not.
    pub fn asks_for_check(&self) -> bool {
        let tokens = tokens::tokens(&self.text);
        let is_check = |token: &tokens::Token| token.is("verify expect assert ensure sure validate should must see");
        tokens.iter().any(is_check)
            || tokens.windows(2).any(|pair| pair[0].is("check confirm") && pair[1].is("that if whether"))
    }

    /// Whether words are missing from its text because they may be a password.
    pub fn is_masked(&self) -> bool {
        self.text.contains(MASK)
    }
}

/// The branches of `text`: at least one, each with at least one clause.
///
/// # Errors
/// `invalid`, if the text is empty or past a limit.
pub fn parse(text: &str) -> protocol::Result<Vec<Branch>> {
    let limit = |is_kept: bool, limit: usize, what: &str| {
        is_kept
            .then_some(())
            .ok_or_else(|| ToolError::invalid(format!("An intent has at most {limit} {what}. Split it.")))
    };
    limit(text.len() <= MAX_BYTES, MAX_BYTES, "bytes")?;
    // Each joint multiplies the stretches to try, also where no clause comes of it.
    let joints = tokens::tokens(text).iter().filter(|token| token.joins()).count();
    limit(joints <= 2 * MAX_CLAUSES, MAX_CLAUSES, "clauses")?;
    let parts = clauses::parts(text);
    limit(parts.len() <= MAX_CLAUSES, MAX_CLAUSES, "clauses")?;
    if parts.is_empty() {
        return Err(ToolError::invalid(format!(
            "The intent is empty. Write steps such as: {}.",
            PHRASINGS[..3].join(", ")
        )));
    }
    let mut forks = parts.iter().filter(|alternatives| alternatives.len() > 1);
    let fork = forks.next();
    limit(forks.next().is_none(), 1, "set of alternatives")?;
    let count = fork.map_or(1, Vec::len);
    limit(count <= MAX_BRANCHES, MAX_BRANCHES, "alternatives")?;
    let branch = |index: usize| Branch {
        name: match fork.and_then(|fork| fork[index].act.as_ref()) {
            Some(Act::LogIn { user, .. }) => Some(user.clone()),
            _ => None,
        },
        clauses: parts.iter().map(|alternatives| alternatives.get(index).unwrap_or(&alternatives[0]).clone()).collect(),
    };
    Ok((0..count).map(branch).collect())
}
