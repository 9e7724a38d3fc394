//! The difference between two catalogues.

use super::{Catalog, Key, Object};

/// One object that two catalogues disagree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change<'a> {
    /// Which object.
    pub key: &'a Key,
    /// What it is in the first, if it is there.
    pub from: Option<&'a Object>,
    /// What it is in the second, if it is there.
    pub to: Option<&'a Object>,
}

impl Catalog {
    /// What must change for this catalogue to become `target`, in the order of the objects' kinds.
    pub fn diff<'a>(&'a self, target: &'a Self) -> Vec<Change<'a>> {
        let present = self.iter().map(|(key, object)| Change { key, from: Some(object), to: target.get(key) });
        let wanted = target.iter().filter(|(key, _)| !self.contains(key));
        let mut changes: Vec<_> = present
            .filter(|change| change.from != change.to)
            .chain(wanted.map(|(key, object)| Change { key, from: None, to: Some(object) }))
            .collect();
        changes.sort_by_key(|change| (change.key.kind, change.key));
        changes
    }
}
