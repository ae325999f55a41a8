//! Writing and running test cases for a server.

use super::listed;
use crate::{
    cases::{self, Case, Suite},
    listing::Listed,
    registry::Registry,
    server::Wait,
};
use input::Document;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Answer, Effect, ToolError, Toolbox, declare};

const MAX_CASES: usize = 2000;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Generate>().add::<Run>();
}

/// Write test cases for an MCP server's read-only tools from their schemas: valid, missing, mistyped and edge-case
/// arguments. Calls no tool.
/// Keywords: create scaffold suite derive negative boundary fuzz contract automatic author
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Generate {
    server: String,
    /// Default: all
    #[serde(default)]
    tools: Vec<String>,
    /// Also for tools that are not annotated read-only
    #[serde(default)]
    include_writes: bool,
    /// The JSON file to write
    filename: Option<String>,
}

declare!(Generate, "mcp_generate_tests", Effect::Adjusts, listed: false, writes: true, |self, cx| {
    let by = Wait::of(cx, None).deadline;
    let listing = Registry::of(cx).get(&self.server)?.refresh(by).await?;
    for name in &self.tools {
        listing.require(name)?.require_read_only(self.include_writes)?;
    }
    let path = cx.output_file(self.filename.as_deref(), "json")?;
    let shown = cx.settings.root.show(&path);
    let secrets = cx.secrets.clone();
    let written = tokio::task::spawn_blocking(move || {
        let wanted = listing.0.iter().filter(|tool| self.tools.is_empty() || self.tools.contains(&tool.name));
        let (chosen, others): (Vec<&Listed>, _) = wanted.partition(|tool| tool.is_read_only() || self.include_writes);
        let tests: Vec<_> = chosen.iter().flat_map(|tool| cases::generate(tool)).take(MAX_CASES + 1).collect();
        let count = tests.len();
        let text = secrets.masked(format!("{:#}\n", json!(Suite { tests })));
        if count == 0 {
            return Err(ToolError::invalid("No tool is annotated read-only. To test others, pass includeWrites: true."));
        }
        if count > MAX_CASES || text.len() as u64 > input::MAX_FILE_BYTES {
            return Err(ToolError::invalid("That makes too many tests for one file. Name fewer tools."));
        }
        config::write_atomically(&path, text)?;
        Ok((count, chosen.len(), others.iter().map(|tool| tool.name.clone()).collect::<Vec<_>>()))
    });
    let written = written.await.map_err(|error| ToolError::crashed(format!("That hit a bug in BarrHawk: {error}.")))?;
    let (tests, tools, left_out) = written?;
    let mut text = format!("Wrote {tests} tests of {tools} tools to {shown}. Run them with mcp_run_tests.");
    if !left_out.is_empty() {
        text += &format!("\nLeft out, as not annotated read-only: {}.", left_out.join(", "));
    }
    Ok(Answer::text(text).with_data(json!({ "path": shown, "tests": tests, "leftOut": left_out })))
});

/// Run test cases against an MCP server, in order, from a file or as given. Fails unless all pass.
/// Keywords: execute suite regression verify check contract assert expect replay results
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Run {
    server: String,
    /// A file as mcp_generate_tests writes it
    path: Option<String>,
    #[serde(default)]
    tests: Vec<Case>,
    /// Allow tools that are not annotated read-only
    #[serde(default)]
    include_writes: bool,
    /// For each case. Default 15000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u32>,
}

declare!(Run, "mcp_run_tests", Effect::Acts, listed: false, grant: Spawn, |self, cx| {
    let server = Registry::of(cx).get(&self.server)?;
    let mut cases = match &self.path {
        Some(path) => Document::read(&cx.input_file(path)?, path)?.decode::<Suite>()?.tests,
        None => Vec::new(),
    };
    cases.extend(self.tests);
    if cases.is_empty() {
        return Err(ToolError::invalid("There is no test to run. Give tests, or a path from mcp_generate_tests."));
    }
    // A mistyped name would pass every case that expects an error.
    let listing = server.listing();
    for case in &cases {
        listing.require(&case.tool)?.require_read_only(self.include_writes)?;
    }
    let wait = Wait::of(cx, self.timeout_ms.or(Some(15_000)));
    let (mut passed, mut errors, mut failures) = (0, 0, Vec::new());
    for (at, case) in cases.iter().enumerate().take_while(|_| !wait.is_over()) {
        let reply = server.call_for(cx, &case.tool, case.args.clone(), wait).await;
        let fault = match &reply {
            Ok(reply) => case.fault(reply, listing.require(&case.tool)?, &cx.secrets),
            Err(error) => Some(error.to_string()),
        };
        let name = case.name.clone().unwrap_or_else(|| format!("test {}", at + 1));
        passed += usize::from(fault.is_none());
        errors += usize::from(fault.is_none() && reply.is_ok_and(|reply| reply.is_error()));
        failures.extend(fault.map(|fault| format!("{}, {name}: {fault}", case.tool)));
    }
    let unrun = cases.len() - passed - failures.len();
    let data = json!({ "passed": passed, "failed": failures.len(), "notRun": unrun });
    let mut heading = format!("{passed} of {} tests passed, {errors} of them with an error as the answer.", cases.len());
    if unrun > 0 {
        heading += &format!(" Time ran out before the last {unrun}: run fewer at once, or raise stepTimeoutMs.");
    }
    let text = listed(heading, failures);
    if passed < cases.len() { Err(ToolError::check_failed(text, data)) } else { Ok(Answer::text(text).with_data(data)) }
});
