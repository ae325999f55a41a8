//! What a crawl may ask a server for. A GET should change nothing, but in many apps some do, so words decide too.

use crate::{Reason, address_of};
use heal::{Actions, Words};
use percent_encoding::percent_decode_str;
use url::Url;

/// Besides what the healer counts as harmful: actions that a link may carry out with no form.
const ACTING: &str = "del,rm,drop,logoff,signoff,exit,unsubscribe,subscribe,approve,accept,confirm,activate,\
    enable,publish,unpublish,restore,duplicate,clone,mark,complete,done,vote,upvote,downvote,like,unlike,follow,\
    unfollow,pay,buy,send,resend,run,restart,stop,retry,sync,flush,impersonate,move,assign,lock,unlock,regenerate,\
    add to,cart add,empty,end session,session end,quit,kill,kick,void,withdraw,unlink,unassign";
/// Bins, crosses, and the ways out.
const SIGNS: [char; 9] = ['🗑', '🚮', '❌', '✖', '✕', '✗', '✘', '⏻', '🚪'];
/// What may be toggled without a word to the server.
const VIEWS: [&str; 8] = ["navigation", "nav", "menu", "sidebar", "dropdown", "modal", "panel", "sorting"];
/// These are harmful also where an address runs its words together.
const STEMS: [&str; 6] = ["delete", "remove", "destroy", "logout", "signout", "logoff"];
const FILES: &str =
    "pdf zip gz tar csv tsv xls xlsx doc docx png jpg jpeg gif svg webp ico mp3 mp4 webm json xml txt ics rss dmg exe";

/// Whether a control or an address with these words may log out or change data.
pub fn is_risky_name(name: &str) -> bool {
    let words = Words::of_identifier(name);
    let has_stem = |word: &str| STEMS.iter().any(|stem| word.contains(stem) && !word.ends_with(&format!("{stem}d")));
    let toggles = words.has("toggle") && !VIEWS.iter().any(|view| words.has(view));
    toggles
        || name.contains(SIGNS)
        || ["×", "x", "X"].contains(&name)
        || Actions::of(&words).harms()
        || ACTING.split(',').any(|verb| words.has_phrase(verb))
        || words.iter().any(has_stem)
}

/// The site that is being mapped.
#[derive(Clone)]
pub struct Scope {
    pub start: Url,
}

impl Scope {
    pub fn holds(&self, url: &Url) -> bool {
        url.origin() == self.start.origin()
    }

    /// Whether asking for it may log out or change data. The address that the user gave does not, nor does its path
    /// as a part of others.
    pub fn is_risky(&self, url: &Url) -> bool {
        let address = address_of(url);
        if self.holds(url) && address == address_of(&self.start) {
            return false;
        }
        let below = address.strip_prefix(self.start.path().trim_end_matches('/'));
        let own = below.filter(|rest| self.holds(url) && rest.starts_with('/')).unwrap_or(&address);
        is_risky_name(&percent_decode_str(own).decode_utf8_lossy())
    }

    /// Why a crawl does not open it, if it doesn't.
    pub fn objection(&self, url: &Url) -> Option<Reason> {
        let address = address_of(url);
        // An address that needs a token is an action, and the token is not for the graph.
        let is_token = |name: &str| {
            config::is_sensitive_name(name)
                || ["csrf", "xsrf", "nonce", "signature", "sesskey", "sessid", "sessionid"]
                    .iter()
                    .any(|part| name.to_lowercase().contains(part))
                || ["sig", "key", "sid", "jwt", "auth"].contains(&name)
        };
        let has_token =
            address.split(['?', '&', ';']).filter_map(|pair| pair.split_once('=')).any(|pair| is_token(pair.0));
        let extension = url.path().rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        if !self.holds(url) {
            Some(Reason::OtherOrigin)
        } else if address.contains(config::MASK) {
            Some(Reason::Secret)
        } else if self.is_risky(url) || has_token || address.contains("{{") {
            Some(Reason::Risky)
        } else {
            FILES.split(' ').any(|known| extension.as_deref() == Some(known)).then_some(Reason::NotAPage)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_judged_by_its_words() {
        let scope = Scope { start: Url::parse("http://app.test/leave/").unwrap() };
        let objection = |address| scope.objection(&scope.start.join(address).unwrap());
        for address in [
            "/logout",
            "/users/sign_out",
            "/a/1/delete/",
            "/a.php?action=deleteItem",
            "/deleteuser/3",
            "/a?_method=DELETE",
            "/a/1/l%C3%B6schen",
            "/#/log-out",
            "/a/1/toggle",
            "/a?_wpnonce=1",
        ] {
            assert_eq!(objection(address), Some(Reason::Risky), "{address}");
        }
        for address in ["/leave/", "/leave/new", "/a/add/", "/a/1/change/", "/a?status=deleted", "/password_change/"] {
            assert_eq!(objection(address), None, "{address}");
        }
        assert_eq!(objection("http://app.test:81/"), Some(Reason::OtherOrigin));
        assert_eq!(objection("/a.PDF"), Some(Reason::NotAPage));
    }
}
