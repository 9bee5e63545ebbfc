//! Getting into a real cluster: passwords, certificates, and members that die.

use std::time::Duration;

use netcore::mesh::directory::{Reply, Request};
use serde_json::json;

use crate::contract::{committed, keys};
use crate::server::Etcd;
use crate::{ask, commit, config, eventually, list_all, open, put};

#[test]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn a_user_needs_only_its_prefix_and_logs_in_again_by_itself() {
    let mut etcd = Etcd::cluster(1, "http", &["--bcrypt-cost=4".into()]).remove(0);
    etcd.await_answer(config(&[&etcd.url]));
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let url = etcd.url.clone();
    let administer = |path: &str, body: serde_json::Value, token: &str| {
        let mut request = agent.post(format!("{url}/v3/auth/{path}"));
        if !token.is_empty() {
            request = request.header("Authorization", token);
        }
        let text = request.send(body.to_string()).unwrap().body_mut().read_to_string().unwrap();
        serde_json::from_str::<serde_json::Value>(&text).unwrap()
    };
    for name in ["root", "mesh"] {
        administer("user/add", json!({ "name": name, "password": "right" }), "");
        administer("role/add", json!({ "name": name }), "");
        administer("user/grant", json!({ "user": name, "role": name }), "");
    }
    // From `test/` up to `test0`.
    let range = json!({ "permType": "READWRITE", "key": "dGVzdC8=", "range_end": "dGVzdDA=" });
    administer("role/grant", json!({ "name": "mesh", "perm": range }), "");
    administer("enable", json!({}), "");

    let error = |config| open(config).check().unwrap_err().to_string();
    assert!(error(config(&[&url])).contains("user name is empty"));
    assert!(error(config(&[&url]).with_user("mesh", "wrong")).contains("authentication failed"));
    let mut directory = open(config(&[&url]).with_user("mesh", "right"));
    committed(&mut directory, commit([put("a", b"")]));

    // Setting a password ends the user's logins.
    let root = administer("authenticate", json!({ "name": "root", "password": "right" }), "");
    let same = json!({ "name": "mesh", "password": "right" });
    let log_out = || administer("user/changepw", same.clone(), root["token"].as_str().unwrap());
    log_out();
    assert_eq!(keys(&mut directory), ["a"]);
    log_out();
    assert!(matches!(ask(&mut directory, commit([put("b", b"")])), Reply::Failed(_)));
    committed(&mut directory, commit([put("c", b"")]));
    assert_eq!(keys(&mut directory), ["a", "c"]);
}

#[test]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn both_ends_check_certificates() {
    let [own, other] = [(); 2].map(|()| {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        (made.cert.pem().into_bytes(), made.signing_key.serialize_pem().into_bytes())
    });
    let folder = tempfile::tempdir().unwrap();
    let flags = [("cert-file", &own.0), ("key-file", &own.1), ("trusted-ca-file", &own.0)];
    let mut flags = Vec::from(flags.map(|(flag, pem)| {
        std::fs::write(folder.path().join(flag), pem).unwrap();
        format!("--{flag}={}", folder.path().join(flag).display())
    }));
    flags.push("--client-cert-auth".into());
    let mut etcd = Etcd::cluster(1, "https", &flags).remove(0);
    let url = etcd.url.clone();
    let trusting = |roots| config(&[&url]).with_trusted_roots(roots).unwrap();
    let right = trusting(&own.0).with_certificate(&own.0, &own.1).unwrap();
    etcd.await_answer(right.clone());
    committed(&mut open(right), commit([put("a", b"")]));

    assert!(open(trusting(&own.0)).check().is_err());
    let deceived = open(trusting(&other.0).with_certificate(&own.0, &own.1).unwrap());
    assert!(deceived.check().unwrap_err().to_string().contains("certificate"));
}

#[test]
#[ignore = "needs etcd: tests/mesh.sh runs it"]
fn a_lease_and_the_keys_outlive_a_member_and_a_minority_answers_no_read() {
    let mut members = Etcd::cluster(3, "http", &[]);
    members.iter_mut().for_each(|member| member.await_answer(config(&[&member.url])));
    let urls: Vec<_> = members.iter().map(|member| member.url.as_str()).collect();
    let mut directory = open(config(&urls).with_timeout(Duration::from_secs(2)));
    let last = open(config(&urls[2..]).with_timeout(Duration::from_millis(300)));
    let granted = ask(&mut directory, Request::Grant(Duration::from_secs(60)));
    let Reply::Leased(lease, _) = granted else { panic!("{granted:?}") };
    committed(&mut directory, commit([put("a", b"")]));

    members[0].kill();
    let mut insist = |request: Request| {
        let is_answer = |reply: &Reply| !matches!(reply, Reply::Failed(_));
        eventually(|| Some(ask(&mut directory, request.clone())).filter(is_answer))
    };
    assert_eq!(insist(Request::Renew(lease)), granted);
    assert!(matches!(insist(commit([put("b", b"")])), Reply::Committed { .. }));
    assert!(matches!(insist(list_all()), Reply::Listed(entries) if entries.len() == 2));

    eventually(|| last.check().ok());
    members[1].kill();
    assert!(last.check().is_err());
}
