//! A wrong declaration is an error that names the cause and the repair, and a stock attribute is
//! honoured or refused. A rule's name that is too long is a compile error, which `Rule::new` shows.

use lastro::entity::declare::{Domain, Schema};
use lastro::entity::prelude::*;
use lastro::entity::tenancy::{teams, users};

/// An entity `things` in a module of its own: its fields, its relations and its rules.
macro_rules! things {
    ($module:ident { $($field:tt)* } { $($relation:tt)* } |$t:ident| $rules:block) => {
        mod $module {
            use super::*;

            #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
            #[sea_orm(table_name = "things")]
            pub struct Model { $($field)* }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation { $($relation)* }

            impl Table for Entity {
                fn rules($t: &mut Rules<Self>) $rules
            }

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

fn rule(name: &'static str) -> Rule {
    Rule::new(name, "it holds")
}

fn shop() -> Domain {
    Domain::new("shop", "What is sold.")
}

/// Asserts that the faults are exactly those that hold each of these texts.
fn assert_faults(domain: Domain, expected: &[&str]) {
    let error = Schema::on(lastro::entity::schema(), [domain]).unwrap_err();
    for text in expected {
        assert!(error.faults.iter().any(|fault| fault.contains(text)), "no `{text}` in {error}");
    }
    assert_eq!(error.faults.len(), expected.len(), "{error}");
    assert!(error.faults.iter().all(|fault| fault.starts_with("public.things: ")));
}

things! { names {
    #[sea_orm(primary_key)] pub id: i64,
    pub size: i32,
    pub averyveryveryveryveryveryverylongcolumnname: String,
} {} |t| {
    t.check(rule("things_size_check"), Column::Size.gt(0));
    t.check(rule("things_size_check"), Column::Size.lt(9));
    t.unique(rule("things_size_check_2"), [Column::Size]);
    t.index(rule("things_none_idx"), []);
    t.code(Column::Averyveryveryveryveryveryverylongcolumnname);
}}

#[test]
fn a_name_that_is_too_long_used_twice_or_of_another_form_is_refused() {
    let expected = [
        "columnname_check` is longer than 47 bytes: give the rule a shorter name",
        "`things_size_check` is used twice: give one of them a name of its own",
        "`things_size_check_2` must be named `things_<rule>_key`",
        "`things_none_idx` has no columns",
    ];
    assert_faults(shop().table(names::Entity), &expected);
}

#[derive(Clone, Copy, Debug, PartialEq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text")]
pub enum Colour {
    #[sea_orm(string_value = "red")]
    Red,
    #[sea_orm(string_value = "it's blue")]
    Blue,
}

#[derive(Clone, Copy, Debug, PartialEq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "i64", db_type = "BigInteger")]
pub enum Grade {
    First = 1,
}

things! { columns {
    #[sea_orm(primary_key)] pub id: i64,
    pub colour: Colour,
    pub trim: Option<Colour>,
    pub grade: Grade,
    #[sea_orm(default_value = 1)] pub double: i64,
    pub live: bool,
    pub starts_at: DateTimeUtc,
    pub ends_at: Option<DateTimeUtc>,
} {} |t| {
    t.check(rule("things_full_check"), users::Column::Id.gt(0));
    t.check(rule("things_bare_check"), Expr::col(users::Column::Email).is_null());
    t.generated(Column::Double, Expr::col(Column::Id).mul(2));
    t.live_while(Column::Live, Column::EndsAt.is_null());
    t.one_at_a_time(rule("things_open_key"), [Column::Double], (Column::StartsAt, Column::EndsAt));
}}

#[test]
fn an_enum_with_no_check_and_a_column_that_cannot_serve_are_refused() {
    let expected = [
        "`colour` is an enum with no CHECK: declare it with `t.text_enum`",
        "`trim` is an enum with no CHECK",
        "`grade` is an enum with no CHECK",
        r#"`things_full_check` uses "users"."id", which is another table's column"#,
        r#"`things_bare_check` uses "email", which is no column of this table"#,
        "`double` is generated, so it can have no default",
        "`live` is NULL once the row is no longer live: make it an `Option<bool>`",
        "would slip past `things_open_key`: declare `t.period` before it",
    ];
    assert_faults(shop().table(columns::Entity), &expected);
}

things! { ignored {
    #[sea_orm(primary_key, default_value = 1)] pub id: i64,
    #[sea_orm(unique_key = "pair")] pub a: i32,
    #[sea_orm(extra = "CHECK (b > 0)")] pub b: i32,
    #[sea_orm(comment = "the third")] pub c: i32,
    #[sea_orm(renamed_from = "old")] pub d: i32,
    #[sea_orm(column_type = "String(StringLen::N(9))")] pub e: String,
    pub user_id: i64,
} {
    #[sea_orm(belongs_to = "users::Entity", from = "Column::UserId", to = "users::Column::Id", on_delete = "Cascade")] User,
} |_t| {}}

#[test]
fn a_stock_attribute_that_would_be_ignored_is_refused() {
    let expected = [
        "`id` cannot be an identity",
        "`unique_key` on `a` would be ignored: declare the key with `t.unique`",
        "`extra` on `b` would be ignored",
        "`comment` on `c` would be ignored",
        "`renamed_from` on `d` would be ignored",
        "`e` has a length in its type: make it a plain String, with `t.max_length`",
        "the relation to lastro.users has `on_delete` or `on_update`",
    ];
    assert_faults(shop().table(ignored::Entity), &expected);
}

things! { crossing {
    #[sea_orm(primary_key)] pub id: i64,
    pub tenant_id: TenantId,
    pub team_id: i64,
    #[sea_orm(unique)] pub number: i32,
} {
    #[sea_orm(belongs_to = "teams::Entity", from = "Column::TeamId", to = "teams::Column::Id")] Team,
} |t| {
    t.tenant_owned(Column::TenantId);
}}

things! { unguarded {
    #[sea_orm(primary_key)] pub id: i64,
    pub tenant_id: TenantId,
    pub team_id: i64,
} {
    #[sea_orm(belongs_to = "teams::Entity", from = "Column::TeamId", to = "teams::Column::Id")] Team,
} |_t| {}}

#[test]
fn whatever_could_cross_tenants_is_refused() {
    let crossing = [
        "`things_team_fkey` could point into another tenant: add `TenantId`",
        "`things_number_key` would hold across tenants",
    ];
    assert_faults(shop().table(crossing::Entity), &crossing);
    let unguarded = [
        "`tenant_id` is not guarded: declare `t.tenant_owned(Column::TenantId)`",
        "points from a global table at the tenant table lastro.teams",
    ];
    assert_faults(shop().table(unguarded::Entity), &unguarded);
}

things! { honoured {
    #[sea_orm(primary_key)] pub id: i64,
    #[sea_orm(unique)] pub code: String,
    #[sea_orm(indexed, default_value = 3)] pub size: i32,
    pub colour: Option<Colour>,
    pub data: Json,
    pub user_id: i64,
} {
    #[sea_orm(belongs_to = "users::Entity", from = "Column::UserId", to = "users::Column::Id", fk_name = "things_buyer_fkey")] User,
} |t| {
    t.text_enum(|m| &mut m.colour);
    t.check(rule("things_code_check"), Expr::cust(r#"code COLLATE "C" > '"a"'"#));
}}

#[tokio::test]
async fn the_other_stock_attributes_reach_the_database() {
    let schema = Schema::on(lastro::entity::schema(), [shop().table(honoured::Entity)]).unwrap();
    let table = schema.tables().next().unwrap();
    let db = lastro::testing::TestDatabase::new().await;
    let statements = [table.create_statements(), table.foreign_key_statements()].concat();
    db.owner().execute_unprepared(&statements.concat()).await.unwrap();

    let made = "SELECT conname::text FROM pg_constraint WHERE conrelid = 'things'::regclass AND contype IN ('c', 'f')
                UNION SELECT indexname FROM pg_indexes WHERE tablename = 'things'
                UNION SELECT concat_ws(' ', column_name, data_type, column_default, identity_generation)
                      FROM information_schema.columns WHERE table_name = 'things'";
    let mut made = crate::world::texts(db.owner(), made).await;
    made.sort();
    let expected = "code text, colour text, data jsonb, id bigint ALWAYS, size integer 3, things_buyer_fkey, \
        things_code_check, things_code_key, things_colour_check, things_pkey, things_size_idx, things_user_idx, user_id bigint";
    assert_eq!(made.join(", "), expected);
}

#[test]
fn a_table_that_is_declared_twice_is_refused() {
    let twice = shop().table(honoured::Entity).table(honoured::Entity);
    let error = Schema::on(lastro::entity::schema(), [twice]).unwrap_err();
    assert_eq!(error.faults[0], "public.things: the table is declared twice");
}
