//! `/events`: a snapshot, then what happens.

use super::{
    hub::event,
    socket::{self, Socket},
    vitals,
};
use crate::router::Router;
use axum::{
    extract::{Request, State},
    response::Response,
};
use component::http::HttpError;
use futures_util::StreamExt;
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::broadcast::{Receiver, error::TryRecvError},
    time::sleep,
};
use tokio_tungstenite::tungstenite::Utf8Bytes;

/// Events gather for this long, so that a tool call's are one write, which comes after its answer.
const GATHER: Duration = Duration::from_millis(25);

pub async fn connect(State(router): State<Arc<Router>>, request: Request) -> Result<Response, HttpError> {
    socket::accept(request, async move |socket| {
        let events = router.hub.subscribe();
        follow_viewers(&router);
        stream(&router, socket, events).await;
        follow_viewers(&router);
    })
}

/// Starts what runs for viewers with the first, and stops it with the last.
fn follow_viewers(router: &Arc<Router>) {
    let mut ticker = router.hub.ticker.lock();
    if (router.hub.viewers() > 0) != ticker.is_some() {
        match ticker.take() {
            Some(running) => running.abort(),
            None => *ticker = Some(tokio::spawn(vitals::report(router.clone())).abort_handle()),
        }
        router.steer();
    }
}

/// `first` and all that waits behind it. None if some have been lost.
fn backlog(first: Utf8Bytes, events: &mut Receiver<Utf8Bytes>) -> Option<Vec<Utf8Bytes>> {
    let mut batch = vec![first];
    loop {
        match events.try_recv() {
            Ok(event) => batch.push(event),
            Err(TryRecvError::Lagged(_)) => return None,
            Err(_) => return Some(batch),
        }
    }
}

async fn stream(router: &Router, mut socket: Socket, mut events: Receiver<Utf8Bytes>) -> Option<()> {
    loop {
        socket::write(&mut socket, vec![event("snapshot", router.state().await)]).await?;
        loop {
            let first = tokio::select! {
                first = events.recv() => first,
                heard = socket.next() => {
                    heard?.ok()?;
                    continue;
                }
            };
            sleep(GATHER).await;
            let Some(batch) = first.ok().and_then(|first| backlog(first, &mut events)) else { break };
            socket::write(&mut socket, batch).await?;
        }
        events = events.resubscribe();
    }
}
