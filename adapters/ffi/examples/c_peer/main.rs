//! The Rust half of the tests in `tests/c`, and of those of the C# layer.

mod city;
mod server;
mod vectors;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    match std::env::args().nth(1).as_deref() {
        Some("serve") => server::serve(),
        Some("city") => city::serve(),
        Some("vectors") => vectors::print_as_c(),
        _ => Err("usage: c_peer serve | city | vectors".into()),
    }
}
