//! Clicks and hovers. The target gets the click, or nothing does.

use super::Aimed;
use crate::{
    Target,
    keyboard::{Input, Modifier},
    locate::{Found, Patience},
    page::{Page, Point, Refusal, Stop},
    settle::{Mark, Settled},
};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::timeout;
use tool::{Acted, Answer, ErrorKind, Result, ToolError};

/// How long a frame's guard may take to say that it saw a press that the browser has already acknowledged.
const VERDICT_WITHIN: Duration = Duration::from_secs(2);
/// How long a frame that is not the target's may take to put up its guard.
const BLOCK_WITHIN: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Clone)]
pub struct Press {
    pub button: Button,
    pub count: u8,
    pub modifiers: Vec<Modifier>,
}

impl Default for Press {
    fn default() -> Self {
        Self { button: Button::Left, count: 1, modifiers: Vec::new() }
    }
}

pub fn mouse(kind: &str, at: Point, mut params: Value) -> Input {
    params["type"] = kind.into();
    params["x"] = at.x.into();
    params["y"] = at.y.into();
    ("Input.dispatchMouseEvent", params)
}

impl Press {
    /// A move alone waits for a frame. Sent together with the press, it doesn't.
    pub fn events(&self, at: Point) -> Vec<Input> {
        let modifiers = Modifier::bits(&self.modifiers);
        let click = |count| {
            ["mousePressed", "mouseReleased"].map(|kind| {
                mouse(kind, at, json!({ "button": self.button, "clickCount": count, "modifiers": modifiers }))
            })
        };
        [mouse("mouseMoved", at, json!({ "modifiers": modifiers }))]
            .into_iter()
            .chain((1..=self.count).flat_map(click))
            .collect()
    }
}

impl Page<'_> {
    pub async fn click(&mut self, target: &Target, press: &Press) -> Result<Answer> {
        let mark = self.mark();
        let (mut patience, mut has_slipped) = (Patience::new(self), false);
        loop {
            match self.try_click(target, press, &mark).await {
                Ok((_, settled)) if settled.slipped && !has_slipped => has_slipped = true,
                Ok((title, settled)) if settled.slipped => {
                    let message = format!("{title} moves away between the press and the release, so it got no click.");
                    return Err(ToolError::new(ErrorKind::Timeout, message));
                }
                Ok((title, settled)) => {
                    let verb = if press.count > 1 { "Double-clicked" } else { "Clicked" };
                    return self.report(format!("{verb} {title}."), settled, &mark).await;
                }
                Err(stop) => patience.bear(self, target, stop).await?,
            }
        }
    }

    async fn try_click(&mut self, target: &Target, press: &Press, mark: &Mark) -> Result<(String, Settled), Stop> {
        let toggles = press.button == Button::Left && press.count == 1;
        let mut aimed =
            self.ask(target, "aimPointer", self.aiming(json!({ "presses": true, "toggles": toggles }))).await?;
        // An earlier try leaves no trace.
        crate::trail::trail(self.cx).lock().traces.clear();
        self.leave_trace(&mut aimed).await;
        self.press(&aimed, press).await?;
        Ok((aimed.value.title, self.settle(&aimed.frame, mark, true).await?))
    }

    /// Where the pointer has to go in the tab.
    async fn point_of(&self, aimed: &Found<Aimed>) -> Result<Point, Stop> {
        let point = self.in_viewport(&aimed.frame, aimed.value.point, true).await?;
        // The browser routes input to frames in other processes by where they were last drawn.
        if point.scrolled && self.with_tab(|tab| tab.frames.values().any(|frame| frame.session != tab.session)) {
            self.call::<Value>(&self.tab, "twoFrames", &json!({})).await?;
        }
        Ok(point)
    }

    /// Presses an element whose frame has its guard up. A press that was cancelled is a refusal worth another try.
    pub(super) async fn press(&mut self, aimed: &Found<Aimed>, press: &Press) -> Result<(), Stop> {
        let (acted, title) = (self.cx.call.acted, &aimed.value.title);
        let point = self.point_of(aimed).await.inspect_err(|_| self.lift_guard(&aimed.frame))?;
        let others: Vec<String> =
            self.with_tab(|tab| tab.frames.keys().filter(|id| **id != aimed.frame).cloned().collect());
        let blocks = others
            .iter()
            .filter_map(|frame| self.send_script(frame, "window.__barrhawk?.().blockPresses()".to_owned(), true).ok());
        let blocks = join_all(blocks.collect::<Vec<_>>());
        drop(timeout(BLOCK_WITHIN, blocks).await);
        self.context.state.lock().verdict = None;
        let sent = self.input(press.events(point)).await;
        others.iter().for_each(|frame| self.lift_guard(frame));
        sent?;
        if aimed.value.is_unguarded {
            return Ok(());
        }
        let (retry, why) =
            match timeout(VERDICT_WITHIN, self.race(self.context.until(|state| state.verdict.clone()))).await {
                Ok(Ok(verdict)) if verdict == "hit" => return Ok(()),
                // The guard speaks before any handler runs, but a dialog's event can overtake its word.
                Ok(Err(Stop::Dialog(_) | Stop::Closed)) => return Ok(()),
                Ok(Err(stop)) => return Err(stop),
                Ok(Ok(_)) => (true, "is covered as soon as the pointer reaches it, so the click was cancelled"),
                Err(_) => (false, "did not get the click: the page changed under the pointer"),
            };
        self.lift_guard(&aimed.frame);
        self.cx.call.acted = if retry { acted } else { acted.max(Acted::Maybe) };
        Err(Stop::Refused(Refusal {
            kind: "covered".to_owned(),
            message: format!("{title} {why}. Take a snapshot."),
            retry,
            hover: None,
            details: None,
        }))
    }

    /// A dialog holds this back until it is answered, which is when the guard has to go.
    fn lift_guard(&self, frame: &str) {
        let state = self.context.state.lock();
        let Some((session, realm)) = state.frame(frame).and_then(|frame| Some((&frame.session, frame.realm.as_ref()?)))
        else {
            return;
        };
        let lift = json!({ "expression": "void window.__barrhawk?.().disarm()", "uniqueContextId": realm });
        self.context.chromium.connection.post(session, "Runtime.evaluate", lift);
    }

    /// Finds a target that the pointer can reach, with no guard.
    pub(super) async fn aim_at(&self, target: &Target) -> Result<(Found<Aimed>, Point), Stop> {
        let mut aimed = self.find(target, "aimPointer", self.aiming(json!({ "presses": false }))).await?;
        self.leave_trace(&mut aimed).await;
        let point = self.point_of(&aimed).await?;
        Ok((aimed, point))
    }

    pub async fn hover(&mut self, target: &Target) -> Result<Answer> {
        let mark = self.mark();
        let (aimed, point) = self.aim_at(target).await?;
        self.input(vec![mouse("mouseMoved", point, json!({}))]).await?;
        self.conclude(format!("The pointer is over {}.", aimed.value.title), &aimed.frame, &mark).await
    }
}
