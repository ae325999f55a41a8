//! Which column a key in a mission or a request means.

/// How well a key fits a column, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    OtherCase,
    OtherSeparators,
    Prefixed,
}

/// Whether `key` names `column` of `table`: in any letter case, with any separators, and with or without the table's
/// singular in front. `item_name`, `itemName` and `NAME` all name `items.name`.
pub fn names_column(key: &str, table: &str, column: &str) -> bool {
    fit(key, table, column).is_some()
}

pub fn fit(key: &str, table: &str, column: &str) -> Option<Fit> {
    if key == column {
        return Some(Fit::Exact);
    }
    if key.to_lowercase() == column.to_lowercase() {
        return Some(Fit::OtherCase);
    }
    let (key, column) = (plain(key), plain(column));
    if key.is_empty() || column.is_empty() {
        return None;
    }
    if key == column {
        return Some(Fit::OtherSeparators);
    }
    let prefix = key.strip_suffix(&column).or_else(|| column.strip_suffix(&key))?;
    is_singular_of(prefix, &plain(table.rsplit('.').next().unwrap_or(table))).then_some(Fit::Prefixed)
}

/// `name` in lower case, without separators.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether one of `words`, or its plural in `s`, is a word of `name`, be that in snake case or camel case.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let spaced: String = name.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c])).collect();
    let spellings = format!("{name} {spaced}").to_lowercase();
    let mut own = spellings.split(|c: char| !c.is_alphabetic());
    own.any(|word| words.contains(&word) || words.contains(&word.trim_end_matches('s')))
}

fn is_singular_of(word: &str, table: &str) -> bool {
    const ENDINGS: [(&str, &str); 10] = [
        ("", ""),
        ("", "s"),
        ("", "es"),
        ("y", "ies"),
        ("f", "ves"),
        ("fe", "ves"),
        ("z", "zzes"),
        ("man", "men"),
        ("person", "people"),
        ("child", "children"),
    ];
    ENDINGS.iter().any(|(one, many)| word.strip_suffix(one).is_some_and(|stem| table.strip_suffix(many) == Some(stem)))
}
