use protocol::{Effect, ToolSpec, message::ListTools};
use rmcp::model::{Tool, ToolAnnotations};
use std::sync::Arc;

/// Which tools `tools/list` shows: the usual ones, or `--tools`' families and names. All can be called either way.
#[derive(Clone, Default)]
pub struct ToolChoice(pub Vec<String>);

impl ToolChoice {
    /// The first choice that names no tool.
    pub fn unknown(&self, catalog: &[ToolSpec]) -> Option<&str> {
        self.0.iter().map(String::as_str).find(|choice| !catalog.iter().any(|spec| spec.answers_to(choice)))
    }

    pub(super) fn request(&self) -> ListTools {
        ListTools { choices: if self.0.is_empty() { vec!["default".to_owned()] } else { self.0.clone() } }
    }
}

pub(super) fn listed(spec: &ToolSpec) -> Tool {
    let hints = ToolAnnotations::new()
        .read_only(matches!(spec.effect, Effect::Reads | Effect::Checks(_)) && !spec.writes)
        .destructive(spec.effect == Effect::Acts || spec.writes);
    Tool::new(spec.name.clone(), spec.description.clone(), Arc::new(spec.schema.clone())).with_annotations(hints)
}
