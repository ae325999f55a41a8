//! From a request that has passed the guard to a WebSocket.

use axum::{
    extract::Request,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use component::http::{HttpError, MAX_BODY_BYTES};
use futures_util::SinkExt;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use protocol::ToolError;
use std::time::Duration;
use tokio::time::timeout;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message, Utf8Bytes,
        handshake::derive_accept_key,
        protocol::{Role, WebSocketConfig},
    },
};

/// A peer that takes nothing for this long is dropped.
const STALLED_AFTER: Duration = Duration::from_secs(10);

pub type Socket = WebSocketStream<TokioIo<Upgraded>>;

pub fn accept<F>(request: Request, serve: impl FnOnce(Socket) -> F + Send + 'static) -> Result<Response, HttpError>
where
    F: Future<Output: Send> + Send,
{
    let key = request.headers().get(header::SEC_WEBSOCKET_KEY);
    let key = key.ok_or_else(|| ToolError::invalid("This is a WebSocket. Connect to it with ws://."))?;
    let key = derive_accept_key(key.as_bytes());
    tokio::spawn(async move {
        let Ok(upgraded) = hyper::upgrade::on(request).await else { return };
        let config = WebSocketConfig::default().max_message_size(Some(MAX_BODY_BYTES));
        serve(WebSocketStream::from_raw_socket(TokioIo::new(upgraded), Role::Server, Some(config)).await).await;
    });
    let headers =
        [(header::CONNECTION, "upgrade"), (header::UPGRADE, "websocket"), (header::SEC_WEBSOCKET_ACCEPT, &key)];
    Ok((StatusCode::SWITCHING_PROTOCOLS, headers).into_response())
}

/// Writes texts in one go. None if the peer has gone or stalled.
pub async fn write(socket: &mut Socket, texts: Vec<Utf8Bytes>) -> Option<()> {
    let writing = async {
        for text in texts {
            socket.feed(Message::Text(text)).await?;
        }
        socket.flush().await
    };
    timeout(STALLED_AFTER, writing).await.ok()?.ok()
}
