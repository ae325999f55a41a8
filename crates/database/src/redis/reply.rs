//! Reads RESP2. The client libraries hold each reply whole, and one value can be 512 MB; this cuts as it reads.

use crate::cell::hex;
use futures_util::future::BoxFuture;
use serde_json::Value;
use std::io;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const VALUE_BYTES: u64 = 64_000;
/// Once a reply has taken so much, each further value keeps only [`LATE_VALUE_BYTES`].
pub const REPLY_BYTES: u64 = 2 << 20;
const LATE_VALUE_BYTES: u64 = 256;
const LINE_BYTES: u64 = 4096;
const MOST_ITEMS: u64 = 50_000;
const MOST_DEPTH: usize = 8;

pub enum Reply {
    Nil,
    Integer(i64),
    Bytes { bytes: Vec<u8>, is_cut: bool },
    List(Vec<Reply>),
    Refusal(String),
}

impl Reply {
    pub fn integer(&self) -> i64 {
        if let Self::Integer(value) = self { *value } else { 0 }
    }

    pub fn into_list(self) -> Vec<Self> {
        if let Self::List(items) = self { items } else { Vec::new() }
    }

    pub fn is_cut(&self) -> bool {
        match self {
            Self::Bytes { is_cut, .. } => *is_cut,
            Self::List(items) => items.iter().any(Self::is_cut),
            _ => false,
        }
    }

    pub fn text(&self) -> String {
        let Self::Bytes { bytes, is_cut } = self else { return String::new() };
        let text = match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            // The cut fell inside a character.
            Err(error) if *is_cut && error.error_len().is_none() => {
                String::from_utf8_lossy(&bytes[..error.valid_up_to()]).into_owned()
            }
            Err(_) => format!("\\x{}", hex(bytes)),
        };
        if *is_cut { text + "…" } else { text }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Nil | Self::Refusal(_) => Value::Null,
            Self::Integer(value) => (*value).into(),
            Self::Bytes { .. } => self.text().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
        }
    }
}

/// What one reply has taken so far.
#[derive(Default)]
pub struct Taken {
    pub bytes: u64,
    items: u64,
}

pub fn read<'a>(
    from: &'a mut (impl AsyncBufRead + Unpin + Send),
    taken: &'a mut Taken,
    depth: usize,
) -> BoxFuture<'a, io::Result<Reply>> {
    Box::pin(async move {
        let (foreign, mut line) = (|| io::Error::other("its answer is not one that Redis gives"), Vec::new());
        if (&mut *from).take(LINE_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Err(io::Error::other("it closed the connection"));
        }
        let (kind, rest) = line.strip_suffix(b"\r\n").and_then(<[u8]>::split_first).ok_or_else(foreign)?;
        let text = String::from_utf8_lossy(rest);
        taken.items += 1;
        match (kind, text.parse::<i64>()) {
            _ if taken.items > MOST_ITEMS || depth > MOST_DEPTH => {
                Err(io::Error::other("its answer has too many parts"))
            }
            (b'+', _) if depth == 0 => Ok(Reply::Bytes { bytes: rest.to_vec(), is_cut: false }),
            (b'-', _) if depth == 0 => Ok(Reply::Refusal(text.into_owned())),
            (b':', Ok(value)) => Ok(Reply::Integer(value)),
            (b'$' | b'*', Ok(-1)) => Ok(Reply::Nil),
            (b'$', Ok(length @ 0..)) => {
                let length = length.unsigned_abs();
                let kept = length.min(if taken.bytes < REPLY_BYTES { VALUE_BYTES } else { LATE_VALUE_BYTES });
                let (mut bytes, rest) = (vec![0; kept as usize], length - kept + 2);
                from.read_exact(&mut bytes).await?;
                if tokio::io::copy_buf(&mut (&mut *from).take(rest), &mut tokio::io::sink()).await? < rest {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                taken.bytes += kept;
                Ok(Reply::Bytes { bytes, is_cut: kept < length })
            }
            (b'*', Ok(count @ 0..)) => {
                let mut items = Vec::new();
                for _ in 0..count {
                    items.push(read(from, taken, depth + 1).await?);
                }
                Ok(Reply::List(items))
            }
            _ => Err(foreign()),
        }
    })
}
