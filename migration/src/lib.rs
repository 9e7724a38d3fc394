//! Managing a database: Lastro's migrations, and the kit that writes, runs and checks them.
//!
//! ```no_run
//! # async fn migrate() -> lastro_migration::Result<()> {
//! use lastro_migration::{History, connect};
//!
//! let db = connect("postgres://owner@localhost/shop").await?;
//! print!("{}", History::lastro().up(&db).await?);
//! # Ok(()) }
//! ```

// `sea-orm-cli migrate generate` overwrites any vector literal in this file, so it holds no code.

pub mod catalog;
pub mod census;
#[cfg(feature = "cli")]
pub mod cli;
pub mod docs;
#[cfg(feature = "cli")]
pub mod generate;
pub mod lint;
#[cfg(feature = "local")]
pub mod local;
pub mod roles;
#[cfg(feature = "local")]
pub mod testing;
pub mod verify;

mod connection;
mod digest;
mod error;
mod history;
mod migrator;
mod runner;

pub use connection::connect;
pub use error::{Error, Fault, Result};
pub use history::{History, Script, Step};
#[doc(hidden)]
pub use include_dir;
pub use migrator::{Backbone, HistorySource, Migrator, MigratorOf};
pub use runner::{Change, Changes, Consent, State, Status, StepStatus};
pub use sea_orm_migration::MigratorTrait;
