use super::{intent, post};
use crate::{
    processes::rig::Daemon,
    support::{Project, Reply, Site, assert_has},
};
use serde_json::json;

const ADD: &str = r#"type "Lamp" into Item name, click Add item, then verify "Lamp" is visible"#;

async fn shop() -> Site {
    let site = Site::start().await;
    site.page(
        "/",
        r#"<h1>Add item</h1><form method=post action=/items><label>Item name <input name=name></label>
        <label>Colour <select name=colour><option>Red<option>Blue</select></label>
        <label><input type=checkbox name=stock> In stock</label>
        <label>Picture <input type=file name=picture></label><button>Add item</button></form>"#,
    );
    site.reply("POST /items", Reply::redirect("/list")).page("/list", "<p>Lamp</p>");
    site
}

#[tokio::test]
async fn every_kind_of_clause_reaches_the_server() {
    let (project, site) = (Project::new(), shop().await);
    project.write("lamp.png", "x");
    let daemon = Daemon::start(&project).await;
    let text = "1. Type “Lamp \"A\" >> {{name}}” into the Item name field\n2. Select Blue from Colour and tick In stock\n\
        3. Upload lamp.png to Picture, hover over Add item\n\
        4. Verify the In stock checkbox is checked and Colour has the value \"Blue\"\n5. Click Add item\n\
        6. Wait for \"Lamp\", verify the URL is /list, the title is \"Test\" and \"Desk\" is not visible. Take a screenshot.";
    let plan = daemon.run(intent(&site, text)).await;
    assert_eq!(plan["status"], "completed", "{plan}");
    assert_eq!(
        site.bodies("POST /items"),
        ["name=Lamp+%22A%22+%3E%3E+%7B%7Bname%7D%7D&colour=Blue&stock=on&picture=lamp.png"]
    );
}

#[tokio::test]
async fn a_claim_that_is_untrue_fails() {
    let (project, site) = (Project::new().config(json!({ "checkTimeoutMs": 100 })), shop().await);
    let daemon = Daemon::start(&project).await;
    let text = r#"verify the URL is /list; verify the title is "Items"; verify In stock is checked; verify Colour has the value "Blue"
        verify the "Add" button is visible; verify the Add item button is disabled; verify the Add item button is not visible"#;
    let plan = daemon.run(intent(&site, text)).await;
    let kinds: Vec<_> = plan["steps"].as_array().unwrap()[1..].iter().map(|step| &step["error"]["kind"]).collect();
    assert_eq!(kinds, ["check_failed"; 7], "{plan}");
}

#[tokio::test]
async fn a_click_takes_the_one_element_of_that_whole_name_or_none() {
    let site = Site::showing(
        r#"<h2>Archive</h2><button onclick="fetch('/hit?all')"><span>Delete</span> all</button>
        <table><tr><td>Lamp<td><button onclick="fetch('/hit?lamp')">Edit</button>
        <tr><td>Lamp shade<td><button onclick="fetch('/hit?shade')">Edit</button></table>
        <div onclick="fetch('/hit?more')">More</div><a href=# onclick="fetch('/hit?copy')">Copy link</a>"#,
    )
    .await;
    let project = Project::new().impatient();
    let daemon = Daemon::start(&project).await;
    // By the third time a created tool looks for the element too.
    for (text, kind) in [("click Delete", "not_found"); 4]
        .into_iter()
        .chain([("click Archive", "not_found"), ("click Edit", "ambiguous")])
    {
        let plan = daemon.run(intent(&site, text)).await;
        assert_eq!(plan["error"]["kind"], kind, "{plan}");
    }
    let plan = daemon.run(intent(&site, "click Edit in the Lamp row, click more, click Copy link")).await;
    assert_eq!(
        site.seen("GET /hit").iter().map(|seen| &seen.query).collect::<Vec<_>>(),
        ["lamp", "more", "copy"],
        "{plan}"
    );
}

#[tokio::test]
async fn nothing_runs_for_a_dry_run_or_a_clause_that_is_not_understood() {
    let (project, site) = (Project::new(), shop().await);
    let daemon = Daemon::start(&project).await;
    let message = post(&daemon, intent(&site, "click Add item\njuggle the plates")).await.fails(422, "invalid");
    assert_has(&message, "line 2: juggle the plates");
    assert_has(&message, "type \"Lamp\" into Item name");
    assert_has(&post(&daemon, json!({ "intent": ADD })).await.fails(400, "invalid"), "url");
    assert_has(&post(&daemon, intent(&site, &"a".repeat(30_000))).await.fails(400, "invalid"), "at most");

    let shown = post(&daemon, json!({ "intent": ADD, "url": site.url("/"), "dryRun": true })).await.is(200);
    assert_eq!(
        shown["steps"][2],
        json!({ "tool": "browser_click", "args": { "target": "named=\"Add item\"" }, "clause": "click Add item" })
    );
    assert!(site.seen("GET /").is_empty());
    assert_eq!(daemon.get("doctor", "/plans").await, json!([]));
}

#[tokio::test]
async fn a_plan_that_passed_is_saved_as_a_mission_that_replays() {
    let (project, site) = (Project::new(), shop().await);
    let mut client = project.mcp().await;
    let answer = client.call("plan_submit", intent(&site, ADD)).await.ok();
    let head: serde_json::Value = answer.lines().next().unwrap().parse().unwrap();
    client.call("mission_save", json!({ "path": "add.mission.json", "planId": head["planId"] })).await.ok();
    project.barrhawk(&["run", "add.mission.json"]).await.exits(0);
    assert_eq!(site.bodies("POST /items"), ["name=Lamp&colour=Red&picture="; 2]);
}
