//! Cutting a script into statements.
//!
//! PostgreSQL wraps statements that arrive together in one transaction, so a step that runs
//! outside one must send them singly.

use crate::catalog::text::tokens;

/// One statement of a script, without the comments before it.
#[derive(Debug)]
pub(crate) struct Statement<'a> {
    pub(crate) sql: &'a str,
    /// The line of the script on which it starts, from 1.
    pub(crate) line: usize,
}

impl Statement<'_> {
    pub(super) fn controls_transaction(&self) -> bool {
        let mut words = self.sql.split_whitespace().take(3).map(str::to_uppercase);
        match words.next().as_deref() {
            Some("BEGIN" | "START" | "COMMIT" | "END" | "ABORT") => true,
            Some("ROLLBACK") => !words.any(|word| word == "TO"),
            _ => false,
        }
    }
}

pub(super) fn split(script: &str) -> Vec<Statement<'_>> {
    let mut statements = Vec::new();
    let mut start = None;
    let mut line = 1;
    // Semicolons end nothing inside brackets, or inside the body of a BEGIN ATOMIC function.
    let (mut brackets, mut blocks) = (0_usize, 0_usize);
    let mut previous = "";
    for (at, token) in tokens(script) {
        let is = |word: &str| token.eq_ignore_ascii_case(word);
        if token == ";" && brackets + blocks == 0 {
            if let Some((from, line)) = start.take() {
                statements.push(Statement { sql: &script[from..at], line });
            }
        } else if !(token.trim().is_empty() || token.starts_with("--") || token.starts_with("/*")) {
            start.get_or_insert((at, line));
            if token == "(" {
                brackets += 1;
            } else if token == ")" {
                brackets = brackets.saturating_sub(1);
            } else if is("ATOMIC") && previous.eq_ignore_ascii_case("BEGIN") || is("CASE") && blocks > 0 {
                blocks += 1;
            } else if is("END") {
                blocks = blocks.saturating_sub(1);
            }
            previous = token;
        }
        line += token.bytes().filter(|&byte| byte == b'\n').count();
    }
    statements.extend(start.map(|(from, line)| Statement { sql: &script[from..], line }));
    statements
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_semicolon_inside_a_text_a_comment_or_a_body_ends_nothing() {
        let statements = [
            r#"SELECT ';', 'it''s;', E'\';''é\';', ";" AS a$b$"#,
            "DO $x$ BEGIN PERFORM $$;$$; COMMIT; END $x$",
            "SELECT /* ; /* ; */ ; */ 1 -- ;\n + $1",
            "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END",
            "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)",
        ];
        let script = format!("-- first;\n{};;\n-- last", statements.join(";\n"));
        let found = split(&script);
        assert_eq!(found.iter().map(|it| it.sql).collect::<Vec<_>>(), statements);
        assert_eq!(found.iter().map(|it| it.line).collect::<Vec<_>>(), [2, 3, 4, 6, 7]);
    }

    #[test]
    fn what_is_never_closed_is_left_for_the_server_to_refuse() {
        for script in ["SELECT 'é", "SELECT $a$ ;", "SELECT /* ;", "SELECT E'\\"] {
            assert_eq!(split(script)[0].sql, script);
        }
    }
}
