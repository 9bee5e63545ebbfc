//! Reads datagrams as protocol/connection.md describes them, sharing no code with the library.

use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use serde_json::{Value, json};
use snow::params::{DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver};

pub(super) fn unhex(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}

pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count).unwrap()
    }

    fn fixed(&mut self, bytes: usize) -> u64 {
        self.take(bytes).iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    fn varint(&mut self) -> u64 {
        let byte = self.fixed(1);
        if byte < 0x80 { byte } else { byte & 0x7f | self.varint() << 7 }
    }

    fn run(&mut self) -> &'a [u8] {
        let length = self.varint();
        self.take(length as usize)
    }

    fn all(mut self, item: impl Fn(&mut Self) -> Value) -> Value {
        std::iter::from_fn(|| (!self.0.is_empty()).then(|| item(&mut self))).collect()
    }

    fn record(&mut self) -> Value {
        json!({"id": self.varint(), "body": hex::encode(self.run())})
    }

    fn catalog_entry(&mut self) -> Value {
        json!({
            "key": self.varint(),
            "layout": hex::encode(self.take(8)),
            "flags": self.fixed(1),
            "name": str::from_utf8(self.run()).unwrap(),
        })
    }

    fn control(&mut self) -> Value {
        let (id, mut body) = (self.varint(), Reader(self.run()));
        let control = match id {
            0 => json!({
                "control": "join",
                "version": body.varint(),
                "features": body.varint(),
                "fingerprint": hex::encode(body.take(8)),
                "ticket": hex::encode(body.run()),
                "join_data": hex::encode(body.run()),
            }),
            1 => {
                let entries: Value = (0..body.varint()).map(|_| body.catalog_entry()).collect();
                json!({"control": "catalog", "entries": entries})
            }
            2 => json!({
                "control": "welcome",
                "client": body.varint(),
                "features": body.varint(),
                "tick_rate": body.varint(),
                "first_tick": body.varint(),
                "clock": body.varint(),
                "secret": hex::encode(body.take(32)),
                "grace_ms": body.varint(),
            }),
            3 => json!({"control": "ready"}),
            4 => json!({
                "control": "redirect",
                "address": str::from_utf8(body.run()).unwrap(),
                "ticket": hex::encode(body.run()),
                "key": hex::encode(body.run()),
            }),
            _ => panic!("control message {id}"),
        };
        assert!(body.0.is_empty(), "{control}");
        control
    }

    fn chunk(&mut self, channel: u64) -> Value {
        let tagged = self.varint();
        let mut chunk = json!({"frame": "chunk", "channel": channel, "sequence": tagged >> 1});
        if tagged & 1 == 1 {
            (chunk["index"], chunk["count"]) = (self.varint().into(), self.varint().into());
            chunk["bytes"] = hex::encode(self.run()).into();
        } else {
            let item = if channel == 0x7f { Self::control } else { Self::record };
            chunk["records"] = Reader(self.run()).all(item);
        }
        chunk
    }

    fn frame(&mut self) -> Value {
        match self.fixed(1) {
            channel @ ..0x40 => {
                let records = Reader(self.run()).all(Self::record);
                json!({"frame": "records", "channel": channel, "records": records})
            }
            channel @ ..0x80 => self.chunk(channel),
            0x80 => json!({
                "frame": "ack",
                "largest": self.varint(),
                "delay": self.varint(),
                "unread": self.varint(),
                "streak": self.varint(),
                "older": hex::encode(self.run()),
            }),
            0x81 => json!({"frame": "ping"}),
            0x82 => json!({"frame": "loading"}),
            0x83 => json!({"frame": "tick", "tick": self.varint()}),
            0x84 => json!({"frame": "clock", "time": self.varint()}),
            0x85 => {
                json!({"frame": "close", "chunks": self.varint(), "reason": hex::encode(self.run())})
            }
            0x86 => json!({"frame": "padding", "bytes": self.take(self.0.len()).len()}),
            kind => panic!("frame {kind}"),
        }
    }

    pub(super) fn status(mut self) -> Value {
        assert_eq!(self.fixed(1), 8);
        json!({
            "nonce": hex::encode(self.take(8)),
            "wire_version": self.fixed(2),
            "version": self.fixed(4),
            "clients": self.fixed(4),
            "max_clients": self.fixed(4),
            "flags": self.fixed(1),
            "data": hex::encode(self.run()),
        })
    }

    /// A packet's number and frames. Without a key, it must end in the session id.
    pub(super) fn packet(mut self, key: Option<[u8; 32]>, session_id: &[u8]) -> (u64, Value) {
        let datagram = self.0;
        assert_eq!(self.fixed(1), 0);
        let number = self.varint();
        let frames = match key {
            Some(key) => decrypt(key, number, &datagram[..datagram.len() - self.0.len()], self.0),
            None => self.0.strip_suffix(session_id).unwrap().to_vec(),
        };
        (number, Reader(&frames).all(Reader::frame))
    }
}

