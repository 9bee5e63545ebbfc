//! A directory's requests and replies, in the JSON of etcd's gateway.
//!
//! Bytes are in Base64 there and 64-bit numbers in strings, and whatever is zero or empty is left out.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use netcore::mesh::directory::{Change, Condition, Entry, LeaseId, Reply, Request};
use serde_json::{Value, json};

use crate::EtcdConfig;
use crate::cluster::{Call, Cluster, Failure};

/// How many times as long as a lease's request a read or a commit may take.
const BULK_PATIENCE: u32 = 5;

pub(crate) fn is_about_lease(request: &Request) -> bool {
    matches!(request, Request::Grant(_) | Request::Renew(_) | Request::Revoke(_))
}

pub(crate) fn timeout(config: &EtcdConfig, request: &Request) -> Duration {
    config.timeout * if is_about_lease(request) { 1 } else { BULK_PATIENCE }
}

pub(crate) fn carry_out(cluster: &Cluster, request: &Request) -> Reply {
    let prefix = &cluster.config.prefix;
    let (path, body) = write(prefix, request);
    let call = Call {
        path,
        body: body.to_string(),
        timeout: timeout(&cluster.config, request),
        // A lease that is granted twice leaves one that nobody knows, and that runs out.
        may_repeat: !matches!(request, Request::Commit { .. }),
    };
    match cluster.call(&call) {
        Ok(answer) => read(prefix, request, &answer)
            .unwrap_or_else(|| Reply::Failed("etcd's answer cannot be read".into())),
        Err(Failure::Refused(reason)) if reason.ends_with("lease not found") => Reply::NoLease,
        Err(failure) => Reply::Failed(failure.into_reason()),
    }
}

fn write(prefix: &str, request: &Request) -> (&'static str, Value) {
    let full = |key: &str| STANDARD.encode([prefix, key].concat());
    match request {
        Request::Grant(duration) => {
            let seconds = (duration.as_secs_f64().ceil() as i64).max(1);
            ("lease/grant", json!({ "TTL": seconds.to_string() }))
        }
        Request::Renew(lease) => ("lease/keepalive", json!({ "ID": signed(lease.0) })),
        Request::Revoke(lease) => ("lease/revoke", json!({ "ID": signed(lease.0) })),
        Request::List(start) => {
            // No byte of UTF-8 is this high.
            let end = STANDARD.encode([prefix.as_bytes(), start.as_bytes(), &[0xff]].concat());
            ("kv/range", json!({ "key": full(start), "range_end": end, "serializable": false }))
        }
        Request::Commit { conditions, changes } => {
            let compare = |Condition { key, revision }: &Condition| {
                let (key, revision) = (full(key), signed(*revision));
                json!({ "key": key, "target": "MOD", "result": "EQUAL", "mod_revision": revision })
            };
            let operation = |change: &Change| {
                match change {
                Change::Put { key, value, lease } => {
                    let (value, lease) = (STANDARD.encode(value), lease.map_or(0, |lease| lease.0));
                    let put = json!({ "key": full(key), "value": value, "lease": signed(lease) });
                    Some(json!({ "request_put": put }))
                }
                Change::Delete { first, end } => (first < end).then(|| {
                    json!({ "request_delete_range": { "key": full(first), "range_end": full(end) } })
                }),
            }
            };
            let compare: Value = conditions.iter().map(compare).collect();
            let success: Value = changes.iter().filter_map(operation).collect();
            ("kv/txn", json!({ "compare": compare, "success": success }))
        }
    }
}

fn read(prefix: &str, request: &Request, answer: &Value) -> Option<Reply> {
    Some(match request {
        Request::Grant(_) | Request::Renew(_) => {
            match (LeaseId(number(&answer["ID"])?), number(&answer["TTL"])?) {
                (LeaseId(0), _) => return None,
                (_, 0) => Reply::NoLease,
                (lease, seconds) => {
                    Reply::Leased(lease, Duration::from_secs(u32::try_from(seconds).ok()?.into()))
                }
            }
        }
        Request::Revoke(_) => Reply::NoLease,
        Request::List(_) => {
            let entry = |pair: &Value| {
                let key = String::from_utf8(bytes(&pair["key"])?).ok()?;
                Some(Entry {
                    key: key.strip_prefix(prefix)?.to_owned(),
                    value: bytes(&pair["value"])?,
                    revision: number(&pair["mod_revision"])?,
                })
            };
            Reply::Listed(match &answer["kvs"] {
                Value::Null => Vec::new(),
                pairs => pairs.as_array()?.iter().map(entry).collect::<Option<_>>()?,
            })
        }
        Request::Commit { .. } if answer["succeeded"] == true => {
            Reply::Committed { revision: number(&answer["header"]["revision"])? }
        }
        Request::Commit { .. } => Reply::Conflict,
    })
}

/// etcd's numbers are signed. One that is too large for that matches nothing there either.
fn signed(number: u64) -> String {
    number.cast_signed().to_string()
}

fn number(field: &Value) -> Option<u64> {
    if field.is_null() { Some(0) } else { field.as_str()?.parse().ok() }
}

fn bytes(field: &Value) -> Option<Vec<u8>> {
    if field.is_null() { Some(Vec::new()) } else { STANDARD.decode(field.as_str()?).ok() }
}
