//! YAML as JSON, with `<<` merged.

use super::scalar;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use std::cell::Cell;
use tool::{Object, ToolError};

/// Aliases let a small file stand for a huge one.
const EXPANDED_BYTES: usize = 8 << 20;

pub fn parse(text: &str) -> tool::Result<Value> {
    let read = Budget(&Cell::new(EXPANDED_BYTES)).deserialize(serde_yaml_ng::Deserializer::from_str(text));
    read.map_err(|error| ToolError::invalid(format!("Mend its YAML: {error}.")))
}

/// Reads a value while there are bytes left for it.
#[derive(Clone, Copy)]
struct Budget<'a>(&'a Cell<usize>);

impl Budget<'_> {
    fn spend<E: Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.0.get().checked_sub(bytes).ok_or_else(|| E::custom("it expands to over 8 MB"))?;
        self.0.set(left);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(size_of::<Value>())?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! plain {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E>(self, value: $type) -> Result<Value, E> { Ok(value.into()) })*
    };
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a value with no tag such as !reset")
    }

    plain!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len()).map(|()| text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Object::new();
        while let Some((key, value)) = entries.next_entry_seed(self, self)? {
            let key = scalar(&key).unwrap_or_default();
            if object.insert(key.clone(), value).is_some() {
                return Err(A::Error::custom(format!("{key} is given twice")));
            }
        }
        let sources = match object.shift_remove("<<") {
            Some(Value::Array(all)) => all,
            one => Vec::from_iter(one),
        };
        for source in sources {
            let Value::Object(source) = source else { return Err(A::Error::custom("<< takes only mappings")) };
            source.into_iter().for_each(|(key, value)| _ = object.entry(key).or_insert(value));
        }
        Ok(object.into())
    }
}
