//! What holds for every operation, and for any sequence of them.

mod bad_input;
mod calls;
mod draw;
mod fixture;
mod model;
mod smtp;
#[allow(dead_code, reason = "the mail tests use the rest")]
#[path = "../mail/smtp_server.rs"]
mod smtp_server;
mod standby;
mod surface;
mod waiting;
