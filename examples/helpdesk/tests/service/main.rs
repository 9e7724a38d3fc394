//! The helpdesk on a real database: over HTTP, and in a real browser.

mod browser;
mod chromium;
mod emails;
mod schema;
mod tickets;
mod world;
