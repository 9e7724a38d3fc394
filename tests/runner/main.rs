//! The runner, the roles, the local servers and the command line.

mod command_line;
mod concurrency;
mod dev;
mod fixtures;
mod history;
mod preflight;
mod reverting;
mod roles;
mod servers;
mod startup;
mod stock;
mod test_databases;
mod up;
