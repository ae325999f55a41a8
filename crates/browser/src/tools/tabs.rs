//! Going places: addresses, history, tabs and dialogs.

use crate::{navigation::address, page::Page, session};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tool::{Acted, Answer, Context, Effect, Result, ToolError, Toolbox, declare};

pub fn register(toolbox: &mut Toolbox) {
    toolbox
        .add::<Navigate>()
        .add::<Back>()
        .add::<Forward>()
        .add::<Reload>()
        .add::<Tabs>()
        .add::<HandleDialog>()
        .add::<Close>();
}

/// Go to a URL. Answers with the page's snapshot, whose refs other tools take as targets.
/// Keywords: open visit load launch browse head address link site website homepage localhost http https start
#[derive(Deserialize, JsonSchema)]
struct Navigate {
    url: String,
}

declare!(Navigate, "browser_navigate", Effect::Acts, listed: true, |self, cx| {
    let url = address(&self.url, cx)?;
    Page::to_navigate(cx).await?.navigate(&url).await
});

/// Go back to the previous page.
/// Keywords: return history last earlier before undo came
#[derive(Deserialize, JsonSchema)]
struct Back {}

declare!(Back, "browser_navigate_back", Effect::Acts, listed: true, |self, cx| Page::current(cx).await?.traverse(-1).await);

/// Go forward to the next page in the history.
/// Keywords: ahead redo next
#[derive(Deserialize, JsonSchema)]
struct Forward {}

declare!(Forward, "browser_navigate_forward", Effect::Acts, listed: false, |self, cx| Page::current(cx).await?.traverse(1).await);

/// Reload (refresh) the page.
/// Keywords: load same again F5 hard
#[derive(Deserialize, JsonSchema)]
struct Reload {}

declare!(Reload, "browser_reload", Effect::Acts, listed: false, |self, cx| Page::current(cx).await?.reload().await);

/// Close the browser session: its tabs, cookies and mocks.
/// Keywords: quit exit shut down end kill finish done stop clean teardown
#[derive(Deserialize, JsonSchema)]
struct Close {}

declare!(Close, "browser_close", Effect::Acts, listed: true, |self, cx| {
    Ok(Answer::text(if session::close(cx) { "Closed." } else { "No page was open." }))
});

/// List, open, close or select tabs.
/// Keywords: window popup switch new another second other blank
#[derive(Deserialize, JsonSchema)]
struct Tabs {
    action: TabAction,
    /// From 0. close defaults to the current tab
    index: Option<usize>,
    /// For new
    url: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TabAction {
    List,
    New,
    Close,
    Select,
}

fn tab_list(cx: &Context) -> String {
    let lines = session::existing(cx).map(|context| {
        context.read(|state| {
            let line = |(index, tab): (usize, &crate::state::Tab)| {
                format!(
                    "- {index}: {}{:?} {}",
                    if tab.id == state.current { "(current) " } else { "" },
                    tab.title,
                    tab.shown_url()
                )
            };
            state.tabs.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
        })
    });
    lines.filter(|lines| !lines.is_empty()).unwrap_or_else(|| "No tab is open.".to_owned())
}

impl Tabs {
    async fn open(self, cx: &mut Context) -> Result<Answer> {
        let url = self.url.map(|url| address(&url, cx)).transpose()?;
        let had_tabs = session::is_open(cx);
        let context = session::context(cx, true).await?;
        if had_tabs {
            context.require_room_for_a_tab()?;
            context.open_tab().await?;
        }
        match url {
            Some(url) => Page::of(cx, context)?.navigate(&url).await,
            None => Ok(Answer::default()),
        }
    }

    async fn close_or_select(self, cx: &mut Context) -> Result<Answer> {
        let context = session::opened_context(cx).await?;
        let id = context.read(|state| match (self.index, &self.action) {
            (None, TabAction::Close) => state.tab(&state.current).map(|tab| tab.id.clone()),
            (index, _) => Some(state.tabs.get(index?)?.id.clone()),
        });
        let id = id.ok_or_else(|| ToolError::invalid(format!("Give the index of a tab:\n{}", tab_list(cx))))?;
        if matches!(self.action, TabAction::Close) {
            context.close_tab(&id);
            return Ok(Answer::default());
        }
        context.update(|state| state.current = id);
        let page = Page::of(cx, context)?;
        drop(page.send("Page.bringToFront", json!({})));
        page.with_tab(|tab| tab.seen = None);
        page.conclude(String::new(), &page.tab, &page.mark()).await
    }
}

declare!(Tabs, "browser_tabs", Effect::Acts, listed: true, |self, cx| {
    let mut answer = match self.action {
        TabAction::List => {
            if let Ok(page) = Page::current(cx).await {
                page.refresh_titles().await;
            }
            Answer::default()
        }
        TabAction::New => self.open(cx).await?,
        TabAction::Close | TabAction::Select => self.close_or_select(cx).await?,
    };
    answer.text = format!("{}\n{}", tab_list(cx), answer.text).trim_end().to_owned();
    Ok(answer)
});

impl Page<'_> {
    async fn refresh_titles(&self) {
        for id in self.context.read(|state| state.tabs.iter().map(|tab| tab.id.clone()).collect::<Vec<_>>()) {
            let info =
                self.context.chromium.ask("Target.getTargetInfo", json!({ "targetId": id })).await.unwrap_or_default();
            self.context.update(|state| {
                state.tab_mut(&id).map(|tab| tab.title = crate::events::text(&info["targetInfo"], "title").to_owned())
            });
        }
    }
}

/// Accept or dismiss the open alert, confirm, prompt or beforeunload dialog.
/// Keywords: OK cancel popup native modal sure message box answer yes confirmation
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HandleDialog {
    accept: bool,
    prompt_text: Option<String>,
}

declare!(HandleDialog, "browser_handle_dialog", Effect::Acts, listed: true, |self, cx| {
    let page = Page::current(cx).await?;
    let mut poll = tool::Poll::new(page.cx.call.patience.min(std::time::Duration::from_secs(1)));
    let (dialog, session) = loop {
        let open = page.context.update(|state| {
            let tab = state.tabs.iter_mut().filter(|tab| tab.dialog.is_some()).max_by_key(|tab| tab.id == page.tab)?;
            Some((tab.dialog.take()?, tab.session.clone()))
        });
        match open {
            Some(open) => break open,
            None if poll.again().await => {}
            None => return Err(ToolError::invalid("No dialog is open. One that is part of the page has buttons to click.")),
        }
    };
    let mut mark = page.mark();
    page.cx.call.acted = Acted::Yes;
    if let Some(typed) = self.prompt_text.as_ref().filter(|_| config::is_sensitive_name(&dialog.message)) {
        page.cx.secrets.hide_typed(typed);
    }
    let answer = json!({ "accept": self.accept, "promptText": self.prompt_text.unwrap_or(dialog.default_answer) });
    drop(page.race(page.context.chromium.connection.send(&session, "Page.handleJavaScriptDialog", answer)).await);
    let interrupted = page.with_tab(|tab| {
        if dialog.kind == "beforeunload" {
            tab.frames.get_mut(&tab.id)?.stay_or_leave(self.accept);
        }
        tab.interrupted.take()
    });
    let done = format!("{} the {} dialog.", if self.accept { "Accepted" } else { "Dismissed" }, dialog.kind);
    let frame;
    (frame, mark.action) = interrupted.unwrap_or((page.tab.clone(), mark.action));
    page.conclude(done, &frame, &mark).await
});
