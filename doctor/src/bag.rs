//! The tool bag: which tools fit a task that is put in plain words.

use protocol::ToolSpec;
use rust_stemmers::{Algorithm, Stemmer};
use std::collections::HashSet;

const FILLER: &str = "a an and any are as at be been by can could did do does for from has have i if in into is it its just \
    let like me my need of on or our please s should so some t than that the their them then there these this those to \
    use via want was we were when whether which will with would you your";
/// What a word counts for in a name, a description, the keywords and the arguments.
const WEIGHTS: [f64; 4] = [1.0, 0.7, 0.7, 0.25];
const MAX_QUERY_WORDS: usize = 200;

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn stems(words: impl Iterator<Item = String>) -> HashSet<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    words
        .filter(|word| !FILLER.split(' ').any(|filler| filler == word))
        .map(|word| stemmer.stem(&word).into_owned())
        .collect()
}

fn fields_of(spec: &ToolSpec) -> [HashSet<String>; 4] {
    let properties = spec.schema["properties"].as_object().into_iter().flatten();
    let arguments: String =
        properties.map(|(name, about)| format!("{name} {} {} ", about["description"], about["enum"])).collect();
    [&spec.name, &spec.description, &spec.keywords, &arguments].map(|text| stems(words(text)))
}

/// The tools that share words with `query`, best first. A rare word counts for more, and so does one in a name.
pub fn rank<'a>(query: &str, catalog: &'a [ToolSpec]) -> Vec<&'a ToolSpec> {
    let fields: Vec<_> = catalog.iter().map(fields_of).collect();
    let written: Vec<String> = words(query).take(MAX_QUERY_WORDS).collect();
    // People write "log in" and "drop-down" for what a tool calls login and dropdown.
    let joined = written.windows(2).map(<[String]>::concat);
    let mut wanted = Vec::from_iter(stems(written.iter().cloned().chain(joined)));
    wanted.sort();
    let mut scores = vec![0.0; catalog.len()];
    for word in wanted {
        // The best place counts in full, and each other one for a quarter.
        let weight_in = |fields: &[HashSet<String>; 4]| {
            let found = fields.iter().zip(WEIGHTS).filter(|(words, _)| words.contains(&word));
            found.fold(0.0, |sum, (_, weight)| sum + if sum > 0.0 { weight / 4.0 } else { weight })
        };
        let weights: Vec<f64> = fields.iter().map(weight_in).collect();
        let rarity = (1.0 + catalog.len() as f64 / (0.5 + weights.iter().sum::<f64>())).ln();
        scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight * rarity);
    }
    let mut ranked: Vec<_> = catalog.iter().zip(scores).filter(|(_, score)| *score > 0.0).collect();
    ranked.sort_by(|(a, first), (b, second)| (b.name == query).cmp(&(a.name == query)).then(second.total_cmp(first)));
    ranked.into_iter().map(|(spec, _)| spec).collect()
}
