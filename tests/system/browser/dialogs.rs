//! Whatever opens on top of a page, the call returns and says so.

use super::visit::{Browser, Visit};
use crate::support::{assert_has, eventually};
use serde_json::json;

on_both!(
    a_field_is_read_back_after_the_dialog_that_its_text_opened,
    dialogs_are_reported_and_answered,
    leaving_can_be_refused,
    files_are_chosen,
    pop_ups_are_reported
);

async fn answer(visit: &mut Visit, accept: bool) -> String {
    visit.tool("handle_dialog", json!({ "accept": accept })).await.ok()
}

async fn a_field_is_read_back_after_the_dialog_that_its_text_opened(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.show("<input aria-label=Code oninput=\"confirm('Keep it?') || (value = '')\">").await;
    assert_has(&visit.type_in("input", "A1").await.ok(), "Keep it?");
    assert_has(&visit.tool("handle_dialog", json!({ "accept": false })).await.fails("invalid"), "not \"A1\"");
    assert_has(&visit.type_in("input", "B2").await.ok(), "Keep it?");
    assert_has(&answer(&mut visit, true).await, "B2");
}

async fn dialogs_are_reported_and_answered(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.go("/dialogs").await;
    assert_has(&visit.click("text=Alert").await.ok(), "alert dialog is open: \"Hello\"");
    assert_has(&visit.click("text=Confirm").await.fails("covered"), "browser_handle_dialog");
    assert_has(&answer(&mut visit, true).await, "Again");
    answer(&mut visit, true).await;
    assert_eq!(visit.saw(), ["alerted"]);

    for accept in [true, false] {
        assert_has(&visit.click("role=button[name=\"Confirm\"]").await.ok(), "Sure?");
        assert_has(&answer(&mut visit, accept).await, &format!("Confirmed {accept}"));
    }
    visit.click("text=Prompt").await.ok();
    visit.tool("handle_dialog", json!({ "accept": true, "promptText": "Bob" })).await.ok();
    assert_has(&visit.fill(&[("select", "Paid")]).await.ok(), "Change?");
    answer(&mut visit, true).await;
    assert_eq!(visit.saw(), ["Bob", "true"]);

    assert_has(&visit.click("text=Later").await.ok(), "\"Late\"");
    assert_has(&visit.show("<script>alert('At load')</script><h1>Behind</h1>").await, "At load");
    assert_has(&answer(&mut visit, true).await, "Behind");
    visit.tool("handle_dialog", json!({ "accept": true })).await.fails("invalid");
}

async fn leaving_can_be_refused(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.go("/dialogs").await;
    visit.click("text=Guard").await.ok();
    assert_has(&visit.click("text=Leave").await.ok(), "beforeunload");
    answer(&mut visit, false).await;
    assert_eq!(visit.evaluate("location.pathname").await, "/dialogs");
    assert_has(&visit.go("/arrival").await, "beforeunload");
    assert_has(&answer(&mut visit, true).await, "Arrived");
}

async fn files_are_chosen(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.project.write("a.txt", "one");
    visit.project.write("b.txt", "two");
    visit.go("/dialogs").await;
    let both = json!({ "paths": ["a.txt", "b.txt"] });
    let sighting = async |visit: &mut Visit| eventually("the files", async || visit.saw().pop()).await;

    visit.tool("file_upload", both.clone()).await.fails("no_file_chooser");
    assert_has(&visit.click("text=Attach").await.ok(), "file chooser");
    visit.tool("file_upload", both.clone()).await.ok();
    assert_eq!(sighting(&mut visit).await, "a.txt:one,b.txt:two");

    assert_has(&visit.click("#file").await.ok(), "file chooser");
    assert_has(&visit.tool("file_upload", both).await.fails("invalid"), "one file");
    visit.tool("file_upload", json!({})).await.ok();
    visit.fill(&[("label=Avatar", "b.txt")]).await.ok();
    assert_eq!(sighting(&mut visit).await, "b.txt:two");
}

async fn pop_ups_are_reported(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.go("/dialogs").await;
    let signed_in = visit.click("text=Sign in").await.ok();
    assert_has(&signed_in, "tab");
    visit.tool("wait_for", json!({ "text": "Signed in" })).await.ok();
    eventually("the pop-up to close", async || {
        (visit.tool("tabs", json!({ "action": "list" })).await.ok().lines().count() == 1).then_some(())
    })
    .await;

    assert_has(&visit.click("text=New tab").await.ok(), "/inner?tab. To work in it, select index 1");
    let tab = visit.tool("tabs", json!({ "action": "select", "index": 1 })).await.ok();
    visit.click_in(&tab, "Press tab").await.ok();
    assert_eq!(visit.saw(), ["tab"]);

    visit.evaluate("document.querySelector('button').onclick = () => close()").await;
    assert_has(&visit.click("button").await.ok(), "has closed");
    assert_has(&visit.snapshot().await, "/dialogs");
}
