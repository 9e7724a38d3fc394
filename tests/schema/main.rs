//! The rules that the database keeps, whichever client writes to it.

mod case;
mod race_runner;
mod races;
mod routine;
mod rules;
mod script;
mod world;
