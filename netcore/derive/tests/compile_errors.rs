//! What a user reads after a mistake. `TRYBUILD=overwrite cargo test` renews the expected text.

#[test]
fn a_wrong_attribute_is_named_and_pointed_at() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/compile_errors/attributes.rs");
    cases.compile_fail("tests/compile_errors/message.rs");
    cases.compile_fail("tests/compile_errors/replicated.rs");
}

#[rustversion::attr(not(stable(1.95)), ignore = "needs Rust 1.95, whose wording it compares")]
#[test]
fn a_wrong_type_or_parameter_is_explained() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/compile_errors/parameters.rs");
    cases.compile_fail("tests/compile_errors/types.rs");
    cases.compile_fail("tests/compile_errors/replicated_types.rs");
}
