//! Many tasks under one id.

use crate::{
    processes::rig::{Instance, asked, step},
    support::{Client, Project, Reply, Site, assert_has, assert_lacks, repo},
};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

/// `/page?N` shows its query and has a button that posts it. `/never` does not answer.
async fn site() -> Site {
    let site = Site::start().await;
    site.on("GET /page", |seen| {
        Reply::html(format!("<h1>{}</h1><form method=post action=/sent?{0}><button>Send</button></form>", seen.query))
    });
    site.reply("POST /sent", Reply::html("Thanks")).reply("GET /never", Reply::html("").after(3_600_000));
    site
}

fn evaluate(function: &str) -> Value {
    step("browser_evaluate", json!({ "function": function }))
}

fn send() -> Value {
    step("browser_click", json!({ "target": "text=Send" }))
}

fn id_in(answer: &str) -> String {
    regex_lite::Regex::new("plan-[0-9a-f]+").unwrap().find(answer).unwrap().as_str().to_owned()
}

fn sent(site: &Site) -> Vec<String> {
    site.seen("POST /sent").into_iter().map(|seen| seen.query).collect()
}

#[tokio::test]
async fn items_are_mapped_in_sessions_of_their_own_and_reduced_and_a_pipeline_hands_results_on() {
    let (project, site) = (Project::new(), site().await);
    let mut client = project.mcp().await;
    let counts = evaluate(
        "() => Number(document.querySelector('h1').textContent) + (localStorage.n = Number(localStorage.n ?? 0) + 1)",
    );
    let map = json!({ "url": site.url("/page?{{var.item}}"), "steps": [counts] });
    let reduce = json!({ "url": site.url("/page?{{var.results}}"), "steps": [send()] });
    let swarm = json!({ "mode": "map-reduce", "items": [10, 20, 30, 40, 50], "tasks": [map], "reduce": reduce });
    assert_has(&client.call("swarm_execute", swarm).await.ok(), "Tasks: 6 completed.");

    let double = json!({ "url": site.url("/page?{{var.previous}}"), "steps": [evaluate("() => 2 * document.querySelector('h1').textContent")] });
    let last = json!({ "url": site.url("/page?{{var.previous}}"), "steps": [send()] });
    let tasks = json!([{ "steps": [evaluate("() => 3")] }, double, double, last]);
    client.call("swarm_execute", json!({ "mode": "pipeline", "tasks": tasks })).await.ok();
    assert_eq!(sent(&site), ["%5B11%2C21%2C31%2C41%2C51%5D", "12"]);
}

#[tokio::test]
async fn a_partial_failure_aborts_goes_on_or_is_retried_where_nothing_was_done() {
    let project = Project::new().config(json!({ "fastPathTimeoutMs": 100, "checkTimeoutMs": 100 }));
    let mut client = project.mcp().await;
    let missing = step("verify_ui", json!({ "text": "Nowhere" }));
    for (on_failure, progress, opened, posted) in [
        ("abort", "1 failed, 2 skipped", 1, &[][..]),
        ("continue", "1 completed, 2 failed", 3, &["acts", "fine"]),
        ("retry", "1 completed, 2 failed", 5, &["acts", "fine"]),
    ] {
        let site = site().await;
        let task = |name: &str, steps: Value| json!({ "url": site.url(&format!("/page?{name}")), "steps": steps });
        let tasks =
            [task("looks", json!([missing])), task("acts", json!([send(), missing])), task("fine", json!([send()]))];
        let answer =
            client.call("swarm_execute", json!({ "tasks": tasks, "onFailure": on_failure, "concurrency": 1 })).await;
        let answer = answer.fails("check_failed");
        assert_has(&answer, progress);
        assert_eq!(answer.contains("not tried again"), on_failure == "retry", "{answer}");
        assert_eq!(site.seen("GET /page").len(), opened);
        assert_eq!(sent(&site), posted);
    }
}

#[tokio::test]
async fn a_killed_igor_loses_no_result_and_only_a_task_that_did_nothing_runs_again() {
    let (project, site) = (Project::new(), site().await);
    let mut client = project.mcp().await;
    site.reply("GET /stuck", Reply::html("").after(3_600_000));
    let go = |path| step("browser_navigate", json!({ "url": site.url(path) }));
    let tasks = json!([
        { "name": "done", "url": site.url("/page?done"), "steps": [send(), evaluate("() => 'kept'")] },
        { "name": "acted", "url": site.url("/page?acted"), "steps": [send(), go("/never")] },
        { "name": "looked", "url": site.url("/stuck"), "steps": [step("verify_ui", json!({ "text": "Free" }))] },
        { "name": "waited", "url": site.url("/page?waited"), "steps": [send()] },
    ]);
    let id =
        id_in(&client.call("swarm_execute", json!({ "tasks": tasks, "concurrency": 2, "wait": false })).await.ok());
    asked(&site, "GET /never", 1).await;
    asked(&site, "GET /stuck", 1).await;
    site.page("/stuck", "Free");

    let instance = Instance::behind(&client, &project).await;
    instance.child("igor-001", 0).await.signal(Signal::SIGKILL);

    let ended = instance.until("doctor", &format!("/plans/{id}"), |plan| plan["status"] == "failed").await;
    let tasks = ended["swarm"]["tasks"].as_array().unwrap();
    let facts: Vec<_> = tasks.iter().map(|task| json!([task["status"], task["attempts"]])).collect();
    assert_eq!(json!(facts), json!([["completed", 1], ["failed", 1], ["completed", 2], ["completed", 1]]));
    assert_eq!((&tasks[0]["result"], &tasks[1]["error"]["kind"]), (&json!("kept"), &json!("crashed")));
    let mut posted = sent(&site);
    posted.sort();
    assert_eq!(posted, ["acted", "done", "waited"]);
}

