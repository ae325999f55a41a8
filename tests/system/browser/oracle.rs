//! A Chromium that the test starts and BarrHawk attaches to, whose accessibility tree judges our roles and names.

use super::visit::{Browser, Visit};
use crate::support::{Project, eventually};
use cdp::{Connection, Event, Listener};
use serde_json::{Value, json};
use std::{process::Stdio, sync::Arc};
use tokio::process::Child;

const CONTROLS: &str = "button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton \
                        tab menuitem menuitemcheckbox menuitemradio treeitem";

struct Deaf;

impl Listener for Deaf {
    fn on_event(self: Arc<Self>, _: &Event) {}
    fn on_close(&self) {}
}

pub struct Oracle {
    pub endpoint: String,
    connection: Connection,
    process: Child,
    _project: Project,
    agreed: usize,
    disputed: Vec<String>,
    controls: usize,
}

impl Oracle {
    pub async fn start(browser: Browser, url: &str) -> Self {
        let project = Project::new();
        let mut command = project.program(browser.program());
        command.args(["--headless", "--no-sandbox", "--remote-debugging-port=0", "--window-size=1280,900"]);
        command.args(["--disable-background-networking", "--disable-component-update", "--no-first-run"]);
        command.arg(format!("--user-data-dir={}", project.path("").display())).arg(url);
        let process = command.stderr(Stdio::null()).process_group(0).spawn().unwrap();
        let (port, path) = eventually("the debugging port", async || {
            let written = std::fs::read_to_string(project.path("DevToolsActivePort")).ok()?;
            written.split_once('\n').map(|(port, path)| (port.to_owned(), path.to_owned()))
        })
        .await;
        let socket = Connection::open_socket(&format!("ws://127.0.0.1:{port}{path}")).await.unwrap();
        let connection = Connection::over_socket(socket, std::sync::Weak::<Deaf>::new());
        let endpoint = format!("http://127.0.0.1:{port}");
        Self { endpoint, connection, process, _project: project, agreed: 0, disputed: Vec::new(), controls: 0 }
    }

    pub async fn visit(&self, browser: Browser) -> Visit {
        Visit::start(browser.project(), &["--cdp-endpoint", &self.endpoint]).await
    }

    async fn ask(&self, session: &str, method: &str, params: Value) -> Value {
        self.connection.send(session, method, params).await.unwrap_or_else(|_| panic!("{method} failed"))
    }

    /// The tabs that show a site.
    pub async fn tabs(&self) -> Vec<Value> {
        let all = self.ask("", "Target.getTargets", json!({ "filter": [{ "type": "page" }] })).await;
        let shows_site = |tab: &&Value| tab["url"].as_str().unwrap().starts_with("http");
        all["targetInfos"].as_array().unwrap().iter().filter(shows_site).cloned().collect()
    }

    /// Compares the controls of the snapshot with those of Chromium's tree.
    pub async fn compare(&mut self, visit: &mut Visit) {
        let mut look = async || -> Vec<_> {
            visit.tool("snapshot", json!({ "filename": "whole.yml" })).await.ok();
            visit.project.read(".barrhawk/files/whole.yml").lines().filter_map(control_on).collect()
        };
        let attach = json!({ "targetId": self.tabs().await[0]["targetId"], "flatten": true });
        let session = self.ask("", "Target.attachToTarget", attach).await;
        // A list that is closing may go between the two looks.
        let (mut ours, tree) = loop {
            let before = look().await;
            let tree = self.ask(session["sessionId"].as_str().unwrap(), "Accessibility.getFullAXTree", json!({})).await;
            if look().await == before {
                break (before, tree);
            }
        };
        self.ask("", "Target.detachFromTarget", session).await;
        let (nodes, mut theirs) = (tree["nodes"].as_array().unwrap(), Vec::new());
        controls_under(&nodes[0], nodes, &mut theirs);

        self.controls += theirs.len().max(ours.len());
        for control in theirs {
            match ours.iter().position(|own| *own == control) {
                Some(at) => {
                    ours.swap_remove(at);
                    self.agreed += 1;
                }
                None => self.disputed.push(format!("only Chromium: {control}")),
            }
        }
        self.disputed.extend(ours.iter().map(|control| format!("only ours: {control}")));
    }

    #[track_caller]
    pub fn assert_agreement(&self, least_controls: usize) {
        let verdict = format!("{} of {} controls agree\n{}", self.agreed, self.controls, self.disputed.join("\n"));
        println!("{verdict}");
        assert!(self.controls >= least_controls && self.agreed * 100 >= self.controls * 99, "{verdict}");
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        let group = nix::unistd::Pid::from_raw(self.process.id().unwrap().cast_signed());
        let _ = nix::sys::signal::killpg(group, nix::sys::signal::Signal::SIGKILL);
    }
}

fn control(role: &str, name: &str) -> Option<String> {
    // Chromium applies `text-transform`. We keep the letter case of the markup, as Playwright does.
    let name = name.to_lowercase().replace('\u{200b}', "").split_whitespace().collect::<Vec<_>>().join(" ");
    CONTROLS.split(' ').any(|known| known == role).then(|| format!("{role} {name:?}"))
}

fn control_on(line: &str) -> Option<String> {
    let line = line.trim_start().strip_prefix("- ")?;
    let (role, rest) = line.split_once(' ').unwrap_or((line, ""));
    let name = serde_json::Deserializer::from_str(rest).into_iter::<String>().next().and_then(Result::ok);
    control(role, &name.unwrap_or_default())
}

fn controls_under(node: &Value, nodes: &[Value], found: &mut Vec<String>) {
    let name = node["name"]["value"].as_str().unwrap_or_default();
    // Chromium has roles of its own for what ARIA has none for. The parts of a date field are not the page's.
    match node["role"]["value"].as_str().filter(|_| node["ignored"] != true).unwrap_or_default() {
        "Date" | "DateTime" | "InputTime" | "ColorWell" => return found.extend(control("textbox", name)),
        "DisclosureTriangle" | "DisclosureTriangleGrouped" => found.extend(control("button", name)),
        role => found.extend(control(role, name)),
    }
    for id in node["childIds"].as_array().into_iter().flatten() {
        nodes
            .iter()
            .filter(|child| child["nodeId"] == *id)
            .take(1)
            .for_each(|child| controls_under(child, nodes, found));
    }
}
