//! URLs and the paths of files, where they stand in a rule's slot.

use crate::{
    bare::Room,
    names::{single, words},
    pattern::{Span, read},
};

pub fn url(tokens: Span) -> Option<String> {
    const DOMAINS: &str = "com org net io dev app test local localhost example edu co gov info internal shop \
        store uk de fr nl eu ca au jp";
    let written = single(tokens)?;
    let url = written.strip_prefix(['<', '(']).and_then(|rest| rest.strip_suffix(['>', ')'])).unwrap_or(&written);
    let host = url.split(['/', '?', '#']).next().unwrap_or_default();
    let is_url = ["/", "http://", "https://", "file://", "www.", "{{var."].iter().any(|start| url.starts_with(start))
        || host == "localhost"
        || host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
        || host
            .rsplit_once('.')
            .is_some_and(|(name, domain)| !name.contains('@') && DOMAINS.split(' ').any(|known| known == domain));
    is_url.then(|| url.to_owned())
}

/// A URL, perhaps with a noun: `the /items page`.
pub fn page(tokens: Span) -> Option<String> {
    read(
        tokens,
        "the? url|page|page_at|path|address|site|site_at|app_at|link|route|website|web_page|webpage|\
        following_url|following_page? :? $ page|url|route|path?",
        |slots| url(slots[0]),
    )
    .or_else(|| {
        read(tokens, "the? $ page|screen|form|dashboard? at|on|,|:|located_at|which_is_at|at_url $", |slots| {
            words(slots[0], Room::Absent).filter(|_| tokens[0].is("the")).and(url(slots[1]))
        })
    })
    .or_else(|| read(tokens, "the? $ page $", |slots| words(slots[0], Room::Absent).and(url(slots[1]))))
}

pub fn file(tokens: Span) -> Option<String> {
    let has_extension = |path: &String| {
        path.rsplit_once('.').is_some_and(|(_, end)| !end.is_empty() && end.chars().all(char::is_alphanumeric))
    };
    read(
        tokens,
        "the|a|my|your|our|this? cv|resume|logo|csv|scan|receipt|invoice|report|archive|local_file|\
         test_file|file|files|image|photo|picture|document|pdf|spreadsheet|video|attachment|image_file|csv_file|\
         pdf_file? named|called|at|from|:? $ file?",
        |slots| single(slots[0]).filter(has_extension),
    )
}
