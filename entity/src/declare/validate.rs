//! Finds what is wrong in one table's declarations.

use sea_orm::sea_query::{Token, Tokenizer};

use super::entry::{Body, Entry};
use super::rule::is_plain;
use super::rules::Draft;
use super::{Rule, RuleKind, TableName};

impl Draft {
    /// Records every fault, and which columns each CHECK concerns. `tenant_owned` answers for
    /// the tables that the schema knows.
    pub(super) fn validate(&mut self, tenant_owned: impl Fn(&TableName) -> Option<bool>) {
        let mut faults = Vec::new();
        let mut entries = std::mem::take(&mut self.entries);
        for entry in &mut entries {
            let mut found = Vec::new();
            found.extend(self.misnamed(entry));
            found.extend(self.crosses_tenants(entry, &tenant_owned));
            match &entry.body {
                Body::Check(sql) => entry.columns = self.columns_in(sql, &mut found),
                Body::Key { filter: Some(sql), .. } => drop(self.columns_in(sql, &mut found)),
                _ => {}
            }
            faults.extend(found.iter().map(|fault| format!("`{}` {fault}", entry.rule.name())));
        }
        self.entries = entries;
        for field in &self.columns {
            let mut found = Vec::new();
            if !is_plain(&field.name) || field.name.len() > 63 {
                found.push("is not 1 to 63 characters of a-z, 0-9 and _: rename it".to_owned());
            }
            if field.name == "tenant_id" && !self.tenant_owned {
                found.push("is not guarded: declare `t.tenant_owned(Column::TenantId)`".to_owned());
            }
            let checked = |entry: &Entry| entry.kind == RuleKind::Check && entry.columns == [field.name.as_str()];
            match &field.generated {
                Some(_) if field.default.is_some() || field.identity => {
                    found.push("is generated, so it can have no default or identity".to_owned());
                }
                Some(sql) => drop(self.columns_in(sql, &mut found)),
                None if self.narrow.contains(&field.name) && !self.entries.iter().any(checked) => {
                    found.push("is an enum with no CHECK: declare it with `t.text_enum` or `t.check`".to_owned());
                }
                None => {}
            }
            faults.extend(found.iter().map(|fault| format!("the column `{}` {fault}", field.name)));
        }
        if !is_plain(&self.name.schema) || !is_plain(&self.name.table) {
            faults.push("a schema's and a table's name hold only a-z, 0-9 and _".to_owned());
        }
        if self.fillfactor.is_some_and(|percent| !(10..=100).contains(&percent)) {
            faults.push("a fillfactor is from 10 to 100".to_owned());
        }
        self.faults.extend(faults);
    }

    fn misnamed(&self, entry: &Entry) -> Option<String> {
        let (name, table, suffix) = (entry.rule.name(), &self.name.table, entry.kind.suffix());
        if name.len() > Rule::MAX_NAME {
            Some(format!("is longer than {} bytes: give the rule a shorter name, or the table", Rule::MAX_NAME))
        } else if !is_plain(name) || !name.starts_with(&format!("{table}_")) || !name.ends_with(suffix) {
            Some(format!("must be named `{table}_<rule>{suffix}`"))
        } else if matches!(entry.body, Body::Key { .. }) && entry.columns.is_empty() {
            Some("has no columns".to_owned())
        } else {
            None
        }
    }

    fn crosses_tenants(&self, entry: &Entry, tenant_owned: impl Fn(&TableName) -> Option<bool>) -> Option<String> {
        let is_tenant = |column: &String| column == "tenant_id";
        match (&entry.body, entry.kind) {
            (Body::Reference(target), _) if tenant_owned(&target.table) == Some(true) => {
                let mut pairs = entry.columns.iter().zip(&target.columns);
                if !self.tenant_owned {
                    Some(format!("points from a global table at the tenant table {}", target.table))
                } else if !pairs.any(|(own, parent)| is_tenant(own) && is_tenant(parent)) {
                    Some("could point into another tenant: add `TenantId` to the relation's `from` and `to`".into())
                } else {
                    None
                }
            }
            (Body::Key { .. }, RuleKind::Unique) if self.tenant_owned && !entry.columns.iter().any(is_tenant) => {
                Some("would hold across tenants: declare it with `t.unique`, and include `tenant_id`".into())
            }
            _ => None,
        }
    }

    /// The columns that `sql` mentions, in the table's order. Another table's are faults.
    fn columns_in(&self, sql: &str, faults: &mut Vec<String>) -> Vec<String> {
        let tokens: Vec<Token<'_>> = Tokenizer::new(sql).iter().collect();
        for window in tokens.windows(3) {
            if let [Token::Quoted(table), Token::Punctuation("."), Token::Quoted(column)] = window
                && table.trim_matches('"') != self.name.table
            {
                faults.push(format!("uses {table}.{column}, which is another table's column"));
            }
        }
        // `Expr::col` leaves the table out, so there only the name can give it away.
        let words: Vec<&str> = tokens.iter().filter(|token| !token.is_space()).map(Token::as_str).collect();
        for window in [&[""], &words[..], &[""]].concat().windows(3) {
            let (before, word, after) = (window[0], window[1], window[2]);
            let is_column = word.starts_with('"')
                && !matches!(after, "." | "(")
                && ![".", ":", "AS", "COLLATE"].iter().any(|lead| before.eq_ignore_ascii_case(lead));
            if is_column && !self.columns.iter().any(|field| field.name == word.trim_matches('"')) {
                faults.push(format!("uses {word}, which is no column of this table"));
            }
        }
        let mentioned = |name: &&String| tokens.iter().any(|token| token.as_str().trim_matches('"') == *name);
        self.columns.iter().map(|field| &field.name).filter(mentioned).cloned().collect()
    }
}
