//! All that an entity file needs: SeaORM's own prelude, and the vocabulary.

pub use sea_orm::entity::prelude::*;
pub use sea_orm::{self, sea_query::ExprTrait};

pub use crate::declare::{Rule, Rules, Table, now, text};
pub use crate::tenancy::TenantId;
pub use crate::{active_model_behavior, id, redacted_debug, related, rule};
