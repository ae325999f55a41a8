//! What holds for the whole catalog, and the families at work together. Each family's own tests are in its crate.

use crate::{
    processes::rig::step,
    support::{Database, Engine, Project, Reply, Site, assert_has, assert_lacks, repo},
};
use demo::{App, Bug, Switches};
use protocol::Effect;
use serde_json::json;

/// These act on the app under test, or run what a caller could have called by itself.
const UNGRANTED: [&str; 7] = ["browser", "http", "mission", "plan", "swarm", "tool", "tools"];

#[tokio::test]
async fn each_tool_that_changes_something_is_refused_without_its_grant() {
    let elsewhere = Site::start().await;
    let services = ["GITHUB_API_URL", "BARRHAWK_MCP_REGISTRY_URL"].map(|name| (name, elsewhere.url("")));
    let services = services.into_iter().chain([("DOCKER_HOST", elsewhere.url("").replace("http", "tcp"))]);
    let project = services.fold(Project::new(), |project, (name, url)| project.env(name, &url));
    let (mut client, mut refused) = (project.mcp().await, 0);
    for spec in igor::toolbox().specs().chain(doctor::toolbox().specs()) {
        let Some(grant) = &spec.grant else {
            assert!(spec.effect != Effect::Acts || UNGRANTED.contains(&spec.family()), "{} needs no grant", spec.name);
            continue;
        };
        assert_has(&client.call(&spec.name, json!({})).await.fails("denied"), &format!("--allow {grant}"));
        refused += 1;
    }
    assert!(refused >= 45, "{refused}");
}

async fn the_example_seeds_tests_calls_and_restores(engine: Engine) {
    let project = Project::new().impatient();
    let database = Database::new(engine, &project).await;
    let app = App::start(&database.url, &project.path(""), 0, Switches::default()).await.unwrap();
    database.run("INSERT INTO items (name) VALUES ('Chair')").await;
    let project = project.env("DATABASE_URL", &database.url);
    // Side by side, one's restore would take away the other's rows.
    for name in ["a.mission.json", "b.mission.json"] {
        project.write(name, std::fs::read(repo("examples/inventory/stock.mission.json")).unwrap());
    }
    let run = ["run", ".", "--base-url", app.url(), "--allow", "db-write"];

    assert_has(&project.barrhawk(&run[..4]).await.exits(2), "--allow db-write");
    project.barrhawk(&run).await.exits(0);
    assert_eq!(project.legs("a.mission"), [Some(true); 3]);
    app.switch(Switches { bug: Some(Bug::Database), ..Switches::default() });
    project.barrhawk(&run).await.exits(1);
    assert_eq!(project.legs("a.mission"), [false, true, true].map(Some));

    assert_eq!(database.run("SELECT name FROM items").await, [json!({ "name": "Chair" })]);
}

#[tokio::test]
async fn the_example_on_sqlite() {
    the_example_seeds_tests_calls_and_restores(Engine::Sqlite).await;
}

#[tokio::test]
async fn the_example_on_postgres() {
    the_example_seeds_tests_calls_and_restores(Engine::Postgres).await;
}

#[tokio::test]
async fn a_credential_for_one_task_is_in_no_plan_report_or_saved_mission() {
    let (project, site) = (Project::new(), Site::showing("<h1>Shop</h1>").await);
    site.on("GET /me", |seen| Reply::json(json!({ "echo": seen.headers["authorization"].to_str().unwrap() })));
    let mut client = project.mcp().await;
    let get = json!({ "url": site.url("/me"), "bearerToken": "hunter-2-token" });
    let connect = json!({ "name": "other", "url": format!("postgres://ann:hunter-2-word@127.0.0.1:{}/db", crate::support::free_port()) });
    let steps = [step("http_get", get.clone()), step("db_connect", connect.clone())];
    let mut shown = client.call("plan_submit", json!({ "steps": steps })).await.text;
    shown += &client.call("plan_submit", json!({ "steps": steps, "dryRun": true })).await.text;
    client.open(site.url("/")).await;
    shown += &client
        .call("http_request", json!({ "method": "GET", "url": site.url("/me"), "bearerToken": "hunter-2-token" }))
        .await
        .ok();
    shown += &client.call("db_connect", connect).await.text;
    client.call("verify_ui", json!({ "text": "Shop" })).await.ok();
    let saved = client.call("mission_save", json!({ "path": "a.mission.json" })).await.ok();
    assert_has(&saved, "Left out: your calls of http_request");
    shown += &(saved
        + &crate::processes::rig::Instance::behind(&client, &project).await.get("doctor", "/plans").await.to_string());

    assert_eq!(site.seen("GET /me").len(), 2);
    assert_lacks(&shown, "hunter-2");
}

