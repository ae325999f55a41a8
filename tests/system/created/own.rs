//! Tools that agents and people add.

use super::{SEND, create, site_showing, source};
use crate::{
    processes::rig::Instance,
    support::{Project, assert_has, assert_lacks, eventually},
};
use serde_json::json;

#[tokio::test]
async fn a_tool_is_created_found_called_updated_exported_and_deleted() {
    let (project, site) = (Project::new(), site_showing(SEND).await);
    let mut client = project.mcp().await;
    let schema =
        "export const schema = { type: 'object', properties: { times: { type: 'integer' } }, required: ['times'] };\n";
    let body = "for (let n = 0; n < args.times; n++) await tools.browser_click({ target: '#send' }); return args;";
    client.call("tool_create", json!({ "name": "send_often", "source": schema.to_owned() + &source(body) })).await.ok();
    assert_has(&client.call("tools_search", json!({ "query": "send often" })).await.ok(), "send_often");
    client.open(site.url("/")).await;
    assert_has(&client.call("send_often", json!({})).await.fails("invalid"), "times");
    assert_eq!(client.call("send_often", json!({ "times": "2" })).await.ok(), r#"{"times":2}"#);
    assert_eq!(site.seen("POST /sent").len(), 2);

    let broken = client.call("tool_update", json!({ "name": "send_often", "source": source("return (;") })).await;
    assert_has(&broken.fails("invalid"), "send_often.js:3");
    client.call("send_often", json!({ "times": 1 })).await.ok();
    client.call("tool_update", json!({ "name": "send_often", "source": source("return 'new'") })).await.ok();
    assert_eq!(client.call("send_often", json!({})).await.ok(), "new");

    assert_has(&project.barrhawk(&["tool", "export", "send_often"]).await.exits(0), "barrhawk-tools/send_often.js");
    assert_has(&client.call("tool_list", json!({ "name": "send_often" })).await.ok(), "return 'new'");
    assert_has(&project.barrhawk(&["tool", "list"]).await.exits(0), "exported, 1 of 1 calls");
    assert!(!project.path(".barrhawk/tools/send_often.js").exists());
    client.call("tool_delete", json!({ "name": "send_often" })).await.ok();
    assert_has(&client.call("send_often", json!({})).await.fails("invalid"), "There is no tool");
    assert!(!project.path("barrhawk-tools/send_often.js").exists());
}

#[tokio::test]
async fn a_saved_file_is_reloaded_and_a_broken_edit_leaves_the_last_good_version() {
    let project = Project::new();
    let mut client = project.mcp().await;
    client.call("tool_list", json!({})).await.ok();
    project.write("barrhawk-tools/greet.js", format!("\u{feff}{}", source("return 'one'").replace('\n', "\r\n")));
    assert_eq!(client.call("greet", json!({})).await.ok(), "one");
    let mut saved = async |body: &str, wanted: &str| {
        std::fs::write(project.path("barrhawk-tools/greet.js"), source(body)).unwrap();
        eventually(wanted, async || {
            Some(client.call("greet", json!({})).await.ok()).filter(|text| text.contains(wanted))
        })
        .await
    };
    saved("return 'two'", "two").await;
    assert!(saved("\n\nreturn 'three", "barrhawk-tools/greet.js:5").await.starts_with("two\n"));
    assert_lacks(&saved("return 'four'", "four").await, "greet.js:5");
}

#[tokio::test]
async fn what_cannot_be_a_tool_is_refused_with_the_cause() {
    let project = Project::new();
    let mut client = project.mcp().await;
    let with = |line: &str| format!("{line}\n{}", source(""));
    create(&mut client, "taken", "").await;
    for (name, source, cause) in [
        ("../out", source(""), "cannot name a tool"),
        ("db_query", source(""), "BarrHawk's own"),
        ("taken", source(""), "tool_update"),
        ("a", "export const description = 'x'".to_owned(), "export default"),
        ("a", "export default () => 1".to_owned(), "description"),
        ("a", with("export const name = 'b';"), "Make them agree"),
        ("a", with("export const schema = { properties: { n: {} } };"), "properties.n needs a type"),
        ("a", with("export const recovers = { kinds: ['check_failed'] }, recover = () => 1;"), "never recovered"),
        ("a", with("import fs from 'node:fs';"), "import nothing"),
        ("a", with("for (;;);"), "endless loop"),
    ] {
        assert_has(&client.call("tool_create", json!({ "name": name, "source": source })).await.text, cause);
    }
    assert_eq!(std::fs::read_dir(project.path(".barrhawk/tools")).unwrap().count(), 1);

    std::fs::write(project.beside("outside.js"), source("")).unwrap();
    std::os::unix::fs::symlink(project.beside("outside.js"), project.path(".barrhawk/tools/linked.js")).unwrap();
    assert_has(&client.call("linked", json!({})).await.fails("invalid"), "outside the root");
}

#[tokio::test]
async fn ten_calls_at_ninety_percent_earn_an_offer_of_export() {
    let project = Project::new();
    let mut client = project.mcp().await;
    let source = "export const schema = { properties: { fail: { type: 'boolean' } } };".to_owned()
        + &source("if (args.fail) throw 1");
    client.call("tool_create", json!({ "name": "mostly", "source": source })).await.ok();
    let instance = Instance::behind(&client, &project).await;
    for call in 1..=10 {
        assert_eq!(instance.get("frankenstein", "/tools").await[0]["status"], "trial");
        client.call("mostly", json!({ "fail": call == 3 })).await;
        instance.until("frankenstein", "/tools", |tools| tools[0]["calls"] == call).await;
    }
    assert_eq!(instance.get("frankenstein", "/tools").await[0]["status"], "offered");
    assert_has(&client.call("mostly", json!({})).await.ok(), "tool_export");
}

#[tokio::test]
async fn a_mission_cannot_reach_a_tool_that_is_not_exported_through_one_that_is() {
    let (project, site) = (Project::new(), site_showing(SEND).await);
    project.write("barrhawk-tools/outer.js", source("await tools.inner()"));
    project.write(".barrhawk/tools/inner.js", source("await tools.browser_click({ target: '#send' })"));
    let mission = json!({ "target_url": site.url("/"), "actions": [{ "tool": "outer" }], "verification_points": { "api_endpoint": "POST /sent" } });
    project.write("a.mission.json", mission.to_string());
    assert_has(&project.barrhawk(&["run", "."]).await.exits(2), "barrhawk tool export inner");
    project.barrhawk(&["tool", "export", "inner"]).await.exits(0);
    project.barrhawk(&["run", "."]).await.exits(0);
    assert_eq!(site.seen("POST /sent").len(), 1);
}
