//! The SQL that creates, drops or alters one object.

use super::shape::{Column, Fill};
use super::{Key, Kind, Object, State, text};
use crate::connection::literal;

pub(super) fn create(key: &Key, object: &Object) -> Vec<String> {
    let (Key { parent, name, .. }, definition) = (key, &object.definition);
    let statement = match key.kind {
        Kind::Table => create_table(key, object, &[]),
        Kind::Storage => format!("ALTER TABLE {parent} SET ({definition})"),
        Kind::Column => format!("ALTER TABLE {parent} ADD COLUMN {name} {definition}"),
        Kind::Policy => format!("CREATE POLICY {name} ON {parent} {definition}"),
        Kind::RowSecurity => format!("ALTER TABLE {parent} ENABLE ROW LEVEL SECURITY, {definition} ROW LEVEL SECURITY"),
        kind if kind.is_constraint() => {
            let unchecked = if object.state == Some(State::NotValid) { " NOT VALID" } else { "" };
            format!("ALTER TABLE {parent} ADD CONSTRAINT {name} {definition}{unchecked}")
        }
        _ => definition.clone(),
    };
    let restated = object.state.and_then(|_| restate(key, object.state));
    [statement].into_iter().chain(restated).collect()
}

pub(super) fn create_table(key: &Key, table: &Object, columns: &[(&Key, &Object)]) -> String {
    let unlogged = if table.definition.starts_with("UNLOGGED") { "UNLOGGED " } else { "" };
    let partitioning = table.definition.find(' ').map_or("", |at| &table.definition[at..]);
    let columns: Vec<_> =
        columns.iter().map(|(key, column)| format!("\n    {} {}", key.name, column.definition)).collect();
    format!("CREATE {unlogged}TABLE {} ({}\n){partitioning}", key.parent, columns.join(","))
}

pub(super) fn drop(key: &Key, object: &Object) -> String {
    let Key { parent, name, .. } = key;
    match key.kind {
        Kind::Function => format!("DROP ROUTINE {parent}"),
        Kind::Table => format!("DROP TABLE {parent}"),
        Kind::Storage => format!("ALTER TABLE {parent} RESET (fillfactor)"),
        Kind::Column => format!("ALTER TABLE {parent} DROP COLUMN {name}"),
        Kind::Index => format!("DROP INDEX {}.{name}", key.schema()),
        Kind::Trigger => format!("DROP TRIGGER {name} ON {parent}"),
        Kind::Policy => format!("DROP POLICY {name} ON {parent}"),
        Kind::RewriteRule => format!("DROP RULE {name} ON {parent}"),
        Kind::RowSecurity => format!("ALTER TABLE {parent} DISABLE ROW LEVEL SECURITY"),
        Kind::Inheritance => text::split(&object.definition, " INHERIT ").join(" NO INHERIT "),
        Kind::PrimaryKey | Kind::Unique | Kind::Check | Kind::ForeignKey | Kind::Exclusion => {
            format!("ALTER TABLE {parent} DROP CONSTRAINT {name}")
        }
    }
}

/// Changes the object where it stands. `None` if it has to be dropped and created.
pub(super) fn alter(key: &Key, from: &Object, to: &Object) -> Option<Vec<String>> {
    let Key { parent, name, .. } = key;
    let same_definition = from.definition == to.definition;
    match key.kind {
        Kind::Table => Some(vec![format!("ALTER TABLE {parent} SET {}", text::split(&to.definition, " ")[0])]),
        Kind::Storage | Kind::RowSecurity => Some(create(key, to)),
        Kind::Column => alter_column(key, from, to),
        Kind::Function => {
            let replaced = (!same_definition).then(|| to.definition.clone());
            let restated = restate(key, to.state).filter(|_| from.state != to.state);
            Some(replaced.into_iter().chain(restated).collect())
        }
        Kind::Trigger if same_definition => Some(restate(key, to.state).into_iter().collect()),
        _ if same_definition && (from.state, to.state) == (Some(State::NotValid), None) => {
            Some(vec![format!("ALTER TABLE {parent} VALIDATE CONSTRAINT {name}")])
        }
        _ => None,
    }
}

