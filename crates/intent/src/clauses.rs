//! Cuts a text into clauses. A comma or an "and" may lie inside a clause or between two, so the longest stretch that
//! has a meaning is taken first.

use crate::{
    Act, Claim, Clause, MAX_CLAUSES, Wait,
    framing::{self, SUBJECTS, core},
    grammar, joints, locations, login, names,
    pattern::{Span, after, fits},
    pronouns, shown, tense,
    tokens::{Kind, Token, tokens},
    waits,
};

/// No rule takes more, and matching a long stretch in every way is slow.
pub const MAX_TOKENS: usize = 48;
const CONDITIONS: &str = "if unless while until once whenever otherwise else repeat for before after don't do \
    never without maybe either optionally";

/// The last of Given, When and Then, which says whether "I am on /items" is something to do or to check.
#[derive(Clone, Copy, PartialEq)]
enum Mood {
    None,
    Given,
    When,
    Then,
}

/// What a stretch of tokens means.
enum Reading {
    Acts(Vec<Act>),
    /// One for each branch.
    Logins(Vec<Act>),
}

struct Piece<'a> {
    tokens: Span<'a>,
    reading: Option<Reading>,
}

struct Reader<'a> {
    mood: Mood,
    /// The verb of the clause before, in this sentence.
    verb: Span<'a>,
    pieces: Vec<Piece<'a>>,
}

impl<'a> Reader<'a> {
    /// Also takes what says at the start of a sentence where or after what the rest happens.
    fn opening(&self, tokens: Span) -> Option<Reading> {
        if let Some(url) = after(tokens, "on|at|from|starting_at|starting_on|starting_from").and_then(locations::page) {
            return Some(Reading::Acts(vec![Act::Go { url }]));
        }
        if let Some(rest) =
            after(tokens, "logged_in|signed_in|being_logged_in|while_logged_in|while_signed_in|once_logged_in")
        {
            return login::users(rest).map(Reading::Logins);
        }
        let rest = after(tokens, "after|once|having|upon").or((self.mood == Mood::Given).then_some(tokens))?;
        let rest = after(rest, "you|i|we|you've|i've|we've|you_have|i_have|we_have|the_user_has|you're|you_are")
            .unwrap_or(rest);
        let order = tense::as_order(rest);
        grammar::is_led_by_verb(&order).then(|| self.reading(&order))?
    }

    fn reading(&self, tokens: Span) -> Option<Reading> {
        if let Some(rest) = after(
            tokens,
            "try|follow_up_by|continue_by|proceed_by|finish_up_by|wrap_up_by|kick_off_by|conclude_by|start_with|\
            begin_with|end_off_with|wrap_up_with|finish_off_with|finish_up_with|start_by|begin_by|start_off_by|\
            finish_by|end_by|finish_off_by|finish_with|end_with|followed_by",
        ) {
            return self.reading(&tense::as_order(rest));
        }
        // Before a check, a lone "after" can only be "after that".
        if let Some(rest) =
            after(tokens, "after").filter(|rest| after(rest, "verify|expect|assert|make_sure|ensure").is_some())
        {
            return self.reading(rest);
        }
        if self.mood == Mood::Given
            && let Some(rest) = after(tokens, "i_am|i'm|we_are|the_user_is|user_is|a_user_is")
        {
            let page = after(rest, "on|at").and_then(locations::page).map(|url| Reading::Acts(vec![Act::Go { url }]));
            return page.or_else(|| login::users(after(rest, "logged_in|signed_in")?).map(Reading::Logins));
        }
        let order = &framing::order(tokens)[..];
        if let Some(logins) = login::logins(order).or_else(|| login::users(tokens)) {
            return Some(Reading::Logins(logins));
        }
        let is_order = grammar::is_led_by_verb(order);
        let acts = grammar::acts(if is_order { order } else { tokens })
            .or_else(|| (is_order && after(tokens, SUBJECTS).is_some()).then(|| grammar::acts(tokens))?)
            .or_else(|| after(order, "to").filter(|rest| grammar::is_led_by_verb(rest)).and_then(grammar::acts))
            .or_else(|| self.pieces.is_empty().then(|| grammar::on_page(tokens))?)
            .or_else(|| pronouns::act(order, self.last_acts()).map(|act| vec![act]))?;
        // 'When "Saved" shows' is a condition.
        let is_condition = self.mood == Mood::When
            && !is_order
            && matches!(acts[..], [Act::Verify(_), ..])
            && !after(tokens, SUBJECTS).is_some_and(|rest| fits(rest, "should $"));
        (!is_condition).then_some(Reading::Acts(acts))
    }

