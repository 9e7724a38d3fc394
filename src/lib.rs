//! Using a database.
