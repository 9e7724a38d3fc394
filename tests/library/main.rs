//! The operations on tenancy, access, banking and audit, logged in as the service role.

mod access;
mod accounts;
mod audit;
mod banking;
mod delegation;
mod isolation;
mod leaks;
mod logins;
mod members;
mod paging;
mod tasks;
mod teams;
mod transactions;
mod violations;
mod world;
