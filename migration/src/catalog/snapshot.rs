//! A catalogue as text: a paragraph for each table and function, and in it a line for each object.

use std::fmt;
use std::str::FromStr;

use super::{Catalog, Key, Kind, Object, State, text};
use crate::{Error, History};

const HEADER: &str = "# What a migrated database holds. `generate` writes this file and `verify` reads it.";
const INDENT: &str = "  ";
const CONTINUATION: &str = "    |";

/// A snapshot with a line that `generate` cannot have written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the snapshot cannot be read; run `generate` to write the file again")]
pub struct SnapshotError {
    /// The number of that line, from 1.
    pub line: usize,
}

impl Catalog {
    /// What a database holds once this history, and the one that it stands on, are applied.
    pub fn expected_by(history: &History) -> crate::Result<Self> {
        let mut expected = Self::default();
        for layer in history.layers() {
            expected.objects.append(&mut Self::snapshot_of(layer)?.objects);
        }
        Ok(expected)
    }

    /// What this history alone makes.
    pub fn snapshot_of(history: &History) -> crate::Result<Self> {
        let invalid =
            |problem: &dyn fmt::Display| Error::InvalidHistory(format!("history {}: {problem}", history.name()));
        if history.snapshot().trim().is_empty() && !history.steps()?.is_empty() {
            return Err(invalid(&"it has steps but no snapshot; run `generate`"));
        }
        history.snapshot().parse().map_err(|error| invalid(&error))
    }
}

impl fmt::Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        let mut parent = "";
        let of_tables = self.iter().filter(|(key, _)| key.kind != Kind::Function);
        for (key, object) in of_tables.chain(self.of_kind(Kind::Function)) {
            if key.parent != parent {
                parent = &key.parent;
                writeln!(f, "\n{parent}")?;
            }
            write!(f, "{INDENT}{}", key.kind.word())?;
            if !key.name.is_empty() {
                write!(f, " {}", key.name)?;
            }
            if let Some(state) = object.state {
                write!(f, " ({})", state.word())?;
            }
            let mut lines = object.definition.split('\n');
            writeln!(f, ": {}", lines.next().unwrap_or_default())?;
            for line in lines {
                writeln!(f, "{CONTINUATION}{}{line}", if line.is_empty() { "" } else { " " })?;
            }
        }
        Ok(())
    }
}

impl FromStr for Catalog {
    type Err = SnapshotError;

    fn from_str(snapshot: &str) -> Result<Self, SnapshotError> {
        let mut objects: Vec<(Key, Object)> = Vec::new();
        let mut parent = None;
        for (index, line) in snapshot.trim_start_matches('\u{FEFF}').lines().enumerate() {
            let unreadable = SnapshotError { line: index + 1 };
            if let Some(more) = line.strip_prefix(CONTINUATION) {
                let (_, object) = objects.last_mut().ok_or(unreadable)?;
                object.definition.push('\n');
                object.definition.push_str(more.strip_prefix(' ').unwrap_or(more));
            } else if line.trim().is_empty() || line.starts_with('#') {
                continue;
            } else if let Some(line) = line.strip_prefix(INDENT) {
                objects.push(parent.and_then(|parent| entry(parent, line)).ok_or(unreadable)?);
            } else if text::split_once(line, ".").is_some_and(|(schema, _)| text::tokens(schema).count() == 1) {
                parent = Some(line.trim_end());
            } else {
                return Err(unreadable);
            }
        }
        Ok(objects.into_iter().collect())
    }
}

fn entry(parent: &str, line: &str) -> Option<(Key, Object)> {
    let (head, definition) = text::split_once(line, ": ")?;
    let (head, state) = match text::group(head) {
        Some((head, state, _)) => (head, Some(State::from_word(state)?)),
        None => (head, None),
    };
    let (kind, name) = Kind::ALL.iter().find_map(|kind| Some((*kind, head.strip_prefix(kind.word())?.trim())))?;
    Some((Key::new(parent, kind, name), Object { definition: definition.to_owned(), state }))
}
