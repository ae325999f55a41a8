//! The tools that Doctor serves itself.

mod plans;
mod save;
mod scripts;
mod swarms;

pub use save::MissionSave;

use crate::{Doctor, bag};
use protocol::{Effect, Object, Result, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;
use tool::{Answer, Context, Toolbox, declare};

const MATCHES_SHOWN: usize = 6;
const MATCHES_BYTES: usize = 12_000;

pub fn toolbox() -> Toolbox {
    let mut toolbox = Toolbox::default();
    toolbox.add::<save::MissionSave>().add::<plans::MissionRun>().add::<crate::submission::Submission>();
    toolbox.add::<plans::Status>().add::<plans::Resume>().add::<Search>().add::<Call>();
    swarms::register(&mut toolbox);
    registry::register(&mut toolbox);
    scripts::register(&mut toolbox);
    toolbox
}

fn doctor(cx: &Context) -> Result<Arc<Doctor>> {
    cx.process.get().ok_or_else(|| ToolError::invalid("Only Doctor serves this tool."))
}

/// Find tools beyond this list by what they do (mock, emulate, audit, swarm, db, http, files, GitHub, Docker…), with their schemas.
#[derive(Deserialize, JsonSchema)]
struct Search {
    query: String,
}

declare!(Search, "tools_search", Effect::Reads, listed: true, |self, cx| {
    let catalog = doctor(cx)?.all_tools().await;
    let ranked = bag::rank(&self.query, &catalog);
    if ranked.is_empty() {
        let names: Vec<&str> = catalog.iter().map(|spec| spec.name.as_str()).collect();
        return Ok(Answer::text(format!("No tool matches. These are all: {}.", names.join(", "))));
    }
    let lines = ranked.iter().take(MATCHES_SHOWN).map(|spec| json!({ "name": spec.name, "description": spec.description, "inputSchema": spec.schema }).to_string());
    // A schema that is cut is of no use, so the last matches are left out whole.
    let mut room = MATCHES_BYTES;
    let lines = lines.take_while(|line| room.checked_sub(line.len()).map(|left| room = left).is_some());
    Ok(Answer::text(lines.chain(["Run one with tools_call.".to_owned()]).collect::<Vec<_>>().join("\n")))
});

/// Run any tool by name, listed or not.
#[derive(Deserialize, JsonSchema)]
struct Call {
    name: String,
    args: Option<Object>,
}

declare!(Call, "tools_call", Effect::Acts, listed: true, |self, cx| {
    if self.name == Self::NAME {
        return Err(ToolError::invalid("Name the tool itself, not tools_call."));
    }
    let output = doctor(cx)?.call_in(cx, self.name, self.args.unwrap_or_default()).await?;
    Ok(Answer { data: output.data, image: output.image, ..Answer::text(output.text) })
});
