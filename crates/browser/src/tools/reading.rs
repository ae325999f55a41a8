//! Reading a page: its snapshot, a search in that, its text, a script's result, and waiting for text.

use super::or_to_file;
use crate::{
    Target,
    changes::with_holders,
    console::describe,
    locate::Found,
    page::{Page, Stop},
    shorten::indent_of,
    snapshot::OVERFLOW,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use tool::{Acted, Answer, Effect, ErrorKind, Overflow, Poll, Result, ToolError, Toolbox, declare};

const LONGEST_PAUSE: f64 = 3600.0;

pub fn register(toolbox: &mut Toolbox) {
    toolbox.add::<Snapshot>().add::<Find>().add::<ReadText>().add::<Evaluate>().add::<WaitFor>();
}

/// The page as an outline with refs. Actions already answer with what they changed.
/// Keywords: structure tree DOM overview see look layout elements controls buttons interactive screen aria what current
#[derive(Deserialize, JsonSchema)]
struct Snapshot {
    target: Option<Target>,
    /// How many levels to show
    #[schemars(range(min = 1))]
    depth: Option<u32>,
    /// Add [box=x,y,width,height]
    boxes: Option<bool>,
    /// Save to this file instead
    filename: Option<String>,
}

declare!(Snapshot, "browser_snapshot", Effect::Reads, listed: true, |self, cx| {
    let page = Page::current_or_blank(cx).await?;
    let options = json!({ "depth": self.depth.unwrap_or(u32::MAX), "boxes": self.boxes });
    let outline = match &self.target {
        Some(target) => {
            let Found { frame, value } = page.find(target, "snapshot", options.clone()).await?;
            page.with_frames(&frame, value, &options, &mut 0).await
        }
        None if self.depth.is_none() && self.boxes != Some(true) => page.snapshot().await?,
        None => page.outline(options).await?,
    };
    let notices = page.context.update(|state| std::mem::take(&mut state.notices));
    let outline = if outline.is_empty() { "Nothing is shown.".to_owned() } else { outline };
    let text = [notices, vec![page.heading(), outline]].concat().join("\n");
    or_to_file(Answer::text(text).with_overflow(OVERFLOW), self.filename.as_deref(), cx)
});

/// Search the page's snapshot, and get the matching lines with their refs.
/// Keywords: locate where look grep word phrase occurrence mention contains regex element ctrl
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Find {
    /// In any letter case
    text: Option<String>,
    /// A pattern, or /pattern/i
    regex: Option<String>,
    max_results: Option<usize>,
    filename: Option<String>,
}

type Matcher = Box<dyn Fn(&str) -> bool + Send>;

impl Find {
    fn matcher(&self) -> Result<Matcher> {
        match (&self.text, &self.regex) {
            (Some(text), None) => {
                let wanted = text.to_lowercase();
                Ok(Box::new(move |line| line.replace("\\\"", "\"").to_lowercase().contains(&wanted)))
            }
            (None, Some(written)) => {
                let pattern = match written.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
                    Some((pattern, flags)) if flags.chars().all(|flag| "gimsu".contains(flag)) => {
                        format!("{}{pattern}", if flags.contains('i') { "(?i)" } else { "" })
                    }
                    _ => written.clone(),
                };
                let regex =
                    regex_lite::Regex::new(&pattern).map_err(|error| ToolError::invalid(format!("regex: {error}.")))?;
                Ok(Box::new(move |line| regex.is_match(line)))
            }
            _ => Err(ToolError::invalid("browser_find takes either text or regex.")),
        }
    }
}

declare!(Find, "browser_find", Effect::Reads, listed: true, |self, cx| {
    const INNER_LINES: usize = 15;
    let fits = self.matcher()?;
    let snapshot = Page::current(cx).await?.outline(json!({})).await?;
    let lines: Vec<&str> = snapshot.lines().collect();
    let matches: Vec<usize> = (0..lines.len()).filter(|index| fits(lines[*index])).collect();
    let shown = &matches[..matches.len().min(self.max_results.unwrap_or(20))];
    // What is wanted of a row that matches is mostly its buttons.
    let parents = crate::shorten::parents_of(&lines);
    let is_row = |line: &usize| matches!(crate::shorten::role_of(lines[*line]), "row" | "listitem");
    let around = |index: &usize| {
        let start = std::iter::successors(Some(*index), |line| parents[*line]).take(3).find(is_row).unwrap_or(*index);
        let inner = lines[start + 1..].iter().take(INNER_LINES).take_while(|line| indent_of(line) > indent_of(lines[start]));
        (start..=start + inner.count()).chain([*index])
    };
    let found = with_holders(&lines, &shown.iter().flat_map(around).collect::<Vec<_>>());
    let summary = match matches.len() {
        0 => "No line matches.".to_owned(),
        count if count > shown.len() => format!("{count} lines match. These are the first {}; raise maxResults for more.", shown.len()),
        1 => "1 line matches.".to_owned(),
        count => format!("{count} lines match."),
    };
    or_to_file(Answer::text([vec![summary], found].concat().join("\n")).with_overflow(OVERFLOW), self.filename.as_deref(), cx)
});

