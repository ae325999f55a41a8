//! The table of orders: each row is a pattern, and the acts that its slots make.

use crate::{
    Act, Claim, Click, Element, claims,
    forms::{around_as, check, check_by_noun, fill, select, set, typed, upload},
    keys::key,
    locations,
    names::{self, FIELD_NOUNS, element, list, quoted},
    pattern::{Rule, Span, fits, is_phrase},
    tokens::Token,
    waits::{awaited, count, pause},
};

fn one(act: Act) -> Option<Vec<Act>> {
    Some(vec![act])
}

pub fn click(tokens: Span, how: Click) -> Option<Vec<Act>> {
    list(tokens, |tokens| Some(Act::Click { element: element(tokens)?, how }))
}

fn click_a(tokens: Span, roles: &[Option<&str>]) -> Option<Vec<Act>> {
    one(Act::Click {
        element: names::with_role(tokens).filter(|element| roles.contains(&element.role))?,
        how: Click::Single,
    })
}

pub fn pressed(tokens: Span, times: usize) -> Option<Vec<Act>> {
    Some(vec![Act::Press { key: key(tokens).filter(|key| !key.may_be_button)?.name }; times])
}

/// Whether "press" may mean the keyboard here, as in "press Delete" and "press Tab Tab".
fn may_be_keys(tokens: Span) -> bool {
    let is_key = |token: &Token| key(std::slice::from_ref(token)).is_some() || token.is("ctrl control shift alt cmd");
    match names::with_role(tokens) {
        Some(_) => fits(tokens, "the? enter|return|tab|escape|esc|space|backspace button"),
        None => key(tokens).is_some() || tokens.iter().all(|token| is_key(token) || token.joins()),
    }
}

