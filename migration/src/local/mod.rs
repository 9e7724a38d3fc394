//! A PostgreSQL server of one's own, with no set-up.
//!
//! It listens on no network address, only on a socket in a folder that no other user can enter.

mod account;
mod cluster;
mod dev;
mod download;
mod lease;
mod programs;
mod server;

pub use dev::DevServer;
pub use programs::Programs;
pub use server::{Server, ServerOptions};

/// The superuser of every local server.
const SUPERUSER: &str = "postgres";

/// The role that owns a local server's databases. It is no superuser, as in production.
pub(crate) const OWNER: &str = "lastro_owner";

/// Runs work that waits on other programs without holding up the caller's runtime.
pub(crate) async fn unblock<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    joined(tokio::task::spawn_blocking(work)).await
}

/// What a task returned. Its panic becomes the caller's.
pub(crate) async fn joined<T>(task: tokio::task::JoinHandle<T>) -> T {
    task.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// SQL that makes [`OWNER`], and bears another session doing the same.
pub(crate) fn create_owner() -> String {
    format!(
        "DO $$ BEGIN
             CREATE ROLE {OWNER} LOGIN CREATEROLE;
         EXCEPTION WHEN duplicate_object OR unique_violation THEN
         END $$"
    )
}

/// Waits for the lock on a file, which is held until the result is dropped.
fn lock_file(path: &std::path::Path) -> crate::Result<std::fs::File> {
    let locked = std::fs::File::create(path).and_then(|file| file.lock().map(|()| file));
    locked.map_err(|cause| crate::Error::io(path, cause))
}
