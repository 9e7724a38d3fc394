//! The vocabulary in which an entity declares all that holds for its table.
//!
//! An entity implements [`Table`]; entities are gathered into [`Domain`]s; a [`Schema`] checks
//! the whole and renders its DDL.
//!
//! ```
//! use lastro_entity::declare::{Domain, Schema};
//!
//! mod invoices {
//!     use lastro_entity::prelude::*;
//!
//!     id!(InvoiceId);
//!
//!     #[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
//!     #[sea_orm(table_name = "invoices")]
//!     pub struct Model {
//!         #[sea_orm(primary_key)]
//!         pub id: InvoiceId,
//!         pub tenant_id: TenantId,
//!         pub number: String,
//!         pub cents: i64,
//!         pub created_at: DateTimeUtc,
//!     }
//!
//!     #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
//!     pub enum Relation {}
//!
//!     rule!(NUMBER_KEY = "invoices_number_key", "a tenant uses a number once");
//!     rule!(POSITIVE = "invoices_cents_check", "an invoice asks for something");
//!
//!     impl Table for Entity {
//!         fn rules(t: &mut Rules<Self>) {
//!             t.tenant_owned(Column::TenantId);
//!             t.code(Column::Number);
//!             t.unique(NUMBER_KEY, [Column::TenantId, Column::Number]);
//!             t.check(POSITIVE, Column::Cents.gt(0));
//!         }
//!     }
//!
//!     active_model_behavior!();
//! }
//!
//! let billing = Domain::new("billing", "What tenants charge.").table(invoices::Entity);
//! let schema = Schema::on(lastro_entity::schema(), [billing])?;
//! assert_eq!(schema.tables().count(), 1);
//! # Ok::<(), lastro_entity::declare::DeclarationError>(())
//! ```

mod columns;
mod ddl;
mod entry;
mod guards;
mod macros;
mod references;
mod routine;
mod rule;
mod rules;
mod schema;
mod table;
pub mod text;
mod validate;

pub use columns::now;
pub use entry::{InSql, Key, Routine};
pub use routine::TextEnum;
pub use rule::{Rule, RuleKind};
pub use rules::{Rules, Table};
pub use schema::{DeclarationError, Domain, Schema};
pub use table::{Declared, Enforcement, Field, SidecarFile, TableDef, TableName, Target};
