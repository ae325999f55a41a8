//! A crawl: the login, then one plan for each page, several side by side.

use crate::{
    Doctor,
    plans::{Tracked, new_plan},
};
use futures_util::{StreamExt, stream};
use graph::{Crawl, Graph, LeftOut, Limits, Reason, Sighting, Visit};
use mission::{Mission, Setting};
use protocol::{Address, ErrorKind, Object, Origin, Plan, PlanOutcome, Result, Step, ToolError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{path::PathBuf, sync::Arc};
use url::Url;

/// For one page, with all its buttons.
const PAGE_TIMEOUT_MS: u64 = 60_000;

protocol::messages! {
    "map.start" => StartMap, reply Mapped;
    "map.page" => MappingPage;
    "map.finished" => Mapped;
}

#[derive(Serialize, Deserialize)]
pub struct StartMap {
    pub url: Url,
    pub login: Option<PathBuf>,
    pub limits: Limits,
}

#[derive(Serialize, Deserialize)]
pub struct MappingPage {
    pub path: String,
}

#[derive(Serialize, Deserialize)]
pub struct Mapped(pub Graph);

impl Doctor {
    pub(crate) async fn map_site(self: Arc<Self>, order: StartMap) -> Result<Mapped> {
        let catalog = self.catalog(Origin::Mission).await.into_owned();
        let setting = Setting { settings: &self.settings, catalog: &catalog };
        let login = order.login.as_ref().map(|path| Mission::read(path, setting)).transpose()?;
        login.iter().try_for_each(|login| login.require_values(&Object::new(), &self.settings.secrets))?;
        let server = self.runs.server.ensure_up(&self.settings, &Ok(())).await?;
        let graph = self.crawl(order, login).await;
        if let Some(server) = server.and_then(Arc::into_inner) {
            server.stop().await;
        }
        graph.map(Mapped)
    }

    async fn run_to_end(self: &Arc<Self>, plan: Plan) -> Result<(PlanOutcome, Arc<Tracked>)> {
        let tracked = Tracked::new(&plan, &self.settings.secrets, self.runs.interrupted.child_token());
        let outcome = self.execute(plan, &tracked).await;
        tracked.failure().map_or(Ok((outcome, tracked)), Err)
    }

    async fn log_in(self: &Arc<Self>, login: &Mission) -> Result<Option<Value>> {
        let plan = Plan { keep_storage: true, heals: true, ..new_plan(Origin::Mission, login.steps.clone()) };
        let ran = self.run_to_end(plan).await;
        Ok(ran.map_err(|error| error.at(format!("The login, {}, did not pass", login.shown)))?.0.storage)
    }

    async fn crawl(self: &Arc<Self>, StartMap { url, limits, .. }: StartMap, login: Option<Mission>) -> Result<Graph> {
        let storage = match &login {
            Some(login) => self.log_in(login).await?,
            None => None,
        };
        let sessions = std::thread::available_parallelism().map_or(2, usize::from).clamp(2, 6);
        let sessions = if self.settings.flags.headed { 1 } else { sessions };
        let (mut crawl, mut is_first) = (Crawl::new(url.clone(), limits), true);
        while let Some(wave) = crawl.next_wave() {
            let looks: Vec<_> = wave.iter().map(|visit| self.look_at(visit, &url, &storage)).collect();
            let sightings: Vec<_> = stream::iter(looks).buffered(sessions).collect().await;
            for (visit, sighting) in wave.iter().zip(sightings) {
                let sighting = match sighting {
                    Ok(sighting) if is_first => require_start(visit, sighting, login.as_ref())?,
                    Ok(sighting) => sighting,
                    Err(error) if is_first || error.kind == ErrorKind::Cancelled => return Err(error),
                    Err(error) => {
                        let failed = LeftOut { why: Reason::Failed, what: format!("{} ({})", visit.path, error.kind) };
                        Sighting { left_out: [failed].into(), ..Sighting::default() }
                    }
                };
                crawl.note(visit, sighting);
            }
            is_first = false;
        }
        Ok(crawl.finish())
    }

    async fn look_at(self: &Arc<Self>, visit: &Visit, start: &Url, storage: &Option<Value>) -> Result<Sighting> {
        self.bus.send(Address::Bridge, &MappingPage { path: visit.path.clone() });
        let mut args = json!({ "url": visit.url, "start": start, "path": visit.path });
        if let Some((url, clicks)) = &visit.detour {
            (args["detour"], args["clicks"]) = (json!(url), json!(clicks));
        }
        let step = Step { timeout_ms: Some(PAGE_TIMEOUT_MS), ..Step::new("browser_map_page", args) };
        let plan = Plan { storage: storage.clone(), ..new_plan(Origin::Mission, vec![step]) };
        let (_, tracked) = self.run_to_end(plan).await?;
        let read = |data: Value| {
            let file = self.settings.root.path().join(data["file"].as_str()?);
            let bytes = std::fs::read(&file).ok()?;
            drop(std::fs::remove_file(file));
            serde_json::from_slice(&bytes).ok()
        };
        let data = tracked.read(|record| record.steps.first()?.outcome.as_ref()?.result.as_ref().ok()?.data.clone());
        data.and_then(read).ok_or_else(|| ToolError::crashed(format!("What was seen of {} is lost.", visit.path)))
    }
}

/// Refuses a crawl that cannot begin, whose graph would replace a good one.
fn require_start(visit: &Visit, sighting: Sighting, login: Option<&Mission>) -> Result<Sighting> {
    let Some(page) = &sighting.page else {
        let reason = sighting.left_out.iter().rfind(|left| left.why != Reason::Blocked);
        let why = reason.map_or(String::new(), |left| format!("{}: {}", left.why, left.what));
        return Err(ToolError::unreachable(format!("There is no page to start from ({why}). Give another URL.")));
    };
    let asks_for_password = page.forms.iter().flat_map(|form| &form.fields).any(|field| field.r#type == "password");
    match login.filter(|_| asks_for_password && page.path != visit.path) {
        Some(login) => Err(ToolError::check_failed(
            format!(
                "After {}, {} still leads to {}, which asks for a password. Check the login's password and origin.",
                login.shown, visit.path, page.path
            ),
            Value::Null,
        )),
        None => Ok(sighting),
    }
}