#[tokio::test]
async fn a_swarm_leaves_room_for_direct_calls_has_a_bounded_queue_and_can_be_cancelled() {
    let (project, site) = (Project::new(), site().await);
    project.write("doctor.config.json", r#"{ "pool": { "maxIgors": 1, "sessionsPerIgor": 2 } }"#);
    let mut client = project.mcp().await;
    let swarm =
        |items: usize| json!({ "items": vec![1; items], "tasks": [{ "url": site.url("/never") }], "wait": false });
    assert_has(&client.call("swarm_execute", swarm(1001)).await.fails("invalid"), "1 to 1000 tasks");
    let first = id_in(&client.call("swarm_execute", swarm(1000)).await.ok());
    asked(&site, "GET /never", 1).await;
    let second = id_in(&client.call("swarm_execute", swarm(1000)).await.ok());
    assert_has(&client.call("swarm_execute", swarm(1)).await.fails("unreachable"), "2000 tasks");

    assert_has(&client.open(site.url("/page?mine")).await, "mine");
    assert_has(&client.call("swarm_status", json!({ "swarmId": first })).await.ok(), "1 executing, 999 pending");

    client.call("swarm_cancel", json!({ "swarmId": second })).await.ok();
    assert_has(&client.call("swarm_cancel", json!({ "swarmId": first })).await.ok(), "1 cancelled, 999 skipped");
    assert_eq!(site.seen("GET /never").len(), 1);
}

async fn violations_by_axe_itself(client: &mut Client, url: &str) -> Value {
    client.open(url).await;
    let load = "new Promise((onload) => document.head.append(Object.assign(document.createElement('script'), { src: '/axe.js', onload })))";
    client.evaluate(&format!("{load}.then(() => axe.run()).then((all) => all.violations.map((each) => [each.id, each.nodes.length]).sort())")).await
}

#[tokio::test]
async fn an_accessibility_swarm_finds_what_axe_does_and_tells_a_shared_issue_once() {
    let (project, site) = (Project::new(), Site::start().await);
    let axe = std::fs::read(repo("node_modules/axe-core/axe.min.js")).unwrap();
    project.write("node_modules/axe-core/axe.min.js", &axe);
    site.reply("GET /axe.js", Reply::new("text/javascript", axe));
    let flaws = ["<input>", "<p style='color: #ccc'>Faint</p>", "<a href=/></a><a href=/a></a><ul><div>x</div></ul>"];
    let urls: Vec<String> = (0..flaws.len()).map(|number| site.url(&format!("/{number}"))).collect();
    for (number, flaw) in flaws.iter().enumerate() {
        site.page(
            &format!("/{number}"),
            format!("<header><img id=logo src=data:, width=20 height=20></header><main><h1>Page</h1>{flaw}</main>"),
        );
    }
    let mut client = project.mcp().await;

    let answer = client.call("swarm_accessibility", json!({ "urls": urls })).await.ok();

    assert_eq!(answer.matches("critical, image-alt, pages: 3").count(), 1, "{answer}");
    assert_has(&answer, "#logo (on 3 pages)");
    assert_lacks(&answer, "led to");
    let whole = Instance::behind(&client, &project).await.get("doctor", &format!("/plans/{}", id_in(&answer))).await;
    for (task, url) in whole["swarm"]["tasks"].as_array().unwrap().iter().zip(&urls) {
        let mut found: Vec<_> = task["result"]["violations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| json!([each["id"], each["count"]]))
            .collect();
        found.sort_by_key(ToString::to_string);
        assert!(found.len() > 1);
        assert_eq!(json!(found), violations_by_axe_itself(&mut client, url).await);
    }
    let partly =
        client.call("swarm_accessibility", json!({ "urls": [urls[0], site.url("/gone")] })).await.fails("unreachable");
    assert_has(&partly, "status 404");
    assert_has(&partly, "Pages audited: 1.");
}

#[tokio::test]
async fn a_task_for_which_a_tool_acted_is_not_retried_and_its_item_is_not_shown() {
    let (project, site) = (Project::new().config(json!({ "fastPathTimeoutMs": 100 })), site().await);
    let tool = "export const description = 'Sends', recovers = { kinds: ['not_found'] };
        export const recover = (_, tools) => tools.browser_click({ target: 'text=Send' }); export default recover;";
    project.write("barrhawk-tools/sends.js", tool);
    let task = json!({ "url": site.url("/page"), "steps": [step("browser_click", json!({ "target": "#gone" }))] });
    let swarm = json!({ "items": [{ "pw": "hunter-2" }], "tasks": [task], "reduce": task, "onFailure": "retry" });

    let answer = project.mcp().await.call("swarm_execute", swarm).await.fails("not_found");

    assert_has(&answer, "1 failed, 1 skipped");
    assert_lacks(&answer, "hunter-2");
    assert_eq!(sent(&site).len(), 1);
}
