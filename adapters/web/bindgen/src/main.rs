//! Turns the compiled crate into an ES module with types: `netcore-web-bindgen INPUT FOLDER`.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, folder] = arguments.as_slice() else {
        return Err("name the .wasm file, and the folder to write to".into());
    };
    Bindgen::new()
        .input_path(input)
        .out_name("netcore")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(folder)?;
    Ok(())
}
