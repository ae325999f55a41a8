//! From text to words, quotations and the marks between clauses.

use std::ops::Range;

const QUOTES: [(char, &str); 8] =
    [('"', "\"”"), ('“', "”\""), ('„', "“”"), ('\'', "'’"), ('‘', "’'"), ('`', "`"), ('«', "»"), ('”', "”")];

const ABBREVIATIONS: [&str; 8] = ["Dr.", "Mr.", "Mrs.", "Ms.", "Mx.", "Prof.", "St.", "Mt."];
/// These may end a sentence too, so their full stop is theirs only before lower case.
const SUFFIXES: [&str; 6] = ["Inc.", "Ltd.", "Co.", "Corp.", "Jr.", "Sr."];
/// How words of the grammar are written in haste.
const SPELLINGS: &[(&str, &str)] = &[
    ("n", "and"),
    ("dont", "don't"),
    ("doesnt", "doesn't"),
    ("isnt", "isn't"),
    ("arent", "aren't"),
    ("shouldnt", "shouldn't"),
    ("cant", "can't"),
    ("wont", "won't"),
    ("theres", "there's"),
    ("im", "i'm"),
    ("w/", "with"),
    ("thru", "through"),
    ("'til", "until"),
    ("clik", "click"),
    ("clcik", "click"),
    ("cilck", "click"),
    ("verfiy", "verify"),
    ("visable", "visible"),
    ("teh", "the"),
    ("chk", "check"),
    ("pg", "page"),
    ("shld", "should"),
];

/// Words of the grammar that end a sentence, so that a "!" after them is no part of a text.
const EXCLAIMED: [&str; 7] = ["visible", "shown", "displayed", "appears", "button", "screenshot", "please"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Quoted,
    /// A quotation that is never closed, up to the end of its line.
    Unclosed,
    Comma,
    /// The end of a sentence or a line.
    Stop,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Without its quotes.
    pub text: String,
    /// In lower case and with straight apostrophes. Empty for a quotation, which is never a word of the grammar.
    pub word: String,
    pub range: Range<usize>,
    pub line: usize,
    /// It is in capitals as the words around it are, so that they set nothing apart.
    is_shouted: bool,
}

impl Token {
    /// Whether it is one of `words`, which spaces separate.
    pub fn is(&self, words: &str) -> bool {
        words.split(' ').any(|word| word == self.word)
    }

    pub fn is_quoted(&self) -> bool {
        self.kind == Kind::Quoted
    }

    /// A capital sets a name apart from the same word of the grammar, as in "click On hold".
    pub fn is_capitalized(&self) -> bool {
        self.kind == Kind::Word && !self.is_shouted && self.text.starts_with(char::is_uppercase)
    }

    /// The comma that was left out before it.
    pub fn comma_before(&self) -> Self {
        let range = self.range.start..self.range.start;
        Self { kind: Kind::Comma, text: ",".to_owned(), word: ",".to_owned(), range, ..*self }
    }

    /// A quotation of `text` in its place.
    pub fn as_quoted(&self, text: String) -> Self {
        Self { kind: Kind::Quoted, text, word: String::new(), range: self.range.clone(), ..*self }
    }

    pub fn joins(&self) -> bool {
        self.kind == Kind::Comma || self.is("and &")
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut start, mut has_scenario) = (Vec::new(), 0, false);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let lower = line.trim().to_lowercase();
        // A second scenario would need a session of its own, so its title is left in, to be refused.
        let is_title = (lower.starts_with("scenario:") && !std::mem::replace(&mut has_scenario, true))
            || lower.starts_with("feature:")
            || lower == "steps:";
        if !(is_title && tokens.is_empty() && lower != text.trim().to_lowercase()) {
            let first = tokens.len();
            read_line(line, start, index + 1, &mut tokens);
            mark_shouting(&mut tokens[first..]);
        }
        start += line.len();
    }
    tokens
}

/// Some write a whole line in capitals, and some only the words of the grammar.
fn mark_shouting(line: &mut [Token]) {
    let is_upper = |token: &Token| !token.text.contains(char::is_lowercase);
    let prose = || line.iter().filter(|token| token.kind == Kind::Word && token.text.chars().all(char::is_alphabetic));
    let starts_so = prose().find(|token| token.text.len() > 1).is_some_and(is_upper);
    let is_all = prose().all(is_upper);
    for token in line {
        let is_keyword = is_upper(token) && token.is("on the and for button link field checkbox dropdown");
        token.is_shouted = starts_so && (is_all || is_keyword);
    }
}

