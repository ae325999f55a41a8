use crate::app::{App, Session, assert_fails, connect, eventually, server_url, settings};
use barrhawk_database::{Engine, await_mark, begin_mark, probe};
use futures_util::future::join_all;
use serde_json::json;
use std::time::Duration;
use tool::{
    ErrorKind::{Timeout, Unreachable},
    Origin,
};

on_every_engine!(a_query_stops_at_the_deadline, the_probe_names_the_product);

/// A `FROM` clause for the server's other connections to the test's database.
fn others(app: &App) -> &'static str {
    match app.engine {
        Engine::Postgres => {
            "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
        }
        _ => "information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()",
    }
}

async fn a_query_stops_at_the_deadline(mut app: App) {
    let sql = match app.engine {
        Engine::Sqlite => format!("SELECT count(*) FROM items, {}", app.numbers(1 << 50)),
        Engine::Postgres => "SELECT pg_sleep(600) FROM items".to_owned(),
        Engine::Mysql => "SELECT SLEEP(600) FROM items".to_owned(),
    };
    app.session.query("SELECT 1").await.unwrap();
    app.session.cx.begin(Origin::Call, false, None);
    app.session.cx.call.deadline = tokio::time::Instant::now() + Duration::from_millis(300);
    assert_fails(app.session.finish("db_query", json!({ "sql": sql })).await, Timeout, "did not finish");

    // A query that still ran would hold a lock on the table.
    tokio::time::timeout(crate::app::LONG, app.write("DROP TABLE items")).await.unwrap();
    assert_eq!(app.session.query("SELECT 1 AS a").await.unwrap()["a"], 1);
}

async fn the_probe_names_the_product(app: App) {
    let found = probe(&app.session.cx.settings).await.unwrap();
    let (product, place) = match app.engine {
        Engine::Sqlite => ("SQLite 3.", "app.db"),
        Engine::Postgres => ("PostgreSQL 1", app.name.as_str()),
        Engine::Mysql => ("MariaDB 1", app.name.as_str()),
    };
    assert!(found.starts_with(product) && found.ends_with(place), "{found}");
}

#[tokio::test]
async fn connections_are_few_made_late_and_replaced_when_the_server_ends_them() {
    for (engine, sleep, id) in [(Engine::Postgres, "pg_sleep", "pid"), (Engine::Mysql, "SLEEP", "id")] {
        let mut app = App::with_items(engine).await;
        assert_eq!(app.count(others(&app)).await, 0);
        let mut sessions: Vec<_> = (0..12).map(|_| app.session.sibling()).collect();
        let sql = format!("SELECT {sleep}(0.05)");
        assert!(join_all(sessions.iter_mut().map(|session| session.query(&sql))).await.iter().all(Result::is_ok));
        assert_eq!(app.count(others(&app)).await, 4);

        for row in app.holds(&format!("SELECT {id} AS id FROM {}", others(&app))).await.as_array().unwrap() {
            let end = if engine == Engine::Postgres { "SELECT pg_terminate_backend" } else { "KILL " };
            app.write(&format!("{end}({})", row["id"])).await;
        }
        eventually!(app.count(others(&app)).await == 0);
        assert_eq!(app.session.query("SELECT name FROM items").await.unwrap()["name"], "Lamp");
    }
}

#[tokio::test]
async fn a_replaced_sqlite_file_is_read_anew() {
    let mut app = App::with_items(Engine::Sqlite).await;
    assert_eq!(app.session.query("SELECT name FROM items").await.unwrap()["name"], "Lamp");
    std::fs::remove_file(app.folder.path().join("app.db")).unwrap();
    app.writer = app.second_writer().await;
    app.write("PRAGMA journal_mode = wal; CREATE TABLE items AS SELECT 'Desk' AS name").await;
    assert_eq!(app.session.query("SELECT name FROM items").await.unwrap()["name"], "Desk");
}

