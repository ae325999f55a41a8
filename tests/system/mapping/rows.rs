//! A generated mission acts on the row that its task names, and checks that one.

use super::generating::{MISSION, generate};
use crate::support::{Database, Engine, Project, Reply, Site, assert_has, assert_lacks};
use serde_json::json;

const FORM: &str = "<label>Name <input name=name></label><label>Qty <input type=number name=qty></label>
    <label>Email <input type=email name=email></label><label><input type=checkbox name=gift>Gift</label><button>Save</button>";
const ADD: &str = "go to /items/new\ntype \"Lamp\" into Name\nclick Save\n";

/// A mapped site that lists some items, each with forms of its own.
struct Shop {
    site: Site,
    project: Project,
}

impl Shop {
    async fn listing(names: &[&str]) -> Self {
        let (site, project) = (Site::start().await, Project::new().impatient());
        let database = Database::new(Engine::Sqlite, &project).await;
        database
            .run("CREATE TABLE items (id integer PRIMARY KEY, name text, qty integer, email text, gift boolean)")
            .await;
        database.run("INSERT INTO items (name) VALUES ('Desk'), ('Chair')").await;
        let row = |(name, id)| {
            format!(
                "<tr><td>{name}<td><a href=/items/{id}/edit>Edit</a>
                <td><form method=post action=/items/{id}/stock><input name=stock aria-label=Stock><button>Set</button></form>
                <td><form method=post action=/items/{id}/delete><button>Delete</button></form>"
            )
        };
        let rows: String = names.iter().zip(1..).map(row).collect();
        site.page("/items", format!("<a href=/items/new>New item</a><table>{rows}</table>"));
        site.page("/items/new", format!("<h1>New item</h1><form method=post action=/items>{FORM}</form>"));
        site.page("/items/1/edit", format!("<form method=post action=/items/1>{FORM}</form>"));
        let project = project.env("DATABASE_URL", &database.url);
        project.barrhawk(&["map", &site.url("/items")]).await.exits(0);
        Self { site, project }
    }

    /// Runs the mission against an app that answers `route` with `sql`, in which `NAME` is the name that was sent.
    async fn passes(&self, route: &str, sql: &'static str) -> bool {
        let file = self.project.path("app.db");
        self.site.on(route, move |seen| {
            let name = seen.body.split('&').find_map(|pair| pair.strip_prefix("name=")).unwrap_or_default();
            rusqlite::Connection::open(&file).unwrap().execute_batch(&sql.replace("NAME", name)).unwrap();
            Reply::html("Done")
        });
        self.project.command(&["run", MISSION]).output().await.unwrap().status.success()
    }
}

#[tokio::test]
async fn a_step_that_names_no_row_does_not_get_the_first() {
    for names in [&["Desk"][..], &["Desk", "Chair"]] {
        let Shop { project, .. } = Shop::listing(names).await;
        assert_has(&generate(&project, &format!("{ADD}click Delete")).await.exits(2), "Name its row");
        if names.len() > 1 {
            assert_has(&generate(&project, "type \"5\" into Stock\npress Enter").await.exits(2), "Name its row");
            let task = "type \"5\" into Stock in the \"Chair\" row\nsubmit the form";
            assert_has(&generate(&project, task).await.exits(2), "by its row");
        }
    }
}

#[tokio::test]
async fn an_edit_has_to_reach_the_row_in_its_path() {
    let shop = Shop::listing(&["Desk", "Chair"]).await;
    let rename = "type \"Table\" into Name\nclick Save\nverify \"Done\" is visible";
    let said = generate(&shop.project, &format!("go to /items/1/edit\n{rename}")).await.exits(0);
    ["which row", "second run"].iter().for_each(|warning| assert_lacks(&said, warning));

    assert!(shop.passes("POST /items/1", "UPDATE items SET name = 'NAME' WHERE id = 1").await);
    assert!(!shop.passes("POST /items/1", "UPDATE items SET name = 'NAME' WHERE id = 2").await);
    assert!(!shop.passes("POST /items/1", "INSERT INTO items (name) VALUES ('NAME')").await);

    let by_link = format!("go to /items/1/edit\ngo to /items\nclick Edit in the \"Chair\" row\n{rename}");
    assert_has(&generate(&shop.project, &by_link).await.exits(0), "Not checked: which row");
    for step in ["type \"5\" into Qty", "check Gift"] {
        let task = format!("go to /items/1/edit\n{step}\nclick Save");
        assert_has(&generate(&shop.project, &task).await.exits(0), "a second run fails");
    }
}

#[tokio::test]
async fn a_deleted_row_has_to_be_there_and_then_gone() {
    let shop = Shop::listing(&["Desk", "Chair"]).await;
    generate(&shop.project, "click Delete in the \"Chair\" row\nverify \"Done\" is visible").await.exits(0);

    assert!(!shop.passes("POST /items/2/delete", "").await);
    assert!(shop.passes("POST /items/2/delete", "DELETE FROM items WHERE id = 2").await);
    assert!(!shop.passes("POST /items/2/delete", "").await);

    generate(&shop.project, &format!("{ADD}click Delete in the \"Lamp\" row")).await.exits(0);
    assert_eq!(
        shop.project.json(MISSION)["actions"].as_array().unwrap().last().unwrap()["args"],
        json!({ "table": "items", "values": { "name": "Lamp" }, "expect": "absent" })
    );
}

#[tokio::test]
async fn a_form_that_is_to_be_rejected_must_store_nothing() {
    let shop = Shop::listing(&["Desk"]).await;
    let task = "go to /items/new\ntype \"not-an-email\" into Email\nclick Save\nverify \"New item\" is visible";
    assert_has(&generate(&shop.project, task).await.exits(0), "taken to be rejected");
    assert!(shop.passes("POST /items", "").await);

    for (message, is_rejected) in [("Name is too short", true), ("Saved. It must be approved", false)] {
        generate(&shop.project, &format!("{ADD}verify \"{message}\" is visible")).await.exits(0);
        let mission = shop.project.json(MISSION);
        assert_eq!(mission["actions"][2]["args"]["expect"] == "absent", is_rejected, "{mission}");
        assert_eq!(mission["verification_points"].is_null(), is_rejected);
    }
}
