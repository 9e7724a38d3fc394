//! A member's grants, loaded once: asked in memory, or turned into a list's filter.

use std::collections::HashMap;

use sea_orm::sea_query::Condition;
use sea_orm::{ColumnTrait, Statement};
use tracing::instrument;

use super::{Reach, Record};
use crate::db::{self, Db, Rows, sql};
use crate::period::{NOW, in_force};
use crate::tenancy::{BrokerId, MembershipId, TeamId};
use crate::{Result, TenantId};

/// What a member held when it was loaded. Load it once per request.
#[derive(Clone, Debug)]
pub struct Grants {
    tenant: TenantId,
    member: MembershipId,
    /// None for a member who is removed, unknown, or of a suspended tenant.
    pub(super) is_owner: Option<bool>,
    teams: Vec<TeamId>,
    held: HashMap<String, Vec<Held>>,
}

/// A reach, through the link to a broker or else through the member's own profile.
type Held = (Option<BrokerId>, Reach);

/// The columns of your table that say whose a record is. Leave out those that it lacks.
#[derive(Clone, Copy, Debug)]
pub struct RecordColumns<C> {
    /// Its `tenant_id`.
    pub tenant: C,
    /// The membership that owns it.
    pub owner: Option<C>,
    /// Its team.
    pub team: Option<C>,
    /// Its broker.
    pub broker: Option<C>,
}

/// Loads all that a member holds now, in one statement.
#[instrument(level = "debug", skip_all, fields(%tenant))]
pub async fn grants_of(db: &dyn Db, tenant: TenantId, member: MembershipId) -> Result<Grants> {
    Grants::from_rows(tenant, member, db::read(db, Grants::query(tenant, member)).await?)
}

impl Grants {
    /// What [`can`](super::can) answered when these grants were loaded.
    pub fn can(&self, permission: &str, record: Record) -> bool {
        let needed = match record {
            Record { owner, .. } if owner == Some(self.member) => Reach::Own,
            Record { team: Some(team), .. } if self.teams.contains(&team) => Reach::Team,
            _ => Reach::Broker,
        };
        self.holds(permission, record.broker, needed)
    }

    /// A condition that is true for exactly the rows that [`Self::can`] allows.
    ///
    /// ```no_run
    /// # use lastro::access::{Grants, RecordColumns};
    /// # use lastro::entity::tenancy::membership_teams::{Column, Entity};
    /// # use lastro::sea_orm::{EntityTrait, QueryFilter};
    /// # fn demo(grants: Grants) {
    /// let columns = RecordColumns {
    ///     tenant: Column::TenantId,
    ///     owner: Some(Column::MembershipId),
    ///     team: Some(Column::TeamId),
    ///     broker: None,
    /// };
    /// let visible = Entity::find().filter(grants.filter("teams.read", columns));
    /// # }
    /// ```
    pub fn filter<C: ColumnTrait>(&self, permission: &str, columns: RecordColumns<C>) -> Condition {
        let mut covered = Condition::any();
        for (broker, reach) in self.held(permission) {
            let within = match (broker, columns.broker) {
                (Some(_), None) => continue,
                (broker, column) => broker.zip(column).map(|(broker, column)| column.eq(broker)),
            };
            let owned = columns.owner.map(|column| column.eq(self.member));
            let in_team = columns.team.filter(|_| *reach == Reach::Team).map(|column| column.is_in(self.teams.clone()));
            let narrowed = (*reach <= Reach::Team).then(|| Condition::any().add_option(owned).add_option(in_team));
            covered = covered.add(Condition::all().add_option(within).add_option(narrowed));
        }
        Condition::all().add(columns.tenant.eq(self.tenant)).add(covered)
    }

    /// Whether the member is a live owner of an active tenant. That grants no permission.
    pub fn is_owner(&self) -> bool {
        self.is_owner == Some(true)
    }

    /// Whether the member holds `permission` at `reach` or wider, over `broker` or the whole tenant.
    pub(super) fn holds(&self, permission: &str, broker: Option<BrokerId>, reach: Reach) -> bool {
        self.held(permission).iter().any(|(through, held)| (through.is_none() || *through == broker) && *held >= reach)
    }

    fn held(&self, permission: &str) -> &[Held] {
        self.held.get(permission.trim()).map_or(&[], Vec::as_slice)
    }

    /// One row for the member, one for each team and one for each grant.
    pub(super) fn query(tenant: TenantId, member: MembershipId) -> Statement {
        let text = format!(
            "WITH member AS (
                 SELECT is_owner, access_profile_id FROM lastro.memberships
                 WHERE tenant_id = $1 AND id = $2 AND removed_at IS NULL
                   AND (SELECT status = 'active' FROM lastro.tenants WHERE id = $1)),
             profiles AS (
                 SELECT access_profile_id, NULL::bigint AS broker_id FROM member
                 UNION ALL
                 SELECT b.access_profile_id, b.broker_id FROM member, lastro.membership_brokers b
                 WHERE b.membership_id = $2 AND {})
             SELECT is_owner, NULL::bigint, NULL::bigint, NULL::text, NULL::text FROM member
             UNION ALL
             SELECT is_owner, t.team_id, NULL, NULL, NULL FROM member, lastro.membership_teams t
             WHERE t.membership_id = $2 AND {}
             UNION ALL
             SELECT is_owner, NULL, broker_id, (SELECT code FROM lastro.permissions WHERE id = g.permission_id), g.reach
             FROM member, profiles JOIN lastro.access_profile_permissions g USING (access_profile_id)",
            in_force("b", NOW),
            in_force("t", NOW),
        );
        sql!(text, tenant, member)
    }

    pub(super) fn from_rows(tenant: TenantId, member: MembershipId, rows: Rows) -> Result<Self> {
        type Row = (bool, Option<TeamId>, Option<BrokerId>, Option<String>, Option<Reach>);
        let mut grants = Self { tenant, member, is_owner: None, teams: Vec::new(), held: HashMap::new() };
        for (is_owner, team, broker, permission, reach) in rows.values::<Row>()? {
            grants.is_owner = Some(is_owner);
            grants.teams.extend(team);
            if let Some((permission, reach)) = permission.zip(reach) {
                grants.held.entry(permission).or_default().push((broker, reach));
            }
        }
        Ok(grants)
    }
}
