//! `db_diff`, and what the recorder asks.

use crate::app::{App, assert_fails};
use barrhawk_database::{Holding, Watch, rows_holding};
use serde_json::json;
use tool::ErrorKind::{CheckFailed, Invalid};

on_every_engine!(
    the_diff_shows_added_changed_and_removed_rows,
    the_apps_row_ranks_above_its_log,
    a_login_is_no_write_of_the_username,
    large_tables_say_what_is_unseen_and_still_give_up_new_rows,
);

async fn holding(app: &App, typed: &[(&str, &str)]) -> Vec<Holding> {
    let typed: Vec<_> = typed.iter().map(|(field, value)| ((*field).to_owned(), (*value).to_owned())).collect();
    rows_holding(&app.session.cx, &typed).await.unwrap()
}

async fn the_diff_shows_added_changed_and_removed_rows(mut app: App) {
    assert_fails(app.session.call("db_diff", json!({})).await, Invalid, "mark: true");
    app.write(&format!("INSERT INTO items SELECT n + 1, 'Desk', 'old' FROM {}", app.numbers(300))).await;
    app.write("CREATE TABLE scraps (id INTEGER)").await;
    app.session.mark().await;
    assert_eq!(app.session.call("db_diff", json!({})).await.unwrap().text, "No row changed since the mark.");

    app.write("INSERT INTO items VALUES (900, 'Sofa', NULL); UPDATE items SET tag = 'new' WHERE id = 2").await;
    app.write("DELETE FROM items WHERE id = 1; DROP TABLE scraps").await;
    assert_eq!(
        app.session.call("db_diff", json!({})).await.unwrap().text,
        r#"items: 1 added, 1 changed, 1 removed.
Not fully seen: scraps: it was dropped.
items added {"id":900,"name":"Sofa","tag":null}
items changed {"key":{"id":2},"from":{"tag":"old"},"to":{"tag":"new"}}
items removed {"id":1,"name":"Lamp","tag":"old"}"#
    );
    let changes = Watch::default().look(&app.session.cx).await;
    let removed = changes.rows.iter().filter(|row| row.is_removed()).flat_map(|row| row.texts());
    assert_eq!(json!(removed.collect::<Vec<_>>()), json!([["name", "Lamp"], ["tag", "old"]]));
    assert_fails(app.session.call("db_diff", json!({ "tables": ["item"] })).await, Invalid, "\"items\"?");
}

async fn the_apps_row_ranks_above_its_log(mut app: App) {
    app.write("CREATE TABLE admin_log (id INTEGER PRIMARY KEY, name TEXT, size TEXT)").await;
    app.write("CREATE TABLE auth_group (id INTEGER PRIMARY KEY, name VARCHAR(80), site INTEGER, UNIQUE (site, name))")
        .await;
    app.session.mark().await;
    app.write("INSERT INTO admin_log VALUES (1, 'Editors', '1'); INSERT INTO auth_group VALUES (1, 'Editors', 1)")
        .await;

    let found = holding(&app, &[("size", "1"), ("Name", "Editors")]).await;
    let (values, unique_columns) = (vec![("name".to_owned(), 1)], vec!["name".to_owned()]);
    assert_eq!(found[0], Holding { table: "auth_group".to_owned(), is_new: true, values, unique_columns });
    assert_eq!(found[1].table, "admin_log");
}

async fn a_login_is_no_write_of_the_username(mut app: App) {
    app.session.mark().await;
    app.write("UPDATE items SET tag = 'seen today'").await;
    assert_eq!(holding(&app, &[("name", "Lamp")]).await, []);

    let found = holding(&app, &[("name", "Lamp"), ("tag", "seen today")]).await;
    assert_eq!((found[0].is_new, &found[0].values), (false, &vec![("tag".to_owned(), 1)]));
}

async fn large_tables_say_what_is_unseen_and_still_give_up_new_rows(mut app: App) {
    let numbers = app.numbers(25_000);
    app.write(&format!("INSERT INTO items SELECT n + 1, 'Desk', 'old' FROM {numbers}")).await;
    app.write("CREATE TABLE people (code VARCHAR(20) PRIMARY KEY, name VARCHAR(20))").await;
    app.write(&format!(
        "INSERT INTO people SELECT n, 'Someone' FROM {numbers}; INSERT INTO people VALUES ('a', 'Ada')"
    ))
    .await;
    assert!(app.session.mark().await.contains("items: too large"));
    assert_eq!(holding(&app, &[("name", "Ada"), ("name", "Lamp")]).await, []);

    app.write("INSERT INTO items VALUES (30000, 'Sofa', 'new'); INSERT INTO people VALUES ('0', 'Grace')").await;
    let diff = app.session.call("db_diff", json!({})).await.unwrap().text;
    assert!(diff.starts_with("items: 1 added.") && diff.contains("had 25001 rows and has 25002"), "{diff}");
    for (value, table) in [("Sofa", "items"), ("Grace", "people")] {
        let found = holding(&app, &[("name", value)]).await;
        assert_eq!((found[0].table.as_str(), found[0].is_new), (table, true));
    }

    let written = |table, name| json!({ "table": table, "values": { "name": name }, "expect": "written" });
    app.session.verify(written("items", "Sofa")).await.unwrap();
    assert_fails(app.session.verify(written("items", "Lamp")).await, CheckFailed, "too large");
    assert_fails(app.session.verify(written("people", "Ada")).await, Invalid, "too large");
}
