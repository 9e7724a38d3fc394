//! The folder that `generate` writes to.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, History, Result};

/// A history's files by the paths that [`History::new`] takes.
pub(super) type Files = BTreeMap<String, String>;

/// What each file should hold, or `None` where there should be no file.
pub(super) type Wanted = BTreeMap<PathBuf, Option<String>>;

/// A migration crate's folder, and the one above it, which also holds `entity/`, `sql/` and `docs/`.
pub(super) struct Project<'a> {
    migration: &'a Path,
    pub root: &'a Path,
}

impl<'a> Project<'a> {
    pub fn of(history: &'a History) -> Result<Self> {
        let migration = history.folder().filter(|folder| folder.is_dir());
        match migration.and_then(|migration| Some((migration, migration.parent()?))) {
            Some((migration, root)) => Ok(Self { migration, root }),
            None => Err(Error::Refused(format!(
                "the source of history {} is not here; run `generate` in its project, through `cargo run`",
                history.name()
            ))),
        }
    }

    /// The files that take a history from `old` to `new`.
    pub fn changes(&self, old: &Files, new: &Files) -> Wanted {
        let place = |path: &String| {
            if path.starts_with("sql/") { self.root.join(path) } else { self.migration.join(path) }
        };
        let differing = old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path));
        differing.map(|path| (place(path), new.get(path).cloned())).collect()
    }

    /// A path as a report shows it.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(self.root).unwrap_or(path).display().to_string()
    }
}

/// The Rust files in a folder and below it. A folder that is not there holds none.
pub(super) fn rust_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in crate::history::list(folder)? {
        if path.is_dir() {
            files.extend(rust_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    Ok(files)
}

pub(super) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(|cause| Error::io(path, cause))
}
