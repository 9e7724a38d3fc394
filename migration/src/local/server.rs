//! A server that lasts as long as the value that stands for it.

use std::path::Path;

use rustix::process::Signal;

use super::account::Account;
use super::cluster::{Cluster, Launch};
use super::lease::{self, Lease};
use super::{Programs, SUPERUSER, unblock};
use crate::Result;
use crate::digest::digest;

/// How to set up a [`Server`]. The default trades durability for speed.
#[derive(Debug, Clone, Default)]
pub struct ServerOptions {
    programs: Option<Programs>,
    durable: bool,
    settings: Vec<String>,
    initdb: Vec<String>,
}

impl ServerOptions {
    /// Uses these programs, and not those that [`Programs::find`] gives.
    pub fn programs(mut self, programs: Programs) -> Self {
        self.programs = Some(programs);
        self
    }

    /// Keeps PostgreSQL's own `fsync` and `full_page_writes`, for crashes and benchmarks.
    pub fn durable(mut self) -> Self {
        self.durable = true;
        self
    }

    /// Sets a server parameter.
    pub fn setting(mut self, name: &str, value: &str) -> Self {
        self.settings.push(format!("{name}={value}"));
        self
    }

    /// Adds an argument for `initdb`, such as `--locale=tr_TR.UTF-8`. The default locale is C.
    pub fn initdb_argument(mut self, argument: &str) -> Self {
        self.initdb.push(argument.into());
        self
    }

    /// Makes a cluster and starts it.
    pub async fn start(self) -> Result<Server> {
        let name = uuid::Uuid::new_v4().to_string();
        self.start_as(name, None).await
    }

    /// Joins the server of this name, or starts it to last as long as the process `run`.
    pub(crate) async fn share(self, name: &str, run: u32) -> Result<Server> {
        self.start_as(format!("{name} {run}"), Some(run)).await
    }

    async fn start_as(self, name: String, until: Option<u32>) -> Result<Server> {
        let programs = match self.programs {
            Some(programs) => programs,
            None => Programs::find().await?,
        };
        let hasty = ["fsync=off", "full_page_writes=off"].into_iter().filter(|_| !self.durable);
        let settings = hasty.map(String::from).chain(self.settings).collect();
        let initdb: Vec<String> = self.initdb.into_iter().chain(["--no-sync".into()]).collect();
        unblock(move || {
            let folder = lease::folder(&digest([&*name, &programs.path("").to_string_lossy()])[..16]);
            let account = Account::choose()?;
            account.make_private(&folder)?;
            let _turn = super::lock_file(&folder.join("turn"))?;
            let cluster = Cluster { data: folder.join("data"), log: folder.join("log"), sockets: folder.clone() };
            let launch = Launch { programs, account, group: 0 };
            let mut server = Server { cluster, launch, settings, _lease: None };
            if !server.cluster.is_running() {
                let lease = Lease::take(&folder, until)?;
                server.launch.group = lease.group();
                server._lease = Some(lease);
                // An earlier sharer may have been killed halfway through.
                std::fs::remove_dir_all(&server.cluster.data).ok();
                server.cluster.initialize(&server.launch, &initdb)?;
                server.cluster.start(&server.launch, &server.settings)?;
            }
            Ok(server)
        })
        .await
    }
}

/// A temporary PostgreSQL server. It is stopped, and its folder removed, when this is dropped or
/// the process ends, even by SIGKILL.
///
/// ```
/// # #[tokio::main] async fn main() -> lastro_migration::Result<()> {
/// use lastro_migration::{History, connect, local::ServerOptions};
///
/// let server = ServerOptions::default().durable().start().await?;
/// let url = server.create_database("shop").await?;
/// History::lastro().up(&connect(&url).await?).await?;
/// server.crash().await?;
/// server.start().await?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Server {
    cluster: Cluster,
    launch: Launch,
    settings: Vec<String>,
    _lease: Option<Lease>,
}

impl Server {
    /// Starts one with the default [`ServerOptions`].
    pub async fn temporary() -> Result<Self> {
        ServerOptions::default().start().await
    }

    /// Makes an empty database, and gives the URL of its owner, who is no superuser.
    pub async fn create_database(&self, name: &str) -> Result<String> {
        self.cluster.create_database(name).await
    }

    /// The URL for any role that may log in. None needs a password.
    pub fn url(&self, user: &str, database: &str) -> String {
        self.cluster.url(user, database)
    }

    /// The superuser's URL. The database `postgres` always exists.
    pub fn superuser_url(&self, database: &str) -> String {
        self.url(SUPERUSER, database)
    }

    /// The programs that it runs, with `pg_dump`, `psql` and the rest.
    pub fn programs(&self) -> &Programs {
        &self.launch.programs
    }

    /// The folder of its socket, which is the `host` for other clients.
    pub fn socket_folder(&self) -> &Path {
        &self.cluster.sockets
    }

    /// Its data folder.
    pub fn data_folder(&self) -> &Path {
        &self.cluster.data
    }

    /// The file that it logs to.
    pub fn log_file(&self) -> &Path {
        &self.cluster.log
    }

    /// Stops it cleanly, and keeps its data.
    pub async fn stop(&self) -> Result<()> {
        self.signal(Signal::INT).await
    }

    /// Stops it at once, with no checkpoint, so that the next start recovers from the log.
    pub async fn crash(&self) -> Result<()> {
        self.signal(Signal::QUIT).await
    }

    /// Starts it again, at the same URL, and waits until it takes connections.
    pub async fn start(&self) -> Result<()> {
        let (cluster, launch, settings) = (self.cluster.clone(), self.launch.clone(), self.settings.clone());
        unblock(move || cluster.start(&launch, &settings)).await
    }

    async fn signal(&self, signal: Signal) -> Result<()> {
        let cluster = self.cluster.clone();
        unblock(move || cluster.stop(signal)).await
    }
}
