//! Takes SQL text apart without being misled by quotes, comments or brackets.

/// The length of the token that `sql` starts with: a comment, a quoted thing, a word or one character.
fn token_length(sql: &str) -> usize {
    let past = |start: usize, end: &str| sql[start..].find(end).map_or(sql.len(), |at| start + at + end.len());
    match sql.as_bytes() {
        [b'-', b'-', ..] => sql.find('\n').unwrap_or(sql.len()),
        [b'/', b'*', ..] => comment_length(sql.as_bytes()),
        [b'\'' | b'"', ..] => quoted_length(sql.as_bytes(), false),
        [b'E' | b'e', b'\'', ..] => 1 + quoted_length(&sql.as_bytes()[1..], true),
        [b'$', rest @ ..] => {
            let tag = rest.iter().take_while(|byte| in_word(**byte) && **byte != b'$').count();
            if rest.get(tag) == Some(&b'$') { past(tag + 2, &sql[..tag + 2]) } else { 1 }
        }
        bytes => bytes.iter().take_while(|byte| in_word(**byte)).count().max(1),
    }
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Block comments nest.
fn comment_length(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match bytes.get(at..at + 2) {
            Some(b"/*") => (at, depth) = (at + 2, depth + 1),
            Some(b"*/") => (at, depth) = (at + 2, depth - 1),
            Some(_) => at += 1,
            None => return bytes.len(),
        }
    }
    at
}

fn quoted_length(bytes: &[u8], backslash_escapes: bool) -> usize {
    let mut at = 1;
    while at < bytes.len() {
        let closes = bytes[at] == bytes[0];
        if closes && bytes.get(at + 1) != Some(&bytes[0]) {
            return at + 1;
        }
        at += if closes || (backslash_escapes && bytes[at] == b'\\') { 2 } else { 1 };
    }
    bytes.len()
}

/// Each token with its offset. Together they are the whole text.
pub(crate) fn tokens(sql: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (at, sql.get(at..).filter(|rest| !rest.is_empty())?);
        at += token_length(rest);
        Some((start, &sql[start..at]))
    })
}

/// The tokens outside all brackets, and the outermost brackets themselves.
fn outermost(sql: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut depth = 0_usize;
    tokens(sql).filter(move |(_, token)| match *token {
        "(" | "[" => {
            depth += 1;
            depth == 1
        }
        ")" | "]" => {
            depth = depth.saturating_sub(1);
            depth == 0
        }
        _ => depth == 0,
    })
}

/// What stands before and after the first `separator` outside quotes and brackets.
pub(crate) fn split_once<'a>(sql: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    outermost(sql).find_map(|(at, _)| Some((&sql[..at], sql[at..].strip_prefix(separator)?)))
}

/// The parts between each `separator` outside quotes and brackets. There is always at least one.
pub(crate) fn split<'a>(mut sql: &'a str, separator: &str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    while let Some((part, rest)) = split_once(sql, separator) {
        parts.push(part);
        sql = rest;
    }
    parts.push(sql);
    parts
}

/// What stands before, inside and after the first pair of parentheses or square brackets.
pub(crate) fn group(sql: &str) -> Option<(&str, &str, &str)> {
    let mut brackets = outermost(sql).filter(|(_, token)| matches!(*token, "(" | ")" | "[" | "]"));
    let ((open, _), (close, _)) = (brackets.next()?, brackets.next()?);
    Some((&sql[..open], &sql[open + 1..close], &sql[close + 1..]))
}

/// What is inside the parentheses, if they enclose the whole text.
pub(crate) fn enclosed(sql: &str) -> Option<&str> {
    match group(sql)? {
        ("", inside, "") => Some(inside),
        _ => None,
    }
}

/// Whether the text holds this identifier, outside literals and comments.
pub(crate) fn mentions(sql: &str, identifier: &str) -> bool {
    tokens(sql).any(|(_, token)| token == identifier)
}

/// A name, qualified or not, without the quotes that SQL puts around its parts.
pub(crate) fn unquote(name: &str) -> String {
    tokens(name)
        .map(|(_, token)| match token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inside) => inside.replace("\"\"", "\""),
            None => token.to_owned(),
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_inside_quotes_comments_and_brackets_do_not_split() {
        let sql = r#"a, f(b, c), 'd, ''e', "g, h", E'\', i', $x$ j, $$ $x$, k /* l, m */, ARRAY[n, o]"#;
        let parts =
            ["a", "f(b, c)", "'d, ''e'", r#""g, h""#, r"E'\', i'", "$x$ j, $$ $x$", "k /* l, m */", "ARRAY[n, o]"];
        assert_eq!(split(sql, ", "), parts);
    }

    #[test]
    fn an_identifier_is_not_found_in_a_literal_or_a_longer_word() {
        assert!(mentions("(new.name <> '')", "name"));
        assert!(!mentions("(username <> 'name')", "name"));
    }

    #[test]
    fn unfinished_text_is_one_last_token() {
        for sql in ["'é", "E'\\", "$a$ é", "/* é", "\"é"] {
            assert_eq!(tokens(sql).collect::<Vec<_>>(), [(0, sql)]);
        }
    }
}
