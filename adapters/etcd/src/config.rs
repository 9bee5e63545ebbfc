//! Where etcd is, and how to get in.

use std::fmt;
use std::time::Duration;

use ureq::http::Uri;

use crate::EtcdError;

/// Settings for an [`EtcdDirectory`](crate::EtcdDirectory).
#[derive(Clone)]
#[must_use]
pub struct EtcdConfig {
    pub(crate) endpoints: Vec<String>,
    pub(crate) prefix: String,
    pub(crate) user: Option<(String, String)>,
    pub(crate) timeout: Duration,
    #[cfg(feature = "tls")]
    pub(crate) tls: crate::tls::TlsSettings,
}

impl EtcdConfig {
    /// The members of one cluster, such as `http://127.0.0.1:2379`, and what this mesh's keys begin with.
    ///
    /// The prefix ends with `/`. Meshes share a cluster if none's prefix begins with another's.
    pub fn new(
        endpoints: impl IntoIterator<Item = impl Into<String>>,
        prefix: impl Into<String>,
    ) -> Self {
        Self {
            endpoints: endpoints.into_iter().map(Into::into).collect(),
            prefix: prefix.into(),
            user: None,
            timeout: Duration::from_secs(1),
            #[cfg(feature = "tls")]
            tls: Default::default(),
        }
    }

    /// Logs in as one of etcd's users, and again whenever etcd has forgotten the login.
    pub fn with_user(mut self, name: impl Into<String>, password: impl Into<String>) -> Self {
        self.user = Some((name.into(), password.into()));
        self
    }

    /// How long one endpoint has to answer about a lease. Default: 1 s.
    ///
    /// Keep it to a third of the mesh's lease, so that the lease outlasts a silent member. Reads and
    /// commits, which may be large, have five times as long.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Trusts only these certificates, in PEM, in place of Mozilla's list of authorities.
    #[cfg(feature = "tls")]
    pub fn with_trusted_roots(mut self, roots_pem: &[u8]) -> Result<Self, EtcdError> {
        self.tls.set_roots(roots_pem)?;
        Ok(self)
    }

    /// Shows etcd this chain (its own certificate first) and key, both in PEM.
    #[cfg(feature = "tls")]
    pub fn with_certificate(mut self, chain_pem: &[u8], key_pem: &[u8]) -> Result<Self, EtcdError> {
        self.tls.set_certificate(chain_pem, key_pem)?;
        Ok(self)
    }

    pub(crate) fn check(&self) -> Result<(), EtcdError> {
        let timeouts = Duration::from_millis(10)..=Duration::from_secs(3600);
        let rules = [
            (!self.endpoints.is_empty(), "etcd needs at least one endpoint"),
            (self.prefix.ends_with('/'), "a mesh's prefix must end with `/`"),
            (timeouts.contains(&self.timeout), "the timeout must be from 10 ms to an hour"),
        ];
        if let Some((_, rule)) = rules.into_iter().find(|(holds, _)| !holds) {
            return Err(EtcdError::Invalid(rule));
        }
        self.endpoints.iter().try_for_each(|url| {
            // The error would repeat the password.
            if url.contains('@') {
                return Err(EtcdError::Invalid("an endpoint must hold no user or password"));
            }
            self.check_endpoint(url).map_err(|reason| EtcdError::Url { url: url.clone(), reason })
        })
    }

    fn check_endpoint(&self, url: &str) -> Result<(), &'static str> {
        const FORM: &str = "it must be like http://127.0.0.1:2379";
        let uri: Uri = url.parse().or(Err(FORM))?;
        let host = uri.host().filter(|host| !host.is_empty()).ok_or(FORM)?;
        let has_bad_port = uri.port().is_none() && uri.authority().is_some_and(|all| all != host);
        match uri.scheme_str() {
            _ if has_bad_port || uri.path() != "/" || url.contains(['?', '#']) => Err(FORM),
            Some("https") if cfg!(feature = "tls") => Ok(()),
            Some("https") => Err("https needs the feature `tls` of netcore-etcd"),
            #[cfg(feature = "tls")]
            Some("http") if self.tls.is_set() => Err("with certificates it must be https"),
            Some("http") => Ok(()),
            _ => Err(FORM),
        }
    }
}

impl fmt::Debug for EtcdConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("EtcdConfig");
        fields.field("endpoints", &self.endpoints).field("prefix", &self.prefix);
        fields.field("user", &self.user.as_ref().map(|(name, _)| name));
        fields.field("timeout", &self.timeout).finish_non_exhaustive()
    }
}
