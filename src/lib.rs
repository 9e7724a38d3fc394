//! A backbone for multi-tenant services on SeaORM and PostgreSQL, in which the database itself
//! keeps the data right, whichever code writes to it.
//!
//! ```no_run
//! use lastro::entity::tenancy::teams;
//! use lastro::tenancy::{self, NewTenant};
//! use lastro::TenantTransaction;
//!
//! # async fn demo(url: &str) -> lastro::Result<()> {
//! let db = lastro::connect(url).await?;
//!
//! let ana = tenancy::create_account(&db, "Ana", Some("ana@example.test")).await?;
//! let new = NewTenant { slug: "acme", name: "Acme", profile_name: "Staff", owner: ana.id };
//! let acme = tenancy::create_tenant(&db, new).await?.tenant;
//!
//! // In here every query, yours too, sees only Acme's rows.
//! let tx = TenantTransaction::begin(&db, acme).await?;
//! tenancy::create_team(&tx, acme, "Sales").await?;
//!
//! // A refusal names its rule, and leaves the transaction usable.
//! let again = tenancy::create_team(&tx, acme, "Sales").await.unwrap_err();
//! assert_eq!(again.rule(), Some(teams::NAME_KEY));
//! tx.commit().await?;
//! # Ok(()) }
//! ```
//!
//! Each domain is a module of plain async functions that run on any [`Db`]. Its tables, and the
//! rules that hold for them, are in [`entity`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `migrate` | `migration`: the runner, `verify` and `lint` |
//! | `smtp` | the SMTP transport |
//! | `testing` | `testing`: a real database for each test |
//! | `cli` | the `lastro` binary |

pub mod access;
pub mod audit;
pub mod banking;
mod db;
mod error;
pub mod limits;
pub mod mail;
mod page;
mod period;
mod startup;
pub mod tenancy;
#[cfg(feature = "testing")]
pub mod testing;

pub use access::Actor;
pub use db::{Db, Retryable, TenantTransaction, connect, connect_options, retry};
pub use error::{Error, Fault, ROLE_LIMITS, Result, Violation, register};
pub use lastro_entity as entity;
pub use lastro_entity::declare::{Rule, RuleKind};
#[cfg(feature = "migrate")]
pub use lastro_migration as migration;
pub use page::{MAX_PAGE_SIZE, Page, Paged};
pub use period::At;
pub use startup::check_migrated;
pub use tenancy::TenantId;
pub use {chrono, sea_orm, serde_json, uuid};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
