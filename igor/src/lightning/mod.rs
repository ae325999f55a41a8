//! Lightning Strike: a plan's step that keeps failing without acting is handed to a model or, with none, to the client
//! that submitted the plan. Then plain execution goes on. Missions never get this.

mod model;

use crate::{
    executor::{Done, Execution},
    healing::text_at,
    session::SharedSession,
};
use browser::Target;
use protocol::{Acted, Address, ErrorKind, Object, Origin, Output, Step, ToolError, message::PlanPaused};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::{sync::oneshot, time::timeout};
use tool::{Context, Ended, Toolbox, shown_arguments};

const ATTEMPTS: u32 = 3;
const PAUSE_LIMIT: Duration = Duration::from_secs(600);
const SNAPSHOT_BYTES: usize = 9000;
const FILLING_TOOLS: [&str; 3] = ["browser_type", "browser_fill_form", "browser_select_option"];

/// What `GET /lightning` shows.
#[derive(Default)]
pub struct Tally {
    active: u32,
    strikes: u64,
    recovered: u64,
    tokens: llm::Usage,
}

impl Tally {
    pub fn view(&self, model: Option<&llm::Model>) -> Value {
        let Self { active, strikes, recovered, tokens } = self;
        let tokens = json!({ "input": tokens.input, "output": tokens.output });
        json!({
            "mode": if *active > 0 { "lightning" } else { "plain" }, "model": model.map(llm::Model::name), "threshold": ATTEMPTS,
            "strikes": strikes, "recovered": recovered, "tokens": tokens,
        })
    }
}

/// Watches a helper's calls, to tell afterwards whether one of them was the step. If so, it must not be done again.
pub struct Help {
    tool: String,
    target: Option<Target>,
    /// The step is a choice in a widget, which takes clicks.
    takes_clicks: bool,
    /// The answer of the last call that may have been the step, and whether it was on the step's very element.
    stand_in: Option<(String, bool)>,
}

impl Help {
    pub async fn call(&mut self, toolbox: &Toolbox, tool: &str, args: Object, cx: &mut Context) -> Ended {
        let is_alike = tool == self.tool
            || [tool, &self.tool].iter().all(|name| FILLING_TOOLS.contains(name))
            || (self.takes_clicks && tool == "browser_click");
        let mut is_on_target = false;
        if let Some((own, theirs)) = self
            .target
            .as_ref()
            .zip(text_at(&args, "target").and_then(|target| target.parse::<Target>().ok()))
            .filter(|_| is_alike && !self.takes_clicks)
        {
            let (own, theirs) = (browser::trace(cx, own).await, browser::trace(cx, &theirs).await);
            is_on_target = own.zip(theirs).is_some_and(|(own, theirs)| own.selector == theirs.selector);
        }
        let ended = toolbox.call(tool, args, cx).await;
        if let Some(output) =
            ended.result.as_ref().ok().filter(|_| is_alike && !matches!(self.stand_in, Some((_, true))))
        {
            self.stand_in = Some((output.text.lines().next().unwrap_or_default().to_owned(), is_on_target));
        }
        ended
    }
}

/// Counts a strike as active for as long as it lives.
struct Active<'a>(&'a crate::Igor);

impl Drop for Active<'_> {
    fn drop(&mut self) {
        self.0.lightning.lock().active -= 1;
    }
}

/// Whether another try at the page could go better.
fn may_strike(done: &Done) -> Option<ToolError> {
    done.recoverable().filter(|error| error.kind != ErrorKind::Captcha).cloned()
}

