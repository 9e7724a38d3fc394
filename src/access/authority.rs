//! Nobody gives more than they hold.

use lastro_entity::access::access_profile_permissions::NO_ESCALATION;
use lastro_entity::tenancy::memberships::{LIVE_ACTOR, OWNERS_MAKE_OWNERS};

use super::{AccessProfileId, Grants, Reach};
use crate::db::{Unit, sql};
use crate::tenancy::{BrokerId, MembershipId};
use crate::{Error, Result, TenantId};

/// On whose behalf something is given.
///
/// Lastro keeps a member from giving more than they hold. Whether they may administer others at
/// all is yours to ask first, with [`can`](super::can) and a permission of your choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    /// A live member of the tenant, which must be active.
    Member(MembershipId),
    /// The application itself, which may give anything.
    System,
}

impl Actor {
    pub(crate) fn membership(self) -> Option<MembershipId> {
        match self {
            Self::Member(member) => Some(member),
            Self::System => None,
        }
    }
}

/// What an actor may give.
pub(crate) enum Authority {
    Anything,
    UpTo(Grants),
}

impl Authority {
    pub async fn of(unit: &Unit<'_>, tenant: TenantId, actor: Actor) -> Result<Self> {
        let Some(member) = actor.membership() else {
            return Ok(Self::Anything);
        };
        let grants = Grants::from_rows(tenant, member, unit.read(Grants::query(tenant, member)).await?)?;
        match grants.is_owner {
            None => Err(Error::Forbidden(LIVE_ACTOR)),
            Some(true) => Ok(Self::Anything),
            Some(false) => Ok(Self::UpTo(grants)),
        }
    }

    pub fn may_change_owners(&self) -> Result<()> {
        match self {
            Self::Anything => Ok(()),
            Self::UpTo(_) => Err(Error::Forbidden(OWNERS_MAKE_OWNERS)),
        }
    }

    /// Whether the actor may put this grant in a profile of `broker`, or of the whole tenant.
    pub fn may_give(&self, permission: &str, broker: Option<BrokerId>, reach: Reach) -> Result<()> {
        match self {
            Self::UpTo(grants) if !grants.holds(permission, broker, reach) => Err(Error::Forbidden(NO_ESCALATION)),
            _ => Ok(()),
        }
    }

    /// Whether the actor may give every grant of `profile`.
    pub async fn may_assign(&self, unit: &Unit<'_>, tenant: TenantId, profile: AccessProfileId) -> Result<()> {
        if matches!(self, Self::Anything) {
            return Ok(());
        }
        let given = sql!(
            "SELECT p.code, a.broker_id, g.reach
             FROM lastro.access_profiles a
             JOIN lastro.access_profile_permissions g ON g.access_profile_id = a.id
             JOIN lastro.permissions p ON p.id = g.permission_id
             WHERE a.tenant_id = $1 AND a.id = $2",
            tenant,
            profile,
        );
        let given: Vec<(String, Option<BrokerId>, Reach)> = unit.read(given).await?.values()?;
        given.iter().try_for_each(|(permission, broker, reach)| self.may_give(permission, *broker, *reach))
    }
}
