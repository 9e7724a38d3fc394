//! A table as declared, free of the entity's types: what the rest of the kit reads.

use std::fmt;

use super::{Rule, RuleKind};

/// A table's name in full. It displays as `schema.table`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableName {
    /// The PostgreSQL schema; `public` unless the entity names another.
    pub schema: String,
    /// The name within it.
    pub table: String,
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.schema, self.table)
    }
}

/// A table with its columns and all that holds for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableDef {
    /// Its name.
    pub name: TableName,
    /// Whether each row belongs to the tenant in `tenant_id`.
    pub tenant_owned: bool,
    /// How full inserts leave a page, in percent, if not PostgreSQL's default.
    pub fillfactor: Option<u8>,
    /// Its columns, in the entity's order.
    pub columns: Vec<Field>,
    /// Its rules and indexes, by kind and then in the order of declaration.
    pub rules: Vec<Declared>,
}

/// A column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type, as SQL.
    pub sql_type: String,
    /// Whether it may be NULL.
    pub nullable: bool,
    /// Whether it is `GENERATED ALWAYS AS IDENTITY`.
    pub identity: bool,
    /// Its default, as SQL.
    pub default: Option<String>,
    /// The expression of a stored generated column, as SQL.
    pub generated: Option<String>,
}

/// A rule or index, with the place that enforces it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    /// Its name and sentence.
    pub rule: Rule,
    /// Its mechanism.
    pub kind: RuleKind,
    /// The columns that it concerns.
    pub columns: Vec<String>,
    /// What a foreign key points at.
    pub target: Option<Target>,
    /// The rule that callers hear of instead, where two rules guard one thing.
    pub answers_as: Option<Rule>,
    /// Where it is enforced.
    pub enforcement: Enforcement,
}

/// The far side of a foreign key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The parent table.
    pub table: TableName,
    /// Its columns, in the order of the key's own.
    pub columns: Vec<String>,
}

/// Where a rule is enforced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Enforcement {
    /// By a constraint of the entity: the SQL that follows `CONSTRAINT name`.
    Constraint(String),
    /// By an index of the entity: the whole `CREATE INDEX` statement.
    Index(String),
    /// By a file under `sql/`.
    Sidecar {
        /// Which file of the step.
        file: SidecarFile,
        /// The statement, with its semicolon, if it is routine; otherwise it is written by hand.
        draft: Option<String>,
        /// A query that returns a row for each breach, where a breach leaves a trace.
        audit: Option<String>,
    },
    /// By the application.
    Application,
}

/// The files of a step under `sql/`, in the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SidecarFile {
    /// Procedures that the other files call.
    Procedures,
    /// Composite foreign keys, and those that point at a later domain.
    ForeignKeys,
    /// EXCLUDE constraints.
    Exclusions,
    /// Triggers and their functions.
    Triggers,
    /// Row policies.
    Policies,
}

impl SidecarFile {
    /// Every file, in running order.
    pub const ALL: [Self; 5] = [Self::Procedures, Self::ForeignKeys, Self::Exclusions, Self::Triggers, Self::Policies];

    /// The file's name in its step's folder.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Procedures => "procedures.sql",
            Self::ForeignKeys => "foreign_keys.sql",
            Self::Exclusions => "exclusions.sql",
            Self::Triggers => "triggers.sql",
            Self::Policies => "policies.sql",
        }
    }
}
