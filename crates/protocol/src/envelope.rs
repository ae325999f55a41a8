use crate::{Address, Result, ToolError};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

/// A payload with the `type` under which it travels.
pub trait Message: Serialize + DeserializeOwned {
    const TYPE: &'static str;
}

/// A message that gets exactly one reply: `Reply`, or an `error`.
pub trait Request: Message {
    type Reply: Message;
}

/// One line on the bus. Bridge reads all but the payload.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    pub id: u64,
    pub from: Address,
    pub to: Address,
    #[serde(rename = "type")]
    pub kind: String,
    /// Set on requests, so that Bridge can answer for a process that died.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wants_reply: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<u64>,
    pub payload: Box<RawValue>,
}

impl Envelope {
    pub fn new<M: Message>(id: u64, from: Address, to: Address, message: &M) -> Self {
        let payload = serde_json::value::to_raw_value(message).expect("messages are plain data with text keys");
        Self { id, from, to, kind: M::TYPE.to_owned(), wants_reply: false, reply_to: None, payload }
    }

    /// The payload as `M`. An `error` or `tool.error` message gives the error that it carries.
    pub fn read<M: Message>(&self) -> Result<M> {
        let broken = |error| ToolError::invalid(format!("{} sent a broken {} message: {error}", self.from, self.kind));
        if [ToolError::TYPE, crate::message::NoCreation::TYPE].contains(&self.kind.as_str()) {
            return Err(serde_json::from_str(self.payload.get()).map_err(broken)?);
        }
        serde_json::from_str(self.payload.get()).map_err(broken)
    }
}
