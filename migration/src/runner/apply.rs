//! `up`.

use sea_orm::{ConnectionTrait, DatabaseExecutor, DatabaseTransaction, IntoDatabaseExecutor};

use super::lock::{Session, Turn};
use super::objects::Inventory;
use super::{Changes, Ledger, script};
use crate::{History, Result, Step, roles};

impl History {
    /// Applies every pending step, Lastro's first, and sets up the roles and their grants.
    ///
    /// Each step commits together with its record, so a run that dies leaves a database that the
    /// next one completes. Any number of runs may go at once. With nothing to do it takes three
    /// statements and no lock.
    pub async fn up<'c>(&self, db: impl IntoDatabaseExecutor<'c>) -> Result<Changes> {
        self.up_by(db, None).await
    }

    /// Like [`History::up`], but stops after `limit` of this history's own steps.
    pub async fn up_by<'c>(&self, db: impl IntoDatabaseExecutor<'c>, limit: Option<u32>) -> Result<Changes> {
        let db = db.into_database_executor();
        let ledger = Ledger::read(&db).await?;
        let plan = self.way_up(&ledger, limit)?;
        let installed = ledger.survey.is_installed();
        let in_order = installed && roles::are_in_order(&db, &ledger).await?;
        let mut changes = Changes::default();
        if in_order && plan.is_empty() {
            return Ok(changes);
        }
        ledger.survey.check_may_migrate()?;
        // An empty database is prepared in its first step's transaction, to fail as a whole.
        if !in_order && (installed || plan.is_empty()) {
            let turn = Turn::wait(&db).await?;
            let outcome = async { roles::settle(&turn.db, &prepare(&turn.db).await?).await }.await;
            turn.end(outcome).await?;
        }
        for planned in plan {
            let applied = if planned.step.up().in_transaction() {
                planned.apply(&db, None).await?
            } else {
                let session = Session::wait(&db, planned.step.up()).await?;
                let outcome = planned.apply_outside_transaction(&session).await;
                session.end(outcome).await?
            };
            if applied {
                changes.add_applied(planned.history, planned.step.name());
            }
        }
        Ok(changes)
    }

    fn way_up(&self, ledger: &Ledger, limit: Option<u32>) -> Result<Vec<Planned<'_>>> {
        let mut plan = Vec::new();
        for history in self.layers() {
            let pending = ledger.pending(history)?;
            let own_limit = limit.filter(|_| history.name() == self.name());
            let count = own_limit.map_or(pending.len(), |limit| pending.len().min(limit as usize));
            plan.extend(pending[..count].iter().enumerate().map(|(place, step)| Planned {
                history,
                step,
                with_grants: !ledger.applied.is_empty() || place + 1 == count,
            }));
        }
        Ok(plan)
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

/// A step that was pending when the run began.
struct Planned<'a> {
    history: &'a History,
    step: &'a Step,
    /// A running service must never see a step without its grants. None runs on a new database,
    /// so there they wait for the history's last step.
    with_grants: bool,
}

impl Planned<'_> {
    /// False if another migrator has applied it meanwhile.
    fn is_next(&self, ledger: &Ledger) -> Result<bool> {
        let next = ledger.pending(self.history)?.first();
        Ok(next.is_some_and(|next| next.name() == self.step.name()))
    }

    /// `before_up` is given when `up.sql` has run already, outside a transaction.
    async fn apply(&self, db: &DatabaseExecutor<'_>, before_up: Option<Inventory>) -> Result<bool> {
        let turn = Turn::wait(db).await?;
        let outcome = async {
            let mut ledger = prepare(&turn.db).await?;
            let is_next = self.is_next(&ledger)?;
            if is_next {
                self.run(&turn.db, &mut ledger, before_up).await?;
            }
            if self.with_grants {
                roles::settle(&turn.db, &ledger).await?;
            }
            Ok(is_next)
        }
        .await;
        turn.end(outcome).await
    }

    async fn run(&self, db: &DatabaseTransaction, ledger: &mut Ledger, before_up: Option<Inventory>) -> Result<()> {
        let step = self.step;
        // The step alone says who may execute its functions; the roles could not call them otherwise.
        if ledger.survey.withholds_execute {
            db.execute_unprepared("ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO PUBLIC").await?;
        }
        let before = match before_up {
            Some(before) => before,
            None => {
                let before = Inventory::take(db).await?;
                script::run(db, step.up()).await?;
                before
            }
        };
        for file in step.sidecar().iter().chain(step.functions()) {
            script::run(db, file).await?;
        }
        if ledger.survey.withholds_execute {
            db.execute_unprepared("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC").await?;
        }
        let objects = before.additions(db, step.up().in_transaction()).await?;
        ledger.record(db, self.history, step, objects).await
    }

    async fn apply_outside_transaction(&self, session: &Session) -> Result<bool> {
        let db = DatabaseExecutor::Connection(&session.db);
        let turn = Turn::wait(&db).await?;
        let ledger = prepare(&turn.db).await;
        let mut before_up = None;
        if self.is_next(&turn.end(ledger).await?)? {
            before_up = Some(Inventory::take(&db).await?);
            script::run_singly(&db, self.step.up()).await?;
        }
        self.apply(&db, before_up).await
    }
}
