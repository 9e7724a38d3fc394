//! Applying and reverting the steps of a [`History`](crate::History).

mod apply;
mod consent;
mod ledger;
mod lock;
mod objects;
mod revert;
mod script;
mod status;
mod survey;

pub use consent::Consent;
pub(crate) use ledger::Ledger;
pub(crate) use lock::Turn;
#[cfg(feature = "cli")]
pub(crate) use script::run as run_script;
pub use status::{Change, Changes, State, Status, StepStatus};
