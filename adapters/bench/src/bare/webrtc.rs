//! Two `rtc` peer connections with an unordered, unreliable channel, each on a socket of its own.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use rtc::data_channel::{RTCDataChannelId, RTCDataChannelInit};
use rtc::dtls::cipher_suite::CipherSuiteId;
use rtc::ice::mdns::MulticastDnsMode;
use rtc::peer_connection::configuration::setting_engine::SettingEngineBuilder;
use rtc::peer_connection::event::{RTCDataChannelEvent, RTCPeerConnectionEvent};
use rtc::peer_connection::message::RTCMessage;
use rtc::peer_connection::transport::{RTCDtlsRole, RTCIceCandidateInit};
use rtc::peer_connection::{RTCPeerConnection, RTCPeerConnectionBuilder};
use rtc::sansio::Protocol;
use rtc::shared::{TaggedBytesMut, TransportContext};

use super::ready;
use crate::pair::{End, MESSAGE, Pair};
use crate::{ANY_PORT, Result};

/// The adapter's receive window, and the most that it leaves unacknowledged.
const WINDOW_BYTES: u32 = 256 * 1024;

pub(crate) fn webrtc() -> Result<Pair> {
    let (mut server, mut client) = (Rtc::open(true)?, Rtc::open(false)?);
    let now = Instant::now();
    let unreliable =
        RTCDataChannelInit { ordered: false, max_retransmits: Some(0), ..Default::default() };
    client.connection.create_data_channel("bare", Some(unreliable))?;
    client.add_own_address()?;
    let offer = client.connection.create_offer(None)?;
    client.connection.set_local_description(now, offer.clone())?;
    server.connection.set_remote_description(now, offer)?;
    server.add_own_address()?;
    let answer = server.connection.create_answer(None)?;
    server.connection.set_local_description(now, answer.clone())?;
    client.connection.set_remote_description(now, answer)?;
    Pair::connect(server, client)
}

struct Rtc {
    connection: RTCPeerConnection,
    socket: UdpSocket,
    address: SocketAddr,
    channel: Option<RTCDataChannelId>,
    now: Instant,
}

impl Rtc {
    /// It has the adapter's cipher and windows, no STUN server and no mDNS.
    fn open(is_server: bool) -> Result<Self> {
        let settings = SettingEngineBuilder::new()
            .with_multicast_dns_mode(MulticastDnsMode::Disabled)
            .with_lite(is_server)
            .with_ice_timeouts(Some(Duration::ZERO), Some(Duration::ZERO), None)
            .with_answering_dtls_role(RTCDtlsRole::Client)
            .with_dtls_cipher_suites(vec![CipherSuiteId::Tls_Ecdhe_Ecdsa_With_Aes_128_Gcm_Sha256])
            .with_dtls_replay_protection_window(1024)
            .with_sctp_max_receive_buffer_size(WINDOW_BYTES);
        let (socket, now) = (UdpSocket::bind(ANY_PORT)?, Instant::now());
        socket.set_nonblocking(true)?;
        let builder = RTCPeerConnectionBuilder::new().with_setting_engine(settings.build());
        let (connection, address) = (builder.build(now)?, socket.local_addr()?);
        Ok(Self { connection, socket, address, channel: None, now })
    }

    fn add_own_address(&mut self) -> Result {
        let (ip, port) = (self.address.ip(), self.address.port());
        let candidate = format!("candidate:1 1 udp 2130706431 {ip} {port} typ host");
        let candidate = RTCIceCandidateInit { candidate, ..Default::default() };
        Ok(self.connection.add_local_candidate(candidate)?)
    }
}

impl End for Rtc {
    fn send(&mut self) -> Result<bool> {
        let channel = self.channel.and_then(|id| self.connection.data_channel(id));
        let channel = channel.filter(|open| open.outstanding_bytes() < WINDOW_BYTES as usize);
        let Some(mut channel) = channel else { return Ok(false) };
        channel.send(self.now, MESSAGE[..].into())?;
        Ok(true)
    }

    fn flush(&mut self) -> Result {
        if self.connection.poll_timeout().is_some_and(|due| due <= self.now) {
            self.connection.handle_timeout(self.now)?;
        }
        while let Some(packet) = self.connection.poll_write() {
            self.socket.send_to(&packet.message, packet.transport.peer_addr)?;
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<usize> {
        self.now = Instant::now();
        let (mut buffer, mut total_bytes) = ([0; 1500], 0);
        while let Some((length, peer_addr)) = ready(self.socket.recv_from(&mut buffer))? {
            let transport =
                TransportContext { local_addr: self.address, peer_addr, ..Default::default() };
            let message = buffer[..length].into();
            self.connection.handle_read(TaggedBytesMut { now: self.now, transport, message })?;
        }
        while let Some(tagged) = self.connection.poll_read() {
            if let RTCMessage::DataChannelMessage(_, message) = tagged.message {
                total_bytes += message.data.len();
            }
        }
        while let Some(event) = self.connection.poll_event() {
            if let RTCPeerConnectionEvent::OnDataChannel(RTCDataChannelEvent::OnOpen(id)) = event {
                self.channel = Some(id);
            }
        }
        Ok(total_bytes)
    }
}