pub const RULES: &[Rule<Vec<Act>>] = &[
    (
        "go|navigate|nav|browse|head|return|proceed|jump|get|move|switch|surf|take_me|take_the_browser|\
         point_the_browser|point_your_browser|open_the_browser|open_a_browser|direct_the_browser|make_your_way|\
         hop back|over|straight|directly|on? to|at|on|into|in :? $",
        |s| one(Act::Go { url: locations::page(s[0])? }),
    ),
    (
        "open|open_up|visit|load|goto|go|navigate|browse|launch|access|start_at|start_on|start_from|begin_at|\
         begin_on|pull_up|bring_up|load_up|land_on|hit|view :? $ in_the_browser|in_a_browser|in_your_browser?",
        |s| one(Act::Go { url: locations::page(s[0])? }),
    ),
    ("type|enter|put|paste $ in|into the address_bar|url_bar", |s| one(Act::Go { url: locations::page(s[0])? })),
    ("go|navigate back a_page|one_page|to_the_previous_page?", |_| one(Act::Back)),
    ("go|navigate forward a_page|one_page?", |_| one(Act::Forward)),
    ("reload|refresh the? current? page|browser|tab?", |_| one(Act::Reload)),
    ("submit the_form|form|it?", |_| one(Act::Submit)),
    ("accept|confirm the? confirmation|confirm|browser? dialog|alert", |_| one(Act::Dialog { accept: true })),
    ("dismiss|cancel the? confirmation|confirm|browser? dialog|alert", |_| one(Act::Dialog { accept: false })),
    ("double-click|double_click|doubleclick|double_clicks|dblclick on? $", |s| click(s[0], Click::Double)),
    ("right-click|right_click|rightclick|right_clicks on? $", |s| click(s[0], Click::Right)),
    ("press|hit|tap|push|type|send the? $ key|keys on_the_keyboard|on_your_keyboard|on_keyboard|once?", |s| {
        one(Act::Press { key: key(s[0])?.name })
    }),
    ("press|hit|use|send the? keyboard? key|keys|shortcut|key_combination|key_combo|combination|hotkey :? $", |s| {
        one(Act::Press { key: key(s[0])?.name })
    }),
    ("press|hit|use the? $ keyboard? shortcut|key_combination|combination|combo", |s| pressed(s[0], 1)),
    ("press|hit|push on? the? $ on_the_keyboard|on_your_keyboard|on_keyboard", |s| {
        one(Act::Press { key: key(s[0])?.name })
    }),
    ("press|hit|push on? the? $ once|again|once_more?", |s| pressed(s[0], 1)),
    ("press|hit the? $ key? twice|two_times", |s| pressed(s[0], 2)),
    ("press|hit the? $ key? $ times", |s| pressed(s[0], count(s[1])?)),
    ("press|hit|push on? $", |s| click(s[0], Click::Single).filter(|_| !may_be_keys(s[0]))),
    ("click|tap on? $ $", |s| {
        // "Buy it again" may be the whole name, so the page decides.
        is_phrase(s[1], "again|once|once_more|once_again|one_more_time|as_well|too|for_me").then_some(())?;
        // "Try again" is plainly one.
        (s[1][0].is("for") || element(&[s[0], s[1]].concat()).is_none()).then_some(())?;
        let element = element(s[0]).filter(|element| element.longer_name.is_none() && element.row.is_none())?;
        let longer_name = Some(format!("{} {}", element.name, names::joined(s[1])));
        one(Act::Click { element: Element { longer_name, ..element }, how: Click::Single })
    }),
    ("click|left-click|left_click|single-click on|upon|onto|:? $", |s| click(s[0], Click::Single)),
    // "Tap Enter" may mean the key.
    ("tap on? $", |s| click(s[0], Click::Single).filter(|_| key(s[0]).is_none_or(|key| key.may_be_button))),
    ("click|tap|press to|at|in|over $", |s| {
        click(s[0], Click::Single).filter(|_| s[0][0].is("the") || s[0][0].is_quoted())
    }),
    ("do_a_click|make_a_click|perform_a_click|make_click|do_click on $", |s| click(s[0], Click::Single)),
    ("give $ a_click|a_tap", |s| click(s[0], Click::Single)),
    ("use|activate|select|choose $", |s| click_a(s[0], &[Some("button"), Some("link")])),
    ("use $ to upload|attach $", |s| upload(Some(s[0]), s[1])),
    ("use $ to select|choose|pick $", |s| select(s[0], s[1])),
    ("use $ to type|enter|input $", |s| typed(s[0], s[1])),
    ("open|use|click $ and|to select|choose|pick $", |s| {
        fits(s[0], "$ dropdown|drop-down").then(|| select(s[0], s[1]))?
    }),
    ("follow $", |s| quoted(s[0]).and_then(|_| click(s[0], Click::Single))),
    ("follow $", |s| click_a(s[0], &[Some("link")])),
    ("open|expand|select|choose|switch_to|go_to $", |s| click_a(s[0], &[Some("tab"), Some("menuitem"), Some("link")])),
    ("open|expand $", |s| click_a(s[0], &[None]).filter(|_| s[0].iter().any(|token| token.is("menu dropdown")))),
    (
        "hover|mouse_over|mouseover|point_at|move_the_mouse|move_the_cursor|move_the_pointer|move_mouse|\
         put_the_mouse|rest_the_mouse|put_the_cursor|point_to|mouse-over|roll_over|move_cursor|move_your_mouse|\
         move_your_cursor|move_the_mouse_pointer|move_the_mouse_cursor|place_the_mouse|place_the_cursor|\
         position_the_mouse|position_the_cursor|point_the_mouse|point_the_cursor|hold_the_mouse|put_your_mouse|\
         put_your_cursor|rest_the_cursor|rest_your_mouse|place_your_cursor|bring_the_mouse the_pointer|mouse|\
         with_the_mouse|the_mouse|the_cursor|your_mouse|your_cursor? over|on|to|onto|at|above|upon|on_top_of|\
         over_to? $",
        |s| one(Act::Hover { element: element(s[0])? }),
    ),
    (
        "type|enter|input|put|write|insert|paste|key|fill|retype|re-type|re-enter|provide|supply|specify|\
         stick|pop in|out|down? $ into|at|in|in_to|inside|for|to|on|under $",
        |s| typed(s[1], s[0]),
    ),
    ("type|enter|input|put|write|fill|use|provide|give in? $ as $", |s| {
        around_as(s[0], s[1]).and_then(|(field, text)| typed(field, text))
    }),
    ("type|enter|input|write|put|paste in? $ into $", |s| {
        fill(s[1], names::closed_value(s[0])?, |field, text| Act::Type { field, text })
    }),
    ("type|enter|input|write|put in? $ in $", |s| {
        let text = names::closed_value(s[0]).filter(|_| fits(s[1], &format!("the $ {FIELD_NOUNS}")))?;
        fill(s[1], text, |field, text| Act::Type { field, text })
    }),
    ("add $ to|in|into $", |s| {
        typed(s[1], s[0]).filter(|_| quoted(s[0]).is_some() && fits(s[1], "$ field|input|textbox|textarea"))
    }),
    ("type|enter|write|paste into|in $ :|, $", |s| quoted(s[1]).and_then(|_| typed(s[0], s[1]))),
    ("type|enter|write|paste into $ $", |s| quoted(s[1]).and_then(|_| typed(s[0], s[1]))),
    ("use $ for|in $", |s| quoted(s[0]).and_then(|_| set(s[1], s[0]))),
    ("give $ the_value|a_value_of $", |s| set(s[0], s[1])),
    ("replace|overwrite the_text_in|the_value_in|the_value_of|the_contents_of $ with $", |s| typed(s[0], s[1])),
    ("fill|populate|complete|enter|update in|out|up? $ with|in_with|out_with|using|:|= $", |s| {
        // In "fill Title with tea with milk", the first "with" ends the name.
        let is_open = s[0].iter().any(|token| token.is("with")) && !fits(s[0], &format!("$ {FIELD_NOUNS}"));
        typed(s[0], s[1]).filter(|_| !is_open)
    }),
    (
        "in|into|for|under|on|inside $ ,|:? please|i|we|you? type|type_in|enter|input|put|put_in|write|\
         fill_in|fill|key_in|insert|paste|types|enters :? $",
        |s| typed(s[0], s[1]),
    ),
    ("enter|type|fill_in|fill|fill_out|input $ $", |s| {
        quoted(s[1])
            .filter(|_| !s[0].iter().any(|token| token.is_quoted() || token.is("text value word words string")))
            .and_then(|_| typed(s[0], s[1]))
    }),
    ("type|enter|input|put|write|paste|fill in|into $ ,|:? the_value|the_text|the_word|the_number|value|text $", |s| {
        quoted(s[1]).and_then(|_| typed(s[0], s[1]))
    }),
    ("set|switch $ to? checked|ticked|on|true", |s| check_by_noun(s[0], true)),
    ("set|switch $ to? unchecked|unticked|off|false", |s| check_by_noun(s[0], false)),
    ("set|change|switch $ to $ using|via|in|from|with the|its dropdown|drop-down|list|menu", |s| select(s[0], s[1])),
    ("set $ as $", |s| around_as(s[0], s[1]).and_then(|(field, text)| set(field, text))),
    ("set|change|update|switch the_value_of? $ to|=|equal_to $", |s| {
        set(s[0], s[1]).filter(|_| !fits(s[0], "the? user|users|account"))
    }),
    ("clear|empty|clear_out $", |s| {
        // "Clear filters" and "empty the cart" are no fields.
        (quoted(s[0]).is_some() || fits(s[0], &format!("$ {FIELD_NOUNS}"))).then_some(())?;
        fill(s[0], String::new(), |field, text| Act::Type { field, text })
    }),
    ("select|choose|pick|mark|activate $", |s| check_by_noun(s[0], true)),
    ("deselect|unselect|clear|deactivate $", |s| check_by_noun(s[0], false)),
    ("enable|turn_on|switch_on|toggle_on $", |s| check(s[0], true)),
    ("disable|turn_off|switch_off|toggle_off $", |s| check(s[0], false)),
    ("turn|switch|toggle $ on", |s| check(s[0], true)),
    ("turn|switch|toggle $ off", |s| check(s[0], false)),
    ("choose|select|pick|add the_file|file $ to|in|as|for $", |s| upload(Some(s[1]), s[0])),
    ("choose|select|pick $ for_upload|to_upload|for_uploading to|in|into|as|for|under $", |s| upload(Some(s[1]), s[0])),
    ("choose|select|pick $ for_upload|to_upload|for_uploading", |s| upload(None, s[0])),
    ("add|provide|supply|put|load|drop|submit|send|import $ to|in|into|as|for|under|via $", |s| {
        upload(Some(s[1]), s[0]).filter(|_| s[0].iter().any(|token| token.is("file")))
    }),
    ("in|for|under|on|into|using $ ,|:? please|i|we|you? upload|attach|uploads $", |s| upload(Some(s[0]), s[1])),
    ("upload|attach $ to|into|in|as|for|via|using|through|on|under|onto|inside|with|at $", |s| {
        upload(Some(s[1]), s[0])
    }),
    ("upload|attach $", |s| upload(None, s[0])),
    ("select|choose|pick $ from|in|for|under|on|within|inside|using|via|at|out_of|off $", |s| {
        // "Choose photo.png for Avatar" may be an upload.
        select(s[1], s[0]).filter(|_| !is_picture(s[0]) || fits(s[1], &format!("$ {}", names::LIST_NOUNS)))
    }),
    ("select|choose|pick $ from $", |s| {
        one(Act::Select { field: names::field(s[1], names::LIST_NOUNS)?, options: vec![names::closed_option(s[0])?] })
    }),
    ("select|choose|pick from|in $ ,|:? the_option|the_value|option $", |s| select(s[0], s[1])),
    ("select|choose|pick $ as $", |s| around_as(s[0], s[1]).and_then(|(field, option)| select(field, option))),
    ("select|choose|pick $ :|= $", |s| select(s[0], s[1])),
    ("in|from|for|under|on|using $ ,|:? please|i|we|you? select|choose|pick|selects|chooses|picks $", |s| {
        select(s[0], s[1])
    }),
    (
        "wait|pause|sleep|hold_on|hold|hang_on|idle|delay|give_it|give_the_page for|:? another|about|around|\
         exactly? $",
        |s| pause(s[0]),
    ),
    ("wait $ more|longer", |s| pause(s[0])),
    ("take a $ pause|break", |s| pause(s[0])),
    ("await|wait_that|wait $", |s| {
        s[0].iter().any(Token::is_quoted).then_some(())?;
        claims::statement(s[0])
            .or_else(|| claims::subjects(s[0], true))
            .map(awaited)
            .filter(|_| s[0][0].is_quoted() || s[0][0].is("the text message"))
    }),
    ("wait while $", |s| match &claims::statement(s[0])?[..] {
        [Claim::Text { text, visible: true }] => {
            Some(awaited(vec![Claim::Text { text: text.clone(), visible: false }]))
        }
        _ => None,
    }),
    ("wait|hold_on|pause for|until|till|til|untill|to_see|for_:|on $", |s| {
        claims::statement(s[0]).or_else(|| claims::subjects(s[0], true)).map(awaited)
    }),
    ("check|tick $ off", |s| check(s[0], true).filter(|_| s[0].iter().any(Token::is_quoted))),
    ("check|tick|check_off|tick_off $", |s| {
        check(s[0], true).filter(|_| !s[0][0].is("out off") && !fits(s[0], "$ off") && !is_inspection(s[0]))
    }),
    ("put|place|add|set a|the? check|tick|checkmark|check_mark in|on|next_to|beside|by $", |s| check(s[0], true)),
    ("remove|clear|take_off|take the? check|tick|checkmark|check_mark off|out_of|from|on|in|next_to|beside $", |s| {
        check(s[0], false)
    }),
    ("uncheck|untick|un-check|un-tick|unmark $", |s| check(s[0], false)),
    ("mark $ as? checked|ticked", |s| check(s[0], true)),
    ("mark $ as? unchecked|unticked", |s| check(s[0], false)),
];

fn is_picture(tokens: Span) -> bool {
    locations::file(tokens)
        .is_some_and(|path| [".png", ".jpg", ".jpeg", ".gif", ".pdf"].iter().any(|end| path.ends_with(end)))
}

/// "Check I am logged in" and "check results" name no checkbox.
pub fn is_inspection(tokens: Span) -> bool {
    let is_about_user = tokens[0].is("i i'm we we're you you're user")
        && tokens.iter().any(|token| token.is("logged signed redirected taken on still back get"));
    is_about_user
        || matches!(tokens, [only] if !only.is_capitalized() && only.is("result results errors output status logs console"))
}
