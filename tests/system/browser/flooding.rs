//! An answer is bounded, and says how to get the rest.

use super::visit::Browser;
use crate::support::assert_has;
use serde_json::json;

on_both!(
    a_huge_table_is_cut_and_still_usable,
    a_large_page_reports_the_changes_that_a_small_one_does,
    a_flood_of_text_is_cut
);

#[track_caller]
fn bounded(answer: String) -> String {
    assert!(json!(answer).to_string().len() <= 16_000, "{} bytes", answer.len());
    answer
}

async fn a_huge_table_is_cut_and_still_usable(browser: Browser) {
    let project = browser.project().config(json!({ "stepTimeoutMs": 55_000 }));
    let mut visit = super::visit::Visit::start(project, &[]).await;
    let rows: String =
        (0..20_000).map(|n| format!("<tr><td>Order {n}.<td><button onclick='saw({n})'>Open</button>")).collect();
    let form = "<h2>Add</h2><input aria-label=Name><button onclick=\"this.after('Added')\">Add one</button>";
    let page = bounded(visit.show(&format!("<table>{rows}</table>{form}")).await);
    assert_has(&page, "heading \"Add\"");
    assert_has(&page, "browser_find");
    assert_has(&String::from_utf8(visit.linked(&page, "Snapshot")).unwrap(), "Order 19999.");

    let found = bounded(visit.tool("find", json!({ "text": "Order 15000." })).await.ok());
    bounded(visit.click_in(&found, "button").await.ok());
    assert_eq!(visit.saw(), ["15000"]);
    assert_has(&bounded(visit.click_in(&page, "Add one").await.ok()), "Added");
    assert_has(&bounded(visit.click("td > button").await.fails("ambiguous")), "20000 elements");
}

async fn a_large_page_reports_the_changes_that_a_small_one_does(browser: Browser) {
    const ACTS: usize = 16;
    let (mut visit, refs) = (browser.visit().await, regex_lite::Regex::new(r"ref=e\d+").unwrap());
    let mut answers = [Vec::new(), Vec::new()];
    for (answers, padding) in answers.iter_mut().zip([0, 400]) {
        visit.show(&format!("{}<footer>{}", include_str!("pages/effects.html"), "<i></i>".repeat(padding))).await;
        // Each act three times, after another neighbour each time.
        for act in [1, 5, 11].into_iter().flat_map(|stride| (0..ACTS).map(move |turn| turn * stride % ACTS)) {
            let answer = visit.click(&format!("named=\"Act {act}\"")).await.ok();
            answers.push(refs.replace_all(&answer, "ref").into_owned());
        }
    }
    let [small, large] = answers;
    assert!(small.iter().filter(|answer| answer.contains("Nothing on the page changed")).count() <= 3, "{small:?}");
    small.iter().zip(&large).for_each(|(small, large)| assert_eq!(small, large));
}

async fn a_flood_of_text_is_cut(browser: Browser) {
    let mut visit = browser.visit().await;
    let flood = "for (let n = 0; n < 10000; n++) console.error(`Line ${n}`)";
    visit.show(&format!("<button onclick='{flood}'>Log</button><p>{}", "word ".repeat(50_000))).await;
    assert_has(&bounded(visit.click("button").await.ok()), "9995 more");
    let log = bounded(visit.tool("console_messages", json!({})).await.ok());
    for part in ["Messages: 10000", "Line 9999", "Cut to fit"] {
        assert_has(&log, part);
    }
    for (tool, args) in [
        ("evaluate", json!({ "function": "() => '\"語'.repeat(1e6)" })),
        ("read_text", json!({})),
        ("snapshot", json!({})),
    ] {
        assert_has(&bounded(visit.tool(tool, args).await.ok()), "Cut to fit");
    }
    bounded(visit.tool("evaluate", json!({ "function": "() => { throw 'x'.repeat(1e6) }" })).await.fails("invalid"));
}
