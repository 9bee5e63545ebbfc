//! What is served. It is all in memory, so no request can name a file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use crate::Result;

/// One file from each step of the build.
const NEEDED: [&str; 3] = ["index.html", "main.js", "netcore/wasm/netcore_bg.wasm"];

type Files = HashMap<String, Arc<[u8]>>;

pub(super) struct Site(Mutex<Files>);

impl Site {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        let name = folder.display();
        if !NEEDED.iter().all(|file| folder.join(file).is_file()) {
            return Err(format!("{name} has no built page: run `demo/web/build.sh`").into());
        }
        let mut files = Files::new();
        read_into(&mut files, folder, "")
            .map_err(|error| format!("cannot read {name}: {error}"))?;
        Ok(Self(Mutex::new(files)))
    }

    pub(super) fn put(&self, path: &str, text: String) {
        self.files().insert(path.to_owned(), text.into_bytes().into());
    }

    pub(super) fn get(&self, path: &str) -> Option<Arc<[u8]>> {
        self.files().get(path).cloned()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read_into(files: &mut Files, folder: &Path, prefix: &str) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            read_into(files, &entry.path(), &path)?;
        } else {
            files.insert(path, fs::read(entry.path())?.into());
        }
    }
    Ok(())
}
