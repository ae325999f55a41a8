//! From a repeated failure to a tool, and from there to the repository.

use super::{SEND, banner, clicking, site_showing, tool_in};
use crate::{
    processes::rig::{Daemon, Instance, step},
    support::{Client, Project, assert_has, assert_lacks, eventually},
};
use serde_json::{Value, json};

const RENAMED: &str =
    r#"<button id=submit-button onclick="fetch('/sent', { method: 'POST' })">Submit</button><button>Cancel</button>"#;

#[tokio::test]
async fn a_plan_that_failed_twice_passes_the_third_time_and_after_a_restart() {
    let (project, site) = (Project::new().impatient(), site_showing(RENAMED).await);
    let daemon = Daemon::start(&project).await;
    assert_eq!(daemon.run(clicking(&site, "#submit-btn")).await["status"], "failed");
    assert_eq!(daemon.get("frankenstein", "/tools").await, json!([]));
    drop(daemon);

    let daemon = Daemon::start(&project).await;
    let second = daemon.run(clicking(&site, "#submit-btn")).await;
    assert_eq!((&second["status"], site.seen("POST /sent").len()), (&json!("failed"), 0));
    let tools = daemon.until("frankenstein", "/tools", |tools| tools[0].is_object()).await;
    let name = tools[0]["name"].as_str().unwrap();
    assert!(name.starts_with("auto_smart_selector_") && project.path(format!(".barrhawk/tools/{name}.js")).exists());
    let frank = daemon.until("doctor", "/frank", |frank| frank["pendingRequests"] == json!([])).await;
    let pattern = &frank["failurePatterns"][0];
    let facts = ["tool", "kind", "target", "site", "occurrences", "status", "toolName"].map(|key| &pattern[key]);
    assert_eq!(
        json!(facts),
        json!(["browser_click", "not_found", "#submit-btn", site.url(""), 2, "tool_created", name])
    );
    assert_eq!((&frank["metrics"]["requests"], &frank["metrics"]["successes"]), (&json!(1), &json!(1)));

    let third = daemon.run(clicking(&site, "#submit-btn")).await;
    assert_eq!((&third["status"], &third["steps"][1]["recoveredBy"]), (&json!("completed"), &json!(name)), "{third}");
    assert_eq!(site.seen("POST /sent").len(), 1);
    daemon.until("frankenstein", "/tools", |tools| tools[0]["successes"] == 1).await;
    drop(daemon);

    let daemon = Daemon::start(&project).await;
    assert_eq!(daemon.run(clicking(&site, "#submit-btn")).await["status"], "completed");
    daemon
        .until("frankenstein", "/tools", |tools| tools[0]["calls"] == 2 && tools[0]["type"] == "smart_selector")
        .await;
}

#[tokio::test]
async fn a_banner_that_covers_a_clients_click_leads_to_a_tool_that_gets_a_mission_past_it() {
    let project = Project::new().impatient();
    let covered = format!("{SEND}{}", banner(&["Accept all", "Reject all"]));
    let (site, mut client) = (site_showing(&covered).await, project.mcp().await);
    let send = Client::ref_in(&client.open(site.url("/")).await, "Send");
    assert_lacks(&client.click(&send).await.fails("covered"), "auto_");
    client.click(&send).await.fails("covered");
    Instance::behind(&client, &project).await.until("frankenstein", "/tools", |tools| tools[0].is_object()).await;
    let name = tool_in(&client.click(&send).await.fails("covered"));
    assert!(site.seen("GET /chose").is_empty(), "a direct call is never recovered");

    client.call("tools_call", json!({ "name": name })).await.ok();
    client.click(&send).await.ok();
    assert_eq!(site.seen("GET /chose").iter().map(|seen| &seen.query).collect::<Vec<_>>(), ["Reject%20all"]);
    assert_has(
        &client.call("mission_save", json!({ "path": "saved.mission.json" })).await.fails("invalid"),
        "tool_export",
    );

    let mission = json!({
        "target_url": site.url("/"), "actions": [step("browser_click", json!({ "target": "text=Send" }))],
        "verification_points": { "api_endpoint": "POST /sent" },
    });
    project.write("send.mission.json", mission.to_string());
    assert_has(&project.barrhawk(&["run", "."]).await.exits(1), &format!("barrhawk tool export {name}"));
    client.call("tool_export", json!({ "name": name })).await.ok();
    client.call("mission_save", json!({ "path": "saved.mission.json" })).await.ok();
    drop(client);

    // As in CI: only what is committed, and the app at another origin.
    let (clone, elsewhere) = (Project::new().impatient(), site_showing(&covered).await);
    for file in ["send.mission.json", "saved.mission.json", &format!("barrhawk-tools/{name}.js")] {
        clone.write(file, project.read(file));
    }
    clone.barrhawk(&["validate", "."]).await.exits(0);
    assert_has(
        &clone.barrhawk(&["run", ".", "--base-url", &elsewhere.url("")]).await.exits(0),
        &format!("needed {name}"),
    );
    assert_eq!(elsewhere.seen("POST /sent").len(), 2);
}

