//! Derive macros for netcore; use them through that crate.
