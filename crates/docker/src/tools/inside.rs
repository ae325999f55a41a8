//! Logs and commands, for one container and for a Compose service alike.

use super::Variables;
use crate::{
    confinement::vet_existing,
    container::Container,
    engine::Engine,
    launch::environment,
    output::{Tail, ending, shorten},
    ready::last_moment,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::time::SystemTime;
use tool::{ANSWER_BYTES, Acted, Answer, Context, Effect, ErrorKind, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Logs>().add::<Exec>();
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    /// How many of the last lines. Default: 100
    tail: Option<usize>,
    /// Only lines that contain this
    contains: Option<String>,
    /// Only lines of the last so many seconds
    since_seconds: Option<u64>,
    #[serde(default)]
    timestamps: bool,
}

impl Selection {
    pub async fn read(&self, engine: &Engine, container: &Container) -> Result<Tail> {
        let most = self.tail.unwrap_or(100);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let since = self.since_seconds.map(|seconds| now.saturating_sub(seconds).to_string());
        let mut query: Vec<_> = since.iter().map(|since| ("since", since.as_str())).collect();
        query.extend(self.timestamps.then_some(("timestamps", "1")));
        // One line more shows whether there are earlier ones. A search has to read them all.
        let asked = most.min(1 << 30).saturating_add(1).to_string();
        query.extend(self.contains.is_none().then_some(("tail", asked.as_str())));
        let mut tail = Tail::new(most);
        let take = |is_stderr, line: String| {
            if self.contains.as_ref().is_none_or(|part| line.contains(part)) {
                tail.push(is_stderr, line);
            }
        };
        container.read_logs(engine, &query, take).await?;
        Ok(tail)
    }
}

pub fn show_logs(title: &str, container: &Container, tail: &Tail) -> String {
    let lines = tail.lines();
    let more = if tail.dropped > 0 { " There are earlier ones: raise tail, or narrow with contains." } else { "" };
    let head = format!("{title} ({}), lines: {}.{more}", container.state(), lines.len());
    [vec![head.as_str()], lines].concat().join("\n")
}

/// Read the last lines that a Docker container printed, or search all of them.
/// Keywords: output stdout stderr errors debug crash tail grep console podman
#[derive(Deserialize, JsonSchema)]
struct Logs {
    /// A name or id
    container: String,
    #[serde(flatten)]
    selection: Selection,
}

declare!(Logs, "docker_logs", Effect::Reads, listed: false, |self, cx| {
    let engine = Engine::connect(cx)?;
    let container = Container::named(cx, &engine, &self.container).await?;
    let tail = self.selection.read(&engine, &container).await?;
    Ok(ending(show_logs(container.name(), &container, &tail)).with_data(json!({ "lines": tail.lines() })))
});

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    /// The program and its arguments. For a shell: `["sh", "-c", "…"]`
    command: Vec<String>,
    env: Option<Variables>,
    user: Option<String>,
    workdir: Option<String>,
    /// An exit code other than 0 is no error
    #[serde(default)]
    allow_failure: bool,
}

impl Command {
    pub async fn run_in(self, cx: &mut Context, engine: &Engine, container: &Container) -> Result<Answer> {
        let (name, state) = (container.name(), container.state());
        if self.command.is_empty() {
            return Err(ToolError::invalid("command is empty. Give the program and its arguments."));
        }
        if !container.is_running() {
            return Err(ToolError::invalid(format!(
                "{name} is {state}. docker_logs may say why; docker_start starts it."
            )));
        }
        vet_existing(cx, engine, container).await?;
        let env = environment(cx, &self.env.unwrap_or_default().pairs())?;
        let config = json!({ "Cmd": self.command, "Env": env, "User": self.user, "WorkingDir": self.workdir });
        cx.call.acted = Acted::Maybe;
        let mut tail = Tail::new(usize::MAX);
        let Ok(code) = tokio::time::timeout_at(last_moment(cx), container.exec(engine, config, &mut tail)).await else {
            let message = format!(
                "The command has not ended, and may go on in {name}. If it needs longer, raise stepTimeoutMs. Its \
                 output so far:\n{tail}"
            );
            return Err(ToolError::new(ErrorKind::Timeout, message));
        };
        let code = code?;
        cx.call.acted = Acted::Yes;
        outcome(container, code, &tail, self.allow_failure)
    }
}

/// The answer for a command that has ended.
pub fn outcome(container: &Container, code: i64, tail: &Tail, allow_failure: bool) -> Result<Answer> {
    let text = format!("Exit code {code} in {}.\n{tail}", container.name());
    let data = json!({
        "id": container.id(), "name": container.name(), "exitCode": code,
        "stdout": tail.stream(false), "stderr": tail.stream(true), "linesLeftOut": tail.dropped,
    });
    if code == 0 || allow_failure {
        return Ok(ending(text).with_data(data));
    }
    // A long error keeps only its start, and the cause is at the end.
    let room = ANSWER_BYTES / 2;
    let text = if text.len() > room { format!("{}\nFrom its start:\n{tail}", shorten(&text, room)) } else { text };
    Err(ToolError::check_failed(text, data))
}

/// Run a command in a running Docker container, and give its output. An exit code other than 0 is an error.
/// Keywords: execute shell inside enter script migrate seed psql bash podman
#[derive(Deserialize, JsonSchema)]
struct Exec {
    /// A name or id
    container: String,
    #[serde(flatten)]
    command: Command,
}

declare!(Exec, "docker_exec", Effect::Acts, listed: false, grant: Docker, |self, cx| {
    let engine = Engine::connect(cx)?;
    let container = Container::named(cx, &engine, &self.container).await?;
    self.command.run_in(cx, &engine, &container).await
});
