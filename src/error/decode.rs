//! Sorts SeaORM's errors into [`Error`]s.

use sea_orm::sqlx::postgres::PgDatabaseError;
use sea_orm::{DbErr, RuntimeErr, TransactionError, sqlx};

use super::{Error, Fault, ROLE_LIMITS, Violation};

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        if let Some(answer) = server_error(&error) {
            let sqlstate = Some(answer.code().to_owned());
            return refusal(answer).unwrap_or_else(|| {
                let description = describe(answer);
                Self::Driver(Fault { description, sqlstate, cause: Box::new(error.clone()) })
            });
        }
        let undecodable = matches!(error, DbErr::Type(_) | DbErr::Json(_) | DbErr::TryIntoErr { .. })
            || matches!(driver_error(&error), Some(sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_)));
        let fault = |description| Fault { description, sqlstate: None, cause: Box::new(error.clone()) };
        match &error {
            DbErr::RecordNotFound(_) | DbErr::RecordNotUpdated => Self::NotFound("row"),
            // SeaORM's own text repeats the URL, password and all.
            DbErr::Conn(RuntimeErr::Internal(text)) if text.starts_with("The connection string") => Self::Driver(
                fault("the database URL is not of the form postgres://user:password@host/database".to_owned()),
            ),
            DbErr::Custom(text) => Self::Driver(fault(text.clone())),
            _ if undecodable => Self::Corrupt(fault("a value could not be decoded".to_owned())),
            _ => Self::Driver(fault(error.to_string())),
        }
    }
}

impl<E: Into<Self>> From<TransactionError<E>> for Error {
    fn from(error: TransactionError<E>) -> Self {
        match error {
            TransactionError::Connection(error) => error.into(),
            TransactionError::Transaction(error) => error.into(),
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        DbErr::Query(RuntimeErr::SqlxError(error.into())).into()
    }
}

fn driver_error(error: &DbErr) -> Option<&sqlx::Error> {
    match error {
        DbErr::Conn(RuntimeErr::SqlxError(error))
        | DbErr::Exec(RuntimeErr::SqlxError(error))
        | DbErr::Query(RuntimeErr::SqlxError(error)) => Some(error),
        _ => None,
    }
}

fn server_error(error: &DbErr) -> Option<&PgDatabaseError> {
    driver_error(error)?.as_database_error()?.try_downcast_ref()
}

fn refusal(answer: &PgDatabaseError) -> Option<Error> {
    let invalid = |problem: &str| Some(Error::invalid("value", format!("{problem} (SQLSTATE {})", answer.code())));
    match answer.code() {
        "40001" | "40P01" => Some(Error::Retry),
        "42501" => Some(Error::Forbidden(ROLE_LIMITS)),
        "22021" | "22P05" => invalid("holds U+0000 or a byte that is not UTF-8, which PostgreSQL cannot store"),
        "54000" => invalid("is too large for its column or index"),
        code if code.starts_with("22") => invalid("is malformed or out of range for its type"),
        code if code.starts_with("23") => Some(Error::Violation(Box::new(Violation::reported(answer)))),
        _ => None,
    }
}

/// The server's message, for the classes whose messages name objects and never quote data.
fn describe(answer: &PgDatabaseError) -> String {
    const IMPERSONAL: [&str; 12] = ["08", "0A", "25", "26", "28", "3B", "3D", "3F", "42", "53", "55", "57"];
    const SYNTAX_ERROR: &str = "42601";
    let code = answer.code();
    if code != SYNTAX_ERROR && IMPERSONAL.iter().any(|class| code.starts_with(class)) {
        format!("{} (SQLSTATE {code})", answer.message())
    } else {
        format!("the statement failed with SQLSTATE {code}; `Fault::unredacted` has the server's text")
    }
}
