//! Dragging, by the mouse or by HTML's drag and drop, whichever the page turns it into.

use super::mouse;
use crate::{
    Target,
    keyboard::Input,
    page::{Page, Point, Stop},
};
use serde_json::{Value, json};
use tool::{Answer, ErrorKind, Result, ToolError};

/// Libraries wait for the pointer to have gone some way before they begin a drag.
const FIRST_MOVE: f64 = 12.0;

fn held(kind: &str, at: Point) -> Input {
    mouse(
        kind,
        at,
        json!({ "button": "left", "buttons": u8::from(kind != "mouseReleased"), "clickCount": u8::from(kind != "mouseMoved") }),
    )
}

impl Page<'_> {
    pub async fn drag(&mut self, start: &Target, end: &Target) -> Result<Answer> {
        let mark = self.mark();
        let destination = self.locate(end).await?;
        let (source, from) = self.aim_at(start).await?;
        self.pick_up(from).await?;
        // The drag itself may change the page, and a selector's match with it.
        let to = self.aim_at(&Target::of_ref(destination.value.r#ref)).await;
        self.put_down(from, to.as_ref().map_or(from, |(_, point)| *point), &destination.frame).await?;
        to?;
        self.conclude(
            format!("Dragged {} to {}.", source.value.title, destination.value.title),
            &destination.frame,
            &mark,
        )
        .await
    }

    pub async fn drag_between(&mut self, from: Point, to: Point) -> Result<Answer> {
        let (mark, frame) = (self.mark(), self.tab.clone());
        self.aim_nowhere().await?;
        self.pick_up(from).await?;
        self.put_down(from, to, &frame).await?;
        self.conclude(format!("Dragged from {},{} to {},{}.", from.x, from.y, to.x, to.y), &frame, &mark).await
    }

    /// Drops files or data on a target, as if they came from outside the browser.
    pub async fn drop_on(&mut self, target: &Target, data: &Value) -> Result<Answer> {
        let mark = self.mark();
        // The browser opens a file whose drop the page does not cancel.
        crate::interception::confine(&self.context.chromium);
        let (aimed, point) = self.aim_at(target).await?;
        let acted = self.cx.call.acted;
        if !self.drop_at(point, data, &aimed.frame).await? && data["files"].get(0).is_some() {
            self.settle(&aimed.frame, &mark, false).await?;
            // The drag was cancelled, so the page never had the files.
            self.cx.call.acted = acted;
            let advice = "Give the drop zone as the target, or use browser_file_upload.";
            let message = format!("{} takes no drop. {advice}", aimed.value.title);
            return Err(ToolError::new(ErrorKind::NoFileChooser, message));
        }
        self.conclude(format!("Dropped on {}.", aimed.value.title), &aimed.frame, &mark).await
    }

    async fn pick_up(&mut self, from: Point) -> Result<(), Stop> {
        self.context.state.lock().dragged = None;
        self.command("Input.setInterceptDrags", json!({ "enabled": true })).await?;
        self.input(vec![mouse("mouseMoved", from, json!({})), held("mousePressed", from)]).await?;
        self.input(vec![held("mouseMoved", Point { x: from.x + FIRST_MOVE, ..from })]).await
    }

    async fn put_down(&mut self, from: Point, to: Point, frame: &str) -> Result<(), Stop> {
        for point in [Point::at(f64::midpoint(from.x, to.x), f64::midpoint(from.y, to.y)), to, to] {
            if self.context.read(|state| state.dragged.is_none()) {
                self.input(vec![held("mouseMoved", point)]).await?;
            }
        }
        match self.context.update(|state| state.dragged.take()) {
            Some(data) => drop(self.drop_at(to, &data, frame).await?),
            None => self.input(vec![held("mouseReleased", to)]).await?,
        }
        drop(self.send("Input.setInterceptDrags", json!({ "enabled": false })));
        Ok(())
    }

    /// False if the page did not want the drop, which is then cancelled.
    async fn drop_at(&mut self, at: Point, data: &Value, frame: &str) -> Result<bool, Stop> {
        self.call::<Value>(frame, "expectDrop", &json!({})).await?;
        let event = |kind| ("Input.dispatchDragEvent", json!({ "type": kind, "x": at.x, "y": at.y, "data": data }));
        for kind in ["dragEnter", "dragOver"] {
            self.input(vec![event(kind)]).await?;
        }
        let is_wanted = self.call(frame, "acceptsDrop", &json!({})).await?;
        self.input(vec![event(if is_wanted { "drop" } else { "dragCancel" })]).await?;
        Ok(is_wanted)
    }
}
