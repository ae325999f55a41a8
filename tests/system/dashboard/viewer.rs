use crate::{
    processes::rig::{Instance, step},
    support::{PATIENCE, Site},
};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async, tungstenite::Message};

/// A program on one of the dashboard's sockets.
pub struct Viewer {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    pub heard: Vec<Value>,
}

impl Viewer {
    async fn connect(instance: &Instance, path: &str) -> Self {
        let url = format!("ws://127.0.0.1:{}{path}", instance.port("dashboard"));
        Self { socket: connect_async(url).await.unwrap().0, heard: Vec::new() }
    }

    /// On `/events`, having heard the snapshot.
    pub async fn watch(instance: &Instance) -> Self {
        let mut viewer = Self::connect(instance, "/events").await;
        assert_eq!(viewer.next().await.unwrap()["event"], "snapshot");
        viewer
    }

    /// None once the socket has closed.
    pub async fn next(&mut self) -> Option<&Value> {
        let message = timeout(PATIENCE, self.socket.next()).await.expect("nothing came")?.ok()?;
        self.heard.push(serde_json::from_slice(&message.into_data()).unwrap());
        self.heard.last()
    }

    /// The first event of this name, whether it has come or is yet to.
    pub async fn hears(&mut self, name: &str) -> Value {
        let hearing = async {
            loop {
                if let Some(event) = self.heard.iter().find(|event| event["event"] == name) {
                    return event.clone();
                }
                self.next().await.unwrap();
            }
        };
        timeout(PATIENCE, hearing).await.unwrap_or_else(|_| panic!("no {name} came"))
    }
}

/// The answer of `/control`.
pub async fn order(instance: &Instance, action: &str, params: Value) -> Value {
    let mut control = Viewer::connect(instance, "/control").await;
    control.socket.send(Message::text(json!({ "action": action, "params": params }).to_string())).await.unwrap();
    control.next().await.unwrap().clone()
}

/// The result of an action that has to work.
pub async fn done(instance: &Instance, action: &str, params: Value) -> Value {
    let answer = order(instance, action, params).await;
    assert_eq!(answer["ok"], true, "{answer}");
    answer["result"].clone()
}

/// A plan that shows the shop, and then waits for a page that never comes.
pub fn endless(shop: &Site) -> Value {
    json!({ "url": shop.url("/"), "steps": [step("browser_navigate", json!({ "url": shop.url("/never") }))] })
}

pub const GREETER: &str = "export const description = 'Greets';\nexport const schema = { type: 'object', properties: {} };\n\
                           export default async function () { return '<b>hello</b>'; }";
