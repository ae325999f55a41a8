use crate::{
    server::{Server, silent_port},
    trial,
};
use serde_json::json;
use tool::ErrorKind::{Invalid, Unreachable};

#[tokio::test]
async fn a_port_is_awaited_until_it_opens() {
    let (mut t, (socket, port)) = (trial(), silent_port());
    let (open, closed) = (
        json!({ "host": "127.0.0.1", "port": port }),
        json!({ "host": "127.0.0.1", "port": port, "closed": true, "timeoutMs": 30 }),
    );
    t.ok("wait_port", closed.clone()).await;
    t.fails(Unreachable, "wait_port", json!({ "host": "127.0.0.1", "port": port, "timeoutMs": 30 })).await;
    let (_, _listener) = tokio::join!(t.ok("wait_port", open), async { socket.listen(64).unwrap() });
    t.fails(Unreachable, "wait_port", closed).await;
    t.fails(Invalid, "wait_port", json!({ "host": "a/b", "port": port })).await;
}

#[tokio::test]
async fn a_url_is_awaited_until_its_status_and_text_are_right() {
    let app = Server::start().await;
    let mut t = app.trial();
    t.ok("wait_url", json!({ "url": "/starting", "text": "ready" })).await;
    assert_eq!(app.count(), 3);
    t.fails(Unreachable, "wait_url", json!({ "url": "/starting", "text": "done", "timeoutMs": 30 })).await;
    t.fails(Unreachable, "wait_url", json!({ "url": "/500", "timeoutMs": 30 })).await;
    t.ok("wait_url", json!({ "url": "/500", "status": 500 })).await;
}

#[tokio::test]
async fn a_server_that_never_answers_ends_the_wait_in_time() {
    let (socket, port) = silent_port();
    let _listener = socket.listen(8).unwrap();
    let error = trial()
        .fails(Unreachable, "wait_url", json!({ "url": format!("http://127.0.0.1:{port}"), "timeoutMs": 30 }))
        .await;
    assert!(error.message.contains("no answer"));
}
