use crate::app::{App, assert_fails};
use barrhawk_database::Engine;
use serde_json::json;
use tool::ErrorKind::Invalid;

on_every_engine!(rows_come_back_with_their_keys, one_bad_row_keeps_all_out, a_row_that_a_query_showed_can_be_seeded);

async fn rows_come_back_with_their_keys(mut app: App) {
    app.allow_writes();
    app.add_shop().await;
    let bo = app.session.data("db_seed", json!({ "table": "users", "rows": [{ "name": "Bo" }] })).await;
    assert_eq!((&bo["id"], &bo["plan"]), (&json!(2), &json!("free")));

    let fixture = "{ users: [{ id: 50, name: 'Cy' }, { name: 'Di' }], /* then */ orders: [{ userId: 50 }, {},] }";
    std::fs::write(app.folder.path().join("shop.json"), fixture).unwrap();
    let seeded = app.session.data("db_seed", json!({ "file": "shop.json" })).await;
    assert_eq!(seeded["tables"]["orders"], json!([{ "id": 2, "user_id": 50 }, { "id": 3, "user_id": null }]));
    app.write("INSERT INTO users (name) VALUES ('Ed')").await;
    assert_eq!(app.holds("SELECT id FROM users WHERE name = 'Ed'").await[0]["id"], 52);
}

async fn one_bad_row_keeps_all_out(mut app: App) {
    app.allow_writes();
    app.add_shop().await;
    for (order, says) in [(json!({ "user_id": 99 }), "Row 1 of orders"), (json!({ "usr_id": 1 }), "user_id")] {
        let tables = json!({ "tables": { "users": [{ "name": "Bo" }], "orders": [order] } });
        assert_fails(app.session.call("db_seed", tables).await, Invalid, says);
    }
    assert_eq!(app.count("users").await, 1);
}

async fn a_row_that_a_query_showed_can_be_seeded(mut app: App) {
    app.allow_writes();
    let (table, odd) = (app.engine.quote("order"), app.engine.quote("a\"b`:c?"));
    let (own, values) = match app.engine {
        Engine::Sqlite => {
            ("data BLOB, doc JSON, at DATETIME, list TEXT", "x'00ff', '{\"a\":[1]}', '2024-01-02 03:04:05', ''")
        }
        Engine::Postgres => (
            "data bytea, doc jsonb, at timestamptz, list text[]",
            r#"'\x00ff', '[1]', '2024-01-02 03:04:05.5+02', ARRAY['a"\,', NULL, 'NULL']"#,
        ),
        Engine::Mysql => {
            ("data BLOB, doc JSON, at TIMESTAMP(3), list BIT(9)", "x'00ff', '[1]', '2024-01-02 03:04:05.5', 258")
        }
    };
    app.write(&format!("CREATE TABLE {table} ({odd} BIGINT PRIMARY KEY, price DECIMAL(30, 2), {own})")).await;
    app.write(&format!("INSERT INTO {table} VALUES (9007199254740993, 19.90, {values})")).await;
    let select = format!("SELECT * FROM {table}");
    let (held, rows) = (app.holds(&select).await, app.session.query(&select).await.unwrap()["rows"].clone());
    app.write(&format!("DELETE FROM {table}")).await;

    assert_eq!(app.session.data("db_seed", json!({ "table": "order", "rows": rows })).await["rows"], rows);
    assert_eq!(app.holds(&select).await, held);
}
