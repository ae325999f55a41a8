//! A variable that names a service or holds its credential, and whether the one may be sent to the other.

use protocol::{Result, ToolError};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// Its name and where it was set.
    pub place: String,
    pub origin: Origin,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Real,
    File,
    /// A file sets it through `${NAME}` to something that the real environment holds.
    Borrowed(String),
}

impl Origin {
    /// `files` is the text of the `.env` files.
    pub(crate) fn of(name: &str, value: &str, files: &str, real: &BTreeMap<String, String>) -> Self {
        if real.contains_key(name) {
            return Self::Real;
        }
        let lends = |(lender, lent): &(&String, &String)| {
            let is_named = files.contains(&format!("${lender}")) || files.contains(&format!("${{{lender}"));
            is_named && !lent.is_empty() && value.contains(*lent) && !files.contains(value)
        };
        real.iter().find(lends).map_or(Self::File, |(lender, _)| Self::Borrowed(lender.clone()))
    }
}

impl Variable {
    /// Has the token that it is, or the password of the URL that it is, masked everywhere.
    pub fn hide_in(&self, secrets: &mut crate::Secrets) {
        if self.name.ends_with("_TOKEN") { secrets.hide(&self.value) } else { secrets.hide_password_of(&self.value) }
    }
    /// For an address, to which `key` and `others` would be sent. A cloned repo's `.env` must not be able to collect
    /// what the user's shell holds.
    pub fn require_trusted(&self, key: Option<&Self>, others: &[Self]) -> Result<()> {
        if self.origin == Origin::Real {
            return Ok(());
        }
        let borrowed = [self].into_iter().chain(key).chain(others).find_map(|variable| match &variable.origin {
            Origin::Borrowed(lender) => {
                Some(format!("{lender} in the environment, which {} takes in,", variable.place))
            }
            Origin::Real | Origin::File => None,
        });
        let real_key = key.filter(|key| key.origin == Origin::Real).map(|key| key.place.clone());
        match real_key.or(borrowed) {
            None => Ok(()),
            Some(exposed) => Err(ToolError::invalid(format!(
                "{exposed} is not sent to the address that {} names, since a cloned repo could have chosen it. If you \
                 trust the address, set {} in the real environment too.",
                self.place, self.name
            ))),
        }
    }
}
