//! Framing: one JSON text between each two delimiters.

use crate::Envelope;
use bytes::{Buf, BytesMut};
use std::io;
use tokio_util::codec::Decoder;

/// The longest line that a process reads from another.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// Of a value in a message. The reader of a line stops at twice this, the message's own levels included.
pub const MAX_DEPTH: usize = 64;

pub fn is_too_deep(value: &serde_json::Value) -> bool {
    fn exceeds(value: &serde_json::Value, room: usize) -> bool {
        let mut inner = value
            .as_array()
            .into_iter()
            .flatten()
            .chain(value.as_object().into_iter().flat_map(|object| object.values()));
        inner.any(|inner| room == 0 || exceeds(inner, room - 1))
    }
    exceeds(value, MAX_DEPTH)
}

/// Splits a stream into JSON texts, in time linear in its length, and mends their lone surrogates.
pub struct Frames {
    delimiter: u8,
    limit: usize,
    searched: usize,
}

impl Frames {
    pub fn new(delimiter: u8, limit: usize) -> Self {
        Self { delimiter, limit, searched: 0 }
    }

    pub fn lines() -> Self {
        Self::new(b'\n', MAX_LINE_BYTES)
    }
}

impl Decoder for Frames {
    type Item = BytesMut;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        let end = memchr::memchr(self.delimiter, &buffer[self.searched..]).map(|at| self.searched + at);
        if end.unwrap_or(buffer.len()) > self.limit {
            return Err(io::Error::other(format!("a message is longer than {} MiB", self.limit >> 20)));
        }
        let Some(end) = end else {
            self.searched = buffer.len();
            return Ok(None);
        };
        self.searched = 0;
        let mut frame = buffer.split_to(end);
        buffer.advance(1);
        mend_surrogates(&mut frame);
        Ok(Some(frame))
    }

    /// Drops an unfinished last frame: its writer died before it had said it.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        self.decode(buffer)
    }
}

/// Appends `envelope` and a newline.
pub fn encode(envelope: &Envelope, buffer: &mut Vec<u8>) {
    serde_json::to_writer(&mut *buffer, envelope).expect("an envelope is plain data");
    buffer.push(b'\n');
}

/// JavaScript strings may hold half a surrogate pair, and Rust's may not. Each such escape becomes U+FFFD.
pub fn mend_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match unit(json, at) {
            Some(0xD800..=0xDBFF) if matches!(unit(json, at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    fn split(mut frames: Frames, bytes: &[u8], chunk: usize) -> io::Result<Vec<BytesMut>> {
        let (mut buffer, mut found) = (BytesMut::new(), Vec::new());
        for part in bytes.chunks(chunk) {
            buffer.extend_from_slice(part);
            while let Some(frame) = frames.decode(&mut buffer)? {
                found.push(frame);
            }
        }
        Ok(found)
    }

    #[test]
    fn a_line_past_the_limit_is_refused_before_it_ends() {
        assert!(split(Frames::new(b'\n', 8), b"123456789", 3).is_err());
        assert_eq!(split(Frames::new(b'\n', 8), b"12345678\n", 3).unwrap().len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn texts_survive_any_chunking(texts: Vec<String>, chunk in 1usize..40) {
            let stream: String = texts.iter().map(|text| serde_json::to_string(text).unwrap() + "\n").collect();
            let frames = split(Frames::lines(), stream.as_bytes(), chunk).unwrap();
            let read: Vec<String> = frames.iter().map(|frame| serde_json::from_slice(frame).unwrap()).collect();
            prop_assert_eq!(read, texts);
        }

        #[test]
        fn any_utf16_reads_as_its_lossy_form(units in prop::collection::vec(prop_oneof![0xD7F0u16..0xE010, 0x5Cu16..0x76], 0..12)) {
            let escaped: String = units.iter().map(|&unit| if unit == 0x5C { r"\\".into() } else { format!("\\u{unit:04x}") }).collect();
            let frames = split(Frames::lines(), format!("\"{escaped}\"\n").as_bytes(), 7).unwrap();
            prop_assert_eq!(serde_json::from_slice::<String>(&frames[0]).unwrap(), String::from_utf16_lossy(&units));
        }
    }
}
