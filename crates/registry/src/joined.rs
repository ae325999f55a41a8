//! The tools of registered servers, as tools of our own.

use crate::{registry::Registry, server::Role};
use futures_util::future::BoxFuture;
use tool::{Answer, Context, Grant, Object, Result, Runner, Slots, Toolbox};

/// Every tool of every registered server, as last listed. It asks no server anything.
pub fn joined(process: &Slots) -> Toolbox {
    let mut toolbox = Toolbox::default();
    for server in process.get::<Registry>().iter().flat_map(|registry| registry.all(Role::Registered)) {
        for tool in server.listing().0.iter().filter(|tool| !tool.name.is_empty()) {
            toolbox.load(tool.spec.clone(), Forward { server: server.name.clone(), tool: tool.name.clone() });
        }
    }
    toolbox
}

/// Holds names, so that a toolbox that is kept keeps no server alive.
struct Forward {
    server: String,
    tool: String,
}

impl Runner for Forward {
    fn run<'a>(&'a self, _: &'a Toolbox, args: Object, cx: &'a mut Context) -> BoxFuture<'a, Result<Answer>> {
        Box::pin(async move {
            cx.settings.require(Grant::Spawn, "A tool of another MCP server")?;
            Registry::of(cx).get(&self.server)?.answer(cx, &self.tool, args, None).await
        })
    }
}
