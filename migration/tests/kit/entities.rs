//! An application's entities, before and after a release.

use lastro_entity::declare::{Domain, Schema, Table};

pub fn schema_of(entity: impl Table) -> Schema {
    let billing = Domain::new("billing", "What tenants charge.").table(entity);
    Schema::on(lastro_entity::schema(), [billing]).unwrap()
}

/// The second release: changed invoices, and a new table.
pub fn released() -> Schema {
    let billing = Domain::new("billing", "What tenants charge.").table(changed::Entity).table(lines::Entity);
    Schema::on(lastro_entity::schema(), [billing]).unwrap()
}

/// Declares a tenant table from its name, its fields and its rules.
macro_rules! entity {
    ($module:ident, $table:literal, { $($fields:tt)* }, { $($relations:tt)* }, |$t:ident| $rules:block) => {
        pub mod $module {
            use lastro_entity::prelude::*;

            #[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
            #[sea_orm(table_name = $table)]
            pub struct Model {
                #[sea_orm(primary_key)]
                pub id: i64,
                pub tenant_id: TenantId,
                $($fields)*
            }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation { $($relations)* }

            impl Table for Entity {
                fn rules($t: &mut Rules<Self>) {
                    $t.tenant_owned(Column::TenantId);
                    $rules
                }
            }

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

mod states {
    use lastro_entity::prelude::*;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text")]
    pub enum Few {
        #[sea_orm(string_value = "open")]
        Open,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text")]
    pub enum More {
        #[sea_orm(string_value = "open")]
        Open,
        #[sea_orm(string_value = "paid")]
        Paid,
    }
}

entity!(first, "invoices", { pub state: super::states::Few, pub cents: Option<i64>, }, {}, |t| {
    t.text_enum(|m| &mut m.state);
});

entity!(changed, "invoices", {
    pub state: super::states::More,
    #[sea_orm(default_value = 1)]
    pub cents: i64,
    pub number: Option<String>,
}, {}, |t| {
    t.text_enum(|m| &mut m.state);
    t.unique(Rule::new("invoices_number_key", "a tenant uses a number once"), [Column::TenantId, Column::Number]);
});

entity!(lines, "lines", { pub invoice_id: i64, }, {
    #[sea_orm(
        belongs_to = "super::changed::Entity",
        from = "(Column::InvoiceId, Column::TenantId)",
        to = "(super::changed::Column::Id, super::changed::Column::TenantId)"
    )]
    Invoice,
}, |t| {});

entity!(lossy, "invoices", { pub cents: Option<i32>, }, {}, |t| {});

entity!(guarded, "invoices", { pub state: super::states::Few, pub cents: Option<i64>, }, {}, |t| {
    t.text_enum(|m| &mut m.state);
    t.in_sql(Rule::new("invoices_grow_check", "an amount is never lowered"));
});

entity!(reserved, "order", { pub user: String, }, {}, |t| {
    t.frozen([Column::User]);
});
