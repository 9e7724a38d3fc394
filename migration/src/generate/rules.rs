//! Holds the declared rules against a catalogue, both ways.

use lastro_entity::declare::{Declared, Enforcement, RuleKind, Schema, TableDef};

use crate::catalog::{Catalog, Key, Kind, Object, shape, text};
use crate::connection::literal;

/// Whether this object is, or is part of, a rule that `table` declares.
pub(super) fn is_part_of(key: &Key, table: &TableDef, declared: &Declared) -> bool {
    let rest = key.name.strip_prefix(declared.rule.name());
    let fits = match (declared.kind, key.kind) {
        // A rule across tables has triggers on each of them.
        (RuleKind::Trigger, Kind::Trigger) => {
            return rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
        }
        (RuleKind::Policy, Kind::Policy) => key.name == "lastro_tenant",
        (RuleKind::Policy, Kind::RowSecurity) => true,
        (RuleKind::PrimaryKey, Kind::PrimaryKey)
        | (RuleKind::Unique, Kind::Unique | Kind::Index)
        | (RuleKind::Check, Kind::Check)
        | (RuleKind::Index, Kind::Index)
        | (RuleKind::ForeignKey, Kind::ForeignKey)
        | (RuleKind::Exclusion, Kind::Exclusion) => rest == Some(""),
        _ => false,
    };
    fits && text::unquote(&key.parent) == table.name.to_string()
}

/// Whether a trigger's arguments or function hold the rule's name, as they must to refuse in that name.
fn raises(catalog: &Catalog, trigger: &Object, declared: &Declared) -> bool {
    let name = literal(declared.rule.name());
    declared.kind == RuleKind::Trigger
        && (shape::trigger_call(&trigger.definition).is_some_and(|(_, arguments)| arguments.contains(&name))
            || catalog.function_of(trigger).is_some_and(|function| function.definition.contains(&name)))
}

pub(super) fn is_enforced(catalog: &Catalog, table: &TableDef, declared: &Declared) -> bool {
    let mut on_table = catalog.table_named(&table.name).into_iter().flat_map(|name| catalog.on(name));
    on_table.any(|(key, _)| key.kind != Kind::RowSecurity && is_part_of(key, table, declared))
        || (declared.kind == RuleKind::Trigger
            && catalog
                .of_kind(Kind::Trigger)
                .any(|(key, trigger)| is_part_of(key, table, declared) || raises(catalog, trigger, declared)))
}

/// Whether some declared rule accounts for this object.
pub(super) fn is_declared(schema: &Schema, catalog: &Catalog, key: &Key, object: &Object) -> bool {
    schema.rules().any(|(table, declared)| is_part_of(key, table, declared))
        || (key.kind == Kind::Trigger && schema.rules().any(|(_, declared)| raises(catalog, object, declared)))
}

/// The hand-written rules that nothing enforces, each with the name of the file where it belongs.
pub(super) fn unwritten<'a>(schema: &'a Schema, catalog: &Catalog) -> Vec<(&'a str, &'static str)> {
    let missing = schema.rules().filter_map(|(table, declared)| match &declared.enforcement {
        Enforcement::Sidecar { file, draft: None, .. } if !is_enforced(catalog, table, declared) => {
            Some((declared.rule.name(), file.file_name()))
        }
        _ => None,
    });
    missing.collect()
}

/// What refuses writes to an entity's table though no entity says so.
pub(super) fn undeclared<'a>(schema: &Schema, catalog: &'a Catalog) -> Vec<&'a Key> {
    let refuses = |key: &Key, object: &Object| match key.kind {
        Kind::Index => shape::Indexed::of(key.kind, object).is_some_and(|index| index.unique),
        Kind::Trigger | Kind::Policy | Kind::RewriteRule => true,
        kind => kind.is_constraint(),
    };
    let tables = schema.tables().filter_map(|table| catalog.table_named(&table.name));
    tables
        .flat_map(|table| catalog.on(table))
        .filter(|(key, object)| refuses(key, object) && !is_declared(schema, catalog, key, object))
        .map(|(key, _)| key)
        .collect()
}
