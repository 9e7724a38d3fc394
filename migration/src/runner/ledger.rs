//! What a database records of its own migrations, and how that compares with a history.

use sea_orm::{ConnectionTrait, DbBackend, Statement};
use serde::Deserialize;

use super::objects::Object;
use super::survey::Survey;
use crate::connection::ask;
use crate::roles::Roles;
use crate::{Error, History, Result, Step};

/// The rows of `lastro.migrations`, oldest first, and of `lastro.roles`.
#[derive(Debug)]
pub(crate) struct Ledger {
    pub(crate) survey: Survey,
    pub(crate) applied: Vec<Applied>,
    pub(crate) roles: Option<Roles>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Applied {
    pub(crate) history: String,
    pub(crate) step: String,
    pub(crate) checksum: String,
    pub(crate) objects: Vec<Object>,
    pub(crate) applied_at: String,
}

const READ: &str = "
    SELECT json_build_array(
        (SELECT coalesce(json_agg(m ORDER BY applied_at), '[]') FROM lastro.migrations m),
        (SELECT to_json(r) FROM lastro.roles r))";

impl Ledger {
    /// Takes two statements at most, and makes nothing.
    pub(crate) async fn read(db: &impl ConnectionTrait) -> Result<Self> {
        let survey = Survey::take(db).await?;
        let (applied, roles) = if survey.is_installed() { ask(db, READ, []).await? } else { Default::default() };
        Ok(Self { survey, applied, roles })
    }

    /// The applied steps of one history, in order.
    pub(super) fn of(&self, history: &History) -> Vec<&Applied> {
        let mut applied: Vec<_> = self.applied.iter().filter(|it| it.history == history.name()).collect();
        applied.sort_by_key(|it| &it.step);
        applied
    }

    /// The steps still to apply. Applied steps past the history's last are a newer program's.
    pub(super) fn pending<'h>(&self, history: &'h History) -> Result<&'h [Step]> {
        let (steps, applied) = (history.steps()?, self.of(history));
        for (ours, theirs) in steps.iter().zip(&applied) {
            let (history, step) = (history.name().to_owned(), theirs.step.clone());
            if ours.name() != step {
                let ours = ours.name().to_owned();
                return Err(Error::Diverged { history, step, ours });
            }
            if ours.checksum() != theirs.checksum {
                return Err(Error::Edited { history, step });
            }
        }
        Ok(steps.get(applied.len()..).unwrap_or_default())
    }

    /// What the steps of every history made.
    pub(crate) fn objects(&self) -> impl Iterator<Item = &Object> {
        self.applied.iter().flat_map(|applied| &applied.objects)
    }

    pub(super) async fn record(
        &mut self,
        db: &impl ConnectionTrait,
        history: &History,
        step: &Step,
        objects: Vec<Object>,
    ) -> Result<()> {
        const RECORD: &str = "
            INSERT INTO lastro.migrations AS m (history, step, checksum, objects)
            VALUES ($1, $2, $3, $4)
            RETURNING to_json(m)";
        let texts = [history.name(), step.name(), step.checksum()].map(Into::into);
        let values = texts.into_iter().chain([serde_json::json!(objects).into()]);
        self.applied.push(ask(db, RECORD, values).await?);
        Ok(())
    }
}

impl Applied {
    pub(super) async fn forget(&self, db: &impl ConnectionTrait) -> Result<()> {
        const FORGET: &str = "DELETE FROM lastro.migrations WHERE history = $1 AND step = $2";
        let values = [&self.history, &self.step].map(Into::into);
        let statement = Statement::from_sql_and_values(DbBackend::Postgres, FORGET, values);
        db.execute_raw(statement).await?;
        Ok(())
    }
}
