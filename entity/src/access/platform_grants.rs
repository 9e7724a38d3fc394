//! A user holds a platform profile. It implies nothing in any tenant.

use super::{PlatformProfileId, platform_profiles};
use crate::prelude::*;
use crate::tenancy::{UserId, users};

id!(PlatformGrantId);

/// A row of `platform_grants`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "platform_grants")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: PlatformGrantId,
    /// The account.
    pub user_id: UserId,
    /// The profile.
    pub platform_profile_id: PlatformProfileId,
    /// When it was taken away.
    pub revoked_at: Option<DateTimeUtc>,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The account.
    #[sea_orm(belongs_to = "users::Entity", from = "Column::UserId", to = "users::Column::Id")]
    User,
    /// The profile.
    #[sea_orm(
        belongs_to = "platform_profiles::Entity",
        from = "Column::PlatformProfileId",
        to = "platform_profiles::Column::Id"
    )]
    PlatformProfile,
}

rule!(LIVE_KEY = "platform_grants_live_key", "a user has one live platform grant");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.unique(LIVE_KEY, [Column::UserId]).only_where(Column::RevokedAt.is_null());
        t.set_once(Column::RevokedAt);
    }
}

related!(User => users, PlatformProfile => platform_profiles);
active_model_behavior!();
redacted_debug!();
