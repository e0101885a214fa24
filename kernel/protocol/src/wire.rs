//! Messages as signed ZeroMQ frames.

use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use jupyter_protocol::{JupyterMessage, UnknownMessage};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::Sha256;

pub const PROTOCOL_VERSION: &str = "5.4";
const DELIMITER: &[u8] = b"<IDS|MSG>";

/// A message whose signature is good. Its content stays raw, so that even a request that cannot
/// be understood can be answered.
#[derive(Clone, Debug)]
pub struct Incoming {
    identities: Vec<Bytes>,
    pub header: Value,
    pub metadata: Value,
    pub content: Bytes,
}

impl Incoming {
    pub fn kind(&self) -> &str {
        self.header["msg_type"].as_str().unwrap_or_default()
    }

    /// A message for the client that sent this one, or for IOPub, with this one as its parent.
    pub fn child(&self, kind: &str, content: impl Serialize) -> Outgoing {
        Outgoing {
            identities: self.identities.clone(),
            id: format!("{:032x}", fastrand::u128(..)),
            kind: kind.to_owned(),
            parent: self.header.clone(),
            metadata: json!({}),
            content: json!(content),
        }
    }

    pub fn reply(&self, content: impl Serialize) -> Outgoing {
        self.child(&self.kind().replace("_request", "_reply"), content)
    }

    pub fn is_request(&self) -> bool {
        self.kind().ends_with("_request")
    }

    pub fn refuse(&self, cause: impl std::fmt::Display) -> Outgoing {
        let cause = format!("cannot serve this {}: {cause}", self.kind());
        self.reply(json!({
            "status": "error", "ename": "bad-request", "evalue": cause, "traceback": [cause],
        }))
    }
}

#[derive(Clone, Debug)]
pub struct Outgoing {
    identities: Vec<Bytes>,
    id: String,
    kind: String,
    parent: Value,
    pub metadata: Value,
    content: Value,
}

impl Outgoing {
    /// Addresses the message to IOPub's subscribers instead of one client.
    pub fn broadcast(mut self) -> Self {
        self.identities = vec![Bytes::from(self.kind.clone())];
        self
    }
}

#[derive(Clone)]
pub struct Codec {
    /// An empty key turns signing off.
    key: Option<Hmac<Sha256>>,
    session: String,
}

impl Codec {
    pub fn new(key: &str) -> Self {
        let key = Hmac::new_from_slice(key.as_bytes()).ok().filter(|_| !key.is_empty());
        Codec { key, session: format!("{:032x}", fastrand::u128(..)) }
    }

    fn mac(&self, parts: &[Bytes]) -> Option<Hmac<Sha256>> {
        self.key.clone().map(|mac| parts.iter().fold(mac, Mac::chain_update))
    }

    pub fn decode(&self, frames: &[Bytes]) -> Result<Incoming, &'static str> {
        let at = frames.iter().position(|f| f == DELIMITER).ok_or("it has no delimiter")?;
        let signed = frames.get(at + 2..at + 6).ok_or("it has too few frames")?;
        if let Some(mac) = self.mac(signed) {
            let signature = hex::decode(&frames[at + 1]).unwrap_or_default();
            mac.verify_slice(&signature).map_err(|_| "its signature is wrong")?;
        }
        let header: Value = serde_json::from_slice(&signed[0]).unwrap_or_default();
        header["msg_type"].as_str().ok_or("its header has no msg_type")?;
        let metadata = serde_json::from_slice(&signed[2]).unwrap_or_default();
        Ok(Incoming {
            identities: frames[..at].to_vec(),
            header,
            metadata,
            content: signed[3].clone(),
        })
    }

    pub fn encode(&self, message: Outgoing) -> Vec<Bytes> {
        let blank = UnknownMessage { msg_type: message.kind, content: Value::Null };
        let mut header = JupyterMessage::new(blank, None).header;
        header.msg_id = message.id;
        header.username = "kernel".to_owned();
        header.session.clone_from(&self.session);
        header.version = PROTOCOL_VERSION.to_owned();
        // Python's clients expect microseconds, where chrono writes from none to nine decimals.
        let date = header.date.format("%Y-%m-%dT%H:%M:%S%.6fZ").to_string();
        let mut header = json!(header);
        header["date"] = date.into();
        let parts = [header, message.parent, message.metadata, message.content]
            .map(|part| Bytes::from(part.to_string()));
        let signature = self.mac(&parts).map(|mac| hex::encode(mac.finalize().into_bytes()));
        let mut frames = message.identities;
        frames.extend([Bytes::from_static(DELIMITER), signature.unwrap_or_default().into()]);
        frames.extend(parts);
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn frames(codec: &Codec, code: &str) -> Vec<Bytes> {
        let cause = Incoming {
            identities: vec![Bytes::from_static(b"client")],
            header: json!({}),
            metadata: json!({}),
            content: Bytes::new(),
        };
        codec.encode(cause.child("execute_request", json!({ "code": code })))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_message_survives_the_trip(code: String) {
            let codec = Codec::new("key");
            let message = codec.decode(&frames(&codec, &code)).unwrap();
            prop_assert_eq!(message.kind(), "execute_request");
            let content: Value = serde_json::from_slice(&message.content).unwrap();
            prop_assert_eq!(content, json!({ "code": code }));
        }

        #[test]
        fn any_change_to_a_signed_frame_is_refused(frame in 1..7usize, extra: u8) {
            let codec = Codec::new("key");
            let mut frames = frames(&codec, "1");
            frames[frame] = [&frames[frame][..], &[extra]].concat().into();
            prop_assert!(codec.decode(&frames).is_err());
        }
    }
}
