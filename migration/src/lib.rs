//! Managing a database.
