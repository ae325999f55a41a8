//! Scripts as tools: each runs in the sandbox, and its calls are nested in the step that called it.

use crate::restraint;
use component::Bus;
use futures_util::future::BoxFuture;
use protocol::{
    Address, Effect, ErrorKind, Object, Origin, Output, Result, Script, Shelf, Standing, ToolError, message::ToolUsed,
};
use script::{Entry, Event, Request, Run};
use serde_json::Value;
use std::time::Duration;
use tokio::time::timeout_at;
use tool::{Answer, Context, Runner, Toolbox};

const MAX_DEPTH: usize = 8;

/// The tools that a plan runs with. A change to a script reaches the plans that start after it.
pub struct Kit {
    pub shelf: Shelf,
    pub toolbox: Toolbox,
}

impl Kit {
    pub fn new(built_in: &Toolbox, shelf: Shelf, bus: &Bus) -> Self {
        let mut toolbox = built_in.clone();
        shelf.scripts.iter().for_each(|script| toolbox.load(script.spec(), Called(script.clone(), bus.clone())));
        Self { shelf, toolbox }
    }
}

/// What a script may call.
pub enum Reach {
    /// Somebody asked for it by name.
    Catalog,
    /// It is being applied to a failed step.
    Browser,
    /// As `Browser`, and a model wrote it. It holds the step, and a selector for the step's own element.
    Restrained(String, Option<String>),
}

struct Called(Script, Bus);

impl Runner for Called {
    fn run<'a>(&'a self, toolbox: &'a Toolbox, args: Object, cx: &'a mut Context) -> BoxFuture<'a, Result<Answer>> {
        Box::pin(async move {
            let result = run(&self.0, Entry::Default, args.into(), &Reach::Catalog, toolbox, cx).await;
            report(&self.1, &self.0, result.is_ok());
            result
        })
    }
}

pub fn report(bus: &Bus, script: &Script, succeeded: bool) {
    bus.send(Address::Frankenstein, &ToolUsed { name: script.name.clone(), succeeded });
}

pub async fn run(
    script: &Script,
    entry: Entry,
    input: Value,
    reach: &Reach,
    toolbox: &Toolbox,
    cx: &mut Context,
) -> Result<Answer> {
    let name = &script.name;
    let callers = [&cx.call.callers[..], std::slice::from_ref(name)].concat();
    if cx.call.callers.contains(name) || callers.len() > MAX_DEPTH {
        let why = if callers.len() > MAX_DEPTH { "Tools are nested too deeply" } else { "A tool may not call itself" };
        return Err(ToolError::invalid(format!("{why}: {}.", callers.join(" → "))));
    }
    if cx.call.origin == Origin::Mission && script.standing != Standing::Exported {
        return Err(ToolError::invalid(format!(
            "A mission uses only exported tools. Run: barrhawk tool export {name}"
        )));
    }
    let (deadline, patience) = (cx.call.deadline, cx.call.patience);
    let mut running = Run::start(script, entry, input, cx.settings.flags.headed);
    let serving = async {
        loop {
            let (request, reply) = match running.next().await {
                Event::Ended(result) => return result,
                Event::Call(request, reply) => (request, reply),
            };
            let (acted, timeout) = (cx.call.acted, request.timeout_ms.map(|ms| Duration::from_millis(ms.into())));
            let is_check = toolbox.spec(&request.name).is_some_and(|spec| matches!(spec.effect, Effect::Checks(_)));
            cx.begin(cx.call.origin, is_check, timeout.or((!is_check).then_some(patience)));
            (cx.call.deadline, cx.call.acted, cx.call.callers) = (deadline, acted, callers.clone());
            drop(reply.send(call(request, reach, toolbox, cx).await));
        }
    };
    let too_slow = || {
        ToolError::new(
            ErrorKind::Timeout,
            format!("{name} did not finish in time. If it needs longer, raise stepTimeoutMs."),
        )
    };
    let result = timeout_at(deadline, serving).await.unwrap_or_else(|_| Err(too_slow()));
    // A recording has the script's call, and not the calls that it made.
    browser::forget_traces(cx);
    result.map(|value| answer_of(value, name))
}

async fn call(
    Request { name, args, .. }: Request,
    reach: &Reach,
    toolbox: &Toolbox,
    cx: &mut Context,
) -> Result<Output> {
    match reach {
        Reach::Catalog => {}
        Reach::Browser if name.starts_with("browser_") => {}
        Reach::Browser => {
            return Err(ToolError::denied(format!(
                "A tool that is applied to a failed step calls only browser tools, not {name}."
            )));
        }
        Reach::Restrained(step, own) => {
            if restraint::vet(&name, &args, step, cx).await?.is_some_and(|clicked| Some(&clicked) == own.as_ref()) {
                return Err(ToolError::denied("That is the step's own target, which the step would then press again."));
            }
        }
    }
    // The data stays in this process, so it need not be held to the limit of a message.
    let tool::Ended { result, mut data } = toolbox.call(&name, args, cx).await;
    data.iter_mut().for_each(|data| cx.secrets.mask_value(data));
    result.map(|output| Output { image: None, data, ..output })
}

/// A script gives text, the result of one of its calls, or any other JSON.
fn answer_of(value: Value, name: &str) -> Answer {
    match value {
        Value::Null => Answer::text(format!("{name} is done.")),
        Value::String(text) => Answer::text(text),
        Value::Object(mut result)
            if result.get("text").is_some_and(Value::is_string)
                && result.keys().all(|key| key == "text" || key == "data") =>
        {
            let data = result.shift_remove("data");
            Answer { data, ..Answer::text(result["text"].as_str().unwrap_or_default()) }
        }
        data => Answer::text(data.to_string()).with_data(data),
    }
}
