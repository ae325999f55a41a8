//! Which pages a crawl visits. It goes one depth at a time, so that the graph does not depend on which answer came first.

use crate::{Graph, LeftOut, Page, Reason, format::VERSION, template_of};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use url::Url;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub pages: usize,
    /// In links and clicks from the start.
    pub depth: usize,
}

/// A page to look at.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    /// Its template.
    pub path: String,
    pub url: Url,
    /// Another way there, for a route that only a script knows: an address, and what to click at it.
    pub detour: Option<(Url, Vec<String>)>,
}

/// What came of a visit.
#[derive(Default, Serialize, Deserialize)]
pub struct Sighting {
    /// None if `left_out` says why.
    pub page: Option<Page>,
    pub leads: Vec<Visit>,
    pub left_out: BTreeSet<LeftOut>,
}

pub struct Crawl {
    limits: Limits,
    depth: usize,
    visits: usize,
    /// The templates that have been queued or arrived at.
    known: BTreeSet<String>,
    queue: Vec<Visit>,
    pages: BTreeMap<String, Page>,
    /// Where the templates that redirect lead.
    redirects: BTreeMap<String, String>,
    left_out: BTreeSet<LeftOut>,
    start: Url,
}

impl Crawl {
    pub fn new(start: Url, limits: Limits) -> Self {
        let first = Visit { path: template_of(&start), url: start.clone(), detour: None };
        let (pages, redirects, left_out) = Default::default();
        let known = [first.path.clone()].into();
        Self { limits, depth: 0, visits: 0, known, queue: vec![first], pages, redirects, left_out, start }
    }

    /// The visits of the next depth. None once the crawl is over.
    pub fn next_wave(&mut self) -> Option<Vec<Visit>> {
        let mut wave = std::mem::take(&mut self.queue);
        wave.retain(|visit| !self.pages.contains_key(&visit.path));
        let (room, why) = match self.depth > self.limits.depth {
            true => (0, Reason::MaxDepth),
            false => (self.limits.pages - self.visits, Reason::MaxPages),
        };
        let beyond = wave.split_off(room.min(wave.len()));
        self.left_out.extend(beyond.into_iter().map(|visit| LeftOut { why, what: visit.path }));
        (self.depth, self.visits) = (self.depth + 1, self.visits + wave.len());
        Some(wave).filter(|wave| !wave.is_empty())
    }

    /// Takes what came of a visit. Those of a wave come in its order.
    pub fn note(&mut self, visit: &Visit, Sighting { page, leads, left_out }: Sighting) {
        self.left_out.extend(left_out);
        let Some(page) = page else { return };
        self.known.insert(page.path.clone());
        self.queue.extend(leads.into_iter().filter(|lead| self.known.insert(lead.path.clone())));
        if page.path == visit.path {
            self.pages.insert(page.path.clone(), page);
        } else {
            self.redirects.insert(visit.path.clone(), page.path.clone());
            self.pages.entry(page.path.clone()).or_insert(page);
        }
    }

    pub fn finish(mut self) -> Graph {
        // One address of a template may be avoided, and another opened.
        self.left_out.retain(|left| left.why == Reason::SameTemplate || !self.pages.contains_key(&left.what));
        let follow = |to: &mut String| self.redirects.get(to).into_iter().for_each(|end| to.clone_from(end));
        let mut pages: Vec<Page> = self.pages.into_values().collect();
        for page in &mut pages {
            page.links.iter_mut().for_each(|link| follow(&mut link.to));
            page.buttons.iter_mut().filter_map(|button| button.to.as_mut()).for_each(follow);
            page.links.sort();
            page.buttons.sort();
        }
        let mut start = template_of(&self.start);
        follow(&mut start);
        let origin = self.start.origin().ascii_serialization();
        Graph { version: VERSION, origin, start, login: None, pages, left_out: self.left_out }
    }
}
