//! The e-mail screen. Lastro decides who may open it and what it lists. It only reads: there is no
//! resend.

mod pages;

use axum::Router;
use axum::extract::{Path, Query};
use axum::routing::get;
use lastro::entity::mail::affiliations;
use lastro::mail::{self, AttemptStatus, EmailAttemptId, Filter, Purpose};
use lastro::sea_orm::{ColumnTrait, DatabaseConnection};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::Result;
use crate::layout::Screen;
use crate::page_after;
use crate::people::Person;
use crate::viewer::Viewer;

/// Stands in for the subject of imported history that has no message.
const NO_MESSAGE: &str = "(no stored message)";

pub fn routes() -> Router<DatabaseConnection> {
    Router::new().route("/emails", get(list)).route("/emails/{attempt}", get(show))
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(default)]
struct Listing {
    #[serde(deserialize_with = "unless_empty")]
    purpose: Option<Purpose>,
    #[serde(deserialize_with = "unless_empty")]
    status: Option<AttemptStatus>,
    after: Option<EmailAttemptId>,
}

impl Listing {
    /// The address of another page under the same filters.
    fn link(self, after: Option<EmailAttemptId>) -> String {
        let query = serde_urlencoded::to_string(Self { after, ..self });
        format!("/emails?{}", query.expect("each field is a single value"))
    }
}

/// The choice "any" of a `select` arrives as an empty value.
fn unless_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    match String::deserialize(from)? {
        text if text.is_empty() => Ok(None),
        text => T::deserialize(text.into_deserializer()).map(Some),
    }
}

async fn list(viewer: Viewer, Query(listing): Query<Listing>) -> Result<Screen> {
    let Listing { purpose, status, after } = listing;
    let (filter, page) = (Filter { purpose, status }, page_after(after));
    let tx = viewer.begin().await?;
    let found = mail::deliveries(&tx, tx.tenant(), viewer.person.acting_as(), filter, page).await?;
    Ok(Screen::new(Some(&viewer), "E-mails", pages::list(listing, &found)))
}

async fn show(viewer: Viewer, Path(attempt): Path<EmailAttemptId>) -> Result<Screen> {
    let tx = viewer.begin().await?;
    let delivery = mail::delivery(&tx, tx.tenant(), viewer.person.acting_as(), attempt).await?;
    let asked = delivery.attempts.iter().filter_map(|it| it.requested_by_affiliation_id);
    let asked = affiliations::Column::Id.is_in(asked);
    let requesters = Person::all(&tx, asked).await?;
    let title = delivery.content.as_ref().map_or(NO_MESSAGE, |content| &content.subject);
    Ok(Screen::new(Some(&viewer), title, pages::detail(&delivery, &requesters)))
}