fn read_line(line: &str, offset: usize, number: usize, tokens: &mut Vec<Token>) {
    let mut push = |kind, text: &str, range: Range<usize>| {
        let word = if matches!(kind, Kind::Word | Kind::Comma) {
            let word = text.to_lowercase().replace('’', "'");
            SPELLINGS.iter().find(|(written, _)| *written == text).map_or(word, |(_, usual)| (*usual).to_owned())
        } else {
            String::new()
        };
        tokens.push(Token {
            kind,
            text: text.to_owned(),
            word,
            range: offset + range.start..offset + range.end,
            line: number,
            is_shouted: false,
        });
    };
    let is_request = ["can ", "could ", "would ", "will "].iter().any(|start| line.to_lowercase().starts_with(start));
    let line = if is_request { line.trim_end().trim_end_matches('?') } else { line };
    let (mut at, mut item, mut is_first) = (label_length(line), None, true);
    while let Some(skipped) = line[at..].find(|c: char| !c.is_whitespace()) {
        at += skipped;
        let rest = &line[at..];
        let opens_line = std::mem::take(&mut is_first);
        if let Some((kind, text, length)) = quotation(rest) {
            push(kind, &text, at..at + length);
            at += length;
            continue;
        }
        let raw = word_at(rest);
        let has_more = !rest[raw.len()..].trim().is_empty();
        let number = item_number(raw).filter(|number| has_more && (opens_line || item == Some(number - 1)));
        let is_letter = opens_line && matches!(raw.as_bytes(), [b'a'..=b'z', b')' | b'.']);
        let is_bullet = is_letter
            || (opens_line
                && [
                    "-", "*", "•", "–", "+", "—", "·", "◦", "▪", "☐", "--", "ii.", "iii.", "iv.", "(a)", "(b)", "(c)",
                    "(d)",
                ]
                .contains(&raw));
        if number.is_some() || is_bullet || ["->", "→", "=>", "-->", ">", "|", "&&"].contains(&raw) {
            item = number.or(item);
            push(Kind::Stop, raw, at..at + raw.len());
        } else {
            let goes_on = rest[raw.len()..].trim_start().starts_with(char::is_lowercase);
            let word = if raw.ends_with("...")
                || (goes_on && SUFFIXES.contains(&raw))
                || (has_more && ABBREVIATIONS.contains(&raw))
            {
                raw
            } else {
                raw.trim_end_matches([',', ';', '.', ':'])
            };
            let word = word.strip_suffix('!').filter(|stem| EXCLAIMED.contains(stem)).unwrap_or(word);
            match word {
                "" => {}
                "!" | "?" => push(Kind::Stop, word, at..at + 1),
                _ => push(Kind::Word, word, at..at + word.len()),
            }
            for (index, mark) in raw.match_indices([',', ';', '.', ':']).filter(|(index, _)| *index >= word.len()) {
                let kind = match mark {
                    "," => Kind::Comma,
                    ":" => Kind::Word,
                    _ => Kind::Stop,
                };
                push(kind, mark, at + index..at + index + 1);
            }
        }
        at += raw.len();
    }
    if !is_first {
        push(Kind::Stop, "", line.len()..line.len());
    }
}

/// Of a `Step 1:`, `1 -` or `1.` with no space after it, at the start of a line.
fn label_length(line: &str) -> usize {
    let start = line.trim_start();
    let named = ["Step ", "step ", "STEP "].iter().find_map(|word| start.strip_prefix(word));
    let named = named.or_else(|| start.strip_prefix(['#', '[']));
    let digits = named.unwrap_or(start);
    let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match after.trim_start().strip_prefix(['-', '–', '—']) {
        Some(rest) => Some(rest).filter(|rest| !rest.trim_start().starts_with(|c: char| c.is_ascii_digit())),
        None => after
            .strip_prefix(['.', ')', ':', ']', ','])
            .or_else(|| after.strip_prefix(' ').filter(|_| named.is_some()))
            .filter(|rest| named.is_some() || rest.starts_with(char::is_alphabetic)),
    };
    rest.filter(|_| after.len() < digits.len()).map_or(0, |rest| line.len() - rest.len())
}

/// Up to the next space outside a `{{placeholder}}`, or to a quotation that follows `=`, `:` or `,` directly.
fn word_at(text: &str) -> &str {
    let is_end = |&(at, c): &(usize, char)| {
        let before = &text[..at];
        if before == "," || (before.ends_with(',') && ["then ", "and "].iter().any(|word| text[at..].starts_with(word)))
        {
            return true;
        }
        (c.is_whitespace() && !(before.rfind("{{") > before.rfind("}}") && text[at..].contains("}}")))
            || ("\"“".contains(c) && before.ends_with([':', ',', '=']))
    };
    &text[..text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)]
}

/// Of `1.`, `2)`, `3:` or `(4)`.
fn item_number(word: &str) -> Option<i32> {
    word.trim_start_matches('(').strip_suffix(['.', ')', ':']).filter(|digits| digits.len() < 4)?.parse().ok()
}

/// A quote closes only at the end of a word, so that the apostrophe in `'Don't save'` is text.
fn quotation(text: &str) -> Option<(Kind, String, usize)> {
    let mut chars = text.char_indices().peekable();
    let (_, opener) = chars.next()?;
    let (_, closers) = QUOTES.iter().find(|(quote, _)| *quote == opener)?;
    // A quote of the other shape closes only where its own partner is missing.
    let closer = closers.chars().find(|closer| text[opener.len_utf8()..].contains(*closer));
    let mut inner = String::new();
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map(|(_, next)| *next);
        if c == '\\' && next.is_some() && next == closer {
            inner.extend(chars.next().map(|(_, quote)| quote));
        } else if Some(c) == closer && next.is_none_or(|next| next.is_whitespace() || ",;.:!?)".contains(next)) {
            return Some((Kind::Quoted, inner, at + c.len_utf8()));
        } else {
            inner.push(c);
        }
    }
    Some((Kind::Unclosed, inner, text.trim_end().len()))
}