#[tokio::test]
async fn the_variables_switch_creation_off_and_move_the_threshold() {
    let site = site_showing(RENAMED).await;
    for (name, value, due) in
        [("FRANK_TOOL_CREATION_ENABLED", "false", None), ("FAILURE_THRESHOLD_FOR_TOOL", "3", Some(3))]
    {
        let project = Project::new().config(json!({ "fastPathTimeoutMs": 50 })).env(name, value);
        let daemon = Daemon::start(&project).await;
        for failures in 1..=3 {
            assert_eq!(daemon.run(clicking(&site, "#submit-btn")).await["status"], "failed");
            let frank = daemon.get("doctor", "/frank").await;
            assert_eq!(frank["failurePatterns"][0]["occurrences"], failures);
            assert_eq!(frank["metrics"]["requests"], u8::from(due == Some(failures)));
        }
        let refusal = Project::new().env(name, "some").barrhawk(&["serve"]).await.exits(2);
        assert_has(&refusal, name);
    }
}

#[tokio::test]
async fn failed_checks_and_steps_that_acted_lead_to_no_tool() {
    let project = Project::new().config(json!({ "fastPathTimeoutMs": 50, "checkTimeoutMs": 50 }));
    let site = site_showing("<input id=short maxlength=2><select id=size><option>S</select>").await;
    let daemon = Daemon::start(&project).await;
    let steps = [
        step("verify_ui", json!({ "target": "#gone" })),
        step("browser_type", json!({ "target": "#short", "text": "long" })),
        step("browser_select_option", json!({ "target": "#size", "values": ["XL"] })),
    ];
    for step in steps {
        assert_eq!(daemon.run(json!({ "url": site.url("/"), "steps": [step] })).await["status"], "failed");
    }
    assert_eq!(daemon.get("doctor", "/frank").await["failurePatterns"], json!([]));
}

#[tokio::test]
async fn a_tool_that_keeps_failing_is_retired_and_presses_nothing_else() {
    let project = Project::new().config(json!({ "fastPathTimeoutMs": 50 }));
    let site = site_showing(RENAMED.replace("submit-button", "drop").replace("Submit", "Delete")).await;
    let daemon = Daemon::start(&project).await;
    let fail = async || assert_eq!(daemon.run(clicking(&site, "#submit-btn")).await["status"], "failed");
    let frank = eventually("a request that gets tool.error", async || {
        fail().await;
        let frank = daemon.until("doctor", "/frank", |frank| frank["pendingRequests"] == json!([])).await;
        (frank["failurePatterns"][0]["occurrences"] == 0).then_some(frank)
    });

    let frank = frank.await;
    assert_eq!(frank["failurePatterns"][0]["status"], "retired");
    assert_has(frank["failurePatterns"][0]["lastError"].as_str().unwrap(), "is retired");
    let tools = daemon.get("frankenstein", "/tools").await;
    assert_eq!(json!([tools[0]["calls"], tools[0]["status"], tools[1]]), json!([3, "retired", Value::Null]));
    assert!(site.seen("POST /sent").is_empty());
}

#[tokio::test]
async fn a_pattern_starts_again_when_frankenstein_does_not_answer() {
    let project = Project::new().config(json!({ "fastPathTimeoutMs": 50 })).env("FAILURE_THRESHOLD_FOR_TOOL", "1");
    project.write("doctor.config.json", r#"{ "frank": { "timeoutMs": 100 } }"#);
    project.write("bridge.config.json", r#"{ "missedHeartbeats": 100 }"#);
    let (site, daemon) = (site_showing(RENAMED).await, Daemon::start(&project).await);
    daemon.get("doctor", "/frank").await;
    let frankenstein = daemon.child("frankenstein", 0).await;
    frankenstein.signal(nix::sys::signal::Signal::SIGSTOP);

    daemon.run(clicking(&site, "#submit-btn")).await;

    let frank = daemon.until("doctor", "/frank", |frank| frank["failurePatterns"][0]["occurrences"] == 0).await;
    assert_eq!((&frank["metrics"]["failures"], &frank["pendingRequests"]), (&json!(1), &json!([])));
    frankenstein.signal(nix::sys::signal::Signal::SIGCONT);
}

#[tokio::test]
async fn a_selector_full_of_quotes_and_newlines_stays_data_and_typed_text_stays_out() {
    let project = Project::new().config(json!({ "fastPathTimeoutMs": 50 })).env("FAILURE_THRESHOLD_FOR_TOOL", "1");
    let (site, daemon) = (site_showing("<input>").await, Daemon::start(&project).await);
    let target = "text=it's `${(() => { throw 1 })()}` */ \"};\nthrow 2;\u{2028}//";
    daemon.run(json!({ "url": site.url("/"), "steps": [step("browser_type", json!({ "target": target, "text": "hunter-2" }))] })).await;

    let tools = daemon.until("frankenstein", "/tools", |tools| tools[0].is_object()).await;
    assert_eq!(tools[0]["recovers"]["target"], target);
    assert_lacks(&project.read(tools[0]["file"].as_str().unwrap()), "hunter-2");
    assert_lacks(&daemon.get("doctor", "/frank").await.to_string(), "hunter-2");
}
