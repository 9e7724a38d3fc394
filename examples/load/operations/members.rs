//! Members, their links and their logins.

use lastro::tenancy::{self, LoginKind, NewMember};
use lastro::{Db, Result};

use super::{actor, no_fact};
use crate::client::Client;
use crate::ledger::Fact;
use crate::stage::Tenant;

impl Client {
    pub(super) async fn on_members(&self, db: &dyn Db, t: &Tenant) -> Result<Vec<Fact>> {
        let (actor, member, team, (broker, profile)) = (actor(t)?, t.members.any()?, t.teams.any()?, t.brokers.any()?);
        Ok(match fastrand::u8(..18) {
            0..=3 => {
                let new = NewMember { user: self.stage.users.any()?, profile: t.profile, is_owner: fastrand::bool() };
                let row = tenancy::add_member(db, t.id, actor, new).await?;
                t.members.add(row.id);
                vec![Fact::row("memberships", row.id, "created_at", row.created_at).unless("users", row.user_id)]
            }
            4 | 5 => {
                let row = tenancy::remove_member(db, t.id, actor, member).await?;
                vec![Fact::row("memberships", member, "removed_at", row.removed_at).unless("users", row.user_id)]
            }
            6 | 7 => no_fact(tenancy::set_owner(db, t.id, actor, member, fastrand::bool()).await?),
            8 => no_fact(tenancy::transfer_ownership(db, t.id, t.members.any()?, member).await?),
            9 => no_fact(tenancy::assign_profile(db, t.id, actor, member, t.profiles.any()?).await?),
            10 => no_fact(tenancy::join_team(db, t.id, member, team).await?),
            11 => no_fact(tenancy::leave_team(db, t.id, member, team).await?),
            12 => {
                let row = tenancy::link_broker(db, t.id, actor, member, broker, profile).await?;
                vec![Fact::row("membership_brokers", row.id, "starts_at", row.starts_at).unless("users", row.user_id)]
            }
            13 => no_fact(tenancy::unlink_broker(db, t.id, member, broker).await?),
            14 | 15 => {
                let row =
                    tenancy::add_login(db, t.id, member, LoginKind::Username, &fastrand::u8(..20).to_string()).await?;
                t.logins.add(row.id);
                vec![Fact::row("user_logins", row.id, "created_at", row.created_at).unless("users", row.user_id)]
            }
            _ => {
                let row = tenancy::retire_login(db, t.id, t.logins.any()?).await?;
                vec![Fact::row("user_logins", row.id, "retired_at", row.retired_at).unless("users", row.user_id)]
            }
        })
    }
}
