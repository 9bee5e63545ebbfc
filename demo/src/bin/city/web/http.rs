//! Just enough HTTP to give a browser on this machine its page.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::Site;

/// A browser opens six connections, and may leave some of them idle.
const THREADS: usize = 16;
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: u64 = 32 << 10;

/// Serves `site` for as long as the program runs.
pub(super) fn spawn(listener: TcpListener, site: Arc<Site>) -> io::Result<()> {
    for _ in 0..THREADS {
        let (listener, site) = (listener.try_clone()?, site.clone());
        thread::Builder::new().spawn(move || {
            for stream in listener.incoming().flatten() {
                // A browser that has gone needs no answer.
                answer(&stream, &site).ok();
            }
        })?;
    }
    Ok(())
}

fn answer(mut stream: &TcpStream, site: &Site) -> io::Result<()> {
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    let mut lines = BufReader::new(stream.take(MAX_HEAD_BYTES)).lines();
    let request = lines.next().transpose()?.unwrap_or_default();
    // Closing with the rest unread would reset the connection.
    while lines.next().transpose()?.is_some_and(|line| !line.is_empty()) {}

    let path = match request.strip_prefix("GET ").and_then(|rest| rest.split([' ', '?']).next()) {
        Some("/") => "/index.html",
        other => other.unwrap_or_default(),
    };
    let (status, body) =
        site.get(path).map_or(("404 Not Found", Arc::default()), |body| ("200 OK", body));
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        Some("wasm") => "application/wasm",
        _ => "text/plain",
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat())
}
