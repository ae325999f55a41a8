use crate::app::{App, LONG, assert_fails, eventually};
use barrhawk_database::Engine;
use serde_json::json;
use tool::ErrorKind::Invalid;

on_every_engine!(
    writes_show_only_after_the_commit_and_a_failed_call_spoils_nothing,
    a_rollback_or_the_end_of_the_session_undoes_the_writes,
    after_an_idle_rollback_no_write_commits_by_itself,
    a_statement_that_ends_the_transaction_is_reported,
);

const ADD: &str = "INSERT INTO items (id) VALUES (2)";

async fn writes_show_only_after_the_commit_and_a_failed_call_spoils_nothing(mut app: App) {
    app.allow_writes();
    app.session.ok("db_begin", json!({})).await;
    assert_fails(app.session.call("db_begin", json!({})).await, Invalid, "open already");
    assert!(app.session.execute(ADD).await.unwrap().text.contains("Not committed"));
    assert!(app.session.execute(ADD).await.is_err());
    let half = json!({ "table": "items", "rows": [{ "id": 3 }, { "id": 1 }] });
    assert_fails(app.session.call("db_seed", half).await, Invalid, "Row 2");
    app.session.ok("db_seed", json!({ "table": "items", "rows": [{ "id": 4 }] })).await;

    assert_eq!(app.count("items").await, 1);
    assert_eq!(app.session.execute("SELECT id FROM items").await.unwrap().data.unwrap()["count"], 3);
    assert!(app.session.ok("db_query", json!({ "sql": "SELECT 1" })).await.text.contains("not seen here"));
    assert_fails(app.session.sibling().call("db_commit", json!({})).await, Invalid, "No transaction");
    app.session.ok("db_commit", json!({})).await;
    assert_eq!(app.holds("SELECT id FROM items ORDER BY id").await, json!([{ "id": 1 }, { "id": 2 }, { "id": 4 }]));
}

async fn a_rollback_or_the_end_of_the_session_undoes_the_writes(mut app: App) {
    app.allow_writes();
    let mut session = app.session.sibling();
    session.ok("db_begin", json!({})).await;
    session.execute(ADD).await.unwrap();
    session.ok("db_rollback", json!({})).await;
    session.ok("db_begin", json!({})).await;
    session.execute(ADD).await.unwrap();
    drop(session);
    // This would wait for a lock that was kept, and collide with a row that was.
    tokio::time::timeout(LONG, app.write(ADD)).await.unwrap();
}

async fn after_an_idle_rollback_no_write_commits_by_itself(mut app: App) {
    app.allow_writes();
    app.session.ok("db_begin", json!({ "idleSeconds": 0.2 })).await;
    app.session.execute(ADD).await.unwrap();
    eventually!(!app.session.ok("db_connections", json!({})).await.text.contains("transaction"));
    tokio::time::timeout(LONG, app.write(ADD)).await.unwrap();

    assert_fails(app.session.execute("DELETE FROM items").await, Invalid, "idle");
    assert_fails(app.session.call("db_commit", json!({})).await, Invalid, "idle");
    assert_eq!(app.count("items").await, 2);
    app.session.ok("db_rollback", json!({})).await;
    app.session.execute("DELETE FROM items").await.unwrap();
    assert_eq!(app.count("items").await, 0);
}

async fn a_statement_that_ends_the_transaction_is_reported(mut app: App) {
    app.allow_writes();
    app.session.ok("db_begin", json!({})).await;
    let ending = if app.engine == Engine::Mysql { "CREATE TABLE more (id INTEGER)" } else { "COMMIT" };
    assert_fails(app.session.execute(ending).await, Invalid, "ended early");
    assert!(app.session.ok("db_rollback", json!({})).await.text.contains("Nothing was left"));
}

#[tokio::test]
async fn a_commit_or_a_rollback_that_does_not_take_is_an_error() {
    let mut app = App::with_items(Engine::Postgres).await;
    app.allow_writes();
    app.write("CREATE TABLE late (id int REFERENCES items DEFERRABLE INITIALLY DEFERRED)").await;
    app.session.ok("db_begin", json!({})).await;
    app.session.execute("INSERT INTO late VALUES (9)").await.unwrap();
    assert_fails(app.session.call("db_commit", json!({})).await, Invalid, "rolled back");

    let mut app = App::with_items(Engine::Mysql).await;
    app.allow_writes();
    app.write("ALTER TABLE items ENGINE = MyISAM").await;
    app.session.ok("db_begin", json!({})).await;
    app.session.execute(ADD).await.unwrap();
    assert_fails(app.session.call("db_rollback", json!({})).await, Invalid, "not rolled back");
}

#[tokio::test]
async fn transactions_leave_a_connection_for_reads() {
    let mut app = App::with_items(Engine::Postgres).await;
    app.allow_writes();
    let mut sessions: Vec<_> = (0..3).map(|_| app.session.sibling()).collect();
    for session in &mut sessions {
        session.ok("db_begin", json!({})).await;
    }
    assert_fails(app.session.call("db_begin", json!({})).await, Invalid, "the most");
    app.session.query("SELECT 1").await.unwrap();
    app.session.execute(ADD).await.unwrap();
    sessions.pop();
    app.session.ok("db_begin", json!({})).await;
}
