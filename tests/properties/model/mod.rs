//! Random sequences of the public operations, against a model of what the schema promises.
//!
//! A step draws its arguments, says which refusals the model sees grounds for, and calls the
//! operation. With any grounds the call must give one of those refusals, and with none it must
//! succeed. A failure prints its seed and the calls that led to it.

mod access;
mod accounts;
mod affiliations;
mod audit;
mod banking;
mod deliveries;
mod links;
mod members;
mod platform;
mod question;
mod requests;
mod run;
mod typed;
mod world;

use futures_util::future::LocalBoxFuture;
use lastro::testing::TestDatabase;
use lastro::{Db, TenantTransaction};
use sea_orm::TransactionTrait;

use self::run::Run;
use crate::surface;

const FEWEST_STEPS: usize = 3_000;
const MOST_STEPS: usize = 30_000;

type Step = for<'a> fn(&'a mut Run, &'a dyn Db) -> LocalBoxFuture<'a, ()>;

/// Each step with its weight.
macro_rules! steps {
    ($($module:ident: $($step:ident $weight:literal),+;)+) => {
        &[$($(($weight, |run, db| Box::pin($module::$step(run, db)))),+),+]
    };
}

const STEPS: &[(usize, Step)] = steps! {
    accounts: create 3, change 1, delete 1, read 1, found 1, suspend 1, read_tenant 1;
    members: add 5, remove 2, assign_profile 3, set_owner 2, transfer 1, read 1, add_login 3, retire_login 1, read_logins 2;
    links: team 1, broker 1, join 4, leave 1, link 6, unlink 1, read 2, remember 1;
    access: sync 2, lower 1, profile 4, rename 1, delete 1, grant 12, revoke 1, read 1;
    question: ask 10;
    platform: profile 1, permit 2, grant 2, ask 1;
    banking: bank 1, login 2, lend 4, read 2, credential 2, change_credential 2;
    audit: event 2, task 2, overdue 1, read 1;
    affiliations: campus 2, create 5, change 4, notify 3, read 1;
    requests: request 7, import 1;
    deliveries: send 8, retry 3, abandon 1, read 2;
};

async fn take_steps(run: &mut Run, db: &dyn Db, count: usize) {
    for _ in 0..count {
        let step = run.next_step(STEPS.iter().map(|(weight, _)| *weight));
        STEPS[step].1(run, db).await;
    }
}

/// A few steps on the pool, in a transaction or in a tenant transaction, which may roll back.
async fn session(run: &mut Run, db: &TestDatabase) {
    let before = run.world.clone();
    let (count, commits) = (run.rng.usize(1..12), !run.odds(8));
    run.choose_tenant();
    run.joined = run.odds(2);
    run.confined = run.joined && !run.odds(3);
    if run.confined {
        let tx = TenantTransaction::begin(db.service(), run.tenant).await.unwrap();
        take_steps(run, &tx, count).await;
        if commits {
            return tx.commit().await.unwrap();
        }
        tx.rollback().await.unwrap();
    } else if run.joined {
        let tx = db.service().begin().await.unwrap();
        take_steps(run, &tx, count).await;
        if commits {
            return tx.commit().await.unwrap();
        }
        tx.rollback().await.unwrap();
    } else {
        return take_steps(run, db.service(), count).await;
    }
    run.world = before;
}

#[tokio::test]
async fn random_sequences_agree_with_the_model_and_reach_every_operation_and_refusal() {
    let db = TestDatabase::new().await;
    let mut run = Run::start(surface::seed(), &db).await;
    while run.steps < FEWEST_STEPS || run.steps < MOST_STEPS && !run.unreached().is_empty() {
        session(&mut run, &db).await;
    }
    assert_eq!(run.unreached(), [], "after {} steps", run.steps);
    surface::assert_all_reached(run.outcomes().map(|(operation, _)| operation));
    surface::assert_verified(&db).await;
    println!("{} steps reached {} outcomes", run.steps, run.outcomes().count());
}
