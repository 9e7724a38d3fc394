//! Renders declarations as DDL, through sea-query.

use sea_orm::sea_query::{
    ColumnDef, ColumnType, ConditionalStatement, Expr, Index, IndexBuilder, PostgresQueryBuilder, QueryBuilder,
    TableBuilder,
};

use super::{Declared, Enforcement, Field, RuleKind, TableDef, TableName, Target};

impl TableName {
    /// The name as SQL.
    pub fn quoted(&self) -> String {
        format!("{}.{}", quote(&self.schema), quote(&self.table))
    }
}

impl Field {
    /// The column as it stands in `CREATE TABLE` or `ADD COLUMN`.
    pub fn definition(&self) -> String {
        let mut column = ColumnDef::new_with_type(self.name.clone(), ColumnType::custom(self.sql_type.clone()));
        if !self.nullable {
            column.not_null();
        }
        if self.identity {
            column.extra("GENERATED ALWAYS AS IDENTITY");
        }
        if let Some(default) = &self.default {
            column.default(Expr::cust(default.clone()));
        }
        if let Some(expression) = &self.generated {
            column.generated(Expr::cust(expression.clone()), true);
        }
        let mut sql = String::new();
        PostgresQueryBuilder.prepare_column_def(&column, &mut sql);
        sql
    }
}

impl Declared {
    /// The statement that adds this to an existing table, if the entity enforces it.
    pub fn create_statement(&self, table: &TableName) -> Option<String> {
        match &self.enforcement {
            Enforcement::Constraint(definition) => Some(add_constraint(table, self.rule.name(), definition)),
            Enforcement::Index(statement) => Some(format!("{statement};")),
            Enforcement::Sidecar { .. } | Enforcement::Application => None,
        }
    }
}

impl TableDef {
    /// `CREATE TABLE` with its keys and CHECKs, and then its indexes.
    ///
    /// [`Self::foreign_key_statements`] follow once every table of the step exists.
    pub fn create_statements(&self) -> Vec<String> {
        let mut parts: Vec<String> = self.columns.iter().map(Field::definition).collect();
        let mut indexes = Vec::new();
        for declared in self.rules.iter().filter(|declared| declared.kind != RuleKind::ForeignKey) {
            match &declared.enforcement {
                Enforcement::Constraint(definition) => {
                    parts.push(format!("CONSTRAINT {} {definition}", quote(declared.rule.name())));
                }
                _ => indexes.extend(declared.create_statement(&self.name)),
            }
        }
        let storage = self.fillfactor.map(|percent| format!(" WITH (fillfactor = {percent})"));
        let table = format!(
            "CREATE TABLE {} (\n    {}\n){};",
            self.name.quoted(),
            parts.join(",\n    "),
            storage.unwrap_or_default()
        );
        [table].into_iter().chain(indexes).collect()
    }

    /// The statements that add the plain foreign keys.
    pub fn foreign_key_statements(&self) -> Vec<String> {
        let keys = self.rules.iter().filter(|declared| declared.kind == RuleKind::ForeignKey);
        keys.filter_map(|declared| declared.create_statement(&self.name)).collect()
    }
}

pub(super) fn quote(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

pub(super) fn quote_all(columns: &[String]) -> String {
    columns.iter().map(|column| quote(column)).collect::<Vec<_>>().join(", ")
}

/// An expression with its values written in, as DDL needs them.
pub(super) fn expression(expr: &Expr) -> String {
    let mut sql = String::new();
    PostgresQueryBuilder.prepare_expr(expr, &mut sql);
    sql
}

pub(super) fn column_type(column_type: &ColumnType) -> String {
    let mut sql = String::new();
    PostgresQueryBuilder.prepare_column_type(column_type, &mut sql);
    sql
}

pub(super) fn add_constraint(table: &TableName, name: &str, definition: &str) -> String {
    format!("ALTER TABLE {} ADD CONSTRAINT {}\n    {definition};", table.quoted(), quote(name))
}

pub(super) fn foreign_key(columns: &[String], target: &Target) -> String {
    let (own, parent) = (quote_all(columns), quote_all(&target.columns));
    format!("FOREIGN KEY ({own}) REFERENCES {} ({parent})", target.table.quoted())
}

/// A key or index. Only a key over every row can be a constraint; the rest are indexes.
pub(super) fn key(
    table: &TableName,
    name: &str,
    kind: RuleKind,
    columns: &[String],
    filter: Option<&str>,
    nulls_equal: bool,
) -> Enforcement {
    let mut index = Index::create();
    for column in columns {
        index.col(column.clone());
    }
    match kind {
        RuleKind::PrimaryKey => index.primary(),
        RuleKind::Unique => index.unique(),
        _ => &mut index,
    };
    if nulls_equal {
        index.nulls_not_distinct();
    }
    if kind != RuleKind::Index && filter.is_none() {
        let mut sql = String::new();
        PostgresQueryBuilder.prepare_table_index_expression(&index, &mut sql);
        return Enforcement::Constraint(sql);
    }
    if let Some(filter) = filter {
        index.and_where(Expr::cust(filter.to_owned()));
    }
    index.name(name).table((table.schema.clone(), table.table.clone()));
    Enforcement::Index(index.to_string(PostgresQueryBuilder))
}
