//! Which addresses are one page with different records in it.

use std::collections::{BTreeMap, BTreeSet};
use url::Url;

/// So many links on one page that differ in the same one segment name records, though by words.
const MANY_SLUGS: usize = 30;

/// A hash router's part of an address.
fn route_of(url: &Url) -> Option<&str> {
    url.fragment().filter(|fragment| fragment.starts_with('/') || fragment.starts_with("!/"))
}

/// What follows the origin, less a mere anchor.
pub fn address_of(url: &Url) -> String {
    let query = url.query().map_or(String::new(), |query| format!("?{query}"));
    format!("{}{query}{}", url.path(), route_of(url).map_or(String::new(), |route| format!("#{route}")))
}

/// The path and the hash route, with `*` for each id and no query.
pub fn template_of(url: &Url) -> String {
    let general = |path: &str| {
        let segment = |segment: &str| match heal::without_record_ids(segment) {
            // What follows an id is its record's title.
            masked if masked.starts_with("*-") => "*".to_owned(),
            masked => masked,
        };
        path.split(['?', ';']).next().unwrap_or_default().split('/').map(segment).collect::<Vec<_>>().join("/")
    };
    let route = route_of(url).map(general).filter(|route| !matches!(route.as_str(), "/" | "!/"));
    format!("{}{}", general(url.path()), route.map_or(String::new(), |route| format!("#{route}")))
}

/// Whether `path` is `template` with something for each segment that is `*`.
pub fn fits(template: &str, path: &str) -> bool {
    template.split('/').count() == path.split('/').count()
        && template.split('/').zip(path.split('/')).all(|(own, other)| own == other || own == "*" && !other.is_empty())
}

/// The templates whose ids are words, as long lists have shown them.
#[derive(Default)]
pub struct Templates(BTreeSet<String>);

impl Templates {
    /// From the links of one page.
    pub fn among<'a>(urls: impl Iterator<Item = &'a Url>) -> Self {
        let mut counts = BTreeMap::<String, usize>::new();
        for path in urls.map(template_of).collect::<BTreeSet<_>>() {
            let segments: Vec<&str> = path.split('/').collect();
            // The first segment names a site's sections.
            for at in (2..segments.len()).filter(|at| !segments[*at].is_empty()) {
                *counts.entry([&segments[..at], &["*"], &segments[at + 1..]].concat().join("/")).or_default() += 1;
            }
        }
        Self(counts.into_iter().filter(|(_, count)| *count >= MANY_SLUGS).map(|(template, _)| template).collect())
    }

    pub fn of(&self, url: &Url) -> String {
        let path = template_of(url);
        let is_a_form = path.split('/').any(|segment| ["new", "add", "create"].contains(&segment));
        self.0.iter().find(|template| !is_a_form && fits(template, &path)).cloned().unwrap_or(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(address: &str) -> Url {
        Url::parse(&format!("http://app.test{address}")).unwrap()
    }

    #[test]
    fn ids_queries_and_anchors_do_not_tell_pages_apart() {
        for (address, template) in [
            ("/items/12/edit?tab=2#top", "/items/*/edit"),
            ("/items/3f2b8c1e-9d4a-4c6b-8e1f-0a1b2c3d4e5f", "/items/*"),
            ("/posts/12-a-lamp", "/posts/*"),
            ("/#/users/7?sort=name", "/#/users/*"),
            ("/#/", "/"),
            ("/api/v2/oauth2;jsessionid=abc", "/api/v2/oauth2"),
        ] {
            assert_eq!(template_of(&url(address)), template);
        }
    }

    #[test]
    fn words_are_ids_only_in_a_long_list() {
        let slugs: Vec<_> = ('a'..='z').flat_map(|c| [url(&format!("/p/red-{c}")), url(&format!("/p/{c}"))]).collect();
        assert_eq!(Templates::among(slugs.iter()).of(&slugs[0]), "/p/*");
        assert_eq!(Templates::among(slugs.iter()).of(&url("/p/new")), "/p/new");
        assert_eq!(Templates::among(slugs[..8].iter()).of(&slugs[0]), "/p/red-a");
    }
}
