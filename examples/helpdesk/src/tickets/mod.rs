//! The tickets' routes. Each is one tenant transaction, which an early return rolls back.

mod desk;
mod pages;

use axum::extract::{Path, Query};
use axum::response::Redirect;
use axum::routing::{get, post};
use axum::{Form, Router};
use entity::tickets::TicketId;
use lastro::sea_orm::DatabaseConnection;
use lastro::{MAX_PAGE_SIZE, Page, tenancy};
use serde::Deserialize;

pub use self::desk::{Desk, NewTicket};
use crate::error::Result;
use crate::layout::Screen;
use crate::page_after;
use crate::people::Names;
use crate::viewer::Viewer;

pub fn routes() -> Router<DatabaseConnection> {
    Router::new()
        .route("/tickets", get(list).post(open))
        .route("/tickets/{id}", get(show))
        .route("/tickets/{id}/replies", post(reply))
        .route("/tickets/{id}/close", post(close))
}

#[derive(Deserialize)]
struct Listing {
    after: Option<TicketId>,
}

async fn list(viewer: Viewer, Query(listing): Query<Listing>) -> Result<Screen> {
    let tx = viewer.begin().await?;
    let desk = Desk::of(&tx, viewer.person.acting_as()).await?;
    let tickets = desk.list(page_after(listing.after)).await?;
    let names = Names::of(&tx, tickets.items.iter().map(|it| it.author_id).collect()).await?;
    let teams = tenancy::teams(&tx, tx.tenant(), Page::first(MAX_PAGE_SIZE)).await?;
    let body = pages::list(&tickets, listing.after.is_some(), &names, &teams.items);
    Ok(Screen::new(Some(&viewer), "Tickets", body))
}

async fn show(viewer: Viewer, Path(id): Path<TicketId>) -> Result<Screen> {
    let tx = viewer.begin().await?;
    let desk = Desk::of(&tx, viewer.person.acting_as()).await?;
    let (ticket, replies) = desk.conversation(id).await?;
    let names = Names::of(&tx, replies.iter().map(|it| it.author_id).collect()).await?;
    let body = pages::conversation(&desk, &ticket, &replies, &names);
    Ok(Screen::new(Some(&viewer), &ticket.subject, body))
}

async fn open(viewer: Viewer, Form(new): Form<NewTicket>) -> Result<Redirect> {
    let tx = viewer.begin().await?;
    let desk = Desk::of(&tx, viewer.person.acting_as()).await?;
    let id = desk.open(new).await?;
    tx.commit().await?;
    Ok(see(id))
}

#[derive(Deserialize)]
struct NewReply {
    body: String,
}

async fn reply(viewer: Viewer, Path(id): Path<TicketId>, Form(new): Form<NewReply>) -> Result<Redirect> {
    let tx = viewer.begin().await?;
    let desk = Desk::of(&tx, viewer.person.acting_as()).await?;
    desk.reply(id, &new.body).await?;
    tx.commit().await?;
    Ok(see(id))
}

async fn close(viewer: Viewer, Path(id): Path<TicketId>) -> Result<Redirect> {
    let tx = viewer.begin().await?;
    let desk = Desk::of(&tx, viewer.person.acting_as()).await?;
    desk.close(id).await?;
    tx.commit().await?;
    Ok(see(id))
}

fn see(id: TicketId) -> Redirect {
    Redirect::to(&format!("/tickets/{id}"))
}
