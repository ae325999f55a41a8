//! What all ports have in common: `/`, `/health`, the guard, JSON bodies and errors.

use crate::guard::{Caller, Linkable, guard};
use axum::{
    Json, Router,
    body::{Body, to_bytes},
    extract::{FromRequest, Request},
    http::StatusCode,
    middleware::from_fn_with_state,
    response::{IntoResponse, Response},
    routing::{MethodRouter, get},
};
use config::Settings;
use protocol::{Address, ErrorKind, Object, ToolError, VERSION, line::mend_surrogates};
use serde_json::{Value, json};
use std::{sync::Arc, time::Instant};

/// The largest request body.
pub const MAX_BODY_BYTES: usize = 8 << 20;

/// An error as `{error: {kind, message}}`.
pub struct HttpError(pub StatusCode, pub ToolError);

impl From<ToolError> for HttpError {
    fn from(error: ToolError) -> Self {
        let status = match error.kind {
            ErrorKind::Denied => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Unreachable | ErrorKind::Crashed => StatusCode::SERVICE_UNAVAILABLE,
            // The request is well formed, and these clauses of its intent are not understood.
            _ if error.details.as_ref().is_some_and(|details| details.get("clauses").is_some()) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            _ => StatusCode::BAD_REQUEST,
        };
        Self(status, error)
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": { "kind": self.1.kind, "message": self.1.message } }))).into_response()
    }
}

/// The bytes of a JSON body, within the limit and with lone surrogates mended.
pub async fn read_json(body: Body) -> Result<Vec<u8>, HttpError> {
    let too_large = |_| {
        let message = format!("A body is at most {} MiB. Send less at a time.", MAX_BODY_BYTES >> 20);
        HttpError(StatusCode::PAYLOAD_TOO_LARGE, ToolError::invalid(message))
    };
    let mut bytes = Vec::from(to_bytes(body, MAX_BODY_BYTES).await.map_err(too_large)?);
    mend_surrogates(&mut bytes);
    Ok(bytes)
}

/// A body read as a JSON object, whatever its content type says: `curl -d` calls it a form.
pub struct JsonObject(pub Object);

impl<S: Sync> FromRequest<S> for JsonObject {
    type Rejection = HttpError;

    async fn from_request(request: Request, _: &S) -> Result<Self, HttpError> {
        let bytes = read_json(request.into_body()).await?;
        match input::Document::parse("body", input::decode_text(&bytes, "The body")?)?.value {
            Value::Object(object) => Ok(Self(object)),
            _ => Err(ToolError::invalid("The body has to be a JSON object.").into()),
        }
    }
}

/// The routes of one process.
pub struct Port {
    id: Address,
    router: Router,
    endpoints: Vec<String>,
    trouble: Arc<dyn Fn() -> Option<String> + Send + Sync>,
    page: Option<(MethodRouter, Linkable)>,
}

impl Port {
    pub fn new(id: Address) -> Self {
        Self {
            id,
            router: Router::new(),
            endpoints: vec!["GET /health".to_owned()],
            trouble: Arc::new(|| None),
            page: None,
        }
    }

    /// Adds an endpoint, written as `GET /` lists it: `"GET /plans/{id}"`.
    pub fn route(mut self, endpoint: &str, handler: MethodRouter) -> Self {
        self.router = self.router.route(endpoint.rsplit(' ').next().unwrap_or(endpoint), handler);
        self.endpoints.push(endpoint.to_owned());
        self
    }

    /// Makes this the dashboard's port, which has a page at `/`.
    pub fn with_page(self, page: MethodRouter, is_linkable: Linkable) -> Self {
        Self { page: Some((page, is_linkable)), ..self }
    }

    /// Lets `/health` say what is wrong, if anything is.
    pub fn with_trouble(self, trouble: impl Fn() -> Option<String> + Send + Sync + 'static) -> Self {
        Self { trouble: Arc::new(trouble), ..self }
    }
}

/// Serves a port behind the guard, for as long as the process lives.
pub fn serve(
    listener: std::net::TcpListener,
    Port { id, router, endpoints, trouble, page }: Port,
    settings: &Settings,
) -> std::io::Result<()> {
    listener.set_nonblocking(true)?;
    let (started, port) = (Instant::now(), listener.local_addr()?.port());
    let component = if page.is_some() { json!("dashboard") } else { json!(id.role()) };
    let health = async move || {
        let uptime = u64::try_from(started.elapsed().as_millis()).unwrap_or_default();
        let mut health = json!({ "status": "healthy", "component": component, "pid": std::process::id(), "uptimeMs": uptime, "version": VERSION });
        let Some(trouble) = trouble() else { return (StatusCode::OK, Json(health)) };
        (health["status"], health["message"]) = ("unhealthy".into(), trouble.into());
        (StatusCode::SERVICE_UNAVAILABLE, Json(health))
    };
    let choices = format!("This port has {}.", endpoints.join(", "));
    let unknown = |status: StatusCode| {
        let error = ToolError::new(ErrorKind::NotFound, format!("There is no such endpoint. {choices}"));
        async move || HttpError(status, error)
    };
    let index = json!({ "component": id.role(), "version": VERSION, "endpoints": endpoints });
    let (front, is_linkable) = page.unwrap_or_else(|| (get(async move || Json(index)), |_| false));
    let app = (router.route("/", front).route("/health", get(health)))
        .fallback(unknown(StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(unknown(StatusCode::METHOD_NOT_ALLOWED))
        .layer(from_fn_with_state((port, settings.token.clone(), is_linkable), guard));
    let listener = tokio::net::TcpListener::from_std(listener)?;
    tokio::spawn(async move { axum::serve(listener, app.into_make_service_with_connect_info::<Caller>()).await });
    Ok(())
}
