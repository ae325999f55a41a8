//! Redis: keys, hashes and scans. Each call has a connection of its own.

mod address;
mod client;
mod read;
mod reply;
mod write;

pub use address::Address;
pub use read::{Get, Scan};
pub use write::{Delete, HashSet, Set};

use crate::{
    cell::unhex,
    named::{self, DEFAULT, Target},
};
use client::Client;
use tool::{Context, Result, ToolError};

pub const VARIABLE: &str = "REDIS_URL";

async fn connect(cx: &Context, connection: Option<&str>) -> Result<Client> {
    let name = named::key(connection);
    let (target, place) = match cx.settings.services.get(VARIABLE) {
        _ if name != DEFAULT => Target::named(cx, &name)?,
        Some(variable) => (Target::of(variable, &cx.settings)?, variable.place.clone()),
        None => {
            return Err(ToolError::unreachable(format!(
                "{VARIABLE} is not set. Set it in the environment or in .env: {}.",
                address::EXAMPLE
            )));
        }
    };
    match target {
        Target::Redis(address) => Client::open(&address).await.map_err(|error| error.at(place)),
        Target::Sql(_) => Err(ToolError::invalid("This is a SQL database, not Redis. Use db_query.").at(place)),
    }
}

/// Connects, and says to what.
pub async fn probe(address: &Address) -> Result<String> {
    Client::open(address).await.map(|_| format!("Redis, {address}"))
}

/// A key or a value as answers show it: `\x` and hex stands for bytes that are no text, and all else for itself.
fn bytes(text: &str) -> Vec<u8> {
    let binary = text.strip_prefix("\\x").and_then(unhex).filter(|bytes| str::from_utf8(bytes).is_err());
    binary.unwrap_or_else(|| text.into())
}
