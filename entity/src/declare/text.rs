//! What text may hold and how it is compared, as SQL expressions.
//!
//! None of them depends on the database's locale: letters and spaces are listed by code point.

use sea_orm::sea_query::{Expr, ExprTrait, Func};

/// Spaces, controls and characters that print nothing, as the inside of a bracket expression.
const UNSEEN: &str = concat!(
    r"\u0001-\u0020\u007f-\u00a0\u00ad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2",
    r"\u115f\u1160\u1680\u17b4\u17b5\u180b-\u180f\u2000-\u200f\u2028-\u202f\u205f-\u206f\u2800",
    r"\u3000\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U000110bd\U000110cd\U00013430-\U0001343f",
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff",
);

/// The white space that NFKC leaves. `chr` keeps line breaks out of the catalogue's text.
const WHITE_SPACE: &str =
    "' ' || chr(9) || chr(10) || chr(11) || chr(12) || chr(13) || chr(133) || chr(5760) || chr(8232) || chr(8233)";

/// `value` in NFKC, with ASCII and Latin-1 letters in lower case, and trimmed.
pub fn folded(value: Expr) -> Expr {
    let upper: String = ('A'..='Z').chain('À'..='Þ').filter(|letter| *letter != '×').collect();
    let lower = upper.to_lowercase();
    let composed = Func::cust("normalize").arg(value).arg(Expr::cust("NFKC"));
    let lowered = Func::cust("translate").arg(composed).arg(literal(upper)).arg(literal(lower));
    Func::cust("btrim").arg(lowered).arg(Expr::cust(WHITE_SPACE)).into()
}

/// Whether `value` matches the regular expression `pattern`.
///
/// Bound the length with [`at_most`]: a counted repeat such as `{1,253}` is many times slower.
pub fn matches(value: Expr, pattern: &str) -> Expr {
    value.binary(sea_orm::sea_query::extension::postgres::PgBinOper::Regex, literal(pattern))
}

/// Whether `value` has at most so many characters.
pub fn at_most(value: Expr, characters: i32) -> Expr {
    Func::cust("length").arg(value).lte(Expr::Constant(characters.into()))
}

/// Whether `value` shows anything when printed.
pub fn is_not_blank(value: Expr) -> Expr {
    matches(value, &format!("[^{UNSEEN}]"))
}

/// Whether `value` is free of spaces, controls and invisible characters.
pub fn is_all_visible(value: Expr) -> Expr {
    matches(value, &format!("[{UNSEEN}]")).not()
}

/// Whether `value` is free of Unicode's line breaks and of controls other than the tab.
pub fn is_one_line(value: Expr) -> Expr {
    matches(value, r"[\u0001-\u0008\u000a-\u001f\u007f-\u009f\u2028\u2029]").not()
}

/// Whether `value` has one `@` between two parts, and at most 254 characters.
pub fn is_address(value: Expr) -> Expr {
    at_most(value.clone(), 254).and(matches(value, "^[^@]+@[^@]+$"))
}

/// Whether `value` is 1 to 120 characters of `a-z 0-9 _ . -`.
pub fn is_code(value: Expr) -> Expr {
    at_most(value.clone(), 120).and(matches(value, "^[a-z0-9_.-]+$"))
}

/// Text that stays in the statement where a query would bind it, so that the query's expression
/// is the very one in the schema.
pub fn literal(text: impl Into<String>) -> Expr {
    Expr::Constant(text.into().into())
}
