//! The dashboard's port: the page, what it reads, and the WebSockets `/events` and `/control`.
//!
//! Viewers get envelopes' headings and events that were made for them, never a payload. With no viewer, nothing here runs.

mod control;
mod events;
mod files;
mod hub;
mod life;
mod socket;
mod vitals;

pub use hub::Hub;
pub use life::Life;

use crate::router::Router;
use axum::{
    Json,
    extract::{Path, State},
    routing::get,
};
use component::http::{HttpError, Port};
use protocol::{
    Address, ErrorKind, Result, SessionId, ToolError,
    dashboard::{Glance, Inquiry},
};
use serde_json::{Value, json};
use std::{net::TcpListener, sync::Arc, time::Duration};
use tokio::time::timeout;

/// The page has to work, and to offer a restart, while Doctor hangs.
const ANSWER_WITHIN: Duration = Duration::from_secs(3);

type Reply = Result<Json<Value>, HttpError>;

pub fn serve(listener: TcpListener, router: &Arc<Router>) -> Result<()> {
    let failed = |error| ToolError::unreachable(format!("The dashboard's port cannot be served: {error}."));
    router.hub.open_at(listener.local_addr().map_err(failed)?.port());
    let port = [
        ("GET /events", get(events::connect)),
        ("GET /control", get(control::connect)),
        ("GET /state", get(async |State(router): State<Arc<Router>>| Json(router.state().await))),
        ("GET /history", get(history)),
        ("GET /tools", get(tools)),
        ("GET /picture/{igor}/{session}", get(picture)),
        ("GET /reports/{*file}", get(files::report)),
        ("GET /page/{file}", get(files::asset)),
    ]
    .into_iter()
    .fold(Port::new(Address::Bridge), |port, (endpoint, handler)| {
        port.route(endpoint, handler.with_state(router.clone()))
    });
    let port = port.with_page(get(files::page), |path| path == "/" || path.starts_with("/reports/"));
    component::http::serve(listener, port, &router.settings).map_err(failed)
}

impl Router {
    pub(crate) async fn inquire(&self, inquiry: Inquiry) -> Result<Value> {
        let late = |_| ToolError::unreachable("Doctor does not answer. If that goes on, restart it.");
        Ok(timeout(ANSWER_WITHIN, self.bus.request(Address::Doctor, &inquiry)).await.map_err(late)??.0)
    }

    /// All that a viewer needs to begin with.
    async fn state(&self) -> Value {
        let mut state = self
            .inquire(Inquiry::Work)
            .await
            .unwrap_or_else(|error| json!({ "plans": [], "tasks": [], "sessions": [], "trouble": error.message }));
        state["root"] = self.settings.secrets.masked(self.settings.root.path().display().to_string()).into();
        state["version"] = protocol::VERSION.into();
        state["paused"] = self.hub.steering().is_paused.into();
        state["stats"] = vitals::stats(self);
        state
    }
}

async fn history(State(router): State<Arc<Router>>) -> Reply {
    let reports = router.hub.reports.lock().clone();
    Ok(Json(router.inquire(Inquiry::History(reports)).await?))
}

async fn tools(State(router): State<Arc<Router>>) -> Reply {
    Ok(Json(router.inquire(Inquiry::Tools).await?))
}

async fn picture(State(router): State<Arc<Router>>, Path((igor, session)): Path<(String, String)>) -> Reply {
    let igor = control::igor_named(&igor)?;
    if !router.components().iter().any(|component| component.id == igor) {
        return Err(
            ToolError::new(ErrorKind::NotFound, format!("There is no {igor}. GET /state lists the sessions.")).into()
        );
    }
    Ok(Json(router.bus.request(igor, &Glance { session: SessionId(session) }).await?.0))
}
