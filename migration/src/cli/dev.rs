//! `dev` and `dev stop`.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use sea_orm::ConnectionTrait;
use serde::Serialize;

use super::program::complain;
use super::{Context, Outcome};
use crate::census::{Census, census};
use crate::connection::quoted;
use crate::local::DevServer;
use crate::{Changes, Result, connect, roles};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Stop it, and keep its data
    Stop,
}

impl Arguments {
    pub(super) async fn run(self, context: &Context) -> Result<Outcome> {
        let server = DevServer::of(Path::new("."))?;
        match self.action {
            None => context.report(&start(&server, context).await?)?,
            Some(Action::Stop) => context.report(&Stopped { was_running: server.stop().await? })?,
        }
        Ok(Outcome::Fine)
    }
}

async fn start(server: &DevServer, context: &Context) -> Result<Started> {
    let url = server.start().await?;
    let db = connect(&url).await?;
    // The URL is what `fresh` needs, should an edited step be the trouble.
    let changes = context.history().up(&db).await.inspect_err(|_| complain(&format!("the server runs at {url}")))?;
    let service = roles::review(&db).await?.roles.service;
    // Under the lock, since two sessions that alter one role at once fail.
    let turn = crate::runner::Turn::wait(&(&db).into()).await?;
    let allowed = turn.db.execute_unprepared(&format!("ALTER ROLE {} LOGIN", quoted(&service))).await;
    turn.end(allowed.map_err(Into::into)).await?;
    let census = census(&db, context.history()).await?;
    db.close().await?;
    Ok(Started { changes, census, service_url: server.url(&service), url })
}

#[derive(Serialize)]
struct Started {
    #[serde(flatten)]
    changes: Changes,
    census: Census,
    url: String,
    service_url: String,
}

impl Display for Started {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.changes, self.census)?;
        writeln!(f, "As the owner, to migrate:\nDATABASE_URL={}", self.url)?;
        writeln!(f, "As the service role, to run a service:\n{}", self.service_url)
    }
}

#[derive(Serialize)]
struct Stopped {
    was_running: bool,
}

impl Display for Stopped {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if self.was_running {
            "stopped; the data stays in .lastro/"
        } else {
            "no local server is running here"
        })
    }
}
