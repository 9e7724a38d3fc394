//! The names that pages show for members and affiliations.

use std::collections::HashMap;
use std::fmt;

use lastro::entity::mail::affiliations;
use lastro::entity::tenancy::{memberships, tenants, users};
use lastro::mail::{ActingAs, AffiliationId};
use lastro::sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, FromQueryResult, JoinType, QueryFilter, QueryOrder, QuerySelect,
    Related,
};
use lastro::tenancy::MembershipId;
use lastro::{TenantId, TenantTransaction, sea_orm};

use crate::layout::words;

/// A member in one of their affiliations.
#[derive(FromQueryResult)]
pub struct Person {
    pub tenant: TenantId,
    pub member: MembershipId,
    pub affiliation: AffiliationId,
    pub name: String,
    pub role: String,
    pub tenant_name: String,
}

impl Person {
    /// The first hundred whose affiliation meets `condition`, tenant by tenant.
    pub async fn all(db: &impl ConnectionTrait, condition: sea_orm::sea_query::Expr) -> Result<Vec<Self>, DbErr> {
        use affiliations::Column;

        affiliations::Entity::find()
            .inner_join(tenants::Entity)
            .inner_join(memberships::Entity)
            .join(JoinType::InnerJoin, <memberships::Entity as Related<users::Entity>>::to())
            .select_only()
            .column_as(Column::TenantId, "tenant")
            .column_as(Column::MembershipId, "member")
            .column_as(Column::Id, "affiliation")
            .column(users::Column::Name)
            .column_as(Column::Type, "role")
            .column_as(tenants::Column::Name, "tenant_name")
            .filter(condition)
            .order_by_asc(Column::TenantId)
            .order_by_asc(Column::Id)
            .limit(100)
            .into_model()
            .all(db)
            .await
    }

    pub fn acting_as(&self) -> ActingAs {
        ActingAs { member: self.member, affiliation: self.affiliation }
    }
}

impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.name, words(&self.role))
    }
}

/// The names of some members.
pub struct Names(HashMap<MembershipId, String>);

impl Names {
    pub async fn of(tx: &TenantTransaction, members: Vec<MembershipId>) -> Result<Self, DbErr> {
        let names = memberships::Entity::find()
            .inner_join(users::Entity)
            .select_only()
            .column(memberships::Column::Id)
            .column(users::Column::Name)
            .filter(memberships::Column::Id.is_in(members))
            .into_tuple();
        Ok(Self(names.all(tx).await?.into_iter().collect()))
    }

    pub fn get(&self, member: MembershipId) -> &str {
        self.0.get(&member).map_or("a former member", String::as_str)
    }
}
