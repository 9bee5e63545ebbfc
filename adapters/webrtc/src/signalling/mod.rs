//! Trades an offer for an answer in one HTTP request, without ever blocking.

mod fetch;
mod http;
mod listener;
mod rate;
mod stream;

pub(crate) use fetch::{Fetch, Fetched};
pub(crate) use listener::Listener;
