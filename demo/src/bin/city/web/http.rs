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
const MAX_HEADERS: usize = 100;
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
    let (mut reader, mut head) = (BufReader::new(stream.take(MAX_HEAD_BYTES)), Vec::new());
    // Closing with the rest unread would reset the connection.
    while reader.read_until(b'\n', &mut head)? > "\r\n".len() {}

    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let is_get = request.parse(&head).is_ok() && request.method == Some("GET");
    let path = match request.path.filter(|_| is_get).and_then(|path| path.split('?').next()) {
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
