//! The keyboard, fields and files.

use crate::{Target, actions::Filling, keyboard, page::Page};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Acted, Effect, ErrorKind, Poll, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox
        .add::<Type>()
        .add::<FillForm>()
        .add::<SelectOption>()
        .add::<PressKey>()
        .add::<FileUpload>()
        .add::<SetFiles>();
}

/// Replace a field's text. The value is read back. {{secret.NAME}} types a configured secret.
/// Keywords: enter write input put keyboard textbox box value fill string characters
#[derive(Deserialize, JsonSchema)]
struct Type {
    target: Target,
    text: String,
    /// Press Enter afterwards
    submit: Option<bool>,
    /// Key by key
    slowly: Option<bool>,
}

declare!(Type, "browser_type", Effect::Acts, listed: true, |self, cx| {
    let mut page = Page::current(cx).await?;
    let (mark, submits) = (page.mark(), self.submit == Some(true));
    let filling = Filling::Text { text: &self.text, slowly: self.slowly == Some(true) };
    let (field, settled) = page.fill(&self.target, &filling, &mark, !submits).await?;
    if !submits || settled.differs.is_some() {
        return page.report(format!("Typed into {}.", field.value), settled, &mark).await;
    }
    let focused = page.aim_nowhere().await?;
    page.input(keyboard::press("Enter")?).await?;
    page.conclude(format!("Typed into {}, and pressed Enter.", field.value), &focused.frame, &mark).await
});

/// Fill several fields in one call, in order. Each is read back.
/// Keywords: complete populate multiple many all inputs signup registration checkbox once whole
#[derive(Deserialize, JsonSchema)]
struct FillForm {
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    target: Target,
    name: Option<String>,
    /// The element itself says which it is.
    #[expect(dead_code)]
    #[schemars(description = "")]
    r#type: Option<FieldKind>,
    /// Text, an option's label, or true or false
    value: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FieldKind {
    Textbox,
    Checkbox,
    Radio,
    Combobox,
    Slider,
}

declare!(FillForm, "browser_fill_form", Effect::Acts, listed: true, |self, cx| {
    let mut page = Page::current(cx).await?;
    let (mark, mut titles, mut notes) = (page.mark(), Vec::<String>::new(), Vec::new());
    for (index, field) in self.fields.iter().enumerate() {
        let is_last = index + 1 == self.fields.len();
        let earlier = std::mem::take(&mut page.cx.call.acted);
        let filled = page.fill(&field.target, &Filling::Value(std::slice::from_ref(&field.value)), &mark, is_last).await;
        let is_untouched = page.cx.call.acted == Acted::No;
        page.cx.call.acted = page.cx.call.acted.max(earlier);
        let filled = filled.and_then(|(found, mut settled)| settled.differs.take().map_or(Ok((found, settled)), |why| Err(ToolError::invalid(why))));
        let (found, mut settled) = filled.map_err(|mut error| {
            if self.fields.len() > 1 {
                let before = if titles.is_empty() { "no field".to_owned() } else { titles.join(", ") };
                error.message += &format!("\nThat was {}. Filled before it: {before}.", field.name.as_deref().unwrap_or(field.target.source()));
            }
            if is_untouched { error.with_detail("field", index) } else { error }
        })?;
        notes.extend(settled.note.take().map(|note| format!("\n{}: {note}", found.value)));
        titles.push(found.value);
        if is_last {
            return page.report(format!("Filled {}.{}", titles.join(", "), notes.concat()), settled, &mark).await;
        }
    }
    Err(ToolError::invalid("fields is empty. Give at least one."))
});

/// Choose options of a <select>, by label or value.
/// Keywords: pick dropdown menu list combobox choice country item drop
#[derive(Deserialize, JsonSchema)]
struct SelectOption {
    target: Target,
    values: Vec<String>,
}

declare!(SelectOption, "browser_select_option", Effect::Acts, listed: true, |self, cx| {
    let mut page = Page::current(cx).await?;
    let mark = page.mark();
    let (field, settled) = page.fill(&self.target, &Filling::Options(&self.values), &mark, true).await?;
    page.report(format!("Selected {:?} in {}.", self.values.join(", "), field.value), settled, &mark).await
});

/// Press a key in whatever has the focus.
/// Keywords: keyboard shortcut hotkey keystroke hit Enter Escape Tab arrow ctrl send
#[derive(Deserialize, JsonSchema)]
struct PressKey {
    /// Enter, ArrowDown, a, Control+A
    key: String,
}

declare!(PressKey, "browser_press_key", Effect::Acts, listed: true, |self, cx| {
    let events = keyboard::press(&self.key)?;
    Page::current(cx).await?.act_blindly(events, |focused| format!("Pressed {} in {focused}.", self.key)).await
});

/// Give files to the file chooser that a click opened. With none, cancel it.
/// Keywords: attach attachment choose picker photo image document CSV avatar disk local input
#[derive(Deserialize, JsonSchema)]
struct FileUpload {
    /// Files in the project
    paths: Option<Vec<String>>,
}

declare!(FileUpload, "browser_file_upload", Effect::Acts, listed: true, |self, cx| {
    let files = self.paths.iter().flatten().map(|name| cx.input_file(name)).collect::<Result<Vec<_>>>()?;
    let page = Page::current(cx).await?;
    let mut poll = Poll::new(page.cx.call.patience.min(std::time::Duration::from_secs(1)));
    while page.with_tab(|tab| tab.file_chooser.is_none()) && poll.again().await {}
    let chooser = page.with_tab(|tab| tab.file_chooser.clone()).ok_or_else(|| {
        let advice = "Click the upload button first; or give the path to browser_fill_form for a file input, or to browser_drop for a drop zone.";
        ToolError::new(ErrorKind::NoFileChooser, format!("No file chooser is open. {advice}"))
    })?;
    if files.len() > 1 && !chooser.takes_many {
        return Err(ToolError::invalid("This file chooser takes one file. Give one path."));
    }
    let mark = page.mark();
    page.with_tab(|tab| tab.file_chooser = None);
    if files.is_empty() {
        return page.conclude("Cancelled the file chooser.".to_owned(), &chooser.frame, &mark).await;
    }
    let node = chooser.node.ok_or_else(|| ToolError::invalid("The page uses showOpenFilePicker(), which takes files only from a person. Try browser_drop."))?;
    page.aim_nowhere().await?;
    page.cx.call.acted = Acted::Yes;
    page.in_frame(&chooser.frame, "DOM.setFileInputFiles", json!({ "files": files, "backendNodeId": node })).await?;
    page.conclude(format!("Chose {}.", self.paths.unwrap_or_default().join(", ")), &chooser.frame, &mark).await
});

/// Give files to a file input, hidden or not, without a file chooser.
#[derive(Deserialize, JsonSchema)]
struct SetFiles {
    target: Target,
    /// Files in the project
    #[schemars(length(min = 1))]
    paths: Vec<String>,
}

declare!(SetFiles, "browser_set_files", Effect::Acts, listed: false, |self, cx| {
    let mut page = Page::current(cx).await?;
    let mark = page.mark();
    let (input, settled) = page.fill(&self.target, &Filling::Files(&self.paths), &mark, true).await?;
    page.report(format!("Gave {} to {}.", self.paths.join(", "), input.value), settled, &mark).await
});
