//! The files that are made from the code. `UPDATE=1` rewrites them.

use crate::support::{Project, repo};
use config::{BridgeConfig, DoctorConfig, ToolConfig};
use input::{for_editors, schema_of};
use protocol::{Effect, Object, ToolSpec};
use serde_json::{Value, json};
use std::fmt::Write;

const TOOLS_OPENING: &str = "\
# Tools

<!-- Made from the tools' declarations. To rewrite it: UPDATE=1 cargo nextest run --workspace generated -->

Every tool answers `tools/call`, listed or not. `tools/list` shows those marked as listed, or what `--tools` names: `all`,
`default`, a family (the first word of a name) or a tool. A client that calls only listed tools finds the others with
`tools_search` and runs them with `tools_call`.

A `target` is a ref from a snapshot, or a selector, and may also be called `selector`. An `element` is a description of it,
for people. Numbers, booleans and arrays may be sent as text.
";

fn kind(schema: &Value) -> String {
    let choices = |choices: &[Value], quote: &str| {
        let choices = choices.iter().map(|choice| format!("{quote}{}{quote}", choice.as_str().unwrap_or_default()));
        choices.collect::<Vec<_>>().join(", ")
    };
    match (&schema["enum"], &schema["type"]) {
        (Value::Array(names), _) => choices(names, "`"),
        (_, Value::Array(types)) => choices(types, ""),
        (_, only) if only == "array" && schema["items"].is_object() => format!("array of {}", kind(&schema["items"])),
        (_, only) => only.as_str().unwrap_or("anything").to_owned(),
    }
}

fn argument_rows(schema: &Value, prefix: &str, page: &mut String) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        let meaning = property["description"].as_str().unwrap_or_default().replace('|', "\\|");
        writeln!(
            page,
            "| `{prefix}{name}` | {} | {} | {meaning} |",
            kind(property),
            if is_required { "yes" } else { "" }
        )
        .unwrap();
        argument_rows(property, &format!("{prefix}{name}."), page);
        argument_rows(&property["items"], &format!("{prefix}{name}[]."), page);
    }
}

fn tools_page() -> String {
    let mut catalog: Vec<ToolSpec> = igor::toolbox().specs().chain(doctor::toolbox().specs()).cloned().collect();
    catalog.sort_by(|a, b| a.family().cmp(b.family()));
    let mut page = format!("{TOOLS_OPENING}\n| Tool | Listed | Effect | Grant |\n|---|---|---|---|\n");
    for spec in &catalog {
        let effect = match spec.effect {
            Effect::Reads => "Reads",
            Effect::Checks(_) if spec.writes => "Passes or fails, and may write a file of the project",
            Effect::Checks(_) => "Passes or fails",
            Effect::Adjusts => "Changes only the session, or adds a file of BarrHawk's",
            Effect::Acts => "May change data",
        };
        let (listed, grant) = (if spec.listed { "yes" } else { "" }, spec.grant.as_deref().unwrap_or_default());
        writeln!(page, "| [`{0}`](#{0}) | {listed} | {effect} | {grant} |", spec.name).unwrap();
    }
    for spec in catalog {
        writeln!(page, "\n## {}\n\n{}", spec.name, spec.description).unwrap();
        if spec.schema["properties"] != json!({}) {
            page.push_str("\n| Argument | Type | Required | Meaning |\n|---|---|---|---|\n");
            argument_rows(&spec.schema.clone().into(), "", &mut page);
        }
    }
    page
}

fn config_files() -> [(&'static str, Object, Value); 3] {
    [
        ("bridge", schema_of::<BridgeConfig>(), json!(BridgeConfig::default())),
        ("doctor", schema_of::<DoctorConfig>(), json!(DoctorConfig::default())),
        ("barrhawk", schema_of::<ToolConfig>(), json!(ToolConfig::default())),
    ]
}

#[tokio::test]
async fn generated_files_are_current_and_the_config_files_load() {
    let mut files = vec![
        ("docs/tools.md".to_owned(), tools_page()),
        ("config/mission.schema.json".to_owned(), format!("{:#}\n", mission::editor_schema())),
    ];
    for (name, schema, mut defaults) in config_files() {
        defaults.as_object_mut().unwrap().shift_insert(0, "$schema".into(), format!("./{name}.schema.json").into());
        files.push((format!("config/{name}.config.json"), format!("{defaults:#}\n")));
        files.push((format!("config/{name}.schema.json"), format!("{:#}\n", for_editors(schema))));
    }

    for (path, wanted) in files {
        if std::env::var("UPDATE").is_ok_and(|update| update == "1") {
            config::write_atomically(&repo(&path), &wanted).unwrap();
        }
        let found = std::fs::read_to_string(repo(&path)).unwrap_or_default();
        assert!(found == wanted, "{path} is out of date. Run this test with UPDATE=1.");
    }
    Project::new().barrhawk(&["mcp", "--config", repo("config").to_str().unwrap()]).await.exits(0);
}
