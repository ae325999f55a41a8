//! Input that a page can't tell from a person's.

mod drag;
mod fill;
mod pointer;

pub use fill::Filling;
pub use pointer::{Button, Press, mouse};

use crate::{
    Trace,
    keyboard::Input,
    locate::Found,
    page::{Page, Point, Stop},
    trail::trail,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tool::{Acted, Answer, Origin, Result};

/// The page's word that a target is ready, and what input it needs.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Aimed {
    pub title: String,
    pub r#ref: u32,
    input: Needs,
    point: Point,
    is_password: bool,
    /// Its frame runs no listeners, so no guard will say where the press fell.
    is_unguarded: bool,
    is_empty: bool,
    /// It is `contenteditable`.
    is_editor: bool,
    /// The field listens for keys, so text that arrives without them may go unnoticed.
    wants_keys: bool,
    /// The page waits for the text by itself, so its acknowledgement need not be.
    awaits_text: bool,
    /// The focus is inside the frame that has this ref.
    in_frame: bool,
    trace: Option<Trace>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Needs {
    /// The page script has done it, or nothing had to be done.
    #[default]
    None,
    Pointer,
    Text,
    Files,
    /// The field is in a frame. Whether that is covered, only the frames around it know.
    Reach,
}

impl Page<'_> {
    /// `args` for one of the page's `aim…` functions. Only a client's session is recorded.
    fn aiming(&self, mut args: Value) -> Value {
        args["trace"] = (self.cx.call.origin == Origin::Call).into();
        args
    }

    pub async fn leave_trace(&self, aimed: &mut Found<Aimed>) {
        let Some(mut trace) = aimed.value.trace.take() else { return };
        let way = self.way_into(&aimed.frame).await;
        trace.selector.insert_str(0, &way);
        if !way.is_empty() {
            trace.form = Some(format!("{way}{}", trace.form.as_deref().unwrap_or("body")));
        }
        trail(self.cx).lock().traces.push(trace);
    }

    /// Sends input in one batch, and waits until the page has taken it all. Input that opens a dialog, closes the tab
    /// or ends the document is never acknowledged, and has arrived all the same.
    pub async fn input(&mut self, batch: Vec<Input>) -> Result<(), Stop> {
        self.check()?;
        self.cx.call.acted = self.cx.call.acted.max(Acted::Maybe);
        if let Some(point) = batch.last().and_then(|(_, event)| Point::deserialize(event).ok()) {
            self.with_tab(|tab| tab.pointer = point);
        }
        let replies: Vec<_> = batch.into_iter().map(|(method, params)| self.send(method, params)).collect();
        for reply in replies {
            match self.reply(reply).await {
                Ok(_) | Err(Stop::Navigated) => {}
                Err(Stop::Dialog(_) | Stop::Closed) => break,
                Err(stop) => return Err(stop),
            }
        }
        self.cx.call.acted = Acted::Yes;
        Ok(())
    }

    /// Gets ready for input that has no target. Gives the frame that has the focus, and what has it there.
    pub async fn aim_nowhere(&self) -> Result<Found<Aimed>, Stop> {
        let mut frame = self.tab.clone();
        loop {
            let focused: Aimed = self.call(&frame, "aimNowhere", &json!({})).await?;
            if !focused.in_frame {
                return Ok(Found { frame, value: focused });
            }
            frame = self.frame_in(&frame, focused.r#ref).await?;
        }
    }

    /// Sends input that has no target, and reports on it. `done` gets the name of what had the focus.
    pub async fn act_blindly(&mut self, batch: Vec<Input>, done: impl FnOnce(&str) -> String) -> Result<Answer> {
        let mark = self.mark();
        let focused = self.aim_nowhere().await?;
        let scrolls = batch.iter().any(|(_, event)| event["type"] == "mouseWheel");
        self.input(batch).await?;
        if scrolls {
            self.call::<Value>(&self.tab, "twoFrames", &json!({})).await?;
        }
        self.conclude(done(&focused.value.title), &focused.frame, &mark).await
    }
}
