//! A run's figures, as a table or as one line of JSON.

use std::io::{self, Write};

use serde_json::Value;

use crate::Result;

#[derive(Debug, Default)]
pub(crate) struct Report {
    lines: Vec<Line>,
}

#[derive(Debug)]
enum Line {
    Section(&'static str),
    /// The value is null if there was nothing to measure.
    Figure {
        key: String,
        label: String,
        value: Value,
        unit: &'static str,
    },
}

impl Report {
    pub(crate) fn section(&mut self, title: &'static str) -> &mut Self {
        self.lines.push(Line::Section(title));
        self
    }

    pub(crate) fn count(&mut self, key: &str, label: &str, count: u64) -> &mut Self {
        self.push(key, label, count.into(), "")
    }

    pub(crate) fn flag(&mut self, key: &str, label: &str, flag: bool) -> &mut Self {
        self.push(key, label, flag.into(), "")
    }

    /// The bytes may be a stranger's, so only printable ASCII reaches the terminal.
    pub(crate) fn text(&mut self, key: &str, label: &str, bytes: &[u8]) -> &mut Self {
        self.push(key, label, bytes.escape_ascii().to_string().into(), "")
    }

    pub(crate) fn figure(
        &mut self,
        key: &str,
        label: &str,
        value: Option<f64>,
        unit: &'static str,
    ) -> &mut Self {
        self.push(key, label, value.map(|value| (value * 100.0).round() / 100.0).into(), unit)
    }

    pub(crate) fn print(&self, json: bool, out: impl Write) -> Result {
        say(out, &if json { self.json() } else { self.table() })
    }

    fn push(&mut self, key: &str, label: &str, value: Value, unit: &'static str) -> &mut Self {
        self.lines.push(Line::Figure { key: key.to_owned(), label: label.to_owned(), value, unit });
        self
    }

    fn json(&self) -> String {
        let members = self.lines.iter().filter_map(|line| match line {
            Line::Section(_) => None,
            Line::Figure { key, value, .. } => Some((key, value.clone())),
        });
        Value::from_iter(members).to_string()
    }

    fn table(&self) -> String {
        let rows = self.lines.iter().map(|line| match line {
            Line::Section(title) => format!("\n{title}"),
            Line::Figure { label, value, unit, .. } => {
                let shown = match value.as_f64() {
                    Some(figure) if value.is_f64() => format!("{figure:.2}"),
                    _ if value.is_null() => "-".to_owned(),
                    _ => value.to_string(),
                };
                format!("  {label:<34}{shown:>10} {unit}").trim_end().to_owned()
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
