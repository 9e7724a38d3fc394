//! E-mail from request to outcome, logged in as the service role, through real SMTP on loopback.

mod administrative;
mod affiliations;
mod commands;
mod crashes;
mod import;
mod repeats;
mod requests;
mod retries;
mod sending;
mod smtp;
mod smtp_server;
mod worker;
mod world;
