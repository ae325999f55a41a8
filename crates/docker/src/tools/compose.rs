//! The services of a Compose file.

use super::{
    Variables,
    inside::{Command, Selection, show_logs},
    listings::{container_row, listing},
};
use crate::{
    compose::{self, Project},
    container::Container,
    credentials,
    engine::{Engine, text},
    names::{PROJECT, SERVICE},
    output::ending,
    owned::{Kind, sweep},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use tool::{Context, Effect, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Up>().add::<Down>().add::<Ps>().add::<Logs>().add::<Exec>();
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    /// Default: compose.yaml or docker-compose.yml in the root
    file: Option<String>,
    /// Keeps several copies apart. Default: named after the file
    project: Option<String>,
}

impl Which {
    fn project(&self, cx: &Context) -> Result<Project> {
        Project::locate(&cx.settings.root, self.file.as_deref(), self.project.as_deref())
    }

    /// The project's containers, or the one of `service`. There is at least one.
    async fn containers(&self, cx: &mut Context, engine: &Engine, service: Option<&str>) -> Result<Vec<Container>> {
        let name = self.project(cx)?.name;
        let listed = Kind::Containers.ours(engine, Some(&name)).await?;
        let service_of = |listed: &'_ Value| text(&listed["Labels"][SERVICE]).to_owned();
        let mut found = Vec::new();
        for listed in listed.iter().filter(|listed| service.is_none_or(|service| service == service_of(listed))) {
            found.push(Container::named(cx, engine, text(&listed["Id"])).await?);
        }
        found.sort_by(|a, b| a.label(SERVICE).cmp(b.label(SERVICE)));
        match service {
            _ if !found.is_empty() => Ok(found),
            Some(service) if !listed.is_empty() => {
                let hint = input::suggestion(service, listed.iter().map(|listed| text(&listed["Labels"][SERVICE])));
                Err(ToolError::invalid(format!("The project {name} has no container for {service:?}. {hint}")))
            }
            _ => Err(ToolError::invalid(format!("The project {name} is not up. Start it with compose_up."))),
        }
    }
}

/// Build and start the services of a Docker Compose file in order, and wait until they pass their health checks.
/// Keywords: stack environment launch bring boot setup yaml dependencies podman
#[derive(Deserialize, JsonSchema)]
struct Up {
    #[serde(flatten)]
    which: Which,
    /// Only these, and what they depend on
    #[serde(default)]
    services: Vec<String>,
    #[serde(default)]
    profiles: Vec<String>,
    /// Values for `${NAME}` in the file. Neither .env nor the environment is read
    variables: Option<Variables>,
}

declare!(Up, "compose_up", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let variables = self.variables.unwrap_or_default().pairs();
    variables.iter().for_each(|(name, value)| credentials::hide(&mut cx.secrets, name, value));
    let (engine, project) = (Engine::connect(cx)?, self.which.project(cx)?);
    let services = project.read(cx, &engine, variables, &self.services, &self.profiles).await?;
    compose::up(cx, &engine, &project, services).await
});

/// Remove the containers and networks that compose_up made for a Docker Compose project.
/// Keywords: stack environment teardown stop shut destroy delete reset podman
#[derive(Deserialize, JsonSchema)]
struct Down {
    #[serde(flatten)]
    which: Which,
    /// Also its named volumes, with their data
    #[serde(default)]
    volumes: bool,
}

declare!(Down, "compose_down", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let (engine, name) = (Engine::connect(cx)?, self.which.project(cx)?.name);
    let mut kinds = vec![Kind::Containers, Kind::Networks];
    kinds.extend(self.volumes.then_some(Kind::Volumes));
    let mut answer = sweep(cx, &engine, &kinds, Some(&name)).await?;
    // A mistyped project must not read as if all were down.
    let left = Kind::Containers.ours(&engine, None).await?;
    let others: BTreeSet<_> = left.iter().filter_map(|listed| listed["Labels"][PROJECT].as_str()).collect();
    if !others.is_empty() {
        answer.text += &format!("\nOther projects are still up: {}.", Vec::from_iter(others).join(", "));
    }
    Ok(answer)
});

/// List the services that compose_up started for a Docker Compose project, with their state and ports.
/// Keywords: stack status running show which containers environment up podman
#[derive(Deserialize, JsonSchema)]
struct Ps {
    #[serde(flatten)]
    which: Which,
}

declare!(Ps, "compose_ps", Effect::Reads, listed: false, |self, cx| {
    let (engine, name) = (Engine::connect(cx)?, self.which.project(cx)?.name);
    let listed = Kind::Containers.ours(&engine, Some(&name)).await?;
    Ok(listing(&format!("Services of {name}"), listed.iter().map(|listed| container_row(&engine, listed)), None))
});

/// Read or search the last lines that the services of a Docker Compose project printed.
/// Keywords: stack output stdout stderr errors debug crash tail grep
#[derive(Deserialize, JsonSchema)]
struct Logs {
    #[serde(flatten)]
    which: Which,
    /// Default: each one
    service: Option<String>,
    #[serde(flatten)]
    selection: Selection,
}

declare!(Logs, "compose_logs", Effect::Reads, listed: false, |self, cx| {
    let (engine, mut parts, mut data) = (Engine::connect(cx)?, Vec::new(), Map::new());
    for container in self.which.containers(cx, &engine, self.service.as_deref()).await? {
        let (service, tail) = (container.label(SERVICE), self.selection.read(&engine, &container).await?);
        parts.push(show_logs(service, &container, &tail));
        data.insert(service.to_owned(), json!(tail.lines()));
    }
    // With several, the end alone would read as the first one's.
    let answer = if parts.len() == 1 { ending(parts.concat()) } else { tool::Answer::text(parts.join("\n\n")) };
    Ok(answer.with_data(data.into()))
});

/// Run a command in a service of a Docker Compose project, and give its output. An exit code other than 0 is an error.
/// Keywords: stack execute shell inside enter script migrate seed psql bash
#[derive(Deserialize, JsonSchema)]
struct Exec {
    #[serde(flatten)]
    which: Which,
    service: String,
    #[serde(flatten)]
    command: Command,
}

declare!(Exec, "compose_exec", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let engine = Engine::connect(cx)?;
    let found = self.which.containers(cx, &engine, Some(&self.service)).await?;
    self.command.run_in(cx, &engine, &found[0]).await
});
