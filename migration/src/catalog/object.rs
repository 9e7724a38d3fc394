//! What a catalogue is made of.

use std::fmt;

use serde::Serialize;

use super::text;

/// Declares an enum whose variants have a fixed spelling in the snapshot, in reports and in the catalogue query.
macro_rules! worded {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];

            /// How the snapshot spells it.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub(super) fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|each| each.word() == word)
            }
        }
    };
}

worded! {
    /// The kinds of object, in an order in which they can be created.
    Kind {
        /// A function or procedure.
        Function = "function",
        /// A table itself, apart from what is attached to it.
        Table = "table",
        /// A table's fill factor.
        Storage = "storage",
        /// A column.
        Column = "column",
        /// A primary key.
        PrimaryKey = "primary key",
        /// A UNIQUE constraint.
        Unique = "unique",
        /// An index, unique or not, that no constraint owns.
        Index = "index",
        /// A CHECK constraint.
        Check = "check",
        /// A foreign key.
        ForeignKey = "foreign key",
        /// An EXCLUDE constraint.
        Exclusion = "exclusion",
        /// A trigger.
        Trigger = "trigger",
        /// A row policy.
        Policy = "policy",
        /// The switch that makes a table's policies apply.
        RowSecurity = "row security",
        /// A rule made with `CREATE RULE`.
        RewriteRule = "rewrite rule",
        /// A tie of inheritance to another table.
        Inheritance = "inheritance",
    }
}

worded! {
    /// How an object stands, where that is not how `CREATE` leaves it.
    State {
        /// A trigger that fires in replica mode too.
        Always = "always",
        /// A trigger that never fires.
        Disabled = "disabled",
        /// A trigger that fires only in replica mode.
        ReplicaOnly = "replica only",
        /// A constraint that older rows were not checked against.
        NotValid = "not valid",
        /// An index that a failed build left behind.
        Invalid = "invalid",
        /// A constraint whose own triggers do not all fire.
        TriggersOff = "triggers off",
        /// An identity that starts again when it runs out, and so gives an id twice.
        Cycles = "cycles",
        /// A function that PUBLIC may not execute.
        Private = "private",
    }
}

impl Kind {
    /// Whether `ALTER TABLE .. ADD CONSTRAINT` makes it.
    pub fn is_constraint(self) -> bool {
        matches!(self, Self::PrimaryKey | Self::Unique | Self::Check | Self::ForeignKey | Self::Exclusion)
    }
}

/// Names one object. Names are quoted where SQL needs it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Key {
    /// The qualified name of its table, or the signature of the function that it is.
    pub parent: String,
    /// What it is.
    pub kind: Kind,
    /// Its name within the table. Empty for what a table has only one of, and for a function.
    pub name: String,
}

impl Key {
    /// The key of these parts.
    pub fn new(parent: impl Into<String>, kind: Kind, name: impl Into<String>) -> Self {
        Self { parent: parent.into(), kind, name: name.into() }
    }

    /// The key of a table itself.
    pub fn table(table: &str) -> Self {
        Self::new(table, Kind::Table, "")
    }

    /// The schema that it is in.
    pub fn schema(&self) -> &str {
        text::split(&self.parent, ".")[0]
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, parent) = (self.kind.word(), &self.parent);
        match self.kind {
            Kind::Function | Kind::Table => write!(f, "{kind} {parent}"),
            _ if self.name.is_empty() => write!(f, "{kind} of {parent}"),
            _ => write!(f, "{kind} {} of {parent}", self.name),
        }
    }
}

/// What an object is like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its definition, as SQL.
    pub definition: String,
    /// How it stands, if not as `CREATE` leaves it.
    pub state: Option<State>,
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.state {
            Some(state) => write!(f, "({}) {}", state.word(), self.definition),
            None => f.write_str(&self.definition),
        }
    }
}
