//! The page, driven by a second BarrHawk, so that no kill or pause reaches the browser that tests it.

use super::viewer::{GREETER, done};
use crate::{
    processes::rig::{Daemon, Remote, shop, step},
    support::{Client, Project, Site, assert_has, eventually, free_port, repo},
};
use serde_json::json;

/// Runs one of the missions in `missions/` against the daemon's page.
async fn passes(daemon: &Daemon, mission: &str, app: &str) {
    let tester = Project::new().config(json!({ "checkTimeoutMs": 25_000, "fastPathTimeoutMs": 25_000 }));
    let file = format!("{mission}.mission.json");
    tester.write(&file, std::fs::read(repo("tests/system/dashboard/missions").join(&file)).unwrap());
    let (page, app) = (daemon.url("dashboard", ""), format!("app={app}"));
    tester.barrhawk(&["run", &file, "--no-healer", "--base-url", &page, "--var", &app]).await.exits(0);
}

async fn shows(browser: &mut Client, text: &str) {
    eventually(text, async || (!browser.call("verify_ui", json!({ "text": text })).await.is_error).then_some(())).await;
}

#[tokio::test]
async fn kill_igor_003() {
    let project = Project::new();
    project.write("doctor.config.json", r#"{ "pool": { "sessionsPerIgor": 1 } }"#);
    let daemon = Daemon::start(&project).await;
    for _ in 0..3 {
        Remote::connect(&daemon).await.call("browser_close", json!({})).await.ok();
    }
    let doomed = daemon.child("igor-003", 0).await;

    passes(&daemon, "kill", "").await;

    assert!(!doomed.is_alive());
    daemon.child("igor-003", 1).await;
    assert_eq!(daemon.component("igor-002").await["restarts"], 0);
}

#[tokio::test]
async fn an_intent_is_submitted_held_and_resumed_by_keyboard() {
    let (project, shop) = (Project::new(), shop().await);
    let daemon = Daemon::start(&project).await;

    passes(&daemon, "submit", &shop.url("/")).await;

    assert_eq!(shop.bodies("POST /buy"), ["item=Lamp"]);
}

#[tokio::test]
async fn a_mission_is_run_and_has_a_history_and_a_tool_is_exported() {
    let (project, shop) = (Project::new(), shop().await);
    let mission = json!({ "target_url": shop.url("/"), "actions": [step("verify_ui", json!({ "text": "Shop" }))] });
    project.write("suite/deep/shop.mission.json", mission.to_string());
    project.write(".barrhawk/tools/greet.js", GREETER);
    let daemon = Daemon::start(&project).await;

    passes(&daemon, "records", "").await;

    assert_eq!(project.read("barrhawk-tools/greet.js"), GREETER);
    let history = daemon.get("dashboard", "/history").await;
    let report = format!("/reports/{}", history["missions"][0]["report"].as_str().unwrap());
    assert_eq!(daemon.get("dashboard", &report).await["status"], "passed");
}

#[tokio::test]
async fn markup_stays_text_and_every_view_passes_the_audit_and_fits_in_both_schemes_and_widths() {
    const MARKUP: &str = "<img id=injected src=x>";
    let (project, tester) = (Project::new().impatient(), Project::new());
    let site = Site::showing(format!("<h1>Shop</h1><script>document.title = '{MARKUP}'</script>")).await;
    tester.write("node_modules/axe-core/axe.min.js", std::fs::read(repo("node_modules/axe-core/axe.min.js")).unwrap());
    project.write(".barrhawk/tools/greet.js", GREETER);
    let daemon = Daemon::start(&project).await;
    let (mut browser, agent) = (tester.mcp().await, Remote::connect(&daemon).await);
    browser.open(daemon.url("dashboard", "/")).await;
    shows(&mut browser, "No plans yet").await;

    daemon.run(json!({ "mission": { "target_url": site.url("/"), "actions": [step("verify_ui", json!({ "text": "Shop" }))] } })).await;
    daemon.run(json!({ "url": site.url("/"), "intent": format!("click \"{MARKUP}\"") })).await;
    agent.call("browser_navigate", json!({ "url": site.url("/") })).await.ok();
    agent.call("verify_ui", json!({ "text": MARKUP })).await.fails("check_failed");

    shows(&mut browser, &format!("{MARKUP} · http")).await;
    assert_eq!(browser.evaluate("document.querySelector('#live img').decode().then(() => true)").await, true);
    let clause = format!("click \"{MARKUP}\"");
    for (view, text) in
        [("Activity", clause.as_str()), ("History", "Pass rate"), ("Tools", MARKUP), ("Messages", MARKUP)]
    {
        browser.click(&format!("nav >> text={view}")).await.ok();
        shows(&mut browser, text).await;
        for (scheme, width) in [("light", 900), ("dark", 1600)] {
            browser.call("browser_emulate_media", json!({ "colorScheme": scheme })).await.ok();
            browser.call("browser_resize", json!({ "width": width, "height": 900 })).await.ok();
            assert_has(&browser.call("browser_audit_accessibility", json!({})).await.ok(), "Rules broken: 0.");
            let overflows = "[document.documentElement, ...document.querySelectorAll('section')].some(box => box.scrollWidth > box.clientWidth)";
            assert_eq!(browser.evaluate(overflows).await, false, "{view} at {width}");
        }
        assert_eq!(browser.evaluate("document.querySelectorAll('#injected').length").await, 0);
    }
}

#[tokio::test]
async fn the_page_reconnects_by_itself() {
    let start = async |project: &Project| Daemon::try_start(project).await.ok();
    let (project, mut daemon) = eventually("a free port", async || {
        let project = Project::new().env("BARRHAWK_DASHBOARD_PORT", &free_port().to_string());
        start(&project).await.map(|daemon| (project, daemon))
    })
    .await;
    let tester = Project::new();
    let mut browser = tester.mcp().await;
    browser.open(daemon.url("dashboard", "/")).await;
    shows(&mut browser, "igor-001").await;

    browser.click("role=button[name=\"Shut down\"]").await.ok();
    browser.click("role=button[name=\"Confirm\"]").await.ok();
    assert_eq!(daemon.exit_status().await, Some(0));
    shows(&mut browser, "Reconnecting").await;

    let successor = eventually("the port again", async || start(&project).await).await;
    done(&successor, "bridge:pause", json!({})).await;
    shows(&mut browser, "Paused.").await;
}
