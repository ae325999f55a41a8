//! A container's life, from run to removal.

use super::{Variables, inside::outcome};
use crate::{
    confinement::{Mount, vet_existing},
    container::Container,
    engine::Engine,
    images,
    launch::{self, Launch},
    names::{Image, OWNER},
    owned::{Kind, sweep},
    ports::Port,
    ready::{self, Goal},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tool::{Acted, Answer, Effect, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Run>().add::<Stop>().add::<Start>().add::<Remove>().add::<CleanUp>();
}

fn summary(container: &Container) -> Answer {
    let (line, data) = container.summary();
    Answer::text(line + ".").with_data(data)
}

/// Run a Docker container, pulling its image if need be, and wait until it is up and passes its health check. With
/// `wait`, run it to its end and give its output.
/// Keywords: launch create spin up service database postgres redis podman environment job
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Run {
    image: String,
    name: Option<String>,
    /// The program and its arguments. No shell reads them
    command: Option<Vec<String>>,
    entrypoint: Option<Vec<String>>,
    env: Option<Variables>,
    /// `5432` for any free port, or `8080:80`. On 127.0.0.1, unless an address comes first
    #[serde(default)]
    ports: Vec<String>,
    /// `./folder:/path:ro` for a path in the root, or `name:/path` for a volume
    #[serde(default)]
    volumes: Vec<String>,
    /// `none`, or a bridge network, which is made if it is missing. In it, containers find each other by name
    network: Option<String>,
    user: Option<String>,
    workdir: Option<String>,
    /// Also wait until a line of its output contains this
    wait_for_log: Option<String>,
    /// Wait until it ends
    #[serde(default)]
    wait: bool,
    /// With `wait`: an exit code other than 0 is no error
    #[serde(default)]
    allow_failure: bool,
}

declare!(Run, "docker_run", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    if self.wait && self.wait_for_log.is_some() {
        return Err(ToolError::invalid("Give wait for a job that ends, or waitForLog for a service, and not both."));
    }
    let (engine, image) = (Engine::connect(cx)?, Image::parse(&self.image)?);
    let mut launch = Launch {
        name: self.name,
        command: self.command,
        entrypoint: self.entrypoint,
        env: self.env.unwrap_or_default().pairs(),
        user: self.user,
        workdir: self.workdir,
        ports: self.ports.iter().map(|port| Port::parse(port)).collect::<Result<_>>()?,
        mounts: self.volumes.iter().map(|mount| Mount::parse(mount, cx.settings.root.path())).collect::<Result<_>>()?,
        networks: self.network.into_iter().map(|name| (name, Vec::new())).collect(),
        ..Launch::default()
    };
    launch.vet(cx, &engine).await?;
    let body = launch.body(cx, &engine, image.as_str())?;
    cx.call.acted = Acted::Maybe;
    images::find_or_pull(&engine, &image).await?;
    let mut container = launch.start(cx, &engine, &body, &json!({ OWNER: engine.owner })).await?;
    cx.call.acted = Acted::Yes;
    let goal = if self.wait { Goal::Ended } else { Goal::Ready { log: self.wait_for_log.as_deref(), check: &Value::Null } };
    ready::wait(cx, &engine, &mut container, goal).await?;
    match container.exit_code() {
        Some(code) => outcome(&container, code, &container.output(&engine, usize::MAX).await?, self.allow_failure),
        None => Ok(summary(&container)),
    }
});

/// Stop a Docker container, and keep it so that it can start again.
/// Keywords: halt shut down kill terminate outage simulate failure podman
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Stop {
    /// A name or id
    container: String,
    /// How long it has to end before it is killed. Default: 10
    grace_seconds: Option<u32>,
}

declare!(Stop, "docker_stop", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let engine = Engine::connect(cx)?;
    let mut container = Container::named(cx, &engine, &self.container).await?;
    cx.call.acted = Acted::Maybe;
    container.order(&engine, "stop", &[("t", &self.grace_seconds.unwrap_or(10).to_string())]).await?;
    cx.call.acted = Acted::Yes;
    Ok(summary(&container))
});

/// Start a stopped Docker container again, and wait until it is up and passes its health check.
/// Keywords: restart resume recover bring back revive outage boot podman
#[derive(Deserialize, JsonSchema)]
struct Start {
    /// A name or id
    container: String,
}

declare!(Start, "docker_start", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let engine = Engine::connect(cx)?;
    let mut container = Container::named(cx, &engine, &self.container).await?;
    vet_existing(cx, &engine, &container).await?;
    cx.call.acted = Acted::Maybe;
    container.order(&engine, "start", &[]).await?;
    cx.call.acted = Acted::Yes;
    ready::wait(cx, &engine, &mut container, Goal::Ready { log: None, check: &Value::Null }).await?;
    Ok(summary(&container))
});

/// Remove a Docker container that was started for this root, killing it if it runs.
/// Keywords: delete destroy discard drop erase dispose podman teardown
#[derive(Deserialize, JsonSchema)]
struct Remove {
    /// A name or id
    container: String,
}

declare!(Remove, "docker_rm", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let engine = Engine::connect(cx)?;
    let container = Container::named(cx, &engine, &self.container).await?;
    let name = container.name();
    if container.label(OWNER) != engine.owner {
        return Err(ToolError::denied(format!(
            "{name} was not started for this root, so no tool removes it. If you mean to, run `docker rm` yourself."
        )));
    }
    cx.call.acted = Acted::Maybe;
    launch::remove(&engine, container.id()).await?;
    cx.call.acted = Acted::Yes;
    Ok(Answer::text(format!("Removed {name}.")).with_data(json!({ "id": container.id(), "name": name })))
});

/// Remove every Docker container, network and volume that these tools made for this root, and nothing else.
/// Keywords: prune teardown leftovers sweep delete all reset tidy purge podman
#[derive(Deserialize, JsonSchema)]
struct CleanUp {
    /// Also the images that were built for this root
    #[serde(default)]
    images: bool,
}

declare!(CleanUp, "docker_cleanup", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let mut kinds = vec![Kind::Containers, Kind::Networks, Kind::Volumes];
    kinds.extend(self.images.then_some(Kind::Images));
    sweep(cx, &Engine::connect(cx)?, &kinds, None).await
});
