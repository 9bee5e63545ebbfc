//! A run's figures, as a table or as one line of JSON.

use std::io::{self, Write};

use crate::Result;

#[derive(Debug, Default)]
pub(crate) struct Report {
    lines: Vec<Line>,
}

#[derive(Debug)]
enum Line {
    Section(&'static str),
    /// The value is `None` if there was nothing to measure.
    Figure {
        key: String,
        label: String,
        value: Option<String>,
        unit: &'static str,
    },
}

impl Report {
    pub(crate) fn section(&mut self, title: &'static str) -> &mut Self {
        self.lines.push(Line::Section(title));
        self
    }

    pub(crate) fn count(&mut self, key: &str, label: &str, count: u64) -> &mut Self {
        self.push(key, label, Some(count.to_string()), "")
    }

    pub(crate) fn flag(&mut self, key: &str, label: &str, flag: bool) -> &mut Self {
        self.push(key, label, Some(flag.to_string()), "")
    }

    /// The bytes may be a stranger's. Once they are printable ASCII, Rust quotes them as JSON does.
    pub(crate) fn text(&mut self, key: &str, label: &str, bytes: &[u8]) -> &mut Self {
        self.push(key, label, Some(format!("{:?}", bytes.escape_ascii().to_string())), "")
    }

    pub(crate) fn figure(
        &mut self,
        key: &str,
        label: &str,
        value: Option<f64>,
        unit: &'static str,
    ) -> &mut Self {
        let value = value.filter(|value| value.is_finite()).map(|value| format!("{value:.2}"));
        self.push(key, label, value, unit)
    }

    pub(crate) fn print(&self, json: bool, out: impl Write) -> Result {
        say(out, &if json { self.json() } else { self.table() })
    }

    fn push(
        &mut self,
        key: &str,
        label: &str,
        value: Option<String>,
        unit: &'static str,
    ) -> &mut Self {
        self.lines.push(Line::Figure { key: key.to_owned(), label: label.to_owned(), value, unit });
        self
    }

    fn json(&self) -> String {
        let members = self.lines.iter().filter_map(|line| match line {
            Line::Section(_) => None,
            Line::Figure { key, value, .. } => {
                Some(format!("\"{key}\":{}", value.as_deref().unwrap_or("null")))
            }
        });
        format!("{{{}}}", members.collect::<Vec<_>>().join(","))
    }

    fn table(&self) -> String {
        let rows = self.lines.iter().map(|line| match line {
            Line::Section(title) => format!("\n{title}"),
            Line::Figure { label, value, unit, .. } => {
                let row = format!("  {label:<34}{:>10} {unit}", value.as_deref().unwrap_or("-"));
                row.trim_end().to_owned()
            }
        });
        rows.collect::<Vec<_>>().join("\n")
    }
}

/// Writes a line at once. Unlike `println!`, it does not panic when the reader has gone.
pub(crate) fn say(mut out: impl Write, line: &str) -> Result {
    let written: io::Result<()> = writeln!(out, "{line}").and_then(|()| out.flush());
    written.map_err(|error| format!("cannot write the output: {error}").into())
}
