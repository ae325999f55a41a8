//! Logs and clone addresses. Nothing here makes a request.

use barrhawk_github::{excerpt::Excerpt, repository::Repository};
use proptest::{prelude::*, test_runner::RngSeed};
use url::Url;

#[test]
fn a_clone_address_counts_only_on_the_apis_own_site() {
    let cases = [
        ("https://api.github.test", "git@GitHub.test:acme/shop.git", true),
        ("https://api.github.test", "ssh://git@ssh.github.test:443/acme/shop", true),
        ("https://api.github.test", "https://x:y@github.test/acme/shop/", true),
        ("https://api.corp.test/api/v3", "https://api.corp.test/acme/shop.git", true),
        ("https://api.github.test", "https://github.test.evil.test/acme/shop", false),
        ("https://corp.test/api/v3", "git@github.test:acme/shop.git", false),
        ("https://api.github.test", "../acme/shop", false),
    ];
    for (api, address, counts) in cases {
        let found = Repository::at(address, &Url::parse(api).unwrap()).map(|repository| repository.to_string());
        assert_eq!(found.as_deref(), counts.then_some("acme/shop"), "{address}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_clone_address_gives_plain_names_or_none(rest in "[a-c./:@%?# é]{0,12}") {
        let api = Url::parse("https://api.github.test").unwrap();
        if let Some(Repository { owner, name }) = Repository::at(&format!("git@github.test:{rest}"), &api) {
            prop_assert!([owner, name].iter().all(|part| part != ".." && !part.contains(['/', '%', '?', '#'])));
        }
    }

    #[test]
    fn an_excerpt_ends_at_the_last_error_however_the_log_arrives(
        lines in prop::collection::vec("(##\\[error\\])?[aé日 ]{0,6}", 0..30), most in 1..8_usize, chunk in 1..40_usize,
    ) {
        let log: String = lines.iter().map(|line| format!("2026-01-02T03:04:05.1234567Z {line}\r\n")).collect();
        let mut excerpt = Excerpt::new(most, None, None);
        log.as_bytes().chunks(chunk).for_each(|chunk| excerpt.feed(chunk));
        let end = lines.iter().rposition(|line| line.starts_with("##")).map_or(lines.len(), |index| index + 1);
        let expected: Vec<_> = (1..).zip(lines).take(end).skip(end.saturating_sub(most)).collect();
        prop_assert_eq!(excerpt.finish().lines, expected);
    }

    #[test]
    fn any_bytes_give_short_lines(bytes in prop::collection::vec(any::<u8>(), 0..60), times in 1..200_usize) {
        let mut excerpt = Excerpt::new(5, None, None);
        excerpt.feed(&bytes.repeat(times));
        prop_assert!(excerpt.finish().lines.iter().all(|(_, line)| line.len() <= 6003));
    }
}
