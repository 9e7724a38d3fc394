//! `generate`.

use super::checks::entities;
use super::{Context, Outcome};
use crate::generate::{Request, generate};
use crate::local::Server;
use crate::{Result, connect};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// The new step's name. Without one, only the snapshot and docs/reference are brought up to date
    name: Option<String>,
    /// Write nothing, and fail if a step is owed or a file is out of date
    #[arg(long, conflicts_with_all = ["name", "rewrite"])]
    check: bool,
    /// Write steps that were never deployed again: the last one, given its name, or else those of all domains
    #[arg(long)]
    rewrite: bool,
}

impl Arguments {
    pub(super) async fn run(self, context: &Context) -> Result<Outcome> {
        let request = match (self.name.as_deref(), self.rewrite) {
            _ if self.check => Request::Check,
            (None, false) => Request::Refresh,
            (None, true) => Request::RewriteAll,
            (Some(name), false) => Request::Next(name),
            (Some(name), true) => Request::RewriteLast(name),
        };
        let history = context.history();
        let schema = entities(history)?;
        let server = Server::temporary().await?;
        let scratch = connect(&server.create_database("scratch").await?).await?;
        let report = generate(history, schema, request, &scratch).await?;
        context.report(&report)?;
        Ok(Outcome::findings_if(!report.is_clean()))
    }
}
