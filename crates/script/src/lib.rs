//! Runs a tool's JavaScript in QuickJS, with limits on time and memory, and no files, network or processes.
//!
//! All that a script can do is ask its host to call a tool. This crate knows no tool, and decides nothing about which
//! may be called.

mod engine;
mod manifest;
mod run;

pub use manifest::{MAX_SOURCE_BYTES, compile};
pub use run::{Entry, Event, Request, Run};
