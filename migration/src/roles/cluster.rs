//! What the two roles must be, as members of the cluster.

use super::facts::Facts;
use super::{Drift, Roles};
use crate::connection::{literal, quoted};

pub(super) fn drift(database: &str, roles: &Roles, facts: &Facts) -> Vec<Drift> {
    let mut drift = Vec::new();
    let mut report = |name: &str, expected: String, found: &str, repair: String| {
        drift.push(Drift::new(format!("role {name}"), expected, found, repair));
    };
    for name in roles.both() {
        let (role, sql_name) = (facts.role(name), quoted(name));
        if role.is_none() {
            let create = format!("BEGIN CREATE ROLE {sql_name} NOLOGIN; EXCEPTION WHEN duplicate_object THEN END");
            report(name, "to exist".into(), "no such role", format!("DO {};", literal(&create)));
        }
        for power in role.iter().flat_map(|role| &role.powers) {
            report(name, format!("NO{power}"), power, format!("ALTER ROLE {sql_name} NO{power};"));
        }
        // The service may be in groups of the operator's choosing; the tenant role would inherit
        // whatever a group may read.
        let groups = role.iter().flat_map(|role| {
            role.member_of
                .iter()
                .filter(|&group| name == roles.tenant || *group != roles.tenant && role.powerful_groups.contains(group))
        });
        for group in groups {
            let repair = format!("REVOKE {} FROM {sql_name};", quoted(group));
            report(name, format!("not to be a member of {group}"), "a member", repair);
        }
        if !role.is_some_and(|role| role.connects_here) {
            let repair = format!("GRANT CONNECT ON DATABASE {} TO {sql_name};", quoted(database));
            report(name, format!("CONNECT on database {database}"), "no such grant", repair);
        }
    }
    let tenant = facts.role(&roles.tenant);
    for member in [&roles.service, &facts.owner] {
        if !tenant.is_some_and(|tenant| tenant.assumed_by.contains(member)) {
            let expected = format!("to be able to SET ROLE {}", roles.tenant);
            let repair = format!("GRANT {} TO {};", quoted(&roles.tenant), quoted(member));
            report(member, expected, "no such membership", repair);
        }
    }
    drift
}
