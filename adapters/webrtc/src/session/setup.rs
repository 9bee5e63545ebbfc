//! Configures `rtc`, and takes it through the offer and the answer.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rtc::crypto::{RTCCryptoProvider, SignatureScheme, default_provider};
use rtc::data_channel::RTCDataChannelInit;
use rtc::dtls::cipher_suite::CipherSuiteId;
use rtc::ice::mdns::MulticastDnsMode;
use rtc::peer_connection::certificate::{CertificateParams, RTCCertificate};
use rtc::peer_connection::configuration::RTCConfigurationBuilder;
use rtc::peer_connection::configuration::setting_engine::{
    SctpMaxMessageSize, SettingEngineBuilder,
};
use rtc::peer_connection::sdp::RTCSessionDescription;
use rtc::peer_connection::transport::{RTCDtlsRole, RTCIceCandidateInit};
use rtc::peer_connection::{RTCPeerConnection, RTCPeerConnectionBuilder};
use rtc::shared::error::Error;

use crate::WebRtcError;
use crate::sdp::{MAX_MESSAGE_BYTES, Sdp, host_candidate};

const CHANNEL_LABEL: &str = "netcore";
const RECEIVE_WINDOW_BYTES: u32 = 256 * 1024;
const REPLAY_WINDOW_PACKETS: usize = 1024;
/// A client takes one step of ICE per interval, so `rtc`'s 200 ms would slow every connect.
const ICE_CHECK_INTERVAL: Duration = Duration::from_millis(25);

/// A self-signed certificate. A server has one for all its peers.
pub(crate) struct Identity {
    provider: Arc<dyn RTCCryptoProvider>,
    certificate: RTCCertificate,
    fingerprint: String,
}

impl Identity {
    pub(crate) fn generate() -> Result<Self, WebRtcError> {
        let provider = default_provider().map_err(WebRtcError::backend)?;
        let (crypto, scheme) = (provider.crypto(), SignatureScheme::EcdsaP256Sha256);
        let certificate = RTCCertificate::generate(crypto, scheme, CertificateParams::default())
            .map_err(WebRtcError::backend)?;
        let fingerprints = certificate.get_fingerprints(crypto).map_err(WebRtcError::backend)?;
        let fingerprint = fingerprints[0].value.to_ascii_uppercase();
        Ok(Self { provider, certificate, fingerprint })
    }

    /// A client's connection, with its channel, and its offer.
    pub(crate) fn offer(&self, now: Instant) -> Result<(RTCPeerConnection, Sdp), Error> {
        let offer = self.describe("0", None)?;
        let mut connection = self.connection(now, &offer)?;
        let unreliable =
            RTCDataChannelInit { ordered: false, max_retransmits: Some(0), ..Default::default() };
        connection.create_data_channel(CHANNEL_LABEL, Some(unreliable))?;
        let description = connection.create_offer(None)?;
        connection.set_local_description(now, description)?;
        Ok((connection, offer))
    }

    /// A server's connection for `offer`, and its answer.
    pub(crate) fn answer(
        &self,
        now: Instant,
        offer: &Sdp,
        public_address: SocketAddr,
    ) -> Result<(RTCPeerConnection, Sdp), Error> {
        let answer = self.describe(&offer.mid, Some(public_address))?;
        let mut connection = self.connection(now, &answer)?;
        connection.set_remote_description(now, RTCSessionDescription::offer(offer.to_string())?)?;
        add_local_address(&mut connection, public_address)?;
        let description = connection.create_answer(None)?;
        connection.set_local_description(now, description)?;
        Ok((connection, answer))
    }

    fn describe(&self, mid: &str, server: Option<SocketAddr>) -> Result<Sdp, Error> {
        let mut random = [0; 24];
        self.provider
            .random()
            .fill(&mut random)
            .map_err(|error| Error::Other(error.to_string()))?;
        let mut user = hex::encode(random);
        let password = user.split_off(16);
        Ok(Sdp { mid: mid.into(), user, password, fingerprint: self.fingerprint.clone(), server })
    }

    /// It has no STUN server and no mDNS, so it talks to its peer and nobody else.
    fn connection(&self, now: Instant, own: &Sdp) -> Result<RTCPeerConnection, Error> {
        let never = Some(Duration::ZERO);
        let settings = SettingEngineBuilder::new()
            .with_crypto_provider(Arc::clone(&self.provider))
            .with_lite(own.server.is_some())
            .with_multicast_dns_mode(MulticastDnsMode::Disabled)
            .with_ice_credentials(own.user.clone(), own.password.clone())
            .with_ice_connection_attempts(Some(ICE_CHECK_INTERVAL), Some(u16::MAX - 1))
            // ICE would give up on a game that is only loading a level. The session has timeouts.
            .with_ice_timeouts(never, never, None)
            .with_answering_dtls_role(RTCDtlsRole::Client)
            // Every WebRTC stack has these, and the backlog relies on their overhead.
            .with_dtls_cipher_suites(vec![
                CipherSuiteId::Tls_Ecdhe_Ecdsa_With_Aes_128_Gcm_Sha256,
                CipherSuiteId::Tls_Ecdhe_Rsa_With_Aes_128_Gcm_Sha256,
            ])
            .with_dtls_replay_protection_window(REPLAY_WINDOW_PACKETS)
            .with_sctp_max_message_size(SctpMaxMessageSize::Bounded(MAX_MESSAGE_BYTES as u32))
            .with_sctp_max_receive_buffer_size(RECEIVE_WINDOW_BYTES);
        let configuration =
            RTCConfigurationBuilder::new().with_certificates(vec![self.certificate.clone()]);
        RTCPeerConnectionBuilder::new()
            .with_configuration(configuration.build())
            .with_setting_engine(settings.build())
            .build(now)
    }
}

/// Starts a client's connectivity checks.
pub(crate) fn accept_answer(
    connection: &mut RTCPeerConnection,
    now: Instant,
    answer: &Sdp,
    local_address: SocketAddr,
) -> Result<(), Error> {
    add_local_address(connection, local_address)?;
    connection.set_remote_description(now, RTCSessionDescription::answer(answer.to_string())?)
}

fn add_local_address(connection: &mut RTCPeerConnection, address: SocketAddr) -> Result<(), Error> {
    let candidate = host_candidate(address);
    connection.add_local_candidate(RTCIceCandidateInit { candidate, ..Default::default() })
}
