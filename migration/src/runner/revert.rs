//! `down`, `reset`, `refresh` and `fresh`.

use sea_orm::{DatabaseExecutor, DatabaseTransaction, IntoDatabaseExecutor};

use super::consent::Protected;
use super::ledger::Applied;
use super::lock::{Session, Turn};
use super::objects::{self, Object};
use super::{Changes, Consent, Ledger, script};
use crate::{Error, History, Result, Script, roles};

impl History {
    /// Reverts the last `count` applied steps of this history, and none of the one it stands on.
    ///
    /// Each step's `down.sql` runs, and then whatever is left of the objects that the step made is
    /// dropped. It is all one transaction, unless a `down.sql` must run outside one.
    pub async fn down<'c>(&self, db: impl IntoDatabaseExecutor<'c>, count: u32, consent: &Consent) -> Result<Changes> {
        let db = db.into_database_executor();
        let ledger = Ledger::read(&db).await?;
        let plan = self.way_down(&ledger, count)?;
        if let Some((_, script)) = plan.iter().find(|(_, script)| !script.in_transaction()) {
            let session = Session::wait(&db, script).await?;
            let outcome = self.down_outside_transaction(&session, count, consent).await;
            return session.end(outcome).await;
        }
        let turn = Turn::wait(&db).await?;
        let outcome = async {
            let ledger = Ledger::read(&turn.db).await?;
            self.revert(&turn.db, &ledger, &self.way_down(&ledger, count)?, consent).await
        }
        .await;
        turn.end(outcome).await
    }

    /// Reverts every step of this history. The roles, and the runner's own tables, stay.
    pub async fn reset<'c>(&self, db: impl IntoDatabaseExecutor<'c>, consent: &Consent) -> Result<Changes> {
        self.down(db, u32::MAX, consent).await
    }

    /// [`History::reset`], then [`History::up`].
    pub async fn refresh<'c>(&self, db: impl IntoDatabaseExecutor<'c>, consent: &Consent) -> Result<Changes> {
        let db = db.into_database_executor();
        let reverted = self.reset(borrow(&db), consent).await?.reverted;
        Ok(Changes { reverted, ..self.up(borrow(&db)).await? })
    }

    /// Drops what this history's steps made, then applies them again.
    ///
    /// It goes by the database's own record and runs no `down.sql`, so it also works when applied
    /// steps have since been edited or removed.
    pub async fn fresh<'c>(&self, db: impl IntoDatabaseExecutor<'c>, consent: &Consent) -> Result<Changes> {
        self.steps()?;
        let db = db.into_database_executor();
        let turn = Turn::wait(&db).await?;
        let outcome = self.wipe(&turn.db, consent).await;
        let reverted = turn.end(outcome).await?.reverted;
        Ok(Changes { reverted, ..self.up(borrow(&db)).await? })
    }

    async fn wipe(&self, db: &DatabaseTransaction, consent: &Consent) -> Result<Changes> {
        let ledger = Ledger::read(db).await?;
        // What would stop the `up` that follows must stop this first.
        self.base().map(|base| ledger.pending(base)).transpose()?;
        let applied = ledger.of(self);
        if let Some(first) = applied.first() {
            self.check_may_revert(&ledger, first)?;
        }
        Protected::find(db, &ledger, made_by(&applied), consent).await?.refuse_any()?;
        objects::drop_all(db, made_by(&applied)).await?;
        let mut changes = Changes::default();
        for step in applied.iter().rev() {
            step.forget(db).await?;
            changes.add_reverted(self, &step.step);
        }
        Ok(changes)
    }

    /// The steps to revert, latest first, each with its `down.sql`.
    fn way_down<'a>(&'a self, ledger: &'a Ledger, count: u32) -> Result<Vec<(&'a Applied, &'a Script)>> {
        ledger.pending(self)?;
        let steps = self.steps()?;
        let latest_first = ledger.of(self).into_iter().enumerate().rev();
        let plan = latest_first.take(count as usize).map(|(place, applied)| {
            let step = steps.get(place).ok_or_else(|| Error::Diverged {
                history: self.name().into(),
                step: applied.step.clone(),
                ours: "none".into(),
            })?;
            self.check_may_revert(ledger, applied)?;
            let script = step.down().ok_or_else(|| {
                let name = step.name();
                Error::Refused(format!("step {name} cannot be reverted; write steps/{name}/down.sql"))
            })?;
            Ok((applied, script))
        });
        plan.collect()
    }

    /// An application's step may rest on any of Lastro's that came before it.
    fn check_may_revert(&self, ledger: &Ledger, step: &Applied) -> Result<()> {
        ledger.survey.check_may_migrate()?;
        let mut since = ledger.applied.iter().skip_while(|it| !std::ptr::eq(*it, step));
        match since.find(|it| self.base().is_none() && it.history != self.name()) {
            None => Ok(()),
            Some(above) => Err(Error::Refused(format!(
                "step {} of {} stands on step {} of {}; revert it first, with that application's \
                 own migration program",
                above.step, above.history, step.step, step.history
            ))),
        }
    }

    /// Runs those scripts of `plan` that belong in a transaction, and finishes all of its steps.
    async fn revert(
        &self,
        db: &DatabaseTransaction,
        ledger: &Ledger,
        plan: &[(&Applied, &Script)],
        consent: &Consent,
    ) -> Result<Changes> {
        let mut changes = Changes::default();
        if plan.is_empty() {
            return Ok(changes);
        }
        let protected = Protected::find(db, ledger, made_by(&ledger.of(self)), consent).await?;
        for (step, script) in plan {
            if script.in_transaction() {
                script::run(db, script).await?;
            }
            objects::drop_all(db, made_by(&[step])).await?;
            step.forget(db).await?;
            changes.add_reverted(self, &step.step);
        }
        protected.refuse_dropped(db).await?;
        roles::settle(db, &Ledger::read(db).await?).await?;
        Ok(changes)
    }

    /// Nothing can be taken back here, so rows in any table that the steps made are refused first.
    async fn down_outside_transaction(&self, session: &Session, count: u32, consent: &Consent) -> Result<Changes> {
        let db = DatabaseExecutor::Connection(&session.db);
        let ledger = Ledger::read(&db).await?;
        let plan = self.way_down(&ledger, count)?;
        let steps: Vec<&Applied> = plan.iter().map(|(step, _)| *step).collect();
        let turn = Turn::wait(&db).await?;
        let protected = Protected::find(&turn.db, &ledger, made_by(&steps), consent).await;
        turn.end(protected).await?.refuse_any()?;

        let mut changes = Changes::default();
        for (step, script) in plan {
            if !script.in_transaction() {
                script::run_singly(&db, script).await?;
            }
            let turn = Turn::wait(&db).await?;
            let outcome = self.revert(&turn.db, &ledger, &[(step, script)], consent).await;
            changes.reverted.extend(turn.end(outcome).await?.reverted);
        }
        Ok(changes)
    }
}

fn made_by<'a>(steps: &[&'a Applied]) -> Vec<&'a Object> {
    steps.iter().flat_map(|step| &step.objects).collect()
}

fn borrow<'a>(db: &'a DatabaseExecutor<'_>) -> DatabaseExecutor<'a> {
    match db {
        DatabaseExecutor::Connection(pool) => DatabaseExecutor::Connection(pool),
        DatabaseExecutor::Transaction(transaction) => DatabaseExecutor::Transaction(transaction),
        DatabaseExecutor::OwnedTransaction(transaction) => DatabaseExecutor::Transaction(transaction),
    }
}
