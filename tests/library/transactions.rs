use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::task::Poll;

use lastro::entity::tenancy::teams;
use lastro::sea_orm::{ConnectionTrait, Database, DatabaseConnection, DbErr, IsolationLevel, TransactionTrait};
use lastro::tenancy::{self, NewMember};
use lastro::{Actor, At, Error, ROLE_LIMITS, TenantTransaction, banking};

use crate::world::{World, column, count, refused};

/// Drops a future at its first wait, the next at its second, and so on until one ends. How often a
/// future waits depends on timing, so the sweep starts over until it has seen enough of both.
#[derive(Default)]
struct Sweep {
    waits: usize,
    cancelled: usize,
    ended: usize,
}

impl Sweep {
    fn is_done(&self) -> bool {
        self.cancelled >= 30 && self.ended >= 3
    }

    async fn run(&mut self, work: impl Future) {
        let (mut work, mut left) = (pin!(work), self.waits);
        let ended = poll_fn(|context| match work.as_mut().poll(context) {
            Poll::Ready(_) => Poll::Ready(true),
            Poll::Pending if left == 0 => Poll::Ready(false),
            Poll::Pending => {
                left -= 1;
                Poll::Pending
            }
        });
        if ended.await {
            (self.waits, self.ended) = (0, self.ended + 1);
        } else {
            (self.waits, self.cancelled) = (self.waits + 1, self.cancelled + 1);
        }
    }
}

async fn pool_of_one(w: &World) -> DatabaseConnection {
    let mut options = lastro::connect_options(w.database.service_url());
    options.max_connections(1);
    Database::connect(options).await.unwrap()
}

#[tokio::test]
async fn a_pooled_connection_carries_no_tenant_into_its_next_use_wherever_it_was_cancelled() {
    let w = World::new().await;
    let pool = pool_of_one(&w).await;
    let state = "SELECT concat_ws(' ', current_user = session_user, current_setting('lastro.tenant_id', true),
                 pg_current_xact_id_if_assigned())";
    let mut sweep = Sweep::default();
    while !sweep.is_done() {
        sweep
            .run(async {
                let tx = TenantTransaction::begin(&pool, w.tenant).await.unwrap();
                tenancy::create_broker(&tx, w.tenant, "North").await.unwrap();
                tx.commit().await.unwrap();
            })
            .await;
        assert_eq!(column::<String>(&pool, state).await[0].trim(), "t");
        assert_eq!(count(&pool, "lastro.tenants").await, 2);
        assert!(pool.execute_unprepared("SAVEPOINT probe").await.is_err(), "no transaction is left open");
    }
}

#[tokio::test]
async fn an_operation_cancelled_inside_a_transaction_is_whole_or_absent_and_the_transaction_goes_on() {
    let w = World::new().await;
    let (login, broker) = (w.bank_login().await, w.broker().await);
    banking::assign(w.db(), w.tenant, login, broker).await.unwrap();
    let mut sweep = Sweep::default();
    while !sweep.is_done() {
        let tx = w.db().begin().await.unwrap();
        tenancy::create_team(&tx, w.tenant, "Before").await.unwrap();
        sweep.run(banking::hand_over(&tx, w.tenant, login, broker)).await;
        assert!(banking::holder(&tx, w.tenant, login, At::Now).await.unwrap().is_some());
        tenancy::create_team(&tx, w.tenant, "After").await.unwrap();
        assert_eq!(count(&tx, "lastro.teams").await, 2);
        tx.rollback().await.unwrap();
        assert_eq!(count(w.db(), "lastro.teams").await, 0);
    }
}

#[tokio::test]
async fn a_savepoint_that_did_not_open_cannot_let_a_query_out_of_the_tenant() {
    let w = World::new().await;
    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    tx.execute_unprepared("SELECT 1 / 0").await.unwrap_err();
    TransactionTrait::begin(&tx).await.unwrap_err();
    let error = tx.execute_unprepared("SELECT FROM lastro.tenants").await.unwrap_err();
    assert!(error.to_string().contains("begin again"), "{error}");
    assert!(tx.commit().await.is_err());
}