impl Execution<'_> {
    /// Takes a step's first attempt, and gives its last word.
    pub async fn with_lightning(&self, step: &Step, mut done: Done, session: &SharedSession) -> Done {
        let (igor, plan) = (self.igor, self.plan);
        // A wait is a check by another name.
        let acts = step.tool.starts_with("browser_")
            && igor.toolbox.spec(&step.tool).is_some_and(|spec| spec.effect == protocol::Effect::Acts);
        if plan.origin != Origin::Plan || !acts || (igor.model.is_none() && !plan.has_client) {
            return done;
        }
        for _ in 1..ATTEMPTS {
            if may_strike(&done).is_some() {
                done = self.again(step, &mut session.lock().await.cx).await;
            }
        }
        let Some(mut error) = may_strike(&done) else { return done };
        let _active = {
            let mut tally = igor.lightning.lock();
            (tally.active, tally.strikes) = (tally.active + 1, tally.strikes + 1);
            Active(igor)
        };
        let (mut help, question) = self.brief(step, &error, &mut session.lock().await.cx).await;
        let (helper, helped) = match &igor.model {
            Some(model) => (
                "model",
                model::take_over(igor, model, &question, &mut help, &mut session.lock().await.cx).await.map(|()| help),
            ),
            None => ("client", self.ask_client(question, help, session).await),
        };
        let stand_in = match helped {
            Ok(help) => help.stand_in,
            Err(why) => {
                error.message += &format!("\nLightning Strike did not help. {why}");
                return error.acted(Acted::Maybe).into();
            }
        };
        // Where the helper may only have cleared the way, the step is tried first. Anywhere else, that could do it twice.
        let may_have_cleared = matches!(
            error.kind,
            ErrorKind::NotFound | ErrorKind::Covered | ErrorKind::Timeout | ErrorKind::NoFileChooser
        );
        if stand_in.as_ref().is_none_or(|(_, is_on_target)| !is_on_target && may_have_cleared) {
            done = self.again(step, &mut session.lock().await.cx).await;
        }
        let is_undone = may_strike(&done).is_some_and(|error| {
            !may_have_cleared || error.kind == ErrorKind::NotFound || matches!(stand_in, Some((_, true)))
        });
        if let Some((did, _)) = stand_in.filter(|_| is_undone) {
            done.result =
                Ok(Output { text: format!("The {helper} did this in its place: {did}"), ..Output::default() });
        }
        igor.lightning.lock().recovered += u64::from(done.result.is_ok());
        Done { recovered_by: done.result.is_ok().then(|| format!("lightning ({helper})")), ..done }
    }

    /// The page has had the first attempt's time, so later ones get less.
    async fn again(&self, step: &Step, cx: &mut Context) -> Done {
        cx.begin(self.plan.origin, false, None);
        cx.call.patience /= ATTEMPTS * 2;
        match self.values(cx).fill(&step.args) {
            Ok(args) => self.igor.toolbox.call(&step.tool, args, cx).await.into(),
            Err(error) => error.into(),
        }
    }

    async fn brief(&self, step: &Step, error: &ToolError, cx: &mut Context) -> (Help, String) {
        let args = self.values(cx).fill(&step.args).unwrap_or_default();
        cx.begin(Origin::Call, false, None);
        let snapshot = self
            .igor
            .toolbox
            .call("browser_snapshot", Object::new(), cx)
            .await
            .result
            .map(|output| output.text)
            .unwrap_or_default();
        let shown = Value::from(shown_arguments(&args, &cx.secrets));
        let question = format!(
            "The step {} {shown} has failed {ATTEMPTS} times.\n{error}\n{}",
            step.tool,
            tool::clip(&snapshot, SNAPSHOT_BYTES)
        );
        let takes_clicks = matches!(error.kind, ErrorKind::NotASelect | ErrorKind::NeedsPicker);
        (
            Help {
                tool: step.tool.clone(),
                target: text_at(&args, "target").and_then(|target| target.parse().ok()),
                takes_clicks,
                stand_in: None,
            },
            question,
        )
    }

    /// Lends the session to the client until it calls `plan_resume`.
    async fn ask_client(&self, question: String, help: Help, session: &SharedSession) -> Result<Help, String> {
        let (resume, resumed) = oneshot::channel();
        {
            let mut session = session.lock().await;
            (session.help, session.resume) = (Some(help), Some(resume));
        }
        let id = &self.plan.id;
        let advice = format!(
            "Your browser tools now work on this page. Clear the step's way or do it yourself, then call plan_resume {{\"planId\": \"{id}\"}} (through tools_call if it is not listed). To give up, resume without acting."
        );
        self.igor
            .bus
            .send(Address::Doctor, &PlanPaused { plan: id.clone(), question: format!("{question}\n{advice}") });
        let has_resumed = timeout(PAUSE_LIMIT, resumed).await.is_ok();
        session
            .lock()
            .await
            .help
            .take()
            .filter(|_| has_resumed)
            .ok_or_else(|| format!("Nobody called plan_resume within {PAUSE_LIMIT:?}."))
    }
}
