//! Words for what most columns need. The vocabulary names these rules and writes their sentences.

use sea_orm::sea_query::{Expr, ExprTrait, Nullable};
use sea_orm::{ActiveEnum, ActiveModelTrait, ActiveValue, IdenStatic, Iterable, Value};

use super::entry::{Body, Entry, RULE, routine_name};
use super::rules::names;
use super::{Routine, Rule, RuleKind, Rules, SidecarFile, Table, ddl, text};

/// A field that holds a text enum, or an optional one.
pub trait TextEnum<const OPTIONAL: bool>: Into<Value> + Sized {
    /// Each variant, with the text that stores it.
    fn variants() -> Vec<(Self, String)>;
}

impl<T: ActiveEnum<Value = String> + Into<Value>> TextEnum<false> for T {
    fn variants() -> Vec<(Self, String)> {
        T::iter().zip(T::values()).collect()
    }
}

impl<T: TextEnum<false> + Nullable> TextEnum<true> for Option<T> {
    fn variants() -> Vec<(Self, String)> {
        T::variants().into_iter().map(|(variant, text)| (Some(variant), text)).collect()
    }
}

impl<E: Table> Rules<E> {
    /// The field holds one of its enum's variants: `t.text_enum(|m| &mut m.status)`.
    pub fn text_enum<T: TextEnum<OPTIONAL>, const OPTIONAL: bool>(
        &mut self,
        field: fn(&mut E::ActiveModel) -> &mut ActiveValue<T>,
    ) -> Routine<'_> {
        let mut probe = <E::ActiveModel as ActiveModelTrait>::default();
        let mut texts = Vec::new();
        for (variant, text) in T::variants() {
            *field(&mut probe) = ActiveValue::Set(variant);
            texts.push(text);
        }
        let column = E::Column::iter().find(|column| !probe.is_not_set(*column));
        let column = column.expect("a text enum has a variant, and its accessor returns a field");
        let holds = format!("is one of `{}`", texts.join("`, `"));
        self.column_check(column, "", &holds, |value| value.is_in(texts))
    }

    /// `column` is not blank and has at most 200 characters.
    pub fn name(&mut self, column: E::Column) -> Routine<'_> {
        self.column_check(column, "", "is not blank and has at most 200 characters", |value| {
            text::at_most(value.clone(), 200).and(text::is_not_blank(value))
        })
    }

    /// `column` is 1 to 120 characters of `a-z 0-9 _ . -`.
    pub fn code(&mut self, column: E::Column) -> Routine<'_> {
        self.column_check(column, "", "is 1 to 120 characters of `a-z 0-9 _ . -`", text::is_code)
    }

    /// `column` is an e-mail address. That is this rule and [`Self::visible`]: whoever pasted
    /// a character that cannot be seen needs to be told so.
    pub fn address(&mut self, column: E::Column) -> Routine<'_> {
        self.visible(column);
        let holds = "is an address: one `@` between two parts, in at most 254 characters";
        self.column_check(column, "", holds, text::is_address)
    }

    /// `column` holds no space, control or invisible character.
    pub fn visible(&mut self, column: E::Column) -> Routine<'_> {
        let holds = "must not hold a space, a control or an invisible character";
        self.column_check(column, "_chars", holds, text::is_all_visible)
    }

    /// `column` has at most so many characters.
    pub fn max_length(&mut self, column: E::Column, characters: i32) -> Routine<'_> {
        let holds = format!("has at most {characters} characters");
        self.column_check(column, "_length", &holds, |value| text::at_most(value, characters))
    }

    /// The instant in `column` is not infinite.
    pub fn finite(&mut self, column: E::Column) -> Routine<'_> {
        self.column_check(column, "", "is a finite instant", |value| Expr::cust_with_expr("isfinite($1)", value))
    }

    /// `column` is generated: true while `condition` holds, and otherwise NULL.
    ///
    /// Put it in a parent's key and a child's foreign key, and a live child needs a live parent.
    /// The child keeps its plain foreign key too, since a NULL skips the check.
    pub fn live_while(&mut self, column: E::Column, condition: impl Into<Expr>) {
        if !self.table.field(column.as_str()).nullable {
            self.table.faults.push(format!(
                "`{}` is NULL once the row is no longer live: make it an `Option<bool>`",
                column.as_str()
            ));
        }
        self.generated(column, Expr::case(condition.into(), true));
    }

    /// The two columns are a period `[starts, ends)`: finite, never empty, and open while `ends`
    /// is NULL. It starts `now()` unless the entity has another default.
    pub fn period(&mut self, starts: E::Column, ends: E::Column) -> Routine<'_> {
        let columns = names([starts, ends]);
        self.table.field(&columns[0]).default.get_or_insert_with(|| ddl::expression(&super::now()));
        let (from, to) = (ddl::quote(&columns[0]), ddl::quote(&columns[1]));
        let body = Body::Check(format!("isfinite({from}) AND isfinite({to}) AND {to} > {from}"));
        let sentence = "a period is finite, and ends after it starts".to_owned();
        self.table.add_routine("period", sentence, RuleKind::Check, columns, body)
    }

    /// Rows that agree on `columns` have [periods](Self::period) that never overlap.
    ///
    /// That takes a partial unique index, which is `rule`, and an EXCLUDE. PostgreSQL may report
    /// either; callers always hear of `rule`.
    pub fn one_at_a_time(
        &mut self,
        rule: Rule,
        columns: impl IntoIterator<Item = E::Column> + Clone,
        (starts, ends): (E::Column, E::Column),
    ) {
        let bounds = names([starts, ends]);
        let is_period = |entry: &Entry| entry.kind == RuleKind::Check && entry.columns == bounds;
        if !self.table.entries.iter().any(is_period) {
            self.table
                .faults
                .push(format!("an empty period would slip past `{}`: declare `t.period` before it", rule.name()));
        }
        self.unique(rule, columns.clone()).only_where(Expr::col(ends).is_null());
        let columns = names(columns);
        let equal: String = columns.iter().map(|column| format!("{} WITH =, ", ddl::quote(column))).collect();
        let period = format!("tstzrange({})", ddl::quote_all(&bounds));
        // An empty range overlaps nothing, so the WHERE lets no row through. It keeps the planner
        // from this index, which it takes for as quick as a B-tree and is many times slower.
        let definition = format!("EXCLUDE USING gist ({equal}{period} WITH &&) WHERE (NOT isempty({period}))");
        let body = Body::drafted(SidecarFile::Exclusions, ddl::add_constraint(&self.table.name, RULE, &definition));
        let stem = rule.name().strip_suffix(RuleKind::Unique.suffix()).unwrap_or(rule.name());
        let twin = Rule::routine(format!("{stem}_excl"), format!("{}, in closed periods too", rule.sentence()));
        self.table.add(twin, RuleKind::Exclusion, columns, body).answers_as = Some(rule);
    }

    fn column_check(
        &mut self,
        column: E::Column,
        tag: &str,
        holds: &str,
        condition: impl FnOnce(Expr) -> Expr,
    ) -> Routine<'_> {
        let name = routine_name(&self.table.name.table, column.as_str(), tag, RuleKind::Check);
        let rule = Rule::routine(name, format!("`{}` {holds}", column.as_str()));
        let body = Body::Check(ddl::expression(&condition(Expr::col(column))));
        Routine(self.table.add(rule, RuleKind::Check, names([column]), body))
    }
}
