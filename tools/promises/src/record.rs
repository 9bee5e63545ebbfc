//! A file of promises, one to a line, which only grows.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

/// Prints each difference, and returns whether all is well. A broken promise is never recorded.
pub(crate) fn check(path: &Path, offered: &[String], may_add: bool) -> io::Result<bool> {
    let record = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        other => other?,
    };
    let promised: BTreeSet<&str> = record.lines().collect();
    let current: BTreeSet<&str> = offered.iter().map(String::as_str).collect();
    let file = path.display();
    promised.difference(&current).for_each(|line| eprintln!("{file}: broken: {line}"));
    if !promised.is_subset(&current) {
        return Ok(false);
    }
    if may_add {
        let mut unwritten = current;
        let lines = offered.iter().filter(|line| unwritten.remove(line.as_str()));
        fs::write(path, lines.flat_map(|line| [line, "\n"]).collect::<String>())?;
        return Ok(true);
    }
    for line in current.difference(&promised) {
        eprintln!("{file}: new, so run this step again with RECORD=1: {line}");
    }
    Ok(current == promised)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recording_adds_a_promise_and_never_drops_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("record.txt");
        let passes = |lines: &str, may_add| {
            check(&path, &lines.split(' ').map(String::from).collect::<Vec<_>>(), may_add).unwrap()
        };
        assert!(!passes("a b", false) && passes("a b", true) && passes("b a", false));
        assert!(!passes("a c", true) && !passes("a", false));
        assert_eq!(fs::read_to_string(&path).unwrap(), "a\nb\n");
    }
}
