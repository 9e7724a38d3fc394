//! Puts the statements for a set of changes in an order that PostgreSQL accepts.

use std::collections::{BTreeMap, BTreeSet};

use super::shape::{Column, ForeignKey, Indexed};
use super::{Catalog, Change, Key, Kind, Object, statements, text};

type Objects<'a> = BTreeMap<(Kind, &'a Key), &'a Object>;

impl Catalog {
    /// The SQL that makes these changes to a database that holds this catalogue, a statement to an item.
    ///
    /// What stands on an object that has to be made anew is dropped first and put back after. Nothing cascades, so
    /// an object outside the catalogue stops the statement instead of being lost.
    pub fn plan(&self, changes: &[Change<'_>]) -> Vec<String> {
        let (mut drops, mut creates) = (Objects::new(), Objects::new());
        let mut steps: Vec<((Kind, bool), String)> = Vec::new();
        let mut unsettled = Vec::new();
        for &Change { key, from, to } in changes {
            if let Some((from, to)) = from.zip(to)
                && let Some(altered) = statements::alter(key, from, to)
            {
                steps.extend(altered.into_iter().map(|sql| ((key.kind, false), sql)));
                if key.kind == Kind::Column && Column::of(from).data_type != Column::of(to).data_type {
                    unsettled.push((key, from));
                }
            } else {
                drops.extend(from.map(|object| ((key.kind, key), object)));
                creates.extend(to.map(|object| ((key.kind, key), object)));
                unsettled.extend(from.zip(to).map(|(from, _)| (key, from)));
                unsettled.extend(from.filter(|_| to.is_none() && key.kind != Kind::Column).map(|from| (key, from)));
            }
        }
        while let Some((key, object)) = unsettled.pop() {
            for (key, object) in self.standing_on(key, object) {
                if drops.insert((key.kind, key), object).is_none() {
                    let wanted = changes.iter().find(|change| change.key == key).and_then(|change| change.to);
                    creates.insert((key.kind, key), wanted.unwrap_or(object));
                    unsettled.push((key, object));
                }
            }
        }
        steps.extend(creations(&creates));
        steps.sort_by_key(|(order, _)| *order);
        let steps = steps.into_iter().map(|(_, sql)| sql);
        let (first, last) = removals(&drops);
        first.into_iter().chain(steps).chain(last).map(|sql| sql + ";").collect()
    }

    /// The objects that cannot stay while this one is dropped or retyped.
    fn standing_on<'a>(&'a self, key: &'a Key, object: &Object) -> Vec<(&'a Key, &'a Object)> {
        let pointing_at = |accept: &dyn Fn(&[&str]) -> bool| {
            let points = |(other, object): &(&Key, &Object)| {
                ForeignKey::of(other.kind, object)
                    .is_some_and(|fk| fk.target == key.parent && accept(&fk.target_columns))
            };
            self.iter().filter(|(_, object)| object.definition.contains(&key.parent)).filter(points).collect::<Vec<_>>()
        };
        if let Some(indexed) = Indexed::of(key.kind, object).filter(|it| it.unique && it.predicate.is_none()) {
            return pointing_at(&|columns| indexed.is_on(columns));
        }
        if key.kind != Kind::Column {
            return Vec::new();
        }
        let uses_column = |(other, object): &(&Key, &Object)| match other.kind {
            Kind::Table | Kind::Storage | Kind::RowSecurity => false,
            Kind::Column if *other == key || !Column::of(object).is_generated() => false,
            _ => text::mentions(&object.definition, &key.name),
        };
        // A policy may read the column from another table.
        let policies = self.of_kind(Kind::Policy).filter(|(_, policy)| policy.definition.contains(&key.parent));
        self.on(&key.parent).chain(policies).filter(uses_column).collect()
    }
}

/// Generated columns come after the others, which they read.
fn creations(creates: &Objects<'_>) -> Vec<((Kind, bool), String)> {
    let is_new = |table: &str| creates.contains_key(&(Kind::Table, &Key::table(table)));
    let mut steps = Vec::new();
    for (&(kind, key), object) in creates {
        if kind == Kind::Table {
            let columns =
                creates.iter().filter(|((kind, column), _)| *kind == Kind::Column && column.parent == key.parent);
            let columns: Vec<_> = columns.map(|((_, key), object)| (*key, *object)).collect();
            steps.push(((kind, false), statements::create_table(key, object, &columns)));
        } else if kind != Kind::Column || !is_new(&key.parent) {
            let late = kind == Kind::Column && Column::of(object).is_generated();
            steps.extend(statements::create(key, object).into_iter().map(|sql| ((kind, late), sql)));
        }
    }
    steps
}

/// What is dropped before all else, and the functions that are dropped once nothing calls them. Tables go in one
/// statement, and so do functions, since those of each kind may depend on each other.
fn removals(drops: &Objects<'_>) -> (Vec<String>, Option<String>) {
    let of_kind = |wanted: Kind| drops.iter().filter(move |((kind, _), _)| *kind == wanted);
    let tables: BTreeSet<&str> = of_kind(Kind::Table).map(|((_, key), _)| key.parent.as_str()).collect();
    // What is on a dropped table goes with it, unless it holds on to a key or column that must go first.
    let shrinking = drops
        .keys()
        .filter(|(kind, key)| (Kind::Column..=Kind::Index).contains(kind) && !tables.contains(key.parent.as_str()));
    let shrinking: BTreeSet<_> = shrinking.map(|(_, key)| key.parent.as_str()).collect();
    let holds_on = |kind: Kind, object: &Object| {
        matches!(kind, Kind::ForeignKey | Kind::Policy)
            && shrinking.iter().any(|table| object.definition.contains(table))
    };
    let mut attached: Vec<_> = drops
        .iter()
        .rev()
        .filter(|((kind, key), object)| {
            *kind != Kind::Function && (!tables.contains(key.parent.as_str()) || holds_on(*kind, object))
        })
        .collect();
    attached.sort_by_key(|((kind, _), object)| match kind {
        Kind::Column => 2 - u8::from(Column::of(object).is_generated()),
        _ => 0,
    });
    // PostgreSQL tracks what a function's signature and a standard body name, but not a body in quotes.
    let (bound, free): (Vec<_>, Vec<_>) = of_kind(Kind::Function).partition(|(_, function)| {
        let tracked = text::split(&function.definition, "\nAS $")[0];
        tables.iter().any(|table| tracked.split(|c: char| " \n(),[".contains(c)).any(|word| word == *table))
    });
    let signatures =
        |functions: Vec<(&(Kind, &Key), _)>| functions.iter().map(|((_, key), _)| key.parent.clone()).collect();
    let together = |what: &str, names: Vec<String>| match names.as_slice() {
        [] => None,
        [name] => Some(format!("DROP {what} {name}")),
        _ => Some(format!("DROP {what}\n    {}", names.join(",\n    "))),
    };
    let first = attached
        .into_iter()
        .map(|((_, key), object)| statements::drop(key, object))
        .chain(together("ROUTINE", signatures(bound)))
        .chain(together("TABLE", tables.iter().map(|table| (*table).to_owned()).collect()))
        .collect();
    (first, together("ROUTINE", signatures(free)))
}
