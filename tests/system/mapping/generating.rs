use super::{GRAPH, page};
use crate::support::{Database, Engine, Project, Ran, Reply, Site, assert_has, assert_lacks};
use serde_json::{Value, json};

pub const MISSION: &str = "task.mission.json";
const TASK: &str = "go to /items/new\ntype \"Desk lamp\" into Name\nclick \"Save\"\nverify \"Saved\" is visible\n";

fn project_with_graph(origin: &str) -> Project {
    let field = |label: &str, kind: &str| json!({ "label": label, "name": label.to_lowercase(), "type": kind, "selector": format!("#{}", label.to_lowercase()) });
    let mut colour = field("Colour", "select-one");
    colour["options"] = json!(["Red", "Blue"]);
    let form = json!({
        "endpoint": "POST /items", "fields": [field("Name", "text"), colour, field("Password", "password")],
        "buttons": [{ "name": "Save", "selector": "#save" }, { "name": "Delete", "selector": "#delete" }],
    });
    let links = json!([{ "to": "/items/new", "name": "Add", "selector": "#a" }, { "to": "/tags/new", "name": "Add", "selector": "#b" }]);
    let pages = json!([{ "path": "/", "url": "/", "links": links }, { "path": "/items/new", "url": "/items/new", "forms": [form] }]);
    let project = Project::new();
    project.write(GRAPH, json!({ "version": 1, "origin": origin, "start": "/", "pages": pages }).to_string());
    project
}

pub async fn generate(project: &Project, task: &str) -> Ran {
    project.write("task.md", task);
    project.barrhawk(&["generate", "task.md", "--force"]).await
}

#[tokio::test]
async fn a_step_with_no_one_meaning_is_an_error_with_its_line() {
    let project = project_with_graph("http://app.test");
    for (task, line, why) in [
        ("# Title\n\n- go to /items/new\n- frobnicate the lamp", 4, "not understood"),
        ("go to /item/new", 1, "Did you mean \"/items/new\""),
        ("go to /items/new\ntype \"a\" into Nome", 2, "no field \"Nome\""),
        ("go to /items/new\nselect \"Green\" from Colour", 2, "no option \"Green\""),
        ("go to /items/new\n\nclick \"Publish\"", 3, "no link or button"),
        ("click \"Add\"", 1, "several"),
        ("go to http://other.test/", 1, "The graph is of"),
    ] {
        let said = generate(&project, task).await.exits(2);
        assert_has(&said, &format!("task.md:{line}:"));
        assert_has(&said, why);
    }
    assert_has(&generate(&project, "go to /items/new").await.exits(2), "checks nothing");
    assert_has(&generate(&project, "# Only a title").await.exits(2), "no steps");
    assert!(!project.path(MISSION).exists());
}

#[tokio::test]
async fn markdown_as_people_write_it_gives_the_same_mission_and_replaces_none_unasked() {
    let project = project_with_graph("http://app.test");
    assert_has(&generate(&project, TASK).await.exits(0), "Not checked: the database, since DATABASE_URL is not set");
    let mut plain = project.json(MISSION);
    assert_has(&project.barrhawk(&["generate", "task.md"]).await.exits(2), "--force");
    assert_has(&project.barrhawk(&["generate", "task.md", "--force", "--out", "task.md"]).await.exits(2), "no mission");

    let written = "\u{feff}# SHOP-12: Add a lamp\r\n\r\n## Description\r\nLamps sell well.\r\n\r\n## Steps\r\n<!-- draft -->\r\n\
        1. Go to `/items/new`\r\n2) Type “Desk lamp”\r\n   into **Name**\r\n- [ ] Click `Save`.\r\n\r\n**Verify \"Saved\" is visible**\r\n";
    assert_has(&generate(&project, written).await.exits(0), "not as steps: line 4.");
    (plain["ticket_id"], plain["intent"]) = ("SHOP-12".into(), "Add a lamp".into());
    assert_eq!(project.json(MISSION), plain);
}

