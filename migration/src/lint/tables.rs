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

const RANGES: [&str; 3] = ["tstzrange", "tsrange", "daterange"];

/// The column at which the period ends, if the subject is the column at which one starts.
fn end_of_period(it: &Subject<'_>) -> Option<String> {
    let is_time = |column: Column<'_>| column.data_type == "date" || column.data_type.starts_with("timestamp");
    if it.key.kind != Kind::Column || !is_time(Column::of(it.object)) {
        return None;
    }
    let start = words(&it.key.name);
    let ends = BOUNDS.map(|(first, last)| -> Vec<&str> {
        let swapped = start.iter().map(|word| if word == first { last } else { word });
        swapped.collect()
    });
    ends.iter().filter(|end| **end != start).find_map(|end| {
        it.beside(Kind::Column)
            .find(|(key, column)| is_time(Column::of(column)) && words(&key.name) == *end)
            .map(|(key, _)| key.name.clone())
    })
}

/// `valid_from`, `"validFrom"` and `"VALID_FROM"` have the same words.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), '_');
    for letter in text::unquote(name).chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push('_');
        }
        spaced.extend(letter.to_lowercase());
        previous = letter;
    }
    spaced.split('_').map(String::from).collect()
}

pub(super) fn period_can_overlap(it: &Subject<'_>) -> Option<String> {
    let (start, end) = (&it.key.name, end_of_period(it)?);
    let open = format!("({end} IS NULL)");
    let one_open =
        it.indexes().any(|index| index.unique && index.predicate.is_some_and(|predicate| predicate.contains(&open)));
    let excluded = it
        .beside(Kind::Exclusion)
        .any(|(_, rule)| text::mentions(&rule.definition, start) && text::mentions(&rule.definition, &end));
    (one_open && !excluded).then(|| {
        format!(
            "only one period may be open, but closed ones can overlap; add an EXCLUDE on the range ({start}, {end})"
        )
    })
}

pub(super) fn period_can_be_empty(it: &Subject<'_>) -> Option<String> {
    let start = &it.key.name;
    let is_range = it.key.kind == Kind::Column && RANGES.contains(&Column::of(it.object).data_type);
    let guards = match is_range {
        true => vec![format!("(NOT isempty({start}))")],
        false => {
            let end = end_of_period(it)?;
            let compared = [format!("({end} > {start})"), format!("({start} < {end})")];
            let built = RANGES.map(|range| format!("(NOT isempty({range}({start}, {end})))"));
            compared.into_iter().chain(built).collect()
        }
    };
    let guarded = it.beside(Kind::Check).any(|(_, check)| guards.iter().any(|guard| check.definition.contains(guard)));
    (!guarded).then(|| format!("the period can be empty, and then escapes any EXCLUDE; add CHECK {}", guards[0]))
}

pub(super) fn no_policy(it: &Subject<'_>) -> Option<String> {
    if it.key.kind != Kind::Table || !it.is_tenant_table(&it.key.parent) {
        return None;
    }
    let on_tenant: Vec<_> =
        it.beside(Kind::Policy).filter(|(_, policy)| text::mentions(&policy.definition, it.tenant)).collect();
    // Permissive policies add up, so one that is open to all undoes the others.
    let open = it.beside(Kind::Policy).find(|(_, policy)| {
        policy.definition.starts_with("FOR ") && policy.definition.contains(" TO PUBLIC USING (true)")
    });
    let restricted = on_tenant.iter().any(|(_, policy)| policy.definition.starts_with("AS RESTRICTIVE "));
    let confined = it.beside(Kind::RowSecurity).next().is_some() && !on_tenant.is_empty();
    if let Some((key, _)) = open.filter(|_| confined && !restricted) {
        return Some(format!(
            "policy {} opens every tenant's rows to every role; drop it, or name its roles",
            key.name
        ));
    }
    (!confined).then(|| {
        format!(
            "a query that forgets its filter sees every tenant; enable row security, with a policy on {}",
            it.tenant
        )
    })
}

/// Without `pg_temp` at its end, a path has it at its start. An empty path forces every name to be written in full,
/// and a standard body is bound when it is created, so both pass.
pub(super) fn open_search_path(it: &Subject<'_>) -> Option<String> {
    let (header, _) = text::split_once(&it.object.definition, "\nAS $").filter(|_| it.key.kind == Kind::Function)?;
    let path = header.lines().find_map(|line| line.trim().strip_prefix("SET search_path TO "));
    let closed = path.is_some_and(|path| path == "''" || path.ends_with("'pg_temp'"));
    let compiled = header.lines().any(|line| matches!(line.trim(), "LANGUAGE internal" | "LANGUAGE c"));
    (!closed && !compiled).then(|| {
        "a caller's table or function can stand in for one that it names; add SET search_path = pg_catalog, pg_temp"
            .into()
    })
}
