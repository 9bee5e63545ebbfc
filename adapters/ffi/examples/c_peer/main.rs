//! The Rust half of the tests in `tests/c`.

mod server;
mod vectors;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    match std::env::args().nth(1).as_deref() {
        Some("serve") => server::serve(),
        Some("vectors") => vectors::print_as_c(),
        _ => Err("usage: c_peer serve | vectors".into()),
    }
}
