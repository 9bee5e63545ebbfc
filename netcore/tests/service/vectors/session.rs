//! The seeded sessions that the vectors record.

use netcore::connection::{Encryption, ServerKey};
use netcore::time::TickRate;
use netcore::transport::{Description, MemoryNetwork, MemoryTransport};
use netcore::{
    Channel, ClientConfig, Delivery, Message, Recipient, ServerConfig, Side, Tick, Transport,
};
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::reader::{Reader, exchange};
use crate::rig::*;
use crate::tap::{Tap, tap};

pub(super) const SERVER_SECRET: [u8; 32] = [0x42; 32];

/// Only the client has it, so that the two sides exchange their catalogs.
#[derive(Message)]
#[message(id = 70, to_server, optional)]
struct Wave;

pub(super) type Datagrams = Vec<(Side, Vec<u8>)>;

pub(super) fn network() -> MemoryNetwork {
    MemoryNetwork::with_description(Description::new("narrow", 380))
}

pub(super) fn server(transport: MemoryTransport, encryption: Encryption) -> Node {
    let mut protocol = protocol();
    protocol.set_version(3);
    let mut server = Node::new(protocol, 0);
    let config = with(|config: &mut ServerConfig| {
        (config.connection.encryption, config.features) = (encryption, 0b110);
        (config.tick_rate, config.first_tick) = (TickRate::new(30).unwrap(), Tick::new(1000));
        config.grace_period = secs(30);
        config.key = Some(ServerKey::from_bytes(SERVER_SECRET));
    });
    server.start_server(transport, config).unwrap();
    server
}

pub(super) fn client(transport: impl Transport, encryption: Encryption) -> Node {
    let mut protocol = protocol();
    protocol.set_version(3).add::<Wave>().unwrap();
    let mut client = Node::new(protocol, 1);
    let config = with(|config: &mut ClientConfig| {
        (config.connection.encryption, config.features) = (encryption, 0b011);
        (config.ticket, config.join_data) = (b"unread".to_vec(), b"Ada".to_vec());
    });
    client.start_client(transport, config).unwrap();
    client
}

/// What the client draws from its seed: a nonce, then the seed of its key exchange.
pub(super) fn client_ephemeral_secret() -> [u8; 32] {
    let (mut bytes, mut drawn) = ([0; 32], [0; 40]);
    bytes[0] = 1;
    ChaCha20Rng::from_seed(bytes).fill_bytes(&mut drawn);
    ChaCha20Rng::from_seed(drawn[8..].try_into().unwrap()).fill_bytes(&mut bytes);
    bytes
}

/// Joins while time stands still, so that the welcome's clock does not depend on how long it takes.
pub(super) fn join(encryption: Encryption) -> (Rig, Datagrams) {
    let (mut rig, mut datagrams) = (Rig::idle(network(), protocol()), Vec::new());
    rig.server = server(rig.network.server(), encryption);
    rig.clients.push(client(Tap::new(rig.network.client()), encryption));
    rig.frame = ms(0);
    record(&mut rig, 10, &mut datagrams);
    rig.frame = ms(10);
    (rig, datagrams)
}

/// Plays a whole session. The encrypted one is shorter, since its frames are the same.
pub(super) fn play(encryption: Encryption) -> (Rig, Datagrams) {
    let (mut rig, mut datagrams) = join(encryption);
    rig.server.advance_tick();
    rig.server.advance_tick();
    for (number, mode) in (1..).zip(ALL_MODES) {
        rig.server.send_on(mode, Recipient::AllClients, &Note(number)).unwrap();
        let channel = Channel::new(mode.delivery(), 5);
        rig.clients[0].send_on(channel, Recipient::Server, &Note(number + 10)).unwrap();
    }
    if encryption == Encryption::Off {
        rig.server.broadcast_to_clients(&Blob(&pattern(0, 300))).unwrap();
        for tag in 1..=8 {
            let channel = Channel::new(Delivery::Unreliable, 1);
            rig.server.send_on(channel, Recipient::AllClients, &Blob(&[tag; 116])).unwrap();
        }
        record(&mut rig, 8, &mut datagrams);
        rig.clients[0].set_loading(true);
    }
    record(&mut rig, 2, &mut datagrams);
    rig.clients[0].stop("bye");
    record(&mut rig, 1, &mut datagrams);
    // The client lets go of its transport as soon as it reads the echo.
    let link = &mut tap(&mut rig.clients[0]).inner;
    while let Some(datagram) = super::next_datagram(link) {
        datagrams.push((Side::Server, datagram));
    }
    (rig, datagrams)
}

fn record(rig: &mut Rig, frames: u32, datagrams: &mut Datagrams) {
    for _ in 0..frames {
        rig.clients[0].flush(rig.now);
        rig.server.flush(rig.now);
        rig.now += rig.frame;
        rig.clients[0].read(rig.now);
        rig.server.read(rig.now);
        let link = tap(&mut rig.clients[0]);
        datagrams.extend(link.received.drain(..).map(|bytes| (Side::Server, bytes)));
        datagrams.extend(link.sent.drain(..).map(|bytes| (Side::Client, bytes)));
    }
}

/// The session as the vectors hold it.
pub(super) fn describe(datagrams: &Datagrams) -> Value {
    let (connect, accept) = (&datagrams[2].1, &datagrams[3].1);
    let (mut session, keys) = if connect[43] == 1 {
        let secret = client_ephemeral_secret();
        let (public_key, keys) = exchange(&secret, connect, accept);
        let session = json!({
            "client_ephemeral_secret": hex::encode(secret),
            "server_secret": hex::encode(SERVER_SECRET),
            "server_public_key": hex::encode(&public_key),
            "client_to_server_key": hex::encode(keys[0]),
            "server_to_client_key": hex::encode(keys[1]),
        });
        (session, Some(keys))
    } else {
        (json!({"session_id": hex::encode(&accept[19..])}), None)
    };
    let describe_one = |(side, bytes): &(Side, Vec<u8>)| {
        let kind =
            ["packet", "hello", "cookie", "refusal", "connect", "accept"][usize::from(bytes[0])];
        let from = if *side == Side::Server { "server" } else { "client" };
        let mut datagram = json!({"from": from, "kind": kind, "hex": hex::encode(bytes)});
        if kind == "packet" {
            let key = keys.map(|keys| keys[usize::from(*side == Side::Server)]);
            let (number, frames) = Reader(bytes).packet(key, &accept[19..]);
            (datagram["number"], datagram["frames"]) = (number.into(), frames);
        }
        datagram
    };
    session["datagrams"] = datagrams.iter().map(describe_one).collect();
    session
}
