//! Giving fields their values. Each is read back, and a difference is an error.

use super::{Aimed, Needs, Press};
use crate::{
    Target,
    keyboard::{self, Input},
    locate::{Found, Patience},
    page::{Page, Stop},
    settle::{Mark, Settled},
};
use serde_json::{Value, json};
use tool::{Acted, Result};

/// A longer text goes in at once, whatever the field listens for.
const MAX_KEYSTROKES: usize = 300;

/// What a field is to hold.
pub enum Filling<'a> {
    /// With `slowly`, key by key.
    Text {
        text: &'a str,
        slowly: bool,
    },
    Options(&'a [String]),
    Files(&'a [String]),
    /// Text, options, files, or `true` and `false`, as the field needs.
    Value(&'a [String]),
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    AtOnce,
    Keys,
    /// The page's timers run between keys, as masks that move the caret need.
    SlowKeys,
}

impl Page<'_> {
    /// Fills one field. Gives its frame and title, and the page's word on it.
    pub async fn fill(
        &mut self,
        target: &Target,
        filling: &Filling<'_>,
        mark: &Mark,
        is_last: bool,
    ) -> Result<(Found<String>, Settled)> {
        let (kind, values) = match filling {
            Filling::Text { text, .. } => ("text", vec![(*text).to_owned()]),
            Filling::Options(values) => ("options", values.to_vec()),
            Filling::Files(paths) => ("files", paths.to_vec()),
            Filling::Value(values) => ("any", values.to_vec()),
        };
        let args = self.aiming(json!({ "as": kind, "values": values, "action": mark.action }));
        let mut least =
            if matches!(filling, Filling::Text { slowly: true, .. }) { Pace::SlowKeys } else { Pace::AtOnce };
        let (mut patience, mut attempts) = (Patience::new(self), 0);
        loop {
            let mut aimed = match self.attempt(target, &args, &values, least).await {
                Ok(aimed) => aimed,
                Err(stop) => {
                    patience.bear(self, target, stop).await?;
                    continue;
                }
            };
            let settled = self.settle(&aimed.frame, mark, is_last).await?;
            self.cx.call.acted = Acted::Yes;
            attempts += 1;
            let may_need_keys =
                settled.differs.is_some() && aimed.value.input == Needs::Text && least != Pace::SlowKeys;
            if attempts == 1 && (settled.slipped || (may_need_keys && values.concat().len() <= MAX_KEYSTROKES)) {
                least = Pace::SlowKeys;
                continue;
            }
            self.leave_trace(&mut aimed).await;
            crate::trail::trail(self.cx).lock().ends_in_failure = settled.differs.is_some();
            return Ok((Found { frame: aimed.frame, value: aimed.value.title }, settled));
        }
    }

    async fn attempt(
        &mut self,
        target: &Target,
        args: &Value,
        values: &[String],
        least: Pace,
    ) -> Result<Found<Aimed>, Stop> {
        let mut args = args.clone();
        args["atOnce"] = (least == Pace::AtOnce).into();
        let mut aimed: Found<Aimed> = self.ask(target, "aimFill", args.clone()).await?;
        if aimed.value.input == Needs::Reach {
            self.in_viewport(&aimed.frame, aimed.value.point, true).await?;
            args["isReached"] = true.into();
            aimed = self.ask(target, "aimFill", args).await?;
        }
        match aimed.value.input {
            Needs::None | Needs::Reach => self.cx.call.acted = Acted::Yes,
            Needs::Pointer => self.press(&aimed, &Press::default()).await?,
            Needs::Files => {
                let files = values.iter().map(|name| self.cx.input_file(name)).collect::<Result<Vec<_>>>()?;
                self.cx.call.acted = Acted::Yes;
                self.on_element(&aimed.frame, aimed.value.r#ref, "DOM.setFileInputFiles", json!({ "files": files }))
                    .await?;
            }
            Needs::Text => {
                let text = values.concat();
                if aimed.value.is_password {
                    self.cx.secrets.hide_typed(&text);
                }
                let wants_keys = aimed.value.wants_keys && text.len() <= MAX_KEYSTROKES;
                self.type_text(&aimed, &text, if least == Pace::AtOnce && wants_keys { Pace::Keys } else { least })
                    .await?;
            }
        }
        Ok(aimed)
    }

    /// Types over what is selected in the focused field.
    async fn type_text(&mut self, aimed: &Found<Aimed>, text: &str, pace: Pace) -> Result<(), Stop> {
        let text = text.replace("\r\n", "\n");
        if aimed.value.awaits_text {
            let (method, params) = keyboard::insert(&text);
            self.check()?;
            self.cx.call.acted = self.cx.call.acted.max(Acted::Maybe);
            drop(self.send(method, params));
            return Ok(());
        }
        let clears = !aimed.value.is_empty && (text.is_empty() || pace != Pace::AtOnce);
        let mut strokes: Vec<Vec<Input>> = if clears { vec![keyboard::press("Backspace")?] } else { Vec::new() };
        match pace {
            Pace::AtOnce if text.is_empty() => {}
            Pace::AtOnce => strokes.push(vec![keyboard::insert(&text)]),
            Pace::Keys | Pace::SlowKeys => {
                // In an editor, a line break that is inserted by itself leaves the caret before it.
                let new_line = keyboard::press("Shift+Enter")?;
                let stroke =
                    |c| if c == '\n' && aimed.value.is_editor { new_line.clone() } else { keyboard::keystroke(c) };
                strokes.extend(text.chars().map(stroke));
            }
        }
        // Inserted text doesn't queue behind key events, so the two only keep their order when each is awaited.
        let is_one_kind = strokes.iter().flatten().all(|(method, _)| *method == strokes[0][0].0);
        if pace != Pace::SlowKeys && is_one_kind {
            return self.input(strokes.concat()).await;
        }
        for stroke in strokes {
            self.input(stroke).await?;
            if pace == Pace::SlowKeys {
                self.call::<Value>(&aimed.frame, "nextTask", &json!({})).await?;
            }
        }
        Ok(())
    }
}
