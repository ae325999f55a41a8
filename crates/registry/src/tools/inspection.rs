//! Reading what servers declare.

use super::listed;
use crate::{
    registry::Registry,
    schema::{Finding, lint},
    server::{Role, Wait},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashSet;
use tool::{Answer, Effect, Overflow, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Catalog>().add::<ListTools>().add::<Validate>();
}

/// List the tools that registered MCP servers add to this catalog, under the names to call them by.
/// Keywords: joined external combined unified index browse capabilities available across
#[derive(Deserialize, JsonSchema)]
struct Catalog {
    /// Words that the name, the server's name or the description has to hold
    query: Option<String>,
}

declare!(Catalog, "mcp_catalog", Effect::Reads, listed: false, |self, cx| {
    let (query, mut lines, mut data) = (self.query.unwrap_or_default().to_lowercase(), Vec::new(), Vec::new());
    for server in Registry::of(cx).all(Role::Registered) {
        for tool in server.listing().0.iter().filter(|tool| !tool.name.is_empty()) {
            let words = format!("{} {}", tool.spec.name, tool.spec.description).to_lowercase();
            if query.split_whitespace().all(|word| words.contains(word)) {
                lines.push(format!("{} = {} of {}{}", tool.spec.name, tool.name, server.name, tool.summary()));
                data.push(json!({ "name": tool.spec.name, "server": server.name, "tool": tool.name }));
            }
        }
    }
    let answer = Answer::text(listed(format!("Tools of registered servers: {}.", lines.len()), lines));
    Ok(answer.with_data(data.into()).with_overflow(Overflow::text("Narrow it with query.")))
});

/// Ask one MCP server for its tools now, or for one tool's whole declaration with its schemas.
/// Keywords: show inspect describe capabilities parameters arguments annotations offers instance
#[derive(Deserialize, JsonSchema)]
struct ListTools {
    server: String,
    tool: Option<String>,
}

declare!(ListTools, "mcp_list_tools", Effect::Reads, listed: false, |self, cx| {
    let by = Wait::of(cx, None).deadline;
    let listing = Registry::of(cx).get(&self.server)?.refresh(by).await?;
    if let Some(tool) = self.tool {
        let declared = &listing.require(&tool)?.declared;
        return Ok(Answer::text(declared.to_string()).with_data(declared.clone()));
    }
    let lines = listing.0.iter().map(|tool| {
        let properties = tool.declared["inputSchema"]["properties"].as_object().into_iter().flatten();
        let required = tool.declared["inputSchema"]["required"].as_array().into_iter().flatten();
        let required: HashSet<_> = required.filter_map(Value::as_str).collect();
        let names = properties.map(|(name, _)| format!("{name}{}", if required.contains(&**name) { "" } else { "?" }));
        format!("{}({}){}", tool.name, names.collect::<Vec<_>>().join(", "), tool.summary())
    });
    let answer = Answer::text(listed(format!("Tools of {}: {}.", self.server, listing.0.len()), lines));
    let names = listing.0.iter().map(|tool| tool.name.as_str()).collect();
    Ok(answer.with_data(names).with_overflow(Overflow::text("Ask for one with tool.")))
});

/// Check the names and JSON Schemas of an MCP server's tools. Fails on errors, and warns of what some clients refuse.
/// Keywords: lint verify conformance compliance compatibility declarations inputSchema audit malformed portable
#[derive(Deserialize, JsonSchema)]
struct Validate {
    server: String,
    /// Fail on warnings too
    #[serde(default)]
    strict: bool,
}

declare!(Validate, "mcp_validate_schemas", Effect::Reads, listed: false, |self, cx| {
    let by = Wait::of(cx, None).deadline;
    let listing = Registry::of(cx).get(&self.server)?.refresh(by).await?;
    let tools = listing.0.len();
    if tools == 0 {
        return Err(ToolError::check_failed(format!("{} lists no tool, so nothing was checked.", self.server), json!({})));
    }
    let linted = tokio::task::spawn_blocking(move || {
        let mut seen = HashSet::new();
        listing.0.iter().flat_map(|tool| lint(&tool.declared, !seen.insert(&tool.name))).collect::<Vec<Finding>>()
    });
    let mut findings = linted.await.map_err(|error| ToolError::crashed(format!("That hit a bug in BarrHawk: {error}.")))?;
    findings.sort_by_key(|finding| !finding.error);
    let errors = findings.iter().filter(|finding| finding.error).count();
    let warnings = findings.len() - errors;
    let lines = findings.iter().map(|it| format!("{}: {} {}.", if it.error { "error" } else { "warning" }, it.place, it.message));
    let text = listed(format!("{tools} tools, {errors} errors, {warnings} warnings (at most 20 a tool)."), lines);
    let data = json!({ "tools": tools, "errors": errors, "warnings": warnings, "findings": findings });
    if errors > 0 || (self.strict && warnings > 0) {
        return Err(ToolError::check_failed(text, data));
    }
    Ok(Answer::text(text).with_data(data))
});
