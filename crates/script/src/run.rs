//! A script at work. It has a thread of its own, so one that loops holds up nothing else.

use crate::engine::{Clock, evaluate};
use protocol::{Object, Output, Result, Script, ToolError};
use rquickjs::Function;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

const THREAD_STACK_BYTES: usize = 4 << 20;

/// Which of a script's functions runs.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Default,
    Recover,
}

/// A call that a script wants made.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub name: String,
    pub args: Object,
    pub timeout_ms: Option<u32>,
}

pub enum Event {
    /// The script waits for the reply.
    Call(Request, oneshot::Sender<Result<Output>>),
    Ended(Result<Value>),
}

/// Once this is dropped, the script makes no more calls and soon ends.
pub struct Run(mpsc::Receiver<Event>);

impl Run {
    pub fn start(script: &Script, entry: Entry, input: Value, headed: bool) -> Self {
        let (events, heard) = mpsc::channel(1);
        let (file, source) = (script.file.clone(), script.source.clone());
        let task = json!({ "entry": entry, "input": input, "headed": headed }).to_string();
        let work = move || {
            let clock = Clock::start();
            let host = host(events.clone(), clock.clone());
            let result = evaluate((&file, &source), &clock, "enter", |ctx, enter, exports| {
                enter.call((exports, task, Function::new(ctx, host)?))
            });
            drop(events.blocking_send(Event::Ended(result)));
        };
        drop(std::thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(work));
        Self(heard)
    }

    pub async fn next(&mut self) -> Event {
        let lost = || Event::Ended(Err(ToolError::crashed("The tool's thread ended without a result.")));
        self.0.recv().await.unwrap_or_else(lost)
    }
}

fn host(events: mpsc::Sender<Event>, clock: Clock) -> impl Fn(String) -> String {
    move |request| {
        let misspoken = |error| ToolError::invalid(format!("Call a tool as tools.NAME({{ …arguments }}): {error}."));
        let result = serde_json::from_str(&request).map_err(misspoken).and_then(|request| {
            let (reply, replied) = oneshot::channel();
            drop(events.blocking_send(Event::Call(request, reply)));
            clock.stopped_for(|| replied.blocking_recv()).unwrap_or_else(|_| {
                clock.expire();
                Err(ToolError::crashed("Nobody waits for this tool any longer."))
            })
        });
        json!(result).to_string()
    }
}
