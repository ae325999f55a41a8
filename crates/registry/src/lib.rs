//! Other MCP servers: finding, calling and testing them.
//!
//! The servers live in the process's [`Slots`](tool::Slots), so all sessions share them. This crate knows nothing of
//! the process that it runs in, and starts a server only when a call names it.

mod cases;
mod connection;
mod entry;
mod joined;
mod listing;
mod process;
mod registry;
mod reply;
mod schema;
mod server;
mod tools;

pub use joined::joined;
pub use tools::register;
