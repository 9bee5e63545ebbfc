//! TLS beneath the WebSocket framing.

use std::fmt::{self, Display};
use std::io::{self, BufRead, ErrorKind, Write};
use std::sync::Arc;

use netcore_tcp::framed::Framing;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{
    ClientConfig, ClientConnection, Connection, RootCertStore, ServerConfig, ServerConnection,
};

use crate::{WebSocketError, WebSocketFraming};

#[derive(Clone, Default)]
pub(crate) struct TlsSettings {
    server: Option<Arc<ServerConfig>>,
    roots: Option<Arc<RootCertStore>>,
}

impl TlsSettings {
    pub(crate) fn set_certificate(
        &mut self,
        chain: &[u8],
        key: &[u8],
    ) -> Result<(), WebSocketError> {
        let key = PrivateKeyDer::from_pem_slice(key)
            .map_err(|cause| unusable(format!("no private key can be read: {cause}")))?;
        let builder = ServerConfig::builder_with_provider(provider());
        let builder = builder.with_safe_default_protocol_versions().map_err(unusable)?;
        let config = builder.with_no_client_auth().with_single_cert(certificates(chain)?, key);
        let mut config = config.map_err(unusable)?;
        // A game connects once and stays, so resuming is not worth state for clients that have gone.
        config.session_storage = Arc::new(rustls::server::NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        self.server = Some(Arc::new(config));
        Ok(())
    }

    pub(crate) fn set_roots(&mut self, pem: &[u8]) -> Result<(), WebSocketError> {
        let mut roots = RootCertStore::empty();
        certificates(pem)?.into_iter().try_for_each(|root| roots.add(root)).map_err(unusable)?;
        self.roots = Some(Arc::new(roots));
        Ok(())
    }

    /// `None` for a server without a certificate.
    pub(crate) fn server(&self) -> Option<TlsEnd> {
        self.server.clone().map(TlsEnd::Server)
    }

    pub(crate) fn client(&self, host: &str) -> Result<TlsEnd, WebSocketError> {
        let name = ServerName::try_from(host.to_owned()).map_err(unusable)?;
        let public = || Arc::new(webpki_roots::TLS_SERVER_ROOTS.iter().cloned().collect());
        let builder = ClientConfig::builder_with_provider(provider());
        let builder = builder.with_safe_default_protocol_versions().map_err(unusable)?;
        let builder = builder.with_root_certificates(self.roots.clone().unwrap_or_else(public));
        Ok(TlsEnd::Client(Arc::new(builder.with_no_client_auth()), name))
    }
}

impl fmt::Debug for TlsSettings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("TlsSettings");
        fields.field("has_certificate", &self.server.is_some());
        fields.field("has_own_roots", &self.roots.is_some()).finish()
    }
}

/// Named outright, so that another crate's choice of provider changes nothing here.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs only a C compiler")]
fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, WebSocketError> {
    let found = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
    let found = Some(found.map_err(unusable)?).filter(|found| !found.is_empty());
    found.ok_or_else(|| unusable("the PEM text holds no certificate"))
}

fn unusable(cause: impl Display) -> WebSocketError {
    WebSocketError::Tls(cause.to_string())
}

/// What one side needs to begin a session.
pub(crate) enum TlsEnd {
    Server(Arc<ServerConfig>),
    Client(Arc<ClientConfig>, ServerName<'static>),
}

impl TlsEnd {
    pub(crate) fn wrap(&self, inner: WebSocketFraming) -> io::Result<Box<dyn Framing>> {
        let session = match self {
            Self::Server(config) => ServerConnection::new(config.clone()).map(Connection::from),
            Self::Client(config, name) => {
                ClientConnection::new(config.clone(), name.clone()).map(Connection::from)
            }
        };
        let mut session = session.map_err(violation)?;
        // Every call empties the session into a queue that has a cap of its own.
        session.set_buffer_limit(None);
        Ok(Box::new(Tls { session, inner, plain_output: Vec::new() }))
    }
}

struct Tls {
    session: Connection,
    inner: WebSocketFraming,
    plain_output: Vec<u8>,
}

impl Tls {
    fn next_datagram(&mut self, input: &mut &[u8], datagram: &mut Vec<u8>) -> io::Result<bool> {
        loop {
            let mut reader = self.session.reader();
            let (mut plain, has_ended) = match reader.fill_buf() {
                Ok(plain) => (plain, plain.is_empty()),
                Err(error) if error.kind() == ErrorKind::WouldBlock => (&[][..], false),
                Err(error) => return Err(error),
            };
            let offered_bytes = plain.len();
            let found = self.inner.decode(&mut plain, datagram, &mut self.plain_output)?;
            let taken_bytes = offered_bytes - plain.len();
            reader.consume(taken_bytes);
            if found {
                return Ok(true);
            } else if has_ended {
                return Err(ErrorKind::UnexpectedEof.into());
            } else if offered_bytes == 0 {
                if input.is_empty() {
                    return Ok(false);
                }
                self.session.read_tls(input)?;
                self.session.process_new_packets().map_err(violation)?;
            }
        }
    }

    fn seal(&mut self, output: &mut Vec<u8>) -> io::Result<()> {
        if !self.plain_output.is_empty() {
            self.session.writer().write_all(&self.plain_output)?;
            self.plain_output.clear();
        }
        while self.session.wants_write() {
            self.session.write_tls(output)?;
        }
        Ok(())
    }
}

impl Framing for Tls {
    fn decode(
        &mut self,
        input: &mut &[u8],
        datagram: &mut Vec<u8>,
        output: &mut Vec<u8>,
    ) -> io::Result<bool> {
        let found = self.next_datagram(input, datagram);
        // Also after a failure, which an alert explains to the peer.
        self.seal(output).and(found)
    }

    fn encode(&mut self, datagram: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
        self.inner.encode(datagram, &mut self.plain_output)?;
        self.seal(output)
    }

    fn is_open(&self) -> bool {
        self.inner.is_open()
    }

    fn end(&mut self, output: &mut Vec<u8>) {
        self.inner.end(&mut self.plain_output);
        // Nobody is left to hear of a failure.
        let _ = self.seal(output);
        self.session.send_close_notify();
        let _ = self.seal(output);
    }
}

fn violation(cause: rustls::Error) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("TLS: {cause}"))
}
