//! What an application's tests need: a real database each, and servers of their own.

mod mailbox;

pub use lastro_migration::local::{Programs, Server, ServerOptions};
pub use lastro_migration::testing::TestDatabase;
pub use mailbox::MemoryTransport;
