//! Every rule that spans rows holds in every order of two transactions, at any isolation levels.
//!
//! The races are in `races/`. `first`, `second` and `both` mark each side's statements. With no
//! `invariant` the two must never both commit, except that a `then second` may follow the first.

use lastro::RuleKind;
use lastro::entity::declare::{Declared, Enforcement};
use lastro::sea_orm::ConnectionTrait;
use lastro::testing::{Ending, Race, RaceReport, Run, Side, TestDatabase};

use crate::case::answers_for;
use crate::routine::is_identity;
use crate::script::{self, Section};
use crate::world::ROWS;

/// Rules across rows that no two transactions can break together, each with the reason.
const NO_RACE: [(&str, &str); 7] = [
    ("events_caused_by_execution_fkey", "its parent is permanent"),
    ("task_executions_event_fkey", "its parent is permanent"),
    ("email_delivery_attempts_message_fkey", "its parent is permanent"),
    ("email_delivery_attempts_message_key", "the key by delivery implies it, and is raced"),
    ("task_executions_start_check", "it reads one row"),
    ("email_delivery_attempts_start_check", "it reads one row"),
    ("email_delivery_attempts_updated_check", "it reads one row"),
];

/// Rules behind another, which refuses the same writes first.
const ALSO_REFUSED_BY: [(&str, &str); 2] = [
    ("membership_brokers_broker_fkey", "membership_brokers_profile_fkey"),
    ("email_delivery_attempts_requester_fkey", "email_delivery_attempts_requester_check"),
];

pub async fn database() -> TestDatabase {
    let db = TestDatabase::new().await;
    let path = format!(r#"ALTER DATABASE "{}" SET search_path = public, lastro"#, db.name());
    let functions = format!("SET LOCAL search_path = public, lastro; {}", include_str!("race_rows.sql"));
    for sql in [ROWS, &path, &functions] {
        db.owner().execute_unprepared(sql).await.unwrap();
    }
    db
}

/// Runs a race, and gives its report with the number of runs that broke the rule.
pub async fn run(db: &TestDatabase, section: &Section) -> (RaceReport, usize) {
    let race = section.parts.iter().fold(Race::new(), |race, (mark, sql)| match mark.as_str() {
        "setup" => race.setup(sql),
        "first" => race.first(sql),
        "second" | "then second" => race.second(sql),
        "both" => race.first(sql).second(sql),
        "invariant" => race.invariant(sql),
        _ => panic!("{}: `{mark}` is no part of a race", section.rule),
    });
    let report = race.run(db.service()).await.unwrap_or_else(|error| panic!("{}: {error}", section.rule));
    let may_follow = section.parts.iter().any(|(mark, _)| mark == "then second");
    let broken = report.leaks().filter(|run| !may_follow || run.commits[0] == Side::Second).count();
    (report, broken)
}

async fn check(file: &str) {
    let db = database().await;
    let (mut runs, mut failures) = (0, Vec::new());
    let sections = script::read(format!("races/{file}.sql"));
    for section in &sections {
        let (report, broken) = run(&db, section).await;
        let rule = section.rule.as_str();
        let by_its_rule = |run: &Run| {
            run.endings.iter().any(|ending| {
                matches!(ending, Ending::Refused(by) if answers_for(by, rule) || ALSO_REFUSED_BY.contains(&(rule, by)))
            })
        };
        let refuses = !crate::rules::REFUSE_NOTHING.contains(&rule);
        if broken > 0 || report.deadlocks().count() > 0 {
            failures.push(format!("{rule}: {report}"));
        } else if let Some(run) = report.runs.iter().find(|run| run.commits.is_empty()) {
            failures.push(format!("{rule} let neither commit: {run}"));
        } else if refuses && !report.runs.iter().any(by_its_rule) {
            failures.push(format!("{rule} refused nothing, so this is not its race: {}", report.runs[0]));
        }
        runs += report.runs.len();
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    println!("{file}: {} races, {runs} runs", sections.len());
}

#[tokio::test]
async fn no_race_breaks_a_rule_of_tenancy() {
    check("tenancy").await;
}

#[tokio::test]
async fn no_race_breaks_a_rule_of_access() {
    check("access").await;
}

#[tokio::test]
async fn no_race_breaks_a_rule_of_banking() {
    check("banking").await;
}

#[tokio::test]
async fn no_race_breaks_a_rule_of_audit() {
    check("audit").await;
}

#[tokio::test]
async fn no_race_breaks_a_rule_of_mail() {
    check("mail").await;
}

/// The database picks identities, and the key to `tenants` is one declaration, raced on `teams`.
fn spans_rows(declared: &Declared) -> bool {
    match declared.kind {
        RuleKind::Unique => !is_identity(declared),
        RuleKind::ForeignKey => declared.columns != ["tenant_id"],
        RuleKind::Exclusion => true,
        RuleKind::Trigger => matches!(declared.enforcement, Enforcement::Sidecar { draft: None, .. }),
        _ => false,
    }
}

#[test]
fn every_rule_that_spans_rows_has_a_race_or_a_reason() {
    let races = script::read("races");
    let is_raced = |name: &str| races.iter().any(|race| race.rule == name);
    let rules = lastro::entity::schema().rules().filter(|(_, declared)| spans_rows(declared));
    let mut unraced: Vec<_> = rules.map(|(_, declared)| declared.rule.name()).filter(|name| !is_raced(name)).collect();
    let mut excused = NO_RACE.map(|(name, _)| name);
    unraced.sort();
    excused.sort();
    assert_eq!(unraced, excused, "add a race under tests/schema/races");
}
