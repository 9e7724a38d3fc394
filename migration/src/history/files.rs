//! Gathering a history's files, from the program or from disk.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use include_dir::Dir;

use crate::{Error, Result};

pub(super) const SNAPSHOT: &str = "snapshot.txt";

/// Undoes what an editor or a checkout may do to a file, so that its checksum and the bodies of
/// its functions are the same everywhere.
pub(crate) fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

pub(super) fn embedded(prefix: &str, root: &Dir) -> Vec<(String, String)> {
    root.dirs().flat_map(Dir::files).filter_map(|file| entry(prefix, file.path(), file.contents())).collect()
}

pub(super) fn read(folder: &Path, sql: &Path) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for (prefix, root) in [("steps", &*folder.join("steps")), ("sql", sql)] {
        for step in list(root)?.iter().filter(|step| step.is_dir()) {
            for path in list(step)?.iter().filter(|path| path.is_file()) {
                let bytes = fs::read(path).map_err(|cause| Error::io(path, cause))?;
                files.extend(entry(prefix, path, &bytes));
            }
        }
    }
    let snapshot = folder.join(SNAPSHOT);
    match fs::read_to_string(&snapshot) {
        Ok(text) => files.push((SNAPSHOT.into(), text)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => {}
        Err(cause) => return Err(Error::io(snapshot, cause)),
    }
    Ok(files)
}

/// What a folder holds. One that is not there holds nothing.
pub(crate) fn list(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .map_err(|cause| Error::io(folder, cause))
}

/// Leaves out hidden files, and the sources of a `sql/` that is itself a crate.
fn entry(prefix: &str, path: &Path, bytes: &[u8]) -> Option<(String, String)> {
    let file = path.file_name()?.to_string_lossy();
    let step = path.parent()?.file_name()?.to_string_lossy();
    if file.starts_with('.') || step.starts_with('.') || step == "src" || step == "target" {
        return None;
    }
    let text = String::from_utf8_lossy(bytes).into_owned();
    Some((format!("{prefix}/{step}/{file}"), text))
}
