//! Using a database.

#[cfg(feature = "testing")]
pub mod testing;

#[cfg(feature = "migrate")]
pub use lastro_migration as migration;
