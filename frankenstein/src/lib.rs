//! Frankenstein makes tools from repeated failures, checks every tool's file as it changes, and keeps each one's record.
//!
//! It is the only writer of tools. It runs none of them beyond loading it, and never touches a browser.

mod folders;
mod model;
mod template;
mod watch;
mod workshop;

pub use workshop::Workshop;

use axum::{Json, routing::get};
use component::{
    Bus, Component,
    http::{HttpError, Port},
};
use config::Settings;
use protocol::{
    Address, Envelope, MODEL_WRITTEN, Message, Result, ToolError, ToolSpec,
    message::{CreateTool, Creation, EditTool, NoCreation, ScanShelf, ToolUsed},
};
use std::sync::Arc;
use tokio::{sync::Mutex, task::spawn_blocking};

pub struct Frankenstein {
    bus: Bus,
    settings: Arc<Settings>,
    workshop: Arc<Mutex<Workshop>>,
    built_ins: Vec<ToolSpec>,
    model: Option<llm::Model>,
}

impl Frankenstein {
    /// Does `job` on the folders as they are now, one job at a time, and tells Doctor what is on the shelf afterwards.
    /// Loading a tool can take seconds, so it happens off the thread that sends heartbeats.
    async fn work<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Workshop) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (mut workshop, bus) = (self.workshop.clone().lock_owned().await, self.bus.clone());
        let working = spawn_blocking(move || {
            workshop.scan();
            let result = job(&mut workshop);
            workshop.news().inspect(|shelf| bus.send(Address::Doctor, shelf));
            result
        });
        working.await.map_err(|_| ToolError::crashed("Frankenstein hit a bug. The log on stderr says where."))?
    }

    async fn create(&self, request: CreateTool) -> Result<Creation> {
        let failure = request.incident.failure.clone();
        let (draft, wanted) = (template::for_failure(&failure)?, failure.clone());
        let why = match self.work(move |workshop| workshop.adopt(draft, &wanted)).await {
            Ok(name) => return Ok(Creation { name }),
            Err(error) => error,
        };
        let Some(model) = &self.model else {
            return Err(ToolError { message: format!("{} No model is set to write another.", why.message), ..why });
        };
        let name = template::name_for(MODEL_WRITTEN, &failure);
        self.work(move |workshop| workshop.require_free(&name)).await?;
        let draft = model::write(model, &request, &self.built_ins, &self.settings).await?;
        Ok(Creation { name: self.work(move |workshop| workshop.adopt(draft, &failure)).await? })
    }

    pub fn start(bus: Bus, settings: Arc<Settings>, built_ins: Vec<ToolSpec>) -> Arc<Self> {
        let workshop = Arc::new(Mutex::new(Workshop::new(settings.root.clone(), &built_ins)));
        let model = settings.model.as_ref().map(llm::Model::new);
        let frankenstein = Arc::new(Self { bus, settings, workshop, built_ins, model });
        tokio::spawn(watch::follow(frankenstein.clone()));
        frankenstein
    }
}

impl Component for Frankenstein {
    fn handle(self: &Arc<Self>, message: &Envelope) -> Result<()> {
        let me = self.clone();
        match message.kind.as_str() {
            ScanShelf::TYPE => self.bus.answer(message, |_: ScanShelf| async move {
                me.work(|workshop| Ok(workshop.repeat_news().view())).await
            }),
            EditTool::TYPE => self.bus.answer(message, |EditTool { name, edit }| async move {
                me.work(move |workshop| workshop.edit(&name, edit)).await
            }),
            CreateTool::TYPE => {
                let (request, asked) = (message.read()?, message.into());
                tokio::spawn(async move {
                    match me.create(request).await {
                        Ok(created) => me.bus.reply(asked, Ok(created)),
                        Err(error) => me.bus.reply(asked, Ok(NoCreation(error))),
                    }
                });
            }
            ToolUsed::TYPE => {
                let ToolUsed { name, succeeded } = message.read()?;
                tokio::spawn(async move {
                    let counted = me.work(move |workshop| workshop.count(&name, succeeded)).await;
                    counted.unwrap_or_else(|error| tracing::warn!("{}", error.message));
                });
            }
            other => return Err(ToolError::invalid(format!("Frankenstein takes no {other} message."))),
        }
        Ok(())
    }

    fn routes(self: &Arc<Self>, port: Port) -> Port {
        let me = self.clone();
        let tools = async move || Ok::<_, HttpError>(Json(me.work(|workshop| Ok(workshop.view())).await?));
        port.route("GET /tools", get(tools))
    }

    /// The calls that are being counted are not lost.
    async fn stop(self: Arc<Self>) {
        drop(self.workshop.lock().await);
    }
}
