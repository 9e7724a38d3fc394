//! Every rule accepts one write and refuses another.

use crate::case::{Case, check, read};
use crate::routine;
use crate::world::{World, texts};

/// Triggers that write where the others refuse.
pub const REFUSE_NOTHING: [&str; 2] = ["email_delivery_attempts_updated_check", "email_delivery_attempts_outbox_check"];

pub fn all_cases() -> Vec<Case> {
    [read(""), routine::cases()].concat()
}

#[tokio::test]
async fn the_rules_that_tables_share_hold_on_each() {
    check(&World::new().await, &routine::cases()).await;
}

#[tokio::test]
async fn the_rules_of_tenancy_hold() {
    check(&World::new().await, &read("tenancy")).await;
}

#[tokio::test]
async fn the_rules_of_access_hold() {
    check(&World::new().await, &read("access.sql")).await;
}

#[tokio::test]
async fn the_rules_of_banking_hold() {
    check(&World::new().await, &read("banking.sql")).await;
}

#[tokio::test]
async fn the_rules_of_audit_hold() {
    check(&World::new().await, &read("audit.sql")).await;
}

#[tokio::test]
async fn the_rules_of_mail_hold() {
    check(&World::new().await, &read("mail")).await;
}

#[tokio::test]
async fn coverage_has_an_accepted_and_a_refused_write_for_each_rule_in_the_catalogue() {
    let world = World::new().await;
    let rules = texts(&world.service, include_str!("catalogue.sql")).await;
    let cases = all_cases();
    let has = |rule: &str, refused| cases.iter().any(|case| case.rule == rule && case.refused == refused);

    let lacking =
        rules.iter().filter(|rule| !has(rule, false) || has(rule, true) == REFUSE_NOTHING.contains(&rule.as_str()));
    let lacking: Vec<_> = lacking.collect();
    assert!(lacking.is_empty(), "add cases under tests/schema/rules for {lacking:#?}");

    let named = cases.iter().map(|case| case.rule.as_str()).chain(REFUSE_NOTHING);
    let stale: Vec<_> = named.filter(|name| !rules.iter().any(|rule| rule == name)).collect();
    assert!(stale.is_empty(), "the catalogue holds no {stale:#?}");
    let refused = cases.iter().filter(|case| case.refused).count();
    println!("{} rules, {} accepted writes, {refused} refused", rules.len(), cases.len() - refused);
}
