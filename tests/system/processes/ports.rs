//! Which ports an instance takes, and what each says of itself.

use super::rig::{Daemon, Instance, Remote};
use crate::support::{Project, Site, assert_has, eventually, free_port};
use serde_json::json;

const ROLES: [&str; 4] = ["bridge", "doctor", "igor", "frankenstein"];

#[tokio::test]
async fn each_port_is_a_healthy_process_of_its_own_and_serves_what_it_lists() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let components = daemon.get("bridge", "/components").await;

    for (role, component) in ROLES.iter().zip(components.as_array().unwrap()) {
        let health = daemon.get(role, "/health").await;
        let (pid, id) = (&health["pid"], if *role == "igor" { "igor-001" } else { role });
        let uptime = health["uptimeMs"].as_u64().unwrap();
        assert_eq!(
            health,
            json!({ "status": "healthy", "component": role, "pid": pid, "uptimeMs": uptime, "version": protocol::VERSION })
        );
        assert_eq!(*component, json!({ "id": id, "role": role, "pid": pid, "state": "ready", "restarts": 0 }));
        assert_has(&daemon.logs("/mcp").await, &daemon.url(role, ""));

        for endpoint in daemon.get(role, "/").await["endpoints"].as_array().unwrap() {
            let response = daemon.ask(role, &endpoint.as_str().unwrap().replace("{id}", "none")).await;
            assert!(response.status < 500 && !response.text.contains("no such endpoint"), "{endpoint}");
        }
        assert_has(&daemon.ask(role, "GET /nothing").await.fails(404, "not_found"), "GET /health");
        daemon.ask(role, "PUT /health").await.fails(405, "not_found");
    }
    assert_eq!(daemon.bridge.family().len(), 4, "something started before it was needed");
}

#[tokio::test]
async fn metrics_count_messages_and_calls_in_prometheus_text() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let client = Remote::connect(&daemon).await;
    for tool in ["browser_close", "browser_close", "nothing"] {
        client.call(tool, json!({})).await;
    }

    let metrics = daemon.ask("bridge", "GET /metrics").await.text;

    assert_has(&metrics, "barrhawk_messages_total{type=\"plan.submit\"} 2\n");
    assert_has(&metrics, "barrhawk_mcp_calls_total{outcome=\"ok\"} 2\nbarrhawk_mcp_calls_total{outcome=\"error\"} 1\n");
    let form =
        regex_lite::Regex::new(r#"^(# (HELP|TYPE) barrhawk_\w+ .+|barrhawk_\w+(\{(\w+="[^"]+",?)+\})? [\d.]+)$"#)
            .unwrap();
    metrics.lines().for_each(|line| assert!(form.is_match(line), "{line}"));
}

#[tokio::test]
async fn the_configured_port_and_the_next_three_are_taken() {
    // One of the four may be in use by then, and the next try has others.
    let (first, daemon, _project) = eventually("four free ports", async || {
        let (first, project) =
            (free_port(), Project::new().env("BARRHAWK_PORT", "").env("BARRHAWK_DASHBOARD_PORT", "0"));
        project.write("bridge.config.json", json!({ "port": first }).to_string());
        Some((first, Daemon::try_start(&project).await.ok()?, project))
    })
    .await;

    assert_eq!(ROLES.map(|role| daemon.port(role)), [first, first + 1, first + 2, first + 3]);
}

#[tokio::test]
async fn a_taken_port_stops_serve_but_not_mcp() {
    let holder = Site::start().await;
    let project = Project::new().env("BARRHAWK_PORT", &holder.port.to_string());

    let refusal = project.barrhawk(&["serve"]).await.exits(3);
    assert_has(
        &refusal,
        &format!("Port {} is taken by another program. Choose another first port with BARRHAWK_PORT", holder.port),
    );

    let client = project.mcp().await;
    assert_eq!(Instance::behind(&client, &project).await.get("bridge", "/health").await["status"], "healthy");
}

#[tokio::test]
async fn a_port_that_one_of_our_instances_holds_names_it() {
    let project = Project::new();
    let holder = Daemon::start(&project).await;

    let refusal = project.env("BARRHAWK_PORT", &holder.port("doctor").to_string()).barrhawk(&["serve"]).await.exits(3);

    assert_has(&refusal, &format!("taken by another BarrHawk (pid {})", holder.bridge.0));
}

#[tokio::test]
async fn status_lists_the_instances_of_its_root_only() {
    let (project, elsewhere) = (Project::new(), Project::new());
    let daemon = Daemon::start(&project).await;

    let table = project.barrhawk(&["status"]).await.exits(0);

    let row: Vec<u32> = table.lines().nth(1).unwrap().split_whitespace().map(|cell| cell.parse().unwrap()).collect();
    assert_eq!((row[0], &row[1..5]), (daemon.bridge.0, &ROLES.map(|role| u32::from(daemon.port(role)))[..]));
    assert_eq!(row[5], u32::from(daemon.port("dashboard")));
    assert_has(&elsewhere.barrhawk(&["status"]).await.exits(0), "Nothing runs in");
    assert!(!elsewhere.path(".barrhawk").exists());
}
