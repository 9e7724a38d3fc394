//! Words for the rules that are one procedure call in `sql/`, which `generate` drafts.

use sea_orm::{IdenStatic, Iterable};

use super::entry::{Body, RULE};
use super::rules::{Draft, names};
use super::{Routine, RuleKind, Rules, SidecarFile, Table, TableName, Target};

impl<E: Table> Rules<E> {
    /// Each row belongs to the tenant in `column`, which is called `tenant_id`.
    ///
    /// It refers to `tenants` and never changes, a tenant transaction sees only its own rows, and
    /// other tenant tables may point at `(id, tenant_id)`.
    pub fn tenant_owned(&mut self, column: E::Column) {
        self.tenant_helper(column);
        let tenants = TableName { schema: "lastro".into(), table: "tenants".into() };
        self.table.refer(names([column]), Target { table: tenants, columns: vec!["id".into()] });
        let key = self.table.entries.iter().filter(|entry| entry.kind == RuleKind::PrimaryKey);
        // The tenant leads, so that this one index also serves its foreign key and its lists.
        let mut columns = names([column]);
        columns.extend(key.flat_map(|entry| entry.columns.clone()).filter(|name| name != column.as_str()));
        let sentence = format!("other tables may point at ({})", columns.join(", "));
        self.table.add_routine("id_tenant", sentence, RuleKind::Unique, columns, Body::KEY);
    }

    /// Like [`Self::tenant_owned`] without the two keys, for a narrow table that only triggers
    /// fill and nothing points at.
    pub fn tenant_helper(&mut self, column: E::Column) {
        if column.as_str() != "tenant_id" || self.table.field(column.as_str()).nullable {
            self.table.faults.push("a tenant table's tenant is a column `tenant_id` that is never NULL".into());
        }
        self.table.tenant_owned = true;
        self.frozen([column]);
        let sentence = "a tenant transaction reads and writes only its own tenant's rows";
        self.table.policy(sentence, "confine_to_tenant", "");
    }

    /// A tenant transaction may read every row of this global table.
    pub fn shared_with_tenants(&mut self) {
        self.shown_to_tenant("a tenant transaction reads every row, and writes none", "true");
    }

    /// A tenant transaction may read the rows of this global table for which the SQL `condition`
    /// is true. Without this it sees none.
    pub fn shown_to_tenant(&mut self, sentence: &str, condition: &str) {
        self.table.policy(sentence, "show_to_tenant", &format!(", $${condition}$$"));
    }

    /// `columns` never change.
    pub fn frozen(&mut self, columns: impl IntoIterator<Item = E::Column>) -> Routine<'_> {
        let columns = names(columns);
        let first = columns.first().map_or("", |first| first.strip_suffix("_id").unwrap_or(first));
        let subject = format!("frozen_{first}");
        let verb = if columns.len() == 1 { "changes" } else { "change" };
        let sentence = format!("`{}` never {verb}", columns.join("`, `"));
        let argument = format!(", '{{{}}}'", columns.join(","));
        self.table.guard(&subject, sentence, columns, "freeze_columns", &argument)
    }

    /// Once `column` has a value, it keeps it.
    pub fn set_once(&mut self, column: E::Column) -> Routine<'_> {
        let name = column.as_str();
        let subject = format!("once_{}", name.strip_suffix("_at").unwrap_or(name));
        self.table.guard(&subject, format!("`{name}` is set once"), names([column]), "set_once", &format!(", '{name}'"))
    }

    /// Rows are never changed, deleted or truncated, even by the owner or in replica mode.
    pub fn permanent(&mut self) -> Routine<'_> {
        let sentence = "a row is never changed or deleted".to_owned();
        self.table.guard("permanent", sentence, Vec::new(), "make_permanent", "")
    }

    /// Like [`Self::permanent`], but `changeable` columns, and generated ones, may be updated.
    pub fn permanent_except(&mut self, changeable: impl IntoIterator<Item = E::Column>) -> Routine<'_> {
        let changeable = names(changeable);
        let sentence = format!("a row is never deleted, and only `{}` may change", changeable.join("`, `"));
        let frozen = names(E::Column::iter()).into_iter().filter(|column| !changeable.contains(column));
        // Every column is listed, so that adding one changes the line and a step runs it again.
        let argument = format!(",\n    '{{{}}}'", frozen.collect::<Vec<_>>().join(","));
        self.table.guard("permanent", sentence, Vec::new(), "make_permanent", &argument)
    }
}

impl Draft {
    fn guard(
        &mut self,
        subject: &str,
        sentence: String,
        columns: Vec<String>,
        procedure: &str,
        rest: &str,
    ) -> Routine<'_> {
        let call = format!("CALL lastro.{procedure}('{}', '{RULE}'{rest});", self.name);
        self.add_routine(subject, sentence, RuleKind::Trigger, columns, Body::drafted(SidecarFile::Triggers, call))
    }

    fn policy(&mut self, sentence: &str, procedure: &str, rest: &str) {
        let body = Body::drafted(SidecarFile::Policies, format!("CALL lastro.{procedure}('{}'{rest});", self.name));
        self.add_routine("tenant", sentence.to_owned(), RuleKind::Policy, Vec::new(), body);
    }
}
