//! Running one file of a step, and saying where it failed.

use sea_orm::sqlx::postgres::PgErrorPosition;
use sea_orm::{ConnectionTrait, DbErr};

use crate::connection::ask;
use crate::error::server_answer;
use crate::{Error, Fault, Result, Script};

/// Sends the whole file at once.
pub(crate) async fn run(db: &impl ConnectionTrait, script: &Script) -> Result<()> {
    let outcome = db.execute_unprepared(script.sql()).await;
    outcome.map(drop).map_err(|error| failure(script, line_of(&error, script.sql()), &error))
}

/// Sends its statements one by one, each its own transaction.
pub(super) async fn run_singly(db: &impl ConnectionTrait, script: &Script) -> Result<()> {
    for statement in script.statements() {
        if let Err(error) = db.execute_unprepared(statement.sql).await {
            let line = statement.line + line_of(&error, statement.sql).map_or(0, |line| line - 1);
            return Err(failure(script, Some(line), &error));
        }
    }
    refuse_unfinished_index(db, script).await
}

/// A concurrent build that failed leaves its index behind, enforcing nothing, and `IF NOT EXISTS`
/// then passes over it.
async fn refuse_unfinished_index(db: &impl ConnectionTrait, script: &Script) -> Result<()> {
    const UNFINISHED: &str = "
        SELECT json_agg(format('%s.%I', c.relnamespace::regnamespace, c.relname))
        FROM pg_index i
        JOIN pg_class c ON c.oid = i.indexrelid
        WHERE NOT i.indisvalid AND c.relkind = 'i' AND strpos(lower($1), lower(c.relname)) > 0";
    match ask::<Option<Vec<String>>>(db, UNFINISHED, [script.sql().into()]).await? {
        None => Ok(()),
        Some(indexes) => Err(Error::Refused(format!(
            "{}: an earlier attempt left an index unfinished; run `DROP INDEX {}` and try again",
            script.path(),
            indexes.join(", ")
        ))),
    }
}

fn line_of(error: &DbErr, sql: &str) -> Option<usize> {
    let PgErrorPosition::Original(characters) = server_answer(error)?.position()? else {
        return None;
    };
    Some(1 + sql.chars().take(characters).filter(|&it| it == '\n').count())
}

fn failure(script: &Script, line: Option<usize>, error: &DbErr) -> Error {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    Error::Step { place: format!("{}{line}", script.path()), fault: Fault::from(error) }
}
