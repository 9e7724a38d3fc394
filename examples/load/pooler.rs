//! PgBouncer in transaction mode, on a socket beside the server's.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use lastro::migration::local::Server;
use tokio::process::{Child, Command};

use crate::{DATABASE, Result};

const PORT: u16 = 6432;

pub struct Pooler {
    pub url: String,
    _process: Child,
}

pub async fn start(program: &Path, server: &Server) -> Result<Pooler> {
    let folder = server.socket_folder();
    let mut url = url::Url::parse(&server.url("web", DATABASE))?;
    let settings = format!(
        "[databases]
{DATABASE} = host={0} port={1} user=web
[pgbouncer]
unix_socket_dir = {0}
listen_port = {PORT}
auth_type = any
pool_mode = transaction
default_pool_size = 12
max_client_conn = 1000
max_prepared_statements = 200
server_login_retry = 1
",
        folder.display(),
        url.port().ok_or("the server's URL has no port")?,
    );
    let file = folder.join("pgbouncer.ini");
    std::fs::write(&file, settings)?;
    // It refuses to run as root, and only the server's account may enter the folder.
    let account = std::fs::metadata(folder)?.uid();
    let mut process = Command::new(program).arg(&file).uid(account).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
    while !folder.join(format!(".s.PGSQL.{PORT}")).exists() {
        if process.try_wait()?.is_some() {
            return Err("PgBouncer did not start; it must be 1.21 or later".into());
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    url.set_port(Some(PORT)).map_err(|()| "the server's URL takes no port")?;
    Ok(Pooler { url: url.into(), _process: process })
}
