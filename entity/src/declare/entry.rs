//! One declaration while it can still be refined, and the handles that refine it.

use sea_orm::sea_query::Expr;

use super::{Declared, Enforcement, Rule, RuleKind, SidecarFile, TableName, Target, ddl};

/// Stands for the rule's name in a drafted statement, until that name is final.
pub(super) const RULE: &str = "<rule>";

#[derive(Debug)]
pub(super) struct Entry {
    pub rule: Rule,
    pub kind: RuleKind,
    pub columns: Vec<String>,
    pub answers_as: Option<Rule>,
    pub body: Body,
}

#[derive(Debug)]
pub(super) enum Body {
    Key { filter: Option<String>, nulls_equal: bool },
    Check(String),
    Reference(Target),
    Sidecar { file: SidecarFile, draft: Option<String>, audit: Option<String> },
    Application,
}

impl Body {
    pub const KEY: Self = Self::Key { filter: None, nulls_equal: false };

    pub fn drafted(file: SidecarFile, draft: String) -> Self {
        Self::Sidecar { file, draft: Some(draft), audit: None }
    }
}

impl Entry {
    /// Settles the declaration. `is_late` says whether a table is created by a later step.
    pub fn settle(self, table: &TableName, is_late: impl Fn(&TableName) -> bool) -> Declared {
        let Self { rule, kind, columns, answers_as, body } = self;
        let mut target = None;
        let enforcement = match body {
            Body::Key { filter, nulls_equal } => {
                ddl::key(table, rule.name(), kind, &columns, filter.as_deref(), nulls_equal)
            }
            Body::Check(condition) => Enforcement::Constraint(format!("CHECK ({condition})")),
            Body::Reference(parent) => {
                let definition = ddl::foreign_key(&columns, &parent);
                let plain = columns.len() == 1 && !is_late(&parent.table);
                target = Some(parent);
                if plain {
                    Enforcement::Constraint(definition)
                } else {
                    let draft = Some(ddl::add_constraint(table, rule.name(), &definition));
                    Enforcement::Sidecar { file: SidecarFile::ForeignKeys, draft, audit: None }
                }
            }
            Body::Sidecar { file, draft, audit } => {
                let draft = draft.map(|draft| draft.replace(RULE, rule.name()));
                Enforcement::Sidecar { file, draft, audit }
            }
            Body::Application => Enforcement::Application,
        };
        Declared { rule, kind, columns, target, answers_as, enforcement }
    }
}

/// The name of a routine rule: `<table>_<subject><tag><suffix>`.
///
/// The subject loses a final `_id`, and then words from its end until the name fits.
pub(super) fn routine_name(table: &str, subject: &str, tag: &str, kind: RuleKind) -> String {
    let mut subject = subject.strip_suffix("_id").unwrap_or(subject);
    loop {
        let name = format!("{table}_{subject}{tag}{}", kind.suffix());
        match subject.rsplit_once('_') {
            Some((shorter, _)) if name.len() > Rule::MAX_NAME => subject = shorter,
            _ => return name,
        }
    }
}

/// A unique key or an index that was just declared.
#[derive(Debug)]
pub struct Key<'a>(pub(super) &'a mut Entry);

impl Key<'_> {
    /// Covers only the rows for which `condition` is true.
    pub fn only_where(self, condition: impl Into<Expr>) -> Self {
        if let Body::Key { filter, .. } = &mut self.0.body {
            *filter = Some(ddl::expression(&condition.into()));
        }
        self
    }

    /// Counts two NULLs as the same value.
    pub fn nulls_not_distinct(self) -> Self {
        if let Body::Key { nulls_equal, .. } = &mut self.0.body {
            *nulls_equal = true;
        }
        self
    }
}

/// A rule that the vocabulary has just named and worded.
#[derive(Debug)]
pub struct Routine<'a>(pub(super) &'a mut Entry);

impl Routine<'_> {
    /// Gives it a name and a sentence of your own, and so a constant to match on.
    pub fn named(self, rule: Rule) {
        self.0.rule = rule;
    }
}

/// A rule that was just left to hand-written SQL.
#[derive(Debug)]
pub struct InSql<'a>(pub(super) &'a mut Entry);

impl InSql<'_> {
    /// Says which columns it concerns, for its violations and the reference.
    pub fn about(self, columns: impl IntoIterator<Item = impl sea_orm::ColumnTrait>) -> Self {
        self.0.columns = super::rules::names(columns);
        self
    }

    /// Gives `verify --data` a query that returns a row for each breach.
    pub fn audited_by(self, query: &str) -> Self {
        if let Body::Sidecar { audit, .. } = &mut self.0.body {
            *audit = Some(query.to_owned());
        }
        self
    }
}