#[tokio::test]
async fn decomposed_accents_and_no_break_spaces_give_the_same_mission() {
    let project = project_with_graph("http://app.test");
    let task = |typed: &str, shown: &str| TASK.replace("Desk lamp", typed).replace("Saved", shown);
    generate(&project, &task("Café lamp", "Café lamp")).await.exits(0);
    let plain = project.read(MISSION);
    assert_has(&plain, "\"new\"");

    for odd in ["Cafe\u{301} lamp", "Café\u{a0}lamp"] {
        for task in [task(odd, "Café lamp"), task("Café lamp", odd)] {
            generate(&project, &task).await.exits(0);
            assert_eq!(project.read(MISSION), plain);
        }
    }
}

#[tokio::test]
async fn the_schema_gives_the_table_and_what_has_to_be_unique() {
    let project = project_with_graph("http://app.test");
    let database = Database::new(Engine::Postgres, &project).await;
    database.run("CREATE TABLE items (id serial PRIMARY KEY, name text UNIQUE, colour int, password text)").await;
    database.run("CREATE TABLE tags (name text)").await;
    let project = project.env("DATABASE_URL", &database.url);

    let task = "go to /items/new\ntype \"Desk lamp\" into Name\nselect \"red\" from Colour\ntype \"hunter-2\" into Password\nclick Save";
    let said = generate(&project, task).await.exits(0);

    assert_has(&said, "Not checked: how \"Colour\", \"Password\" is stored");
    assert_lacks(&(said + &project.read(MISSION)), "hunter-2");
    let lamp = "Desk lamp {{unique}}";
    assert_eq!(
        project.json(MISSION)["verification_points"],
        json!({ "api_endpoint": "POST /items", "db_table": "items", "expected_values": { "name": lamp }, "ui_text": [lamp] })
    );
}

#[tokio::test]
async fn a_models_steps_pass_the_grammar_and_the_graph_or_are_refused() {
    let model = Site::start().await;
    let project =
        project_with_graph("http://app.test").env("BARRHAWK_LLM_URL", &model.url("/v1")).env("BARRHAWK_LLM_MODEL", "m");
    let answering = async |steps: Value| {
        let content = json!({ "lines": [{ "line": 2, "steps": steps }] }).to_string();
        model.reply(
            "POST /v1/chat/completions",
            Reply::json(json!({ "choices": [{ "message": { "content": content } }] })),
        );
        generate(&project, "go to /items/new\nSomebody stocks a Desk lamp\nverify \"Saved\" is visible").await
    };
    generate(&project, TASK).await.exits(0);
    let plain = project.read(MISSION);
    assert!(model.routes_seen().is_empty());

    assert_has(&answering(json!([])).await.exits(2), "no steps");
    assert_has(&answering(json!(["do the thing"])).await.exits(2), "not understood");
    assert_has(&answering(json!(["click \"Invented\""])).await.exits(2), "no link or button");
    assert_has(&answering(json!(["click \"Delete\""])).await.exits(2), "does not ask for");
    assert_has(
        &answering(json!(["type \"Desk lamp\" into \"Name\"", "click \"Save\""])).await.exits(0),
        "The model read line 2",
    );
    assert_eq!(project.read(MISSION), plain);
}

#[tokio::test]
async fn a_heal_reaches_the_graph_and_under_ci_only_the_patch() {
    let site = Site::start().await;
    let show = |id: &str| {
        site.page("/items/new", format!("<form method=post action=/items><label>Name <input id=name name=name></label><button id={id}>Save</button></form>"));
    };
    site.reply("POST /items", Reply::html("Saved"));
    let project = project_with_graph(&site.url("")).impatient();
    generate(&project, TASK).await.exits(0);
    show("save");
    project.barrhawk(&["run", MISSION]).await.exits(0);
    let before = project.read(GRAPH);

    show("store");
    Ran::of(&project.command(&["run", MISSION]).env("CI", "true").output().await.unwrap()).exits(0);
    assert_eq!(project.read(GRAPH), before);
    assert_has(&project.read(".barrhawk/reports/heal.patch"), "+++ b/semantic_graph.json");

    assert_has(&project.barrhawk(&["run", MISSION]).await.exits(0), "semantic_graph.json has them too");
    assert_eq!(
        page(&project, "/items/new")["forms"][0]["buttons"],
        json!([{ "name": "Save", "selector": "role=button[name=\"Save\"]" }, { "name": "Delete", "selector": "#delete" }])
    );
}
