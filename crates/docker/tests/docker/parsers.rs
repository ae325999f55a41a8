use barrhawk_docker::parsers::{Frames, Ignore, Port, interpolate};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use std::collections::BTreeMap;

#[test]
fn variables_are_filled_in_as_compose_does() {
    let variables =
        BTreeMap::from([("A", "1"), ("EMPTY", "")].map(|(name, value)| (name.to_owned(), value.to_owned())));
    for (written, filled) in [
        ("$A ${A}x $$A 5$", Some("1 1x $A 5$")),
        ("${EMPTY:-d} ${EMPTY-d} ${B-d}", Some("d  d")),
        ("${B:-${C:-$A}} ${A:-$B}", Some("1 1")),
        ("${A:+y}${B:+n}${EMPTY:+n}${EMPTY+y}", Some("yy")),
        ("${EMPTY:?why}", None),
        ("$B", None),
        ("${A", None),
        ("${}", None),
    ] {
        assert_eq!(interpolate(written, &variables).ok().as_deref(), filled, "{written}");
    }
}

#[test]
fn ignore_patterns_start_at_the_top() {
    let ignore = Ignore::parse("# note\n/build/\n*.md\n!README.md\n**/tmp\nlog[0-9]?\n").unwrap();
    for path in ["build/a/b", "a.md", "tmp", "a/b/tmp/c", "log1x"] {
        assert!(ignore.excludes(path), "{path}");
    }
    for path in ["src/build", "docs/a.md", "README.md", "atmp", "logxx", "# note"] {
        assert!(!ignore.excludes(path), "{path}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn lines_come_out_whole_however_frames_and_chunks_cut_them(
        lines in vec((any::<bool>(), "\\PC{0,20}"), 0..20), frame in 1..30usize, chunk in 1..30usize,
    ) {
        let mut bytes = Vec::new();
        for (is_stderr, line) in &lines {
            for payload in format!("{line}\n").as_bytes().chunks(frame) {
                bytes.extend([1 + u8::from(*is_stderr), 0, 0, 0, 0, 0, 0, payload.len() as u8]);
                bytes.extend(payload);
            }
        }
        let (mut frames, mut read) = (Frames::new(true), Vec::new());
        bytes.chunks(chunk).for_each(|chunk| frames.feed(chunk, &mut |is_stderr, line| read.push((is_stderr, line))));
        prop_assert_eq!(read, lines);
    }

    #[test]
    fn a_port_without_an_address_is_on_loopback(host in 1..=u16::MAX, inner in 1..=u16::MAX) {
        let port = Port::parse(&format!("{host}:{inner}")).unwrap();
        prop_assert_eq!(port, Port { address: [127, 0, 0, 1].into(), host: Some(host), inner: format!("{inner}/tcp") });
    }

    #[test]
    fn escaped_text_stays_as_it_is_and_no_text_panics(text in "[$:{}?+*!/\\[\\]\\\\aé1 -]{0,24}") {
        prop_assert_eq!(&interpolate(&text.replace('$', "$$"), &BTreeMap::new()).unwrap(), &text);
        drop(interpolate(&text, &BTreeMap::new()));
        drop(Port::parse(&text));
        drop(Ignore::parse(&text).map(|ignore| ignore.excludes(&text)));
    }
}
