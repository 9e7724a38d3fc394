//! The catalogue, and what stands on it: `generate`, `verify`, `lint`, `census` and `docs`.

mod backbone;
mod bad_rows;
mod bypasses;
mod catalog;
mod commands;
mod damage;
mod damaged_guards;
mod damaged_tables;
mod entities;
mod generate;
mod hand_written;
mod lint;
mod project;
mod random_changes;
mod verify;
