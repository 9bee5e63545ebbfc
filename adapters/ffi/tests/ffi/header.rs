use std::path::Path;

#[test]
fn the_header_is_what_the_source_generates() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let (mut generated, path) = (Vec::new(), root.join("include/netcore.h"));
    builder.generate().unwrap().write(&mut generated);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let advice = "run `UPDATE_HEADER=1 cargo test -p netcore-ffi header`";
    assert!(std::fs::read(path).unwrap() == generated, "netcore.h is out of date: {advice}");
}
