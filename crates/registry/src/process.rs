//! A server's program. One task owns it, and ends its whole process group.

use crate::entry::Entry;
use config::Root;
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use parking_lot::Mutex;
use std::{collections::VecDeque, process::Stdio, sync::Arc, time::Duration};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    sync::{Notify, watch},
    time::{sleep, timeout},
};
use tool::{Result, ToolError};

/// Tells a BarrHawk that is itself a child how many lie above it.
const DEPTH: &str = "BARRHAWK_MCP_DEPTH";
const MAX_DEPTH: u32 = 2;
const LOG_BYTES: usize = 64 << 10;
const CHUNK_BYTES: usize = 16 << 10;
/// The most that a program may write to stdout between two answers.
const FLOOD_BYTES: usize = 64 << 20;
const FLOOD_LINES: usize = 50_000;
/// How long a program has after its stdin closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Shared {
    log: Mutex<VecDeque<u8>>,
    /// Bytes and lines since the last answer.
    unanswered: Mutex<(usize, usize)>,
    stop: Notify,
    flood: Notify,
}

/// Dropping it stops the program.
pub struct Process {
    pub pid: u32,
    shared: Arc<Shared>,
    ending: watch::Receiver<Option<String>>,
}

/// Kills what is left of a process group, also when the runtime shuts down under the owning task.
struct Group(Pid);

impl Drop for Group {
    fn drop(&mut self) {
        _ = killpg(self.0, Signal::SIGKILL);
    }
}

impl Process {
    pub fn start(program: &str, entry: &Entry, root: &Root) -> Result<(Self, DuplexStream, ChildStdin)> {
        let depth = std::env::var(DEPTH).ok().and_then(|depth| depth.parse::<u32>().ok()).unwrap_or(0);
        if depth >= MAX_DEPTH {
            return Err(ToolError::denied(format!(
                "This BarrHawk runs {depth} levels below another, and starts no program. Start it from the outer one."
            )));
        }
        let folder = root.confine(entry.cwd.as_deref().unwrap_or("."))?;
        if !folder.is_dir() {
            return Err(ToolError::invalid(format!("There is no folder {}. Check cwd.", root.show(&folder))));
        }
        let mut command = Command::new(if program.contains('/') { folder.join(program) } else { program.into() });
        command.args(&entry.args).current_dir(folder).process_group(0);
        command.env_clear().envs(config::foreign_environment()).envs(&entry.env).env(DEPTH, (depth + 1).to_string());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| {
            ToolError::unreachable(format!("{program:?} cannot be started: {error}. Install it, or give its path."))
        })?;
        let (Some(pid), Some(stdin), Some(stdout), Some(stderr)) =
            (child.id(), child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(ToolError::crashed(format!("{program:?} has no pipes. Start it again.")));
        };
        let (shared, (ended, ending)) = (Arc::<Shared>::default(), watch::channel(None));
        let (reader, writer) = tokio::io::duplex(CHUNK_BYTES);
        tokio::spawn(relay(stdout, writer, shared.clone()));
        let log = tokio::spawn(keep_log(stderr, shared.clone()));
        let owned = own(child, Group(Pid::from_raw(pid.cast_signed())), shared.clone());
        tokio::spawn(async move {
            let how = owned.await;
            // Its last words explain its end. A descendant that left the group may hold the pipe for ever.
            _ = timeout(GRACE / 4, log).await;
            ended.send_replace(Some(how));
        });
        Ok((Self { pid, shared, ending }, reader, stdin))
    }

    pub fn answered(&self) {
        *self.shared.unanswered.lock() = (0, 0);
    }

    /// How it ended, if it has.
    pub fn ending(&self) -> Option<String> {
        self.ending.borrow().clone()
    }

    pub async fn ended(&self) {
        _ = self.ending.clone().wait_for(Option::is_some).await;
    }

    pub async fn stop(&self) {
        self.shared.stop.notify_one();
        self.ended().await;
    }

    /// The last lines of its stderr.
    pub fn log(&self, lines: usize) -> String {
        let mut log = self.shared.log.lock();
        // A line without its start could hold the end of a secret, which masking would miss.
        let partial = usize::from(log.len() == LOG_BYTES);
        let text = String::from_utf8_lossy(log.make_contiguous());
        let all: Vec<_> = text.lines().skip(partial).collect();
        all[all.len().saturating_sub(lines)..].join("\n")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.shared.stop.notify_one();
    }
}

async fn own(mut child: Child, group: Group, shared: Arc<Shared>) -> String {
    let how = tokio::select! {
        biased;
        () = shared.flood.notified() => "was killed for flooding its stdout".to_owned(),
        status = child.wait() => format!("ended ({})", status.map_or_else(|error| error.to_string(), |it| it.to_string())),
        () = shared.stop.notified() => {
            if timeout(GRACE, child.wait()).await.is_err() {
                _ = killpg(group.0, Signal::SIGTERM);
                _ = timeout(GRACE, child.wait()).await;
            }
            "was stopped".to_owned()
        }
    };
    drop(group);
    _ = child.kill().await;
    how
}

/// Hands stdout on in small pieces, so that parsing a flood never holds the thread for long.
async fn relay(mut stdout: ChildStdout, mut to: DuplexStream, shared: Arc<Shared>) {
    let mut chunk = vec![0; CHUNK_BYTES];
    while let Ok(read @ 1..) = stdout.read(&mut chunk).await {
        let is_flood = {
            let (bytes, lines) = &mut *shared.unanswered.lock();
            *bytes += read;
            *lines += chunk[..read].iter().filter(|byte| **byte == b'\n').count();
            *bytes > FLOOD_BYTES || *lines > FLOOD_LINES
        };
        if is_flood {
            return shared.flood.notify_one();
        }
        // With nobody listening, the pipe stays open so that the program can end in its own way.
        _ = to.write_all(&chunk[..read]).await;
    }
}

async fn keep_log(mut stderr: ChildStderr, shared: Arc<Shared>) {
    let mut chunk = vec![0; CHUNK_BYTES];
    while let Ok(read @ 1..) = stderr.read(&mut chunk).await {
        {
            let mut log = shared.log.lock();
            log.extend(&chunk[..read]);
            let excess = log.len().saturating_sub(LOG_BYTES);
            log.drain(..excess);
        }
        // A program that keeps the pipe full is slowed down, or reading it would take a whole core.
        if read == CHUNK_BYTES {
            sleep(Duration::from_millis(1)).await;
        }
    }
}
