//! Joins the outlines of a tab's frames into one snapshot.

use crate::{
    events::text,
    locate::FRAME_WITHIN,
    page::{Page, Stop},
    shorten::{indent_of, shorten},
};
use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use tool::{Overflow, Poll, Result};

pub const OVERFLOW: Overflow = Overflow {
    label: "Snapshot",
    extension: "yml",
    advice: "For a part, use browser_find, or browser_snapshot with a target or a depth.",
    shorten: Some(shorten),
};
const MAX_FRAMES: usize = 100;
/// Serializing more elements than this to look for closed shadow roots is only worth it once something is missing.
const PIERCE_UP_TO: usize = 3000;

/// One frame's outline, as the page gives it.
#[derive(Default, Deserialize)]
pub struct Outline {
    text: String,
    frames: Vec<FrameLine>,
}

#[derive(Deserialize)]
struct FrameLine {
    r#ref: u32,
    line: usize,
}

impl Page<'_> {
    /// The whole tab, which becomes what the next action's changes are measured against.
    pub async fn snapshot(&self) -> Result<String> {
        let text = self.outline(json!({})).await?;
        self.remember(&text);
        Ok(text)
    }

    pub fn remember(&self, snapshot: &str) {
        self.with_tab(|tab| tab.seen = Some((tab.document(), snapshot.to_owned())));
    }

    /// The whole tab, with these options.
    pub async fn outline(&self, options: Value) -> Result<String> {
        let mut poll = Poll::new(self.cx.call.patience);
        loop {
            self.pierce(&self.tab, false).await;
            match self.call(&self.tab, "snapshot", &options).await {
                Err(Stop::Navigated) if poll.again().await => {}
                outline => return Ok(self.with_frames(&self.tab, outline?, &options, &mut 0).await),
            }
        }
    }

    /// Puts each frame's outline under its `iframe` line.
    pub fn with_frames<'a>(
        &'a self,
        frame: &'a str,
        outline: Outline,
        options: &'a Value,
        count: &'a mut usize,
    ) -> BoxFuture<'a, String> {
        Box::pin(async move {
            if outline.frames.is_empty() {
                return outline.text;
            }
            let room = MAX_FRAMES.saturating_sub(*count);
            *count += outline.frames.len();
            let ahead = outline.frames.iter().take(room).map(|inner| self.ask_ahead(frame, inner.r#ref, options));
            let mut ahead = join_all(ahead.collect::<Vec<_>>()).await.into_iter();
            let (mut joined, mut frames) = (String::new(), outline.frames.iter().peekable());
            for (index, line) in outline.text.split('\n').enumerate() {
                joined.extend([if index > 0 { "\n" } else { "" }, line]);
                let Some(FrameLine { r#ref: element, .. }) = frames.next_if(|inner| inner.line == index) else {
                    continue;
                };
                let mut inner =
                    format!("- text: (not read; try browser_snapshot with the target \"e{element} >> body\")");
                if let Some((id, early)) = ahead.next().flatten()
                    && let Some(outline) = match early {
                        None => self.call_briefly(&id, "snapshot", options).await,
                        early => early,
                    }
                {
                    inner = self.with_frames(&id, outline, options, count).await;
                }
                inner.lines().for_each(|each| joined.extend(["\n", &line[..indent_of(line)], "  ", each]));
            }
            joined
        })
    }

    /// What can be asked of many frames at once: a frame's id and, if it has no need of new refs, its outline.
    async fn ask_ahead(&self, parent: &str, element: u32, options: &Value) -> Option<(String, Option<Outline>)> {
        let asking = async {
            let id = self.frame_in(parent, element).await.ok()?;
            let has_refs = self.context.read(|state| state.frame(&id).is_some_and(|frame| frame.heard_ref > 0));
            self.pierce(&id, false).await;
            let outline = if has_refs { self.call(&id, "snapshot", options).await.ok() } else { None };
            Some((id, outline))
        };
        timeout(FRAME_WITHIN, asking).await.ok()?
    }

    /// Hands the page script the closed shadow roots that came with the markup, which it could not see being made.
    /// Looks once for each document. True if there were any.
    pub async fn pierce(&self, frame: &str, however_large: bool) -> bool {
        if self.context.read(|state| state.frame(frame).is_none_or(|frame| frame.is_pierced)) {
            return false;
        }
        let limit = if however_large { usize::MAX } else { PIERCE_UP_TO };
        let pierce = async {
            let expression =
                format!("document.readyState!='loading'&&document.getElementsByTagName('*').length<{limit}&&document");
            let document = self.script_result(self.send_script(frame, expression, false)?).await?;
            let id = document.get("objectId").ok_or(Stop::Navigated)?;
            self.context.update(|state| state.frame_mut(frame).map(|frame| frame.is_pierced = true));
            let markup =
                self.in_frame(frame, "DOM.getOuterHTML", json!({ "objectId": id, "includeShadowDOM": true })).await?;
            let mut roots = Vec::new();
            if text(&markup, "outerHTML").contains("shadowrootmode=\"closed\"") {
                let tree = self
                    .in_frame(frame, "DOM.describeNode", json!({ "objectId": id, "depth": -1, "pierce": true }))
                    .await?;
                closed_roots(&tree["node"], &mut roots);
            }
            for root in &roots {
                let resolved = self.in_frame(frame, "DOM.resolveNode", json!({ "backendNodeId": root })).await?;
                let adopt = "function(){__barrhawk().adoptShadowRoot(this)}";
                self.in_frame(
                    frame,
                    "Runtime.callFunctionOn",
                    json!({ "objectId": resolved["object"]["objectId"], "functionDeclaration": adopt }),
                )
                .await?;
            }
            Ok::<_, Stop>(!roots.is_empty())
        };
        pierce.await.unwrap_or_default()
    }
}

fn closed_roots(node: &Value, found: &mut Vec<u64>) {
    if node["shadowRootType"] == "closed" {
        found.extend(node["backendNodeId"].as_u64());
    }
    ["children", "shadowRoots"]
        .iter()
        .filter_map(|key| node[key].as_array())
        .flatten()
        .for_each(|inner| closed_roots(inner, found));
}
