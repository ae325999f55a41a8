//! The `gh_*` tools, against a local server that is held to GitHub's OpenAPI description.

#![allow(clippy::unwrap_used)]

mod actions;
mod code;
mod conversations;
mod hub;
mod parsers;
mod reports;
mod transport;
