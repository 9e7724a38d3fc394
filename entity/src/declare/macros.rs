//! The lines that every entity file would otherwise repeat.

/// Declares a table's id as a type of its own, so that two tables' ids cannot be mixed up.
#[macro_export]
macro_rules! id {
    ($name:ident) => {
        /// The id of a row of this table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, $crate::sea_orm::DeriveValueType)]
        pub struct $name(pub i64);

        impl ::std::convert::From<$name> for i64 {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = ::std::num::ParseIntError;

            fn from_str(text: &str) -> ::std::result::Result<Self, Self::Err> {
                text.trim().parse().map(Self)
            }
        }

        impl $crate::serde::Serialize for $name {
            fn serialize<S: $crate::serde::Serializer>(&self, to: S) -> ::std::result::Result<S::Ok, S::Error> {
                to.serialize_i64(self.0)
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::serde::Deserializer<'de>>(from: D) -> ::std::result::Result<Self, D::Error> {
                <i64 as $crate::serde::Deserialize>::deserialize(from).map(Self)
            }
        }
    };
}

/// Declares a public [`Rule`](crate::declare::Rule) whose sentence is also its documentation:
/// `rule!(NAME_KEY = "teams_name_key", "a name belongs to one team of a tenant");`.
#[macro_export]
macro_rules! rule {
    ($constant:ident = $name:literal, $sentence:literal $(,)?) => {
        #[doc = concat!("`", $name, "`: ", $sentence, ".")]
        pub const $constant: $crate::declare::Rule = $crate::declare::Rule::new($name, $sentence);
    };
}

/// Implements `ActiveModelBehavior` so that `insert`, `update` and `save` leave out what
/// PostgreSQL computes: generated columns, and the identity of a row that is inserted as a copy.
///
/// `Entity::insert` and `insert_many` run no hook, so leave those columns `NotSet` there.
#[macro_export]
macro_rules! active_model_behavior {
    () => {
        #[$crate::sea_orm::prelude::async_trait::async_trait]
        impl $crate::sea_orm::ActiveModelBehavior for ActiveModel {
            async fn before_save<C: $crate::sea_orm::ConnectionTrait>(
                mut self,
                _db: &C,
                insert: bool,
            ) -> ::std::result::Result<Self, $crate::sea_orm::DbErr> {
                use $crate::sea_orm::{ActiveModelTrait, Iterable, PrimaryKeyToColumn, PrimaryKeyTrait};

                static GENERATED: ::std::sync::LazyLock<::std::vec::Vec<Column>> =
                    ::std::sync::LazyLock::new(<Entity as $crate::declare::Table>::generated_columns);
                for column in GENERATED.iter() {
                    self.not_set(*column);
                }
                if insert && PrimaryKey::auto_increment() {
                    for key in PrimaryKey::iter().map(PrimaryKeyToColumn::into_column) {
                        if self.get(key).is_unchanged() {
                            self.not_set(key);
                        }
                    }
                }
                Ok(self)
            }
        }
    };
}

/// Implements `Related` both ways for `belongs_to` relations:
/// `related!(tenant, Team => teams)`, where `tenant` stands for the key to `tenants`.
#[macro_export]
macro_rules! related {
    (tenant $(, $relation:ident => $parent:ident)* $(,)?) => {
        $crate::related!(@both $crate::tenancy::tenants::Entity, <Entity as $crate::sea_orm::EntityTrait>::belongs_to(
            $crate::tenancy::tenants::Entity
        )
        .from(Column::TenantId)
        .to($crate::tenancy::tenants::Column::Id)
        .into());
        $crate::related!($($relation => $parent),*);
    };
    ($($relation:ident => $parent:ident),* $(,)?) => {
        $($crate::related!(@both $parent::Entity, $crate::sea_orm::RelationTrait::def(&Relation::$relation));)*
    };
    (@both $parent:ty, $definition:expr) => {
        impl $crate::sea_orm::Related<$parent> for Entity {
            fn to() -> $crate::sea_orm::RelationDef {
                $definition
            }
        }

        impl $crate::sea_orm::Related<Entity> for $parent {
            fn to() -> $crate::sea_orm::RelationDef {
                let mut children = <Entity as $crate::sea_orm::Related<$parent>>::to().rev();
                children.rel_type = $crate::sea_orm::RelationType::HasMany;
                children
            }
        }
    };
}

/// Implements `Debug` for `Model` with the primary key alone, so that logging a row leaks nothing.
#[macro_export]
macro_rules! redacted_debug {
    () => {
        impl ::std::fmt::Debug for Model {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                use $crate::sea_orm::{EntityName, IdenStatic, Iterable, ModelTrait, PrimaryKeyToColumn};

                let mut row = f.debug_struct(Entity.table_name());
                for key in PrimaryKey::iter().map(PrimaryKeyToColumn::into_column) {
                    row.field(key.as_str(), &format_args!("{}", self.get(key)));
                }
                row.finish_non_exhaustive()
            }
        }
    };
}
