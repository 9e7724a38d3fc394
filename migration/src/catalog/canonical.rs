//! One spelling for definitions that PostgreSQL prints in more than one way.
//!
//! A dump and restore parses what the server printed, and that does not always give the same tree: nested `AND`s and
//! `OR`s (from `BETWEEN` and row-wise comparisons) merge, and the cast of a `varchar` list moves onto its items.

use std::fmt::Write;

use super::text;

/// The definition in the spelling that catalogues hold. It is still SQL, and means the same.
pub(super) fn canonical(definition: String) -> String {
    let definition = if definition.contains(is_unseen) { spell_out_unseen(&definition) } else { definition };
    let may_differ = [" AND ", " OR ", ")::text[]"].iter().any(|sign| definition.contains(sign));
    if may_differ { regroup(&definition) } else { definition }
}

/// Characters that an editor, a checkout or a reviewer could lose.
fn is_unseen(character: char) -> bool {
    !(character == ' ' || character.is_ascii_graphic() || character.is_alphanumeric())
}

fn spell_out_unseen(definition: &str) -> String {
    let mut spelled = String::with_capacity(definition.len());
    for (_, token) in text::tokens(definition) {
        if token.starts_with('\'') && token.contains(is_unseen) {
            spelled.push('E');
            token.chars().for_each(|character| push_escaped(&mut spelled, character));
        } else {
            // A function's body has the line ends of the checkout that it was created from.
            spelled.push_str(&token.replace("\r\n", "\n"));
        }
    }
    spelled
}

fn push_escaped(spelled: &mut String, character: char) {
    let _ = match u32::from(character) {
        _ if character == '\\' => spelled.write_str(r"\\"),
        _ if !is_unseen(character) => spelled.write_char(character),
        code @ ..=0xFFFF => write!(spelled, "\\u{code:04X}"),
        code => write!(spelled, "\\U{code:08X}"),
    };
}

fn regroup(mut rest: &str) -> String {
    let mut regrouped = String::with_capacity(rest.len());
    while let Some((before, inside, after)) = text::group(rest) {
        let (open, close) = if rest[before.len()..].starts_with('(') { ('(', ')') } else { ('[', ']') };
        let inside = merge(merge(regroup(inside), " AND "), " OR ");
        regrouped.push_str(before);
        rest = after;
        if let (Some(("ARRAY", items, "")), Some(after)) = (text::group(&inside), after.strip_prefix("::text[]")) {
            let items: Vec<_> = text::split(items, ", ").iter().map(|item| format!("({item})::text")).collect();
            let _ = write!(regrouped, "ARRAY[{}]", items.join(", "));
            rest = after;
        } else {
            let _ = write!(regrouped, "{open}{inside}{close}");
        }
    }
    regrouped + rest
}

/// `(a AND b) AND c` as `a AND b AND c`.
fn merge(expression: String, operator: &str) -> String {
    if !expression.contains(operator) {
        return expression;
    }
    let operands = text::split(&expression, operator);
    if operands.len() == 1 {
        return expression;
    }
    let merged: Vec<_> = operands
        .into_iter()
        .map(|operand| {
            text::enclosed(operand).filter(|inside| text::split_once(inside, operator).is_some()).unwrap_or(operand)
        })
        .collect();
    merged.join(operator)
}

#[cfg(test)]
mod tests {
    use super::canonical;

    #[test]
    fn only_nesting_that_changes_no_meaning_is_merged() {
        assert_eq!(canonical("CHECK ((((a) AND (b)) AND (c)))".into()), "CHECK (((a) AND (b) AND (c)))");
        for kept in ["CHECK ((((a) OR (b)) AND (c)))", "CHECK (((NOT (a AND b)) AND (c = '((x AND y) AND z)')))"] {
            assert_eq!(canonical(kept.into()), kept);
        }
    }

    #[test]
    fn characters_that_cannot_be_seen_are_spelled_out() {
        assert_eq!(canonical("(a ~ '\\d\r\n\u{200F}é')".into()), r"(a ~ E'\\d\u000D\u000A\u200Fé')");
    }
}
