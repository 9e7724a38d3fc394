//! Rebuilds the crate when a step gains a file.

fn main() {
    println!("cargo::rerun-if-changed=steps");
    println!("cargo::rerun-if-changed=../sql");
}
