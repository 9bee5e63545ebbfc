//! Certificates for `https://`.

use std::fmt::Display;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use crate::EtcdError;

#[derive(Clone, Default)]
pub(crate) struct TlsSettings {
    roots: Option<RootCerts>,
    certificate: Option<ClientCert>,
}

impl TlsSettings {
    pub(crate) fn is_set(&self) -> bool {
        self.roots.is_some() || self.certificate.is_some()
    }

    pub(crate) fn set_roots(&mut self, pem: &[u8]) -> Result<(), EtcdError> {
        self.roots = Some(RootCerts::new_with_certs(&for_ureq(&read_chain(pem)?)));
        Ok(())
    }

    pub(crate) fn set_certificate(&mut self, chain: &[u8], key: &[u8]) -> Result<(), EtcdError> {
        let chain = read_chain(chain)?;
        let der =
            PrivateKeyDer::from_pem_slice(key).or(Err(unusable("the PEM text holds no key")))?;
        // ureq would panic at the first request on a pair that does not match.
        rustls::sign::CertifiedKey::from_der(chain.clone(), der, &provider()).map_err(unusable)?;
        let key = PrivateKey::from_pem(key).map_err(unusable)?;
        self.certificate = Some(ClientCert::new_with_certs(&for_ureq(&chain), key));
        Ok(())
    }

    pub(crate) fn to_config(&self) -> TlsConfig {
        TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider()))
            .root_certs(self.roots.clone().unwrap_or(RootCerts::WebPki))
            .client_cert(self.certificate.clone())
            .build()
    }
}

#[allow(deprecated, reason = "ring needs only a C compiler")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn read_chain(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, EtcdError> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>() {
        Ok(chain) if chain.is_empty() => Err(unusable("the PEM text holds no certificate")),
        outcome => outcome.map_err(unusable),
    }
}

fn for_ureq(chain: &[CertificateDer<'_>]) -> Vec<Certificate<'static>> {
    chain.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
}

fn unusable(cause: impl Display) -> EtcdError {
    EtcdError::Tls(cause.to_string())
}
