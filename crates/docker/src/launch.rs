//! The one way in which a container is made. What [`Launch`] cannot say, no container gets.

use crate::{
    confinement::{Mount, Source},
    container::Container,
    credentials,
    engine::{Engine, text},
    names::{self, OWNER},
    ports::Port,
};
use reqwest::Method;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use tool::{Context, Result, ToolError};

pub type Pairs = BTreeMap<String, String>;

#[derive(Default)]
pub struct Launch {
    pub name: Option<String>,
    pub command: Option<Vec<String>>,
    pub entrypoint: Option<Vec<String>>,
    pub env: Pairs,
    pub labels: Pairs,
    pub user: Option<String>,
    pub workdir: Option<String>,
    pub hostname: Option<String>,
    pub ports: Vec<Port>,
    pub mounts: Vec<Mount>,
    pub tmpfs: Pairs,
    /// Each with the container's other names in it.
    pub networks: Vec<(String, Vec<String>)>,
    pub extra_hosts: Vec<String>,
    pub cap_drop: Vec<String>,
    /// In the engine's form.
    pub healthcheck: Value,
    pub restart: Value,
    pub stop_signal: Option<String>,
    pub shm_size: Option<u64>,
    pub init: Option<bool>,
    pub read_only: bool,
    pub tty: bool,
    pub stdin_open: bool,
}

/// Variables as the engine takes them. Those that look like credentials are masked from here on.
pub fn environment(cx: &mut Context, env: &Pairs) -> Result<Vec<String>> {
    env.iter().for_each(|(name, value)| credentials::hide(&mut cx.secrets, name, value));
    match env.keys().find(|name| name.is_empty() || name.contains(['=', '*'])) {
        Some(name) => Err(ToolError::invalid(format!("{name:?} is no variable's name. Write NAME: value."))),
        None => Ok(env.iter().map(|(name, value)| format!("{name}={value}")).collect()),
    }
}

impl Launch {
    /// Refuses what it must, and changes nothing in the engine.
    pub async fn vet(&mut self, cx: &mut Context, engine: &Engine) -> Result<()> {
        environment(cx, &self.env)?;
        self.name.iter().try_for_each(|name| names::plain("container", name).map(drop))?;
        for mount in &mut self.mounts {
            mount.vet(cx).await?;
            // Another's volume may stand for any folder of this machine.
            if let Source::Volume(name) = &mount.source
                && engine.find(&["volumes", name]).await?.is_some_and(|volume| volume["Labels"][OWNER] != *engine.owner)
            {
                return Err(ToolError::denied(format!(
                    "The volume {name} was not made for this root, so it is not mounted. Use a new name."
                )));
            }
        }
        for (name, _) in self.networks.iter().filter(|(name, _)| !is_built_in(name)) {
            let is_shared = name == "host"
                || name.contains(':')
                || engine
                    .find(&["networks", names::plain("network", name)?])
                    .await?
                    .is_some_and(|network| network["Driver"] != "bridge");
            if is_shared {
                return Err(ToolError::denied(format!(
                    "The network {name} would give the container the network of this machine or of another container. \
                     Use a bridge network, and publish ports."
                )));
            }
        }
        Ok(())
    }

    /// The request that creates it, once it is vetted.
    pub fn body(&self, cx: &mut Context, engine: &Engine, image: &str) -> Result<Value> {
        let (mut exposed, mut volumes, mut binds) = (json!({}), json!({}), Vec::new());
        let mut bindings = BTreeMap::<_, Vec<_>>::new();
        for port in &self.ports {
            exposed[&port.inner] = json!({});
            bindings.entry(&port.inner).or_default().push(port.binding());
        }
        for Mount { source, target, read_only } in &self.mounts {
            let mode = if *read_only { "ro" } else { "rw" };
            match source {
                Source::Path(path) => binds.push(format!("{}:{target}:{mode}", path.display())),
                Source::Volume(name) => binds.push(format!("{name}:{target}:{mode}")),
                Source::Anonymous => volumes[target] = json!({}),
            }
        }
        let mut labels = self.labels.clone();
        labels.insert(OWNER.to_owned(), engine.owner.clone());
        let network = self.networks.first();
        let endpoint = network.filter(|(name, _)| !is_built_in(name));
        Ok(json!({
            "Image": image, "Cmd": self.command, "Entrypoint": self.entrypoint, "Env": environment(cx, &self.env)?,
            "Labels": labels, "User": self.user, "WorkingDir": self.workdir, "Hostname": self.hostname,
            "ExposedPorts": exposed, "Volumes": volumes, "Healthcheck": self.healthcheck,
            "StopSignal": self.stop_signal, "Tty": self.tty, "OpenStdin": self.stdin_open,
            "HostConfig": {
                "Binds": binds, "Tmpfs": self.tmpfs, "PortBindings": bindings,
                "NetworkMode": network.map_or("bridge", |(name, _)| name), "ExtraHosts": self.extra_hosts,
                "CapDrop": self.cap_drop, "RestartPolicy": self.restart, "ShmSize": self.shm_size, "Init": self.init,
                "ReadonlyRootfs": self.read_only,
            },
            "NetworkingConfig": { "EndpointsConfig": endpoint.map(|(name, aliases)| json!({ name: { "Aliases": aliases } })) },
        }))
    }

    /// Makes the volumes and networks that are missing, with `labels`, then the container, and starts it.
    pub async fn start(&self, cx: &mut Context, engine: &Engine, body: &Value, labels: &Value) -> Result<Container> {
        for mount in &self.mounts {
            if let Source::Volume(name) = &mount.source {
                ensure(engine, "volumes", json!({ "Name": name, "Labels": labels })).await?;
            }
        }
        for (name, _) in self.networks.iter().filter(|(name, _)| !is_built_in(name)) {
            ensure(engine, "networks", json!({ "Name": name, "Labels": labels, "CheckDuplicate": true })).await?;
        }
        let query: Vec<_> = self.name.iter().map(|name| ("name", name.as_str())).collect();
        let created = engine.create(&["containers", "create"], &query, body).await?;
        let id = text(&created["Id"]);
        let starting = async {
            // Before API 1.44, a container is created in one network only.
            for (name, aliases) in self.networks.iter().skip(1) {
                let joining = json!({ "Container": id, "EndpointConfig": { "Aliases": aliases } });
                engine.send(engine.request(Method::POST, &["networks", name, "connect"], &[]).json(&joining)).await?;
            }
            engine.order(Method::POST, &["containers", id, "start"], &[]).await
        };
        if let Err(error) = starting.await {
            // It would hold its name against the next try. If it stays, its label lets clean-up find it.
            drop(remove(engine, id).await);
            return Err(error.at("The container did not start"));
        }
        Container::named(cx, engine, id).await
    }
}

/// Kills and removes a container, with its anonymous volumes.
pub async fn remove(engine: &Engine, id: &str) -> Result<()> {
    // Podman's forced removal first waits for a gentle stop. Killing fails for one that has ended, which is as well.
    drop(engine.order(Method::POST, &["containers", id, "kill"], &[]).await);
    engine.order(Method::DELETE, &["containers", id], &[("force", "true"), ("v", "true")]).await
}

fn is_built_in(network: &str) -> bool {
    ["none", "bridge"].contains(&network)
}

async fn ensure(engine: &Engine, kind: &str, wanted: Value) -> Result<()> {
    if engine.find(&[kind, text(&wanted["Name"])]).await?.is_none() {
        engine.create(&[kind, "create"], &[], &wanted).await?;
    }
    Ok(())
}
