//! The utility tools, against servers and folders of the tests' own.

#![allow(clippy::unwrap_used)]

mod assertions;
mod data;
mod http;
mod past_runs;
mod server;
mod waits;

use serde_json::Value;
use trial::Trial;

fn trial() -> Trial {
    Trial::new(barrhawk_utility::register)
}

/// What `save_as` would keep: whole and unmasked.
async fn kept(trial: &mut Trial, tool: &str, args: Value) -> Value {
    trial.cx.begin(tool::Origin::Mission, false, None);
    let ended = trial.toolbox.call(tool, args.as_object().unwrap().clone(), &mut trial.cx).await;
    ended.result.unwrap();
    ended.data.unwrap()
}

fn at_once<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases: 64, rng_seed, failure_persistence: None, ..Default::default() }
}

#[test]
fn each_tool_has_its_own_description_and_typed_arguments() {
    let trial = trial();
    assert_eq!(trial.toolbox.specs().count(), 23);
    for spec in trial.toolbox.specs() {
        assert!(!spec.description.is_empty() && spec.keywords.split(' ').count() >= 8, "{}", spec.name);
        assert!(spec.schema["properties"].as_object().unwrap().values().all(|property| !property["type"].is_null()));
        assert_eq!(spec.name.starts_with("assert_"), spec.effect == tool::Effect::Checks(tool::Leg::Value));
    }
}
