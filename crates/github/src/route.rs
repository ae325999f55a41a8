//! An endpoint with its query. Each value stays one segment or one parameter, whatever it holds.

use crate::repository::Repository;
use tool::{Result, ToolError};
use url::Url;

/// A [`Route`] under the repository, from its segments.
macro_rules! route {
    ($($segment:expr),*) => { $crate::route::Route::new(vec![$($segment.to_string()),*]) };
}
pub(crate) use route;

#[derive(Clone)]
pub struct Route {
    is_in_repository: bool,
    segments: Vec<String>,
    query: Vec<(&'static str, String)>,
    pub accept: &'static str,
}

impl Route {
    pub fn new(segments: Vec<String>) -> Self {
        Self { is_in_repository: true, segments, query: Vec::new(), accept: "application/vnd.github+json" }
    }

    /// The same segments, straight under the API's base.
    pub fn global(self) -> Self {
        Self { is_in_repository: false, ..self }
    }

    pub fn accepting(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    /// Adds the segments of a file's path.
    pub fn file(mut self, path: &str) -> Self {
        self.segments.extend(path.split('/').filter(|part| !matches!(*part, "" | ".")).map(str::to_owned));
        self
    }

    pub fn with(mut self, name: &'static str, value: Option<impl ToString>) -> Self {
        self.query.extend(value.map(|value| (name, value.to_string())));
        self
    }

    pub fn is_search(&self) -> bool {
        !self.is_in_repository && self.segments.first().is_some_and(|first| first == "search")
    }

    pub fn url(&self, base: &Url, repository: &Repository) -> Result<Url> {
        let prefix = ["repos", &repository.owner, &repository.name].into_iter().filter(|_| self.is_in_repository);
        let segments = prefix.chain(self.segments.iter().map(String::as_str));
        // A URL drops these or resolves them, and would then name another endpoint.
        let is_lost = |part: &&str| matches!(*part, "" | "." | "..") || part.contains(char::is_control);
        if let Some(part) = segments.clone().find(is_lost) {
            return Err(ToolError::invalid(format!(
                "{part:?} names nothing on GitHub. Give the name or path in full."
            )));
        }
        let mut url = base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        Ok(url)
    }
}
