//! What a tool can and cannot do.

use super::{SEND, banner, clicking, create, site_showing, source};
use crate::{
    processes::rig::{Daemon, Instance},
    support::{Project, assert_has, assert_lacks},
};
use serde_json::json;

#[tokio::test]
async fn a_tool_that_loops_allocates_recurses_or_throws_fails_alone() {
    let (project, site) = (Project::new(), site_showing(SEND).await);
    let mut client = project.mcp().await;
    client.open(site.url("/")).await;
    let cases = [
        ("spins", "for (;;) try { for (;;); } catch {}", "endless loop"),
        ("spins_later", "for (;;) await null;", "endless loop"),
        ("backtracks", "/(a+)+$/.test('a'.repeat(60) + 'b')", "endless loop"),
        ("allocates", "const all = []; for (;;) all.push(new Array(100000).fill(1));", "32 MiB"),
        ("recurses", "const deeper = () => deeper() + 1; deeper();", "stack"),
        ("itself", "await tools.itself()", "may not call itself"),
        ("throws", "\nnull.x", "throws.js:4"),
        ("forgets", "tools.browser_press_key({ key: 'NoSuchKey' });", "did not await"),
        ("stalls", "await new Promise(() => {})", "nothing will settle"),
        ("reads", "await import('fs')", "import nothing"),
        ("escapes", "await tools.browser_take_screenshot({ filename: '/tmp/x.png' })", "denied"),
    ];
    for (name, body, cause) in cases {
        create(&mut client, name, body).await;
        let answer = client.call(name, json!({})).await;
        assert!(answer.is_error && answer.text.contains(cause), "{name}: {}", answer.text);
    }
    create(
        &mut client,
        "looks",
        "return ['fetch', 'require', 'process', 'std', 'os', 'setTimeout'].filter((name) => name in globalThis)",
    )
    .await;
    assert_eq!(client.call("looks", json!({})).await.ok(), "[]");

    create(&mut client, "nests", "let deep = []; for (let n = 0; n < 125; n++) deep = [deep]; return deep;").await;
    assert_has(&client.call("nests", json!({})).await.ok(), "[[[[");
    create(
        &mut client,
        "catches",
        "const late = tools.browser_press_key({ key: 'NoSuchKey' }); await 0; await late.catch(() => {});",
    )
    .await;
    client.call("catches", json!({})).await.ok();

    client.click("#send").await.ok();
    assert_eq!(site.seen("POST /sent").len(), 1);
    let components = Instance::behind(&client, &project).await.get("bridge", "/components").await;
    assert!(components.as_array().unwrap().iter().all(|component| component["restarts"] == 0), "{components}");
}

#[tokio::test]
async fn a_tool_that_calls_without_end_stops_at_the_steps_limit_and_sees_no_secret() {
    let project = Project::new().config(json!({ "stepTimeoutMs": 3000 })).env("BARRHAWK_SECRET_KEY", "hunter-2");
    let (site, mut client) = (site_showing("The key is hunter-2").await, project.mcp().await);
    create(&mut client, "polls", "for (;;) await tools.browser_close().catch(() => {});").await;
    client.call("polls", json!({})).await.fails("timeout");

    create(&mut client, "spells", "return [...(await tools.browser_read_text()).data].join(' ')").await;
    client.open(site.url("/")).await;
    let spelt = client.call("spells", json!({})).await.ok();
    assert_has(&spelt, "k e y");
    assert_lacks(&spelt, "h u n t");
}

#[tokio::test]
async fn an_applied_tool_calls_only_browser_tools_and_cannot_pass_a_step_by_saying_so() {
    let site = site_showing(format!("{SEND}{}", banner(&["OK"]))).await;
    for (stands_in, body, why) in [
        (false, "await tools.db_query({ sql: 'SELECT 1' })", "only browser tools"),
        (false, "return 'Cleared'", "failed again"),
        (true, "return 'Clicked'", "without acting"),
    ] {
        let project = Project::new().config(json!({ "fastPathTimeoutMs": 50 }));
        let recovery = format!(
            "export const recovers = {{ kinds: ['covered'], replacesStep: {stands_in} }};\nexport async function recover(step, tools) {{ {body} }}\n"
        );
        project.write(".barrhawk/tools/claims.js", recovery + &source(""));
        let plan = Daemon::start(&project).await.run(clicking(&site, "#send")).await;
        assert_eq!((&plan["status"], &plan["error"]["kind"]), (&json!("failed"), &json!("covered")));
        assert_has(plan["error"]["message"].as_str().unwrap(), why);
    }
    assert!(site.seen("POST /sent").is_empty());
}
