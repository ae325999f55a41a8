#![allow(clippy::unwrap_used)]

use barrhawk_intent::{Act, MAX_BYTES, Passwords, parse};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

const KNOWN: [&str; 8] = [
    "go to /items",
    "click \"Add item\"",
    "type \"Lamp\" into Item name",
    "select Red from Colour",
    "press Enter",
    "wait for \"Saved\"",
    "verify \"Lamp\" is not visible",
    "take a screenshot",
];
const JOINTS: [&str; 8] = [", ", " and ", " then ", ", and then ", "\n", ". ", "; ", "\n- "];
const PIECES: &str = r#"(click|type|into|as|and|then|log in|password|the|verify|is|not|wait|press|1\.|\{\{|\}\}|[ ]|[ ]|[ ]|[ "'“”,.:;\n\\é+-]|\PC){0,24}"#;

fn acts(text: &str) -> Vec<Option<Act>> {
    parse(text).unwrap().remove(0).clauses.into_iter().map(|clause| clause.act).collect()
}

fn joined(parts: &[(&str, &str)]) -> String {
    parts.iter().flat_map(|(clause, joint)| [*clause, *joint]).take(parts.len() * 2 - 1).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_read_or_refused(text in PIECES) {
        for branch in parse(&text).unwrap_or_default() {
            prop_assert!(!branch.clauses.is_empty());
            for act in branch.clauses.iter().filter_map(|clause| clause.act.as_ref()) {
                prop_assert!(!act.steps(&mut Passwords::default()).is_empty());
            }
        }
    }

    #[test]
    fn joined_clauses_all_arrive_in_order(parts in prop::collection::vec((select(&KNOWN), select(&JOINTS)), 1..6)) {
        prop_assert_eq!(acts(&joined(&parts)), parts.iter().flat_map(|(clause, _)| acts(clause)).collect::<Vec<_>>());
    }

    #[test]
    fn an_unknown_clause_is_named_wherever_it_stands(mut parts in prop::collection::vec((select(&KNOWN), select(&JOINTS)), 1..5), at in 0..5usize) {
        let at = at % parts.len();
        parts[at].0 = "juggle the plates";
        let clauses = parse(&joined(&parts)).unwrap().remove(0).clauses;
        prop_assert!(clauses.iter().any(|clause| clause.act.is_none() && clause.text.contains("juggle the plates")));
    }

    #[test]
    fn quoted_text_arrives_whole(text in r#"(, | and | then |click |\. |[a-z'é>{}; ]){0,12}"#, quotes in select(&[('"', '"'), ('“', '”'), ('`', '`')])) {
        let acts = acts(&format!("type {}{text}{} into Notes, then press Enter", quotes.0, quotes.1));
        prop_assert!(matches!(&acts[..], [Some(Act::Type { text: typed, .. }), Some(_)] if *typed == text), "{acts:?}");
    }
}

#[test]
fn what_is_empty_or_too_long_is_refused() {
    for text in
        [String::new(), " ,\n. ".to_owned(), "a".repeat(MAX_BYTES + 1), "press Tab\n".repeat(201), "a, ".repeat(6000)]
    {
        assert!(parse(&text).is_err());
    }
}
