//! The trait that an entity implements, and the words that take a rule of the author's own.

use std::marker::PhantomData;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, IdenStatic, Iterable};

use super::entry::{Body, Entry, routine_name};
use super::{Field, InSql, Key, Routine, Rule, RuleKind, SidecarFile, TableName, ddl};

/// An entity that declares its guarantees.
pub trait Table: EntityTrait {
    /// Lists all that holds for the table, wherever it is enforced.
    fn rules(t: &mut Rules<Self>);

    /// The columns that PostgreSQL computes, and that a write must therefore leave out.
    fn generated_columns() -> Vec<Self::Column> {
        let fields = Rules::<Self>::collect().columns;
        let pairs = Self::Column::iter().zip(fields);
        pairs.filter_map(|(column, field)| field.generated.map(|_| column)).collect()
    }
}

/// Collects the declarations of the entity `E`.
///
/// The primary key, NOT NULL, defaults, a foreign key for each `belongs_to` relation and an index
/// for each foreign key need no declaring. A column called `created_at` defaults to `now()`.
#[derive(Debug)]
pub struct Rules<E> {
    pub(super) table: Draft,
    entity: PhantomData<E>,
}

/// A table's declarations before the schema has checked them.
#[derive(Debug)]
pub(super) struct Draft {
    pub name: TableName,
    pub tenant_owned: bool,
    pub fillfactor: Option<u8>,
    pub columns: Vec<Field>,
    pub entries: Vec<Entry>,
    /// Columns whose Rust type accepts fewer values than their SQL type.
    pub narrow: Vec<String>,
    pub faults: Vec<String>,
}

impl Draft {
    pub fn add(&mut self, rule: Rule, kind: RuleKind, columns: Vec<String>, body: Body) -> &mut Entry {
        let position = self.entries.len();
        self.entries.push(Entry { rule, kind, columns, answers_as: None, body });
        &mut self.entries[position]
    }

    /// Adds a rule that is named after `subject`.
    pub fn add_routine(
        &mut self,
        subject: &str,
        sentence: String,
        kind: RuleKind,
        columns: Vec<String>,
        body: Body,
    ) -> Routine<'_> {
        let name = routine_name(&self.name.table, subject, "", kind);
        Routine(self.add(Rule::routine(name, sentence), kind, columns, body))
    }

    pub fn field(&mut self, name: &str) -> &mut Field {
        let found = self.columns.iter_mut().find(|field| field.name == name);
        found.expect("an entity's columns are its table's fields")
    }
}

impl<E: Table> Rules<E> {
    pub(super) fn collect() -> Draft {
        let entity = E::default();
        let name = TableName {
            schema: entity.schema_name().unwrap_or("public").to_owned(),
            table: entity.table_name().to_owned(),
        };
        let table = Draft {
            name,
            tenant_owned: false,
            fillfactor: None,
            columns: Vec::new(),
            entries: Vec::new(),
            narrow: Vec::new(),
            faults: Vec::new(),
        };
        let mut rules = Self { table, entity: PhantomData };
        rules.read_columns();
        rules.read_relations();
        E::rules(&mut rules);
        rules.table
    }

    /// No two rows agree on `columns`. On a tenant table they include `tenant_id`.
    pub fn unique(&mut self, rule: Rule, columns: impl IntoIterator<Item = E::Column>) -> Key<'_> {
        Key(self.table.add(rule, RuleKind::Unique, names(columns), Body::KEY))
    }

    /// A key that exists only as the target of a composite foreign key which pins a copy of
    /// `columns`. They start with the id.
    pub fn supporting_key(&mut self, columns: impl IntoIterator<Item = E::Column>) -> Routine<'_> {
        let columns = names(columns);
        let pinned = columns.iter().skip(1).find(|column| *column != "tenant_id");
        let subject = format!("id_{}", pinned.map_or("tenant", String::as_str));
        let sentence = format!("other tables may point at ({})", columns.join(", "));
        self.table.add_routine(&subject, sentence, RuleKind::Unique, columns, Body::KEY)
    }

    /// A plain index. The rule's sentence says what it serves.
    pub fn index(&mut self, rule: Rule, columns: impl IntoIterator<Item = E::Column>) -> Key<'_> {
        Key(self.table.add(rule, RuleKind::Index, names(columns), Body::KEY))
    }

    /// `condition` is never false. A NULL passes, as in any CHECK.
    pub fn check(&mut self, rule: Rule, condition: impl Into<Expr>) {
        let body = Body::Check(ddl::expression(&condition.into()));
        self.table.add(rule, RuleKind::Check, Vec::new(), body);
    }

    /// PostgreSQL computes and stores `column`.
    pub fn generated(&mut self, column: E::Column, expression: impl Into<Expr>) {
        self.table.field(column.as_str()).generated = Some(ddl::expression(&expression.into()));
    }

    /// Inserts fill each page only to `percent`, which leaves room to update rows in place.
    pub fn fillfactor(&mut self, percent: u8) {
        self.table.fillfactor = Some(percent);
    }

    /// A rule that hand-written SQL enforces: an EXCLUDE if its name ends in `_excl`, and
    /// otherwise a trigger.
    pub fn in_sql(&mut self, rule: Rule) -> InSql<'_> {
        let (kind, file) = if rule.name().ends_with(RuleKind::Exclusion.suffix()) {
            (RuleKind::Exclusion, SidecarFile::Exclusions)
        } else {
            (RuleKind::Trigger, SidecarFile::Triggers)
        };
        InSql(self.table.add(rule, kind, Vec::new(), Body::Sidecar { file, draft: None, audit: None }))
    }

    /// A rule that needs the request's context, so that the database cannot enforce it.
    pub fn in_application(&mut self, rule: Rule) {
        self.table.add(rule, RuleKind::Application, Vec::new(), Body::Application);
    }
}

pub(super) fn names(columns: impl IntoIterator<Item = impl ColumnTrait>) -> Vec<String> {
    columns.into_iter().map(|column| column.as_str().to_owned()).collect()
}
