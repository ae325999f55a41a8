//! A step that failed without acting is handed to the tools that were made for such failures. A direct call's is only
//! described, and a check's is neither.

use crate::{
    executor::{Done, Execution},
    healing::{holder, text_at},
    scripts::{self, Reach},
    session::Session,
};
use browser::Target;
use protocol::{
    Acted, Aim, Effect, ErrorKind, Failure, Incident, MODEL_WRITTEN, Object, Origin, Script, Standing, Step, ToolError,
};
use script::Entry;
use serde_json::{Value, json};
use tool::{Context, Ended, check_arguments};

/// A banner may cover a list that is no `<select>`, so a step can need more than one tool.
const MAX_TOOLS_A_STEP: usize = 3;
const WAIT: &str = "browser_wait_for";
const MESSAGE_BYTES: usize = 1000;
const SNAPSHOT_BYTES: usize = 9000;

/// What tools did for a step.
#[derive(Default)]
pub struct Aid {
    /// A line for each.
    account: String,
    has_acted: bool,
}

impl Aid {
    fn note(&mut self, script: &Script, what: &str) {
        self.account += &format!("\n{}{}", script.name, tool::clip(what, MESSAGE_BYTES));
    }

    /// Whatever became of the step, its reader learns what was pressed on the way, and nobody repeats that.
    pub fn tell_in(self, result: &mut protocol::Result<protocol::Output>) {
        match result {
            Ok(output) => output.text += &self.account,
            Err(error) => {
                error.message += &self.account;
                error.acted = error.acted.max(if self.has_acted { Acted::Maybe } else { Acted::No });
            }
        }
    }
}

