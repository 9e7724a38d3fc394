//! The command line, for Lastro's own programs and for an application's migration crate.
//!
//! ```no_run
//! # fn history() -> lastro_migration::History { lastro_migration::History::lastro() }
//! fn main() -> std::process::ExitCode {
//!     lastro_migration::cli::main(history())
//! }
//! ```

mod checks;
mod context;
mod dev;
mod generate;
mod program;
mod roles;

use std::process::ExitCode;

use clap::Subcommand;

pub use self::context::{Context, Outcome};
pub use self::program::{Commands, Failure, main_with};
use crate::census::census;
use crate::{Consent, History};

/// The whole program of a migration crate.
pub fn main(history: History) -> ExitCode {
    main_with::<SourceCommand>(env!("CARGO_PKG_NAME"), history)
}

/// The commands of every program.
#[derive(Debug, Subcommand)]
enum Command {
    /// Start a local PostgreSQL in .lastro/, migrate it and print its URL
    Dev(dev::Arguments),
    /// Apply the pending steps, and set up the roles
    Up {
        /// Apply only this many
        #[arg(short, long)]
        num: Option<u32>,
    },
    /// Revert the last step
    Down {
        /// Revert this many
        #[arg(short, long, default_value_t = 1)]
        num: u32,
    },
    /// List each step as applied or pending
    Status,
    /// Revert every step
    Reset,
    /// Revert every step, then apply them again
    Refresh,
    /// Drop what the steps made, even if they have changed since, then apply them again
    Fresh,
    /// Create or repair the roles and their grants
    Roles(roles::Arguments),
    /// Check that the database still enforces everything in the snapshot
    Verify(checks::Verify),
    /// Check any schema against the conventions
    Lint(checks::Lint),
    /// Count each kind of guarantee
    Census,
    /// Write the guarantees as Markdown
    Docs(checks::Docs),
}

impl Commands for Command {
    async fn run(self, context: &Context) -> Result<Outcome, Failure> {
        let (history, consent) = (context.history(), Consent::from_env());
        let changes = match self {
            Self::Up { num } => history.up_by(context.database().await?, num).await?,
            Self::Down { num } => history.down(context.database().await?, num, &consent).await?,
            Self::Reset => history.reset(context.database().await?, &consent).await?,
            Self::Refresh => history.refresh(context.database().await?, &consent).await?,
            Self::Fresh => history.fresh(context.database().await?, &consent).await?,
            Self::Status => {
                let status = history.status(context.database().await?).await?;
                context.report(&status)?;
                return Ok(Outcome::findings_if(status.has_conflict()));
            }
            Self::Census => {
                context.report(&census(context.database().await?, history).await?)?;
                return Ok(Outcome::Fine);
            }
            Self::Verify(arguments) => return Ok(arguments.run(context).await?),
            Self::Lint(arguments) => return Ok(arguments.run(context).await?),
            Self::Docs(arguments) => return Ok(arguments.run(context)?),
            Self::Dev(arguments) => return Ok(arguments.run(context).await?),
            Self::Roles(arguments) => return Ok(arguments.run(context).await?),
        };
        context.report(&changes)?;
        Ok(Outcome::Fine)
    }
}

/// The commands that write to a migration crate's sources, which only its own program has.
#[derive(Debug, Subcommand)]
enum SourceCommand {
    /// Write the next step, and the snapshot, from the entities
    Generate(generate::Arguments),
}

impl Commands for SourceCommand {
    async fn run(self, context: &Context) -> Result<Outcome, Failure> {
        let Self::Generate(arguments) = self;
        Ok(arguments.run(context).await?)
    }
}
