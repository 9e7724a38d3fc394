//! Lists the files of every `NNNN_step/` folder for `lastro_sql::FILES`.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    // The whole crate is watched, so that a new folder is noticed too.
    println!("cargo::rerun-if-changed=.");
    let mut paths = Vec::new();
    for folder in fs::read_dir(".")? {
        let folder = folder?.file_name().to_string_lossy().into_owned();
        if !folder.starts_with(|first: char| first.is_ascii_digit()) {
            continue;
        }
        for file in fs::read_dir(&folder)? {
            let file = file?.file_name().to_string_lossy().into_owned();
            if !file.starts_with('.') {
                paths.push(format!("{folder}/{file}"));
            }
        }
    }
    paths.sort();
    let entries: String = paths
        .iter()
        .map(|path| format!(r#"({path:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))),"#))
        .collect();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("files.rs"), format!("&[{entries}]"))
}
