//! What the entities ask for that the steps so far do not give.

use std::collections::{BTreeSet, HashSet};

use lastro_entity::declare::{Enforcement, Rule, Schema, TableDef};

use super::cautions::caution;
use super::rules;
use crate::catalog::shape::Column;
use crate::catalog::{Catalog, Change, Key, Kind, Object};
use crate::connection::quoted;

/// The makings of one step.
#[derive(Debug, Default)]
pub(super) struct Owed {
    /// The paragraphs of its `up.sql`.
    pub statements: Vec<String>,
    /// Routine sidecar rules that are there, but no longer as the entities draft them.
    pub redrafted: HashSet<Rule>,
    /// What its statements cost on a table that holds rows.
    pub cautions: Vec<String>,
    /// Changes that could lose data, each with what to do.
    pub refusals: Vec<String>,
}

impl Owed {
    /// Creates these tables, and changes nothing else.
    pub fn creating(tables: &[&TableDef]) -> Self {
        Self::default().around(tables)
    }

    /// Takes `current` to `wanted`, which is what the entities give when built afresh. What hand-written steps made,
    /// and no entity speaks of, stays.
    pub fn between(schema: &Schema, current: &Catalog, wanted: &Catalog, hand_made: &BTreeSet<Key>) -> Self {
        let mut owed = Self::default();
        let mut changes = Vec::new();
        for mut change in current.diff(wanted) {
            let Change { key, from, to } = change;
            let table = Key::table(&key.parent);
            let unwanted_by_hand = to.is_none() && hand_made.contains(key);
            if key.kind == Kind::Table && to.is_none() && !unwanted_by_hand {
                owed.refuse(&format!("{key} has no entity any more"), &current.plan(&[change]));
            }
            if !current.contains(&table) || !wanted.contains(&table) {
                continue;
            }
            let declared = schema.rules().find(|(table, declared)| rules::is_part_of(key, table, declared));
            match (key.kind, declared.map(|(_, declared)| (declared.rule, &declared.enforcement))) {
                (Kind::Table | Kind::Inheritance | Kind::RewriteRule, _) => continue,
                (Kind::Column, _) => {
                    if let Some(loss) = from.and_then(|from| loss(from, to)) {
                        owed.refuse(&format!("{key} {loss}"), &current.plan(&[change]));
                    }
                }
                (_, Some((rule, Enforcement::Sidecar { draft: Some(_), .. }))) => {
                    // The step takes the old one away, and its line in the sidecar makes the new.
                    owed.redrafted.insert(rule);
                    change.to = None;
                }
                (_, Some((_, Enforcement::Sidecar { .. }))) => continue,
                (_, None) if unwanted_by_hand => continue,
                (_, None) if from.is_some_and(|from| rules::is_declared(schema, current, key, from)) => {
                    continue;
                }
                _ => {}
            }
            if change.from != change.to {
                changes.push(change);
            }
        }
        for statement in current.plan(&changes) {
            let cost = caution(&statement);
            owed.statements.push(cost.iter().map(|cost| format!("-- {cost}.\n")).chain([statement]).collect());
            owed.cautions.extend(cost);
        }
        let new: Vec<_> = schema.tables().filter(|table| current.table_named(&table.name).is_none()).collect();
        owed.around(&new)
    }

    pub fn is_empty(&self) -> bool {
        self.statements.is_empty() && self.redrafted.is_empty()
    }

    /// Why no step was written.
    pub fn findings(self) -> Vec<String> {
        if !self.refusals.is_empty() {
            return self.refusals;
        }
        let openings = self.statements.iter().filter_map(|sql| sql.lines().find(|line| !line.starts_with("--")));
        let mut rules: Vec<_> =
            self.redrafted.iter().map(|rule| format!("the sidecar line of {}", rule.name())).collect();
        rules.sort();
        let owed: Vec<_> = openings.map(shortened).chain(rules).collect();
        vec![format!("a step is owed: run `generate NAME`. It would hold:\n    {}", owed.join("\n    "))]
    }

    /// New tables come first, since a changed one may point at them, and their keys last, for the converse.
    fn around(mut self, tables: &[&TableDef]) -> Self {
        let schemas: BTreeSet<_> = tables.iter().map(|table| table.name.schema.as_str()).collect();
        let schemas = schemas.into_iter().filter(|schema| !matches!(*schema, "public" | "lastro"));
        let keys = tables.iter().flat_map(|table| table.foreign_key_statements());
        self.statements = schemas
            .map(|schema| format!("CREATE SCHEMA IF NOT EXISTS {};", quoted(schema)))
            .chain(tables.iter().map(|table| table.create_statements().join("\n")))
            .chain(self.statements)
            .chain(keys)
            .collect();
        self
    }

    fn refuse(&mut self, change: &str, statements: &[String]) {
        self.refusals.push(format!(
            "{change}, and `generate` writes nothing that could lose data. If it is meant, write a step of your \
             own:\n    {}",
            statements.join("\n    ")
        ));
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(110) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.into(),
    }
}

/// How a change to a column could lose what it holds.
fn loss(from: &Object, to: Option<&Object>) -> Option<String> {
    let old = Column::of(from);
    match to.map(Column::of) {
        None => Some("is not in its entity".into()),
        Some(new) if new.data_type != old.data_type => {
            Some(format!("would change from {} to {}", old.data_type, new.data_type))
        }
        Some(new) if new.is_generated() && !old.is_generated() => Some("would be replaced by a generated one".into()),
        Some(_) => None,
    }
}
