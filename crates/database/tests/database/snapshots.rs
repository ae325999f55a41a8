use crate::app::{App, Session, assert_fails};
use barrhawk_database::Engine;
use serde_json::{Value, json};
use tool::ErrorKind::Invalid;

on_every_engine!(
    rows_and_counters_come_back,
    every_type_comes_back_exactly,
    every_double_comes_back_exactly,
    a_restore_neither_cascades_nor_leaves_an_orphan,
    triggers_do_not_fire_and_still_work_afterwards,
    a_restore_that_fails_halfway_changes_nothing,
);

async fn shop(app: &mut App) -> [Value; 2] {
    [app.holds("SELECT * FROM users ORDER BY id").await, app.holds("SELECT * FROM orders ORDER BY id").await]
}

async fn restore(app: &mut App) -> tool::Result<Value> {
    app.session.call("db_restore", json!({})).await.map(|output| output.data.unwrap()["restored"].clone())
}

async fn rows_and_counters_come_back(mut app: App) {
    app.allow_writes();
    app.add_shop().await;
    app.write("INSERT INTO users (name) VALUES ('Gone'); DELETE FROM users WHERE id = 2").await;
    let before = shop(&mut app).await;
    app.session.ok("db_snapshot", json!({})).await;
    assert_fails(app.session.sibling().call("db_restore", json!({})).await, Invalid, "no snapshot");

    for _ in 0..2 {
        assert_eq!(app.session.data("db_seed", json!({ "table": "users", "rows": [{ "name": "Bo" }] })).await["id"], 3);
        app.write("INSERT INTO orders (user_id) VALUES (3); DELETE FROM users WHERE id = 1").await;
        app.session.ok("db_begin", json!({})).await;
        app.session.execute("DELETE FROM orders").await.unwrap();
        assert_eq!(restore(&mut app).await.unwrap(), json!(["orders", "users"]));
        assert_eq!(shop(&mut app).await, before);
    }
    app.write("INSERT INTO users (name) VALUES ('Cy'); DELETE FROM users WHERE id = 3").await;
    assert_eq!(restore(&mut app).await.unwrap(), json!([]));
    app.write("INSERT INTO users (name) VALUES ('Di')").await;
    assert_eq!(app.count("users WHERE id = 3").await, 1);
    assert!(app.writer.run_script("INSERT INTO orders (user_id) VALUES (99)").await.is_err());
}

