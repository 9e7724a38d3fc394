//! What each role may do with each table of a history.

use std::collections::BTreeSet;

use super::facts::{Facts, Grantee, Namespace, Relation};
use super::{Drift, Roles};
use crate::connection::quoted;

type Privileges = &'static [&'static str];

const NOTHING: Privileges = &[];
const READ: Privileges = &["SELECT"];
const READ_AND_WRITE: Privileges = &["SELECT", "INSERT", "UPDATE", "DELETE"];
const USE: Privileges = &["USAGE"];

/// What the service role and the tenant role are due.
fn due(relation: &Relation) -> [Privileges; 2] {
    match (&*relation.name, relation.kind, relation.tenant_policy) {
        ("lastro.migrations", ..) => [READ, NOTHING],
        ("lastro.roles", ..) => [READ, READ],
        (_, 'S', Some('*')) => [USE, USE],
        (_, 'S', _) => [USE, NOTHING],
        // Any other view reads as its owner, whom no policy binds.
        (_, 'v', _) if relation.runs_as_invoker => [READ, READ],
        (_, 'v' | 'm', _) => [READ, NOTHING],
        (.., Some('*')) => [READ_AND_WRITE, READ_AND_WRITE],
        (.., Some('r')) => [READ_AND_WRITE, READ],
        _ => [READ_AND_WRITE, NOTHING],
    }
}

/// `former` are the roles of the database that this one is a copy of.
pub(super) fn drift(roles: &Roles, former: &[&str], facts: &Facts) -> Vec<Drift> {
    let mut drift = Vec::new();
    for schema in &facts.schemas {
        drift.extend(schema_drift(schema, roles, former, facts));
    }
    for relation in &facts.relations {
        let keyword = if relation.kind == 'S' { "SEQUENCE" } else { "TABLE" };
        let target =
            Target { keyword, name: &relation.name, grants: &relation.grants, partial: &relation.column_grants };
        let ours = roles.both().map(Some).into_iter().zip(due(relation));
        // What PUBLIC holds, the roles of every other database hold too.
        let others = former.iter().copied().map(Some).chain([None]).map(|role| (role, NOTHING));
        let found = ours.chain(others).flat_map(|(role, due)| target.compare(role, due));
        let found = found.chain(policy_drift(relation, &roles.service));
        drift.extend(found.map(|it| Drift { table: Some(relation.name.clone()), ..it }));
    }
    drift
}

fn schema_drift(schema: &Namespace, roles: &Roles, former: &[&str], facts: &Facts) -> Vec<Drift> {
    let target = Target { keyword: "SCHEMA", name: &schema.name, grants: &schema.grants, partial: &[] };
    let open_to_all = held(&schema.grants, None).contains("USAGE");
    let mut drift = Vec::new();
    for (place, role) in roles.both().into_iter().enumerate() {
        let uses = |relation: &Relation| relation.schema == schema.name && !due(relation)[place].is_empty();
        let needs_grant = !open_to_all && facts.relations.iter().any(uses);
        // USAGE alone opens nothing, so it may stay where it is not needed.
        let has_grant = held(&schema.grants, Some(role)).contains("USAGE");
        drift.extend(target.compare(Some(role), if needs_grant || has_grant { USE } else { NOTHING }));
    }
    drift.extend(former.iter().flat_map(|role| target.compare(Some(role), NOTHING)));
    drift
}

fn policy_drift(relation: &Relation, service: &str) -> Option<Drift> {
    let table = &relation.name;
    let create = format!("CREATE POLICY lastro_service ON {table} TO {} USING (true);", quoted(service));
    let (found, repair) = match &relation.service_policy {
        None if relation.row_security => ("no such policy", create),
        Some(policy) if !policy.allows_all || policy.roles != [Some(service.to_owned())] => {
            ("other roles or another condition", format!("DROP POLICY IF EXISTS lastro_service ON {table}; {create}"))
        }
        _ => return None,
    };
    let expected = format!("every row, to {service} alone");
    Some(Drift::new(format!("policy lastro_service on {table}"), expected, found, repair))
}

/// Something on which privileges are granted.
struct Target<'a> {
    keyword: &'a str,
    name: &'a str,
    grants: &'a [(Grantee, String)],
    /// Grants on some of its columns, which can be too much but never enough.
    partial: &'a [(Grantee, String)],
}

impl Target<'_> {
    fn compare(&self, role: Option<&str>, due: Privileges) -> Option<Drift> {
        let whole = held(self.grants, role);
        let any = &whole | &held(self.partial, role);
        let missing: Vec<&str> = due.iter().copied().filter(|it| !whole.contains(it)).collect();
        let excess: Vec<&str> = any.iter().copied().filter(|it| !due.contains(it)).collect();
        if missing.is_empty() && excess.is_empty() {
            return None;
        }
        let Self { keyword, name, .. } = self;
        let grantee = role.map_or("PUBLIC".into(), quoted);
        let repairs: Vec<String> = [("GRANT", missing, "TO"), ("REVOKE", excess, "FROM")]
            .into_iter()
            .filter(|(_, privileges, _)| !privileges.is_empty())
            .map(|(verb, privileges, to)| {
                format!("{verb} {} ON {keyword} {name} {to} {grantee};", privileges.join(", "))
            })
            .collect();
        let object = format!("grants to {} on {} {name}", role.unwrap_or("PUBLIC"), keyword.to_lowercase());
        let list = |privileges: &[&str]| {
            if privileges.is_empty() { "none".into() } else { privileges.join(", ") }
        };
        Some(Drift::new(object, list(due), &list(&Vec::from_iter(any)), repairs.join(" ")))
    }
}

fn held<'a>(grants: &'a [(Grantee, String)], role: Option<&str>) -> BTreeSet<&'a str> {
    let to_role = grants.iter().filter(|(grantee, _)| grantee.as_deref() == role);
    to_role.map(|(_, privilege)| &**privilege).collect()
}
