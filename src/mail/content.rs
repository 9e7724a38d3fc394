//! A finished message.

use std::fmt;

use lastro_entity::mail::email_messages::MAX_BODY_BYTES;

use crate::{Result, limits};

/// A subject and one or two bodies. Lastro renders nothing: it sends and keeps what it is given.
///
/// ```
/// let content = lastro::mail::Content::text("Olá", "Bem-vinda!").and_html("<p>Bem-vinda!</p>");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Content {
    /// One line of at most 998 characters. It is trimmed.
    pub subject: String,
    /// The body as plain text, of at most 1 MiB. An empty body counts as none.
    pub text: Option<String>,
    /// The body as HTML, of at most 1 MiB.
    pub html: Option<String>,
}

impl Content {
    /// A message in plain text.
    pub fn text(subject: impl Into<String>, text: impl Into<String>) -> Self {
        Self { subject: subject.into(), text: Some(text.into()), html: None }
    }

    /// A message in HTML alone.
    pub fn html(subject: impl Into<String>, html: impl Into<String>) -> Self {
        Self { subject: subject.into(), text: None, html: Some(html.into()) }
    }

    /// Adds an HTML body, which mail programs prefer to the text.
    #[must_use]
    pub fn and_html(self, html: impl Into<String>) -> Self {
        Self { html: Some(html.into()), ..self }
    }

    /// The subject, text and HTML as they are stored, with a missing body as `""`.
    pub(super) fn checked(&self) -> Result<[&str; 3]> {
        fn body<'a>(field: &'static str, body: Option<&'a str>) -> Result<&'a str> {
            limits::long_text(field, body.unwrap_or_default(), MAX_BODY_BYTES as usize)
        }
        Ok([
            limits::text("subject", &self.subject)?,
            body("content_text", self.text.as_deref())?,
            body("content_html", self.html.as_deref())?,
        ])
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Content").finish_non_exhaustive()
    }
}
