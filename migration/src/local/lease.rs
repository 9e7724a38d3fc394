//! A temporary folder that goes away, with the server in it, even if this process is killed.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::{Error, Result};

const PREFIX: &str = "lastro-tmp-";

/// The watchdog holds a lock on this file for as long as it lives.
const HELD: &str = "held";

/// The path for the temporary folder of this name, short enough to hold a socket.
pub(super) fn folder(name: &str) -> PathBuf {
    let preferred = std::env::temp_dir();
    let plain = |path: &str| path.bytes().all(|it| it.is_ascii_alphanumeric() || b"/_-.".contains(&it));
    let fits = preferred.to_str().is_some_and(|path| path.len() <= 50 && path.starts_with('/') && plain(path));
    // Root's own temporary folder may be closed to the account that stands in for it.
    let usable = fits && preferred.is_dir() && !rustix::process::geteuid().is_root();
    if usable { preferred } else { "/tmp".into() }.join(format!("{PREFIX}{name}"))
}

/// A watchdog process, which cleans up when this is dropped or this process ends.
#[derive(Debug)]
pub(super) struct Lease {
    watchdog: Child,
    outlives_us: bool,
}

impl Lease {
    /// With `until`, the folder also lasts as long as that process does.
    pub(super) fn take(folder: &Path, until: Option<u32>) -> Result<Self> {
        let failure = |cause| Error::io(folder, cause);
        let held = File::create(folder.join(HELD)).map_err(failure)?;
        held.lock().map_err(failure)?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", include_str!("watchdog.sh"), "lastro-watchdog"])
            .arg(folder)
            .args(until.map(|pid| pid.to_string()))
            .stdin(Stdio::piped())
            .stdout(held)
            .stderr(Stdio::null())
            .current_dir("/")
            .process_group(0)
            .spawn()
            .map_err(failure)?;
        remove_abandoned(folder);
        Ok(Self { watchdog, outlives_us: until.is_some() })
    }

    /// The process group whose members the watchdog stops.
    pub(super) fn group(&self) -> i32 {
        self.watchdog.id().cast_signed()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if !self.outlives_us {
            // Waiting closes the pipe, which is the watchdog's cue.
            self.watchdog.wait().ok();
        }
    }
}

/// Removes the folders beside `ours` whose watchdog was killed too. A server that is still running
/// in one stops by itself when it misses its files.
fn remove_abandoned(ours: &Path) -> Option<()> {
    let owner = fs::metadata(ours).ok()?.uid();
    for entry in fs::read_dir(ours.parent()?).ok()?.flatten() {
        let is_like_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == owner);
        if is_like_ours && is_abandoned(&entry.path()) == Some(true) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
    Some(())
}

fn is_abandoned(folder: &Path) -> Option<bool> {
    let held = File::open(folder.join(HELD)).ok()?;
    // A new file may be just about to be locked.
    let age = held.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    Some(age > Duration::from_secs(60) && held.try_lock().is_ok())
}
