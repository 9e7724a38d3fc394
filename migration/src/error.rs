//! Why a database could not be managed.

use std::path::{Path, PathBuf};

use sea_orm::sqlx::{self, postgres::PgDatabaseError};
use sea_orm::{DbErr, RuntimeErr};

/// The result of managing a database.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a database could not be managed. No variant holds a password or the values of a row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The files of a history are malformed.
    #[error("{0}")]
    InvalidHistory(String),
    /// The server, the database or the login cannot hold Lastro's schema.
    #[error("{0}")]
    Unsupported(String),
    /// A step is not what it was when it was applied.
    #[error(
        "step {step} of {history} was edited after it was applied; restore its up.sql and sql/ \
         files and put the change in a new step, or rebuild a development database with `fresh`"
    )]
    Edited {
        /// The history's name.
        history: String,
        /// The step's name.
        step: String,
    },
    /// The database holds a step where this program has another, or none.
    #[error(
        "the database has step {step} of {history} where this program has {ours}; use the program \
         that applied it, or rebuild a development database with `fresh`"
    )]
    Diverged {
        /// The history's name.
        history: String,
        /// The applied step.
        step: String,
        /// This program's step in that place, or `none`.
        ours: String,
    },
    /// The server refused a statement of a step.
    #[error("{place}: {fault}")]
    Step {
        /// The file, and the line if the server gave one.
        place: String,
        /// What the server said.
        fault: Fault,
    },
    /// Going on would drop tables that hold rows.
    #[error(
        "this would drop tables that hold rows ({}), so nothing was changed; to lose those rows, \
         set LASTRO_DESTROY={database}", tables.join(", ")
    )]
    HoldsRows {
        /// The database's name.
        database: String,
        /// The tables, with their schemas.
        tables: Vec<String>,
    },
    /// This login may not create or repair the roles.
    #[error(
        "this login cannot set up the database's roles ({reason}); have an administrator run \
         this in the database, then try again (`roles --print` prints it too):\n\n{sql}"
    )]
    NeedsAdministrator {
        /// What stood in the way.
        reason: String,
        /// What an administrator must run.
        sql: String,
    },
    /// What was asked cannot be done; the text says why, and what to do instead.
    #[error("{0}")]
    Refused(String),
    /// A local server could not be found, started or stopped.
    #[error("{0}")]
    Server(String),
    /// A file or folder could not be used.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The server or the connection failed.
    #[error("{0}")]
    Database(Fault),
}

impl Error {
    /// A failure to use `path`.
    pub fn io(path: impl AsRef<Path>, cause: std::io::Error) -> Self {
        let path = path.as_ref().to_owned();
        Self::Io { path, cause }
    }
}

/// What the server or the driver said, without the detail in which PostgreSQL quotes rows.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Fault {
    /// The SQLSTATE, if the server answered.
    pub code: Option<String>,
    /// The message.
    pub message: String,
}

/// Its detail lists objects, never rows, and is the only place that names them.
const DEPENDENT_OBJECTS: &str = "2BP01";

/// The class of errors whose very message may quote a row's value.
const BAD_VALUE: &str = "22";

/// The marks are those of PostgreSQL's translations.
fn without_quotation(message: &str) -> String {
    let parts: Vec<_> = message.split(['"', '«', '»', '“', '”', '„']).collect();
    match parts[..] {
        [before, .., after] => format!("{before}\"...\"{after}"),
        _ => message.to_owned(),
    }
}

impl Fault {
    pub(crate) fn is_lack_of_privilege(&self) -> bool {
        self.code.as_deref() == Some("42501")
    }
}

impl From<&DbErr> for Fault {
    fn from(error: &DbErr) -> Self {
        let Some(answer) = server_answer(error) else {
            let message = error.to_string();
            return Self { code: None, message };
        };
        let message = match answer.detail() {
            Some(objects) if answer.code() == DEPENDENT_OBJECTS => {
                format!("{}: {}", answer.message(), objects.replace('\n', "; "))
            }
            // With a position, the value is one that the statement itself holds.
            _ if answer.code().starts_with(BAD_VALUE) && answer.position().is_none() => {
                without_quotation(answer.message())
            }
            _ => answer.message().to_owned(),
        };
        let code = Some(answer.code().to_owned());
        Self { code, message }
    }
}

pub(crate) fn server_answer(error: &DbErr) -> Option<&PgDatabaseError> {
    match error {
        DbErr::Conn(RuntimeErr::SqlxError(error))
        | DbErr::Exec(RuntimeErr::SqlxError(error))
        | DbErr::Query(RuntimeErr::SqlxError(error)) => error.as_database_error()?.try_downcast_ref(),
        _ => None,
    }
}

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        Self::Database(Fault::from(&error))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        DbErr::Conn(RuntimeErr::SqlxError(error.into())).into()
    }
}

impl From<Error> for DbErr {
    fn from(error: Error) -> Self {
        Self::Migration(error.to_string())
    }
}