#[tokio::test]
async fn a_browser_tool_cannot_write_where_programs_are_run_from() {
    let (project, site) = (Project::new().env("BARRHAWK_ALLOW", "fs-write"), Site::showing("Text").await);
    let mut client = project.mcp().await;
    client.open(site.url("/")).await;
    client.call("browser_read_text", json!({ "filename": ".git/hooks/pre-commit" })).await.fails("denied");
    assert!(!project.path(".git").exists());
}

#[tokio::test]
async fn a_mission_hands_these_tools_its_values_whole_and_never_as_code() {
    let (project, site) = (Project::new().env("BARRHAWK_ALLOW", "db-write"), Site::showing("Page").await);
    site.reply("POST /users", Reply::json(json!({})));
    let database = Database::new(Engine::Sqlite, &project).await;
    database.run("CREATE TABLE users (name TEXT)").await;
    database.run("INSERT INTO users VALUES ('Ann')").await;
    let project = project.env("DATABASE_URL", &database.url);
    let read = |sql: &str| json!({ "tool": "db_query", "args": { "sql": sql }, "save_as": "read" });
    let lacks =
        |actual: &str| step("assert_contains", json!({ "actual": actual, "expected": { "name": "Bob" }, "not": true }));
    let many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) SELECT iif(i = 1500, 'Bob', 'Ann') AS name FROM n";
    let post = step(
        "http_request",
        json!({ "method": "POST", "url": "/users?api_key=hunter-2", "json": "{{var.read.rows.0}}" }),
    );
    let (all, snapshot) = (read("SELECT name FROM users"), |table| step("db_snapshot", json!({ "tables": [table] })));
    for (actions, status, said) in [
        (json!([all, lacks("{{var.read.rows[0]}}")]), 2, "is no placeholder"),
        (json!([all, lacks("{{read.rows}}")]), 2, "is no placeholder"),
        (json!([read(many), lacks("{{var.read.rows}}")]), 2, "is not set"),
        (
            json!([
                all,
                step("db_execute", json!({ "script": "DELETE FROM users WHERE name = '{{var.read.name}}'" })),
                lacks("{{var.read.rows}}")
            ]),
            2,
            "params",
        ),
        (
            json!([
                step("db_execute", json!({ "sql": "CREATE TABLE orders (n)" })),
                snapshot("users"),
                snapshot("orders"),
                all,
                lacks("{{var.read.rows}}")
            ]),
            2,
            "other tables",
        ),
        (
            json!([
                all,
                post,
                step("db_seed", json!({ "table": "users", "rows": "{{var.read.rows}}" })),
                lacks("{{var.read.rows}}")
            ]),
            0,
            "1 passed",
        ),
    ] {
        project.write("a.mission.json", json!({ "target_url": site.url("/"), "actions": actions }).to_string());
        assert_has(&project.barrhawk(&["run", "."]).await.exits(status), said);
    }
    assert_eq!(site.bodies("POST /users"), [r#"{"name":"Ann"}"#]);
    assert_eq!(database.run("SELECT name FROM users").await.len(), 2);
    assert_lacks(&project.read(".barrhawk/reports/a.mission_report.json"), "hunter-2");
}
