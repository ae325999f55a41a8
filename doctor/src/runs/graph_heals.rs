//! The root's graph follows the heals that are written into missions, so that the next generated mission has them.

use config::Root;
use graph::{Graph, Heal};
use input::Document;
use mission::{Change, Lessons, Mission};
use protocol::{Repair, Repaired, Result};

/// Each heal of a target, with what its mission calls the field.
#[derive(Default)]
pub struct GraphHeals(Vec<(Repair, Option<String>)>);

impl GraphHeals {
    pub fn note(&mut self, mission: &Mission, lessons: &Lessons) {
        let field = |step: usize| mission.steps.get(step)?.aim.as_ref()?.field.clone();
        let of_targets = lessons.repairs.iter().filter(|(_, repair)| repair.of == Repaired::Target);
        self.0.extend(of_targets.map(|(step, repair)| (repair.clone(), field(*step))));
    }

    /// None if there is no graph, or it has none of the selectors.
    pub fn change(&self, root: &Root) -> Result<Option<Change>> {
        let path = root.path().join(graph::FILE);
        if self.0.is_empty() || !path.exists() {
            return Ok(None);
        }
        let mut graph = Graph::decode(&Document::read(&path, graph::FILE)?, graph::FILE)?;
        let mut has_changed = false;
        for (Repair { from, to, page, .. }, field) in &self.0 {
            has_changed |=
                page.as_ref().is_some_and(|path| graph.heal(&Heal { path, field: field.as_deref(), from, to }));
        }
        Ok(has_changed.then(|| Change::replacing(path, mission::pretty(&serde_json::json!(graph)))))
    }
}
