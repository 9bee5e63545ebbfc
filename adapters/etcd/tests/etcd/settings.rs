//! Settings that are refused before anything is sent.

use std::time::Duration;

use netcore_etcd::{EtcdConfig, EtcdDirectory};

use crate::config;

const URL: &str = "http://127.0.0.1:1";

fn error(config: EtcdConfig) -> String {
    EtcdDirectory::new(config).unwrap_err().to_string()
}

#[test]
fn bad_settings_say_what_is_wrong() {
    assert!(error(config(&[])).contains("at least one endpoint"));
    assert!(error(EtcdConfig::new([URL], "mesh")).contains("end with `/`"));
    assert!(error(config(&[URL]).with_timeout(Duration::ZERO)).contains("timeout"));
    let tails = ["", "127.0.0.1:99999", "127.0.0.1:1/v3", "127.0.0.1:1?a"];
    let urls = tails.map(|tail| format!("http://{tail}"));
    for url in urls.iter().map(String::as_str).chain(["", "127.0.0.1:1", "ftp://127.0.0.1:1"]) {
        assert!(error(config(&[URL, url])).contains("must be like"), "{url}");
    }
}

#[test]
fn a_password_is_never_printed() {
    let directory = EtcdDirectory::new(config(&[URL]).with_user("mesh", "sesame")).unwrap();
    let texts = [format!("{directory:?}"), error(config(&["http://mesh:sesame@127.0.0.1:1"]))];
    assert!(texts.iter().all(|text| !text.contains("sesame")), "{texts:?}");
}

#[test]
fn certificates_must_be_readable_match_their_key_and_be_used() {
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed([]).unwrap());
    let (chain, key) = (own.cert.pem(), other.signing_key.serialize_pem());
    assert!(config(&[URL]).with_trusted_roots(b"no PEM").is_err());
    assert!(config(&[URL]).with_certificate(chain.as_bytes(), b"no PEM").is_err());
    assert!(config(&[URL]).with_certificate(chain.as_bytes(), key.as_bytes()).is_err());
    let in_the_clear = config(&[URL]).with_trusted_roots(chain.as_bytes()).unwrap();
    assert!(error(in_the_clear).contains("must be https"));
}
