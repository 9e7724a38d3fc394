//! `roles`.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::{Context, Outcome};
use crate::Result;
use crate::connection::quoted;
use crate::roles::{self, Drift, Review, Roles};

#[derive(Debug, clap::Args)]
pub(super) struct Arguments {
    /// Change nothing, and print the SQL for an administrator to run
    #[arg(long)]
    print: bool,
}

impl Arguments {
    pub(super) async fn run(self, context: &Context) -> Result<Outcome> {
        let db = context.database().await?;
        if self.print {
            context.report(&Printed { sql: roles::script(db).await? })?;
        } else {
            let Review { roles, drift } = roles::repair(db).await?;
            context.report(&Repaired { roles, repaired: drift })?;
        }
        Ok(Outcome::Fine)
    }
}

#[derive(Serialize)]
struct Printed {
    sql: String,
}

impl Display for Printed {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sql)
    }
}

#[derive(Serialize)]
struct Repaired {
    roles: Roles,
    repaired: Vec<Drift>,
}

impl Display for Repaired {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for Drift { object, expected, found, .. } in &self.repaired {
            writeln!(f, "repaired {object}: expected {expected}; found {found}")?;
        }
        let Roles { service, tenant } = &self.roles;
        writeln!(f, "The service role is {service} and the tenant role is {tenant}; both are in order.")?;
        writeln!(f, "To give a service a login: CREATE ROLE name LOGIN PASSWORD '...' IN ROLE {};", quoted(service))
    }
}
