//! The other programs that are measured.

use std::path::PathBuf;
use std::process::{Output, Stdio};

use serde::de::DeserializeOwned;
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::Result;

/// Runs a program, which must succeed.
pub async fn run(command: &mut Command) -> Result<Output> {
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await?;
    if output.status.success() {
        return Ok(output);
    }
    let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    Err(format!("{:?} failed:\n{out}{err}", command.as_std().get_program()).into())
}

pub fn is_installed(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// Runs one of the Rust peers, which are built on first use.
pub async fn rust_peer<T: DeserializeOwned>(mode: &str, url: &str, count: usize) -> Result<T> {
    static BUILT: OnceCell<Output> = OnceCell::const_new();
    let build = ["build", "--release", "--locked", "--target-dir", "target"];
    let mut cargo = Command::new(env!("CARGO"));
    BUILT.get_or_try_init(|| run(cargo.args(build).current_dir(peers()))).await?;
    let mut peer = Command::new(peers().join("target/release/lastro-peers"));
    report(peer.args([mode, url, &count.to_string()])).await
}

pub fn has_pg_boss() -> bool {
    is_installed("node") && peers().join("pg-boss/node_modules").is_dir()
}

pub async fn pg_boss<T: DeserializeOwned>(url: &str, count: usize, batch: usize) -> Result<T> {
    let mut node = Command::new("node");
    node.arg(peers().join("pg-boss/drain.js"));
    report(node.args([url, &count.to_string(), &batch.to_string()])).await
}

async fn report<T: DeserializeOwned>(command: &mut Command) -> Result<T> {
    Ok(serde_json::from_slice(&run(command).await?.stdout)?)
}

fn peers() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "benches/peers"].iter().collect()
}
