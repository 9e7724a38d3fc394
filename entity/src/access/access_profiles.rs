//! A named set of grants, for a whole tenant or for one of its brokers.

use super::Scope;
use crate::prelude::*;
use crate::tenancy::{BrokerId, brokers};

id!(AccessProfileId);

/// A row of `access_profiles`.
#[derive(Clone, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(schema_name = "lastro", table_name = "access_profiles")]
pub struct Model {
    /// Its id.
    #[sea_orm(primary_key)]
    pub id: AccessProfileId,
    /// The tenant.
    pub tenant_id: TenantId,
    /// The broker that it belongs to, if any.
    pub broker_id: Option<BrokerId>,
    /// What it is called.
    pub name: String,
    /// Generated: `broker` if it has one, else `tenant`.
    pub scope: Scope,
    /// When the row was written.
    pub created_at: DateTimeUtc,
}

/// What it points at, beside its tenant.
#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    /// The broker.
    #[sea_orm(
        belongs_to = "brokers::Entity",
        from = "(Column::BrokerId, Column::TenantId)",
        to = "(brokers::Column::Id, brokers::Column::TenantId)"
    )]
    Broker,
}

rule!(NAME_KEY = "access_profiles_name_key", "a name belongs to one profile of a tenant and broker");

impl Table for Entity {
    fn rules(t: &mut Rules<Self>) {
        t.tenant_owned(Column::TenantId);
        t.name(Column::Name);
        t.unique(NAME_KEY, [Column::TenantId, Column::BrokerId, Column::Name]).nulls_not_distinct();
        t.generated(Column::Scope, Expr::case(Column::BrokerId.is_null(), Scope::Tenant).finally(Scope::Broker));
        t.frozen([Column::BrokerId]);
        t.supporting_key([Column::Id, Column::TenantId, Column::Scope]);
        t.supporting_key([Column::Id, Column::TenantId, Column::BrokerId]);
    }
}

related!(tenant, Broker => brokers);
active_model_behavior!();
redacted_debug!();
