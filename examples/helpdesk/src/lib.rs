//! A helpdesk for many tenants, on Lastro and axum.

pub mod demo;
mod emails;
mod error;
mod layout;
mod people;
mod permissions;
mod tickets;
mod viewer;

use std::env;
use std::net::Ipv4Addr;

use axum::Router;
use lastro::sea_orm::DatabaseConnection;
use lastro::{Page, access};
use tokio::net::TcpListener;

/// Why the service could not start.
pub type StartError = Box<dyn std::error::Error>;

/// Does what a service on Lastro does at start-up, and gives the routes.
pub async fn app(db: DatabaseConnection) -> lastro::Result<Router> {
    lastro::register(entity::schema());
    lastro::check_migrated(&db).await?;
    access::sync_permissions(&db, &permissions::CATALOGUE).await?;
    Ok(Router::new().merge(viewer::routes()).merge(tickets::routes()).merge(emails::routes()).with_state(db))
}

/// Serves on `PORT`, or else 3000, until Ctrl-C. It stays on loopback, since nobody signs in.
pub async fn serve(db: DatabaseConnection) -> Result<(), StartError> {
    let port = env::var("PORT").map_or(Ok(3000), |port| port.trim().parse::<u16>());
    let port = port.map_err(|_| "PORT must be a number from 0 to 65535")?;
    let app = app(db).await?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .map_err(|cause| format!("cannot listen on port {port} ({cause}): set PORT to another"))?;
    println!("listening on http://{}", listener.local_addr()?);
    let interrupted = async { drop(tokio::signal::ctrl_c().await) };
    Ok(axum::serve(listener, app).with_graceful_shutdown(interrupted).await?)
}

/// The page of a list that a link asks for.
fn page_after<K: Copy>(key: Option<K>) -> Page<K> {
    const ROWS: u32 = 10;
    key.map_or(Page::first(ROWS), |key| Page::after(key, ROWS))
}
