//! Which roles are this database's.
//!
//! Roles belong to the cluster, so something must tie a pair to one database. That is the grant of
//! CONNECT: it follows a database that is renamed, and a copy does not get it.

use serde::{Deserialize, Serialize};

use super::facts::{Facts, Role};
use crate::digest::digest;
use crate::runner::Ledger;

/// The names of a database's two roles, as recorded in `lastro.roles`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roles {
    /// Reads and writes rows across tenants. A service logs in as it, or as a member of it.
    pub service: String,
    /// What a tenant transaction runs as.
    pub tenant: String,
}

impl Roles {
    pub(crate) fn both(&self) -> [&str; 2] {
        [&self.service, &self.tenant]
    }

    /// The recorded roles unless they are another database's, or else the first free names.
    pub(super) fn choose(ledger: &Ledger, facts: &Facts) -> Self {
        let all = |roles: &Self, fits: &dyn Fn(&Role) -> bool| {
            roles.both().iter().filter_map(|name| facts.role(name)).all(fits)
        };
        // Adopting a role takes its powers away, so one that has any is left to whoever made it.
        let is_plain = |role: &Role| role.name != facts.owner && role.powers.is_empty();
        let is_ours = |role: &Role| role.connects_here || !role.connects_elsewhere && is_plain(role);
        if let Some(recorded) = ledger.roles.as_ref().filter(|roles| all(roles, &is_ours)) {
            return recorded.clone();
        }
        // A namesake that someone logs in as is adopted only where it was plainly made for this.
        let is_free = |role: &Role| {
            let made_for_this = role
                .member_of
                .iter()
                .any(|group| group.strip_suffix("_tenant").is_some_and(|stem| role.name == format!("{stem}_service")));
            is_plain(role)
                && (made_for_this || !role.logs_in)
                && (role.connects_here || !role.connects_elsewhere && !role.used_elsewhere)
        };
        let stem = stem(&ledger.survey.database);
        (1..)
            .map(|number| if number == 1 { stem.clone() } else { format!("{stem}_{number}") })
            .map(|stem| Self { service: format!("{stem}_service"), tenant: format!("{stem}_tenant") })
            .find(|roles| all(roles, &is_free))
            .expect("only so many names are taken")
    }
}

/// How the names of a database's roles start: with its name, cut to leave room in 63 bytes.
pub(crate) fn stem(database: &str) -> String {
    const LONGEST: usize = 50;
    // PostgreSQL keeps role names that start with `pg_` for itself.
    let reserved = format!("{database}_").starts_with("pg_");
    let name = format!("{}{database}", if reserved { "db_" } else { "" });
    if name.len() <= LONGEST {
        return name;
    }
    format!("{}_{}", &name[..name.floor_char_boundary(LONGEST - 9)], &digest([database])[..8])
}
