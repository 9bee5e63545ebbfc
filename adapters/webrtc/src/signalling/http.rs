//! Frames HTTP messages, as in `protocol/webrtc.md`.
//!
//! This file uses only `httparse`, so that the fuzzer builds it without `rtc`.

use httparse::{EMPTY_HEADER, Header, Status};

pub(crate) const MAX_HEAD_BYTES: usize = 8 * 1024;
pub(crate) const MAX_BODY_BYTES: usize = 16 * 1024;
const MAX_HEADERS: usize = 64;

/// Why a message is not taken: the status line's end, and a reason for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Refusal {
    pub(crate) status: &'static str,
    pub(crate) reason: &'static str,
}

impl Refusal {
    const HEAD_TOO_LARGE: Self =
        Self::new("431 Request Header Fields Too Large", "the head is over 8 KiB or 64 fields");
    const BODY_TOO_LARGE: Self = Self::new("413 Content Too Large", "the body is over 16 KiB");
    const NO_LENGTH: Self = Self::new("411 Length Required", "the body needs a Content-Length");
    const METHOD: Self = Self::new("405 Method Not Allowed", "POST a WebRTC offer here");

    pub(crate) const fn new(status: &'static str, reason: &'static str) -> Self {
        Self { status, reason }
    }

    pub(crate) const fn malformed(reason: &'static str) -> Self {
        Self::new("400 Bad Request", reason)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Request<'a> {
    pub(crate) origin: Option<&'a [u8]>,
    /// `None` in a CORS preflight.
    pub(crate) offer: Option<&'a str>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Response<'a> {
    pub(crate) status: u16,
    pub(crate) body: &'a str,
}

/// `None` until the request is whole, which is never for more bytes than the two limits together.
pub(crate) fn parse_request(bytes: &[u8]) -> Result<Option<Request<'_>>, Refusal> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let Some(rest) = after_head(bytes, |bytes| head.parse(bytes))? else { return Ok(None) };
    let origin = values(head.headers, "origin").next();
    match head.method {
        Some("OPTIONS") => Ok(Some(Request { origin, offer: None })),
        Some("POST") => {
            Ok(body(head.headers, rest)?.map(|offer| Request { origin, offer: Some(offer) }))
        }
        _ => Err(Refusal::METHOD),
    }
}

/// `None` until the response is whole, under the same limits as a request.
pub(crate) fn parse_response(bytes: &[u8]) -> Result<Option<Response<'_>>, Refusal> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Response::new(&mut headers);
    let Some(rest) = after_head(bytes, |bytes| head.parse(bytes))? else { return Ok(None) };
    let status = head.code.unwrap_or_default();
    Ok(body(head.headers, rest)?.map(|body| Response { status, body }))
}

pub(crate) fn write_request(host: impl std::fmt::Display, offer: &str) -> String {
    format!(
        "POST / HTTP/1.1\r\n\
         Host: {host}\r\n\
         Content-Type: application/sdp\r\n\
         Content-Length: {}\r\n\
         Connection: close\r\n\r\n{offer}",
        offer.len()
    )
}

/// A page may read the response if it comes from `allowed_origin`.
pub(crate) fn write_response(reply: Result<&str, Refusal>, allowed_origin: Option<&str>) -> String {
    let (status, content_type, body) = match reply {
        Ok(answer) => ("200 OK", "application/sdp", answer),
        Err(Refusal { status, reason }) => (status, "text/plain", reason),
    };
    let cors = allowed_origin.map_or_else(String::new, |origin| {
        format!(
            "Access-Control-Allow-Origin: {origin}\r\n\
             Access-Control-Allow-Methods: POST\r\n\
             Access-Control-Allow-Headers: Content-Type\r\n"
        )
    });
    format!(
        "HTTP/1.1 {status}\r\n\
         Allow: OPTIONS, POST\r\n\
         {cors}\
         Content-Type: {content_type}\r\n\
         Content-Length: {}\r\n\
         Connection: close\r\n\r\n{body}",
        body.len()
    )
}

fn after_head<'a>(
    bytes: &'a [u8],
    parse: impl FnOnce(&'a [u8]) -> httparse::Result<usize>,
) -> Result<Option<&'a [u8]>, Refusal> {
    match parse(&bytes[..bytes.len().min(MAX_HEAD_BYTES)]) {
        Ok(Status::Complete(head_bytes)) => Ok(Some(&bytes[head_bytes..])),
        Ok(Status::Partial) if bytes.len() < MAX_HEAD_BYTES => Ok(None),
        Ok(Status::Partial) | Err(httparse::Error::TooManyHeaders) => Err(Refusal::HEAD_TOO_LARGE),
        Err(_) => Err(Refusal::malformed("it is not HTTP/1")),
    }
}

fn body<'a>(headers: &[Header<'_>], rest: &'a [u8]) -> Result<Option<&'a str>, Refusal> {
    let mut lengths = values(headers, "content-length");
    let is_chunked = values(headers, "transfer-encoding").next().is_some();
    let digits = lengths.next().filter(|_| !is_chunked).ok_or(Refusal::NO_LENGTH)?;
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) || lengths.next().is_some() {
        return Err(Refusal::malformed("the Content-Length is not one number"));
    }
    let length = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    let length = length.filter(|&length| length <= MAX_BODY_BYTES);
    let text = rest.get(..length.ok_or(Refusal::BODY_TOO_LARGE)?).map(str::from_utf8);
    text.transpose().map_err(|_| Refusal::malformed("the body is not UTF-8"))
}

fn values<'a>(headers: &[Header<'a>], name: &'static str) -> impl Iterator<Item = &'a [u8]> {
    headers
        .iter()
        .filter(move |field| field.name.eq_ignore_ascii_case(name))
        .map(|field| field.value)
}
