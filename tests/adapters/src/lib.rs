//! Compiles the guides that use several adapters.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/browser.md")]
struct BrowserGuide;
