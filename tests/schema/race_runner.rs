//! The race runner finds the leaks that are there, and says when a race proves nothing.

use std::collections::HashSet;

use lastro::sea_orm::{ConnectionTrait, IsolationLevel};
use lastro::testing::{Ending, Race, RaceError, RaceReport, Side, TestDatabase};

use crate::races::{database, run};
use crate::script;

/// Runs the first race of `rule` once `function` has had `guard` replaced by `naive`.
async fn weakened(rule: &str, function: &str, guard: &str, naive: &str) -> (RaceReport, usize) {
    let db = database().await;
    let rewrite = format!(
        "DO $do$ DECLARE source text := pg_get_functiondef('lastro.{function}'::regproc); BEGIN
             ASSERT strpos(source, $${guard}$$) > 0;
             EXECUTE replace(source, $${guard}$$, $${naive}$$);
         END $do$"
    );
    db.owner().execute_unprepared(&rewrite).await.unwrap();
    let race = script::read("races").into_iter().find(|race| race.rule == rule);
    let (report, broken) = run(&db, &race.unwrap()).await;
    println!("{rule} with `{naive}`: {broken} of {} runs leak", report.runs.len());
    (report, broken)
}

const TAKE_TURN: &str = "lastro.take_turn(tenant, 'tenants_owner_check', tenant)";

#[tokio::test]
async fn a_trigger_that_locks_and_then_reads_leaks_where_the_later_one_has_an_old_snapshot() {
    let lock = "FROM lastro.tenants WHERE id = tenant FOR UPDATE";
    let (report, broken) = weakened("tenants_owner_check", "check_owner", TAKE_TURN, lock).await;
    assert!(broken > 0);
    for run in report.leaks() {
        let later = run.isolation[run.commits[1] as usize];
        assert_ne!(later, IsolationLevel::ReadCommitted, "{run}");
        assert_ne!(run.isolation, [IsolationLevel::Serializable; 2], "{run}");
    }
}

#[tokio::test]
async fn a_deferred_trigger_that_only_reads_leaks_even_at_read_committed() {
    let (report, _) = weakened("tenants_owner_check", "check_owner", TAKE_TURN, "1").await;
    assert!(report.leaks().any(|run| run.isolation == [IsolationLevel::ReadCommitted; 2]));
    assert!(report.to_string().contains("First.DeferredChecks"), "{report}");
}

#[tokio::test]
async fn a_requester_that_is_read_without_a_lock_can_be_deactivated_first() {
    let rule = "email_delivery_attempts_requester_check";
    let (_, broken) = weakened(rule, "admit_attempts", "FOR SHARE)", ")").await;
    assert!(broken > 0);
}

async fn counters() -> (TestDatabase, Race) {
    let db = TestDatabase::empty().await;
    let table =
        "CREATE TABLE counters (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int DEFAULT 0 CHECK (n >= 0))";
    db.owner().execute_unprepared(table).await.unwrap();
    let new = |name| format!("INSERT INTO counters DEFAULT VALUES RETURNING id AS {name}");
    (db, Race::new().setup(new("a")).setup(new("b")))
}

const BUMP_A: &str = "UPDATE counters SET n = n + 1 WHERE id = {a}";
const BUMP_B: &str = "UPDATE counters SET n = n + 1 WHERE id = {b}";

#[tokio::test]
async fn every_order_is_played_once_at_each_pair_of_levels() {
    let (db, race) = counters().await;
    let race = race.first(BUMP_A).second(BUMP_B).invariant("SELECT true");
    let report = race.run(db.owner()).await.unwrap();
    let distinct: HashSet<_> = report.runs.iter().map(|run| format!("{:?} {:?}", run.isolation, run.steps)).collect();
    assert_eq!((report.runs.len(), distinct.len()), (72, 72));
    assert_eq!(report.to_string(), "72 runs: 0 blocked, 0 deadlocked, 0 leaked");
}

#[tokio::test]
async fn a_slow_step_is_not_taken_for_a_blocked_one() {
    let (db, race) = counters().await;
    let race = race.first("SELECT pg_sleep(0.005)").second(BUMP_B);
    let report = race.run(db.owner()).await.unwrap();
    assert!(report.runs.iter().all(|run| !run.blocked && run.leaked));
}

#[tokio::test]
async fn opposite_lock_orders_are_reported_as_deadlocks_of_which_one_side_survives() {
    let (db, race) = counters().await;
    let race = race.first(BUMP_A).first(BUMP_B).second(BUMP_B).second(BUMP_A);
    let race = race.invariant("SELECT min(n) = max(n) FROM counters WHERE id IN ({a}, {b})");
    let report = race.run(db.owner()).await.unwrap();
    // Of the twenty orders, twelve give each side its first lock before either asks for its second.
    assert_eq!((report.deadlocks().count(), report.leaks().count()), (12 * 9, 0), "{report}");
    assert!(report.deadlocks().all(|run| run.commits.len() == 1));
    assert!(report.runs.iter().any(|run| run.endings.contains(&Ending::Conflicted)));
}

#[tokio::test]
async fn a_race_that_would_prove_nothing_is_an_error() {
    let (db, race) = counters().await;
    let error = async |race: Race| race.run(db.owner()).await.unwrap_err();
    let race = race.first(BUMP_A);
    assert!(matches!(error(race.clone()).await, RaceError::Empty(Side::Second)));
    let refused = race.clone().second("UPDATE counters SET n = -1");
    assert!(matches!(error(refused).await, RaceError::FailsAlone(Side::Second, _)));

    let race = race.second("SELECT 1 / (n - 1) FROM counters WHERE id = {a}");
    assert!(matches!(error(race.clone()).await, RaceError::Step(Side::Second, ..)));
    assert!(matches!(error(race.clone().invariant("SELECT false")).await, RaceError::FalseFromStart));
    assert!(matches!(error(race.clone().invariant("SELECT NULL::bool")).await, RaceError::Invariant(_)));
    assert!(matches!(error(race.setup("SELECT {unknown}")).await, RaceError::Setup(_)));
}
