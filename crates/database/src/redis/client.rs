//! One connection to Redis.

use super::{
    Address,
    reply::{self, Reply, Taken},
};
use crate::{Host, engine::tls};
use rustls::pki_types::ServerName;
use std::{io, sync::Arc, time::Duration};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpStream, UnixStream},
};
use tokio_rustls::TlsConnector;
use tool::{ErrorKind, Result, ToolError};

const CONNECT_LIMIT: Duration = Duration::from_secs(5);

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

pub struct Client {
    stream: BufReader<Box<dyn Stream>>,
    /// The bytes of values that its replies have held so far.
    pub bytes_read: u64,
}

impl Client {
    pub async fn open(address: &Address) -> Result<Self> {
        let cause = match tokio::time::timeout(CONNECT_LIMIT, Self::greet(address)).await {
            Ok(Ok(client)) => return Ok(client),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer in {} s", CONNECT_LIMIT.as_secs()),
        };
        Err(ToolError::unreachable(format!(
            "Cannot connect to Redis, {address}: {}. Check that it runs, and the URL's scheme, password and number.",
            cause.trim_end_matches('.')
        )))
    }

    async fn greet(address: &Address) -> io::Result<Self> {
        let stream: Box<dyn Stream> = match &address.host {
            Host::Socket(path) => Box::new(UnixStream::connect(path).await?),
            Host::Name(name) => {
                let plain = TcpStream::connect((name.as_str(), address.port)).await?;
                plain.set_nodelay(true)?;
                match &address.tls {
                    None => Box::new(plain),
                    Some(wanted) => {
                        let config =
                            tls::client_config(wanted).await.map_err(|error| io::Error::other(error.message))?;
                        let name = ServerName::try_from(name.clone()).map_err(io::Error::other)?;
                        Box::new(TlsConnector::from(Arc::new(config)).connect(name, plain).await?)
                    }
                }
            }
        };
        let (mut client, number) =
            (Self { stream: BufReader::new(stream), bytes_read: 0 }, address.database.to_string());
        let login: Vec<&str> = match (&address.user, &address.password) {
            (Some(user), Some(password)) => vec!["AUTH", user, password],
            (None, Some(password)) => vec!["AUTH", password],
            (_, None) => vec!["PING"],
        };
        for command in [login].into_iter().chain((address.database > 0).then(|| vec!["SELECT", &number])) {
            let words: Vec<_> = command.into_iter().map(str::as_bytes).collect();
            if let Reply::Refusal(why) = client.exchange(&words).await? {
                return Err(io::Error::other(why));
            }
        }
        Ok(client)
    }

    /// Each word goes with its length, so no key or value can become a command.
    async fn exchange(&mut self, words: &[&[u8]]) -> io::Result<Reply> {
        let mut request = format!("*{}\r\n", words.len()).into_bytes();
        for word in words {
            request.extend([format!("${}\r\n", word.len()).as_bytes(), word, b"\r\n"].concat());
        }
        self.stream.write_all(&request).await?;
        self.stream.flush().await?;
        let mut taken = Taken::default();
        let reply = reply::read(&mut self.stream, &mut taken, 0).await;
        self.bytes_read += taken.bytes;
        reply
    }

    pub async fn call(&mut self, command: &str, arguments: &[&[u8]]) -> Result<Reply> {
        let reply = self.exchange(&[&[command.as_bytes()], arguments].concat()).await.map_err(|error| {
            ToolError::unreachable(format!(
                "The connection to Redis broke: {error}. Check that it runs, then try again."
            ))
        })?;
        let Reply::Refusal(why) = reply else { return Ok(reply) };
        let (kind, advice) = match why.split(' ').next().unwrap_or_default() {
            "NOPERM" | "NOAUTH" | "READONLY" => (ErrorKind::Denied, "Use an account and a server that allow it"),
            "WRONGTYPE" => (ErrorKind::Invalid, "db_redis_get shows the key's type"),
            "MOVED" | "ASK" | "CROSSSLOT" => (ErrorKind::Invalid, "In a cluster, connect to the node that has the key"),
            "LOADING" | "BUSY" | "OOM" | "MISCONF" => (ErrorKind::Unreachable, "Check the server, then try again"),
            _ => (ErrorKind::Invalid, "Correct the arguments"),
        };
        Err(ToolError::new(kind, format!("Redis refused {command}: {}. {advice}.", why.trim_end_matches('.'))))
    }

    /// One step of a SCAN of any kind: the next cursor, which is "0" at the end, and what was found.
    pub async fn scan(&mut self, command: &str, arguments: &[&[u8]]) -> Result<(String, Vec<Reply>)> {
        match <[Reply; 2]>::try_from(self.call(command, arguments).await?.into_list()) {
            Ok([cursor, found]) => Ok((cursor.text(), found.into_list())),
            Err(_) => Err(ToolError::unreachable(format!("The answer to {command} has no cursor. Check the URL."))),
        }
    }
}
