//! The normal form of each kind of login, as SQL expressions.

use sea_orm::sea_query::{Expr, ExprTrait, Func};

use crate::declare::text::{at_most, folded, literal, matches};

/// The login `value` of `kind` as it is compared. The column and the look-up both use this.
pub fn normalized(kind: Expr, value: Expr) -> Expr {
    // Word processors and phones write these in place of the ASCII hyphen.
    let separators = " .-\u{2010}\u{2012}\u{2013}";
    let dropped = Expr::case(kind.clone().eq(literal("phone")), literal(format!("{separators}()[]")))
        .case(kind.eq(literal("cpf")), literal(separators))
        .finally(literal(""));
    Func::cust("translate").arg(folded(value)).arg(dropped).arg(literal("")).into()
}

/// One alphabet keeps out the letters of others that look the same.
pub(super) fn is_latin(value: Expr) -> Expr {
    at_most(value.clone(), 254).and(matches(value, "^[!-~À-ÖØ-öø-ÿ]+$"))
}

pub(super) fn is_phone(value: Expr) -> Expr {
    matches(value, "^[+][0-9]{8,15}$")
}

pub(super) fn is_cpf(value: Expr) -> Expr {
    // `ascii` accepts any text, where a cast would raise before the pattern had its say.
    let digit = |position: i32| format!("(ascii(substr($1, {position}, 1)) - 48)");
    let check_digit = |position: i32| {
        let terms: Vec<String> = (1..position).map(|at| format!("{} * {}", digit(at), position + 1 - at)).collect();
        let right = format!("({}) * 10 % 11 % 10 = {}", terms.join(" + "), digit(position));
        Expr::cust_with_expr(right, value.clone())
    };
    let varied = Expr::cust_with_expr("$1 <> repeat(substr($1, 1, 1), 11)", value.clone());
    matches(value.clone(), "^[0-9]{11}$").and(varied).and(check_digit(10)).and(check_digit(11))
}
