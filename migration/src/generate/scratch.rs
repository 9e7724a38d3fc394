//! A scratch database in which steps are tried, so that PostgreSQL itself says what they amount to.

use std::collections::BTreeSet;

use lastro_entity::declare::{Declared, Enforcement, Schema, SidecarFile, TableDef};
use sea_orm::{ConnectionTrait, DatabaseConnection, DatabaseTransaction, TransactionTrait};

use super::cautions::caution;
use super::owed::Owed;
use super::project::Files;
use super::{drafts, rules};
use crate::catalog::{Catalog, Key, Scope};
use crate::{Error, History, Result, Script, Step};

/// The first line of a file that `generate` wrote, and so may write again.
const GENERATED: &str = "-- Written by `generate` from the entities.";

pub(super) fn is_generated(step: &Step) -> bool {
    step.up().sql().lines().any(|line| line == GENERATED)
}

pub(super) struct Scratch<'a> {
    db: &'a DatabaseConnection,
    schema: &'a Schema,
    /// What the history stands on.
    base: Catalog,
    /// What the database held before its last step.
    previous: Catalog,
    current: Catalog,
    hand_made: BTreeSet<Key>,
}

impl<'a> Scratch<'a> {
    /// Applies what the history stands on, and then these first steps of it.
    pub async fn with(
        db: &'a DatabaseConnection,
        schema: &'a Schema,
        history: &History,
        steps: &[Step],
    ) -> Result<Self> {
        history.up_by(db, Some(0)).await?;
        let base = read(db).await?;
        let mut scratch =
            Self { db, schema, previous: base.clone(), current: base.clone(), base, hand_made: BTreeSet::new() };
        for (place, step) in steps.iter().enumerate() {
            history.up_by(db, Some(1)).await?;
            // Only what a hand-written step does, and what the last one does, needs telling apart.
            let matters =
                |place: usize| steps.get(place).is_some_and(|step| !is_generated(step) || place + 1 == steps.len());
            if matters(place) || matters(place + 1) {
                scratch.advance().await?;
            }
            if !is_generated(step) {
                let made = scratch.current.iter().filter(|(key, _)| !scratch.previous.contains(key));
                scratch.hand_made.extend(made.map(|(key, _)| key.clone()));
            }
        }
        Ok(scratch)
    }

    async fn advance(&mut self) -> Result<()> {
        self.previous = std::mem::replace(&mut self.current, read(self.db).await?);
        Ok(())
    }

    /// What this history's steps have made so far.
    pub fn own(&self) -> Catalog {
        self.current.filter(|key, object| self.base.get(key) != Some(object))
    }

    /// Builds the entities afresh, in a transaction that is rolled back, and compares.
    pub async fn owed(&self) -> Result<Owed> {
        let trial = self.db.begin().await?;
        let own = self.own();
        let tables: Vec<_> = self.schema.tables().collect();
        for table in tables.iter().filter_map(|table| own.table_named(&table.name)) {
            trial.execute_unprepared(&format!("DROP TABLE {table} CASCADE")).await?;
        }
        let mut statements = Owed::creating(&tables).statements;
        statements.extend(self.schema.rules().filter_map(|(_, declared)| Some(draft(declared)?.1.to_owned())));
        for statement in statements {
            trial.execute_unprepared(&statement).await.map_err(|error| refused(&statement, &error))?;
        }
        let entities = read(&trial).await?;
        trial.rollback().await?;
        let declared: BTreeSet<_> = tables.iter().filter_map(|table| entities.table_named(&table.name)).collect();
        let wanted = entities.filter(|key, _| declared.contains(key.parent.as_str()));
        Ok(Owed::between(self.schema, &own, &wanted, &self.hand_made))
    }

    /// Runs a new step and puts its files among `files`, where hand-written SQL may already wait for it. Returns what
    /// it costs on tables that hold rows.
    pub async fn add_step(&mut self, name: &str, owed: Owed, files: &mut Files) -> Result<Vec<String>> {
        let Owed { statements, redrafted, mut cautions, .. } = owed;
        let step = self.db.begin().await?;
        for statement in &statements {
            step.execute_unprepared(statement).await.map_err(|error| refused(statement, &error))?;
        }
        files.insert(format!("steps/{name}/up.sql"), script(&statements));
        let mut now = read(&step).await?;
        for file in SidecarFile::ALL {
            let path = format!("sql/{name}/{}", file.file_name());
            let hand_written = drafts::hand_written(&files.remove(&path).unwrap_or_default());
            if !hand_written.is_empty() {
                run_file(&step, &path, &hand_written).await?;
                now = read(&step).await?;
            }
            let mut drafted = Vec::new();
            for (table, declared) in self.schema.rules() {
                let Some((_, sql)) = draft(declared).filter(|(place, _)| *place == file) else {
                    continue;
                };
                let lacking = redrafted.contains(&declared.rule) || !rules::is_enforced(&now, table, declared);
                if lacking && !waits(self.schema, &now, table, declared) {
                    step.execute_unprepared(sql).await.map_err(|error| refused(sql, &error))?;
                    cautions.extend(caution(sql).filter(|_| self.current.table_named(&table.name).is_some()));
                    drafted.push(format!("-- {}\n{sql}", declared.rule.sentence().replace('\n', " ")));
                }
            }
            files.extend(drafts::compose(&hand_written, &drafted).map(|text| (path, text)));
        }
        let functions = format!("steps/{name}/functions.sql");
        if let Some(sql) = files.get(&functions) {
            run_file(&step, &functions, sql).await?;
        }
        step.commit().await?;
        self.advance().await?;
        files.insert(format!("steps/{name}/down.sql"), self.way_down());
        Ok(cautions)
    }

    /// The `down.sql` of the last step.
    pub fn way_down(&self) -> String {
        script(&self.current.plan(&self.current.diff(&self.previous)))
    }

    /// Whether this script takes the last step back.
    pub async fn is_reverted_by(&self, down: &Script) -> Result<bool> {
        let trial = self.db.begin().await?;
        let reverted = trial.execute_unprepared(down.sql()).await.is_ok() && read(&trial).await? == self.previous;
        trial.rollback().await?;
        Ok(reverted)
    }
}

async fn read(db: &impl TransactionTrait<Transaction = DatabaseTransaction>) -> Result<Catalog> {
    Ok(Catalog::read(db, &Scope::all()).await?)
}

async fn run_file(db: &DatabaseTransaction, path: &str, sql: &str) -> Result<()> {
    crate::runner::run_script(db, &Script::new(path, sql).map_err(Error::InvalidHistory)?).await
}

fn draft(declared: &Declared) -> Option<(SidecarFile, &str)> {
    match &declared.enforcement {
        Enforcement::Sidecar { file, draft: Some(sql), .. } => Some((*file, sql)),
        _ => None,
    }
}

/// Whether the rule needs a table that a later domain's step creates.
fn waits(schema: &Schema, catalog: &Catalog, table: &TableDef, declared: &Declared) -> bool {
    let parent = declared.target.iter().map(|target| &target.table);
    parent
        .chain([&table.name])
        .any(|name| catalog.table_named(name).is_none() && schema.tables().any(|later| later.name == *name))
}

fn script(statements: &[String]) -> String {
    statements.iter().fold(format!("{GENERATED}\n"), |script, statement| format!("{script}\n{statement}\n"))
}

fn refused(statement: &str, error: &sea_orm::DbErr) -> Error {
    let opening = statement.lines().find(|line| !line.starts_with("--")).unwrap_or_default();
    Error::Step { place: format!("PostgreSQL refuses what the entities declare, in `{opening}`"), fault: error.into() }
}
