//! How a run ended, in a form that the database always accepts: nothing about a result or an
//! error may keep the run from ending.

use sea_orm::DbErr;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::ExecutionStatus;
use crate::{Error, limits};

/// An error that can name itself in the trail. Its text is never stored, since it may hold secrets.
pub trait Failure {
    /// A code of 1 to 120 characters of `a-z 0-9 _ . -`. Anything else is stored as `error`.
    fn code(&self) -> &str {
        "error"
    }
}

/// The text is the code.
impl Failure for &'static str {
    fn code(&self) -> &str {
        self
    }
}

impl Failure for Box<dyn std::error::Error + Send + Sync> {}

impl Failure for DbErr {
    fn code(&self) -> &str {
        "database"
    }
}

impl Failure for Error {
    fn code(&self) -> &str {
        match self {
            Self::Violation(violation) => violation.name(),
            Self::Forbidden(rule) => rule.name(),
            Self::NotFound(_) => "not_found",
            Self::Retry => "conflict",
            _ if self.is_refusal() => "refused",
            _ => "database",
        }
    }
}

pub(super) enum Outcome {
    Succeeded { result: Option<String> },
    Failed { reason: String },
}

impl Outcome {
    pub fn failed(code: &str) -> Self {
        Self::Failed { reason: if limits::is_code(code, 120) { code } else { "error" }.to_owned() }
    }

    /// U+0000 becomes U+FFFD, and a result past the limits is replaced by a note that says so.
    pub fn succeeded(value: &impl Serialize) -> Self {
        let omitted = |why: String| Some(json!({ "omitted": why }).to_string());
        let result = match serde_json::to_value(value) {
            Ok(Json::Null) => None,
            Ok(mut result) => {
                replace_nul(&mut result, 0);
                limits::json("result", &result).map_or_else(|error| omitted(error.to_string()), Some)
            }
            Err(_) => omitted("`result` cannot be written as JSON".to_owned()),
        };
        Self::Succeeded { result }
    }

    pub fn columns(&self) -> (ExecutionStatus, Option<&str>, Option<&str>) {
        match self {
            Self::Succeeded { result } => (ExecutionStatus::Succeeded, result.as_deref(), None),
            Self::Failed { reason } => (ExecutionStatus::Failed, None, Some(reason)),
        }
    }
}

fn replace_nul(value: &mut Json, depth: usize) {
    let storable = |text: &str| text.replace('\0', "\u{fffd}");
    match value {
        _ if depth > limits::JSON_DEPTH => {}
        Json::String(text) => *text = storable(text),
        Json::Array(items) => items.iter_mut().for_each(|item| replace_nul(item, depth + 1)),
        Json::Object(members) => {
            *members = std::mem::take(members).into_iter().map(|(key, member)| (storable(&key), member)).collect();
            members.values_mut().for_each(|member| replace_nul(member, depth + 1));
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}