fn restate(key: &Key, state: Option<State>) -> Option<String> {
    let Key { parent, name, .. } = key;
    let switch = |position: &str| format!("ALTER TABLE {parent} {position} TRIGGER {name}");
    match (key.kind, state) {
        (Kind::Function, Some(_)) => Some(format!("REVOKE EXECUTE ON ROUTINE {parent} FROM PUBLIC")),
        (Kind::Function, None) => Some(format!("GRANT EXECUTE ON ROUTINE {parent} TO PUBLIC")),
        (Kind::Column, Some(State::Cycles)) => Some(format!("ALTER TABLE {parent} ALTER COLUMN {name} SET CYCLE")),
        (Kind::Trigger, Some(State::Always)) => Some(switch("ENABLE ALWAYS")),
        (Kind::Trigger, Some(State::ReplicaOnly)) => Some(switch("ENABLE REPLICA")),
        (Kind::Trigger, Some(_)) => Some(switch("DISABLE")),
        (Kind::Trigger, None) => Some(switch("ENABLE")),
        _ => None,
    }
}

fn alter_column(key: &Key, from: &Object, to: &Object) -> Option<Vec<String>> {
    let (old, new) = (Column::of(from), Column::of(to));
    let Key { parent, name, .. } = key;
    let is = |column: &Object, state| column.state == Some(state);
    let retyped = old.data_type != new.data_type;
    // Before version 17 no statement gives a column a generating expression.
    if new.is_generated() && (retyped || old.fill != new.fill) {
        return None;
    }
    let mut actions: Vec<String> = Vec::new();
    match (old.fill, new.fill) {
        (Fill::Default(_), Fill::Nothing | Fill::Identity(_)) => actions.push("DROP DEFAULT".into()),
        (Fill::Default(_), _) if retyped => actions.push("DROP DEFAULT".into()),
        (Fill::Identity(_), Fill::Nothing | Fill::Default(_)) => actions.push("DROP IDENTITY".into()),
        (Fill::Generated(_), _) if !new.is_generated() => actions.push("DROP EXPRESSION".into()),
        _ => {}
    }
    if retyped {
        // A cast to a string of some length would cut a value; an assignment from text refuses it.
        let bare = text::split(new.data_type, " COLLATE ")[0];
        let through = if bare.starts_with("character") && !bare.ends_with("[]") { "text" } else { bare };
        actions.push(format!("TYPE {} USING {name}::{through}", new.data_type));
    }
    if old.not_null != new.not_null || is(from, State::NotValid) != is(to, State::NotValid) {
        actions.push(if new.not_null { "SET NOT NULL" } else { "DROP NOT NULL" }.into());
    }
    let mut resumed = None;
    match (old.fill, new.fill) {
        (_, Fill::Default(value)) if retyped || old.fill != new.fill => actions.push(format!("SET DEFAULT {value}")),
        (Fill::Identity(was), Fill::Identity(when)) => {
            actions.extend((was != when).then(|| format!("SET GENERATED {when}")))
        }
        (_, Fill::Identity(when)) => {
            actions.push(format!("ADD GENERATED {when} AS IDENTITY"));
            resumed = Some(resume_identity(key));
        }
        _ => {}
    }
    match (is(from, State::Cycles), is(to, State::Cycles), new.fill) {
        (true, false, Fill::Identity(_)) => actions.push("SET NO CYCLE".into()),
        (false, true, _) => actions.push("SET CYCLE".into()),
        _ => {}
    }
    let altered = actions.iter().map(|action| format!("ALTER TABLE {parent} ALTER COLUMN {name} {action}"));
    Some(altered.chain(resumed).collect())
}

/// A new identity starts at 1, which older rows already hold.
pub(crate) fn resume_identity(Key { parent, name, .. }: &Key) -> String {
    let (table, column) = (literal(parent), literal(&text::unquote(name)));
    format!("SELECT setval(pg_get_serial_sequence({table}, {column}), max({name})) FROM {parent}")
}
