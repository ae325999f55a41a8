//! The life of a process that Bridge started.

use crate::{
    Bus,
    http::{self, Port},
};
use config::Settings;
use futures_util::StreamExt;
use protocol::{
    Address, Envelope, Result,
    line::{self, Frames},
    message::{Heartbeat, Ready},
};
use serde::{Deserialize, Serialize};
use std::{
    io,
    os::fd::{AsFd, FromRawFd},
    sync::Arc,
    time::Duration,
};
use tokio::{
    io::AsyncWriteExt,
    net::unix::pipe,
    signal::unix::{SignalKind, signal},
    sync::mpsc,
    time::{MissedTickBehavior, interval, timeout},
};
use tokio_util::codec::FramedRead;

/// Where a child finds the listener that Bridge bound for it.
pub const LISTENER_FD: i32 = 3;
/// A child ends by itself after this long, even if Bridge is no longer there to see to it.
const STOP_WITHIN: Duration = Duration::from_millis(2800);

/// The first line of a child's stdin.
#[derive(Serialize, Deserialize)]
pub struct Start {
    pub id: Address,
    pub settings: Arc<Settings>,
    pub has_listener: bool,
}

/// Doctor, an Igor or Frankenstein.
pub trait Component: Send + Sync + Sized + 'static {
    /// Takes each message in order, and must not wait.
    fn handle(self: &Arc<Self>, message: &Envelope) -> Result<()>;

    fn routes(self: &Arc<Self>, port: Port) -> Port;

    fn stop(self: Arc<Self>) -> impl Future<Output = ()>;
}

/// Runs a component until its stdin closes or it gets SIGTERM or SIGHUP.
pub async fn run_child<C: Component>(start: impl FnOnce(Bus, Arc<Settings>) -> Arc<C>) -> io::Result<()> {
    // If Bridge dies while we are stopped, we have to wake to see that. The system does it for an orphaned process
    // group, with a SIGHUP, but not where our new parent shares our session, as a container's first process may.
    let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_pdeathsig(nix::sys::signal::Signal::SIGCONT)?;
    let stdin = pipe::Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)?;
    let mut stdout = pipe::Sender::from_owned_fd(io::stdout().as_fd().try_clone_to_owned()?)?;
    let mut lines = FramedRead::new(stdin, Frames::lines());
    let Start { id, settings, has_listener } =
        serde_json::from_slice(&lines.next().await.ok_or(io::ErrorKind::UnexpectedEof)??)?;

    let (outbox, mut outgoing) = mpsc::unbounded_channel();
    let bus = Bus::new(id, move |envelope| drop(outbox.send(envelope)));
    tokio::spawn(async move {
        let mut batch = Vec::new();
        while outgoing.recv_many(&mut batch, 64).await > 0 {
            let mut bytes = Vec::new();
            batch.drain(..).for_each(|envelope| line::encode(&envelope, &mut bytes));
            stdout.write_all(&bytes).await?;
        }
        io::Result::Ok(())
    });

    let component = start(bus.clone(), settings.clone());
    if has_listener {
        http::serve(inherited_listener()?, component.routes(Port::new(id)), &settings)?;
    }
    bus.send(Address::Bridge, &Ready {});

    let mut heartbeats = interval(Duration::from_millis(settings.bridge.heartbeat_ms));
    heartbeats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            line = lines.next() => {
                let Some(Ok(line)) = line else { break };
                if let Some(message) = bus.receive(serde_json::from_slice(&line)?)
                    && let Err(error) = component.handle(&message)
                {
                    tracing::warn!("{id}: {}", error.message);
                    message.wants_reply.then(|| bus.reply::<()>((&message).into(), Err(error)));
                }
            }
            _ = heartbeats.tick() => bus.send(Address::Bridge, &Heartbeat {}),
            _ = terminate.recv() => break,
            _ = hangup.recv() => break,
        }
    }
    drop(timeout(STOP_WITHIN, component.stop()).await);
    Ok(())
}

fn inherited_listener() -> io::Result<std::net::TcpListener> {
    #[expect(unsafe_code, reason = "Bridge put a listener at this descriptor, and nothing else here owns it")]
    let inherited = unsafe { std::net::TcpListener::from_raw_fd(LISTENER_FD) };
    // The copy is closed on exec, so that no browser holds our port.
    inherited.try_clone()
}
