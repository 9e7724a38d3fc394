//! Lints on periods, policies and functions.

use super::Subject;
use crate::catalog::shape::Column;
use crate::catalog::{Kind, text};

/// How the name of a period's first column becomes that of its last.
const BOUNDS: [(&str, &str); 7] = [
    ("starts", "ends"),
    ("start", "end"),
    ("started", "ended"),
    ("begins", "ends"),
    ("begin", "end"),
    ("from", "to"),
    ("from", "until"),
];

/// The column at which the period ends, if the subject is the column at which one starts.
fn end_of_period(it: &Subject<'_>) -> Option<String> {
    let is_time = |column: Column<'_>| {
        column.data_type == "date" || column.data_type.starts_with("timestamp")
    };
    if it.key.kind != Kind::Column || !is_time(Column::of(it.object)) {
        return None;
    }
    let start = text::unquote(&it.key.name);
    let ends = BOUNDS.iter().map(|(first, last)| {
        start
            .split('_')
            .map(|word| if word == *first { *last } else { word })
            .collect::<Vec<_>>()
            .join("_")
    });
    ends.filter(|end| *end != start)
        .flat_map(|end| [format!("\"{end}\""), end])
        .find(|end| it.column(&it.key.parent, end).is_some_and(is_time))
}

pub(super) fn period_can_overlap(it: &Subject<'_>) -> Option<String> {
    let (start, end) = (&it.key.name, end_of_period(it)?);
    let open = format!("({end} IS NULL)");
    let one_open = it.indexes().any(|index| {
        index.unique
            && index
                .predicate
                .is_some_and(|predicate| predicate.contains(&open))
    });
    let excluded = it.beside(Kind::Exclusion).any(|(_, rule)| {
        text::mentions(&rule.definition, start) && text::mentions(&rule.definition, &end)
    });
    (one_open && !excluded).then(|| format!("only one period may be open, but closed ones can overlap; add an EXCLUDE on the range ({start}, {end})"))
}

pub(super) fn period_can_be_empty(it: &Subject<'_>) -> Option<String> {
    let start = &it.key.name;
    let is_range = it.key.kind == Kind::Column
        && ["tstzrange", "tsrange", "daterange"].contains(&Column::of(it.object).data_type);
    let guards = match is_range {
        true => vec![format!("(NOT isempty({start}))")],
        false => end_of_period(it)
            .map(|end| vec![format!("({end} > {start})"), format!("({start} < {end})")])?,
    };
    let guarded = it
        .beside(Kind::Check)
        .any(|(_, check)| guards.iter().any(|guard| check.definition.contains(guard)));
    (!guarded).then(|| {
        format!(
            "the period can be empty, and then escapes any EXCLUDE; add CHECK {}",
            guards[0]
        )
    })
}

pub(super) fn no_policy(it: &Subject<'_>) -> Option<String> {
    if it.key.kind != Kind::Table || !it.is_tenant_table(&it.key.parent) {
        return None;
    }
    let confined = it.beside(Kind::RowSecurity).next().is_some()
        && it
            .beside(Kind::Policy)
            .any(|(_, policy)| text::mentions(&policy.definition, it.tenant));
    (!confined).then(|| format!("a query that forgets its filter sees every tenant; enable row security, with a policy on {}", it.tenant))
}

/// Without `pg_temp` at its end, a path has it at its start. An empty path forces every name to be written in full,
/// and a standard body is bound when it is created, so both pass.
pub(super) fn open_search_path(it: &Subject<'_>) -> Option<String> {
    let (header, _) = text::split_once(&it.object.definition, "\nAS $")
        .filter(|_| it.key.kind == Kind::Function)?;
    let path = header
        .lines()
        .find_map(|line| line.trim().strip_prefix("SET search_path TO "));
    let closed = path.is_some_and(|path| path == "''" || path.ends_with("'pg_temp'"));
    let compiled = header
        .lines()
        .any(|line| matches!(line.trim(), "LANGUAGE internal" | "LANGUAGE c"));
    (!closed && !compiled).then(|| "a caller's table or function can stand in for one that it names; add SET search_path = pg_catalog, pg_temp".into())
}
