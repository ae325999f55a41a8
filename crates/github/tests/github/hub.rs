//! Starts `server.mjs`, and gives it orders.

use config::Grant;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};
use trial::Trial;

pub const TOKEN: &str = "ghp_0123456789abcdefTEST";

pub struct Hub {
    pub api: String,
    /// Another origin.
    pub storage: String,
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Hub {
    pub fn start() -> Self {
        Self::of("api.github.com", "")
    }

    pub fn enterprise() -> Self {
        Self::of("ghes-3.17", "/api/v3")
    }

    fn of(edition: &str, prefix: &str) -> Self {
        let mut node = Command::new("node");
        node.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/github/server.mjs"), edition, prefix]);
        let mut child = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the tests need Node.js");
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let addresses = read(&mut output);
        let address = |name: &str| addresses[name].as_str().unwrap().to_owned();
        Self { api: address("api"), storage: address("storage"), child, output }
    }

    /// A session that knows only this server's address.
    pub fn bare_trial(&self) -> Trial {
        Trial::new(barrhawk_github::register).service("GITHUB_API_URL", &self.api)
    }

    pub fn reader(&self) -> Trial {
        self.bare_trial().service("GITHUB_TOKEN", TOKEN).service("GITHUB_REPOSITORY", "acme/shop")
    }

    pub fn writer(&self) -> Trial {
        self.reader().grant(Grant::GithubWrite)
    }

    /// The next answers to an operation, each `{status?, headers?, json?}`. The last one stays.
    pub fn script(&mut self, id: &str, answers: Value) {
        self.order(json!({ "id": id, "answers": answers }));
    }

    /// The server adds the required fields that `json` lacks.
    pub fn on(&mut self, id: &str, status: u16, json: Value) {
        self.script(id, json!([{ "status": status, "json": json }]));
    }

    /// The requests since the last look, each `{id, params, body, authorization}`.
    pub fn seen(&mut self) -> Vec<Value> {
        serde_json::from_value(self.order(json!({ "take": "seen" }))).unwrap()
    }

    pub fn last(&mut self) -> Value {
        self.seen().pop().unwrap()
    }

    /// What did not fit the description. Any that are left at the end fail the test.
    pub fn faults(&mut self) -> Value {
        self.order(json!({ "take": "faults" }))
    }

    fn order(&mut self, order: Value) -> Value {
        writeln!(self.child.stdin.as_mut().unwrap(), "{order}").unwrap();
        read(&mut self.output)
    }
}

fn read(output: &mut impl BufRead) -> Value {
    serde_json::from_str(&output.lines().next().expect("the server ended; run `npm ci`").unwrap()).unwrap()
}

impl Drop for Hub {
    fn drop(&mut self) {
        let faults = (!std::thread::panicking()).then(|| self.faults());
        self.child.wait().unwrap();
        assert_eq!(faults.unwrap_or(json!([])), json!([]), "against the OpenAPI description");
    }
}

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// A header that says that there is another page, at an address that answers nothing.
pub fn more(hub: &Hub) -> Value {
    json!({ "link": format!("<{}/elsewhere?page=2>; rel=\"next\"", hub.storage) })
}
