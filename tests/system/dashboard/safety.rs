use super::viewer::Viewer;
use crate::{
    processes::rig::{Daemon, Remote, step},
    support::{Project, Site, assert_has, assert_lacks, eventually},
};
use serde_json::json;

#[tokio::test]
async fn another_origin_can_link_to_the_page_but_neither_connect_nor_frame_it() {
    let project = Project::new();
    let daemon = Daemon::start(&project).await;
    let page = daemon.url("dashboard", "/");
    let site = Site::showing(format!("<a href={page}>Watch</a><iframe src={page}></iframe>")).await;
    let mut browser = project.mcp().await;

    assert_lacks(&browser.open(site.url("/")).await, "Shut down");
    for path in ["/events", "/control"] {
        let url = daemon.url("dashboard", path).replace("http", "ws");
        let connect = format!(
            "new Promise(end => Object.assign(new WebSocket('{url}'), {{ onopen: () => end('open'), onerror: () => end('refused') }}))"
        );
        assert_eq!(browser.evaluate(&connect).await, "refused");
    }
    browser.click("text=Watch").await.ok();
    browser.call("verify_ui", json!({ "text": "igor-001" })).await.ok();

    let policy = daemon.ask("dashboard", "GET /").await.headers["content-security-policy"].clone();
    assert_has(policy.to_str().unwrap(), "frame-ancestors 'none'");
    let linked = [("sec-fetch-site", "cross-site"), ("sec-fetch-dest", "document")];
    daemon.send("dashboard", "GET /state", &linked, "").await.fails(403, "denied");
}

#[tokio::test]
async fn reports_are_sandboxed_and_nothing_beside_them_is_served() {
    let project = Project::new();
    project.write("private.json", "{}");
    project.write(".barrhawk/reports/index.html", "<title>Report</title><script>document.title = 'Ran'</script>");
    std::os::unix::fs::symlink(project.path("private.json"), project.path(".barrhawk/reports/link.json")).unwrap();
    let daemon = Daemon::start(&project).await;

    for path in ["link.json", "..%2F..%2Fprivate.json", &project.path("private.json").display().to_string()] {
        daemon.ask("dashboard", &format!("GET /reports/{path}")).await.fails(404, "not_found");
    }
    let mut browser = project.mcp().await;
    browser.open(daemon.url("dashboard", "/reports/index.html")).await;
    assert_eq!(browser.evaluate("[document.title, origin]").await, json!(["Report", "null"]));
    daemon.send("dashboard", "GET /control", &[("origin", "null")], "").await.fails(403, "denied");
}

#[tokio::test]
async fn no_secret_reaches_a_viewer() {
    const SECRETS: [&str; 4] = ["s3cret-of-the-env", "typ3d-by-the-agent", "n3ver-typed", "t0ken-in-a-url"];
    let project = Project::new().impatient().env("BARRHAWK_SECRET_KEY", SECRETS[0]);
    let site = Site::showing("<input type=password aria-label=Password oninput='document.title = value'>").await;
    let daemon = Daemon::start(&project).await;
    let (mut viewer, client) = (Viewer::watch(&daemon).await, Remote::connect(&daemon).await);

    client.call("browser_navigate", json!({ "url": site.url(&format!("/?key={}", SECRETS[0])) })).await.ok();
    client.call("browser_type", json!({ "target": "input", "text": SECRETS[1] })).await.ok();
    client.call("verify_ui", json!({ "text": SECRETS[1] })).await.fails("check_failed");
    client.call(SECRETS[0], json!({})).await;
    let failing = step("browser_click", json!({ "target": format!("text={}", SECRETS[0]) }));
    let skipped = step("browser_type", json!({ "target": "input", "text": SECRETS[2] }));
    daemon.run(json!({ "url": site.url("/"), "steps": [failing, skipped] })).await;
    let with_token = json!({ "url": site.url(&format!("/?token={}", SECRETS[3])) });
    client.call("swarm_execute", json!({ "tasks": [{ "name": SECRETS[0], "url": site.url("/") }, with_token] })).await;
    viewer.hears("doctor:swarm_end").await;

    let state = daemon.get("dashboard", "/state").await;
    let path = format!("/picture/igor-001/{}", state["sessions"][0]["id"].as_str().unwrap());
    let picture = eventually("a picture", async || {
        Some(daemon.get("dashboard", &path).await).filter(|sight| sight["jpeg"].is_string())
    })
    .await;
    let seen = json!([viewer.heard, state, picture, daemon.get("dashboard", "/tools").await]).to_string();
    assert_has(&seen, "text=***");
    SECRETS.iter().for_each(|secret| assert_lacks(&seen, secret));
}
