//! Turns a service of a Compose file into a [`Launch`].

use super::{
    Project,
    node::Node,
    values::{Condition, condition, env_line, healthcheck, port, restart, tmpfs},
};
use crate::{
    build::Build,
    confinement::{Mount, Source},
    engine::Engine,
    launch::{Launch, Pairs},
    names::{self, Image, PROJECT, SERVICE},
};
use serde_json::Value;
use std::path::Path;
use tool::{Context, Result, ToolError};

const KEYS: &str = "image build command entrypoint environment env_file ports expose volumes tmpfs networks \
    network_mode depends_on healthcheck profiles container_name hostname user working_dir labels restart extra_hosts \
    cap_drop stop_signal shm_size init read_only tty stdin_open";

pub struct Service {
    pub name: String,
    pub image: Image,
    pub build: Option<Build>,
    pub launch: Launch,
    pub needs: Vec<(String, Condition)>,
}

pub struct Reader<'a> {
    pub cx: &'a Context,
    pub engine: &'a Engine,
    pub project: &'a Project,
    /// What the file's paths are relative to.
    pub folder: &'a Path,
    pub top: Node<'a>,
}

impl Reader<'_> {
    pub fn service(&self, name: &str) -> Result<Service> {
        let node = self.declared("services", names::plain("service", name)?)?;
        node.only(&Vec::from_iter(KEYS.split(' ')))?;
        let scoped = self.project.scoped(self.engine, name);
        let build = self.build(&node.get("build"))?;
        let image = node.get("image").optional()?.or_else(|| build.as_ref().map(|_| scoped.to_lowercase()));
        let image = image.ok_or_else(|| node.invalid("Give it an image or a build."))?;
        let mut labels = node.get("labels").pairs()?;
        if labels.keys().any(|label| label.starts_with(names::PREFIX)) {
            return Err(node.get("labels").invalid("Those that start with barrhawk. are taken. Use other names."));
        }
        labels.extend([(PROJECT.to_owned(), self.project.name.clone()), (SERVICE.to_owned(), name.to_owned())]);
        let launch = Launch {
            name: node.get("container_name").optional()?.or(Some(scoped)),
            command: node.get("command").words()?,
            entrypoint: node.get("entrypoint").words()?,
            env: self.environment(&node)?,
            labels,
            user: node.get("user").optional()?,
            workdir: node.get("working_dir").optional()?,
            hostname: node.get("hostname").optional()?,
            ports: node.get("ports").items().iter().map(port).collect::<Result<_>>()?,
            mounts: node.get("volumes").items().iter().map(|mount| self.mount(mount)).collect::<Result<_>>()?,
            tmpfs: node.get("tmpfs").items().iter().map(tmpfs).collect::<Result<_>>()?,
            networks: self.networks(name, &node)?,
            extra_hosts: node.get("extra_hosts").texts()?.iter().map(|host| host.replacen('=', ":", 1)).collect(),
            cap_drop: node.get("cap_drop").texts()?,
            healthcheck: healthcheck(&node.get("healthcheck"))?,
            restart: restart(&node.get("restart"))?,
            stop_signal: node.get("stop_signal").optional()?,
            shm_size: node.get("shm_size").bytes()?,
            init: node.get("init").flag()?,
            read_only: node.get("read_only").flag()? == Some(true),
            tty: node.get("tty").flag()? == Some(true),
            stdin_open: node.get("stdin_open").flag()? == Some(true),
        };
        let image = Image::parse(&image).map_err(|error| node.locate(error))?;
        let needs = node.get("depends_on").named()?.into_iter().map(|(name, node)| Ok((name, condition(&node)?)));
        Ok(Service { name: name.to_owned(), image, build, launch, needs: needs.collect::<Result<_>>()? })
    }

    fn declared(&self, section: &str, name: &str) -> Result<Node<'_>> {
        let section = self.top.get(section);
        let entries = section.entries()?;
        if !entries.iter().any(|(known, _)| *known == name) {
            let hint = input::suggestion(name, entries.iter().map(|(known, _)| *known));
            return Err(section.invalid(format!("{name:?} is not declared here. {hint}")));
        }
        Ok(section.get(name))
    }

    /// The engine's name for a network or volume of the project.
    fn resource(&self, section: &str, name: &str, driver: &str) -> Result<String> {
        let is_implied = section == "networks" && name == "default";
        let node = if is_implied { self.top.get(section).get(name) } else { self.declared(section, name)? };
        node.only(&["driver"])?;
        if node.get("driver").optional()?.is_some_and(|given| given != driver) {
            return Err(node.get("driver").locate(ToolError::denied(format!("Only {driver} is allowed. Remove it."))));
        }
        Ok(self.project.scoped(self.engine, name))
    }

    fn build(&self, node: &Node) -> Result<Option<Build>> {
        let context = match node.value {
            Value::Null => return Ok(None),
            Value::Object(_) => {
                node.only(&["context", "dockerfile", "args", "target"]).and(node.get("context").optional())?
            }
            _ => node.optional()?,
        };
        let (context, dockerfile) = (self.folder.join(context.unwrap_or_default()), node.get("dockerfile").optional()?);
        let mut build = Build::new(self.cx, &context, dockerfile.as_deref()).map_err(|error| node.locate(error))?;
        (build.args, build.stage) = (node.get("args").pairs()?, node.get("target").optional()?);
        Ok(Some(build))
    }

    fn environment(&self, service: &Node) -> Result<Pairs> {
        let mut env = Pairs::new();
        for node in service.get("env_file").items() {
            let name = node.text()?;
            let file = self.cx.settings.root.existing_file(self.folder.join(&name));
            let text = file.and_then(|file| input::read_text(&file, &name)).map_err(|error| node.locate(error))?;
            for (index, line) in text.lines().map(str::trim).enumerate() {
                if !line.is_empty() && !line.starts_with('#') {
                    let unreadable = || node.invalid(format!("Write line {} of {name} as NAME='value'.", index + 1));
                    env.extend([env_line(line).ok_or_else(unreadable)?]);
                }
            }
        }
        env.extend(service.get("environment").pairs()?);
        Ok(env)
    }

    fn mount(&self, node: &Node) -> Result<Mount> {
        let written = if node.value.is_object() {
            node.only(&["type", "source", "target", "read_only"])?;
            let (kind, source) = (node.get("type").text()?, node.get("source").optional()?.unwrap_or_default());
            let lead = match kind.as_str() {
                "bind" if !source.starts_with(['/', '~']) => "./",
                "bind" | "volume" => "",
                _ => return Err(node.get("type").invalid("Write bind or volume here. For tmpfs, use the key tmpfs.")),
            };
            let mode = if node.get("read_only").flag()? == Some(true) { "ro" } else { "rw" };
            format!("{lead}{source}:{}:{mode}", node.get("target").text()?)
        } else {
            node.text()?
        };
        let mut mount = Mount::parse(&written, self.folder).map_err(|error| node.locate(error))?;
        if let Source::Volume(name) = &mut mount.source {
            *name = self.resource("volumes", name, "local")?;
        }
        Ok(mount)
    }

    fn networks(&self, name: &str, service: &Node) -> Result<Vec<(String, Vec<String>)>> {
        let (mode, mut joined) = (service.get("network_mode"), service.get("networks").named()?);
        match mode.optional()?.as_deref() {
            None => {}
            Some(_) if !joined.is_empty() => return Err(mode.invalid("Give either this or networks.")),
            Some(mode @ ("none" | "bridge")) => return Ok(vec![(mode.to_owned(), Vec::new())]),
            Some(_) => {
                return Err(mode.locate(ToolError::denied("Only none and bridge are allowed. Publish ports instead.")));
            }
        }
        if joined.is_empty() {
            joined.push(("default".to_owned(), service.get("networks").get("default")));
        }
        let join = |(network, node): &(String, Node)| {
            node.only(&["aliases"])?;
            let aliases = [vec![name.to_owned()], node.get("aliases").texts()?].concat();
            Ok((self.resource("networks", network, "bridge")?, aliases))
        };
        joined.iter().map(join).collect()
    }
}
