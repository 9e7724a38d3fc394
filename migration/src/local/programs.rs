//! Finding PostgreSQL's server programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{download, unblock};
use crate::{Error, Result};

/// Where packages put a folder per version, off the `PATH`.
const VERSIONED: [&str; 6] = [
    "/usr/lib/postgresql",
    "/usr",
    "/usr/lib",
    "/opt/homebrew/opt",
    "/usr/local/opt",
    "/Applications/Postgres.app/Contents/Versions",
];

/// A folder that holds `postgres`, `initdb` and the rest, of version 15 or later.
#[derive(Debug, Clone)]
pub struct Programs {
    folder: PathBuf,
    major: u32,
}

impl Programs {
    /// Those in `LASTRO_PG_BIN`, or else on the `PATH`, or else the newest installed. Where there
    /// are none, they are downloaded once.
    pub async fn find() -> Result<Self> {
        if let Some(folder) = env::var_os("LASTRO_PG_BIN").filter(|folder| !folder.is_empty()) {
            return Self::at(folder).map_err(|error| Error::Server(format!("LASTRO_PG_BIN: {error}")));
        }
        match unblock(|| Self::installed().into_iter().next()).await {
            Some(programs) => Ok(programs),
            None => download::fetch().await,
        }
    }

    /// Those in `folder`.
    pub fn at(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let refusal = |problem| {
            let folder = folder.display();
            Error::Server(format!("{folder} holds {problem}; name the bin folder of PostgreSQL 15 or later"))
        };
        match (major_version(folder), fs::canonicalize(folder)) {
            (Some(major @ 15..), Ok(folder)) => Ok(Self { folder, major }),
            (Some(major), _) => Err(refusal(format!("PostgreSQL {major}"))),
            (None, _) => Err(refusal("no working `postgres` and `initdb`".into())),
        }
    }

    /// Every installation found: the one on the `PATH`, then the others, newest first.
    pub(super) fn installed() -> Vec<Self> {
        let on_path = which::which("postgres").ok().and_then(|path| fs::canonicalize(path).ok());
        let on_path = on_path.and_then(|path| Self::at(path.parent()?).ok());
        let parents = VERSIONED.iter().map(PathBuf::from).chain([download::folder()]);
        let versions = parents.filter_map(|parent| fs::read_dir(parent).ok()).flatten().flatten();
        let mut others: Vec<Self> = versions.filter_map(|it| Self::at(it.path().join("bin")).ok()).collect();
        others.sort_by_key(|programs| std::cmp::Reverse(programs.major));
        on_path.into_iter().chain(others).collect()
    }

    /// The path of one program, such as `pg_dump`.
    pub fn path(&self, program: &str) -> PathBuf {
        self.folder.join(program)
    }

    /// The major version, such as 15.
    pub fn major(&self) -> u32 {
        self.major
    }
}

fn major_version(folder: &Path) -> Option<u32> {
    if !folder.join("initdb").is_file() {
        return None;
    }
    // It prints "postgres (PostgreSQL) 15.4", perhaps with a packager's remark after that.
    let output = Command::new(folder.join("postgres")).arg("--version").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let version = text.split_whitespace().nth(2)?;
    version.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}