#[tokio::test]
async fn a_locked_sqlite_file_is_waited_for_and_holds_up_no_mark() {
    let mut app = App::with_items(Engine::Sqlite).await;
    app.write("BEGIN EXCLUSIVE; UPDATE items SET name = 'Desk'").await;
    let marking = app.session.sibling();
    let commit_after_mark = async {
        begin_mark(&marking.cx);
        await_mark(&marking.cx).await;
        app.writer.run_script("COMMIT").await.unwrap();
    };
    let (read, ()) = tokio::join!(app.session.query("SELECT name FROM items"), commit_after_mark);
    assert_eq!(read.unwrap()["name"], "Desk");
    assert_fails(
        barrhawk_database::rows_holding(&marking.cx, &[]).await,
        Timeout,
        "before this session's first action",
    );
}

#[tokio::test]
async fn what_cannot_be_reached_says_why_and_hides_the_password() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.txt"), "no database").unwrap();
    // Bound but not listening: it refuses connections, and no one else can take the port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let port = closed.local_addr().unwrap().port();
    let wrong_password = |engine| {
        let url = server_url(engine);
        let (account, place) = url.rsplit_once('@').unwrap();
        format!("{}:hunter2@{place}", account.rsplit_once(':').unwrap().0)
    };
    for (url, says) in [
        (None, "DATABASE_URL is not set"),
        (Some("sqlite:typo.db".to_owned()), "no SQLite file"),
        (Some("sqlite:notes.txt".to_owned()), "not a database"),
        (Some(format!("postgres://a:hunter2@127.0.0.1:{port}/b")), "refused"),
        (Some(format!("mysql://a:hunter2@127.0.0.1:{port}/b")), "refused"),
        (Some(wrong_password(Engine::Postgres)), "password authentication failed"),
        (Some(wrong_password(Engine::Mysql)), "Access denied"),
        (Some(format!("{}?sslmode=require", server_url(Engine::Postgres))), "TLS"),
        (Some(format!("{}?ssl-mode=REQUIRED", server_url(Engine::Mysql))), "SSL"),
    ] {
        let check = json!({ "table": "items", "values": { "id": 1 }, "expect": "absent" });
        let error = assert_fails(Session::new(url.as_deref(), folder.path()).verify(check).await, Unreachable, says);
        assert!(!error.message.contains("hunter2"), "{error}");
        assert_fails(probe(&settings(url.as_deref(), folder.path())).await, Unreachable, says);
    }
    assert!(!folder.path().join("typo.db").exists());
}

#[tokio::test]
async fn the_schema_in_the_url_comes_first_and_others_go_by_their_full_name() {
    let mut app = App::with_items(Engine::Postgres).await;
    app.write("CREATE SCHEMA \"Shop\"").await;
    let url = format!("{}?schema=Shop&connection_limit=1", app.url);
    connect(&url, app.folder.path()).await.run_script("CREATE TABLE items AS SELECT 'Desk' AS name").await.unwrap();
    let mut session = Session::new(Some(&url), app.folder.path());

    assert_eq!(session.query("SELECT name FROM items").await.unwrap()["name"], "Desk");
    session.verify(json!({ "table": "items", "values": { "name": "Desk" } })).await.unwrap();
    session.verify(json!({ "table": "public.items", "values": { "name": "Lamp" } })).await.unwrap();
}

#[tokio::test]
async fn servers_are_reached_through_their_sockets() {
    for (engine, key, sql) in [
        (Engine::Postgres, "host", "SELECT current_setting('unix_socket_directories') AS path"),
        (Engine::Mysql, "socket", "SELECT @@socket AS path"),
    ] {
        let mut app = App::with_items(engine).await;
        let path = app.holds(sql).await[0]["path"].as_str().unwrap().to_owned();
        let mut session = Session::new(Some(&format!("{}?{key}={path}", app.url)), app.folder.path());
        session.query("SELECT 1").await.unwrap();
        let by_socket = if engine == Engine::Postgres { "client_addr IS NULL" } else { "host = 'localhost'" };
        assert_eq!(app.count(&format!("{} AND {by_socket}", others(&app))).await, 1);
    }
}
