//! Which tools there are: the Igors', Doctor's own, other MCP servers', and the scripts that Frankenstein has checked.

use crate::Doctor;
use protocol::{Address, Origin, Result, Script, Shelf, Standing, ToolError, ToolSpec, message::ScanShelf};
use serde_json::Value;
use std::{borrow::Cow, sync::Arc};

impl Doctor {
    /// The shelf as last heard of. Waits only if Frankenstein has said nothing yet.
    pub(crate) async fn shelf(&self) -> Arc<Shelf> {
        if self.shelf.lock().is_none() {
            drop(self.scan_shelf().await);
        }
        self.shelf.lock().clone().unwrap_or_default()
    }

    /// Has the folders read now, and gives each tool's entry.
    pub(crate) async fn scan_shelf(&self) -> Result<Value> {
        self.bus.request(Address::Frankenstein, &ScanShelf {}).await
    }

    /// Every tool that a client can call.
    pub(crate) async fn all_tools(&self) -> Vec<ToolSpec> {
        let mut tools = Vec::from_iter(self.igors_tools.iter().chain(self.toolbox.specs()).cloned());
        tools.extend(registry::joined(&self.process).specs().cloned());
        tools.extend(self.shelf().await.scripts.iter().map(Script::spec));
        tools
    }

    /// The tools that the steps of a plan of this origin can name. A mission depends on committed files alone.
    pub(crate) async fn catalog(&self, origin: Origin) -> Cow<'_, [ToolSpec]> {
        let (mut catalog, shelf) = (Cow::Borrowed(&self.igors_tools[..]), self.shelf().await);
        let usable =
            shelf.scripts.iter().filter(|script| origin != Origin::Mission || script.standing == Standing::Exported);
        usable.for_each(|script| catalog.to_mut().push(script.spec()));
        catalog
    }

    /// Fails unless an Igor can run the tool of this name. Gives what its caller should know of it.
    pub(crate) async fn require_tool(&self, name: &str) -> Result<Option<String>> {
        if self.igors_tools.iter().any(|spec| spec.name == name) {
            return Ok(None);
        }
        // Its file may have been saved a moment ago.
        if self.shelf().await.script(name).is_none() {
            drop(self.scan_shelf().await);
        }
        let shelf = self.shelf().await;
        match (shelf.script(name), shelf.faults.get(name)) {
            (Some(_), Some(fault)) => Ok(Some(format!("That was not the version that was saved last. {fault}"))),
            (Some(script), None) => Ok((script.standing == Standing::Offered)
                .then(|| format!("{name} has a good record. To keep it in the project, call tool_export."))),
            (None, Some(fault)) => Err(ToolError::invalid(fault)),
            (None, None) => {
                let all = self.all_tools().await;
                let nearest = input::nearest(name, all.iter().map(|spec| spec.name.as_str()));
                let advice = nearest.map_or(String::new(), |nearest| format!(" Did you mean {nearest}?"));
                let name = tool::clip(name, 80);
                Err(ToolError::invalid(format!("There is no tool {name:?}.{advice} Find others with tools_search.")))
            }
        }
    }
}
