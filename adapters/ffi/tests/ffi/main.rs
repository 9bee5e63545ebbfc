//! The header, and what only Rust can check. `tests/interop/c.sh` runs the tests written in C.

mod header;
