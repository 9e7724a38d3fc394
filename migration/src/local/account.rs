//! The account that a local server runs under: the caller's, unless that is root, whom
//! PostgreSQL refuses.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::geteuid;

use crate::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub(super) struct Account {
    /// The user and group that stand in for root.
    stand_in: Option<(u32, u32)>,
}

impl Account {
    pub(super) fn choose() -> Result<Self> {
        if !geteuid().is_root() {
            return Ok(Self { stand_in: None });
        }
        let ids = |name| Some((id("-u", name)?, id("-g", name)?));
        match ["postgres", "nobody"].into_iter().find_map(ids) {
            None => Err(Error::Server(
                "PostgreSQL does not run as root, and there is no `postgres` or `nobody` account \
                 to run it under; add one, or work as an ordinary user"
                    .into(),
            )),
            stand_in => Ok(Self { stand_in }),
        }
    }

    pub(super) fn stands_in_for_root(self) -> bool {
        self.stand_in.is_some()
    }

    pub(super) fn apply_to(self, command: &mut Command) {
        if let Some((user, group)) = self.stand_in {
            command.uid(user).gid(group);
        }
    }

    /// Makes a folder that only this account can enter. One that exists must be such a folder
    /// already: in `/tmp`, someone else could have put it there.
    pub(super) fn make_private(self, folder: &Path) -> Result<()> {
        let failure = |cause| Error::io(folder, cause);
        match DirBuilder::new().mode(0o700).create(folder) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(failure(cause)),
            _ => {}
        }
        let found = fs::symlink_metadata(folder).map_err(failure)?;
        let is_ours = found.uid() == geteuid().as_raw() || self.stand_in.is_some_and(|(user, _)| found.uid() == user);
        if !(found.is_dir() && is_ours && found.mode() & 0o077 == 0) {
            let folder = folder.display();
            return Err(Error::Server(format!(
                "{folder} is not a folder private to this user; remove it, or make it yours with mode 700"
            )));
        }
        match self.stand_in {
            Some((user, group)) => lchown(folder, Some(user), Some(group)).map_err(failure),
            None => Ok(()),
        }
    }
}

fn id(flag: &str, name: &str) -> Option<u32> {
    let output = Command::new("id").args([flag, name]).output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().parse().ok()
}
