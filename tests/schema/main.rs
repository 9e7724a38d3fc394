//! The rules that the database keeps, whichever client writes to it.

mod active_models;
mod bulk;
mod case;
mod conventions;
mod declarations;
mod entities;
mod fixture;
mod locales;
mod race_runner;
mod races;
mod restores;
mod routine;
mod rules;
mod script;
mod world;
mod writer;
