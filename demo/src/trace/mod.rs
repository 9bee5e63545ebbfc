//! Reads and writes `CTR1` traces, which `docs/traces.md` describes.

mod error;
mod format;
mod reader;
mod writer;

pub use error::TraceError;
pub use format::TraceHeader;
pub use reader::TraceReader;
pub use writer::TraceWriter;
