//! The MCP server. It turns requests into messages to Doctor, which has the catalog.

mod listing;
mod prompts;
mod sessions;
mod transport;

pub use listing::ToolChoice;
pub use transport::{http_service, serve_stdio};

use crate::router::Router;
use protocol::{
    Address, Output, Result, VERSION,
    message::{CallTool, CancelCall},
};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
        GetPromptResponse, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams,
        ProgressNotificationParam, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use sessions::Sessions;
use std::{pin::pin, sync::Arc, time::Duration};
use tokio::time::{Instant, sleep};

const PROGRESS_EVERY: Duration = Duration::from_millis(500);

/// Serves one client.
pub struct Server {
    router: Arc<Router>,
    tools: ToolChoice,
    sessions: Sessions,
}

impl Server {
    /// Waits for a call's result, passing on the client's cancellation and reporting progress if it asked for that.
    async fn follow(&self, call: CallTool, context: &RequestContext<RoleServer>) -> Result<Output> {
        let (bus, started) = (&self.router.bus, Instant::now());
        let token = context.meta.get_progress_token();
        self.router.progress.lock().extend(token.as_ref().map(|_| (call.call, call.name.clone())));
        self.router.hub.requested(&call);
        let mut reply = pin!(bus.request(Address::Doctor, &call));
        let mut is_cancelled = false;
        let result = loop {
            tokio::select! {
                biased;
                result = &mut reply => break result,
                () = context.ct.cancelled(), if !is_cancelled => {
                    is_cancelled = true;
                    bus.send(Address::Doctor, &CancelCall { call: call.call });
                }
                () = sleep(PROGRESS_EVERY), if token.is_some() && !is_cancelled => {
                    let message = self.router.progress.lock().get(&call.call).cloned().unwrap_or_default();
                    let progress = token.clone().map(|token| ProgressNotificationParam::new(token, started.elapsed().as_secs_f64()).with_message(message));
                    if let Some(progress) = progress {
                        drop(context.peer.notify_progress(progress).await);
                    }
                }
            }
        };
        self.router.progress.lock().remove(&call.call);
        self.router.metrics.lock().count_call(result.is_err(), started.elapsed());
        self.router.hub.responded(&call, &result, started.elapsed());
        result
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let dashboard = self.router.hub.url().map(|url| format!("\n\nThe user can watch at {url}"));
        ServerConfig::new(ServerCapabilities::builder().enable_prompts().enable_tools().build())
            .with_server_info(Implementation::new("barrhawk", VERSION))
            .with_instructions(include_str!("instructions.md").trim_end().to_owned() + &dashboard.unwrap_or_default())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let catalog = self.router.bus.request(Address::Doctor, &self.tools.request()).await;
        let catalog = catalog.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(catalog.0.iter().map(listing::listed).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let session = self.sessions.of(&context);
        let call = CallTool {
            call: self.router.bus.fresh_id(),
            session: session.id.clone(),
            name: request.name.into_owned(),
            args: request.arguments.unwrap_or_default(),
        };
        // No `structuredContent`: some clients drop the text when they get that.
        let result = match self.follow(call, &context).await {
            Ok(Output { text, image, .. }) => {
                let image = image.map(|image| ContentBlock::image(image.base64, image.mime));
                CallToolResult::success([ContentBlock::text(text)].into_iter().chain(image).collect())
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&request.name, &request.arguments.unwrap_or_default()).map(Into::into)
    }
}
