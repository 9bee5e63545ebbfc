//! A checksum of each golden vector, so that one cannot be rewritten along with the code.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// A file's cases are two levels down. Whatever is inside one belongs together.
const CASE_DEPTH: u8 = 2;

pub(crate) fn fingerprints(folder: &Path) -> crate::Result<Vec<String>> {
    let mut files = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    files.sort_by_key(fs::DirEntry::file_name);
    let mut lines = Vec::new();
    for file in files {
        let (name, bytes) = (file.file_name().display().to_string(), fs::read(file.path())?);
        if name.ends_with(".json") {
            add_cases(&name, &serde_json::from_slice(&bytes)?, CASE_DEPTH, &mut lines);
        } else {
            lines.push(fingerprint(&name, &bytes));
        }
    }
    Ok(lines)
}

/// A list's cases go without their places, so that a new one may stand anywhere.
fn add_cases(path: &str, value: &Value, depth: u8, lines: &mut Vec<String>) {
    match value {
        Value::Object(members) if depth > 0 => members.iter().for_each(|(key, member)| {
            add_cases(&format!("{path}/{key}"), member, depth - 1, lines)
        }),
        Value::Array(cases) if depth > 0 || cases.iter().all(Value::is_object) => {
            lines.extend(cases.iter().map(|case| fingerprint(path, case.to_string().as_bytes())));
        }
        case => lines.push(fingerprint(path, case.to_string().as_bytes())),
    }
}

fn fingerprint(path: &str, bytes: &[u8]) -> String {
    format!("{:08x} {path}", crc32fast::hash(bytes))
}
