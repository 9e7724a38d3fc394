//! Rebuilds the crate when a step is added, which `include_dir!` cannot notice by itself.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=steps");
    println!("cargo::rerun-if-changed=src/lib.rs");
    // `sea-orm-cli migrate generate` adds a module such as `m20300101_120000_name` to lib.rs.
    let modules = std::fs::read_to_string("src/lib.rs")?;
    for stamp in modules.lines().filter_map(|line| line.strip_prefix("mod m2")) {
        println!(
            "cargo::warning=src/m2{}.rs will never run; remove it and its line in lib.rs, and write \
             the step with `cargo run --manifest-path migration/Cargo.toml -- generate NAME`",
            stamp.trim_end_matches(';')
        );
    }
    Ok(())
}
