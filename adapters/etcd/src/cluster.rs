//! Gets one call to a member of the cluster: failover and logging in.

use std::io::ErrorKind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::{Agent, Timeout};

use crate::EtcdConfig;

const MAX_ANSWER_BYTES: u64 = 1 << 30;
/// gRPC's codes for a member that cannot serve now: cancelled, unknown, too late, internal, unavailable.
const MEMBER_FAULTS: [u64; 5] = [1, 2, 4, 13, 14];
const UNAUTHENTICATED: u64 = 16;

pub(crate) struct Cluster {
    pub(crate) config: EtcdConfig,
    agent: Agent,
    /// The endpoint that is tried first.
    preferred: AtomicUsize,
    token: Mutex<Option<String>>,
}

pub(crate) struct Call {
    pub(crate) path: &'static str,
    pub(crate) body: String,
    pub(crate) timeout: Duration,
    /// Whether carrying it out twice does no harm.
    pub(crate) may_repeat: bool,
}

pub(crate) enum Failure {
    /// Nothing of the call has left this process.
    Unsent(String),
    /// It may have been carried out.
    Unanswered(String),
    /// etcd no longer knows the login.
    LoggedOut(String),
    /// Any other member would refuse it too.
    Refused(String),
}

impl Cluster {
    pub(crate) fn new(config: EtcdConfig) -> Self {
        let agent = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections_per_host(crate::directory::THREADS)
            // Below the whole call's, so that ureq says in which phase the time ran out.
            .timeout_connect(Some(config.timeout.mul_f32(0.75)));
        #[cfg(feature = "tls")]
        let agent = agent.tls_config(config.tls.to_config());
        let (preferred, token) = Default::default();
        Self { config, agent: agent.build().new_agent(), preferred, token }
    }

    pub(crate) fn call(&self, call: &Call) -> Result<Value, Failure> {
        let (endpoints, first) = (&self.config.endpoints, self.preferred.load(Relaxed));
        let mut reasons = Vec::new();
        for index in (first..endpoints.len()).chain(0..first) {
            let endpoint = &endpoints[index];
            let outcome = match self.post_as_user(endpoint, call) {
                Err(Failure::LoggedOut(_)) if call.may_repeat => self.post_as_user(endpoint, call),
                outcome => outcome,
            };
            let (reason, goes_on) = match outcome {
                Err(Failure::Unsent(reason)) => (reason, true),
                Err(Failure::Unanswered(reason)) => (reason, call.may_repeat),
                outcome => return outcome,
            };
            // Another thread may have moved on already.
            let next = (index + 1) % endpoints.len();
            self.preferred.compare_exchange(index, next, Relaxed, Relaxed).ok();
            reasons.push(format!("{endpoint}: {reason}"));
            if !goes_on {
                break;
            }
        }
        Err(Failure::Unanswered(reasons.join("; ")))
    }

    fn post_as_user(&self, endpoint: &str, call: &Call) -> Result<Value, Failure> {
        let known = self.token().clone();
        let token = match (known, &self.config.user) {
            (None, Some((name, password))) => {
                let body = json!({ "name": name, "password": password }).to_string();
                Some(self.log_in(endpoint, &Call { path: "auth/authenticate", body, ..*call })?)
            }
            (known, _) => known,
        };
        let outcome = self.post(endpoint, call, token.as_deref());
        if matches!(outcome, Err(Failure::LoggedOut(_))) {
            self.token().take_if(|current| Some(&*current) == token.as_ref());
        }
        outcome
    }

    /// No lock is held meanwhile, so that a renewal waits for no other thread.
    fn log_in(&self, endpoint: &str, login: &Call) -> Result<String, Failure> {
        let answer = self.post(endpoint, login, None).map_err(|failure| match failure {
            Failure::Unanswered(reason) => Failure::Unsent(reason),
            failure => failure,
        })?;
        let token = answer["token"].as_str().ok_or(Failure::Unsent("no token came".into()))?;
        Ok(self.token().insert(token.to_owned()).clone())
    }

    fn post(&self, endpoint: &str, call: &Call, token: Option<&str>) -> Result<Value, Failure> {
        let url = format!("{}/v3/{}", endpoint.trim_end_matches('/'), call.path);
        // A member that is cut off from the others then refuses at once.
        let mut request = self.agent.post(url).header("Grpc-Metadata-Hasleader", "true");
        if let Some(token) = token {
            request = request.header("Authorization", token);
        }
        let request = request.config().timeout_global(Some(call.timeout)).build();
        let mut response = request.content_type("application/json").send(&call.body)?;
        let bytes = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        let mut answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        // A renewal is a stream, whose items are wrapped.
        if let Some(item) = ["result", "error"].iter().find(|key| answer[**key].is_object()) {
            answer = answer[*item].take();
        }
        if response.status().is_success() && answer["header"].is_object() {
            return Ok(answer);
        }
        let code = answer["grpc_code"].as_u64().or(answer["code"].as_u64());
        Err(match code.zip(answer["message"].as_str().map(str::to_owned)) {
            Some((code, text)) if code == UNAUTHENTICATED || text.contains("auth store is old") => {
                Failure::LoggedOut(text)
            }
            Some((code, text)) if MEMBER_FAULTS.contains(&code) => Failure::Unanswered(text),
            Some((_, text)) => Failure::Refused(text),
            None => {
                Failure::Unanswered(format!("the answer ({}) is not etcd's", response.status()))
            }
        })
    }

    fn token(&self) -> MutexGuard<'_, Option<String>> {
        self.token.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Failure {
    pub(crate) fn into_reason(self) -> String {
        let (Self::Unsent(reason)
        | Self::Unanswered(reason)
        | Self::LoggedOut(reason)
        | Self::Refused(reason)) = self;
        reason
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
                Self::Unsent(error.to_string())
            }
            ureq::Error::HostNotFound
            | ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => {
                Self::Unsent(error.to_string())
            }
            ureq::Error::Timeout(_) => Self::Unanswered("no answer came in time".into()),
            error => Self::Unanswered(error.to_string()),
        }
    }
}
