//! BarrHawk as a client of other MCP servers, and of itself.

use crate::support::{Client, Project, assert_has, eventually, repo};
use nix::{sys::signal::kill, unistd::Pid};
use serde_json::json;

const BARRHAWK: &str = env!("CARGO_BIN_EXE_barrhawk");

/// A project whose `.mcp.json` names BarrHawk itself, and a client of it.
async fn start() -> (Project, Client) {
    let project = Project::new();
    let ourselves =
        json!({ "command": BARRHAWK, "args": ["mcp", "--allow", "spawn"], "env": { "BARRHAWK_PORT": "0" } });
    let script = repo("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
    let everything = json!({ "command": "node", "args": [script] });
    project.write(".mcp.json", json!({ "mcpServers": { "self": ourselves, "everything": everything } }).to_string());
    let client = Client::connect(project.command(&["mcp", "--allow", "spawn"])).await;
    (project, client)
}

#[tokio::test]
async fn a_registered_servers_tools_are_found_and_called_like_our_own() {
    let (_project, mut client) = start().await;
    client.call("mcp_register", json!({ "name": "everything" })).await.ok();

    assert_has(
        &client.call("tools_search", json!({ "query": "sum of two numbers" })).await.ok(),
        "mcp_everything_get_sum",
    );
    assert_has(&client.call("mcp_everything_get_sum", json!({ "a": 2, "b": 3 })).await.ok(), "is 5");
    let echo = json!({ "name": "mcp_everything_echo", "args": { "message": "hi" } });
    assert_has(&client.call("tools_call", echo).await.ok(), "Echo: hi");

    client.call("mcp_unregister", json!({ "server": "everything" })).await.ok();
    client.call("mcp_everything_get_sum", json!({ "a": 2, "b": 3 })).await.fails("invalid");
}

#[tokio::test]
async fn we_pass_our_own_tests() {
    let (_project, mut client) = start().await;
    client.call("mcp_start", json!({ "name": "self" })).await.ok();

    client.call("mcp_validate_schemas", json!({ "server": "self", "strict": true })).await.ok();
    let wanted = json!({ "server": "self", "tools": ["tools_search", "plan_status"], "filename": "self.json" });
    client.call("mcp_generate_tests", wanted).await.ok();
    client.call("mcp_run_tests", json!({ "server": "self", "path": "self.json" })).await.ok();
    let stress = json!({ "server": "self", "tool": "tools_search", "args": { "query": "click" }, "calls": 20 });
    assert_has(&client.call("mcp_stress", stress).await.ok(), "20 of 20");
}

#[tokio::test]
async fn registering_ourselves_over_and_over_comes_to_an_end() {
    let (_project, mut client) = start().await;
    let (mut tool, mut args) = ("mcp_register", json!({ "name": "self" }));
    for _ in 0..2 {
        client.call(tool, args.clone()).await.ok();
        (tool, args) = ("mcp_invoke", json!({ "server": "self", "tool": tool, "args": args }));
    }
    assert_has(&client.call(tool, args).await.fails("check_failed"), "denied: self: This BarrHawk runs 2 levels below");
}

#[tokio::test]
async fn a_server_does_not_outlive_a_killed_bridge() {
    let (_project, mut client) = start().await;
    let started = client.call("mcp_start", json!({ "name": "everything" })).await.ok();
    let pid = started.split("pid ").nth(1).and_then(|rest| rest.split(':').next()?.parse().ok()).unwrap();

    client.process.kill().await.unwrap();

    let is_zombie = || std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    eventually("the server to end", async || (kill(Pid::from_raw(pid), None).is_err() || is_zombie()).then_some(()))
        .await;
}
