//! `up`.

use sea_orm::{DatabaseExecutor, DatabaseTransaction, IntoDatabaseExecutor};

use super::lock::{Session, Turn};
use super::objects::Inventory;
use super::{Changes, Ledger, script};
use crate::{History, Result, Step, roles};

impl History {
    /// Applies every pending step, Lastro's first, and sets up the roles and their grants.
    ///
    /// Each step commits together with its record and its grants, so a run that dies leaves a
    /// database that the next one completes. Any number of runs may go at once. With nothing to do
    /// it takes three statements and no lock.
    pub async fn up<'c>(&self, db: impl IntoDatabaseExecutor<'c>) -> Result<Changes> {
        self.up_by(db, None).await
    }

    /// Like [`History::up`], but stops after `limit` of this history's own steps.
    pub async fn up_by<'c>(
        &self,
        db: impl IntoDatabaseExecutor<'c>,
        limit: Option<u32>,
    ) -> Result<Changes> {
        let db = db.into_database_executor();
        let ledger = Ledger::read(&db).await?;
        let mut plan = Vec::new();
        for layer in self.layers() {
            let own_limit = limit.filter(|_| layer.name() == self.name());
            let pending = ledger.pending(layer)?.iter();
            plan.extend(
                pending
                    .take(own_limit.map_or(usize::MAX, |it| it as usize))
                    .map(|step| (layer, step)),
            );
        }

        let mut changes = Changes::default();
        if plan.is_empty()
            && ledger.survey.is_installed()
            && roles::are_in_order(&db, &ledger).await?
        {
            return Ok(changes);
        }
        ledger.survey.check_may_migrate()?;
        if plan.is_empty() {
            let turn = Turn::wait(&db).await?;
            let outcome = async { roles::settle(&turn.db, &prepare(&turn.db).await?).await }.await;
            turn.end(outcome).await?;
        }
        for (history, step) in plan {
            let applied = if step.up().in_transaction() {
                apply(&db, history, step, None).await?
            } else {
                let session = Session::wait(&db, step.up()).await?;
                let outcome = apply_outside_transaction(&session, history, step).await;
                session.end(outcome).await?
            };
            if applied {
                changes.add_applied(history, step.name());
            }
        }
        Ok(changes)
    }
}

/// Reads the ledger, which is made first if need be. The roles come with it, so that a login that
/// cannot make them is turned away before any step runs.
async fn prepare(db: &DatabaseTransaction) -> Result<Ledger> {
    let ledger = Ledger::read(db).await?;
    if ledger.survey.is_installed() {
        return Ok(ledger);
    }
    roles::settle(db, &ledger).await?;
    ledger.survey.install(db).await?;
    Ledger::read(db).await
}

/// False if another migrator has applied it meanwhile.
fn is_next(ledger: &Ledger, history: &History, step: &Step) -> Result<bool> {
    Ok(ledger
        .pending(history)?
        .first()
        .is_some_and(|next| next.name() == step.name()))
}

/// `before_up` is given when `up.sql` has run already, outside a transaction.
async fn apply(
    db: &DatabaseExecutor<'_>,
    history: &History,
    step: &Step,
    before_up: Option<Inventory>,
) -> Result<bool> {
    let turn = Turn::wait(db).await?;
    let outcome = async {
        let db = &turn.db;
        let mut ledger = prepare(db).await?;
        if !is_next(&ledger, history, step)? {
            return Ok(false);
        }
        let before = match before_up {
            Some(before) => before,
            None => {
                let before = Inventory::take(db).await?;
                script::run(db, step.up()).await?;
                before
            }
        };
        for file in step.sidecar() {
            script::run(db, file).await?;
        }
        let objects = before.additions(db, step.up().in_transaction()).await?;
        ledger.record(db, history, step, objects).await?;
        roles::settle(db, &ledger).await?;
        Ok(true)
    }
    .await;
    turn.end(outcome).await
}

async fn apply_outside_transaction(
    session: &Session,
    history: &History,
    step: &Step,
) -> Result<bool> {
    let db = DatabaseExecutor::Connection(&session.db);
    let turn = Turn::wait(&db).await?;
    let ledger = prepare(&turn.db).await;
    if !is_next(&turn.end(ledger).await?, history, step)? {
        return Ok(false);
    }
    let before = Inventory::take(&db).await?;
    script::run_singly(&db, step.up()).await?;
    apply(&db, history, step, Some(before)).await
}
