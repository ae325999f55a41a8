//! A container that exists.

use crate::{
    credentials,
    engine::{Engine, items, text},
    names,
    output::{Frames, Tail},
};
use reqwest::{Method, RequestBuilder};
use serde_json::{Map, Value, json};
use std::time::Duration;
use tool::{Context, Poll, Result, ToolError};

pub struct Container {
    /// What `inspect` said when it was last asked.
    pub facts: Value,
}

impl Container {
    /// From here on, the credentials in its environment are masked.
    pub async fn find(cx: &mut Context, engine: &Engine, name: &str) -> Result<Option<Self>> {
        let found = engine.find(&["containers", names::plain("container", name)?, "json"]).await?;
        let variables = found.iter().flat_map(|facts| items(&facts["Config"]["Env"]));
        for (name, value) in variables.filter_map(|variable| text(variable).split_once('=')) {
            credentials::hide(&mut cx.secrets, name, value);
        }
        Ok(found.map(|facts| Self { facts }))
    }

    pub async fn named(cx: &mut Context, engine: &Engine, name: &str) -> Result<Self> {
        let missing =
            || ToolError::invalid(format!("There is no container {name}. docker_ps with all: true lists them."));
        Self::find(cx, engine, name).await?.ok_or_else(missing)
    }

    pub async fn refresh(&mut self, engine: &Engine) -> Result<()> {
        self.facts = engine.get(&["containers", self.id(), "json"], &[]).await?;
        Ok(())
    }

    pub fn id(&self) -> &str {
        text(&self.facts["Id"])
    }

    pub fn name(&self) -> &str {
        text(&self.facts["Name"]).trim_start_matches('/')
    }

    pub fn label(&self, name: &str) -> &str {
        text(&self.facts["Config"]["Labels"][name])
    }

    pub fn state(&self) -> &str {
        text(&self.facts["State"]["Status"])
    }

    pub fn is_running(&self) -> bool {
        self.state() == "running"
    }

    /// `None` until it has ended.
    pub fn exit_code(&self) -> Option<i64> {
        let has_ended = ["exited", "stopped", "dead", "restarting"].contains(&self.state());
        self.facts["State"]["ExitCode"].as_i64().filter(|_| has_ended)
    }

    /// A line for people, and the same for `save_as`, where `ports.80` is the port of this machine that leads to 80.
    pub fn summary(&self) -> (String, Value) {
        let mut line = format!("{} ({}) is {}", self.name(), names::short_id(self.id()), self.state());
        line.extend(self.exit_code().map(|code| format!(" with code {code}")));
        let mut ports = Map::new();
        for (inner, bindings) in self.facts["NetworkSettings"]["Ports"].as_object().into_iter().flatten() {
            for binding in items(bindings).iter().filter(|_| self.is_running()) {
                let port = text(&binding["HostPort"]);
                line += &format!(", {}:{port} -> {inner}", text(&binding["HostIp"]));
                ports.entry(inner.trim_end_matches("/tcp")).or_insert(port.parse::<u16>().ok().into());
            }
        }
        let (id, name, state, code) = (self.id(), self.name(), self.state(), self.exit_code());
        (line, json!({ "id": id, "name": name, "state": state, "exitCode": code, "ports": ports }))
    }

    pub async fn order(&mut self, engine: &Engine, verb: &str, query: &[(&str, &str)]) -> Result<()> {
        engine.order(Method::POST, &["containers", self.id(), verb], query).await?;
        // One that was run with --rm is gone once it stops.
        match engine.find(&["containers", self.id(), "json"]).await? {
            Some(facts) => self.facts = facts,
            None => self.facts["State"]["Status"] = "removed".into(),
        }
        Ok(())
    }

    /// Hands each line that `query` selects to `take`, with whether it went to stderr.
    pub async fn read_logs(
        &self,
        engine: &Engine,
        query: &[(&str, &str)],
        take: impl FnMut(bool, String),
    ) -> Result<()> {
        let query = [&[("stdout", "1"), ("stderr", "1")], query].concat();
        let request = engine.request(Method::GET, &["containers", self.id(), "logs"], &query);
        read(engine, request, self.facts["Config"]["Tty"] != true, take).await
    }

    /// The end of its output.
    pub async fn output(&self, engine: &Engine, lines: usize) -> Result<Tail> {
        let mut tail = Tail::new(lines);
        self.read_logs(engine, &[], |is_stderr, line| tail.push(is_stderr, line)).await?;
        Ok(tail)
    }

    /// Runs the command of an exec configuration to its end, and gives its exit code.
    pub async fn exec(&self, engine: &Engine, mut config: Value, tail: &mut Tail) -> Result<i64> {
        (config["AttachStdout"], config["AttachStderr"]) = (true.into(), true.into());
        let created = engine.create(&["containers", self.id(), "exec"], &[], &config).await?;
        let id = text(&created["Id"]);
        let start = engine.request(Method::POST, &["exec", id, "start"], &[]).json(&json!({ "Detach": false }));
        read(engine, start, true, |is_stderr, line| tail.push(is_stderr, line)).await?;
        // The stream can close before the engine has noted the code.
        let mut poll = Poll::new(Duration::from_secs(5));
        loop {
            let exec = engine.get(&["exec", id, "json"], &[]).await?;
            if let Some(code) = exec["ExitCode"].as_i64().filter(|_| exec["Running"] == false) {
                return Ok(code);
            }
            if !poll.again().await {
                return Err(ToolError::unreachable(
                    "The command's output ended, but the engine gives no exit code. It may still be running.",
                ));
            }
        }
    }
}

async fn read(
    engine: &Engine,
    request: RequestBuilder,
    framed: bool,
    mut take: impl FnMut(bool, String),
) -> Result<()> {
    let (mut response, mut frames) = (engine.send(request).await?, None);
    let feed = |chunk: &[u8]| {
        // Docker sends a terminal's output bare, and Podman frames that too.
        let starts_framed = || matches!(chunk, [1 | 2, 0, 0, 0, ..]);
        frames.get_or_insert_with(|| Frames::new(framed || starts_framed())).feed(chunk, &mut take);
        Ok(())
    };
    engine.stream(&mut response, feed).await?;
    frames.iter_mut().for_each(|frames| frames.finish(&mut take));
    Ok(())
}
