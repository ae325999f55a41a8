use super::{Bench, Outcome, fill};
use crate::support::assert_has;
use serde_json::json;

const STYLES: [&str; 3] =
    ["flatpickr/dist/flatpickr.css", "react-datepicker/dist/react-datepicker.css", "air-datepicker/air-datepicker.css"];

/// Every calendar opens on March 2025.
async fn bench_with_tool() -> Bench {
    let mut bench = Bench::start().await;
    let fields = "<input id=flat><input id=stubborn><input id=air aria-label='Due date' readonly><div id=react></div>";
    bench.show(&format!("{fields}{}", bench.library("calendars.jsx", &STYLES).await));
    bench.provoke(&[fill("#flat", "2025-03-28")], "needs_picker", "date_picker").await;
    bench
}

async fn pick(bench: &Bench, target: &str, date: &str) -> Outcome {
    bench.call(json!({ "target": target, "date": date })).await
}

#[tokio::test]
async fn date_picker_works_three_calendars() {
    let bench = bench_with_tool().await;
    // The grid of March starts with the end of February, and ends with the start of April.
    for (written, day) in [("2025-03-28", "2025-03-28"), ("2 April 2025", "2025-04-02"), ("12/30/2023", "2023-12-30")] {
        let steps = ["#flat", "#air", "label=Arrival"].map(|target| fill(target, written));
        let mut outcome = bench.recover(&steps).await;
        outcome.saw.dedup();
        outcome.completes(&[&format!("flat {day}"), &format!("air {day}"), &format!("react {day}")]);
    }
    pick(&bench, "#flat", "1961-02-01").await.completes(&["flat 1961-02-01"]);
    pick(&bench, "label=Arrival", "March 12th, 2025").await.completes(&[]);
}

#[tokio::test]
async fn date_picker_refuses_a_day_that_is_unclear_or_not_taken() {
    let bench = bench_with_tool().await;
    pick(&bench, "#flat", "2025-03-12").await.completes(&[]);
    for (target, date, why) in [
        ("#flat", "03/04/2025", "not one clear day"),
        ("#flat", "2025-03-20 to 2025-03-25", "not one clear day"),
        ("#flat", "2025-02-30", "not one clear day"),
        ("#flat", "2026-06-25", "does not offer"),
        ("#flat", "2026-08-01", "does not go that far"),
        ("#stubborn", "2025-03-20", r#"holds "2025-03-12""#),
    ] {
        assert_has(pick(&bench, target, date).await.refuses("invalid"), why);
    }
}
