//! Lastro's tables as SeaORM entities, and the vocabulary in which any entity declares its
//! guarantees.
//!
//! Each table is a module that lists its columns and every rule that holds for it. To write one of
//! your own, start at [`declare`].

use std::sync::LazyLock;

pub mod access;
pub mod audit;
pub mod banking;
pub mod declare;
pub mod mail;
pub mod prelude;
pub mod tenancy;

#[doc(hidden)]
pub use {sea_orm, serde};

/// The backbone's declarations.
pub fn schema() -> &'static declare::Schema {
    static SCHEMA: LazyLock<declare::Schema> = LazyLock::new(|| {
        let domains = [tenancy::domain(), access::domain(), banking::domain(), audit::domain(), mail::domain()];
        declare::Schema::new(domains).expect("the backbone's declarations are right")
    });
    &SCHEMA
}
