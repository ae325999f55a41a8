//! The pointer: on targets, and by coordinates.

use crate::{
    Target,
    actions::{Button, Press, mouse},
    keyboard::Modifier,
    page::{Page, Point},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use tool::{Effect, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Click>().add::<Hover>().add::<Drag>().add::<Drop>().add::<Scroll>();
    toolbox.add::<ClickAt>().add::<MoveTo>().add::<DragBetween>().add::<Wheel>();
}

/// Click an element, and get what that changed. A target is a ref, or CSS, text=…, role=button[name="…"], label=…,
/// placeholder=…, testid=…, xpath=…, nth=…, chained with >>.
/// Keywords: tap hit push press button link double right context menu toggle
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Click {
    target: Target,
    double_click: Option<bool>,
    button: Option<Button>,
    modifiers: Option<Vec<Modifier>>,
}

declare!(Click, "browser_click", Effect::Acts, listed: true, |self, cx| {
    let count = if self.double_click == Some(true) { 2 } else { 1 };
    let press = Press { button: self.button.unwrap_or_default(), count, modifiers: self.modifiers.unwrap_or_default() };
    Page::current(cx).await?.click(&self.target, &press).await
});

/// Move the pointer over an element.
/// Keywords: mouse mouseover cursor tooltip rest reveal menu point
#[derive(Deserialize, JsonSchema)]
struct Hover {
    target: Target,
}

declare!(Hover, "browser_hover", Effect::Acts, listed: true, |self, cx| Page::current(cx).await?.hover(&self.target).await);

/// Drag one element onto another.
/// Keywords: move reorder sort card column kanban rearrange dnd slider pull list item
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Drag {
    start_target: Target,
    end_target: Target,
}

declare!(Drag, "browser_drag", Effect::Acts, listed: true, |self, cx| {
    Page::current(cx).await?.drag(&self.start_target, &self.end_target).await
});

/// Drop files or data on an element (a drop zone), as if dragged from outside the page.
/// Keywords: dropzone payload area upload external
#[derive(Deserialize, JsonSchema)]
struct Drop {
    target: Target,
    /// Files in the project
    paths: Option<Vec<String>>,
    /// Text by MIME type, such as {"text/plain": "hello"}
    data: Option<BTreeMap<String, String>>,
}

declare!(Drop, "browser_drop", Effect::Acts, listed: false, |self, cx| {
    const ANY_OPERATION: u8 = 1 | 2 | 16;
    let files = self.paths.iter().flatten().map(|name| cx.input_file(name)).collect::<Result<Vec<_>>>()?;
    let items: Vec<Value> = self.data.iter().flatten().map(|(mime, data)| json!({ "mimeType": mime, "data": data })).collect();
    if files.is_empty() && items.is_empty() {
        return Err(ToolError::invalid("browser_drop needs paths or data."));
    }
    let data = json!({ "items": items, "files": files, "dragOperationsMask": ANY_OPERATION });
    Page::current(cx).await?.drop_on(&self.target, &data).await
});

/// Scroll the page, or the list that holds a target, by pixels or to an end. With only a target, bring that into view.
/// Keywords: down up bottom top footer infinite lazy fold
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scroll {
    target: Option<Target>,
    delta_x: Option<f64>,
    /// Positive is down. With no argument at all, most of a screen
    delta_y: Option<f64>,
    to: Option<End>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum End {
    Top,
    Bottom,
}

declare!(Scroll, "browser_scroll", Effect::Acts, listed: false, |self, cx| {
    const SCREEN: f64 = 600.0;
    let page = Page::current(cx).await?;
    let mark = page.mark();
    let usual = if self.target.is_none() && self.delta_x.is_none() { SCREEN } else { 0.0 };
    let args = json!({ "x": self.delta_x.unwrap_or_default(), "y": self.delta_y.unwrap_or(usual), "to": self.to });
    let (frame, place): (_, Value) = match &self.target {
        Some(target) => page.find(target, "scroll", args).await.map(|found| (found.frame, found.value))?,
        None => (page.tab.clone(), page.call(&page.tab, "scroll", &args).await?),
    };
    page.conclude(format!("Scrolled to {} of {} px.", place["top"], place["most"]), &frame, &mark).await
});

/// Click at a point of the viewport, whatever is there. For canvases and maps; prefer browser_click.
/// Keywords: coordinates pixel position x y spot location exact
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ClickAt {
    x: f64,
    y: f64,
    button: Option<Button>,
    #[schemars(range(min = 1, max = 3))]
    click_count: Option<u8>,
}

impl Page<'_> {
    /// What is at a point. Input outside the viewport reaches nothing, so that is an error.
    async fn title_at(&self, x: f64, y: f64) -> Result<(Point, String)> {
        let point = Point::at(x, y);
        Ok((point, self.call(&self.tab, "titleAt", &json!(point)).await?))
    }
}

declare!(ClickAt, "browser_mouse_click_xy", Effect::Acts, listed: false, |self, cx| {
    let mut page = Page::current(cx).await?;
    let (point, title) = page.title_at(self.x, self.y).await?;
    let press = Press { button: self.button.unwrap_or_default(), count: self.click_count.unwrap_or(1), ..Press::default() };
    page.act_blindly(press.events(point), |_| format!("Clicked at {},{}, on {title}.", self.x, self.y)).await
});

/// Move the mouse to a point of the viewport.
#[derive(Deserialize, JsonSchema)]
struct MoveTo {
    x: f64,
    y: f64,
}

declare!(MoveTo, "browser_mouse_move_xy", Effect::Acts, listed: false, |self, cx| {
    let mut page = Page::current(cx).await?;
    let (point, title) = page.title_at(self.x, self.y).await?;
    page.act_blindly(vec![mouse("mouseMoved", point, json!({}))], |_| format!("The pointer is over {title}.")).await
});

/// Drag with the mouse from one point of the viewport to another.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DragBetween {
    start_x: f64,
    start_y: f64,
    end_x: f64,
    end_y: f64,
}

declare!(DragBetween, "browser_mouse_drag_xy", Effect::Acts, listed: false, |self, cx| {
    let mut page = Page::current(cx).await?;
    let (from, _) = page.title_at(self.start_x, self.start_y).await?;
    page.drag_between(from, Point::at(self.end_x, self.end_y)).await
});

/// Turn the mouse wheel where the pointer is, as for zooming a map.
/// Keywords: scroll delta spin zoom trackpad roll
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Wheel {
    delta_x: Option<f64>,
    delta_y: Option<f64>,
}

declare!(Wheel, "browser_mouse_wheel", Effect::Acts, listed: false, |self, cx| {
    let mut page = Page::current(cx).await?;
    let turn = json!({ "deltaX": self.delta_x.unwrap_or_default(), "deltaY": self.delta_y.unwrap_or_default() });
    let wheel = mouse("mouseWheel", page.with_tab(|tab| tab.pointer), turn);
    page.act_blindly(vec![wheel], |_| "Turned the wheel.".to_owned()).await
});
