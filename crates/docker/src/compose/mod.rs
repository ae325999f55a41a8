//! The common subset of the Compose file. A key that is not carried out is refused, never ignored.

mod interpolate;
mod node;
mod service;
mod up;
mod values;
mod yaml;

pub use interpolate::interpolate;
pub use node::scalar;
pub use up::up;

use crate::{confinement::off_thread, engine::Engine, launch::Pairs, names};
use config::Root;
use node::Node;
use service::{Reader, Service};
use std::path::PathBuf;
use tool::{Context, Result, ToolError};

const USUAL_FILES: [&str; 4] = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
const DEEPEST_CHAIN: usize = 100;

pub struct Project {
    /// It rests on the file's path alone, so that a project can be taken down after its file broke.
    pub name: String,
    file: PathBuf,
}

impl Project {
    pub fn locate(root: &Root, file: Option<&str>, name: Option<&str>) -> Result<Self> {
        let usual = USUAL_FILES.into_iter().find(|file| root.path().join(file).is_file());
        let file = root.confine(file.or(usual).unwrap_or(USUAL_FILES[0]))?;
        let name = match name {
            Some(name) => names::plain("project", name)?.to_owned(),
            None => {
                let path = root.show(&file.with_extension("")).to_lowercase();
                let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
                words.collect::<Vec<_>>().join("-")
            }
        };
        Ok(Self { name, file })
    }

    /// What the engine calls one of the project's things. The root is part of it, so that it meets neither another
    /// checkout's nor those of the user's own `docker compose`.
    fn scoped(&self, engine: &Engine, name: &str) -> String {
        format!("{}-{name}-{}", self.name, &engine.owner[..6])
    }

    /// The services to start, each after those that it depends on.
    pub async fn read(
        &self,
        cx: &Context,
        engine: &Engine,
        variables: Pairs,
        wanted: &[String],
        profiles: &[String],
    ) -> Result<Vec<Service>> {
        let file = cx.settings.root.existing_file(&self.file)?;
        let shown = cx.settings.root.show(&file);
        let text = input::read_text(&file, &shown)?;
        let document = off_thread(cx, move |_, _| yaml::parse(&text)).await.map_err(|error| error.at(&shown))?;
        let folder = file.parent().unwrap_or(&file);
        let reader = Reader { cx, engine, project: self, folder, top: Node::top(&document, &variables) };
        choose(&reader, wanted, profiles).map_err(|error| error.at(&shown))
    }

    /// The file beside it that `docker compose` would merge in.
    fn override_file(&self) -> Option<PathBuf> {
        ["override.yaml", "override.yml"]
            .map(|ending| self.file.with_extension(ending))
            .into_iter()
            .find(|file| file.is_file())
    }
}

fn choose(reader: &Reader, wanted: &[String], profiles: &[String]) -> Result<Vec<Service>> {
    reader.top.only(&["services", "networks", "volumes", "name", "version"])?;
    let mut ordered = Vec::new();
    for name in wanted {
        visit(reader, name, &mut Vec::new(), &mut ordered)?;
    }
    for (name, node) in reader.top.get("services").entries()?.into_iter().filter(|_| wanted.is_empty()) {
        let own = node.get("profiles").texts()?;
        if own.is_empty() || own.iter().any(|profile| profiles.contains(profile)) {
            visit(reader, name, &mut Vec::new(), &mut ordered)?;
        }
    }
    if ordered.is_empty() {
        return Err(ToolError::invalid("There is no service to start. Add one under services, or name a profile."));
    }
    Ok(ordered)
}

fn visit(reader: &Reader, name: &str, chain: &mut Vec<String>, ordered: &mut Vec<Service>) -> Result<()> {
    if ordered.iter().any(|service| service.name == name) {
        return Ok(());
    }
    if chain.iter().any(|earlier| earlier == name) || chain.len() > DEEPEST_CHAIN {
        let chain = chain.join(" -> ");
        return Err(ToolError::invalid(format!("depends_on does not end: {chain} -> {name}. Remove one link.")));
    }
    let service = reader.service(name)?;
    chain.push(name.to_owned());
    service.needs.iter().try_for_each(|(needed, _)| visit(reader, needed, chain, ordered))?;
    chain.pop();
    ordered.push(service);
    Ok(())
}
