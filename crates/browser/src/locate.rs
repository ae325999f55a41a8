//! Takes a question about a target to the frame that can answer it, and asks again while that is worth it.

use crate::{
    Target,
    actions::mouse,
    challenge::blame,
    events::text,
    page::{Page, Point, Stop},
};
use futures_util::future::BoxFuture;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, timeout};
use tool::{ErrorKind, Poll, Result, ToolError};

/// How long a frame other than the one being worked in may take to answer.
pub const FRAME_WITHIN: Duration = Duration::from_secs(2);
/// How long a page's scripts may take to arrive, as a dev server's do when it compiles them on first use.
const SCRIPTS_WITHIN: Duration = Duration::from_secs(20);
const MAX_FRAME_DEPTH: usize = 8;

/// An answer, and the frame that gave it.
pub struct Found<T> {
    pub frame: String,
    pub value: T,
}

#[derive(Deserialize)]
pub struct Located {
    pub r#ref: u32,
    pub title: String,
}

impl Page<'_> {
    /// The frame whose document gave out a ref.
    fn frame_of_ref(&self, element: u32) -> Result<String> {
        let state = self.context.state.lock();
        let stale = |why: &str| ToolError::new(ErrorKind::Stale, format!("e{element} {why}"));
        let (frame, document) = state
            .refs
            .owner(element)
            .ok_or_else(|| stale("is no ref of this page. Take a snapshot, and use a ref from that."))?;
        match state.tabs.iter().position(|tab| tab.frames.get(frame).is_some_and(|known| known.document == document)) {
            Some(index) if state.tabs[index].id == self.tab => Ok(frame.to_owned()),
            Some(index) => Err(stale(&format!("is in tab {index}. Select that with browser_tabs first."))),
            None => Err(stale("is from a page that has since been left or reloaded. Take a new snapshot.")),
        }
    }

    /// The frame that the `iframe` with this ref shows.
    pub async fn frame_in(&self, parent: &str, element: u32) -> Result<String, Stop> {
        let owner = Some((parent.to_owned(), element));
        if let Some(known) =
            self.with_tab(|tab| tab.frames.iter().find(|(_, frame)| frame.owner == owner).map(|(id, _)| id.clone()))
        {
            return Ok(known);
        }
        let described = self.on_element(parent, element, "DOM.describeNode", json!({})).await?;
        let id = text(&described["node"], "frameId");
        self.context.state.lock().frame_mut(id).ok_or(Stop::Navigated)?.owner = owner;
        Ok(id.to_owned())
    }

    /// A frame's holder and the ref of its element there, then that one's, up to the main frame.
    pub fn owners_of(&self, frame: &str) -> Vec<(String, u32)> {
        self.with_tab(|tab| {
            let owner = |id: &str| tab.frames.get(id)?.owner.clone();
            std::iter::successors(owner(frame), |(parent, _)| owner(parent)).collect()
        })
    }

    /// `frame` and each frame under it that a person can see.
    pub fn seen_frames(&self, frame: String, depth: usize) -> BoxFuture<'_, Vec<String>> {
        Box::pin(async move {
            let mut frames = vec![frame.clone()];
            if depth < MAX_FRAME_DEPTH && self.with_tab(|tab| tab.frames.len() > 1) {
                for element in self.call_briefly::<Vec<u32>>(&frame, "seenFrames", &json!({})).await.unwrap_or_default()
                {
                    if let Ok(inner) = self.frame_in(&frame, element).await {
                        frames.extend(self.seen_frames(inner, depth + 1).await);
                    }
                }
            }
            frames
        })
    }

    /// As [`call`](Self::call), for a frame that may be hung or gone without that mattering.
    pub async fn call_briefly<T: DeserializeOwned>(&self, frame: &str, name: &str, args: &Value) -> Option<T> {
        timeout(FRAME_WITHIN, self.call(frame, name, args)).await.ok()?.ok()
    }

    /// Asks once, following the target through frames.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        target: &Target,
        name: &str,
        mut args: Value,
    ) -> Result<Found<T>, Stop> {
        self.check()?;
        let mut frame =
            target.leading_ref().map_or_else(|| Ok(self.tab.clone()), |element| self.frame_of_ref(element))?;
        let mut used = 0;
        loop {
            self.wait(|state| !state.frame(&frame).is_some_and(|frame| frame.is_leaving())).await?;
            args["target"] = target.for_page(used);
            args["scriptsLoading"] = self.context.read(|state| state.network.loads_scripts(0, SCRIPTS_WITHIN)).into();
            match self.call(&frame, name, &args).await {
                Err(Stop::Descent(descent)) => {
                    (frame, used) = (self.frame_in(&frame, descent.r#ref).await?, used + descent.skip)
                }
                answer => return answer.map(|value| Found { frame, value }),
            }
        }
    }

    /// Asks until the page no longer refuses, or the call's patience ends.
    pub async fn find<T: DeserializeOwned>(&self, target: &Target, name: &str, args: Value) -> Result<Found<T>, Stop> {
        let mut patience = Patience::new(self);
        loop {
            let stop = match self.ask(target, name, args.clone()).await {
                Err(stop) => stop,
                found => return found,
            };
            patience.bear(self, target, stop).await?;
        }
    }

    pub async fn locate(&self, target: &Target) -> Result<Found<Located>> {
        Ok(self.find(target, "locate", json!({})).await?)
    }

    /// Where a point of a frame lies in the tab. With `may_scroll`, each frame on the way is brought into view.
    pub async fn in_viewport(&self, frame: &str, mut point: Point, may_scroll: bool) -> Result<Point, Stop> {
        for (parent, element) in self.owners_of(frame) {
            let outer: Point = self
                .call(&parent, "throughFrame", &json!({ "ref": element, "point": point, "mayScroll": may_scroll }))
                .await?;
            point = Point { scrolled: point.scrolled || outer.scrolled, ..outer };
        }
        Ok(point)
    }

    /// Says what there is in place of a target that matches nothing.
    async fn explain_miss(&self, target: &Target, mut error: ToolError) -> ToolError {
        let args = json!({ "target": target.for_page(0) });
        if self.call_briefly::<Option<String>>(&self.tab, "firstMatch", &args).await != Some(None) {
            return error;
        }
        let (challenges, source) = (self.challenges().await, target.source());
        let (mut first, mut ways) = (None, Vec::new());
        for frame in self.seen_frames(self.tab.clone(), 0).await.into_iter().skip(1) {
            // Nothing leads a caller into a challenge.
            let owners = self.owners_of(&frame);
            if !challenges.iter().any(|challenge| owners.iter().any(|(_, owner)| challenge.is(*owner)))
                && let Some(Some(found)) = self.call_briefly::<Option<String>>(&frame, "firstMatch", &args).await
            {
                first.get_or_insert(found);
                ways.push(self.way_into(&frame).await);
            }
        }
        if let Some((found, way)) = first.zip(ways.first()) {
            let message = format!(
                "{source} matches nothing in the page itself, but {found} in a frame. Use that ref, or {way}{source}"
            );
            let frames: Vec<_> = ways.iter().map(|way| way.trim_end_matches(" >> ")).collect();
            return ToolError::new(ErrorKind::InOtherFrame, message).with_detail("frames", frames);
        }
        match self
            .call_briefly::<String>(&self.tab, "nearestControl", &args)
            .await
            .filter(|nearest| !nearest.is_empty())
        {
            Some(nearest) => error.message += &format!(" The nearest is {nearest}."),
            None => error.message += &format!(" Look at what {} shows.", self.with_tab(|tab| tab.shown_url())),
        }
        blame(&challenges, error)
    }

    /// The start of a selector that leads from the main frame into `frame`.
    pub async fn way_into(&self, frame: &str) -> String {
        let mut way = String::new();
        for (parent, element) in self.owners_of(frame) {
            let selector: Option<String> =
                self.call_briefly(&parent, "lastingSelector", &json!({ "ref": element })).await;
            way.insert_str(0, &format!("{} >> ", selector.as_deref().unwrap_or("iframe")));
        }
        way
    }
}

/// Decides whether a refusal is worth another try, and does what may help meanwhile.
pub struct Patience {
    poll: Poll,
    started: Instant,
    has_hovered: bool,
}

impl Patience {
    pub fn new(page: &Page) -> Self {
        Self { poll: Poll::new(page.cx.call.patience), started: Instant::now(), has_hovered: false }
    }

    /// Returns when it is time to try again, or gives `stop` back.
    pub async fn bear(&mut self, page: &Page<'_>, target: &Target, stop: Stop) -> Result<(), Stop> {
        let refusal = match stop {
            Stop::Navigated if self.poll.again().await => return Ok(()),
            Stop::Refused(refusal) if refusal.retry => refusal,
            other => return Err(other),
        };
        // The time that a page takes to start is not the target's.
        if refusal.kind == "starting" && self.started.elapsed() < SCRIPTS_WITHIN {
            self.poll.extend(page.cx.call.patience);
        }
        // What covers the target may only be there because of where the pointer was left.
        if let Some(point) = refusal.hover.filter(|_| page.with_tab(|tab| tab.frames.len() == 1))
            && !std::mem::replace(&mut self.has_hovered, true)
        {
            let (method, params) = mouse("mouseMoved", point, json!({}));
            page.command(method, params).await?;
        }
        let is_missing = refusal.kind == "not_found";
        if (is_missing && page.pierce(&page.tab, true).await) || self.poll.again().await {
            return Ok(());
        }
        let error = ToolError::from(Stop::Refused(refusal));
        let is_disabled = error.details.as_ref().is_some_and(|details| details["disabled"] == true);
        Err(Stop::Failed(match error.kind {
            ErrorKind::NotFound => page.explain_miss(target, error).await,
            ErrorKind::Covered => blame(&page.challenges_covering(&error).await, error),
            _ if is_disabled => blame(&page.challenges().await, error),
            _ => error,
        }))
    }
}
