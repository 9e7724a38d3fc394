//! The one model of a schema, and the one diff, on which `generate`, `verify`, `lint`, `census` and `docs` stand.
//!
//! A [`Catalog`] is a sorted set of objects, each with the definition that PostgreSQL prints for it. It is read from a
//! database, prints as the snapshot, and parses back from that text.

mod canonical;
mod diff;
pub(crate) mod keywords;
mod object;
mod plan;
mod read;
pub(crate) mod shape;
mod snapshot;
pub(crate) mod statements;
pub(crate) mod text;

use std::collections::BTreeMap;

use lastro_entity::declare::TableName;

use crate::connection::quoted;

pub use diff::Change;
pub use object::{Key, Kind, Object, State};
pub use read::Scope;
pub(crate) use read::begin_reading;
pub use snapshot::SnapshotError;

/// The tables and functions of a database, with all that is attached to them.
///
/// The same schema gives the same catalogue on every supported PostgreSQL version, after a dump and restore, and
/// whichever role reads it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalog {
    objects: BTreeMap<Key, Object>,
}

impl Catalog {
    /// Every object, by table or function, then by kind, then by name.
    pub fn iter(&self) -> impl Iterator<Item = (&Key, &Object)> {
        self.objects.iter()
    }

    /// The object with this key.
    pub fn get(&self, key: &Key) -> Option<&Object> {
        self.objects.get(key)
    }

    /// Whether there is an object with this key.
    pub fn contains(&self, key: &Key) -> bool {
        self.objects.contains_key(key)
    }

    /// Every object of one kind.
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (&Key, &Object)> {
        self.iter().filter(move |(key, _)| key.kind == kind)
    }

    /// The qualified name of every table.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.of_kind(Kind::Table).map(|(key, _)| key.parent.as_str())
    }

    /// The tables or the functions as `schema.name` without quotes, which a query can match on any server.
    pub(crate) fn bare_names(&self, kind: Kind) -> Vec<String> {
        self.of_kind(kind).map(|(key, _)| text::unquote(text::split(&key.parent, "(")[0])).collect()
    }

    /// A table and all that is attached to it.
    pub fn on<'a>(&'a self, table: &'a str) -> impl Iterator<Item = (&'a Key, &'a Object)> {
        self.objects.range(Key::new(table, Kind::Function, "")..).take_while(move |(key, _)| key.parent == table)
    }

    /// The objects that `keep` accepts.
    pub fn filter(&self, mut keep: impl FnMut(&Key, &Object) -> bool) -> Self {
        self.iter()
            .filter(|(key, object)| keep(key, object))
            .map(|(key, object)| (key.clone(), object.clone()))
            .collect()
    }

    /// How this catalogue spells a declared table's name, if it holds that table.
    pub fn table_named(&self, TableName { schema, table }: &TableName) -> Option<&str> {
        let spellings = |name: &str| [name.to_owned(), quoted(name)];
        let mut names =
            spellings(schema).into_iter().flat_map(|schema| spellings(table).map(|table| format!("{schema}.{table}")));
        names.find_map(|name| Some(self.objects.get_key_value(&Key::table(&name))?.0.parent.as_str()))
    }

    /// The function that a trigger runs.
    pub fn function_of(&self, trigger: &Object) -> Option<&Object> {
        let (function, _) = shape::trigger_call(&trigger.definition)?;
        self.get(&Key::new(format!("{function}()"), Kind::Function, ""))
    }
}

impl FromIterator<(Key, Object)> for Catalog {
    fn from_iter<I: IntoIterator<Item = (Key, Object)>>(objects: I) -> Self {
        Self { objects: objects.into_iter().collect() }
    }
}

impl Extend<(Key, Object)> for Catalog {
    fn extend<I: IntoIterator<Item = (Key, Object)>>(&mut self, objects: I) {
        self.objects.extend(objects);
    }
}

impl IntoIterator for Catalog {
    type Item = (Key, Object);
    type IntoIter = std::collections::btree_map::IntoIter<Key, Object>;

    fn into_iter(self) -> Self::IntoIter {
        self.objects.into_iter()
    }
}
