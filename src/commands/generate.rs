use super::{
    map::{named_file, path_from},
    say, shown,
};
use clap::Args;
use config::{Flags, Settings};
use generate::{Generated, Site, Task};
use graph::Graph;
use input::Document;
use mission::{Mission, Setting};
use protocol::{Result, ToolError};
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Generate {
    /// Plain steps, in Markdown or text
    #[arg(value_name = "TASK.md")]
    task: PathBuf,
    /// What barrhawk map wrote [default: semantic_graph.json in the root]
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// Where the mission goes [default: TASK.mission.json, beside the task]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the mission if it is there
    #[arg(long)]
    force: bool,
}

/// The graph's login, by its path from the mission, and its contents.
fn login_of(graph: &Graph, graph_file: &Path, out: &Path) -> Result<Option<(String, Value)>> {
    let Some(login) = &graph.login else { return Ok(None) };
    let lost = |_| ToolError::invalid(format!("The graph's login, {login}, is gone. Run barrhawk map again."));
    let file = graph_file.with_file_name("").join(login).canonicalize().map_err(lost)?;
    Ok(Some((path_from(out, &file), Document::read(&file, &shown(&file))?.value)))
}

pub async fn command(flags: Flags, generate: Generate) -> Result<u8> {
    let settings = Settings::load(flags)?;
    write(&settings, generate).await.map_err(|mut error| {
        settings.secrets.mask_error(&mut error);
        error
    })
}

async fn write(settings: &Settings, Generate { task, graph, out, force }: Generate) -> Result<u8> {
    let task_file = named_file(&task, settings)?;
    let out = out.unwrap_or_else(|| task_file.with_extension("mission.json"));
    if out.symlink_metadata().is_ok() {
        let is_mission = Document::read(&out, "").is_ok_and(|file| file.value["target_url"].is_string());
        if !(force && is_mission) {
            let advice =
                if is_mission { "Pass --force to replace it, or --out" } else { "It is no mission, so pass --out" };
            return Err(ToolError::invalid(format!("{} is there already. {advice} for another name.", shown(&out))));
        }
    }
    let mut task = Task::read(&input::read_text(&task_file, &shown(&task_file))?, &shown(&task_file))?;
    let graph_file = named_file(&graph.unwrap_or_else(|| settings.root.path().join(graph::FILE)), settings);
    let graph_file =
        graph_file.map_err(|error| ToolError::invalid(format!("{} Run barrhawk map URL.", error.message)))?;
    let graph = Graph::decode(&Document::read(&graph_file, &shown(&graph_file))?, &shown(&graph_file))?;
    let tables = match settings.database_url {
        Some(_) => Ok(database::layouts(settings).await?),
        None => Err("DATABASE_URL is not set".to_owned()),
    };
    let site = Site { graph: &graph, tables, login: login_of(&graph, &graph_file, &out)? };
    if let Some(model) = &settings.model {
        generate::reword(&mut task, &site, &llm::Model::new(model), &settings.secrets).await?;
    }
    let Generated { mission, notes } = generate::generate(&task, &site)?;

    // Its login is found from its file, which is not there yet.
    let mut alone = mission.clone();
    alone.shift_remove("login");
    let catalog: Vec<_> = crate::igors_tools();
    Mission::inline(alone, Setting { settings, catalog: &catalog })?.require_checks().map_err(|_| {
        ToolError::invalid(format!("{} checks nothing, so it could never fail. Add a verify step.", shown(&task_file)))
    })?;
    let mut mission = Value::from(mission);
    mission::take_out_secrets(&mut mission, &settings.secrets);
    config::write_atomically(&out, mission::pretty(&mission))?;
    say(format!("Wrote {}.", shown(&out)));
    notes.iter().for_each(|note| say(format!("  {}", settings.secrets.masked(note))));
    let is_relative = |(_, login): &(_, Value)| login["target_url"].as_str().is_some_and(|url| url.starts_with('/'));
    let needs_base = settings.tools.base_url.is_none() && site.login.as_ref().is_some_and(is_relative);
    let base = if needs_base { format!(" --base-url {}", graph.origin) } else { String::new() };
    say(format!("Run it with: barrhawk run {}{base}", shown(&out)));
    Ok(0)
}
