//! Judges each difference between the snapshot and a database.

use std::collections::BTreeSet;

use super::{Finding, Problem};
use crate::catalog::shape::{Column, ForeignKey, Indexed};
use crate::catalog::{Catalog, Change, Key, Kind, Object, text};

/// A catalogue cannot tell a rename from a loss, and the wrong repair would leave the data behind.
const COMES_BACK_EMPTY: &str =
    "-- This makes it anew, without its data. If it was only renamed, rename it back and verify again.";

pub(super) fn findings(expected: &Catalog, actual: &Catalog) -> Vec<Finding> {
    let mut changes = actual.diff(expected);
    changes.retain(|change| change.key.kind != Kind::Storage);
    let mut findings = renamed(&mut changes);
    // What should not be there goes first, since it may hold the place of something that should.
    changes.sort_by_cached_key(|change| {
        let generated = change.key.kind == Kind::Column && change.to.is_some_and(|to| Column::of(to).is_generated());
        // A table can be made LOGGED only after those that it points at.
        let rank = match change.key.kind {
            Kind::Table if change.from.is_some() => ancestors(actual, &change.key.parent),
            _ => usize::from(generated),
        };
        (change.to.is_some(), change.key.kind, rank)
    });
    for &change in &changes {
        let Change { key, from, to } = change;
        let comes_with_table = key.kind == Kind::Column && !actual.contains(&Key::table(&key.parent));
        let (problem, mut repair) = match (from, to) {
            (None, _) if comes_with_table => continue,
            (None, _) if key.kind == Kind::Table => {
                let bare = |other: &&Change<'_>| other.key.parent == key.parent && other.key.kind <= Kind::Column;
                let mut repair = actual.plan(&changes.iter().filter(bare).copied().collect::<Vec<_>>());
                repair.push("-- Run `roles` afterwards, for its grants.".into());
                (Problem::Missing, repair)
            }
            (None, _) => (Problem::Missing, actual.plan(&[change])),
            (Some(extra), None) if !is_harmful(expected, key, extra) => continue,
            (Some(_), None) if key.kind == Kind::Column => {
                // Whatever it holds is someone's, so the repair only lets our inserts through.
                (
                    Problem::Unexpected,
                    vec![format!("ALTER TABLE {} ALTER COLUMN {} DROP NOT NULL;", key.parent, key.name)],
                )
            }
            (Some(_), None) => (Problem::Unexpected, actual.plan(&[change])),
            (Some(from), Some(to)) if from.definition == to.definition => (Problem::Weakened, actual.plan(&[change])),
            (Some(_), Some(_)) => (Problem::Changed, actual.plan(&[change])),
        };
        if from.is_none() && matches!(key.kind, Kind::Table | Kind::Column) {
            repair.insert(0, COMES_BACK_EMPTY.into());
        }
        let shown = |object: Option<&Object>| object.map_or("nothing".into(), Object::to_string);
        findings.push(Finding::new(problem, key, shown(to), shown(from), repair.join("\n")));
    }
    findings
}

/// How many tables this one reaches through foreign keys, itself among them.
fn ancestors(catalog: &Catalog, table: &str) -> usize {
    let (mut reached, mut next) = (BTreeSet::new(), vec![table]);
    while let Some(table) = next.pop() {
        if reached.insert(table) {
            next.extend(catalog.on(table).filter_map(|(key, object)| Some(ForeignKey::of(key.kind, object)?.target)));
        }
    }
    reached.len()
}

/// Takes out the constraints that have only changed their names. Foreign keys may stand on those, so they are renamed
/// back and not made anew.
fn renamed(changes: &mut Vec<Change<'_>>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let missing: Vec<_> =
        changes.iter().filter(|it| it.from.is_none() && it.key.kind.is_constraint()).copied().collect();
    for Change { key, to, .. } in missing {
        let twin = changes.iter().find(|it| it.to.is_none() && it.from == to && it.key.parent == key.parent);
        if let Some(other) = twin.map(|twin| twin.key) {
            let repair = format!("ALTER TABLE {} RENAME CONSTRAINT {} TO {};", key.parent, other.name, key.name);
            findings.push(Finding::new(Problem::Changed, key, "this name", format!("the name {}", other.name), repair));
            changes.retain(|change| change.key != key && change.key != other);
        }
    }
    findings
}

/// Whether an addition can refuse, alter or expose the rows of our tables.
fn is_harmful(expected: &Catalog, key: &Key, object: &Object) -> bool {
    match key.kind {
        // An overload can take calls that were meant for ours.
        Kind::Function => {
            let name = text::split(&key.parent, "(")[0];
            key.schema() == "lastro"
                && expected.of_kind(Kind::Function).any(|(ours, _)| text::split(&ours.parent, "(")[0] == name)
        }
        _ if !expected.contains(&Key::table(&key.parent)) => false,
        Kind::Column => Column::of(object).is_required(),
        Kind::Index => Indexed::of(key.kind, object).is_some_and(|index| index.unique),
        _ => true,
    }
}
