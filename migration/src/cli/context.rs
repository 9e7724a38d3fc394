//! What every command is given, and what it gives back.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use sea_orm::DatabaseConnection;
use serde::Serialize;
use tokio::sync::OnceCell;

use crate::connection::connect_at_most;
use crate::{Error, History, Result};

#[derive(clap::Args)]
pub(super) struct Options {
    /// The database, as postgres://USER:PASSWORD@HOST:PORT/DATABASE
    #[arg(short = 'u', long, global = true, env = "DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
    /// What sea-orm-cli passes for its own -s
    #[arg(short = 's', long, global = true, env = "DATABASE_SCHEMA", hide = true)]
    database_schema: Option<String>,
    /// Report as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Log more
    #[arg(short, long, global = true)]
    pub(super) verbose: bool,
}

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Exit status 0.
    Fine,
    /// Exit status 1.
    Findings,
}

impl Outcome {
    /// [`Outcome::Findings`] if there are any.
    pub fn findings_if(any: bool) -> Self {
        if any { Self::Findings } else { Self::Fine }
    }
}

/// The program's history, its database and its output.
pub struct Context {
    options: Options,
    history: History,
    database: OnceCell<DatabaseConnection>,
}

impl Context {
    pub(super) fn new(options: Options, history: History) -> Result<Self> {
        if !matches!(options.database_schema.as_deref().map(str::trim), None | Some("" | "public")) {
            return Err(Error::Refused(
                "a step names its own schema, so none can be chosen here; leave out -s and unset DATABASE_SCHEMA"
                    .into(),
            ));
        }
        Ok(Self { options, history, database: OnceCell::new() })
    }

    /// The history that the program was built with.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The URL from `-u` or `DATABASE_URL`.
    pub fn url(&self) -> Result<&str> {
        let url = self.options.database_url.as_deref().map(str::trim);
        url.filter(|url| !url.is_empty()).ok_or_else(|| {
            Error::Refused(
                "no database was named; set DATABASE_URL or pass -u URL (`dev` starts a local one \
                 and prints its URL)"
                    .into(),
            )
        })
    }

    /// A pool on that URL, opened on first use. It has one connection, so that the server's caches
    /// and prepared statements serve the whole command.
    pub async fn database(&self) -> Result<&DatabaseConnection> {
        self.database.get_or_try_init(async || connect_at_most(self.url()?, 1).await).await
    }

    /// Prints a report: as JSON under `--json`, and otherwise as its text.
    pub fn report(&self, report: &(impl Serialize + Display)) -> Result<()> {
        let text = match self.options.json {
            true => format!("{:#}", serde_json::json!(report)),
            false => report.to_string(),
        };
        match writeln!(std::io::stdout(), "{}", text.trim_end()) {
            // A reader such as `head` may leave early.
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::io("standard output", cause)),
            _ => Ok(()),
        }
    }

    /// Says goodbye to the server, which otherwise logs a lost connection.
    pub(super) async fn close(&self) {
        if let Some(database) = self.database.get() {
            database.close_by_ref().await.ok();
        }
    }
}
