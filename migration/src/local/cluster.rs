//! Making, starting and stopping one cluster. Everything here blocks.

use std::fs::{self, File};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use sea_orm::ConnectionTrait;

use super::account::Account;
use super::{OWNER, Programs, SUPERUSER};
use crate::connection::{ask, quoted};
use crate::{Error, Result, connect};

/// It only names the socket, which has a folder to itself.
const PORT: u16 = 5432;

/// How long a start or a stop may take, recovery from a crash included.
const PATIENCE: Duration = Duration::from_secs(120);

/// Where a cluster keeps its files.
#[derive(Debug, Clone)]
pub(super) struct Cluster {
    pub(super) data: PathBuf,
    /// Apart from the data, since a socket's path may have only about 100 bytes.
    pub(super) sockets: PathBuf,
    pub(super) log: PathBuf,
}

/// How to run a cluster's programs.
#[derive(Debug, Clone)]
pub(super) struct Launch {
    pub(super) programs: Programs,
    pub(super) account: Account,
    /// The process group to join, or 0 for a new one: Ctrl-C at the terminal must not reach it.
    pub(super) group: i32,
}

impl Cluster {
    pub(super) fn url(&self, user: &str, database: &str) -> String {
        let encode =
            |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20");
        let host = encode(&self.sockets.to_string_lossy());
        format!("postgres://{}@{host}:{PORT}/{}", encode(user), encode(database))
    }

    /// Makes the database, and its owner, unless they exist.
    pub(super) async fn create_database(&self, name: &str) -> Result<String> {
        const EXISTS: &str = "SELECT to_json(EXISTS (SELECT FROM pg_database WHERE datname = $1))";
        let db = connect(&self.url(SUPERUSER, "postgres")).await?;
        if !ask::<bool>(&db, EXISTS, [name.into()]).await? {
            db.execute_unprepared(&super::create_owner()).await?;
            db.execute_unprepared(&format!("CREATE DATABASE {} OWNER {OWNER}", quoted(name))).await?;
        }
        db.close().await?;
        Ok(self.url(OWNER, name))
    }

    pub(super) fn initialize(&self, launch: &Launch, arguments: &[String]) -> Result<()> {
        launch.account.make_private(&self.data)?;
        let mut initdb = self.command(launch, "initdb")?;
        // The socket's folder is the lock on the door, so a password would add nothing.
        initdb.args(["--username", SUPERUSER, "--auth=trust", "--encoding=UTF8", "--locale=C"]);
        match initdb.args(arguments).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => Err(self.failure("initdb failed")),
            Err(cause) => Err(Error::io(launch.programs.path("initdb"), cause)),
        }
    }

    pub(super) fn start(&self, launch: &Launch, settings: &[String]) -> Result<()> {
        launch.account.make_private(&self.sockets)?;
        let mut postgres = self.command(launch, "postgres")?;
        postgres.args(["-c", "listen_addresses=", "-p", &PORT.to_string(), "-k"]).arg(&self.sockets);
        postgres.args(settings.iter().flat_map(|setting| ["-c", setting]));
        let mut child = postgres.spawn().map_err(|cause| Error::io(launch.programs.path("postgres"), cause))?;
        let pid = child.id().to_string();
        let reaper = std::thread::spawn(move || child.wait());
        let is_ready = || {
            let lines = lines_of(&self.pid_file());
            lines.first() == Some(&pid) && lines.get(7).is_some_and(|state| state == "ready" || state == "standby")
        };
        if !wait_until(|| is_ready() || reaper.is_finished()) || reaper.is_finished() {
            return Err(self.failure("PostgreSQL did not start"));
        }
        Ok(())
    }

    /// A process id may have been reused since a reboot; an answer on the socket cannot mislead.
    pub(super) fn is_running(&self) -> bool {
        UnixStream::connect(self.sockets.join(format!(".s.PGSQL.{PORT}"))).is_ok()
    }

    /// `INT` is a clean stop, and `QUIT` one from which the next start must recover.
    pub(super) fn stop(&self, signal: Signal) -> Result<()> {
        // The socket's lock file names the process even if the data has been removed.
        let lock = self.sockets.join(format!(".s.PGSQL.{PORT}.lock"));
        let pid = lines_of(&lock).first().and_then(|line| line.parse().ok());
        let Some(pid) = pid.filter(|&pid| pid > 0 && self.is_running()).and_then(Pid::from_raw) else {
            return Ok(());
        };
        kill_process(pid, signal).map_err(|cause| Error::io(&self.data, cause.into()))?;
        if !wait_until(|| !lock.exists() && !self.pid_file().exists()) {
            return Err(self.failure("PostgreSQL did not stop"));
        }
        Ok(())
    }

    fn pid_file(&self) -> PathBuf {
        self.data.join("postmaster.pid")
    }

    fn command(&self, launch: &Launch, program: &str) -> Result<Command> {
        let program = launch.programs.path(program);
        let mut command;
        if launch.account.stands_in_for_root() && cfg!(target_os = "linux") {
            // The stand-in may be unable to walk to the data, as under /root, so it is handed the
            // folder already open.
            let data = File::open(&self.data).map_err(|cause| Error::io(&self.data, cause))?;
            command = Command::new("/bin/sh");
            command.args(["-c", r#"exec "$@" 9<&0 </dev/null"#, "sh"]).arg(program);
            command.args(["-D", "/proc/self/fd/9"]).stdin(data);
        } else {
            command = Command::new(program);
            command.arg("-D").arg(&self.data).stdin(Stdio::null());
        }
        let log =
            || File::options().create(true).append(true).open(&self.log).map_err(|cause| Error::io(&self.log, cause));
        command.stdout(log()?).stderr(log()?).env("LC_ALL", "C").current_dir("/").process_group(launch.group);
        launch.account.apply_to(&mut command);
        Ok(command)
    }

    fn failure(&self, what: &str) -> Error {
        let lines = lines_of(&self.log);
        Error::Server(format!("{what}; its log ends:\n{}", lines[lines.len().saturating_sub(6)..].join("\n")))
    }
}

/// No lines if there is no such file.
fn lines_of(file: &Path) -> Vec<String> {
    let bytes = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().map(|line| line.trim().to_owned()).collect()
}

/// False if patience ran out first.
fn wait_until(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}
