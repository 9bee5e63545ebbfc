//! Compares what the library offers with what it has promised, as recorded in `promises/`.
//!
//! Run it through `.ci/run docs promises`, which has rustdoc write the JSON first. The tests of
//! C# and TypeScript list their own APIs, and pass those to `--lines`.

mod commands;
mod header;
mod record;
mod rust;
mod vectors;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let offers = match &arguments[..] {
        [flag, name] if flag == "--lines" => {
            vec![(name.clone(), io::stdin().lines().collect::<io::Result<_>>()?)]
        }
        [target_folder, crates @ ..] => offers(Path::new(target_folder), crates)?,
        [] => return Err("usage: netcore-promises TARGET_FOLDER CRATE... | --lines NAME".into()),
    };
    let may_add = std::env::var_os("RECORD").is_some();
    let mut is_kept = true;
    for (name, offered) in offers {
        is_kept &= record::check(Path::new(&format!("promises/{name}.txt")), &offered, may_add)?;
    }
    Ok(if is_kept { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Each record's name, and the lines that it should have.
fn offers(target_folder: &Path, crates: &[String]) -> Result<Vec<(String, Vec<String>)>> {
    let header = fs::read_to_string("adapters/ffi/include/netcore.h")?;
    let mut offers = vec![
        ("c".to_owned(), header::declarations(&header)),
        ("wire".to_owned(), vectors::fingerprints(Path::new("protocol/vectors"))?),
    ];
    for name in ["city", "netcore-profile"] {
        let program = target_folder.join("debug").join(name);
        offers.push((format!("command-{name}"), commands::options(&program, None)?));
    }
    for name in crates {
        offers.push((name.clone(), rust::items(&target_folder.join(format!("doc/{name}.json")))?));
    }
    Ok(offers)
}
