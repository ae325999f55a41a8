use crate::app::{App, SHORT, assert_fails};
use barrhawk_database::Engine;
use config::Grant;
use serde_json::json;
use tool::ErrorKind::{CheckFailed, Denied, Invalid, Unreachable};
use trial::Trial;

#[tokio::test]
async fn each_name_reaches_its_own_database_and_no_password_shows() {
    let (mut shop, mut blog) = (App::with_items(Engine::Postgres).await, App::with_items(Engine::Mysql).await);
    let mut trial =
        Trial::new(barrhawk_database::register).grant(Grant::DbWrite).service("DATABASE_URL_SHOP", &shop.url);
    assert!(trial.ok("db_connect", json!({ "name": "Blog", "url": blog.url })).await.text.contains("MariaDB"));
    trial.ok("db_diff", json!({ "connection": "blog", "mark": true })).await;
    trial.ok("db_seed", json!({ "connection": "blog", "table": "items", "rows": [{ "id": 2 }] })).await;
    assert_eq!((shop.count("items").await, blog.count("items").await), (1, 2));

    let check = |name| json!({ "connection": name, "table": "items", "values": { "id": 2 }, "expect": "written" });
    trial.ok("verify_database", check("blog")).await;
    assert!(trial.fails(Invalid, "verify_database", check("shop")).await.message.contains("mark"));
    assert!(trial.ok("db_diff", json!({ "connection": "blog" })).await.text.contains("1 added"));
    assert!(trial.fails(Invalid, "db_tables", json!({ "connection": "shpo" })).await.message.contains("\"shop\""));
    trial.fails(Invalid, "db_connect", json!({ "name": "shop", "url": blog.url })).await;

    let password = blog.url.rsplit_once('@').unwrap().0.rsplit(':').next().unwrap().to_owned();
    let listed = trial.ok("db_connections", json!({})).await.text;
    assert!(listed.contains("shop (DATABASE_URL_SHOP): PostgreSQL") && listed.contains("blog (db_connect): MySQL"));
    assert!(!listed.contains(&password));

    trial.ok("db_begin", json!({ "connection": "blog" })).await;
    trial.ok("db_execute", json!({ "connection": "blog", "sql": "DELETE FROM items" })).await;
    assert!(trial.ok("db_disconnect", json!({ "name": "blog" })).await.text.contains("rolled back"));
    assert_eq!(blog.count("items").await, 2);
    trial.fails(Invalid, "db_tables", json!({ "connection": "blog" })).await;
}

#[tokio::test]
async fn a_given_url_stays_in_the_root_and_its_password_is_hidden() {
    let (mut trial, app) = (Trial::new(barrhawk_database::register), App::with_items(Engine::Postgres).await);
    std::fs::write(trial.outside("out.db"), "").unwrap();
    std::os::unix::fs::symlink(trial.outside("out.db"), trial.path("link.db")).unwrap();
    for url in ["sqlite:../out.db", "sqlite:link.db", "file:.env", &format!("{}?sslrootcert=../out.db", app.url)] {
        trial.fails(Denied, "db_connect", json!({ "name": "a", "url": url })).await;
    }
    trial.fails(Unreachable, "db_connect", json!({ "name": "a", "url": "sqlite:typo.db" })).await;
    assert!(!trial.path("typo.db").exists());
    trial
        .fails(Unreachable, "db_connect", json!({ "name": "a", "url": format!("{}?password=hunter-22", app.url) }))
        .await;
    assert_eq!(trial.cx.secrets.masked("hunter-22"), "***");
}

#[tokio::test]
async fn five_are_given_at_most_and_each_only_to_its_session() {
    let mut app = App::with_items(Engine::Sqlite).await;
    let (mut other, connect) = (app.session.sibling(), |name| json!({ "name": name, "url": "sqlite:app.db" }));
    for name in ["a", "b", "c", "d", "e", "e"] {
        other.ok("db_connect", connect(name)).await;
    }
    assert_fails(app.session.call("db_tables", json!({ "connection": "a" })).await, Invalid, "no connection");
    assert_fails(app.session.call("db_connect", connect("f")).await, Invalid, "the most");
    drop(other);
    app.session.ok("db_connect", connect("f")).await;
}

#[tokio::test]
async fn a_baseline_counts_only_for_the_connection_that_it_read() {
    let (mut app, other) = (App::with_items(Engine::Sqlite).await, App::with_items(Engine::Postgres).await);
    app.write("DELETE FROM items").await;
    app.session.ok("db_connect", json!({ "name": "other", "url": other.url })).await;
    let check = json!({ "connection": "other", "table": "items", "values": { "name": "Lamp" } });
    let own = app.session.observe(check.clone(), None).await;
    assert_fails(app.session.verify_in_mission(check.clone(), own, SHORT).await, CheckFailed, "before");
    let foreign = app.session.observe(json!({ "table": "items", "values": { "name": "Lamp" } }), None).await;
    assert_fails(app.session.verify_in_mission(check, foreign, SHORT).await, Invalid, "connection's name");
}
