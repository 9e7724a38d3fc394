//! The permission question, as one statement.

use std::sync::LazyLock;

use tracing::instrument;

use crate::db::{self, Db, sql};
use crate::period::{NOW, in_force};
use crate::tenancy::{BrokerId, MembershipId, TeamId};
use crate::{Result, TenantId, limits};

/// Whose a record is. One that is nobody's is covered only by the reach `tenant`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// The member who owns it.
    pub owner: Option<MembershipId>,
    /// The team that it belongs to.
    pub team: Option<TeamId>,
    /// The broker that it belongs to.
    pub broker: Option<BrokerId>,
}

/// May this member do this to that record, now?
///
/// A removed member, a suspended tenant and an unknown permission give `false`. To ask many times,
/// or to filter a list, load the member's [`Grants`](super::Grants).
#[instrument(level = "debug", skip_all, fields(%tenant))]
pub async fn can(
    db: &dyn Db,
    tenant: TenantId,
    member: MembershipId,
    permission: &str,
    record: Record,
) -> Result<bool> {
    // Setting up a scan costs more than running it, so each shape of record has a statement with
    // only the scans that it needs.
    static STATEMENTS: LazyLock<[[String; 3]; 2]> =
        LazyLock::new(|| [false, true].map(|broker| Standing::ALL.map(|standing| statement(broker, standing))));
    let standing = match record {
        Record { owner, .. } if owner == Some(member) => Standing::Owner,
        Record { team: Some(_), .. } => Standing::PerhapsInTeam,
        _ => Standing::Stranger,
    };
    let text = &STATEMENTS[usize::from(record.broker.is_some())][standing as usize];
    let permission = limits::text("permission", permission)?;
    let rows = db::read(db, sql!(text, tenant, member, permission, record.team, record.broker)).await?;
    Ok(!rows.0.is_empty())
}

/// How the member stands to the record.
#[derive(Clone, Copy)]
enum Standing {
    Owner,
    PerhapsInTeam,
    Stranger,
}

impl Standing {
    const ALL: [Self; 3] = [Self::Owner, Self::PerhapsInTeam, Self::Stranger];
}

fn statement(with_broker: bool, standing: Standing) -> String {
    let profiles = if with_broker {
        format!(
            "ANY (ARRAY[m.access_profile_id, (
                 SELECT b.access_profile_id FROM lastro.membership_brokers b
                 WHERE b.membership_id = $2 AND b.broker_id = $5 AND {})])",
            in_force("b", NOW)
        )
    } else {
        "m.access_profile_id".to_owned()
    };
    let reaches = match standing {
        Standing::Owner => "true".to_owned(),
        Standing::Stranger => "g.reach IN ('broker', 'tenant')".to_owned(),
        Standing::PerhapsInTeam => format!(
            "(g.reach IN ('broker', 'tenant') OR g.reach = 'team' AND EXISTS (
                 SELECT FROM lastro.membership_teams t WHERE t.membership_id = $2 AND t.team_id = $4 AND {}))",
            in_force("t", NOW)
        ),
    };
    format!(
        "SELECT FROM lastro.memberships m
         JOIN lastro.access_profile_permissions g ON g.access_profile_id = {profiles}
         WHERE m.id = $2 AND m.tenant_id = $1 AND m.removed_at IS NULL
           AND g.permission_id = (SELECT id FROM lastro.permissions WHERE code = $3)
           AND (SELECT status = 'active' FROM lastro.tenants WHERE id = $1)
           AND {reaches}"
    )
}
