//! A client that is built on the `webrtc` crate, with its own SDP, threads and clock.

use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::BytesMut;
use netcore::transport::Transport;
use rtc::ice::mdns::MulticastDnsMode;
use rtc::peer_connection::configuration::setting_engine::SettingEngineBuilder;
use rtc::peer_connection::sdp::RTCSessionDescription;
use webrtc::data_channel::{DataChannel, DataChannelEvent, RTCDataChannelInit};
use webrtc::peer_connection::{PeerConnection, PeerConnectionBuilder, PeerConnectionEventHandler};
use webrtc::runtime::default_runtime;

use crate::rig::{Rig, Seen, config};
use crate::signalling::{ask, post};

struct Unconcerned;

impl PeerConnectionEventHandler for Unconcerned {}

/// Runs `scenario` inside the `webrtc` crate's runtime, whose own threads drive the peer.
fn with_server(scenario: impl FnOnce(&mut Rig)) {
    let mut rig = Rig::new(config().with_connect_timeout(Duration::MAX));
    default_runtime().unwrap().block_on(Box::pin(async { scenario(&mut rig) }));
}

/// Runs the server until `future` is done.
#[track_caller]
fn finish<T>(rig: &mut Rig, future: impl Future<Output = T>) -> T {
    let (mut future, mut outcome) = (std::pin::pin!(future), Poll::Pending);
    rig.until(|_| {
        std::thread::sleep(Duration::from_millis(1));
        outcome = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        outcome.is_ready()
    });
    let Poll::Ready(value) = outcome else { unreachable!() };
    value
}

fn unreliable() -> Option<RTCDataChannelInit> {
    Some(RTCDataChannelInit { ordered: false, max_retransmits: Some(0), ..Default::default() })
}

fn connect(
    rig: &mut Rig,
    kind: Option<RTCDataChannelInit>,
) -> (impl PeerConnection + use<>, Arc<dyn DataChannel>) {
    let settings = SettingEngineBuilder::new().with_multicast_dns_mode(MulticastDnsMode::Disabled);
    let builder = PeerConnectionBuilder::new()
        .with_setting_engine(settings.build())
        .with_handler(Arc::new(Unconcerned))
        .with_udp_addrs(vec!["127.0.0.1:0"]);
    let connection = finish(rig, builder.build()).unwrap();
    let channel = finish(rig, connection.create_data_channel("game", kind)).unwrap();
    let offer = finish(rig, connection.create_offer(None)).unwrap();
    let response = ask(rig, post("", &offer.sdp));
    finish(rig, connection.set_local_description(offer)).unwrap();
    let answer = RTCSessionDescription::answer(response.split_once("\r\n\r\n").unwrap().1.into());
    finish(rig, connection.set_remote_description(answer.unwrap())).unwrap();
    (connection, channel)
}

/// `None` if the channel closes first.
fn next_message(rig: &mut Rig, channel: &dyn DataChannel) -> Option<Vec<u8>> {
    loop {
        match finish(rig, channel.poll())? {
            DataChannelEvent::OnMessage(message) => return Some(message.data.to_vec()),
            DataChannelEvent::OnClose => return None,
            _ => {}
        }
    }
}

#[test]
fn a_webrtc_peer_trades_datagrams_and_its_close_is_seen() {
    with_server(|rig| {
        let (connection, channel) = connect(rig, unreliable());
        assert!(matches!(finish(rig, channel.poll()), Some(DataChannelEvent::OnOpen)));
        finish(rig, channel.send_text("text is skipped")).unwrap();
        let mut sender = None;
        for size in [1, 380, 1160] {
            finish(rig, channel.send(BytesMut::from(&vec![7; size][..]))).unwrap();
            let Seen::Datagram(peer, bytes) = rig.next_at_server() else { panic!("it closed") };
            assert_eq!(bytes, vec![7; size]);
            rig.server.transport.send(rig.now, peer, &vec![8; size]);
            assert_eq!(next_message(rig, &*channel), Some(vec![8; size]));
            sender = Some(peer);
        }
        finish(rig, connection.close()).unwrap();
        assert_eq!(rig.next_at_server(), Seen::Closed(sender.unwrap()));
    });
}

#[test]
fn a_reliable_channel_ends_the_connection() {
    with_server(|rig| {
        let _peer = connect(rig, None);
        assert_eq!(rig.server.transport.peer_count(), 1);
        rig.until(|rig| rig.server.transport.peer_count() == 0);
    });
}

#[test]
fn a_second_channel_ends_the_connection() {
    with_server(|rig| {
        let (connection, channel) = connect(rig, unreliable());
        assert!(matches!(finish(rig, channel.poll()), Some(DataChannelEvent::OnOpen)));
        let _second = finish(rig, connection.create_data_channel("more", unreliable())).unwrap();
        assert_eq!(next_message(rig, &*channel), None);
        assert_eq!(rig.server.transport.peer_count(), 0);
    });
}
