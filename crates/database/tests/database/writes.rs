use crate::app::{App, LONG, assert_fails};
use barrhawk_database::Engine;
use serde_json::json;
use std::time::Duration;
use tool::{
    Acted, Effect,
    ErrorKind::{Denied, Invalid, Timeout},
    Origin,
};
use trial::Trial;

on_every_engine!(
    a_statement_commits_and_counts_its_rows,
    a_script_runs_and_its_late_error_is_reported,
    a_transaction_that_sql_leaves_open_is_no_success,
    a_write_stops_at_the_deadline,
);

#[tokio::test]
async fn every_tool_that_acts_needs_the_grant() {
    let mut trial = Trial::new(barrhawk_database::register);
    assert_eq!(trial.toolbox.specs().filter(|spec| spec.name.starts_with("db_")).count(), 20);
    let acting = trial.toolbox.specs().filter(|spec| spec.effect == Effect::Acts);
    let acting: Vec<_> = acting.map(|spec| spec.name.clone()).collect();
    assert_eq!(acting.len(), 9);
    for tool in acting {
        assert!(trial.fails(Denied, &tool, json!({})).await.message.contains("db-write"));
    }
}

async fn a_statement_commits_and_counts_its_rows(mut app: App) {
    app.allow_writes();
    let (name, place) = ("'; DROP TABLE items; -- \\ 🦅", app.engine.placeholder(1));
    let insert = json!({ "sql": format!("INSERT INTO items (id, name) VALUES (2, {place})"), "params": [name] });
    assert_eq!(app.session.data("db_execute", insert.clone()).await["count"], 1);
    assert_eq!(app.holds("SELECT name FROM items WHERE id = 2").await[0]["name"], name);
    assert_eq!(app.session.execute("UPDATE items SET tag = 'old'").await.unwrap().data.unwrap()["count"], 2);
    assert_eq!(app.session.execute("CREATE TABLE more (id INTEGER)").await.unwrap().data.unwrap()["count"], 0);

    assert_eq!(assert_fails(app.session.call("db_execute", insert).await, Invalid, "refused").acted, Acted::Maybe);
    assert_fails(app.session.execute("DELETE FROM itemz").await, Invalid, "Did you mean \"items\"");
    assert!(app.session.execute("DELETE FROM items; DELETE FROM more").await.is_err());
    assert_eq!(app.count("items").await, 2);

    let many = format!("INSERT INTO more SELECT n FROM {} RETURNING id", app.numbers(5000));
    assert!(app.session.execute(&many).await.unwrap().text.contains("over 5000 rows"));
    assert_eq!(app.count("more").await, 5000);
}

async fn a_script_runs_and_its_late_error_is_reported(mut app: App) {
    app.allow_writes();
    let script = "\u{feff}CREATE TABLE more (name TEXT);\r\nBEGIN; INSERT INTO more VALUES ('a;b :c'); COMMIT;\r\n";
    std::fs::write(app.folder.path().join("setup.sql"), script).unwrap();
    app.session.ok("db_execute", json!({ "file": "setup.sql" })).await;
    assert_eq!(app.holds("SELECT name FROM more").await, json!([{ "name": "a;b :c" }]));

    for start in ["DELETE FROM more", "SELECT 1", "SELECT 1; DELETE FROM more; SELECT 2"] {
        let failing = json!({ "script": format!("{start}; DELETE FROM nowhere; DELETE FROM items") });
        assert_fails(app.session.call("db_execute", failing).await, Invalid, "partly committed");
    }
    assert_eq!(app.count("items").await, 1);
    for file in ["../setup.sql", ".env"] {
        assert_fails(app.session.call("db_execute", json!({ "file": file })).await, Denied, file);
    }
}

async fn a_transaction_that_sql_leaves_open_is_no_success(mut app: App) {
    app.allow_writes();
    assert_fails(app.session.execute("BEGIN").await, Invalid, "db_begin");
    assert_fails(
        app.session.call("db_execute", json!({ "script": "BEGIN; DELETE FROM items" })).await,
        Invalid,
        "db_begin",
    );
    assert_eq!(app.count("items").await, 1);
}

async fn a_write_stops_at_the_deadline(mut app: App) {
    app.allow_writes();
    let slow = match app.engine {
        Engine::Sqlite => format!("(SELECT count(*) FROM {})", app.numbers(1 << 50)),
        Engine::Postgres => "pg_sleep(600)::text".to_owned(),
        // Unlike SLEEP, this does not notice that its client has gone.
        Engine::Mysql => "BENCHMARK(2000000000, MD5(name))".to_owned(),
    };
    for form in ["sql", "script"] {
        app.session.ok("db_begin", json!({})).await;
        app.session.cx.begin(Origin::Call, false, None);
        app.session.cx.call.deadline = tokio::time::Instant::now() + Duration::from_millis(200);
        let write = json!({ form: format!("UPDATE items SET name = {slow}") });
        assert_fails(app.session.finish("db_execute", write).await, Timeout, "did not finish");
        assert_fails(app.session.call("db_commit", json!({})).await, Invalid, "cut off");
        // A write that still ran would hold the row's lock.
        tokio::time::timeout(LONG, app.write("UPDATE items SET tag = 'new'")).await.unwrap();
    }
    assert_eq!(app.count("items WHERE name = 'Lamp'").await, 1);
}

#[tokio::test]
async fn sqlite_writes_reach_no_other_file() {
    let (mut app, outside) = (App::with_items(Engine::Sqlite).await, tempfile::tempdir().unwrap());
    app.allow_writes();
    let out = outside.path().join("out").display().to_string();
    for sql in [format!("ATTACH '{out}' AS o"), format!("ATTACH '' || '{out}' AS o"), format!("VACUUM INTO '{out}'")] {
        for form in ["sql", "script"] {
            assert_fails(app.session.call("db_execute", json!({ form: sql })).await, Denied, "another file");
        }
    }
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
    app.session.execute("VACUUM").await.unwrap();
}