    /// `joint` is what stands before the tokens in their sentence.
    fn meaning(&self, tokens: Span, joint: Option<&Token>, opens: bool) -> Option<Reading> {
        // In "verify Lamp and Desk are gone", what is said of Desk may be said of Lamp too.
        let may_share = joint.is_some()
            && self.ends_in_text()
            && !tokens.iter().any(Token::is_quoted)
            && !grammar::is_led_by_verb(tokens)
            && after(tokens, SUBJECTS).is_none();
        let is_condition = tokens.first().is_some_and(|first| first.is(CONDITIONS) && !first.is("after once for"));
        if may_share || (is_condition && after(tokens, "do_a|do_click").is_none()) {
            return None;
        }
        let Some(own) = opens.then(|| self.opening(tokens)).flatten().or_else(|| self.reading(tokens)) else {
            return self.carried(tokens, joint);
        };
        // In "click Edit, then Submit", that may be a button as well.
        let may_be_name = self.has_clicked() && matches!(tokens, [only] if only.is_capitalized());
        (!may_be_name).then_some(own)
    }

    fn last_acts(&self) -> &[Act] {
        match self.pieces.last() {
            Some(Piece { reading: Some(Reading::Acts(acts)), .. }) => acts,
            _ => &[],
        }
    }

    /// Whether the last clause ends with a text to look for, and says nothing of it.
    fn ends_in_text(&self) -> bool {
        let Some(Piece { tokens: [.., last], reading: Some(Reading::Acts(acts)) }) = self.pieces.last() else {
            return false;
        };
        matches!(acts.last(), Some(Act::Verify(Claim::Text { text, .. }) | Act::Wait(Wait::Text(text))) if text.ends_with(&last.text))
    }

    fn has_clicked(&self) -> bool {
        self.verb.first().is_some_and(|verb| verb.is("click clicks tap taps"))
    }

    /// Reads tokens with the verb of the clause before, if they start as its object would.
    fn carried(&self, tokens: Span, joint: Option<&Token>) -> Option<Reading> {
        let first = tokens.first().filter(|_| !self.verb.is_empty())?;
        if self.has_clicked() && first.text == "on" {
            let acts = grammar::acts(&[&self.verb[..1], tokens].concat());
            return acts.filter(|_| self.verb.len() > 1 && locations::page(&tokens[1..]).is_none()).map(Reading::Acts);
        }
        let links = |token: &Token| token.is("with to into in from for as : =");
        let is_pair = (first.is_capitalized() || names::is_literal(&tokens[..1]))
            && tokens.iter().any(links)
            && !self.has_clicked();
        // "Save and Close" may be one name.
        let is_name = first.is_capitalized()
            && tokens.len() <= 3
            && self.has_clicked()
            && joint.is_none_or(|joint| joint.kind == Kind::Comma);
        let has_value =
            (is_pair || is_name || (tokens.get(1).is_some_and(links) && tokens.iter().any(Token::is_quoted)))
                && !grammar::is_led_by_verb(tokens);
        let is_marked = first.is_quoted()
            || (first.is("the") && names::with_role(tokens).is_some())
            || (first.is("the") && tokens.iter().any(Token::is_quoted));
        let is_key = self.verb[0].is("press hit") && crate::keys::key(tokens).is_some();
        let acts = (is_marked || has_value || is_key).then(|| grammar::acts(&[self.verb, tokens].concat()))??;
        // After `check "Lamp" is visible`, a lone "Desk" is no checkbox.
        let was_check = matches!(self.last_acts(), [Act::Verify(_), ..]);
        let is_lone = names::quoted(tokens).is_some() || names::with_role(tokens).is_some();
        (!(was_check && is_lone)).then_some(Reading::Acts(acts))
    }

