//! "Log in as", and the alternatives that make branches.

use crate::{
    Act, Password,
    clauses::MAX_TOKENS,
    pattern::{Span, after, read},
    tokens::{Kind, Token},
};

pub const VERBS: &str = "log_in|login|log_on|logon|log-in|sign_in|signin|sign_on|sign-in|authenticate|log_back_in|\
    sign_back_in|log_into|sign_into|log_me_in|log_in_to|sign_in_to|login_to|get_logged_in|get_signed_in|\
    log_the_user_in|\
    sign_me_in|log_yourself_in";
const NO_USERS: &str = "a an the user someone somebody anyone me myself usual before each every another other \
    both and or with as password credentials him her them it valid invalid again different";

fn token<'a>(tokens: Span<'a>) -> Option<&'a Token> {
    tokens
        .first()
        .filter(|token| tokens.len() == 1 && matches!(token.kind, Kind::Word | Kind::Quoted) && !token.text.is_empty())
}

/// `admin/hunter2` is no user: it may hold a password.
fn user(tokens: Span) -> Option<String> {
    let is_name =
        |token: &&Token| token.is_quoted() || !(token.is(NO_USERS) || token.text.contains(['/', ':', '=', '"']));
    read(tokens, "the|a|an? user|username|user_name|email|account? :? $ user|account?", |slots| {
        let is_proper =
            |token: &Token| token.is_capitalized() && is_name(&token) && token.text.chars().all(char::is_alphabetic);
        match slots[0] {
            [given, family] if is_proper(given) && is_proper(family) => Some(format!("{} {}", given.text, family.text)),
            one => token(one).filter(is_name).map(|token| token.text.clone()),
        }
    })
}

/// A secret's value is not filled in again, so a placeholder has to be the whole password.
pub fn password(text: String) -> Option<Password> {
    let password = Password(text);
    (password.is_placeholder() || !["{{unique", "{{var.", "{{secret."].iter().any(|start| password.0.contains(start)))
        .then_some(password)
}

fn credentials(tokens: Span) -> Option<Act> {
    let both = |slots: &[Span], is_marked: bool| {
        let written = token(slots[1])
            .filter(|token| token.is_quoted() || (is_marked && !token.is(": = is")) || token.text.starts_with("{{"))?;
        Some(Act::LogIn { user: user(slots[0])?, password: Some(password(written.text.clone())?) })
    };
    // With no password, the secret's name comes from the user's letters.
    let has_secret = |user: &String| !user.contains("{{") && user.contains(|c: char| c.is_ascii_alphanumeric());
    user(tokens)
        .filter(has_secret)
        .map(|user| Act::LogIn { user, password: None })
        .or_else(|| {
            read(tokens, "$ ,? with|using|and|whose? the|his|her|their|a? password|pass|pw|pwd :|=|of|is? $", |slots| {
                both(slots, true)
            })
        })
        .or_else(|| read(tokens, "$ (password|(pw|(pass :? $ )", |slots| both(slots, true)))
        .or_else(|| {
            read(tokens, "$ (password|(pw|(pass :? $", |slots| {
                let written = token(slots[1])?.text.strip_suffix(')')?;
                Some(Act::LogIn { user: user(slots[0])?, password: Some(password(written.to_owned())?) })
            })
        })
        .or_else(|| read(tokens, "$ / $", |slots| both(slots, true)))
        .or_else(|| read(tokens, "$ with|using $", |slots| both(slots, false)))
}

/// "As admin and as guest", or one alone. Each further user needs its own "as", or a "both" or an "or", since "and
/// reload" names nobody.
pub fn users(tokens: Span) -> Option<Vec<Act>> {
    let tokens = after(tokens, "both|once|separately").unwrap_or(tokens);
    let rest = after(tokens, "as")?;
    let pair = |slots: &[Span]| Some(vec![credentials(slots[0])?, credentials(slots[1])?]);
    credentials(rest)
        .map(|one| vec![one])
        .or_else(|| read(rest, "both $ and $", pair))
        .or_else(|| read(rest, "either? $ or $", pair))
        .or_else(|| {
            let more = |slots: &[Span]| {
                let first = credentials(slots[0])?;
                Some([vec![first], users(slots[1])?].concat())
            };
            read(rest, "$ ,|and|or|,_and|,_or|and_also|and_again $", more)
        })
}

/// One login, or one for each branch.
pub fn logins(tokens: Span) -> Option<Vec<Act>> {
    verb_first(tokens).or_else(|| {
        // "Using password x, log in as bob" and "with username bob and password x, log in".
        read(tokens, &format!("using|with|as $ ,? {VERBS} as? $"), |s| credentials(&[s[1], s[0]].concat()))
            .or_else(|| read(tokens, &format!("using|with|as $ ,? {VERBS}"), |s| credentials(s[0])))
            .map(|one| vec![one])
    })
}

fn verb_first(tokens: Span) -> Option<Vec<Act>> {
    let rest = after(tokens, VERBS)?;
    let rest = after(rest, ":|,").unwrap_or(rest);
    let rest = after(
        rest,
        "to_the_app|to_the_site|the_app|the_site|again|to_the_application|the_application|\
        to_the_system|the_system|to_the_portal|to_the_website",
    )
    .unwrap_or(rest);
    let named = |rest| {
        credentials(rest).filter(|act| {
            matches!(act, Act::LogIn { password: Some(_), .. })
                || rest.iter().any(|token| token.is("user username account"))
        })
    };
    let rest = rest.split_last().filter(|(last, _)| last.text == "first").map_or(rest, |(_, rest)| rest);
    let with =
        || after(rest, "with|using|with_credentials|with_the_credentials|using_credentials|using_the_credentials");
    users(rest).or_else(|| named(with().unwrap_or(rest)).map(|one| vec![one]))
}

/// Where an "as admin and as guest" starts that ends the text, and so is said of all of it.
pub fn closing_alternatives(tokens: Span) -> Option<usize> {
    let start = (tokens.len().saturating_sub(MAX_TOKENS).max(1)..tokens.len())
        .find(|start| users(&tokens[*start..]).is_some_and(|users| users.len() > 1))?;
    let logs_in = (0..start).any(|at| {
        tokens[at].is("logged signed")
            || after(&tokens[at..], VERBS)
                .is_some_and(|rest| rest.first().is_some_and(|next| next.is("as with using both once")))
    });
    (!logs_in && !tokens[0].is("as")).then_some(start)
}
