//! How large an input may be. Past these an operation refuses at once, with
//! [`Error::Invalid`], and sends nothing to the database.

use chrono::{DateTime, Datelike, Utc};
use serde_json::Value as Json;

use crate::{Error, Result};

/// The bytes in a name, code, login, address or description. Most have a tighter rule in the schema.
pub const TEXT_BYTES: usize = 4096;

/// The bytes in a JSON value, written compactly.
pub const JSON_BYTES: usize = 1 << 20;

/// The levels of arrays and objects in a JSON value.
pub const JSON_DEPTH: usize = 64;

/// The magnitude of a number in a JSON value. PostgreSQL writes a larger one in a form that
/// serde_json may not read back.
pub const JSON_NUMBER: f64 = 1e308;

/// The bytes in a sealed secret.
pub const SECRET_BYTES: usize = 64 << 10;

/// The permissions in one catalogue.
pub const PERMISSIONS: usize = 10_000;

/// serde_json takes an object with such a key for one of its own markers, and cannot read it back.
const RESERVED_KEYS: &str = "$serde_json::private::";

const HOLDS_NUL: &str = "holds U+0000, which PostgreSQL cannot store";

/// Short text as a person typed it, without the white space around it.
pub(crate) fn text<'a>(field: &'static str, value: &'a str) -> Result<&'a str> {
    long_text(field, value, TEXT_BYTES).map(str::trim)
}

/// A code as a person typed it, in the form in which it is stored.
pub(crate) fn typed_code(field: &'static str, value: &str) -> Result<String> {
    text(field, value).map(str::to_ascii_lowercase)
}

/// Whether `code` is 1 to `most` characters of `a-z 0-9 _ . -`, for a code that the database must not refuse.
pub(crate) const fn is_code(code: &str, most: usize) -> bool {
    let mut rest = code.as_bytes();
    while let [b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' | b'-', tail @ ..] = rest {
        rest = tail;
    }
    rest.is_empty() && !code.is_empty() && code.len() <= most
}

/// Text that is stored exactly as given.
pub(crate) fn long_text<'a>(field: &'static str, value: &'a str, most: usize) -> Result<&'a str> {
    size(field, value.len(), most, "bytes")?;
    if value.contains('\0') { Err(Error::invalid(field, HOLDS_NUL)) } else { Ok(value) }
}

pub(crate) fn size(field: &'static str, found: usize, most: usize, unit: &str) -> Result<()> {
    if found > most { Err(Error::invalid(field, format!("has more than {most} {unit}"))) } else { Ok(()) }
}

/// The value as text, to bind as `$n::jsonb`.
pub(crate) fn json(field: &'static str, value: &Json) -> Result<String> {
    // The walk comes first, so that a huge or deep value is refused before it is written out.
    walk(field, value, 0, &mut 0)?;
    let text = value.to_string();
    size(field, text.len(), JSON_BYTES, "bytes")?;
    Ok(text)
}

fn walk(field: &'static str, value: &Json, depth: usize, bytes: &mut usize) -> Result<()> {
    *bytes += 1;
    if value.is_array() || value.is_object() {
        size(field, depth + 1, JSON_DEPTH, "levels")?;
    }
    match value {
        Json::String(text) => *bytes += long_text(field, text, JSON_BYTES)?.len(),
        Json::Array(items) => items.iter().try_for_each(|item| walk(field, item, depth + 1, bytes))?,
        Json::Object(members) => members.iter().try_for_each(|(key, member)| {
            *bytes += long_text(field, key, JSON_BYTES)?.len();
            if key.starts_with(RESERVED_KEYS) {
                return Err(Error::invalid(field, "has a key that serde_json reserves"));
            }
            walk(field, member, depth + 1, bytes)
        })?,
        Json::Number(number) if number.as_f64().is_none_or(|n| n.abs() > JSON_NUMBER) => {
            return Err(Error::invalid(field, "has a number beyond ±1e308"));
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
    size(field, *bytes, JSON_BYTES, "bytes")
}

pub(crate) fn instant(field: &'static str, value: DateTime<Utc>) -> Result<DateTime<Utc>> {
    if (1..=9999).contains(&value.year()) {
        Ok(value)
    } else {
        Err(Error::invalid(field, "is outside the years 1 to 9999"))
    }
}
