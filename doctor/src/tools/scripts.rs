//! Adding, changing and exporting tools of one's own.

use super::doctor;
use protocol::{
    Address, Effect, Result,
    message::{Edit, EditTool},
};
use schemars::JsonSchema;
use serde::Deserialize;
use tool::{Answer, Context, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<List>().add::<Create>().add::<Update>().add::<Delete>().add::<Export>();
}

/// `says` gets the tool's file.
async fn edit(name: String, edit: Edit, cx: &Context, says: impl FnOnce(&str) -> String) -> Result<Answer> {
    let entry = doctor(cx)?.bus.request(Address::Frankenstein, &EditTool { name, edit }).await?;
    Ok(Answer::text(says(entry["file"].as_str().unwrap_or_default())).with_data(entry))
}

/// List the project's own tools, created and exported, with their records. With a name, show that one's source too.
/// Keywords: custom available made generated helpers which exist show
#[derive(Deserialize, JsonSchema)]
struct List {
    name: Option<String>,
}

declare!(List, "tool_list", Effect::Reads, listed: false, |self, cx| {
    let doctor = doctor(cx)?;
    let all = doctor.scan_shelf().await?;
    let shelf = doctor.shelf().await;
    let entries = all.as_array().into_iter().flatten();
    let entries = entries.filter(|entry| self.name.as_ref().is_none_or(|name| entry["name"] == *name));
    let source = self.name.as_ref().and_then(|name| shelf.script(name)).map(|script| script.source.clone());
    let lines: Vec<String> = entries.map(ToString::to_string).chain(source).collect();
    let none = format!("The project has no {}tool of its own. Add one with tool_create.", if self.name.is_some() { "such " } else { "" });
    Ok(Answer::text(if lines.is_empty() { none } else { lines.join("\n") }))
});

/// Add a tool of your own: a JavaScript module that can call other tools, and nothing else. It can be called at once.
/// Keywords: custom new define write make build register helper script reusable action
#[derive(Deserialize, JsonSchema)]
struct Create {
    /// Up to 32 of a-z, 0-9 and _
    name: String,
    /// export const description = 'Search for a word'; export const schema = { type: 'object', properties: { word: {
    /// type: 'string' } } }; export default async function (args, tools) { return tools.browser_type({ target:
    /// 'label=Search', text: args.word, submit: true }); }
    source: String,
}

declare!(Create, "tool_create", Effect::Adjusts, listed: false, |self, cx| {
    edit(self.name, Edit::Create(self.source), cx, |file| format!("Created {file}. Run it with tools_call.")).await
});

/// Replace the source of one of the project's own tools. If the new one is broken, the old one stays.
#[derive(Deserialize, JsonSchema)]
struct Update {
    name: String,
    /// The whole module, as for tool_create
    source: String,
}

declare!(Update, "tool_update", Effect::Acts, listed: false, |self, cx| {
    edit(self.name, Edit::Update(self.source), cx, |file| format!("Updated {file}.")).await
});

/// Delete one of the project's own tools, with its file and its record.
#[derive(Deserialize, JsonSchema)]
struct Delete {
    name: String,
}

declare!(Delete, "tool_delete", Effect::Acts, listed: false, |self, cx| {
    edit(self.name, Edit::Delete, cx, |file| format!("Deleted {file}.")).await
});

/// Move a created tool to barrhawk-tools/, where it is part of the repository and missions use it too.
/// Keywords: share promote publish commit keep permanent custom helper generated team repo
#[derive(Deserialize, JsonSchema)]
struct Export {
    name: String,
}

declare!(Export, "tool_export", Effect::Adjusts, listed: false, writes: true, |self, cx| {
    edit(self.name, Edit::Export, cx, |file| format!("It is now {file}. Commit that, and missions use it everywhere.")).await
});
