use crate::app::{App, assert_fails};
use barrhawk_database::Engine;
use serde_json::json;
use std::os::unix::fs::PermissionsExt;
use tool::ErrorKind::Invalid;

on_every_engine!(tables_are_listed_and_described, a_plan_is_shown_and_nothing_is_run);

async fn tables_are_listed_and_described(mut app: App) {
    app.add_shop().await;
    app.write("CREATE VIEW user_names AS SELECT name FROM users").await;
    let listed = app.session.data("db_tables", json!({ "filter": "USER" })).await;
    let mut listed = listed["tables"].as_array().unwrap().clone();
    listed.sort_by_key(|table| table["name"].to_string());
    let (view, table) = (
        json!({ "name": "user_names", "stored": false, "rows": null }),
        json!({ "name": "users", "stored": true, "rows": 1 }),
    );
    assert_eq!(listed, [view, table]);

    let text = app.session.ok("db_schema", json!({ "table": "Users" })).await.text;
    for part in [
        "not null, auto-increment",
        "(80), not null",
        "default 'free'",
        "Primary key (id)",
        "Unique index",
        " on (name)",
        "Foreign key orders (user_id) → users (id), on delete cascade",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert_eq!(app.session.data("db_schema", json!({ "table": "user_names" })).await["columns"][0]["name"], "name");
    assert_fails(app.session.call("db_schema", json!({ "table": "user" })).await, Invalid, "Did you mean");
}

async fn a_plan_is_shown_and_nothing_is_run(mut app: App) {
    let place = app.engine.placeholder(1);
    for start in ["SELECT * FROM items", "DELETE FROM items", "UPDATE items SET name = 'x'"] {
        let plan =
            app.session.ok("db_explain", json!({ "sql": format!("{start} WHERE id = {place};"), "params": [1] })).await;
        assert!(plan.text.contains("items"), "{}", plan.text);
    }
    app.session.ok("db_explain", json!({ "sql": "INSERT INTO items (id) VALUES (2)" })).await;
    let mut refused = vec!["ANALYZE DELETE FROM items", "(ANALYZE) DELETE FROM items", "SELECT 1; DELETE FROM items"];
    if app.engine == Engine::Mysql {
        app.write("CREATE TABLE log (id INTEGER) ENGINE = MyISAM").await;
        app.write("CREATE FUNCTION note() RETURNS int DETERMINISTIC BEGIN INSERT INTO log VALUES (1); RETURN 1; END")
            .await;
        app.write("CREATE VIEW noted AS SELECT note() AS id").await;
        refused
            .extend(["DELETE FROM items WHERE id = note()", "SELECT * FROM items WHERE id = (SELECT id FROM noted)"]);
    }
    for sql in refused {
        assert!(app.session.call("db_explain", json!({ "sql": sql })).await.is_err(), "{sql}");
    }
    std::fs::set_permissions(app.folder.path(), PermissionsExt::from_mode(0o777)).unwrap();
    let out = app.folder.path().join("out");
    for form in ["SELECT * FROM items INTO OUTFILE", "COPY items TO", "VACUUM INTO"] {
        let _ = app.session.call("db_explain", json!({ "sql": format!("{form} '{}'", out.display()) })).await;
    }
    assert!(!out.exists());
    assert_eq!(app.holds("SELECT * FROM items").await, json!([{ "id": 1, "name": "Lamp", "tag": "old" }]));
    assert!(app.engine != Engine::Mysql || app.count("log").await == 0);
    // The connection that planned a write is as read-only as before.
    assert!(app.session.query("DELETE FROM items").await.is_err());
    assert_fails(
        app.session.call("db_explain", json!({ "sql": "SELECT * FROM itemz" })).await,
        Invalid,
        "Did you mean",
    );
}
