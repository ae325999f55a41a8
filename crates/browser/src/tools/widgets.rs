//! What created tools work a widget with. Each answers with data, for code to read.

use crate::{
    Target,
    actions::Press,
    elements::Element,
    locate::{Found, Patience},
    page::{Page, Point, Stop},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Answer, Effect, Toolbox, declare};

const LINES_SHOWN: usize = 30;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Ready>().add::<Elements>().add::<Open>().add::<Challenges>();
}

fn listing(elements: &[Element]) -> Answer {
    let lines: String = elements.iter().take(LINES_SHOWN).map(|element| format!("\n- {element}")).collect();
    Answer::text(format!("Found {}.{lines}", elements.len())).with_data(json!(elements))
}

/// Wait until a target is visible, enabled, still and on top, without pressing it. It fails as an action would: a
/// `covered` error has the cover's ref in details.cover, and `in_other_frame` each frame's selector in details.frames.
#[derive(Deserialize, JsonSchema)]
struct Ready {
    target: Target,
    /// Whether it is to be filled, and not pressed
    fills: Option<bool>,
}

#[derive(Deserialize)]
struct Reached {
    r#ref: u32,
    title: String,
    point: Point,
}

impl Ready {
    async fn look(&self, page: &Page<'_>) -> Result<Reached, Stop> {
        let found: Found<Reached> = page.ask(&self.target, "awaitReady", json!({ "fills": self.fills })).await?;
        page.in_viewport(&found.frame, found.value.point, true).await?;
        Ok(found.value)
    }
}

declare!(Ready, "browser_ready", Effect::Reads, listed: false, |self, cx| {
    let page = Page::current(cx).await?;
    let mut patience = Patience::new(&page);
    loop {
        match self.look(&page).await {
            Ok(Reached { r#ref, title, .. }) => {
                let target = Target::of_ref(r#ref);
                return Ok(Answer::text(format!("{title} is ready.")).with_data(json!({ "target": target.source() })));
            }
            Err(stop) => patience.bear(&page, &self.target, stop).await?,
        }
    }
});

/// List a target's matches as they are now, without waiting. The data is [{ref, tag, role, name, text, value,
/// attributes, visible, disabled, width, height}].
#[derive(Deserialize, JsonSchema)]
struct Elements {
    target: Target,
    /// Only those that the last browser_open brought into view
    opened: Option<bool>,
}

declare!(Elements, "browser_elements", Effect::Reads, listed: false, |self, cx| {
    Ok(listing(&Page::current(cx).await?.elements(&self.target, self.opened == Some(true)).await?))
});

/// Click a field that has a pop-up, unless it says that it is open, so that browser_elements can tell the pop-up from
/// the rest of the page. The data is {field, page}: the refs of the field and of its document's body. The
/// field's lasts whatever its row comes to show. A form's submit or reset button is refused.
#[derive(Deserialize, JsonSchema)]
struct Open {
    target: Target,
}

#[derive(Deserialize)]
struct Opener {
    field: u32,
    page: u32,
    /// What to press, if anything.
    handle: Option<u32>,
}

declare!(Open, "browser_open", Effect::Acts, listed: false, |self, cx| {
    let mut page = Page::current(cx).await?;
    let opener: Opener = page.find(&self.target, "beforeOpening", json!({})).await?.value;
    let answer = match opener.handle {
        Some(handle) => page.click(&Target::of_ref(handle), &Press::default()).await?,
        None => Answer::text("It is open."),
    };
    Ok(answer.with_data(json!({ "field": format!("e{}", opener.field), "page": format!("e{}", opener.page) })))
});

/// List the CAPTCHAs that are shown and unsolved, as browser_elements does.
#[derive(Deserialize, JsonSchema)]
struct Challenges {}

declare!(Challenges, "browser_challenges", Effect::Reads, listed: false, |self, cx| {
    let page = Page::current(cx).await?;
    page.check()?;
    Ok(listing(&page.challenges().await))
});
