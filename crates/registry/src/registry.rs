//! The servers of this process, registered or under test, in one space of names.

use crate::{
    entry::Entry,
    listing::prefix,
    server::{Role, Server},
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use std::sync::Arc;
use tool::{Acted, Context, Result, ToolError};

const MAX_SERVERS: usize = 16;

#[derive(Deserialize, JsonSchema)]
pub struct Launch {
    /// What to call it. Without a command or url, also its name in .mcp.json.
    name: String,
    /// Its name in .mcp.json, where that differs
    from: Option<String>,
    #[serde(flatten)]
    entry: Entry,
}

/// In the order in which they came.
#[derive(Default)]
pub struct Registry(Mutex<Vec<Arc<Server>>>);

impl Registry {
    /// The one registry. The session learns to mask the credentials that other sessions gave.
    pub fn of(cx: &mut Context) -> Arc<Self> {
        let registry = cx.process.get_or_default::<Self>();
        registry.0.lock().iter().flat_map(|server| &server.hidden).for_each(|value| cx.secrets.hide(value));
        registry
    }

    pub fn all(&self, role: Role) -> Vec<Arc<Server>> {
        self.0.lock().iter().filter(|server| server.role == role).cloned().collect()
    }

    pub fn get(&self, name: &str) -> Result<Arc<Server>> {
        let servers = self.0.lock();
        servers.iter().find(|server| server.name == name).cloned().ok_or_else(|| {
            let others = input::suggestion(name, servers.iter().map(|server| server.name.as_str()));
            ToolError::invalid(format!("There is no server {name:?}. {others} Add one with mcp_register or mcp_start."))
        })
    }

    /// The named servers, each once, or else all registered ones.
    pub fn chosen(&self, names: &[String]) -> Result<Vec<Arc<Server>>> {
        let mut servers = if names.is_empty() { self.all(Role::Registered) } else { Vec::new() };
        for name in names {
            if !servers.iter().any(|server| server.name == *name) {
                servers.push(self.get(name)?);
            }
        }
        if servers.is_empty() {
            return Err(ToolError::invalid("No server is registered. Add one with mcp_register."));
        }
        Ok(servers)
    }

    /// As [`chosen`](Self::chosen), for a call of `tool`. A named server has to have it.
    pub fn offering(&self, tool: &str, names: &[String]) -> Result<Vec<Arc<Server>>> {
        let mut servers = self.chosen(names)?;
        let listings: Vec<_> = servers.iter().map(|server| server.listing()).collect();
        for (server, listing) in servers.iter().zip(&listings).filter(|_| !names.is_empty()) {
            listing.require(tool).map_err(|error| error.at(&server.name))?;
        }
        servers.retain(|server| server.listing().get(tool).is_some());
        if servers.is_empty() {
            let known = listings.iter().flat_map(|listing| &listing.0).map(|tool| tool.name.as_str());
            let others = input::suggestion(tool, known);
            return Err(ToolError::invalid(format!("No registered server has a tool {tool:?}. {others}")));
        }
        Ok(servers)
    }

    pub async fn add(&self, Launch { name, from, entry }: Launch, role: Role, cx: &mut Context) -> Result<Arc<Server>> {
        if name.len() > 100 || name.contains(char::is_control) || !name.contains(|c: char| c.is_ascii_alphanumeric()) {
            return Err(ToolError::invalid("A name has at most 100 characters, with a digit or a letter from a to z."));
        }
        if from.is_some() && (entry.command.is_some() || entry.url.is_some()) {
            return Err(ToolError::invalid("from takes the command or url from .mcp.json. Leave one of them out."));
        }
        let (entry, hidden) = entry.resolve(from.as_deref().unwrap_or(&name), cx)?;
        require_room(&self.0.lock(), &name)?;
        cx.call.acted = Acted::Maybe;
        let server = Arc::new(Server::start(name, role, entry, hidden, cx).await?);
        cx.call.acted = Acted::Yes;
        // Another session may have taken the name meanwhile.
        let mut servers = self.0.lock();
        require_room(&servers, &server.name)?;
        servers.push(server.clone());
        Ok(server)
    }

    pub async fn remove(&self, name: &str, role: Role, cx: &mut Context) -> Result<()> {
        let server = self.get(name)?;
        if server.role != role {
            return Err(ToolError::invalid(match server.role {
                Role::Registered => format!("{name} is registered, and other clients may use it. Use mcp_unregister."),
                Role::Instance => format!("{name} is an instance under test. Use mcp_stop."),
            }));
        }
        cx.call.acted = Acted::Yes;
        self.0.lock().retain(|other| !Arc::ptr_eq(other, &server));
        server.stop().await;
        Ok(())
    }
}

fn require_room(servers: &[Arc<Server>], name: &str) -> Result<()> {
    let advice = "remove one with mcp_unregister or mcp_stop";
    if let Some(other) = servers.iter().find(|other| prefix(&other.name) == prefix(name)) {
        return Err(ToolError::invalid(format!(
            "There is a server {:?} already. Choose a name that differs in a letter or digit, or {advice}.",
            other.name
        )));
    }
    if servers.len() >= MAX_SERVERS {
        return Err(ToolError::invalid(format!("There are {MAX_SERVERS} servers, which is the most. First {advice}.")));
    }
    Ok(())
}
