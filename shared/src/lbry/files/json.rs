//! One JSON value: a header in a node's or a wallet's spelling, hex, or an RPC reply around those.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use super::{hex, strip_0x};
use crate::lbry::{Hash256, Header};

#[derive(Clone, Copy)]
enum Field {
    Version,
    Previous,
    MerkleRoot,
    ClaimTrieRoot,
    Time,
    Bits,
    Nonce,
    Height,
    /// What a reply or a record wraps.
    Content,
    Error,
}

/// The node's and the wallet's name of each [`Field`], in its order.
const NAMES: [[&str; 2]; 10] = [
    ["version", "version"],
    ["previousblockhash", "prev_block_hash"],
    ["merkleroot", "merkle_root"],
    ["nameclaimroot", "claim_trie_root"],
    ["time", "timestamp"],
    ["bits", "bits"],
    ["nonce", "nonce"],
    ["height", "block_height"],
    ["result", "hex"],
    ["error", "message"],
];

/// As much of a value as a header can need, borrowed from the input.
#[derive(Default)]
pub enum Value<'a> {
    #[default]
    Absent,
    Integer(i128),
    Text(Cow<'a, str>),
    List(Vec<Self>),
    Object(Box<Object<'a>>),
    Other,
}

#[derive(Default)]
pub struct Object<'a>([Value<'a>; NAMES.len()]);

impl Value<'_> {
    /// Appends the value's headers, and gives the first one's height if that is stated.
    pub fn decode(&self, headers: &mut Vec<Header>) -> Result<Option<u32>, String> {
        match self {
            Self::Text(digits) => hex::decode(digits, headers).map(|()| None),
            Self::List(items) => {
                let heights: Result<Vec<_>, _> = items.iter().map(|item| item.decode(headers)).collect();
                Ok(heights?.first().copied().flatten())
            }
            Self::Object(object) => object.decode(headers),
            _ => Err("expected a header, as a JSON object or in hex".into()),
        }
    }
}

impl Object<'_> {
    fn decode(&self, headers: &mut Vec<Header>) -> Result<Option<u32>, String> {
        let height = self.has(Field::Height).then(|| self.number(Field::Height)).transpose()?;
        if self.has(Field::Content) {
            return Ok(self.get(Field::Content).decode(headers)?.or(height));
        }
        if self.has(Field::Error) {
            return Err(format!("this is an error reply, not a header: {:?}", self.message()));
        }
        let merkle_root = self.hash(Field::MerkleRoot)?;
        let is_genesis = || height.map_or_else(|| merkle_root == Header::genesis().merkle_root, |at| at == 0);
        let has_previous = self.has(Field::Previous) || !is_genesis();
        headers.push(Header {
            version: self.number(Field::Version)?,
            previous: if has_previous { self.hash(Field::Previous)? } else { Hash256::default() },
            merkle_root,
            claim_trie_root: self.hash(Field::ClaimTrieRoot)?,
            time: self.number(Field::Time)?,
            bits: self.number(Field::Bits)?,
            nonce: self.number(Field::Nonce)?,
        });
        Ok(height)
    }

    fn get(&self, field: Field) -> &Value<'_> {
        &self.0[field as usize]
    }

    fn has(&self, field: Field) -> bool {
        !matches!(self.get(field), Value::Absent)
    }

    fn message(&self) -> &str {
        match self.get(Field::Error) {
            Value::Text(message) => message,
            Value::Object(error) => error.message(),
            _ => "",
        }
    }

    fn hash(&self, field: Field) -> Result<Hash256, String> {
        let hash = match self.get(field) {
            Value::Text(digits) => strip_0x(digits.trim()).parse().ok(),
            _ => None,
        };
        hash.ok_or_else(|| self.complaint(field, "64 hex digits"))
    }

    fn number(&self, field: Field) -> Result<u32, String> {
        let number = match (self.get(field), field) {
            // Nodes print the version as a signed number.
            (&Value::Integer(number @ ..0), Field::Version) => {
                i32::try_from(number).ok().map(i32::cast_unsigned)
            }
            (&Value::Integer(number), _) => number.try_into().ok(),
            (Value::Text(text), _) => {
                let (text, digits) = (text.trim(), strip_0x(text.trim()));
                // A node's `bits` are 8 hex digits; the wallet's, even when quoted, are 9 decimal ones.
                let is_hex = digits != text || matches!(field, Field::Bits) && digits.len() <= 8;
                u32::from_str_radix(digits, if is_hex { 16 } else { 10 }).ok()
            }
            _ => None,
        };
        number.ok_or_else(|| self.complaint(field, "a whole number of 32 bits"))
    }

    fn complaint(&self, field: Field, expected: &str) -> String {
        let name = match NAMES[field as usize] {
            [node, wallet] if node == wallet => format!("`{node}`"),
            [node, wallet] => format!("`{node}` (or `{wallet}`)"),
        };
        match (self.has(field), field) {
            (true, _) => format!("{name} must be {expected}"),
            (false, Field::ClaimTrieRoot) => format!(
                "the header has no claim-trie root, {name}, and cannot be rebuilt without it; \
                 `getblockheader HASH false` gives the whole header in hex"
            ),
            (false, _) => format!("the header has no {name}"),
        }
    }
}

impl<'de> Deserialize<'de> for Value<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value<'de>, E> {
        Ok(Value::Absent)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Value<'de>, E> {
        Ok(Value::Other)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value<'de>, E> {
        Ok(Value::Integer(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value<'de>, E> {
        Ok(Value::Integer(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value<'de>, E> {
        Ok(if number.fract() == 0.0 { Value::Integer(number as i128) } else { Value::Other })
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Value<'de>, E> {
        Ok(if text.is_empty() { Value::Absent } else { Value::Text(text.into()) })
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'de>, E> {
        Ok(Value::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value<'de>, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value<'de>, A::Error> {
        let mut object = Box::<Object>::default();
        while let Some(key) = entries.next_key()? {
            let key = if let Value::Text(key) = key { key } else { "".into() };
            match NAMES.iter().position(|names| names.iter().any(|name| name.eq_ignore_ascii_case(&key))) {
                Some(field) => object.0[field] = entries.next_value()?,
                None => _ = entries.next_value::<IgnoredAny>()?,
            }
        }
        Ok(Value::Object(object))
    }
}
