//! `mission_save` for writes that store nothing typed, and for rows that change more than once.

use super::shop::name_in;
use crate::support::{Client, Database, Engine, Project, Reply, Site, assert_has, assert_lacks};
use serde_json::json;
use std::sync::{Arc, Mutex};

/// Each route with its SQL, in which `$name` is the row's name and `$to` the field's text.
const WRITES: [(&str, &str); 9] = [
    ("add", "INSERT INTO todos (name) VALUES ('$name')"),
    ("rename", "UPDATE todos SET name = '$to' WHERE name = '$name'"),
    ("tick", "UPDATE todos SET done = NOT done WHERE name = '$name'"),
    ("toggle", "UPDATE todos SET status = CASE status WHEN 'open' THEN 'closed' ELSE 'open' END WHERE name = '$name'"),
    ("archive", "UPDATE todos SET deleted_at = CURRENT_TIMESTAMP WHERE name = '$name'"),
    ("remove", "DELETE FROM todos WHERE name = '$name'"),
    ("star", "INSERT INTO stars (todo_id) SELECT id FROM todos WHERE name = '$name'"),
    ("like", "UPDATE todos SET likes = likes + 1 WHERE name = '$name'"),
    ("nothing", "DELETE FROM todos WHERE id < 0"),
];
/// What each request writes, even if its own write is lost.
const NOISE: [&str; 4] = [
    "INSERT INTO sessions (todo_id) VALUES (1)",
    "INSERT INTO audit_log (todo_id) VALUES (1)",
    "UPDATE users SET last_login = CURRENT_TIMESTAMP",
    "UPDATE todos SET updated_at = CURRENT_TIMESTAMP WHERE name = '$name'",
];

/// A list of things to do, which starts with "Desk" and "Rug".
struct Todos {
    site: Site,
    project: Project,
    database: Arc<Database>,
    /// The route that answers as ever and writes nothing.
    lost: Arc<Mutex<&'static str>>,
}

/// For the site's handlers, which cannot await.
fn run(database: &Database, statements: &[String]) -> Vec<serde_json::Value> {
    let all = async {
        let mut rows = Vec::new();
        for sql in statements {
            rows = database.run(sql).await;
        }
        rows
    };
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    std::thread::scope(|scope| scope.spawn(|| runtime().block_on(all)).join().unwrap())
}

impl Todos {
    async fn open(engine: Engine) -> Self {
        let project = Project::new().impatient();
        let id = if matches!(engine, Engine::Sqlite) { "id INTEGER PRIMARY KEY" } else { "id SERIAL PRIMARY KEY" };
        let database = Arc::new(Database::new(engine, &project).await);
        for sql in [
            format!("CREATE TABLE todos ({id}, name VARCHAR(99), done BOOLEAN DEFAULT FALSE, status VARCHAR(9) DEFAULT 'open', likes INT DEFAULT 0, deleted_at TIMESTAMP NULL, updated_at TIMESTAMP NULL)"),
            format!("CREATE TABLE users ({id}, last_login TIMESTAMP NULL)"),
            "INSERT INTO users (last_login) VALUES (NULL)".to_owned(),
            "INSERT INTO todos (name) VALUES ('Desk'), ('Rug')".to_owned(),
        ].into_iter().chain(["stars", "sessions", "audit_log"].map(|table| format!("CREATE TABLE {table} ({id}, todo_id INT)"))) {
            database.run(&sql).await;
        }
        let (site, lost, listed) = (Site::start().await, Arc::new(Mutex::new("")), database.clone());
        site.on("GET /", move |_| {
            let rows =
                run(&listed, &["SELECT name, done FROM todos WHERE deleted_at IS NULL AND name <> ''".to_owned()]);
            Reply::html(format!("{}<script>{}.forEach(show)</script>", include_str!("pages/todos.html"), json!(rows)))
        });
        for (route, sql) in WRITES {
            let (database, lost) = (database.clone(), lost.clone());
            site.on(&format!("POST /{route}"), move |request| {
                let to = serde_json::from_str::<serde_json::Value>(&request.body).unwrap()["to"].take();
                let filled =
                    |sql: &str| sql.replace("$name", &name_in(request)).replace("$to", to.as_str().unwrap_or_default());
                let own = (*lost.lock().unwrap() != route).then_some(sql);
                run(&database, &NOISE.into_iter().chain(own).map(filled).collect::<Vec<_>>());
                Reply::json(json!({}))
            });
        }
        Self { site, project: project.env("DATABASE_URL", &database.url), database, lost }
    }