#[tokio::test]
async fn a_nested_transaction_stays_in_the_tenant_and_fails_alone() {
    let w = World::new().await;
    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    tenancy::create_team(&tx, tx.tenant(), "Kept").await.unwrap();
    let nested = tx.transaction::<_, _, DbErr>(|inner| {
        Box::pin(async move {
            assert_eq!(count(inner, "lastro.tenants").await, 1);
            inner.execute_unprepared("DELETE FROM lastro.teams; SELECT 1 / 0").await
        })
    });
    assert!(nested.await.is_err());
    tx.commit().await.unwrap();
    assert_eq!(count(w.db(), "lastro.teams").await, 1);
}

#[tokio::test]
async fn a_commit_after_a_swallowed_error_fails() {
    let w = World::new().await;
    let tx = TenantTransaction::begin(w.db(), w.tenant).await.unwrap();
    tx.execute_unprepared("SELECT 1 / 0").await.unwrap_err();
    assert!(matches!(tx.commit().await, Err(Error::Driver(fault)) if fault.sqlstate() == Some("25P02")));
}

#[tokio::test]
async fn a_refusal_does_not_undo_an_operation_that_ran_beside_it() {
    let w = World::new().await;
    let tx = w.db().begin().await.unwrap();
    let create = |name| tenancy::create_team(&tx, w.tenant, name);
    let (first, twice, second) = tokio::join!(create("First"), create("First"), create("Second"));
    refused(twice, teams::NAME_KEY);
    assert!(first.is_ok() && second.is_ok());
    tx.commit().await.unwrap();
    assert_eq!(count(w.db(), "lastro.teams").await, 2);
}

#[tokio::test]
async fn a_transaction_may_create_an_account_and_enter_its_tenant_but_never_a_second() {
    let w = World::new().await;
    let tx = w.db().begin().await.unwrap();
    let user = tenancy::create_account(&tx, "Ana", None).await.unwrap().id;
    let tx = TenantTransaction::enter(tx, w.tenant).await.unwrap();
    let new = NewMember { user, profile: w.acme.profile, is_owner: false };
    tenancy::add_member(&tx, w.tenant, Actor::System, new).await.unwrap();
    refused(tenancy::create_team(&tx, w.other.tenant, "Theirs").await, ROLE_LIMITS);
    tx.commit().await.unwrap();

    let tx = w.db().begin().await.unwrap();
    tx.execute_unprepared(&format!("SELECT lastro.enter_tenant({})", w.tenant)).await.unwrap();
    refused(TenantTransaction::enter(tx, w.other.tenant).await, ROLE_LIMITS);
}

#[tokio::test]
async fn a_tenant_transaction_does_not_open_when_policies_would_not_bind_it() {
    let w = World::new().await;
    w.database.owner().execute_unprepared("ALTER TABLE lastro.memberships DISABLE ROW LEVEL SECURITY").await.unwrap();
    refused(TenantTransaction::begin(w.db(), w.tenant).await, ROLE_LIMITS);
}

#[tokio::test]
async fn retry_runs_the_whole_transaction_again_on_a_conflict_and_on_nothing_else() {
    let w = World::new().await;
    let team = tenancy::create_team(w.db(), w.tenant, "Sales").await.unwrap().id;
    let tries = AtomicU32::new(0);
    let renamed = lastro::retry(|| async {
        let tx = w.db().begin_with_config(Some(IsolationLevel::RepeatableRead), None).await?;
        let tx = TenantTransaction::enter(tx, w.tenant).await?;
        if tries.fetch_add(1, SeqCst) == 0 {
            tenancy::rename_team(w.db(), w.tenant, team, "Meanwhile").await?;
        }
        tenancy::rename_team(&tx, w.tenant, team, "Retail").await?;
        tx.commit().await
    });
    renamed.await.unwrap();
    assert_eq!(tries.load(SeqCst), 2);

    let once = lastro::retry(|| {
        tries.fetch_add(1, SeqCst);
        tenancy::create_team(w.db(), w.tenant, "Retail")
    });
    refused(once.await, teams::NAME_KEY);
    assert_eq!(tries.load(SeqCst), 3);
}

#[tokio::test]
async fn a_running_service_survives_a_migration_that_adds_a_column() {
    let w = World::new().await;
    let pool = pool_of_one(&w).await;
    tenancy::create_team(&pool, w.tenant, "Before").await.unwrap();
    w.database.owner().execute_unprepared("ALTER TABLE lastro.teams ADD COLUMN motto text").await.unwrap();
    assert_eq!(tenancy::create_team(&pool, w.tenant, "After").await.unwrap().name, "After");
}
