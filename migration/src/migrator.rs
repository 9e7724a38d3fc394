//! A history as SeaORM's `MigratorTrait`, for code that expects one.

use std::marker::PhantomData;

use sea_orm::{ConnectionTrait, DbErr};
use sea_orm_migration::async_trait::async_trait;
use sea_orm_migration::{
    IntoSchemaManagerConnection, Migration, MigrationName, MigrationTrait, MigratorTrait, SchemaManager,
    seaql_migrations,
};

use crate::{Consent, History};

/// Names a [`History`] by a type, since `MigratorTrait` has no `self`.
pub trait HistorySource: Send + 'static {
    /// The history.
    fn history() -> History;
}

/// Lastro's own history, as a type.
#[derive(Debug)]
pub struct Backbone;

impl HistorySource for Backbone {
    fn history() -> History {
        History::lastro()
    }
}

/// Lastro's history as a stock SeaORM migrator: `Migrator::up(&db, None).await`.
pub type Migrator = MigratorOf<Backbone>;

/// Any history as a stock SeaORM migrator. Every method goes through Lastro's runner, and the
/// destructive ones read `LASTRO_DESTROY`.
#[derive(Debug)]
pub struct MigratorOf<H>(PhantomData<H>);

#[async_trait]
impl<H: HistorySource> MigratorTrait for MigratorOf<H> {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        let history = H::history();
        let mut migrations: Vec<Box<dyn MigrationTrait>> = Vec::new();
        for layer in history.layers() {
            // Malformed files are reported by every method that can fail.
            for step in layer.steps().unwrap_or_default() {
                migrations.push(Box::new(Listed(full_name(layer.name(), step.name()))));
            }
        }
        migrations
    }

    async fn get_migration_models<C: ConnectionTrait>(db: &C) -> Result<Vec<seaql_migrations::Model>, DbErr> {
        let steps = H::history().status(db).await?.steps.into_iter();
        let applied = steps.filter(|step| step.state != crate::State::Newer).filter_map(|step| {
            let applied_at = sea_orm::prelude::DateTimeWithTimeZone::parse_from_rfc3339(&step.applied_at?).ok()?;
            Some(seaql_migrations::Model {
                version: full_name(&step.history, &step.step),
                applied_at: applied_at.timestamp(),
            })
        });
        Ok(applied.collect())
    }

    async fn get_migration_with_status_read_only<C: ConnectionTrait>(db: &C) -> Result<Vec<Migration>, DbErr> {
        Self::get_migration_with_status(db).await
    }

    /// Does nothing: `up` makes the history table, under its lock.
    async fn install<C: ConnectionTrait>(_: &C) -> Result<(), DbErr> {
        Ok(())
    }

    async fn uninstall<'c, C: IntoSchemaManagerConnection<'c>>(_: C) -> Result<(), DbErr> {
        Err(DbErr::Migration("lastro.migrations serves every history, so it stays; use `reset`".into()))
    }

    async fn up<'c, C: IntoSchemaManagerConnection<'c>>(db: C, steps: Option<u32>) -> Result<(), DbErr> {
        H::history().up_by(db, steps).await?;
        Ok(())
    }

    async fn down<'c, C: IntoSchemaManagerConnection<'c>>(db: C, steps: Option<u32>) -> Result<(), DbErr> {
        H::history().down(db, steps.unwrap_or(u32::MAX), &Consent::from_env()).await?;
        Ok(())
    }

    async fn reset<'c, C: IntoSchemaManagerConnection<'c>>(db: C) -> Result<(), DbErr> {
        Self::down(db, None).await
    }

    async fn refresh<'c, C: IntoSchemaManagerConnection<'c>>(db: C) -> Result<(), DbErr> {
        H::history().refresh(db, &Consent::from_env()).await?;
        Ok(())
    }

    async fn fresh<'c, C: IntoSchemaManagerConnection<'c>>(db: C) -> Result<(), DbErr> {
        H::history().fresh(db, &Consent::from_env()).await?;
        Ok(())
    }
}

fn full_name(history: &str, step: &str) -> String {
    format!("{history}/{step}")
}

/// A step as the stock listing methods show it.
struct Listed(String);

impl MigrationName for Listed {
    fn name(&self) -> &str {
        &self.0
    }
}

#[async_trait]
impl MigrationTrait for Listed {
    async fn up(&self, _: &SchemaManager) -> Result<(), DbErr> {
        Err(DbErr::Migration(format!(
            "step {} needs Lastro's lock and checksum; call `up` on its own migrator, not on \
             another that lists it",
            self.0
        )))
    }
}
