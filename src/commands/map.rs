use super::{Interrupts, say, shown};
use crate::INTERRUPTED;
use bridge::{Binding, Bridge, ToolChoice};
use clap::Args;
use config::{Flags, Settings};
use doctor::{CancelRun, Mapped, MappingPage, StartMap};
use graph::{Graph, Limits};
use indicatif::ProgressBar;
use input::Document;
use protocol::{Address, ErrorKind, Message, Result, ToolError};
use serde_json::json;
use std::{
    path::{Component, Path, PathBuf},
    pin::pin,
    sync::Arc,
    time::Instant,
};

const EXAMPLES_SHOWN: usize = 4;

#[derive(Args)]
pub struct Map {
    /// Where to start. Only its origin is crawled
    url: String,
    /// A mission that signs in first
    #[arg(long, value_name = "MISSION")]
    login: Option<PathBuf>,
    /// How many pages to open. Those that differ only by an id or a query count as one
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..))]
    max_pages: u16,
    /// How many links or clicks to go from the start
    #[arg(long, value_name = "N", default_value_t = 5)]
    max_depth: u16,
    /// Where the graph goes [default: semantic_graph.json in the root]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// A file that the user named: the working folder's, or else the root's.
pub fn named_file(path: &Path, settings: &Settings) -> Result<PathBuf> {
    let found = path.canonicalize().or_else(|_| settings.root.path().join(path).canonicalize());
    found.map_err(|_| ToolError::invalid(format!("There is no file {}.", path.display())))
}

/// The way to `file`, which exists, from the folder of `other`, which need not.
pub fn path_from(other: &Path, file: &Path) -> String {
    let other = std::path::absolute(other).unwrap_or_default();
    let real = |known: &Path| Some(known.canonicalize().ok()?.join(other.strip_prefix(known).ok()?));
    let other = other.ancestors().skip(1).find_map(real).unwrap_or_default();
    let folder = other.parent().unwrap_or(&other);
    let shared = folder.components().zip(file.components()).take_while(|(one, other)| one == other).count();
    let way = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    way.collect::<PathBuf>().display().to_string()
}

pub async fn command(flags: Flags, Map { url, login, max_pages, max_depth, out }: Map) -> Result<u8> {
    let (started, mut settings) = (Instant::now(), Settings::load(flags)?);
    let url = config::web_url(&url).map_err(ToolError::invalid)?;
    settings.secrets.hide_password_of(url.as_str());
    let out = out.unwrap_or_else(|| settings.root.path().join(graph::FILE));
    let is_replaceable = |file: Document| file.value["pages"].is_array() && file.value["origin"].is_string();
    if out.metadata().is_ok_and(|file| file.len() > 0) && !Document::read(&out, "").is_ok_and(is_replaceable) {
        return Err(ToolError::invalid(format!(
            "{} is there, and is no graph. Remove it, or pass --out.",
            shown(&out)
        )));
    }
    let login = login.map(|path| named_file(&path, &settings)).transpose()?;
    if let Some(path) = &login
        && Document::read(path, &shown(path))?.value["target_url"].as_str().is_some_and(|url| url.starts_with('/'))
    {
        settings.tools.base_url = Some(url.origin().ascii_serialization());
    }
    let limits = Limits { pages: max_pages.into(), depth: max_depth.into() };
    let settings = Arc::new(settings);
    let mut graph = match crawl(&settings, StartMap { url, login: login.clone(), limits }).await {
        Ok(graph) => graph,
        Err(error) if error.kind == ErrorKind::Cancelled => return Ok(INTERRUPTED),
        Err(error) if matches!(error.kind, ErrorKind::CheckFailed | ErrorKind::NotFound | ErrorKind::Ambiguous) => {
            eprintln!("{} {}", console::style("✗").for_stderr().red(), error.message);
            return Ok(1);
        }
        Err(error) => return Err(error),
    };
    graph.login = login.map(|login| path_from(&out, &login));
    config::write_atomically(&out, mission::pretty(&json!(graph)))?;
    let forms: usize = graph.pages.iter().map(|page| page.forms.len()).sum();
    let seconds = started.elapsed().as_secs_f64();
    say(format!("Wrote {} in {seconds:.1} s. Pages: {}. Forms: {forms}.", shown(&out), graph.pages.len()));
    say_what_is_left_out(&graph);
    Ok(0)
}

async fn crawl(settings: &Arc<Settings>, order: StartMap) -> Result<Graph> {
    let mut interrupts = Interrupts::listen()?;
    let bridge = Bridge::start(settings.clone(), Binding::None, ToolChoice::default())?;
    let (mut events, spinner) = (bridge.subscribe(), ProgressBar::new_spinner());
    let mut mapped = pin!(bridge.bus().request(Address::Doctor, &order));
    let mapped = loop {
        tokio::select! {
            Some(event) = events.recv() => {
                if event.kind == MappingPage::TYPE && let Ok(MappingPage { path }) = event.read() {
                    spinner.set_message(path);
                }
            }
            mapped = &mut mapped => break mapped,
            () = interrupts.next() => {
                bridge.bus().send(Address::Doctor, &CancelRun {});
                break Err(ToolError::new(ErrorKind::Cancelled, "The crawl was interrupted."));
            }
        }
    };
    spinner.finish_and_clear();
    bridge.shut_down().await;
    mapped.map(|Mapped(graph)| graph)
}

fn say_what_is_left_out(graph: &Graph) {
    let all: Vec<_> = graph.left_out.iter().collect();
    (!all.is_empty()).then(|| say("Left out (all are under left_out in the file):"));
    for group in all.chunk_by(|one, other| one.why == other.why) {
        let examples: Vec<_> = group.iter().take(EXAMPLES_SHOWN).map(|left| left.what.as_str()).collect();
        let more =
            group.len().checked_sub(EXAMPLES_SHOWN + 1).map_or(String::new(), |n| format!(", and {} more", n + 1));
        say(format!("  {}: {}{more}", group[0].why, examples.join(", ")));
    }
}