    /// Does each step, such as `add Lamp`, `tick Lamp` or `rename Lamp Sofa`, and gives the answer of `mission_save`.
    async fn record(&self, steps: &[&str]) -> String {
        let mut client: Client = self.project.mcp().await;
        client.open(self.site.url("/")).await;
        for step in steps {
            let words: Vec<_> = step.split(' ').collect();
            if let ["add", text] | ["rename", _, text] = words[..] {
                client.fill(&[("label=Name", text)]).await.ok();
            }
            let within = if words[0] == "add" { String::new() } else { format!("li:has-text({:?}) >> ", words[1]) };
            client.click(&format!("{within}[name={}]", words[0])).await.ok();
        }
        let said = client.call("mission_save", json!({ "path": "a.mission.json" })).await.ok();
        println!("{said}");
        said
    }

    async fn replay(&self, lost: &'static str) {
        *self.lost.lock().unwrap() = lost;
        let ran = self.project.barrhawk(&["run", "a.mission.json", "--no-healer"]).await;
        ran.exits(i32::from(!lost.is_empty()));
        assert_eq!(self.project.legs("a.mission")[0], Some(lost.is_empty()), "with {lost:?} lost");
    }

    /// The recording of `steps` passes twice, and fails when any of the `lost` routes drops its write.
    async fn holds(&self, steps: &[&str], lost: &[&'static str]) {
        let said = self.record(steps).await;
        for route in ["", ""].iter().chain(lost) {
            self.replay(route).await;
        }
        for noise in ["Not checked: the database", "sessions", "audit_log", "last_login", "updated_at"] {
            assert_lacks(&said, noise);
        }
    }
}

#[tokio::test]
async fn a_row_that_is_made_and_then_ticked_toggled_and_soft_deleted_is_checked_at_each_step() {
    let steps = ["add Lamp", "tick Lamp", "tick Lamp", "toggle Lamp", "archive Lamp"];
    Todos::open(Engine::Sqlite).await.holds(&steps, &["tick", "toggle", "archive"]).await;
}

#[tokio::test]
async fn a_row_that_is_made_edited_and_deleted_is_checked_at_each_step() {
    let steps = ["add Lamp", "rename Lamp Lampshade", "remove Lampshade"];
    Todos::open(Engine::Sqlite).await.holds(&steps, &["add", "rename", "remove"]).await;
}

async fn older_rows_are_checked_whichever_way_they_switch(engine: Engine) {
    let steps = ["tick Desk", "toggle Rug", "star Desk", "add Lamp", "archive Lamp"];
    Todos::open(engine).await.holds(&steps, &["star", "toggle", "tick"]).await;
}

#[tokio::test]
async fn older_rows_switch_on_sqlite() {
    older_rows_are_checked_whichever_way_they_switch(Engine::Sqlite).await;
}

#[tokio::test]
async fn older_rows_switch_on_postgres() {
    older_rows_are_checked_whichever_way_they_switch(Engine::Postgres).await;
}

#[tokio::test]
async fn older_rows_switch_on_mysql() {
    older_rows_are_checked_whichever_way_they_switch(Engine::Mysql).await;
}

#[tokio::test]
async fn the_soft_delete_of_an_older_row_is_checked_and_asks_for_a_reset() {
    let todos = Todos::open(Engine::Sqlite).await;
    let said = todos.record(&["archive Desk"]).await;
    for lost in ["", "", "archive"] {
        todos.database.run("UPDATE todos SET deleted_at = NULL").await;
        todos.replay(lost).await;
    }
    assert_has(&said, "reset the row in setup");
}

#[tokio::test]
async fn the_same_text_saved_twice_needs_two_rows() {
    let todos = Todos::open(Engine::Sqlite).await;
    todos.holds(&["add Lamp", "add Lamp"], &[]).await;
    todos.database.run("DELETE FROM todos").await;
    todos.database.run("CREATE TRIGGER lose BEFORE INSERT ON todos WHEN EXISTS (SELECT 1 FROM todos) BEGIN SELECT RAISE(IGNORE); END").await;
    todos.replay("the second add").await;
}

#[tokio::test]
async fn a_counter_and_a_write_of_only_noise_are_said_to_be_unchecked() {
    let said = Todos::open(Engine::Sqlite).await.record(&["like Desk", "nothing Desk"]).await;
    for route in ["like", "nothing"] {
        assert_has(&said, &format!("Not checked: the database after POST /{route}"));
    }
    assert_lacks(&said, "\"verify_database\"");
}

#[tokio::test]
async fn a_row_is_followed_in_a_table_too_large_for_the_mark() {
    let todos = Todos::open(Engine::Sqlite).await;
    todos.database.run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000) INSERT INTO todos (name) SELECT '' FROM n").await;
    todos.holds(&["add Lamp", "tick Lamp"], &["tick"]).await;
    std::fs::remove_file(todos.project.path("a.mission.json")).unwrap();
    assert_has(&todos.record(&["toggle Desk"]).await, "Not checked: the database after POST /toggle");
}
