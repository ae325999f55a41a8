//! A client, its browser, and a site that serves `pages/`.

use crate::support::{Answer, Client, Project, Reply, Site, repo};
use serde_json::{Value, json};
use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy, PartialEq)]
pub enum Browser {
    Shell,
    Full,
}

impl Browser {
    pub fn program(self) -> &'static str {
        match self {
            Self::Shell => "chromium-headless-shell",
            Self::Full => "chromium",
        }
    }

    /// A project that waits for a target longer than a busy machine makes it.
    pub fn project(self) -> Project {
        Project::new()
            .env("CHROME_PATH", self.program())
            .config(json!({ "fastPathTimeoutMs": 15_000, "checkTimeoutMs": 15_000 }))
    }

    pub async fn visit(self) -> Visit {
        Visit::start(self.project(), &[]).await
    }

    /// For tests that expect refusals.
    pub async fn visit_impatiently(self) -> Visit {
        Visit::start(self.project().impatient(), &[]).await
    }
}

/// Serves each `pages/NAME.html` at `/NAME`.
pub async fn site_of_pages() -> Site {
    let site = Site::start().await;
    for file in std::fs::read_dir(repo("tests/system/browser/pages")).unwrap().map(|entry| entry.unwrap().path()) {
        let path = format!("/{}", file.file_stem().unwrap().display());
        site.reply(&format!("GET {path}"), witnessed(&std::fs::read_to_string(file).unwrap()));
    }
    site.reply("POST /saw", Reply::new("text/plain", ""));
    site
}

/// A page whose `saw(text)` tells the server before it returns, so that nothing is on its way when a test looks.
pub fn witnessed(markup: &str) -> Reply {
    let saw = "function saw(text) { const r = new XMLHttpRequest(); r.open('POST', '/saw', false); r.send(text) }";
    Reply::html(format!("<script>{saw}</script>{markup}"))
}

pub struct Visit {
    pub client: Client,
    pub site: Site,
    pub project: Project,
    sightings_taken: usize,
}

impl Visit {
    pub async fn start(project: Project, flags: &[&str]) -> Self {
        let client = Client::connect(project.command(&[&["mcp"], flags].concat())).await;
        Self { client, site: site_of_pages().await, project, sightings_taken: 0 }
    }

    /// Opens a path of the site, and gives the snapshot.
    pub async fn go(&mut self, path: &str) -> String {
        self.client.open(self.site.url(path)).await
    }

    /// Opens a page with this markup, and gives the snapshot.
    pub async fn show(&mut self, markup: &str) -> String {
        self.site.reply("GET /", witnessed(markup));
        self.go("/").await
    }

    /// Calls `browser_<tool>`.
    pub async fn tool(&mut self, tool: &str, args: Value) -> Answer {
        self.client.call(&format!("browser_{tool}"), args).await
    }

    pub async fn snapshot(&mut self) -> String {
        self.tool("snapshot", json!({})).await.ok()
    }

    pub async fn type_in(&mut self, target: &str, text: &str) -> Answer {
        self.tool("type", json!({ "target": target, "text": text })).await
    }

    /// Clicks by the ref on the first line of `snapshot` that has `text`.
    pub async fn click_in(&mut self, snapshot: &str, text: &str) -> Answer {
        self.client.click(&Client::ref_in(snapshot, text)).await
    }

    /// What pages have passed to `saw` since the last look.
    pub fn saw(&mut self) -> Vec<String> {
        let new = self.site.bodies("POST /saw").split_off(self.sightings_taken);
        self.sightings_taken += new.len();
        new
    }

    #[track_caller]
    pub fn saw_nothing(&mut self) {
        assert_eq!(self.saw(), [""; 0]);
    }

    /// The file behind an answer's link with this label.
    #[track_caller]
    pub fn linked(&self, answer: &str, label: &str) -> Vec<u8> {
        let (_, rest) = answer.split_once(&format!("[{label}](")).unwrap_or_else(|| panic!("no {label} in:\n{answer}"));
        std::fs::read(self.project.path(rest.split(')').next().unwrap())).unwrap()
    }
}

impl Deref for Visit {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Visit {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}