/// Read the text of the page, or of one element, as Markdown: headings, lists, links and tables.
/// Keywords: extract scrape content copy article words say paragraph dump get body
#[derive(Deserialize, JsonSchema)]
struct ReadText {
    target: Option<Target>,
    /// Save to this file instead
    filename: Option<String>,
}

declare!(ReadText, "browser_read_text", Effect::Reads, listed: false, |self, cx| {
    let page = Page::current(cx).await?;
    let text: String = match &self.target {
        Some(target) => page.find(target, "markdown", json!({})).await?.value,
        None => page.call(&page.tab, "markdown", &json!({})).await?,
    };
    let overflow = Overflow { extension: "md", ..Overflow::text("For a part, give a target.") };
    or_to_file(Answer::text(&text).with_data(text.into()).with_overflow(overflow), self.filename.as_deref(), cx)
});

/// Run JavaScript in the page, and get its result as JSON.
/// Keywords: JS script execute code eval expression inject snippet function variable window document computed
/// localStorage
#[derive(Deserialize, JsonSchema)]
struct Evaluate {
    /// () => …, or with a target (element) => …
    function: String,
    target: Option<Target>,
    filename: Option<String>,
    format: Option<ResultFormat>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ResultFormat {
    Json,
    String,
    Default,
}

declare!(Evaluate, "browser_evaluate", Effect::Acts, listed: true, |self, cx| {
    let page = Page::current_or_blank(cx).await?;
    let (frame, element) = match &self.target {
        Some(target) => page.locate(target).await.map(|found| (found.frame, format!("__barrhawk().element({})", found.value.r#ref)))?,
        None => (page.tab.clone(), "undefined".to_owned()),
    };
    page.check()?;
    page.cx.call.acted = Acted::Maybe;
    let source = self.function.trim().trim_end_matches(';');
    let result = match page.evaluate(&frame, format!("__barrhawk().evaluate(({source}\n),{element})")).await {
        Ok(result) => result,
        Err(Stop::Dialog(dialog)) => return Ok(Answer::text(format!("The script has no result yet. {dialog}"))),
        Err(Stop::Navigated) => return Ok(Answer::text("The page went to another document before the script had a result.")),
        Err(stop) => return Err(stop.into()),
    };
    let mut value: Option<Value> = result.as_str().and_then(|json| serde_json::from_str(json).ok());
    let data = value.clone();
    value.iter_mut().for_each(|value| cx.secrets.mask_value(value));
    let text = match value {
        Some(Value::String(text)) if self.format == Some(ResultFormat::String) => text,
        Some(value) => value.to_string(),
        None => describe(&json!({ "value": result, "type": "undefined" })),
    };
    let answer = Answer { data, ..Answer::text(text).with_overflow(Overflow::text("Return less, or read the file.")) };
    or_to_file(answer, self.filename.as_deref(), cx)
});

/// Wait until a text shows or is gone, or for some seconds. Actions already wait for what they start.
/// Keywords: pause sleep delay hold appear disappear spinner loading finish ready vanish
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WaitFor {
    /// Seconds
    time: Option<f64>,
    text: Option<String>,
    text_gone: Option<String>,
}

declare!(WaitFor, "browser_wait_for", Effect::Reads, listed: true, |self, cx| {
    let wanted = [(&self.text_gone, false), (&self.text, true)].map(|(text, shows)| Some((text.as_deref().filter(|text| !text.trim().is_empty())?, shows)));
    let pause = Duration::from_secs_f64(self.time.unwrap_or_default().clamp(0.0, LONGEST_PAUSE));
    if self.time.is_none() && wanted == [None, None] {
        return Err(ToolError::invalid("browser_wait_for takes time, text or textGone."));
    }
    if tokio::time::Instant::now() + pause > cx.call.deadline {
        return Err(ToolError::invalid("time is in seconds, and has to be less than stepTimeoutMs. Wait for a text instead."));
    }
    if wanted == [None, None] && !crate::is_open(cx) {
        tokio::time::sleep(pause).await;
        return Ok(Answer::text(format!("Waited {pause:?}.")));
    }
    let patience = cx.call.patience.max(Duration::from_millis(cx.settings.tools.check_timeout_ms));
    let page = Page::current(cx).await?;
    let (mark, mut done) = (page.mark(), format!("Waited {pause:?}."));
    tokio::time::sleep(pause).await;
    let mut poll = Poll::new(patience);
    for (text, shows) in wanted.into_iter().flatten() {
        loop {
            match page.look(None, Some(text), true).await {
                Ok(sight) if (sight.count > 0) == shows => break,
                Ok(_) | Err(Stop::Navigated) if poll.again().await => {}
                Ok(_) | Err(Stop::Navigated) => {
                    let miss: Option<String> = page.call_briefly(&page.tab, "miss", &json!({ "text": text })).await.filter(|_| shows);
                    let message = format!("{text:?} is still {} after {patience:?}. {}", if shows { "not shown" } else { "shown" }, miss.unwrap_or_default());
                    return Err(ToolError::new(ErrorKind::Timeout, message.trim_end()));
                }
                Err(stop) => return Err(stop.into()),
            }
        }
        done = format!("{text:?} is {}.", if shows { "shown" } else { "gone" });
    }
    page.conclude(done, &page.tab, &mark).await
});
