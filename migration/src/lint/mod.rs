//! Does a schema, Lastro's or not, follow the conventions that keep tenants apart and data right?

mod exemptions;
mod keys;
mod references;
mod tables;

use std::fmt;

use sea_orm::{DatabaseTransaction, TransactionTrait};
use serde::Serialize;

pub use self::exemptions::Exemptions;
use crate::catalog::shape::{Column, ForeignKey, Indexed};
use crate::catalog::{Catalog, Key, Kind, Object, Scope, text};
use crate::{Error, Result};

/// Looks at one object, and says what is wrong with it and what to do.
type Check = fn(&Subject<'_>) -> Option<String>;

/// Every lint, by its stable name.
const LINTS: [(&str, Check); 11] = [
    ("cross-tenant-reference", references::cross_tenant),
    ("cross-tenant-key", keys::cross_tenant),
    ("null-skips-reference", references::skipped_by_null),
    ("cascading-reference", references::cascading),
    ("deferrable-key", keys::deferrable),
    ("unindexed-reference", references::unindexed),
    ("key-not-identity", keys::not_identity),
    ("period-can-overlap", tables::period_can_overlap),
    ("period-can-be-empty", tables::period_can_be_empty),
    ("no-tenant-policy", tables::no_policy),
    ("open-search-path", tables::open_search_path),
];

const TENANT_COLUMN: &str = "tenant_id";

/// What to lint, and by which conventions.
#[derive(Clone, Debug)]
pub struct Options {
    /// The column that makes a table a tenant's. By default `tenant_id`.
    pub tenant_column: String,
    /// The schemas to report on. By default none is named, which means all.
    pub schemas: Vec<String>,
    /// The findings that are accepted.
    pub exemptions: Exemptions,
}

impl Default for Options {
    fn default() -> Self {
        Self { tenant_column: TENANT_COLUMN.into(), schemas: Vec::new(), exemptions: Exemptions::default() }
    }
}

/// One breach of a convention.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The lint's name, or `stale-exemption`.
    pub lint: &'static str,
    /// `schema.table`, `schema.table.name` or a function's signature, as an exemption names it.
    pub object: String,
    /// What is wrong, and what to do.
    pub message: String,
}

/// What `lint` found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The breaches that no exemption covers, and then the exemptions that cover none.
    pub findings: Vec<Finding>,
    /// How many tables it looked at.
    pub tables: usize,
    /// How many of those have the tenant column.
    pub tenant_tables: usize,
}

/// Lints a database. It only reads, and the database need not be Lastro's.
pub async fn lint(db: &impl TransactionTrait<Transaction = DatabaseTransaction>, options: &Options) -> Result<Report> {
    Report::of(&Catalog::read(db, &Scope::all()).await?, options)
}

impl Report {
    /// Lints a catalogue, such as a snapshot.
    pub fn of(catalog: &Catalog, options: &Options) -> Result<Self> {
        let tenant = tenant_column(catalog, &options.tenant_column)?;
        if let Some(schema) =
            options.schemas.iter().find(|it| !catalog.iter().any(|(key, _)| is_typed_as(key.schema(), it)))
        {
            return Err(Error::Refused(format!(
                "no table or function is in a schema called {schema}; check its spelling"
            )));
        }
        let chosen =
            |key: &Key| options.schemas.is_empty() || options.schemas.iter().any(|it| is_typed_as(key.schema(), it));
        let mut report = Self { findings: Vec::new(), tables: 0, tenant_tables: 0 };
        for (key, object) in catalog.iter().filter(|(key, _)| chosen(key)) {
            let subject = Subject { catalog, tenant, key, object };
            if key.kind == Kind::Table {
                report.tables += 1;
                report.tenant_tables += usize::from(subject.is_tenant_table(&key.parent));
            }
            for (lint, check) in LINTS {
                let object = || {
                    if key.name.is_empty() { key.parent.clone() } else { format!("{}.{}", key.parent, key.name) }
                };
                report.findings.extend(check(&subject).map(|message| Finding { lint, object: object(), message }));
            }
        }
        // An exemption for a schema that was not looked at is not stale.
        options.exemptions.apply(&mut report.findings, |object| chosen(&Key::table(object)));
        Ok(report)
    }

    /// Whether nothing is wrong.
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }
}

/// How the catalogue spells the column. One that is misspelt would pass every tenant lint, so only the default may
/// be absent.
fn tenant_column<'a>(catalog: &'a Catalog, typed: &'a str) -> Result<&'a str> {
    let exact = text::unquote(typed.trim());
    catalog
        .of_kind(Kind::Column)
        .map(|(key, _)| key.name.as_str())
        .filter(|name| is_typed_as(name, typed))
        .min_by_key(|name| text::unquote(name) != exact)
        .or(is_typed_as(TENANT_COLUMN, typed).then_some(TENANT_COLUMN))
        .ok_or_else(|| Error::Refused(format!("no table has a column called {exact}; check its spelling")))
}

fn is_typed_as(name: &str, typed: &str) -> bool {
    text::unquote(name).eq_ignore_ascii_case(&text::unquote(typed.trim()))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { lint, object, message } in &self.findings {
            writeln!(f, "{lint} {object}: {message}")?;
        }
        writeln!(
            f,
            "findings: {}; tables: {}, with the tenant column: {}",
            self.findings.len(),
            self.tables,
            self.tenant_tables
        )
    }
}

/// The object that a lint looks at, and what is around it.
struct Subject<'a> {
    catalog: &'a Catalog,
    tenant: &'a str,
    key: &'a Key,
    object: &'a Object,
}

impl<'a> Subject<'a> {
    fn column(&self, table: &str, name: &str) -> Option<Column<'a>> {
        self.catalog.get(&Key::new(table, Kind::Column, name)).map(Column::of)
    }

    fn is_tenant_table(&self, table: &str) -> bool {
        self.column(table, self.tenant).is_some()
    }

    /// The objects of one kind on the subject's table.
    fn beside(&self, kind: Kind) -> impl Iterator<Item = (&'a Key, &'a Object)> + use<'a> {
        self.catalog.on(&self.key.parent).filter(move |(key, _)| key.kind == kind)
    }

    fn foreign_keys(&self) -> impl Iterator<Item = ForeignKey<'a>> + use<'a> {
        self.beside(Kind::ForeignKey).filter_map(|(key, object)| ForeignKey::of(key.kind, object))
    }

    /// The usable indexes of the subject's table, with those of its constraints.
    fn indexes(&self) -> impl Iterator<Item = Indexed<'a>> + use<'a> {
        let usable = self.catalog.on(&self.key.parent).filter(|(_, object)| object.state.is_none());
        usable.filter_map(|(key, object)| Indexed::of(key.kind, object))
    }

    fn primary_key(&self, table: &'a str) -> Option<Vec<&'a str>> {
        let (key, object) = self.catalog.on(table).find(|(key, _)| key.kind == Kind::PrimaryKey)?;
        Some(Indexed::of(key.kind, object)?.elements)
    }
}
