//! Writes that a rule accepts or refuses, read from the SQL files under `rules/`.
//!
//! ```sql
//! -- rule teams_name_key
//! /* accepts */ INSERT INTO teams (tenant_id, name) VALUES (2, 'Sales');
//! /* refuses owner */ INSERT INTO teams (tenant_id, name)
//!     VALUES (1, 'Sales');
//! ```
//!
//! A case may hold several statements, and each starts from the rows of `world.sql`. The service
//! writes, unless the case names another [`By`]. A SELECT in it is an assertion.

use crate::script::{self, Section};
use crate::world::{By, World};

#[derive(Clone, Debug)]
pub struct Case {
    pub rule: String,
    pub refused: bool,
    pub by: By,
    pub sql: String,
}

/// The cases of every file in `rules/<folder>`.
pub fn read(folder: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for Section { rule, parts } in script::read(format!("rules/{folder}")) {
        for (mark, sql) in parts {
            let (verdict, by) = mark.split_once(' ').unwrap_or((&mark, "service"));
            let refused = match verdict {
                "accepts" => false,
                "refuses" => true,
                _ => panic!("{rule}: `{mark}` is no verdict"),
            };
            let by = match by {
                "service" => By::Service,
                "owner" => By::Owner,
                "tenant" => By::Tenant,
                "replica" => By::Replica,
                "alone" => By::Alone,
                _ => panic!("{rule}: `{mark}` names no writer"),
            };
            cases.push(Case { rule: rule.clone(), refused, by, sql });
        }
    }
    cases
}

/// Tries every case, and panics with all that went otherwise.
pub async fn check(world: &World, cases: &[Case]) {
    assert!(!cases.is_empty());
    let mut failures = Vec::new();
    for case in cases {
        let outcome = world.attempt(case.by, &case.rule, &case.sql).await;
        let right = match &outcome {
            Ok(Some(rule)) => case.refused && answers_for(rule, &case.rule),
            Ok(None) => !case.refused,
            Err(_) => false,
        };
        if !right {
            let verdict = if case.refused { "refuse" } else { "accept" };
            failures
                .push(format!("{} should {verdict} ({:?})\n  {}\n  but: {outcome:?}", case.rule, case.by, case.sql));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

/// Whether a refusal by `reported` is one by `rule`. A write that breaks both a partial key and
/// its EXCLUDE may hear of either.
pub fn answers_for(reported: &str, rule: &str) -> bool {
    reported == rule
        || lastro::entity::schema().rules().any(|(_, declared)| {
            declared.rule.name() == reported && declared.answers_as.is_some_and(|twin| twin.name() == rule)
        })
}
