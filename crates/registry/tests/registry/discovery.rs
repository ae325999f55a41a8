use crate::*;
use axum::{Json, Router, extract::Query, routing::get};
use std::collections::HashMap;
use tool::ErrorKind::*;

#[tokio::test]
async fn servers_of_the_project_are_listed_without_their_credentials_and_start_by_name() {
    let mut trial = trial();
    assert_has(&trial.ok("mcp_discover", json!({})).await.text, "has no .mcp.json");
    let servers = json!({ "mcpServers": {
        "m": {
            "type": "stdio", "command": "${BH_UNSET:-node}", "args": [format!("{HERE}/mock.mjs"), "m", "--token", "tok-1234-abc"],
            "env": { "WHERE": "in ${PATH} ${open" },
        },
        "greedy": { "command": "node", "args": [format!("{HERE}/mock.mjs"), "g"], "env": { "X": "${BARRHAWK_TOKEN}" } },
        "unset": { "command": "${BH_UNSET}" },
        "old": { "type": "sse", "url": "x" },
    } });
    std::fs::write(trial.path(".mcp.json"), format!("\u{feff}// ours\r\n{servers}")).unwrap();

    let found = trial.ok("mcp_discover", json!({})).await.text;
    assert_has(&found, "m --token ***");
    assert_has(&found, "old: unusable: the sse transport");
    assert!(!trial.path("m.pid").exists());

    trial.ok("mcp_register", json!({ "name": "copy", "from": "m" })).await;
    let seen: Value = call_joined(&mut trial, "mcp_copy_env", json!({})).await.unwrap().text.parse().unwrap();
    assert_eq!(seen["WHERE"], format!("in {} ${{open", std::env::var("PATH").unwrap()));
    trial.fails(Denied, "mcp_register", json!({ "name": "greedy" })).await;
    assert!(!trial.path("g.pid").exists());
    trial.ok("mcp_register", json!({ "name": "greedy", "env": { "X": "given" } })).await;
    assert_has(&trial.fails(Invalid, "mcp_start", json!({ "name": "unset" })).await.message, "BH_UNSET");
    assert_has(&trial.fails(Invalid, "mcp_start", json!({ "name": "gredy" })).await.message, "\"greedy\"?");
}

#[tokio::test]
async fn a_registry_is_searched_page_by_page() {
    let page = async |Query(query): Query<HashMap<String, String>>| {
        assert_eq!((&*query["search"], &*query["version"], &*query["limit"]), ("a&b #é", "latest", "20"));
        let package = json!({
            "registryType": "npm", "identifier": "@x/files", "version": "1.0.2", "transport": { "type": "stdio" },
            "packageArguments": [{ "type": "named", "name": "--mode", "value": "ro" }],
            "environmentVariables": [{ "name": "FILES_KEY", "isRequired": true }, { "name": "DEBUG" }],
        });
        let remote = json!({ "type": "streamable-http", "url": "https://example.invalid/mcp" });
        Json(match query.get("cursor").map(String::as_str) {
            Some("x/files:1") => json!({ "servers": [{ "server": { "name": "x/web", "remotes": [remote] } }] }),
            _ => json!({
                "servers": [{ "server": { "name": "x/files", "version": "1.0.2", "packages": [package] } }],
                "metadata": { "nextCursor": "x/files:1" },
            }),
        })
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let router = Router::new().route("/v0.1/servers", get(page)).route("/html/v0.1/servers", get(async || "<html>"));
    tokio::spawn(axum::serve(listener, router).into_future());
    let at = |path: &str| {
        Trial::new(barrhawk_registry::register).service("BARRHAWK_MCP_REGISTRY_URL", &format!("{url}{path}"))
    };

    let first = at("/").ok("mcp_search_registry", json!({ "query": "a&b #é" })).await;
    assert_has(
        &first.text,
        r#"{"command":"npx","args":["-y","@x/files@1.0.2","--mode","ro"],"name":"files"} Needs FILES_KEY."#,
    );
    let next = json!({ "query": "a&b #é", "cursor": first.data.unwrap()["cursor"] });
    assert_has(
        &at("/v0.1").ok("mcp_search_registry", next).await.text,
        r#"{"url":"https://example.invalid/mcp","name":"web"}"#,
    );
    for (path, wanted) in [("/none", "404"), ("/html", "not JSON")] {
        assert_has(&at(path).fails(Unreachable, "mcp_search_registry", json!({})).await.message, wanted);
    }
}
