use super::viewer::{Viewer, done};
use crate::{
    processes::rig::{Daemon, Instance, Process, Remote, asked, idle_step, shop},
    support::{Client, Project, Ran, Reply, Site, assert_has},
};
use serde_json::json;

#[tokio::test]
async fn a_taken_port_stops_serve_and_mcp_tells_its_client_of_another() {
    let holder = Site::start().await;
    let project = Project::new().env("BARRHAWK_DASHBOARD_PORT", &holder.port.to_string());
    assert_has(&project.barrhawk(&["serve"]).await.exits(3), "BARRHAWK_DASHBOARD_PORT");

    let mut client = Client::start(project.command(&["mcp"]));
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "0" } });
    let greeting = client.request("initialize", hello).await;

    let instance = Instance::behind(&client, &project).await;
    assert_has(greeting["result"]["instructions"].as_str().unwrap(), &instance.url("dashboard", ""));
    assert_eq!(instance.get("dashboard", "/health").await["component"], "dashboard");
}

#[tokio::test]
async fn a_run_shows_its_missions_and_one_can_be_cancelled() {
    let (project, shop) = (Project::new(), shop().await);
    let mission =
        json!({ "target_url": shop.url("/never"), "actions": [{ "tool": "verify_ui", "args": { "text": "Shop" } }] });
    project.write("slow.mission.json", mission.to_string());
    let run = project.command(&["run", "--dashboard", "slow.mission.json"]).spawn().unwrap();
    let instance = Instance::find(&project, Process(run.id().unwrap())).await.unwrap();
    asked(&shop, "GET /never", 1).await;

    let plan = &Viewer::watch(&instance).await.hears("snapshot").await["plans"][0];
    assert_has(plan["mission"].as_str().unwrap(), "slow");
    done(&instance, "plan:cancel", json!({ "id": plan["planId"] })).await;

    let ran = Ran::of(&run.wait_with_output().await.unwrap());
    assert_ne!(ran.status, 0);
    assert_has(&ran.stderr, &instance.url("dashboard", ""));
}

#[tokio::test]
async fn a_mission_is_watched_while_its_video_is_made() {
    let (project, shop) = (Project::new(), shop().await);
    let mission = json!({ "target_url": shop.url("/"), "actions": [{ "tool": "verify_ui", "args": { "text": "Open" }, "timeout_ms": 60_000 }] });
    shop.page("/", "<h1>Shut</h1><script>(async () => { while (!(await fetch('/open')).ok); document.body.append('Open') })()</script>");
    shop.reply("GET /open", Reply::html("").status(404).after(50));
    project.write("a.json", mission.to_string());
    let run = project.command(&["run", "--dashboard", "--video", "a.json"]).spawn().unwrap();
    let instance = Instance::find(&project, Process(run.id().unwrap())).await.unwrap();
    asked(&shop, "GET /open", 1).await;

    let session = instance.get("dashboard", "/state").await["sessions"][0]["id"].clone();
    let path = format!("/picture/igor-001/{}", session.as_str().unwrap());
    instance.until("dashboard", &path, |sight| sight["jpeg"].is_string()).await;
    shop.page("/open", "");

    Ran::of(&run.wait_with_output().await.unwrap()).exits(0);
    assert_eq!(project.json(".barrhawk/reports/a_report.json")["video"], "a.webm");
}

#[tokio::test]
async fn each_tool_has_a_histogram_that_promtool_accepts() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let client = Remote::connect(&daemon).await;
    for tool in ["browser_close", "tool_list", "no\"tool"] {
        client.call(tool, json!({})).await;
    }
    daemon.run(json!({ "steps": [idle_step()] })).await;

    let metrics = daemon.ask("bridge", "GET /metrics").await.text;

    assert_has(&metrics, "barrhawk_tool_duration_seconds_bucket{tool=\"browser_close\",le=\"+Inf\"} 2\n");
    assert_has(&metrics, "barrhawk_tool_duration_seconds_count{tool=\"tool_list\"} 1\n");
    project.write("metrics.txt", metrics);
    let file = std::fs::File::open(project.path("metrics.txt")).unwrap();
    Ran::of(&project.program("promtool").args(["check", "metrics"]).stdin(file).output().await.unwrap()).exits(0);
}
