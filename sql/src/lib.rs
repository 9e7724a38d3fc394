//! The guarantees of Lastro's schema that an entity cannot declare, as SQL.
//!
//! Each `NNNN_step/` folder is frozen with the migration step of the same name. They have a crate
//! of their own because `include_str!` across a crate's edge does not survive `cargo package`.

/// Every file as its path, such as `0001_tenancy/triggers.sql`, and its text, sorted by path.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
