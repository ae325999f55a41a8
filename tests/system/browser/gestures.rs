//! Dragging, dropping, scrolling and the mouse by coordinates.

use super::visit::Browser;
use crate::support::assert_has;
use serde_json::json;

on_both!(things_are_dragged_and_dropped, the_mouse_goes_by_coordinates, pages_and_lists_scroll);

async fn things_are_dragged_and_dropped(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.project.write("a.txt", "one");
    visit.go("/gestures").await;
    for (tool, args, seen) in [
        ("drag", json!({ "startTarget": "#card", "endTarget": "#bin" }), "card"),
        ("drag", json!({ "startTarget": "#handle", "endTarget": "#slot" }), "handle in slot"),
        ("drop", json!({ "target": "#bin", "paths": ["a.txt"] }), "a.txt"),
        ("drop", json!({ "target": "#bin", "data": { "text/plain": "hello" } }), "hello"),
    ] {
        visit.tool(tool, args).await.ok();
        assert_eq!(visit.saw(), [seen]);
    }
    let refusal = visit.tool("drag", json!({ "startTarget": "#card", "endTarget": "#wall" })).await.fails("invalid");
    assert_has(&refusal, "takes no drop");
    visit.tool("drop", json!({ "target": "#wall", "paths": ["a.txt"] })).await.fails("no_file_chooser");
    assert_eq!(visit.tool("tabs", json!({ "action": "list" })).await.ok().lines().count(), 1);
}

async fn the_mouse_goes_by_coordinates(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.go("/gestures").await;
    assert_has(&visit.tool("mouse_move_xy", json!({ "x": 50, "y": 130 })).await.ok(), "Lit");
    visit.tool("mouse_click_xy", json!({ "x": 30, "y": 40 })).await.ok();
    visit.tool("mouse_drag_xy", json!({ "startX": 10, "startY": 20, "endX": 300, "endY": 80 })).await.ok();
    visit.tool("mouse_wheel", json!({ "deltaY": 120 })).await.ok();
    visit.tool("mouse_click_xy", json!({ "x": 5000, "y": 40 })).await.fails("invalid");
    assert_eq!(visit.saw(), ["down 30,40", "up 30,40", "down 10,20", "up 300,80", "wheel 120"]);
}

async fn pages_and_lists_scroll(browser: Browser) {
    let mut visit = browser.visit().await;
    visit.go("/gestures").await;
    visit.tool("scroll", json!({ "target": "#list", "deltaY": 200 })).await.ok();
    visit.tool("scroll", json!({})).await.ok();
    assert_eq!(visit.evaluate("[scrollY, list.scrollTop]").await, json!([600, 200]));
    visit.tool("scroll", json!({ "target": "#bin" })).await.ok();
    assert_eq!(visit.evaluate("bin.getBoundingClientRect().top < innerHeight").await, true);
    visit.tool("scroll", json!({ "to": "top" })).await.ok();
    assert_eq!(visit.evaluate("scrollY").await, 0);
}
