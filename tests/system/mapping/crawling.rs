use super::{GRAPH, each, page};
use crate::support::{Project, Reply, Site, assert_has, assert_lacks};
use serde_json::json;

#[tokio::test]
async fn routes_that_only_scripts_know_are_found() {
    let (site, project) = (Site::showing(include_str!("pages/router.html")).await, Project::new());
    site.page("/people", include_str!("pages/router.html")).reply("GET /api/people", Reply::json(json!([])));

    project.barrhawk(&["map", &site.url("/"), "--max-depth", "1"]).await.exits(0);

    let pages = project.json(GRAPH)["pages"].clone();
    assert_eq!(each(&pages, "path"), ["/", "/#/help", "/orders", "/people"]);
    assert_eq!(each(&pages, "heading"), ["Home", "Help", "Orders", "People"]);
    // The server has no /orders.
    let orders = page(&project, "/orders");
    assert_eq!(orders["clicks"], json!(["role=button[name=\"Orders\"]"]));
    assert_eq!(orders["forms"][0]["opened_by"], "role=button[name=\"New order\"]");
    assert_eq!(each(&orders["forms"][0]["fields"], "label"), ["Product"]);
    assert_has(&page(&project, "/")["requests"].to_string(), "GET /api/people");
}

#[tokio::test]
async fn ten_thousand_rows_are_one_page_and_the_limits_say_what_they_cut() {
    let rows: String = (1..=10_000).map(|id| format!("<li><a href=/items/{id}>Item {id}</a>")).collect();
    let site = Site::showing(format!("<a href=/z>Z</a><a href=/?sort=name>Sort</a><ul>{rows}</ul>")).await;
    site.page("/items/1", "<a href=/deep>Deep</a>").page("/z", "Z").page("/deep", "Deep");
    let project = Project::new();
    // A debug build on a busy machine can take seconds over so many links.
    project.write("bridge.config.json", r#"{ "missedHeartbeats": 60 }"#);

    let said = project.barrhawk(&["map", &site.url("/"), "--max-depth", "1"]).await.exits(0);
    assert_eq!(each(&project.json(GRAPH)["pages"], "path"), ["/", "/items/*", "/z"]);
    assert_eq!(Vec::from_iter(site.routes_seen()), ["GET /", "GET /items/1", "GET /z"]);
    assert_has(&said, "past --max-depth: /deep");
    assert_has(&said, "one page stands for all of: /items/*");

    assert_has(
        &project.barrhawk(&["map", &site.url("/"), "--max-pages", "1"]).await.exits(0),
        "past --max-pages: /items/*, /z",
    );
}

#[tokio::test]
async fn a_form_is_described_without_its_values_and_the_same_each_time() {
    let other = Site::showing("Another origin").await;
    let site = Site::showing(format!(
        "<h1>Hi hunter-22</h1><a href={}>Out</a><form method=post action=/items>
         <input type=hidden name=csrf value=t0ken-1><label>Name: <input name=name required maxlength=40 value=Private></label>
         <label>Colour <select name=colour><option>Red<option>Blue</select></label>
         <fieldset><legend>Size</legend><label><input type=radio name=size>S</label><label><input type=radio name=size>L</label></fieldset>
         <button>Add</button></form>",
        other.url("/")
    ))
    .await;
    let project = Project::new().env("BARRHAWK_SECRET_KEY", "hunter-22");

    project.barrhawk(&["map", &site.url("/")]).await.exits(0);
    project.barrhawk(&["map", &site.url("/"), "--out", "again.json"]).await.exits(0);

    assert_eq!(project.read(GRAPH), project.read("again.json"));
    let form = page(&project, "/")["forms"][0].clone();
    assert_eq!(form["endpoint"], "POST /items");
    assert_eq!(
        form["fields"],
        json!([
            { "label": "Name", "name": "name", "type": "text", "required": true, "max_length": 40, "selector": "role=textbox[name=\"Name:\"]" },
            { "label": "Colour", "name": "colour", "type": "select-one", "options": ["Red", "Blue"], "selector": "role=combobox[name=\"Colour\"]" },
            { "label": "Size", "name": "size", "type": "radio", "options": ["S", "L"], "selector": "role=radio[name=\"S\"]" },
        ])
    );
    ["t0ken-1", "Private", "hunter-22"].iter().for_each(|hidden| assert_lacks(&project.read(GRAPH), hidden));
    assert!(other.routes_seen().is_empty());
}
