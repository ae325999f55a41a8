//! One QuickJS runtime for one use, and what its failures mean.

use protocol::{ErrorKind, Result, ToolError};
use rquickjs::{CaughtError, Context, Ctx, Function, Module, Object, Promise, Runtime};
use serde::de::DeserializeOwned;
use std::{
    cell::{Cell, RefCell},
    hash::{BuildHasher, RandomState},
    rc::Rc,
    time::{Duration, Instant},
};

/// How long a script may compute. The time that its calls take does not count.
const COMPUTING: Duration = Duration::from_secs(2);
const MEMORY_BYTES: usize = 32 << 20;
/// Well within the stack of any thread that runs one.
const STACK_BYTES: usize = 512 << 10;

const MAX_UNHEEDED: usize = 1000;

/// When a script has computed for too long.
#[derive(Clone)]
pub struct Clock(Rc<Cell<Instant>>);

impl Clock {
    pub fn start() -> Self {
        Self(Rc::new(Cell::new(Instant::now() + COMPUTING)))
    }

    pub fn stopped_for<T>(&self, wait: impl FnOnce() -> T) -> T {
        let (since, result) = (Instant::now(), wait());
        self.0.set(self.0.get() + since.elapsed());
        result
    }

    /// Ends the script at its next step.
    pub fn expire(&self) {
        self.0.set(Instant::now());
    }

    fn is_over(&self) -> bool {
        Instant::now() >= self.0.get()
    }
}

/// Loads `source`, and gives what the promise from `enter` resolves to. `enter` gets the function of `glue.js` that is
/// named `glue`, and the script's exports.
pub fn evaluate<T: DeserializeOwned>(
    (file, source): (&str, &str),
    clock: &Clock,
    glue: &str,
    enter: impl for<'js> FnOnce(Ctx<'js>, Function<'js>, Object<'js>) -> rquickjs::Result<Promise<'js>>,
) -> Result<T> {
    let no_engine = |error| ToolError::crashed(format!("The JavaScript engine did not start: {error}."));
    let (runtime, watched) = (Runtime::new().map_err(no_engine)?, clock.clone());
    runtime.set_memory_limit(MEMORY_BYTES);
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(move || watched.is_over())));
    let unheeded = track_rejections(&runtime, file, clock);
    let json = Context::full(&runtime).map_err(no_engine)?.with(|ctx| {
        let exports_of = |name: &str, source: &str| {
            let (module, loading) = Module::declare(ctx.clone(), name, source)?.eval()?;
            loading.finish::<()>()?;
            module.namespace()
        };
        let run = || {
            let glue = exports_of("sandbox", include_str!("glue.js"))?.get(glue)?;
            let json = enter(ctx.clone(), glue, exports_of(file, source)?)?.finish::<Option<String>>()?;
            ctx.drain_jobs()
                .map_err(|error| error.into_value(&ctx).map_or_else(|error| error, |value| ctx.throw(value)))?;
            Ok(json)
        };
        run().map_err(|error| explain(CaughtError::from_error(&ctx, error), file, clock))
    })?;
    if let Some((_, error)) = unheeded.take().into_iter().next() {
        return Err(error.at(format!("{file} did not await a call that failed")));
    }
    serde_json::from_str(json.as_deref().unwrap_or("null"))
        .map_err(|error| ToolError::invalid(format!("{file} gave something that cannot be used: {error}.")))
}

/// The rejected promises that nothing has handled, each by its identity. A check whose `await` was forgotten must not
/// pass in silence.
fn track_rejections(runtime: &Runtime, file: &str, clock: &Clock) -> Rc<RefCell<Vec<(u64, ToolError)>>> {
    let unheeded = Rc::<RefCell<Vec<_>>>::default();
    let (list, file, clock, identities) = (unheeded.clone(), file.to_owned(), clock.clone(), RandomState::new());
    runtime.set_host_promise_rejection_tracker(Some(Box::new(move |_, promise, reason, is_handled| {
        let identity = identities.hash_one(&promise);
        if is_handled {
            let place = list.borrow().iter().rposition(|(known, _)| *known == identity);
            place.into_iter().for_each(|place| drop(list.borrow_mut().remove(place)));
        } else if list.borrow().len() < MAX_UNHEEDED {
            let caught = reason.as_exception().cloned().map_or(CaughtError::Value(reason), CaughtError::Exception);
            let error = explain(caught, &file, &clock);
            list.borrow_mut().push((identity, error));
        }
    })));
    unheeded
}

fn explain(caught: CaughtError, file: &str, clock: &Clock) -> ToolError {
    if clock.is_over() {
        let message =
            format!("{file} computed for more than {COMPUTING:?}, and was stopped. Look for an endless loop.");
        return ToolError::new(ErrorKind::Timeout, message);
    }
    let too_large = format!("it needs more than {} MiB of memory", MEMORY_BYTES >> 20);
    let (what, stack) = match caught {
        CaughtError::Exception(error) => {
            let text = |key| error.get::<_, String>(key).unwrap_or_default();
            if let Ok(kind) = serde_json::from_value(text("kind").into()) {
                let details = error.get::<_, rquickjs::Value>("details").ok();
                let details = details.and_then(|details| error.ctx().json_stringify(details).ok()??.to_string().ok());
                let details = details.and_then(|json| serde_json::from_str(&json).ok());
                return ToolError { details, ..ToolError::new(kind, text("message")) };
            }
            let what = match text("message") {
                message if message == "out of memory" => too_large,
                message if message.starts_with("could not load module") => "a tool can import nothing".to_owned(),
                message => format!("{}: {message}", text("name")),
            };
            (what, text("stack"))
        }
        // With no memory left for an error, QuickJS throws null.
        CaughtError::Value(value) if value.is_null() => (too_large, String::new()),
        CaughtError::Value(value) => (
            format!("it threw {}", value.get::<rquickjs::Coerced<String>>().map(|text| text.0).unwrap_or_default()),
            String::new(),
        ),
        CaughtError::Error(rquickjs::Error::WouldBlock) => {
            ("it awaits a promise that nothing will settle".to_owned(), String::new())
        }
        CaughtError::Error(error) => (error.to_string(), String::new()),
    };
    let after_file = stack.split_once(&format!("{file}:")).map(|(_, after)| after);
    let line =
        after_file.and_then(|after| after.split([')', '\n']).next()).map_or(String::new(), |line| format!(":{line}"));
    ToolError::invalid(format!("{file}{line}: {}.", what.trim_end_matches('.')))
}
