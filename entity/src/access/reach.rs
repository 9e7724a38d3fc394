//! Where a profile lives, and whose records a grant covers.

use crate::prelude::*;

/// Where a profile lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text")]
pub enum Scope {
    /// In one broker of a tenant.
    #[sea_orm(string_value = "broker")]
    Broker,
    /// In a whole tenant.
    #[sea_orm(string_value = "tenant")]
    Tenant,
    /// Outside every tenant.
    #[sea_orm(string_value = "platform")]
    Platform,
}

/// Whose records a grant covers, from the fewest to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text")]
pub enum Reach {
    /// Those that the member owns.
    #[sea_orm(string_value = "own")]
    Own,
    /// Those, and those of the teams that the member is in now.
    #[sea_orm(string_value = "team")]
    Team,
    /// All of one broker.
    #[sea_orm(string_value = "broker")]
    Broker,
    /// All of the tenant.
    #[sea_orm(string_value = "tenant")]
    Tenant,
    /// The platform's, which are no tenant's.
    #[sea_orm(string_value = "platform")]
    Platform,
}

impl Scope {
    /// The reaches that a grant in this scope can have, from the narrowest.
    pub const fn reaches(self) -> &'static [Reach] {
        match self {
            Self::Broker => &[Reach::Own, Reach::Team, Reach::Broker],
            Self::Tenant => &[Reach::Own, Reach::Team, Reach::Tenant],
            Self::Platform => &[Reach::Platform],
        }
    }
}