    /// Takes the clauses of a stretch that holds no "then" and no full stop.
    fn stretch(&mut self, all: Span<'a>, opens_sentence: bool) {
        let is_cut = |at: usize| {
            all[at].joins() || (all[at].is(":") && all[0].is("as") && grammar::is_led_by_verb(&all[at + 1..]))
        };
        let (mut start, earlier) = (0, self.pieces.len());
        while start < all.len() && self.pieces.len() <= MAX_CLAUSES {
            if is_cut(start) {
                start += 1;
                continue;
            }
            let opens = opens_sentence && start == 0;
            let joint = all[start.saturating_sub(2)..start].iter().find(|token| token.joins());
            self.mood = mood_of(&all[start]).unwrap_or(self.mood);
            let mut ends =
                (start + 1..=all.len()).filter(|end| *end == all.len() || (is_cut(*end) && !all[end - 1].joins()));
            let near: Vec<usize> = ends.clone().take_while(|end| end - start <= MAX_TOKENS).collect();
            let found = near.into_iter().rev().find_map(|end| {
                let tokens = core(&all[start..end], opens);
                // In "click Next, once it shows", the wait belongs to the clause before.
                let is_next = start == 0 || all[start - 1].is("and");
                let awaited = || (is_next && end < all.len()).then(|| waits::precondition(tokens))?.map(Reading::Acts);
                let may_open = opens || (is_next && after(tokens, "after").is_some());
                Some((end, self.meaning(tokens, joint, may_open).or_else(awaited)?))
            });
            let (end, reading) = match found {
                Some((end, reading)) => (end, Some(reading)),
                // A condition governs all that follows it.
                None if all[start].is("when")
                    || core(&all[start..], opens).first().is_some_and(|first| first.is(CONDITIONS)) =>
                {
                    (all.len(), None)
                }
                None => (ends.find(|end| !core(&all[start..*end], opens).is_empty()).unwrap_or(all.len()), None),
            };
            let order = core(&all[start..end], opens);
            let order = after(order, SUBJECTS).unwrap_or(order);
            let is_order = grammar::is_led_by_verb(order);
            if is_order || reading.is_none() {
                self.verb = after(order, grammar::CARRIED)
                    .filter(|_| reading.is_some())
                    .map_or(&[], |rest| &order[..order.len() - rest.len()]);
            }
            // Words that are no order of their own may qualify the clause before them, which is then in doubt too.
            let mut from = start;
            if reading.is_none() && !is_order && self.pieces.len() > earlier {
                let before = self.pieces.pop().map(|piece| piece.tokens[0].range.start);
                from = all.iter().position(|token| Some(token.range.start) == before).unwrap_or(start);
            }
            let last = all[from..end].iter().rposition(|token| !token.joins()).unwrap_or_default();
            self.pieces.push(Piece { tokens: &all[from..=from + last], reading });
            start = end;
        }
    }

    fn sentence(&mut self, tokens: Span<'a>) {
        self.verb = &[];
        if !self.pieces.is_empty()
            && fits(tokens, "thanks|thank_you|thanks!|thank_you!|that's_it|that's_all|cheers|many_thanks")
        {
            return;
        }
        let is_conditional = core(tokens, true).first().is_some_and(|first| first.is("if unless"));
        let thens: Vec<_> = (0..tokens.len())
            .filter(|at| tokens[*at].is("then") && !framing::is_inner_then(tokens, *at))
            .map(|at| &tokens[at].range)
            .collect();
        let is_then = |token: &Token| thens.contains(&&token.range) && !is_conditional;
        for (index, stretch) in tokens.split(is_then).enumerate() {
            if index > 0 {
                self.mood = Mood::Then;
            }
            // In one line of Given, When and Then, "when" starts a clause.
            let when = stretch.iter().position(|token| token.is("when")).filter(|_| tokens[0].is("given"));
            let (given, rest) = stretch.split_at(when.unwrap_or(stretch.len()));
            self.stretch(given, index == 0);
            self.stretch(rest, true);
        }
    }
}

fn mood_of(token: &Token) -> Option<Mood> {
    [("given", Mood::Given), ("when", Mood::When)].into_iter().find(|(word, _)| token.is(word)).map(|(_, mood)| mood)
}

/// The clauses in the order in which they run. Each is alone, or one of the alternatives that make branches.
pub fn parts(source: &str) -> Vec<Vec<Clause>> {
    let all = joints::plain(tokens(source));
    let all = &all[..all.iter().rposition(|token| token.kind != Kind::Stop).map_or(0, |last| last + 1)];
    let (steps, closing) = all.split_at(login::closing_alternatives(all).unwrap_or(all.len()));
    let mut reader = Reader { mood: Mood::None, verb: &[], pieces: Vec::new() };
    reader.sentence(closing);
    steps.split(|token| token.kind == Kind::Stop).for_each(|sentence| reader.sentence(sentence));

    let is_doubted = |piece: &&Piece| piece.reading.is_none() && shown::may_hold_password(piece.tokens);
    let private_lines: Vec<_> = reader.pieces.iter().filter(is_doubted).map(|piece| piece.tokens[0].line).collect();
    let (mut parts, mut was_private) = (Vec::new(), false);
    for Piece { tokens, reading } in reader.pieces {
        let clause = |text: &str, act| Clause { text: text.to_owned(), line: tokens[0].line, act };
        let each = |acts: Vec<Act>| {
            let text = shown::understood(source, tokens, &acts);
            acts.into_iter().map(|act| clause(&text, Some(act))).collect::<Vec<_>>()
        };
        // A full stop or a line break may have cut a password off from its label.
        let is_private = private_lines.contains(&tokens[0].line) || (was_private && !grammar::is_led_by_verb(tokens));
        was_private = is_private && reading.is_none();
        match reading {
            Some(Reading::Acts(acts)) => parts.extend(each(acts).into_iter().map(|clause| vec![clause])),
            Some(Reading::Logins(logins)) => parts.push(each(logins)),
            None => parts.push(vec![clause(&shown::not_understood(source, tokens, is_private), None)]),
        }
    }
    parts
}
