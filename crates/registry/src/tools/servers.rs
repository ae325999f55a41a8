//! Adding, removing and watching servers.

use super::listed;
use crate::{
    listing::prefix,
    registry::{Launch, Registry},
    server::{Role, Wait},
};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use tool::{Answer, Context, Effect, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Register>().add::<Unregister>().add::<List>().add::<Health>();
    toolbox.add::<Start>().add::<Stop>().add::<Instances>().add::<Logs>();
}

/// Connect to another MCP server, from .mcp.json, a command or a URL, and add its tools to this catalog for all
/// clients. If it dies, the next call starts it again.
/// Keywords: add attach mount join proxy plug external upstream install enable
#[derive(Deserialize, JsonSchema)]
struct Register {
    #[serde(flatten)]
    launch: Launch,
}

declare!(Register, "mcp_register", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let server = Registry::of(cx).add(self.launch, Role::Registered, cx).await?;
    let (line, data) = server.status(cx);
    let text = format!("{line}\nIts tools are in the catalog as {}…; mcp_catalog lists them.", prefix(&server.name));
    Ok(Answer::text(text).with_data(data))
});

/// Take a registered MCP server's tools out of the catalog, and end its program or session.
/// Keywords: remove detach unmount disconnect drop disable forget delete external
#[derive(Deserialize, JsonSchema)]
struct Unregister {
    server: String,
}

declare!(Unregister, "mcp_unregister", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    Registry::of(cx).remove(&self.server, Role::Registered, cx).await?;
    Ok(Answer::text(format!("{} and its tools are gone.", self.server)))
});

/// List the registered MCP servers, with their state and counts of calls and restarts.
/// Keywords: show which connected attached upstream external overview status usage
#[derive(Deserialize, JsonSchema)]
struct List {}

declare!(List, "mcp_list", Effect::Reads, listed: false, |self, cx| Ok(overview("Registered servers", Role::Registered, cx)));

fn overview(heading: &str, role: Role, cx: &mut Context) -> Answer {
    let (lines, data): (Vec<_>, Vec<_>) = Registry::of(cx).all(role).iter().map(|server| server.status(cx)).unzip();
    Answer::text(listed(format!("{heading}: {}.", lines.len()), lines)).with_data(data.into())
}

/// Check that MCP servers answer, and how fast, by listing their tools afresh. Fails if any does not.
/// Keywords: ping alive up down probe latency responsive heartbeat monitor refresh
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Health {
    /// Default: all registered ones
    #[serde(default)]
    servers: Vec<String>,
    /// Default 5000
    timeout_ms: Option<u32>,
}

declare!(Health, "mcp_health", Effect::Reads, listed: false, |self, cx| {
    let servers = Registry::of(cx).chosen(&self.servers)?;
    let (started, by) = (Instant::now(), Wait::of(cx, self.timeout_ms.or(Some(5000))).answer_by());
    let probes = servers.iter().map(|server| async move {
        let (listed, name) = (server.refresh(by).await, &server.name);
        let ms = started.elapsed().as_millis();
        let data = json!({ "name": name, "up": listed.is_ok(), "ms": ms });
        (listed.map_or_else(|error| error.message, |all| format!("{name}: {} tools in {ms} ms", all.0.len())), data)
    });
    let (lines, data): (Vec<_>, Vec<_>) = join_all(probes).await.into_iter().unzip();
    let up = data.iter().filter(|server| server["up"] == true).count();
    let text = listed(format!("{up} of {} servers answer.", data.len()), lines);
    if up < data.len() {
        return Err(ToolError::check_failed(text, json!({ "servers": data })));
    }
    Ok(Answer::text(text).with_data(data.into()))
});

/// Start an MCP server in order to test it, from .mcp.json, a command or a URL. Its tools stay out of the catalog, and
/// a crash stays to be seen.
/// Keywords: launch spawn boot run instance develop debug try stdio process
#[derive(Deserialize, JsonSchema)]
struct Start {
    #[serde(flatten)]
    launch: Launch,
}

declare!(Start, "mcp_start", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let (line, data) = Registry::of(cx).add(self.launch, Role::Instance, cx).await?.status(cx);
    Ok(Answer::text(line).with_data(data))
});

/// Stop an MCP server that mcp_start started, with its process group.
/// Keywords: kill end terminate shutdown quit close instance teardown cleanup
#[derive(Deserialize, JsonSchema)]
struct Stop {
    server: String,
}

declare!(Stop, "mcp_stop", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    Registry::of(cx).remove(&self.server, Role::Instance, cx).await?;
    Ok(Answer::text(format!("{} is stopped.", self.server)))
});

/// List the MCP servers under test, with each one's process id or how it ended.
/// Keywords: show running started processes pid crashed exit status which
#[derive(Deserialize, JsonSchema)]
struct Instances {}

declare!(Instances, "mcp_instances", Effect::Reads, listed: false, |self, cx| Ok(overview("Instances", Role::Instance, cx)));

/// Show the end of what an MCP server's program wrote to stderr, also after it died.
/// Keywords: output tail console debug crash trace errors why printed diagnostics
#[derive(Deserialize, JsonSchema)]
struct Logs {
    server: String,
    /// Default 50. The last 64 KB are kept.
    #[schemars(range(min = 1))]
    lines: Option<usize>,
}

declare!(Logs, "mcp_logs", Effect::Reads, listed: false, |self, cx| {
    let connection = Registry::of(cx).get(&self.server)?.connection();
    let remote = || ToolError::invalid(format!("{} is reached over HTTP. Read its log where it runs.", self.server));
    let log = connection.process.as_ref().ok_or_else(remote)?.log(self.lines.unwrap_or(50));
    Ok(Answer::text(if log.is_empty() { "Its stderr holds no whole line." } else { &log }).with_data(log.clone().into()))
});
