mod compose;
mod containers;
mod images;
mod inside;
mod listings;

use crate::launch::Pairs;
use serde_json::Value;
use std::collections::BTreeMap;

pub fn register(toolbox: &mut tool::Toolbox) {
    listings::register(toolbox);
    containers::register(toolbox);
    inside::register(toolbox);
    images::register(toolbox);
    compose::register(toolbox);
}

/// Names with their values, which may be written as numbers or booleans.
#[derive(Default, serde::Deserialize, schemars::JsonSchema)]
struct Variables(#[schemars(with = "BTreeMap<String, input::Scalar>")] BTreeMap<String, Value>);

impl Variables {
    fn pairs(self) -> Pairs {
        self.0.into_iter().filter_map(|(name, value)| Some((name, crate::compose::scalar(&value)?))).collect()
    }
}
