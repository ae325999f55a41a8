//! A model writes a tool where no template fits, or the template's tool was retired.

use crate::template::{self, Draft};
use config::Settings;
use llm::Model;
use protocol::{HELPERS_TOOLS, Incident, MODEL_WRITTEN, Result, ToolError, ToolSpec, message::CreateTool};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;
use tokio::time::Instant;

const BODY: &str = "await Promise.resolve(tools); // BODY";

#[derive(Deserialize)]
struct Written {
    code: String,
}

pub async fn write(model: &Model, request: &CreateTool, catalog: &[ToolSpec], settings: &Settings) -> Result<Draft> {
    let Incident { failure, message, snapshot } = &request.incident;
    let bag = catalog.iter().filter(|spec| HELPERS_TOOLS.contains(&spec.name.as_str()));
    let bag = bag.map(|spec| {
        format!("\n{}", json!({ "name": spec.name, "description": spec.description, "arguments": spec.schema }))
    });
    let system = format!("{}{}", include_str!("prompt.md"), bag.collect::<String>());
    let question = format!(
        "{} has failed {} times: {message}\n{}",
        json!(failure),
        request.occurrences,
        snapshot.as_deref().unwrap_or_default()
    );
    let deadline = Instant::now() + Duration::from_millis(settings.doctor.frank.timeout_ms);
    let (Written { code }, _) = model.ask_json(&system, &question, deadline).await?;
    if code.trim().is_empty() {
        return Err(ToolError::invalid("The model knows no tool that would help."));
    }
    let template = include_str!("../templates/model.js").replacen(BODY, &code.trim().replace('\n', "\n  "), 1);
    Ok(template::fill(&template, MODEL_WRITTEN, failure))
}
