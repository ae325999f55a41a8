//! A Podman of one test's own.

use config::Grant;
use serde_json::{Value, json};
use std::{
    fs,
    ops::{Deref, DerefMut},
    os::unix::{fs::symlink, net::UnixStream},
    process::{Child, Command, Stdio},
    time::Duration,
};
use tool::Poll;
use trial::Trial;

pub const IMAGE: &str = "localhost/box:1";
pub const HOST: &str = "unix:///run/test/podman.sock";
pub const LAYER: &str = "/run/test/layer.tar";

const FILES: [(&str, &str); 3] = [
    (
        "CONTAINERS_CONF",
        r#"[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
log_driver = "k8s-file"
[network]
network_backend = "netavark"
network_config_dir = "/run/test/networks"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
# The monitor of each exec outlives it by this many seconds.
exit_command_delay = 10
lock_type = "file"
"#,
    ),
    (
        "CONTAINERS_STORAGE_CONF",
        "[storage]\ndriver = 'vfs'\ngraphroot = '/run/test/graph'\nrunroot = '/run/test/run'\n",
    ),
    ("CONTAINERS_REGISTRIES_CONF", "[[registry]]\nlocation = '127.0.0.1:5000'\ninsecure = true\n"),
];

/// A session with the `docker` grant, and its engine, which holds [`IMAGE`].
pub struct Podman {
    trial: Trial,
    service: Child,
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn podman() -> Command {
    let mut command = Command::new("podman");
    command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").env("HOME", "/run/test");
    command.envs(FILES.map(|(name, _)| (name, format!("/run/test/{name}.conf"))));
    command
}

/// Gives this thread, and all that it starts, a network with nothing but loopback and an empty `/run`. So no test can
/// reach a real registry, the machine's engine, its firewall, or another test.
fn isolate() {
    #[allow(unsafe_code, reason = "unshare takes no pointer, and affects only the calling thread")]
    let result = unsafe { nix::libc::unshare(nix::libc::CLONE_NEWNET | nix::libc::CLONE_NEWNS) };
    assert_eq!(result, 0, "These tests need root: {}", std::io::Error::last_os_error());
    let script = "mount --make-rprivate / && mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /var/lib \
                  && ip link set lo up && mkdir -p /run/test/image/bin /run/test/image/tmp";
    run(Command::new("sh").args(["-c", script]));
}

impl Podman {
    pub async fn start() -> Self {
        isolate();
        for (name, text) in FILES {
            fs::write(format!("/run/test/{name}.conf"), text).unwrap();
        }
        fs::copy("/bin/busybox", "/run/test/image/bin/busybox").unwrap();
        for program in run(Command::new("/bin/busybox").arg("--list")).lines().filter(|name| *name != "busybox") {
            symlink("busybox", format!("/run/test/image/bin/{program}")).unwrap();
        }
        run(Command::new("tar").args(["-C", "/run/test/image", "-cf", LAYER, "."]));
        run(podman().args(["import", "--quiet", LAYER, IMAGE]));
        // With a time, it ends by itself if the test is killed.
        let service = podman().args(["system", "service", "--time=60", HOST]).stderr(Stdio::null()).spawn().unwrap();
        let started = Self { trial: session(), service };
        let mut poll = Poll::new(Duration::from_secs(30));
        while UnixStream::connect(&HOST["unix://".len()..]).is_err() {
            assert!(poll.again().await, "Podman did not start");
        }
        started
    }

    /// Podman's own command line, with arguments that hold no space.
    pub fn cli(&self, line: &str) -> String {
        run(podman().args(line.split(' ')))
    }

    /// The names of all containers, sorted.
    pub fn containers(&self) -> String {
        self.cli("ps --all --sort=names --format={{.Names}}").replace('\n', " ")
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Ends the next waits after about this long.
    pub fn limit_steps(&mut self, milliseconds: u64) {
        self.settings().tools.step_timeout_ms = milliseconds;
    }
}

/// Another root, on the same engine.
pub fn session() -> Trial {
    Trial::new(barrhawk_docker::register).grant(Grant::Docker).service("DOCKER_HOST", HOST)
}

/// The arguments of `docker_run` for a shell script, with `more` on top.
pub fn script(name: &str, script: &str, more: Value) -> Value {
    // Podman fails the start of a container that ends before it has read the process's cgroup.
    let script = format!("sleep 0.3; {script}");
    let mut args = json!({ "image": IMAGE, "name": name, "network": "none", "command": ["sh", "-c", script] });
    args.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    args
}

pub async fn fetch(port: &Value) -> String {
    let url = format!("http://127.0.0.1:{port}/");
    web::client(&url).unwrap().get(url).send().await.unwrap().text().await.unwrap()
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text}");
}

impl Deref for Podman {
    type Target = Trial;

    fn deref(&self) -> &Trial {
        &self.trial
    }
}

impl DerefMut for Podman {
    fn deref_mut(&mut self) -> &mut Trial {
        &mut self.trial
    }
}

impl Drop for Podman {
    fn drop(&mut self) {
        drop(podman().args(["rm", "--all", "--force", "--time=0"]).output());
        drop(self.service.kill());
        drop(self.service.wait());
    }
}
