//! Screenshots and PDFs.

use crate::{
    Target,
    events::text,
    page::Page,
    screenshot::{Format, Shot},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use config::write_atomically;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Answer, Effect, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<TakeScreenshot>().add::<SavePdf>();
}

/// Take a picture of the viewport, an element or the whole page. To act, use the snapshot.
/// Keywords: capture image photo PNG JPEG grab snap screen screengrab look
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TakeScreenshot {
    target: Option<Target>,
    r#type: Option<Format>,
    filename: Option<String>,
    full_page: Option<bool>,
    scale: Option<Scale>,
    omit_background: Option<bool>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scale {
    Css,
    Device,
}

declare!(TakeScreenshot, "browser_take_screenshot", Effect::Reads, listed: true, |self, cx| {
    const BACKGROUND: &str = "Emulation.setDefaultBackgroundColorOverride";
    if self.target.is_some() && self.full_page == Some(true) {
        return Err(ToolError::invalid("Give either a target or fullPage."));
    }
    let format = self.r#type.unwrap_or(match self.filename.as_deref().and_then(|name| name.rsplit('.').next()) {
        Some("jpg" | "jpeg") => Format::Jpeg,
        Some("webp") => Format::Webp,
        _ => Format::Png,
    });
    let path = cx.output_file(self.filename.as_deref(), &format.to_string())?;
    let page = Page::current_or_blank(cx).await?;
    let shot = Shot { target: self.target, full_page: self.full_page == Some(true), format, in_device_pixels: self.scale == Some(Scale::Device) };
    let is_clear = self.omit_background == Some(true) && format != Format::Jpeg;
    drop(is_clear.then(|| page.send(BACKGROUND, json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } }))));
    let picture = page.screenshot(&shot).await;
    drop(is_clear.then(|| page.send(BACKGROUND, json!({}))));
    let mut picture = picture?;
    write_atomically(&path, picture.bytes())?;
    let ((width, height), shown) = (picture.size(), page.cx.settings.root.show(&path));
    let mut text = format!("Saved {width} by {height} px as [Screenshot]({shown}).");
    if !picture.fits_an_answer() {
        picture = page.shrink(&picture).await?;
        text += " The image here is scaled down; for detail, take an element or the viewport.";
    }
    Ok(Answer { image: Some(picture.image), ..Answer::text(text).with_data(json!({ "path": shown })) })
});

/// Print the page to a PDF file.
/// Keywords: export document printable
#[derive(Deserialize, JsonSchema)]
struct SavePdf {
    filename: Option<String>,
}

declare!(SavePdf, "browser_pdf_save", Effect::Reads, listed: false, |self, cx| {
    let path = cx.output_file(self.filename.as_deref(), "pdf")?;
    let printed = Page::current(cx).await?.command("Page.printToPDF", json!({ "printBackground": true, "preferCSSPageSize": true })).await?;
    write_atomically(&path, BASE64_STANDARD.decode(text(&printed, "data")).unwrap_or_default())?;
    let shown = cx.settings.root.show(&path);
    Ok(Answer::text(format!("Saved as [PDF]({shown}).")).with_data(json!({ "path": shown })))
});
