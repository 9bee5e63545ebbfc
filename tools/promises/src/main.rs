//! Compares what the library offers with what it has promised, as recorded in `promises/`.
//!
//! Run it through `.ci/run docs promises`, which has rustdoc write the JSON first.

mod header;
mod record;
mod rust;
mod vectors;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [json_folder, crates @ ..] = &arguments[..] else {
        return Err("usage: netcore-promises JSON_FOLDER CRATE...".into());
    };
    let header = fs::read_to_string("adapters/ffi/include/netcore.h")?;
    let mut offers = vec![
        ("c".to_owned(), header::declarations(&header)),
        ("wire".to_owned(), vectors::fingerprints(Path::new("protocol/vectors"))?),
    ];
    for name in crates {
        let json = Path::new(json_folder).join(format!("{name}.json"));
        offers.push((name.clone(), rust::items(&json)?));
    }

    let may_add = std::env::var_os("RECORD").is_some();
    let mut is_kept = true;
    for (name, offered) in offers {
        is_kept &= record::check(Path::new(&format!("promises/{name}.txt")), &offered, may_add)?;
    }
    Ok(if is_kept { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
