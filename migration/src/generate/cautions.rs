//! Says what a statement costs on a table that already holds rows.

use crate::catalog::text;

/// What this statement locks, scans or can trip over. `None` if it only needs the table for an instant.
pub(super) fn caution(statement: &str) -> Option<String> {
    let statement = statement.split_whitespace().collect::<Vec<_>>().join(" ");
    let words = text::split(statement.trim_end_matches(';'), " ");
    let (table, name, cost) = match words.as_slice() {
        ["CREATE", "INDEX", name, "ON", table, ..] => (table, name, "builds an index, and blocks writes meanwhile"),
        ["CREATE", "UNIQUE", "INDEX", name, "ON", table, ..] => {
            (table, name, "builds an index, blocks writes meanwhile, and fails on duplicates")
        }
        ["ALTER", "TABLE", table, "ADD", "CONSTRAINT", name, kind, ..] => (
            table,
            name,
            match *kind {
                "CHECK" => "scans the table, blocks reads and writes meanwhile, and fails if a row breaks it",
                "FOREIGN" => "scans the table, blocks writes to it and to the parent meanwhile, and fails on an orphan",
                _ => "builds an index, blocks reads and writes meanwhile, and fails if rows conflict",
            },
        ),
        ["ALTER", "TABLE", table, "ALTER", "COLUMN", name, "SET", "NOT", "NULL"] => {
            (table, name, "scans the table, blocks reads and writes meanwhile, and fails on a NULL")
        }
        ["ALTER", "TABLE", table, "ADD", "COLUMN", name, definition @ ..] => (table, name, new_column(definition)?),
        _ => return None,
    };
    Some(format!("{} on {} {cost}", text::unquote(name), text::unquote(table)))
}

fn new_column(definition: &[&str]) -> Option<&'static str> {
    let default = definition.iter().position(|word| *word == "DEFAULT").map(|at| definition[at..].join(" "));
    let calls = |value: &str| {
        let tokens: Vec<_> = text::tokens(value).map(|(_, token)| token).collect();
        tokens.windows(2).any(|pair| pair[1] == "(" && pair[0] != "now" && pair[0].starts_with(char::is_alphabetic))
    };
    match default {
        _ if definition.contains(&"GENERATED") => Some("rewrites the table, and blocks reads and writes meanwhile"),
        Some(value) => calls(&value)
            .then_some("rewrites the table if its default is volatile, and blocks reads and writes meanwhile"),
        None => definition
            .ends_with(&["NOT", "NULL"])
            .then_some("fails if the table holds a row: give it a default, or make it optional"),
    }
}
