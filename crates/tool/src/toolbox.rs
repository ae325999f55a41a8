use crate::{Answer, Context, Overflow, Tool, arguments, limit};
use config::Grant;
use futures_util::{FutureExt, future::BoxFuture};
use protocol::{About, ErrorKind, LazyAbout, Object, Output, Result, ToolError, ToolSpec};
use serde_json::Value;
use std::{panic::AssertUnwindSafe, sync::Arc};
use tokio::time::{Instant, timeout_at};

/// The most of a result that travels as data. `save_as` keeps all of it.
const DATA_BYTES: usize = 64_000;

type Entry<T> = for<'a> fn(Object, &'a mut Context) -> BoxFuture<'a, Result<T>>;

/// What does a tool's work, once its arguments have been checked.
pub trait Runner: Send + Sync + 'static {
    /// `toolbox` is the one that it is called through, for calls of its own.
    fn run<'a>(&'a self, toolbox: &'a Toolbox, args: Object, cx: &'a mut Context) -> BoxFuture<'a, Result<Answer>>;
}

impl Runner for Entry<Answer> {
    fn run<'a>(&'a self, _: &'a Toolbox, args: Object, cx: &'a mut Context) -> BoxFuture<'a, Result<Answer>> {
        self(args, cx)
    }
}

struct Declared {
    spec: ToolSpec,
    grant: Option<Grant>,
    runner: Box<dyn Runner>,
    observe: Entry<()>,
}

/// How a call ended.
pub struct Ended {
    /// Masked and within the limit.
    pub result: Result<Output>,
    /// The result whole and unmasked, which must not leave the process.
    pub data: Option<Value>,
}

impl Ended {
    /// Masks a tool's result, and holds it to the limit.
    pub fn of(result: Result<Answer>, cx: &Context) -> Self {
        match result {
            Ok(answer) => Self { data: answer.data.clone(), result: finish(answer, cx) },
            Err(error) => Self { data: None, result: Err(finish_error(error, cx)) },
        }
    }
}

/// The tools of one process, and the one way to call them.
#[derive(Clone, Default)]
pub struct Toolbox(Vec<Arc<Declared>>);

fn parse<T: Tool>(args: Object) -> Result<T> {
    serde_json::from_value(args.into()).map_err(|error| ToolError::invalid(format!("{}: {error}.", T::NAME)))
}

fn about<T: Tool>() -> About {
    let mut schema = input::schema_of::<T>();
    let description = schema.shift_remove("description").and_then(|text| text.as_str().map(str::to_owned));
    schema.entry("properties").or_insert_with(|| Object::new().into());
    arguments::allow_descriptions(&mut schema);
    let description = description.unwrap_or_default();
    let (description, keywords) = description.split_once(" Keywords: ").unwrap_or((&description, ""));
    About { description: description.to_owned(), keywords: keywords.to_owned(), schema }
}

impl Toolbox {
    pub fn add<T: Tool>(&mut self) -> &mut Self {
        let run: Entry<Answer> = |args, cx| Box::pin(async move { parse::<T>(args)?.run(cx).await });
        self.0.push(Arc::new(Declared {
            spec: ToolSpec {
                name: T::NAME.to_owned(),
                about: LazyAbout::new(about::<T>),
                effect: T::EFFECT,
                writes: T::WRITES,
                grant: T::GRANT.map(|grant| grant.to_string()),
                listed: T::LISTED,
            },
            grant: T::GRANT,
            runner: Box::new(run),
            observe: |args, cx| Box::pin(async move { parse::<T>(args)?.observe(cx).await }),
        }));
        self
    }

    /// Adds a tool that only becomes known at run time.
    pub fn load(&mut self, spec: ToolSpec, runner: impl Runner) {
        let observe: Entry<()> = |_, _| Box::pin(async { Ok(()) });
        self.0.push(Arc::new(Declared { spec, grant: None, runner: Box::new(runner), observe }));
    }

    pub fn specs(&self) -> impl Iterator<Item = &ToolSpec> {
        self.0.iter().map(|tool| &tool.spec)
    }

    pub fn spec(&self, name: &str) -> Option<&ToolSpec> {
        self.specs().find(|spec| spec.name == name)
    }

    /// Calls a tool, once [`Context::begin`] has set the call up.
    pub async fn call(&self, name: &str, args: Object, cx: &mut Context) -> Ended {
        let result = self.enter(name, args, cx, |all, tool, args, cx| tool.runner.run(all, args, cx)).await;
        Ended::of(result, cx)
    }

    /// Lets a check note what is there before an action. See [`Tool::observe`].
    pub async fn observe(&self, name: &str, args: Object, cx: &mut Context) -> Result<()> {
        let observed = self.enter(name, args, cx, |_, tool, args, cx| (tool.observe)(args, cx)).await;
        observed.map_err(|error| finish_error(error, cx))
    }

    async fn enter<T>(
        &self,
        name: &str,
        args: Object,
        cx: &mut Context,
        entry: for<'a> fn(&'a Self, &'a Declared, Object, &'a mut Context) -> BoxFuture<'a, Result<T>>,
    ) -> Result<T> {
        let tool = self.0.iter().find(|tool| tool.spec.name == name);
        let tool = tool.ok_or_else(|| ToolError::invalid(format!("There is no tool {name:?} here.")))?;
        if let Some(grant) = tool.grant {
            cx.settings.require(grant, name)?;
        }
        let args = arguments::check_arguments(args, &tool.spec.schema);
        let args = args.map_err(|problem| ToolError::invalid(format!("{name}: {problem}")))?;
        let deadline = cx.call.deadline;
        let seconds = deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        match timeout_at(deadline, AssertUnwindSafe(entry(self, tool, args, cx)).catch_unwind()).await {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => {
                Err(ToolError::crashed(format!("{name} hit a bug in BarrHawk. The log on stderr says where.")))
            }
            Err(_) => Err(ToolError::new(
                ErrorKind::Timeout,
                format!("{name} did not finish within {seconds:.1} s. If it needs longer, raise stepTimeoutMs."),
            )),
        }
    }
}

fn can_travel(data: &Value) -> bool {
    !protocol::line::is_too_deep(data) && data.to_string().len() <= DATA_BYTES
}

fn finish(Answer { mut text, data, image, overflow }: Answer, cx: &Context) -> Result<Output> {
    cx.secrets.mask(&mut text);
    limit::fit(&mut text, overflow, cx).map_err(|error| error.acted(cx.call.acted))?;
    let mut data = data.filter(can_travel);
    data.iter_mut().for_each(|data| cx.secrets.mask_value(data));
    Ok(Output { text, data, image })
}

fn finish_error(mut error: ToolError, cx: &Context) -> ToolError {
    cx.secrets.mask_error(&mut error);
    if limit::fit(&mut error.message, Overflow::default(), cx).is_err() {
        error.message = limit::clip(&error.message, limit::ANSWER_BYTES - 20);
    }
    error.details = error.details.filter(|details| can_travel(details));
    error.acted(cx.call.acted)
}
