//! Members that fail in chosen ways, played by stand-ins.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use netcore::mesh::directory::{Directory, LeaseId, Reply, Request};

use crate::{ask, commit, config, eventually, list_all, now, open, put};

const WELL: &str = r#"{"header":{"revision":"9"},"succeeded":true,"ID":"5","TTL":"3"}"#;
const RENEW: Request = Request::Renew(LeaseId(5));
const RENEWED: Reply = Reply::Leased(LeaseId(5), Duration::from_secs(3));

#[derive(Clone, Copy)]
enum Act {
    Answer(u16, &'static str),
    HangUp,
    Stall,
}

struct Member {
    url: String,
    paths: Arc<Mutex<Vec<String>>>,
}

impl Member {
    fn new(act: impl Fn(&str) -> Act + Copy + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let paths = Arc::<Mutex<Vec<_>>>::default();
        let seen = paths.clone();
        thread::spawn(move || {
            for (stream, seen) in listener.incoming().flatten().zip(std::iter::repeat(seen)) {
                thread::spawn(move || serve(&stream, &seen, act));
            }
        });
        Self { url, paths }
    }

    fn well() -> Self {
        Self::new(|_| Act::Answer(200, WELL))
    }

    fn requests(&self) -> usize {
        self.paths.lock().unwrap().len()
    }
}

fn serve(
    mut stream: &TcpStream,
    seen: &Mutex<Vec<String>>,
    act: impl Fn(&str) -> Act,
) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: "))?;
        reader.read_exact(&mut vec![0; length.parse().ok()?]).ok()?;
        let path = head[0].split(' ').nth(1)?;
        seen.lock().unwrap().push(path.to_owned());
        match act(path) {
            Act::Answer(status, body) => {
                let length = body.len();
                write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: {length}\r\n\r\n{body}")
                    .ok()?
            }
            Act::HangUp => return None,
            Act::Stall => {}
        }
    }
}

/// Nothing listens there, and while the streams live nothing else can.
fn closed_port() -> (String, [TcpStream; 2]) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (format!("http://{}", holder.local_addr().unwrap()), [holder, listener.accept().unwrap().0])
}

const FAULTS: [Act; 5] = [
    Act::HangUp,
    Act::Answer(
        503,
        r#"{"error":"etcdserver: no leader","message":"etcdserver: no leader","code":14}"#,
    ),
    Act::Answer(200, r#"{"error":{"grpc_code":14,"message":"etcdserver: no leader"}}"#),
    Act::Answer(200, "<html>"),
    Act::Answer(200, "{}"),
];

#[test]
fn a_commit_that_may_have_arrived_is_never_sent_again() {
    for fault in FAULTS {
        let (faulty, well) = (Member::new(move |_| fault), Member::well());
        let mut directory = open(config(&[&faulty.url, &well.url]));
        assert!(matches!(ask(&mut directory, commit([put("a", b"")])), Reply::Failed(_)));
        assert_eq!((faulty.requests(), well.requests()), (1, 0));
        assert_eq!(ask(&mut directory, commit([put("b", b"")])), Reply::Committed { revision: 9 });
        assert_eq!((faulty.requests(), well.requests()), (1, 1));
    }
}

#[test]
fn a_commit_moves_on_from_a_member_that_takes_no_connection() {
    let ((closed, _held), well) = (closed_port(), Member::well());
    let mut directory = open(config(&[&closed, &well.url]));
    assert_eq!(ask(&mut directory, commit([put("a", b"")])), Reply::Committed { revision: 9 });
    let error = open(config(&[&closed])).check().unwrap_err().to_string();
    assert!(error.contains(&closed) && error.contains("refused"), "{error}");
}

#[test]
fn a_renewal_moves_on_from_any_fault_and_never_takes_one_for_the_leases_end() {
    for fault in FAULTS.into_iter().chain([Act::Stall]) {
        let (faulty, well) = (Member::new(move |_| fault), Member::well());
        let config = config(&[&faulty.url, &well.url]).with_timeout(Duration::from_secs(2));
        let mut directory = open(config);
        assert_eq!([ask(&mut directory, RENEW), ask(&mut directory, RENEW)], [RENEWED; 2]);
        assert_eq!((faulty.requests(), well.requests()), (1, 2));
    }
}

#[test]
fn a_renewal_passes_commits_that_fill_their_threads_and_their_queue() {
    let member =
        Member::new(|path| if path == "/v3/kv/txn" { Act::Stall } else { Act::Answer(200, WELL) });
    let mut directory = open(config(&[&member.url]).with_timeout(Duration::from_secs(60)));
    (0..4).for_each(|token| directory.submit(now(), token, commit([put("a", b"")])));
    eventually(|| (member.requests() == 4).then_some(()));
    (100..116).for_each(|token| directory.submit(now(), token, commit([put("a", b"")])));
    assert_eq!(ask(&mut directory, list_all()), Reply::Failed("too many requests wait".into()));
    assert_eq!(ask(&mut directory, RENEW), RENEWED);
}

#[test]
fn a_damaged_entry_fails_the_whole_list() {
    for body in [
        r#"{"header":{},"kvs":7}"#,
        r#"{"header":{},"kvs":[{"key":"!"}]}"#,
        r#"{"header":{},"kvs":[{"key":"b3RoZXIvYQ=="}]}"#,
        r#"{"header":{},"kvs":[{"key":"dGVzdC9h","mod_revision":"-1"}]}"#,
    ] {
        let member = Member::new(move |_| Act::Answer(200, body));
        assert!(matches!(ask(&mut open(config(&[&member.url])), list_all()), Reply::Failed(_)));
    }
}

#[test]
fn proxies_in_the_environment_are_ignored() {
    // A test cannot safely change its own environment, so this runs another in a process of its own.
    let proxy = Member::new(|_| Act::HangUp);
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["--exact", "faults::a_commit_moves_on_from_a_member_that_takes_no_connection"]);
    test.envs(["ALL_PROXY", "HTTP_PROXY", "http_proxy"].map(|name| (name, &proxy.url)));
    let output = test.env_remove("NO_PROXY").env_remove("no_proxy").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}
