//! From Lastro's errors to HTTP's.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use entity::tickets;
use lastro::access::Permission;
use lastro::sea_orm::DbErr;
use maud::html;

use crate::layout::Screen;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no viewer was chosen")]
    NoViewer,
    #[error("your profile does not let you {}", .0.description)]
    Lacks(Permission<'static>),
    #[error(transparent)]
    Lastro(#[from] lastro::Error),
}

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        Self::Lastro(error.into())
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, reason) = match self {
            Self::NoViewer => return Redirect::to("/").into_response(),
            Self::Lacks(_) => (StatusCode::FORBIDDEN, self.to_string()),
            Self::Lastro(error) => explain(&error),
        };
        let title = status.canonical_reason().unwrap_or_default();
        let body = html! {
            p.card.refusal { (reason) }
            p { a href="/tickets" { "Back to the tickets" } }
        };
        (status, Screen::new(None, title, body)).into_response()
    }
}

/// Lastro's errors hold no values of any row, so they are safe both to show and to log.
fn explain(error: &lastro::Error) -> (StatusCode, String) {
    let status = match (error, error.rule()) {
        (_, Some(tickets::OPEN_KEY | tickets::CLOSED_ONCE)) => StatusCode::CONFLICT,
        (lastro::Error::NotFound(_), _) => StatusCode::NOT_FOUND,
        (lastro::Error::Forbidden(_), _) => StatusCode::FORBIDDEN,
        _ if error.is_refusal() => StatusCode::UNPROCESSABLE_ENTITY,
        _ => {
            eprintln!("error: {error}");
            let reason = "the request could not be served: try again";
            return (StatusCode::INTERNAL_SERVER_ERROR, reason.to_owned());
        }
    };
    match error.rule() {
        Some(rule) => (status, format!("this goes against a rule: {}", rule.sentence())),
        None => (status, error.to_string()),
    }
}
