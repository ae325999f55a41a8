//! The eight types of created tool, each made by two failures and judged by what the server saw.

mod calendars;
mod challenges;
mod covers;
mod files;
mod lists;
mod targets;

use crate::{
    browser::{
        libraries::bundle,
        visit::{site_of_pages, witnessed},
    },
    processes::rig::{Daemon, step},
    support::{Project, Reply, Site, eventually, repo},
};
use serde_json::{Value, json};

/// A daemon, a site whose pages tell it what happens to them, and the tool that was made last.
struct Bench {
    daemon: Daemon,
    site: Site,
    project: Project,
    tool: String,
}

fn click(target: &str) -> Value {
    step("browser_click", json!({ "target": target }))
}

fn fill(target: &str, value: &str) -> Value {
    step("browser_fill_form", json!({ "fields": [{ "target": target, "value": value }] }))
}

/// How a plan ended, and what its page told the server.
struct Outcome {
    plan: Value,
    saw: Vec<String>,
}

impl Outcome {
    #[track_caller]
    fn completes(&self, saw: &[&str]) {
        assert_eq!(self.plan["status"], "completed", "{:#}", self.plan);
        assert_eq!(self.saw, saw, "{:#}", self.plan);
    }

    /// The message of its error, having checked the kind and that the page told of nothing.
    #[track_caller]
    fn refuses(&self, kind: &str) -> &str {
        let error = self.plan["steps"].as_array().unwrap().iter().find_map(|step| step.get("error"));
        let error = error.unwrap_or_else(|| panic!("no step failed: {:#}", self.plan));
        assert_eq!(error["kind"], kind, "{error:#}");
        assert_eq!(self.saw, [""; 0], "{error:#}");
        error["message"].as_str().unwrap()
    }
}

impl Bench {
    async fn start() -> Self {
        let project = Project::new().impatient();
        Self { daemon: Daemon::start(&project).await, site: site_of_pages().await, project, tool: String::new() }
    }

    fn show(&self, markup: &str) {
        self.site.reply("GET /", witnessed(markup));
    }

    /// Serves a script of `apps/` and style sheets of `node_modules/`, and gives the markup that loads them.
    async fn library(&self, app: &str, styles: &[&str]) -> String {
        self.site.reply("GET /app.js", bundle(app).await);
        let css: String =
            styles.iter().map(|path| std::fs::read_to_string(repo("node_modules").join(path)).unwrap()).collect();
        self.site.reply("GET /app.css", Reply::new("text/css", css));
        "<link rel=stylesheet href=/app.css><script src=/app.js></script>".to_owned()
    }

    async fn run(&self, steps: &[Value]) -> Outcome {
        let earlier = self.site.seen("POST /saw").len();
        let plan = self.daemon.run(json!({ "url": self.site.url("/"), "steps": steps })).await;
        Outcome { plan, saw: self.site.bodies("POST /saw").split_off(earlier) }
    }

    /// Fails twice with `kind`, and waits for the tool of this type.
    async fn provoke(&mut self, steps: &[Value], kind: &str, tool_type: &str) {
        for _ in 0..2 {
            self.run(steps).await.refuses(kind);
        }
        self.tool = eventually(tool_type, async || {
            let tools = self.daemon.get("frankenstein", "/tools").await;
            let mut names = tools.as_array()?.iter().filter_map(|tool| tool["name"].as_str());
            names.find(|name| name.starts_with(&format!("auto_{tool_type}_"))).map(str::to_owned)
        })
        .await;
    }

    /// Runs steps that the tool has to get through.
    async fn recover(&self, steps: &[Value]) -> Outcome {
        let outcome = self.run(steps).await;
        let names_it = |step: &Value| step["recoveredBy"].to_string().contains(&self.tool);
        assert!(outcome.plan["steps"].as_array().unwrap().iter().any(names_it), "{:#}", outcome.plan);
        outcome
    }

    /// Calls the tool itself, on a fresh page.
    async fn call(&self, args: Value) -> Outcome {
        self.run(&[step(&self.tool, args)]).await
    }
}
