//! What all pages share. `maud` escapes every value that is put in one.

use axum::response::{IntoResponse, Response};
use lastro::chrono::{DateTime, Utc};
use lastro::sea_orm::ActiveEnum;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::viewer::Viewer;

/// The frame that shows a stored mail inherits the first two.
const HEADERS: [(&str, &str); 3] = [
    // No script runs and nothing is fetched.
    (
        "content-security-policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    // That policy still lets `<link rel=preconnect>` open a connection, which says "this was read".
    ("connection-allowlist", "(response-origin);redirects=allow"),
    ("cache-control", "no-store"),
];

/// A whole page.
pub struct Screen(Markup);

impl Screen {
    pub fn new(viewer: Option<&Viewer>, title: &str, body: Markup) -> Self {
        Self(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) " · Helpdesk" }
                    link rel="icon" href="data:,";
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header {
                        strong { "Helpdesk" }
                        @if let Some(viewer) = viewer { (navigation(viewer)) }
                    }
                    main { h1 { (title) } (body) }
                    footer { "There is no sign-in: " a href="/" { "the choice of a viewer" } " stands in for it." }
                }
            }
        })
    }
}

impl IntoResponse for Screen {
    fn into_response(self) -> Response {
        (HEADERS, self.0).into_response()
    }
}

fn navigation(viewer: &Viewer) -> Markup {
    html! {
        nav {
            a href="/tickets" { "Tickets" }
            @if viewer.person.role == lastro::mail::SYSTEM_ADMINISTRATOR {
                a href="/emails" { "E-mails" }
            }
        }
        a.viewer href="/" { (viewer.person) " at " (viewer.person.tenant_name) }
    }
}

/// A code as words: `account_created` is "account created".
pub fn words(code: &str) -> String {
    code.replace('_', " ")
}

pub fn badge(code: &str) -> Markup {
    html! { span.badge.(code) { (words(code)) } }
}

pub fn instant(at: DateTime<Utc>) -> Markup {
    html! { time datetime=(at.to_rfc3339()) { (at.format("%Y-%m-%d %H:%M:%S UTC")) } }
}

/// The options of a `select` over some variants of a text enum.
pub fn options<T: ActiveEnum<Value = String> + PartialEq>(
    variants: impl Iterator<Item = T>,
    chosen: Option<T>,
) -> Markup {
    html! {
        @for variant in variants {
            @let code = variant.to_value();
            option value=(code) selected[chosen.as_ref() == Some(&variant)] { (words(&code)) }
        }
    }
}

/// The links under a list.
pub fn pager(first: Option<String>, next: Option<String>) -> Markup {
    html! {
        nav.pager {
            @if let Some(href) = first { a rel="first" href=(href) { "← Newest" } }
            @if let Some(href) = next { a rel="next" href=(href) { "Older →" } }
        }
    }
}
