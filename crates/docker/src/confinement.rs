//! What a container may reach of this machine.

use crate::{
    container::Container,
    engine::{Engine, items, text},
    names,
};
use config::{Grant, Settings};
use std::{
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
    time::Instant,
};
use tool::{Context, ErrorKind, Result, ToolError};
use walkdir::WalkDir;

pub enum Source {
    Path(PathBuf),
    Volume(String),
    Anonymous,
}

pub struct Mount {
    pub source: Source,
    pub target: String,
    pub read_only: bool,
}

impl Mount {
    /// Reads `[SOURCE:]TARGET[:ro]`. A source that starts with `.`, `/` or `~` is a path, relative to `folder`.
    pub fn parse(written: &str, folder: &Path) -> Result<Self> {
        let (source, target, mode) = match written.split(':').collect::<Vec<_>>()[..] {
            [target] => ("", target, "rw"),
            [source, target] => (source, target, "rw"),
            [source, target, mode] => (source, target, mode),
            _ => ("", "", ""),
        };
        // The last three are hints for old versions of Docker Desktop, which engines ignore.
        let known = |option| ["ro", "rw", "cached", "delegated", "consistent"].contains(&option);
        if !mode.split(',').all(known) {
            return Err(ToolError::invalid(format!(
                "{written:?} is no mount that is supported. Write ./folder:/path, ./folder:/path:ro or volume:/path."
            )));
        }
        let source = match source.chars().next() {
            None => Source::Anonymous,
            Some('~') => return Err(ToolError::denied(format!("{source} is outside the root. Mount a folder in it."))),
            Some(first) if first == '.' || source.contains('/') => Source::Path(folder.join(source)),
            Some(_) => Source::Volume(names::plain("volume", source)?.to_owned()),
        };
        Ok(Self { source, target: mount_path(target)?, read_only: mode.split(',').any(|option| option == "ro") })
    }

    /// Refuses a path that the container must not have, and replaces it with its real place.
    pub async fn vet(&mut self, cx: &Context) -> Result<()> {
        if let Source::Path(path) = &mut self.source {
            *path = vet_path(cx, path, self.read_only).await?;
            mount_path(&path.to_string_lossy())?;
        }
        Ok(())
    }
}

/// Engines join a mount's parts with colons and commas, and split them again.
pub fn mount_path(path: &str) -> Result<String> {
    if path.starts_with('/') && !path.contains([':', ',']) {
        return Ok(path.to_owned());
    }
    Err(ToolError::invalid(format!("{path:?} cannot be mounted. Use an absolute path with no colon or comma.")))
}

async fn vet_path(cx: &Context, path: &Path, read_only: bool) -> Result<PathBuf> {
    let real = cx.settings.root.confine(path)?;
    let shown = cx.settings.root.show(&real);
    if !real.exists() {
        return Err(ToolError::invalid(format!("There is no {shown} to mount. Create it first, or use a volume.")));
    }
    if !read_only {
        let what = format!("Mounting ./{shown} without :ro");
        cx.settings.require(Grant::FsWrite, &what)?;
    }
    off_thread(cx, move |settings, deadline| {
        for entry in WalkDir::new(&real) {
            in_time(deadline)?;
            let entry = entry.map_err(|error| {
                ToolError::denied(format!("./{shown} cannot be searched for secrets: {error}. Use a volume instead."))
            })?;
            let kind = entry.file_type();
            let reason = if kind.is_socket() || kind.is_block_device() || kind.is_char_device() {
                "is a socket or device"
            } else if kind.is_file() && config::holds_secrets(entry.path()) {
                "may hold secrets"
            } else {
                continue;
            };
            let found = settings.root.show(entry.path());
            return Err(ToolError::denied(format!(
                "{found} {reason}, so no container gets it. Mount only the files or folders that are needed."
            )));
        }
        Ok(real)
    })
    .await
}

/// Runs work on files away from the thread that sends heartbeats. It gets the call's deadline.
pub async fn off_thread<T: Send + 'static>(
    cx: &Context,
    work: impl FnOnce(&Settings, Instant) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (settings, deadline) = (cx.settings.clone(), cx.call.deadline.into_std());
    let ended = tokio::task::spawn_blocking(move || work(&settings, deadline)).await;
    ended.map_err(|error| ToolError::crashed(format!("Reading the files hit a bug in BarrHawk: {error}.")))?
}

pub fn in_time(deadline: Instant) -> Result<()> {
    if Instant::now() < deadline {
        return Ok(());
    }
    Err(ToolError::new(ErrorKind::Timeout, "The folder took too long to read. Raise stepTimeoutMs."))
}

/// Refuses to enter or start a container that has more of this machine than we would give one.
pub async fn vet_existing(cx: &Context, engine: &Engine, container: &Container) -> Result<()> {
    let (host, name) = (&container.facts["HostConfig"], container.name());
    let refuse = |what: &str| {
        ToolError::denied(format!("{name} has {what}, so no tool enters or starts it. Use one from docker_run."))
    };
    if host["Privileged"] == true {
        return Err(refuse("privileged mode"));
    }
    for key in ["NetworkMode", "PidMode", "IpcMode", "UTSMode"] {
        if text(&host[key]) == "host"
            || text(&host[key]).starts_with("container:")
            || text(&host[key]).starts_with("ns:")
        {
            return Err(refuse(&format!("{key} {}", host[key])));
        }
    }
    // Podman reports those of Docker's default capabilities that are not among its own as added.
    let is_usual =
        |capability: &str| ["AUDIT_WRITE", "MKNOD", "NET_RAW"].contains(&capability.trim_start_matches("CAP_"));
    for key in ["CapAdd", "Devices", "DeviceCgroupRules", "SecurityOpt"] {
        let mut given = items(&host[key]).iter().map(text);
        if given.any(|item| !is_usual(item) && !item.starts_with("no-new-privileges")) {
            return Err(refuse(&format!("{key} {}", host[key])));
        }
    }
    for mount in items(&container.facts["Mounts"]) {
        if mount["Type"] == "bind" {
            // Docker Desktop reports a path of this machine as its own virtual machine sees it.
            let source = text(&mount["Source"]);
            let source = source.strip_prefix("/host_mnt").filter(|rest| rest.starts_with('/')).unwrap_or(source);
            let vetted = vet_path(cx, Path::new(source), mount["RW"] == false).await;
            vetted.map_err(|error| error.at(format!("A mount of {name}")))?;
        } else if mount["Type"] == "volume" {
            let volume = engine.get(&["volumes", text(&mount["Name"])], &[]).await?;
            if !volume["Options"]["device"].is_null() && volume["Options"]["type"] != "tmpfs" {
                return Err(refuse(&format!("the volume {}, which stands for a folder or device", mount["Name"])));
            }
        }
    }
    Ok(())
}
