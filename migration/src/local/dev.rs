//! The development server, which is kept in `.lastro/` and outlives the command that starts it.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::{Signal, geteuid};

use super::account::Account;
use super::cluster::{Cluster, Launch};
use super::{Programs, lock_file, unblock};
use crate::digest::digest;
use crate::{Error, Result};

/// The development server of one project. Its URL stays the same from one start to the next.
#[derive(Debug, Clone)]
pub struct DevServer {
    folder: PathBuf,
    cluster: Cluster,
}

impl DevServer {
    /// The name of its one database.
    pub const DATABASE: &str = "dev";

    /// The server in the nearest `.lastro/` at or above `folder`, short of leaving a repository.
    /// If there is none, it will be made in `folder`.
    pub fn of(folder: &Path) -> Result<Self> {
        let folder = fs::canonicalize(folder).map_err(|cause| Error::io(folder, cause))?;
        let mut places = folder.ancestors();
        let nearest = places.find(|place| place.join(".lastro").is_dir() || place.join(".git").exists());
        let folder = nearest.filter(|place| place.join(".lastro").is_dir()).unwrap_or(&folder).join(".lastro");
        let key = digest([&*geteuid().as_raw().to_string(), &folder.to_string_lossy()]);
        let sockets = format!("/tmp/lastro-dev-{}", &key[..12]).into();
        let cluster = Cluster { data: folder.join("data"), log: folder.join("log"), sockets };
        Ok(Self { folder, cluster })
    }

    /// Makes and starts it as need be, and gives the owner's URL.
    pub async fn start(&self) -> Result<String> {
        let (this, programs) = (self.clone(), self.programs().await?);
        let _turn = unblock(move || this.start_with(programs)).await?;
        self.cluster.create_database(Self::DATABASE).await
    }

    /// Stops it, and keeps its data. False if it was not running.
    pub async fn stop(&self) -> Result<bool> {
        let cluster = self.cluster.clone();
        let was_running = cluster.is_running();
        unblock(move || cluster.stop(Signal::INT)).await?;
        // Only an empty folder goes, so a failure means that there is nothing of ours to remove.
        fs::remove_dir(&self.cluster.sockets).ok();
        Ok(was_running)
    }

    /// The URL for any role that may log in. None needs a password.
    pub fn url(&self, user: &str) -> String {
        self.cluster.url(user, Self::DATABASE)
    }

    /// Data can be opened only by the major version that made it.
    async fn programs(&self) -> Result<Programs> {
        let found = Programs::find().await?;
        let made_by = fs::read_to_string(self.cluster.data.join("PG_VERSION")).ok();
        let Some(major) = made_by.and_then(|text| text.trim().parse::<u32>().ok()) else {
            return Ok(found);
        };
        let others = std::iter::once_with(Programs::installed).flatten();
        [found].into_iter().chain(others).find(|it| it.major() == major).ok_or_else(|| {
            Error::Server(format!(
                "{} was made by PostgreSQL {major}; name that version's bin folder in \
                 LASTRO_PG_BIN, or remove the folder to start with an empty database",
                self.folder.display()
            ))
        })
    }

    /// Returns the lock that keeps a second `dev` waiting.
    fn start_with(&self, programs: Programs) -> Result<fs::File> {
        let failure = |cause| Error::io(&self.folder, cause);
        fs::create_dir_all(&self.folder).map_err(failure)?;
        fs::write(self.folder.join(".gitignore"), "*\n").map_err(failure)?;
        let turn = lock_file(&self.folder.join("turn"))?;
        let launch = Launch { programs, account: Account::choose()?, group: 0 };
        launch.account.make_private(&self.cluster.sockets)?;
        if !self.cluster.data.exists() {
            // The folder may have been removed from under a running server.
            self.cluster.stop(Signal::QUIT)?;
            // It gets its name only when whole, so that an interrupted start leaves nothing to trip on.
            let draft = Cluster { data: self.folder.join("draft"), ..self.cluster.clone() };
            fs::remove_dir_all(&draft.data).ok();
            draft.initialize(&launch, &[])?;
            fs::rename(&draft.data, &self.cluster.data).map_err(failure)?;
        }
        if !self.cluster.is_running() {
            self.cluster.start(&launch, &[])?;
        }
        Ok(turn)
    }
}
