//! What an application's tests need: a real database each, and servers of their own.

mod mailbox;
mod race;

pub use lastro_migration::local::{Programs, Server, ServerOptions};
pub use lastro_migration::testing::TestDatabase;
pub use mailbox::MemoryTransport;
pub use race::{Ending, Race, RaceError, RaceReport, Run, Side, Step};