async fn every_type_comes_back_exactly(mut app: App) {
    app.allow_writes();
    let typed: &[(&str, &str)] = match app.engine {
        Engine::Sqlite => &[
            ("", "9223372036854775807"),
            ("", "-9223372036854775808"),
            ("", "1.0"),
            ("", "'1'"),
            ("REAL", "9e999"),
            ("TEXT", "'a''' || char(0) || '🦅'"),
            ("TEXT", "CAST(x'ff' AS TEXT)"),
            ("BLOB", "x''"),
            ("TEXT", "''"),
        ],
        Engine::Postgres => {
            app.write(
                "CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE pair AS (a int, b text); CREATE DOMAIN code AS char(3)",
            )
            .await;
            &[
                ("bigint", "9007199254740993"),
                ("numeric", "1.500"),
                ("numeric", "'NaN'"),
                ("real", "0.1"),
                ("float8", "'-0'"),
                ("text", r"E'a\\''\n🦅'"),
                ("bytea", r"'\x00ff'"),
                ("json", r#"'{"a": 1,  "a": 2}'"#),
                ("jsonb", "'null'"),
                ("timestamptz", "'2024-01-02 03:04:05.678901+05:30'"),
                ("timetz", "'03:04+02'"),
                ("date", "'0044-03-15 BC'"),
                ("interval", "'-1 mon 2 days -3:04:05'"),
                ("int[]", "'[0:1][2:2]={{1},{NULL}}'"),
                ("mood[]", "'{ok}'"),
                ("mood", "'ok'"),
                ("pair", "'(,)'"),
                ("code", "'a'"),
                ("money", "1.5"),
                ("bit(3)", "B'010'"),
                ("tstzrange", "'[2024-01-01,)'"),
                ("inet", "'10.0.0.1'"),
                ("point", "'(0.1,2)'"),
                ("xml", "'a<b/>'"),
                ("tsvector", "'a:1'"),
                ("uuid", "gen_random_uuid()"),
            ]
        }
        Engine::Mysql => &[
            ("BIGINT UNSIGNED", "18446744073709551615"),
            ("DECIMAL(65, 30)", "1.000000000000000000000000000001"),
            ("FLOAT", "1.2345678"),
            ("FLOAT", "3.402823466e38"),
            ("DOUBLE(9, 2)", "1.1"),
            ("BIT(64)", "18446744073709551615"),
            ("TEXT", r"'a\\''\0🦅 '"),
            ("VARCHAR(9) CHARSET latin1", "'é'"),
            ("CHAR(3) CHARSET utf16", "'é'"),
            ("BINARY(3)", "x'00ff'"),
            ("BLOB", "''"),
            ("JSON", "'{\"a\":  1}'"),
            ("TIMESTAMP(6) NULL", "'2024-01-02 03:04:05.678901'"),
            ("DATE", "'0000-00-00'"),
            ("TIME(2)", "'-838:59:58.5'"),
            ("YEAR", "0"),
            ("ENUM('2', '1')", "'1'"),
            ("SET('2', 'b')", "'2,b'"),
            ("POINT", "POINT(0.1, 2)"),
            ("UUID", "UUID()"),
            ("INET6", "'::1'"),
        ],
    };
    let (table, odd) = (app.engine.quote("Or\"d`er's"), app.engine.quote("a\"b"));
    let columns: Vec<_> = typed.iter().enumerate().map(|(at, (of, _))| format!("c{at} {of}")).collect();
    let names: Vec<_> = (0..typed.len()).map(|at| format!("c{at}")).collect();
    let values: Vec<_> = typed.iter().map(|(_, value)| *value).collect();
    let (columns, names, values) = (columns.join(", "), names.join(", "), values.join(", "));
    app.write(&format!(
        "CREATE TABLE {table} ({odd} INTEGER, twice INTEGER GENERATED ALWAYS AS ({odd} * 2) STORED, {columns});
         INSERT INTO {table} ({odd}) VALUES (0), (1), (1); DELETE FROM {table} WHERE {odd} = 0;
         INSERT INTO {table} ({odd}, {names}) VALUES (2, {values})"
    ))
    .await;
    let select = match app.engine {
        Engine::Sqlite => format!("SELECT rowid, *, typeof(c2), typeof(c6) FROM {table}"),
        Engine::Postgres => format!("SELECT t::text FROM {table} t ORDER BY {odd}"),
        Engine::Mysql => format!("SELECT * FROM {table} ORDER BY {odd}"),
    };
    let before = app.writer.run(&select, &[]).await.unwrap().rows;
    app.session.ok("db_snapshot", json!({ "tables": ["Or\"d`er's"] })).await;
    app.write(&format!("DELETE FROM {table}")).await;
    restore(&mut app).await.unwrap();
    assert_eq!(app.writer.run(&select, &[]).await.unwrap().rows, before);
}

async fn every_double_comes_back_exactly(mut app: App) {
    app.allow_writes();
    let mut random = fastrand::Rng::with_seed(8);
    let doubles = std::iter::repeat_with(|| f64::from_bits(random.u64(..))).filter(|double| double.is_finite());
    let doubles: Vec<Value> = doubles.take(6000).chain([f64::MAX, 5e-324, 0.1 + 0.2]).map(Value::from).collect();
    let rows: Vec<_> = (1..=doubles.len()).map(|at| format!("({at}, {})", app.engine.placeholder(at))).collect();
    app.write("CREATE TABLE doubles (id INTEGER PRIMARY KEY, x DOUBLE PRECISION)").await;
    app.writer.run(&format!("INSERT INTO doubles VALUES {}", rows.join(", ")), &doubles).await.unwrap();
    let before = app.holds("SELECT x FROM doubles ORDER BY id").await;
    app.session.ok("db_snapshot", json!({})).await;
    app.write("UPDATE doubles SET x = 0").await;
    restore(&mut app).await.unwrap();
    assert!(app.holds("SELECT x FROM doubles ORDER BY id").await == before);
}

async fn a_restore_neither_cascades_nor_leaves_an_orphan(mut app: App) {
    app.allow_writes();
    app.add_shop().await;
    assert!(app.session.ok("db_snapshot", json!({ "tables": ["users"] })).await.text.contains("not saved: orders"));
    app.write("INSERT INTO users (name) VALUES ('Bo'); INSERT INTO orders (user_id) VALUES (2)").await;
    let before = shop(&mut app).await;
    assert_fails(restore(&mut app).await, Invalid, "1 row of orders would point");
    assert_eq!(shop(&mut app).await, before);

    app.write("UPDATE orders SET user_id = 1").await;
    restore(&mut app).await.unwrap();
    assert_eq!((app.count("users").await, app.count("orders").await), (1, 2));

    app.session.ok("db_snapshot", json!({ "tables": ["orders"] })).await;
    app.write("DELETE FROM users").await;
    assert_fails(restore(&mut app).await, Invalid, "that users lacks");
}

async fn add_trigger(app: &mut App) {
    app.write("CREATE TABLE log (id INTEGER)").await;
    let action = if app.engine == Engine::Postgres {
        app.write("CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO log VALUES (1); RETURN NEW; END'").await;
        "EXECUTE FUNCTION note()"
    } else {
        "BEGIN INSERT INTO log VALUES (1); END"
    };
    app.write(&format!("CREATE TRIGGER noted AFTER INSERT ON items FOR EACH ROW {action}")).await;
}

async fn triggers_do_not_fire_and_still_work_afterwards(mut app: App) {
    app.allow_writes();
    add_trigger(&mut app).await;
    let is_mysql = app.engine == Engine::Mysql;
    if is_mysql {
        assert_fails(app.session.call("db_snapshot", json!({})).await, Invalid, "allowTriggers");
    }
    app.session.ok("db_snapshot", json!({ "tables": ["items"], "allowTriggers": is_mysql })).await;
    app.write("DELETE FROM items").await;
    restore(&mut app).await.unwrap();
    assert_eq!((app.count("items").await, app.count("log").await), (1, is_mysql.into()));
    app.write("DELETE FROM log; INSERT INTO items (id) VALUES (2)").await;
    assert_eq!(app.count("log").await, 1);
}

async fn a_restore_that_fails_halfway_changes_nothing(mut app: App) {
    app.allow_writes();
    app.add_shop().await;
    app.write("INSERT INTO users (name) VALUES ('Bo')").await;
    app.session.ok("db_snapshot", json!({})).await;
    app.write("DELETE FROM items; DELETE FROM users WHERE id = 1; CREATE UNIQUE INDEX one ON users (plan)").await;
    assert_fails(restore(&mut app).await, Invalid, "Nothing was restored: users");
    assert_eq!((app.count("items").await, app.count("users").await), (0, 1));

    app.write("ALTER TABLE items ADD COLUMN more INTEGER").await;
    assert_fails(restore(&mut app).await, Invalid, "columns of items changed");
    assert_fails(app.session.call("db_snapshot", json!({ "tables": ["itemz"] })).await, Invalid, "Did you mean");
    assert_fails(restore(&mut app).await, Invalid, "no snapshot");
}

#[tokio::test]
async fn an_owner_who_is_no_superuser_restores_too() {
    let mut app = App::with_items(Engine::Postgres).await;
    let role = app.name.clone();
    app.write(&format!(
        "CREATE ROLE {role} LOGIN PASSWORD 'pw'; GRANT ALL ON SCHEMA public TO {role};
         ALTER TABLE items OWNER TO {role}; SET ROLE {role}"
    ))
    .await;
    app.add_shop().await;
    add_trigger(&mut app).await;
    app.write("COMMENT ON CONSTRAINT buyer ON orders IS 'Who pays'").await;
    let url = format!("postgres://{role}:pw@{}", app.url.rsplit_once('@').unwrap().1);
    app.session = Session::new(Some(&url), app.folder.path());
    app.allow_writes();
    let keys = "SELECT pg_get_constraintdef(oid), obj_description(oid) FROM pg_constraint WHERE contype = 'f'";
    let before = (shop(&mut app).await, app.holds(keys).await);

    app.session.ok("db_snapshot", json!({ "tables": ["users", "items"] })).await;
    app.write("UPDATE users SET name = 'Bo'; INSERT INTO users (name) VALUES ('Cy'); DELETE FROM items").await;
    restore(&mut app).await.unwrap();
    assert_eq!((shop(&mut app).await, app.holds(keys).await), before);
    app.write("INSERT INTO items (id) VALUES (2)").await;
    assert_eq!(app.count("log").await, 1);
    app.write(&format!("RESET ROLE; DROP OWNED BY {role}; DROP ROLE {role}")).await;
}

#[tokio::test]
async fn partitions_heirs_and_shared_sequences_keep_what_is_theirs() {
    let mut app = App::with_items(Engine::Postgres).await;
    app.allow_writes();
    app.write(
        "CREATE TABLE events (id serial) PARTITION BY RANGE (id); CREATE TABLE early PARTITION OF events DEFAULT;
         CREATE TABLE base (id serial); CREATE TABLE heir () INHERITS (base); INSERT INTO events DEFAULT VALUES",
    )
    .await;
    app.session.ok("db_snapshot", json!({ "tables": ["events", "base"] })).await;
    let add = "INSERT INTO events DEFAULT VALUES; INSERT INTO base DEFAULT VALUES; INSERT INTO heir DEFAULT VALUES";
    app.write(add).await;
    restore(&mut app).await.unwrap();
    app.write(add).await;
    assert_eq!(app.holds("SELECT id FROM early ORDER BY id").await, json!([{ "id": 1 }, { "id": 2 }]));
    assert_eq!(app.holds("SELECT id FROM base ORDER BY id").await, json!([{ "id": 2 }, { "id": 3 }, { "id": 4 }]));
}

#[tokio::test]
async fn a_full_text_index_stays_in_step_and_old_orphans_are_no_obstacle() {
    let mut app = App::with_items(Engine::Sqlite).await;
    app.allow_writes();
    app.write(
        "CREATE VIRTUAL TABLE words USING fts5(name); INSERT INTO words (rowid, name) SELECT id, name FROM items;
         CREATE TRIGGER added AFTER INSERT ON items BEGIN INSERT INTO words (rowid, name) VALUES (new.id, new.name); END;
         CREATE TRIGGER gone AFTER DELETE ON items BEGIN DELETE FROM words WHERE rowid = old.id; END;
         PRAGMA foreign_keys = off; CREATE TABLE notes (item REFERENCES ITEMS); INSERT INTO notes VALUES (99)",
    )
    .await;
    app.session.ok("db_snapshot", json!({ "tables": ["items"] })).await;
    app.write("INSERT INTO items (id, name) VALUES (2, 'Desk')").await;
    restore(&mut app).await.unwrap();
    assert_eq!(app.holds("SELECT name FROM words").await, json!([{ "name": "Lamp" }]));
}

#[tokio::test]
async fn what_could_not_be_restored_is_refused_at_the_snapshot() {
    let mut app = App::with_items(Engine::Mysql).await;
    app.write("ALTER TABLE items ENGINE = MyISAM; CREATE VIEW seen AS SELECT 1").await;
    assert_fails(app.session.call("db_snapshot", json!({})).await, Invalid, "without transactions");
    assert_fails(app.session.call("db_snapshot", json!({ "tables": ["seen"] })).await, Invalid, "stores no rows");

    let mut app = App::with_items(Engine::Postgres).await;
    app.write("CREATE TABLE big AS SELECT repeat('x', 1 << 20) FROM generate_series(1, 300)").await;
    assert_fails(app.session.call("db_snapshot", json!({})).await, Invalid, "passes 256 MB");
}