impl Execution<'_> {
    /// Takes a step's first attempt, and gives what tools could make of it.
    pub async fn with_tools(&self, step: &Step, first: Done, session: &mut Session) -> Done {
        let spec = self.kit.toolbox.spec(&step.tool);
        let spec = spec.filter(|spec| spec.name.starts_with("browser_") && !matches!(spec.effect, Effect::Checks(_)));
        let (Some(spec), Err(error)) = (spec, &first.result) else { return first };
        let args = check_arguments(step.args.clone(), &spec.schema).unwrap_or_else(|_| step.args.clone());
        let fields = args.get("fields").and_then(Value::as_array).filter(|fields| fields.len() > 1);
        let Some(fields) = fields else { return self.recover(&Step { args, ..step.clone() }, first, session).await };

        // The fields before the one that failed stay filled, and those from there on are taken one by one.
        let failed = error.details.as_ref().and_then(|details| usize::try_from(details["field"].as_u64()?).ok());
        let Some(rest) = failed.and_then(|failed| fields.get(failed..)) else { return first };
        let mut acted = error.acted;
        let mut done = Done::from(ToolError { acted: Acted::No, ..error.clone() });
        for (index, field) in rest.iter().enumerate() {
            let step = Step { args: Object::from_iter([("fields".to_owned(), json!([field]))]), ..step.clone() };
            let (helpers, aid) = (done.recovered_by.take(), std::mem::take(&mut done.aid));
            if index > 0 {
                (done, acted) = (Done { aid, ..self.perform(&step, session).await }, Acted::Yes);
            }
            done = self.recover(&step, done, session).await;
            done.recovered_by =
                helpers.into_iter().chain(done.recovered_by).reduce(|one, other| format!("{one}, {other}"));
            if let Err(error) = done.result {
                return Done { result: Err(error.acted(acted)), recovered_by: None, ..done };
            }
        }
        done
    }

    async fn recover(&self, step: &Step, mut done: Done, session: &mut Session) -> Done {
        let (origin, mut tried, mut helpers) = (self.plan.origin, Vec::new(), Vec::new());
        while let Some(error) = done.recoverable().cloned() {
            let Some(failure) = self.failure_of(step, &done, &error, &mut session.cx).await else { break };
            let may_apply = |script: &&Script| {
                let stands_in = script.recovers.as_ref().is_some_and(|recovers| recovers.replaces_step);
                // A wait is a check by another name: it may be given time, but nothing may answer for it.
                (origin == Origin::Plan || (origin == Origin::Mission && script.standing == Standing::Exported))
                    && !(stands_in && step.tool == WAIT)
                    && !tried.contains(&&script.name)
                    && tried.len() < MAX_TOOLS_A_STEP
            };
            let Some(script) = self.kit.shelf.remedies(&failure, origin).into_iter().find(may_apply) else {
                done.incident = Some(Box::new(self.incident(failure, &error, &mut session.cx).await));
                break;
            };
            tried.push(&script.name);
            let helped = self.apply(script, step, &mut done, &error, session).await;
            scripts::report(&self.igor.bus, script, helped.is_ok());
            match helped {
                Ok(()) => helpers.push(script.name.as_str()),
                Err(why) => done.aid.note(script, &format!(" did not help. {why}")),
            }
        }
        let recovered_by = (done.result.is_ok() && !helpers.is_empty()).then(|| helpers.join(", "));
        Done { recovered_by, ..done }
    }

    /// Leaves in `done` how the step stands afterwards. The error says why the tool was of no use.
    async fn apply(
        &self,
        script: &Script,
        step: &Step,
        done: &mut Done,
        error: &ToolError,
        session: &mut Session,
    ) -> Result<(), String> {
        let cx = &mut session.cx;
        self.begin(step, cx);
        let mut args = self.values(cx).fill(&step.args).map_err(|error| error.message)?;
        holder(&mut args)
            .zip(done.aimed_at.clone())
            .map(|(holder, element)| holder.insert("target".to_owned(), element.into()));
        let reach = match script.r#type == MODEL_WRITTEN {
            true => Reach::Restrained(json!(step.args).to_string(), selector_of(text_at(&args, "target"), cx).await),
            false => Reach::Browser,
        };
        let input = json!({ "tool": step.tool, "args": args, "error": error });
        let result = scripts::run(script, Entry::Recover, input, &reach, &self.kit.toolbox, cx).await;
        let (ended, acted) = (Ended::of(result, cx), cx.call.acted);
        done.aid.has_acted |= acted != Acted::No;
        let stands_in =
            script.r#type != MODEL_WRITTEN && script.recovers.as_ref().is_some_and(|recovers| recovers.replaces_step);
        let has_to_act = self.kit.toolbox.spec(&step.tool).is_some_and(|spec| spec.effect == Effect::Acts);
        match ended.result {
            Err(own) => {
                // What a stand-in has half done must not be done again, and only a person can go on from a challenge.
                let kind = if own.kind == ErrorKind::NeedsHuman { own.kind } else { error.kind };
                let acted = if stands_in { acted.min(Acted::Maybe) } else { Acted::No };
                done.result = Err(ToolError { kind, acted, ..error.clone() });
                Err(own.message)
            }
            Ok(_) if stands_in && has_to_act && acted == Acted::No => Err("It ended without acting.".to_owned()),
            Ok(output) if stands_in => {
                (done.result, done.data) = (Ok(output), ended.data);
                Ok(())
            }
            Ok(output) => {
                done.aid.note(script, &format!(": {}", output.text));
                *done = Done { aid: std::mem::take(&mut done.aid), ..self.perform(step, session).await };
                let is_as_before = done.recoverable().is_some_and(|again| again.kind == error.kind);
                if is_as_before { Err("The step failed again after it.".to_owned()) } else { Ok(()) }
            }
        }
    }

    async fn failure_of(&self, step: &Step, done: &Done, error: &ToolError, cx: &mut Context) -> Option<Failure> {
        let site = browser::site(cx)?;
        let written = text_at(&step.args, "target").or_else(|| text_at(&step.args, "startTarget"));
        let filled = text_at(&self.values(cx).fill(&step.args).ok()?, "target");
        let is_ref = written.as_ref().and_then(|target| target.parse::<Target>().ok()?.leading_ref()).is_some();
        self.begin(step, cx);
        let found = match is_ref || error.kind == ErrorKind::NotFound {
            true => selector_of(done.aimed_at.clone().or(filled), cx).await,
            false => None,
        };
        // Where the element is there, what is missing is an option of it, or it is another control than was meant.
        if (error.kind == ErrorKind::NotFound && (found.is_some() || written.is_none())) || (is_ref && found.is_none())
        {
            return None;
        }
        let target = if is_ref { found } else { written.map(|target| Aim::as_written(&target).to_owned()) };
        let awaited = |key| text_at(&step.args, key).filter(|_| step.tool == WAIT);
        let [target, text, text_gone] =
            [target, awaited("text"), awaited("textGone")].map(|text| text.map(|text| cx.secrets.masked(text)));
        Some(Failure { tool: step.tool.clone(), kind: error.kind, site, target, text, text_gone })
    }

    async fn incident(&self, failure: Failure, error: &ToolError, cx: &mut Context) -> Incident {
        let mut snapshot = None;
        if self.igor.model.is_some() && cx.settings.doctor.frank.enabled {
            // With a depth, it does not count as what the client has last seen.
            let whole = Object::from_iter([("depth".to_owned(), u32::MAX.into())]);
            let taken = self.kit.toolbox.call("browser_snapshot", whole, cx).await.result;
            snapshot = taken.ok().map(|output| tool::clip(&output.text, SNAPSHOT_BYTES));
        }
        Incident { failure, message: tool::clip(&cx.secrets.masked(&error.message), MESSAGE_BYTES), snapshot }
    }
}

/// A lasting selector for the one element that `target` matches.
async fn selector_of(target: Option<String>, cx: &mut Context) -> Option<String> {
    Some(browser::trace(cx, &target?.parse().ok()?).await?.selector)
}
