//! The page of one domain.

use std::collections::BTreeMap;

use lastro_entity::declare::{Declared, Domain, Field, RuleKind, TableDef};

use super::{escape, row, table};

pub(super) fn title(domain: &Domain) -> String {
    let words = domain.name.replace('_', " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn page(domain: &Domain) -> Vec<String> {
    let mut page = vec![format!("# {}", title(domain)), escape(domain.about), diagram(domain)];
    let mut left = Vec::new();
    for it in &domain.tables {
        let (in_application, in_database): (Vec<_>, Vec<_>) =
            it.rules.iter().partition(|rule| rule.kind == RuleKind::Application);
        let rules = in_database.iter().filter_map(|declared| Some(rule(declared, mechanism(declared.kind)?)));
        page.extend([
            format!("## `{}`", it.name),
            if it.tenant_owned { "Each row belongs to a tenant." } else { "Global." }.into(),
            table(&["Column", "Type", "Filled by"], it.columns.iter().map(column).collect()),
            table(&["Rule", "Kind", "What holds"], rules.collect()),
        ]);
        left.extend(in_application.iter().map(|declared| rule(declared, &format!("`{}`", it.name.table))));
    }
    page.push("## Left to the application".into());
    page.push(match left.is_empty() {
        true => "Nothing: the database enforces every rule of this domain.".into(),
        false => table(&["Rule", "Table", "What holds"], left),
    });
    page
}

fn rule(declared: &Declared, detail: &str) -> String {
    row(&[&format!("`{}`", declared.rule.name()), detail, declared.rule.sentence()])
}

/// `None` for what refuses nothing.
fn mechanism(kind: RuleKind) -> Option<&'static str> {
    Some(match kind {
        RuleKind::NotNull => "not null",
        RuleKind::PrimaryKey => "primary key",
        RuleKind::Unique => "unique",
        RuleKind::Check => "check",
        RuleKind::ForeignKey => "foreign key",
        RuleKind::Exclusion => "exclusion",
        RuleKind::Trigger => "trigger",
        RuleKind::Policy => "row policy",
        RuleKind::Index | RuleKind::Application => return None,
    })
}

fn column(field: &Field) -> String {
    let fill = match &field.default {
        _ if field.identity => "identity".into(),
        _ if field.generated.is_some() => "generated".into(),
        Some(default) => format!("default `{default}`"),
        None => String::new(),
    };
    let optional = if field.nullable { ", optional" } else { "" };
    row(&[&format!("`{}`", field.name), &format!("`{}`{optional}", field.sql_type), &fill])
}

/// One line for each column that points at a table. Every tenant table points at `tenants`, so those are left out.
fn diagram(domain: &Domain) -> String {
    let mut lines: Vec<_> = domain.tables.iter().map(|it| format!("    \"{}\"", it.name.table)).collect();
    for child in &domain.tables {
        let references = child.rules.iter().filter_map(|declared| reference(child, declared));
        for ((column, parent), optional) in references.collect::<BTreeMap<_, _>>() {
            let end = if optional { "|o" } else { "||" };
            lines.push(format!("    \"{parent}\" {end}--o{{ \"{}\" : \"{column}\"", child.name.table));
        }
    }
    format!("```mermaid\nerDiagram\n{}\n```", lines.join("\n"))
}

fn reference<'a>(child: &TableDef, declared: &'a Declared) -> Option<((&'a str, &'a str), bool)> {
    let parent = &declared.target.as_ref()?.table.table;
    let column = declared.columns.iter().find(|column| *column != "tenant_id")?;
    let optional = child.columns.iter().any(|field| field.name == *column && field.nullable);
    Some(((column, parent), optional))
}
