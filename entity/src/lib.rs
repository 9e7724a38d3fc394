//! Entities and their guarantees.
