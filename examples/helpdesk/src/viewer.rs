//! Who is looking. Anyone may choose to be anyone: this file stands in for sign-in, and is the
//! one that a real service replaces.

use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::response::Redirect;
use axum::routing::get;
use axum::{Form, Router};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use lastro::TenantTransaction;
use lastro::entity::mail::affiliations::Column;
use lastro::mail::AffiliationId;
use lastro::sea_orm::{ColumnTrait, DatabaseConnection};
use maud::html;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::layout::Screen;
use crate::people::Person;

const COOKIE: &str = "viewer";

/// The person behind a request. Handlers reach the database only through [`Viewer::begin`].
pub struct Viewer {
    pub person: Person,
    db: DatabaseConnection,
}

impl Viewer {
    /// A transaction in which no query sees another tenant's rows, whatever filter it forgets.
    pub async fn begin(&self) -> lastro::Result<TenantTransaction> {
        TenantTransaction::begin(&self.db, self.person.tenant).await
    }
}

impl FromRequestParts<DatabaseConnection> for Viewer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, db: &DatabaseConnection) -> Result<Self> {
        let cookies = CookieJar::from_headers(&parts.headers);
        let chosen = cookies.get(COOKIE).and_then(|cookie| cookie.value().parse().ok());
        let chosen: AffiliationId = chosen.ok_or(Error::NoViewer)?;
        let person = Person::all(db, Column::Id.eq(chosen)).await?.pop();
        Ok(Self { person: person.ok_or(Error::NoViewer)?, db: db.clone() })
    }
}

pub fn routes() -> Router<DatabaseConnection> {
    Router::new().route("/", get(offer).post(choose))
}

async fn offer(State(db): State<DatabaseConnection>) -> Result<Screen> {
    let people = Person::all(&db, Column::DeactivatedAt.is_null()).await?;
    let body = html! {
        p { "This choice stands in for sign-in. A real service takes the viewer from its session." }
        @for tenant in people.chunk_by(|one, other| one.tenant == other.tenant) {
            h2 { (tenant[0].tenant_name) }
            form.card method="post" {
                @for person in tenant {
                    button.plain name="affiliation" value=(person.affiliation) { (person) }
                }
            }
        }
        @if people.is_empty() { p.card.quiet { "Nobody in this database has an affiliation yet." } }
    };
    Ok(Screen::new(None, "Choose a viewer", body))
}

#[derive(Deserialize)]
struct Choice {
    affiliation: AffiliationId,
}

async fn choose(cookies: CookieJar, Form(choice): Form<Choice>) -> (CookieJar, Redirect) {
    // A strict cookie is not sent with a form that another site submits.
    let cookie = Cookie::build((COOKIE, choice.affiliation.to_string())).http_only(true).same_site(SameSite::Strict);
    (cookies.add(cookie), Redirect::to("/tickets"))
}
