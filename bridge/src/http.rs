//! Bridge's port.

use crate::{ToolChoice, mcp, router::Router};
use axum::{Json, http::header::CONTENT_TYPE, routing::get};
use component::http::Port;
use protocol::{Address, Result, ToolError, dashboard::Inquiry, message::ComponentState};
use std::{net::TcpListener, sync::Arc};

pub fn serve(listener: TcpListener, router: &Arc<Router>, tools: ToolChoice) -> Result<()> {
    let [listed, measured, watched] = [(); 3].map(|()| router.clone());
    let metrics = async move || {
        // The rest is still worth having while Doctor is down.
        let latencies = measured.inquire(Inquiry::Latencies).await.unwrap_or_default();
        let components = measured.components();
        (
            [(CONTENT_TYPE, "text/plain; version=0.0.4")],
            measured.metrics.lock().render(&components) + latencies.as_str().unwrap_or_default(),
        )
    };
    let trouble = move || {
        let failed = watched
            .components()
            .into_iter()
            .filter(|child| child.state == ComponentState::Failed)
            .map(|child| child.id.to_string());
        let (failed, limits) = (failed.collect::<Vec<_>>().join(", "), &watched.settings.bridge.restarts);
        let (max, seconds) = (limits.max, limits.window_ms / 1000);
        (!failed.is_empty()).then(|| {
            format!("Gave up on {failed} after {max} restarts in {seconds} s. Read the log, then restart BarrHawk.")
        })
    };
    let port = Port::new(Address::Bridge)
        .route("GET /components", get(async move || Json(listed.components())))
        .route("GET /metrics", get(metrics))
        .route("POST /mcp", mcp::http_service(router.clone(), tools))
        .with_trouble(trouble);
    component::http::serve(listener, port, &router.settings)
        .map_err(|error| ToolError::unreachable(format!("Bridge's port cannot be served: {error}.")))
}