pub(super) fn fingerprint(entries: &Value) -> String {
    let mut input = [&7u64.to_le_bytes()[..], b"catalog"].concat();
    for entry in entries.as_array().unwrap() {
        input.extend(entry["key"].as_u64().unwrap().to_le_bytes());
        input.extend(unhex(&entry["layout"]));
        input.extend(entry["flags"].as_u64().unwrap().to_le_bytes());
    }
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100000001b3);
    hex::encode(input.iter().fold(0xcbf29ce484222325, step).to_le_bytes())
}

fn decrypt(key: [u8; 32], number: u64, associated: &[u8], sealed: &[u8]) -> Vec<u8> {
    let mut nonce = [0; 12];
    nonce[4..].copy_from_slice(&number.to_le_bytes());
    let (body, &tag) = sealed.split_last_chunk::<16>().unwrap();
    let mut body = body.to_vec();
    ChaCha20Poly1305::new(&key.into())
        .decrypt_inout_detached(&nonce.into(), associated, body.as_mut_slice().into(), &tag.into())
        .unwrap();
    body
}

fn hash(parts: &[&[u8]]) -> [u8; 32] {
    let mut hasher = DefaultResolver.resolve_hash(&HashChoice::Blake2s).unwrap();
    let mut digest = [0; 32];
    hasher.input(&parts.concat());
    hasher.result(&mut digest);
    digest
}

fn derive(chain: [u8; 32], input: &[u8]) -> [[u8; 32]; 2] {
    let mut hasher = DefaultResolver.resolve_hash(&HashChoice::Blake2s).unwrap();
    let [mut first, mut second] = [[0; 32]; 2];
    hasher.hkdf(&chain, input, 2, &mut first, &mut second, &mut []);
    [first, second]
}

/// Follows the key exchange as the client. Gives the server's public key, and each side's key.
pub(super) fn exchange(secret: &[u8], connect: &[u8], accept: &[u8]) -> (Vec<u8>, [[u8; 32]; 2]) {
    let mut curve = DefaultResolver.resolve_dh(&DHChoice::Curve25519).unwrap();
    curve.set(secret);
    assert_eq!(curve.pubkey(), &connect[44..76]);
    let agree = |public: &[u8]| {
        let mut shared = [0; 32];
        curve.dh(public, &mut shared).unwrap();
        shared
    };
    let (ephemeral, sealed_key, sealed_terms) = (&accept[9..41], &accept[41..89], &accept[89..]);
    let prologue = [b"netcore\x01\x00", &connect[1..9], &connect[33..43]].concat();

    let chain = hash(&[b"Noise_NX_25519_ChaChaPoly_BLAKE2s"]);
    let so_far = [&prologue[..], curve.pubkey(), &[], ephemeral];
    let transcript = so_far.iter().fold(chain, |before, part| hash(&[&before, part]));
    let [chain, key] = derive(chain, &agree(ephemeral));
    let server_key = decrypt(key, 0, &transcript, sealed_key);
    let [chain, key] = derive(chain, &agree(&server_key));
    assert_eq!(decrypt(key, 0, &hash(&[&transcript, sealed_key]), sealed_terms).len(), 10);
    (server_key, derive(chain, &[]))
}
