use crate::app::App;
use barrhawk_database::Engine;
use serde_json::json;
use std::time::{Duration, Instant};
use tool::{ANSWER_BYTES, Origin};

on_every_engine!(a_million_rows_make_a_short_answer);

async fn a_million_rows_make_a_short_answer(mut app: App) {
    let sql = format!("SELECT n FROM {}", app.numbers(1_000_000));
    let output = app.session.ok("db_query", json!({ "sql": sql })).await;
    assert!(output.text.len() <= ANSWER_BYTES && output.text.contains("more were left out"));
}

fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim().to_owned()
}

#[tokio::test]
#[ignore = "measures the figures in docs/databases.md, on Linux"]
#[allow(clippy::print_stdout)]
async fn measure_a_table_of_a_million_rows() {
    for engine in [Engine::Sqlite, Engine::Postgres, Engine::Mysql] {
        let mut app = App::with_items(engine).await;
        app.allow_writes();
        let numbers = app.numbers(1_000_000);
        app.write(&format!("INSERT INTO items SELECT n + 1, 'A lamp with a rather long name', 'tag' FROM {numbers}"))
            .await;
        println!("{engine}, before: {}", peak_memory());
        for (tool, args) in [
            ("db_query", json!({ "sql": "SELECT * FROM items" })),
            ("db_snapshot", json!({})),
            ("db_execute", json!({ "sql": "DELETE FROM items WHERE id = 1" })),
            ("db_restore", json!({})),
        ] {
            // This sets the peak back to what is in use now.
            std::fs::write("/proc/self/clear_refs", "5").unwrap();
            app.session.cx.begin(Origin::Call, false, Some(Duration::from_secs(300)));
            let started = Instant::now();
            let answer = app.session.finish(tool, args).await.unwrap().text.len();
            println!("{engine}, {tool}: {:.2?}, {answer} bytes, peak {}", started.elapsed(), peak_memory());
        }
        assert_eq!(app.count("items").await, 1_000_001);
    }
}
