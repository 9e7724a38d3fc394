//! A refusal by one rule.

use std::fmt;

use sea_orm::sqlx::postgres::PgDatabaseError;
use sea_orm::{ColumnTrait, EntityName};

use super::registry;
use crate::{Rule, RuleKind};

/// Which rule refused a write. It holds none of the values that were refused.
///
/// Deleting a row that others point at violates their foreign key, so [`table`](Self::table) is
/// then the child's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    rule: Option<Rule>,
    name: String,
    kind: RuleKind,
    table: String,
    columns: Vec<String>,
}

impl Violation {
    /// The declared rule. NOT NULL has none, nor has a table that was not
    /// [registered](crate::register).
    pub fn rule(&self) -> Option<Rule> {
        self.rule
    }

    /// Whether it is this rule, registered or not.
    pub fn is(&self, rule: Rule) -> bool {
        self.name == rule.name()
    }

    /// Whether the rule concerns this column. That is how to match a routine rule, such as a
    /// name's or a code's, which has no constant.
    pub fn is_about<C: ColumnTrait>(&self, column: C) -> bool {
        self.table == C::EntityName::default().table_name() && self.columns.iter().any(|name| name == column.as_str())
    }

    /// The rule's name in the catalogue.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rule's mechanism.
    pub fn kind(&self) -> RuleKind {
        self.kind
    }

    /// The table that the rule belongs to, without its schema.
    pub fn table(&self) -> &str {
        &self.table
    }

    /// The columns that the rule concerns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// What the rule says, fit to show to a user.
    pub fn sentence(&self) -> &'static str {
        match (self.rule, self.kind) {
            (Some(rule), _) => rule.sentence(),
            (None, RuleKind::NotNull) => "a required column has a value",
            (None, RuleKind::Unique) => "no two rows have the same key",
            (None, RuleKind::ForeignKey) => "a reference points at a row that exists",
            (None, RuleKind::Exclusion) => "no two rows conflict",
            (None, _) => "a row meets its table's conditions",
        }
    }

    pub(super) fn of(rule: Rule) -> Self {
        Self::declared(None, rule.name()).expect("operations name only declared rules")
    }

    pub(super) fn reported(answer: &PgDatabaseError) -> Self {
        let declared = answer.constraint().and_then(|name| Self::declared(answer.schema(), name));
        declared.unwrap_or_else(|| {
            let table = answer.table().unwrap_or_default().to_owned();
            let kind = match answer.code() {
                "23502" => RuleKind::NotNull,
                "23505" => RuleKind::Unique,
                "23001" | "23503" => RuleKind::ForeignKey,
                "23P01" => RuleKind::Exclusion,
                _ => RuleKind::Check,
            };
            let name = match (kind, answer.column()) {
                (RuleKind::NotNull, Some(column)) => format!("{table}_{column}_not_null"),
                _ => answer.constraint().unwrap_or_default().to_owned(),
            };
            Self { rule: None, name, kind, table, columns: answer.column().map(str::to_owned).into_iter().collect() }
        })
    }

    fn declared(schema: Option<&str>, name: &str) -> Option<Self> {
        let (table, declared) = registry::find(schema, name)?;
        Some(Self {
            rule: Some(declared.rule),
            name: declared.rule.name().to_owned(),
            kind: declared.kind,
            table: table.table,
            columns: declared.columns,
        })
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "refused: {} ({})", self.sentence(), self.name)
    }
}

impl std::error::Error for Violation {}
