//! A rule's identity: its name and its sentence.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

/// One invariant of a table.
///
/// The name is what PostgreSQL reports; the sentence is the error message and the line in the
/// generated reference. A constant of this type works as a pattern in `match`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Rule {
    name: &'static str,
    sentence: &'static str,
}

impl Rule {
    /// The longest name, in bytes. It leaves room for a suffix within PostgreSQL's 63.
    pub const MAX_NAME: usize = 47;

    /// Names a rule `<table>_<rule>_key`, `_check`, `_fkey`, `_excl`, `_idx`, or `_rule` if the
    /// application enforces it.
    ///
    /// # Panics
    ///
    /// On a name that is too long or not in `a-z 0-9 _`. In a constant, that is a compile error:
    ///
    /// ```compile_fail,E0080
    /// # use lastro_entity::declare::Rule;
    /// const LONG: Rule = Rule::new("invoices_number_is_used_only_once_in_each_tenant_key", "...");
    /// ```
    pub const fn new(name: &'static str, sentence: &'static str) -> Self {
        assert!(name.len() <= Self::MAX_NAME, "a rule's name has at most 47 bytes: shorten it");
        assert!(is_plain(name), "a rule's name holds only a-z, 0-9 and _");
        assert!(!sentence.is_empty(), "a rule needs a sentence that states it");
        Self { name, sentence }
    }

    /// A rule that the vocabulary words. The schema checks its name.
    pub(super) fn routine(name: String, sentence: String) -> Self {
        Self { name: intern(name), sentence: intern(sentence) }
    }

    /// The name of the constraint, index or trigger.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// What holds, in one sentence.
    pub const fn sentence(self) -> &'static str {
        self.sentence
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.sentence, self.name)
    }
}

/// The mechanism behind a rule, in the order in which such objects are created.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    /// A column that must have a value. It is declared by the field's type, not by a [`Rule`].
    NotNull,
    /// The primary key.
    PrimaryKey,
    /// A UNIQUE constraint, or a partial unique index.
    Unique,
    /// A CHECK constraint.
    Check,
    /// A plain index, which refuses nothing.
    Index,
    /// A foreign key.
    ForeignKey,
    /// An EXCLUDE constraint.
    Exclusion,
    /// A trigger.
    Trigger,
    /// The table's row policy, which is always called `lastro_tenant` in the catalogue.
    Policy,
    /// A rule that needs the request's context.
    Application,
}

impl RuleKind {
    /// How the name of a rule of this kind ends.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::PrimaryKey => "_pkey",
            Self::Unique => "_key",
            Self::NotNull | Self::Check | Self::Trigger => "_check",
            Self::Index => "_idx",
            Self::ForeignKey => "_fkey",
            Self::Exclusion => "_excl",
            Self::Policy => "_policy",
            Self::Application => "_rule",
        }
    }
}

pub(super) const fn is_plain(name: &str) -> bool {
    let mut rest = name.as_bytes();
    while let [b'a'..=b'z' | b'0'..=b'9' | b'_', tail @ ..] = rest {
        rest = tail;
    }
    rest.is_empty() && !name.is_empty()
}

/// Keeps each distinct text once for the life of the process, so that a routine rule is as
/// cheap to copy as a constant one.
fn intern(text: String) -> &'static str {
    static KEPT: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.get(text.as_str()).copied().unwrap_or_else(|| {
        let text = &*text.leak();
        kept.insert(text);
        text
    })
}
