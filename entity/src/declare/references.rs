//! Turns an entity's relations into foreign keys, and gives each key its index.

use sea_orm::sea_query::TableRef;
use sea_orm::{ForeignKeyAction, Identity, Iterable, RelationDef, RelationTrait};

use super::entry::{Body, Entry};
use super::rules::Draft;
use super::{Rule, RuleKind, Rules, Table, TableName, Target, ddl};

impl<E: Table> Rules<E> {
    pub(super) fn read_relations(&mut self) {
        for relation in E::Relation::iter().map(|relation| relation.def()) {
            // SeaORM calls the side without the key the owner.
            if !relation.is_owner && !relation.skip_fk {
                self.table.read_relation(&relation);
            }
        }
    }

    /// Gives the foreign key of a `belongs_to` relation a name and a sentence of your own.
    pub fn foreign_key(&mut self, rule: Rule, relation: E::Relation) {
        let def = relation.def();
        match self.table.reference(&columns_of(&def.from_col), &target_of(&def)) {
            Some(entry) => entry.rule = rule,
            None => self.table.faults.push(format!(
                "`{}` names the relation {relation:?}, which holds no foreign key: make it `belongs_to`",
                rule.name()
            )),
        }
    }
}

impl Draft {
    fn read_relation(&mut self, relation: &RelationDef) {
        let (columns, target) = (columns_of(&relation.from_col), target_of(relation));
        let acts = |action| !matches!(action, None | Some(ForeignKeyAction::NoAction));
        if acts(relation.on_delete) || acts(relation.on_update) {
            self.faults.push(format!(
                "the relation to {} has `on_delete` or `on_update`: remove it, and change dependent rows explicitly",
                target.table
            ));
        }
        let entry = self.refer(columns, target);
        if let Some(name) = &relation.fk_name {
            entry.rule = Rule::routine(name.clone(), entry.rule.sentence().to_owned());
        }
    }

    /// The foreign key from `columns` to `target`, which is added unless it is there.
    pub(super) fn refer(&mut self, columns: Vec<String>, target: Target) -> &mut Entry {
        if let Some(position) = self.position_of(&columns, &target) {
            return &mut self.entries[position];
        }
        let subject = leading(&columns).to_owned();
        let mut sentence = format!("`{subject}` refers to a row of `{}`", target.table.table);
        let pinned: Vec<&str> = columns.iter().map(String::as_str).filter(|column| *column != subject).collect();
        if !pinned.is_empty() {
            sentence += &format!(" with the same `{}`", pinned.join("` and `"));
        }
        self.add_routine(&subject, sentence, RuleKind::ForeignKey, columns, Body::Reference(target)).0
    }

    fn reference(&mut self, columns: &[String], target: &Target) -> Option<&mut Entry> {
        self.position_of(columns, target).map(|position| &mut self.entries[position])
    }

    fn position_of(&self, columns: &[String], target: &Target) -> Option<usize> {
        self.entries.iter().position(|entry| {
            entry.columns == columns && matches!(&entry.body, Body::Reference(known) if known == target)
        })
    }

    /// Adds an index for each foreign key that has none, so that deleting a parent never scans
    /// this table.
    pub(super) fn index_references(&mut self) {
        let keys = self.entries.iter().filter(|entry| entry.kind == RuleKind::ForeignKey);
        for key in keys.map(|entry| entry.columns.clone()).collect::<Vec<_>>() {
            let subject = leading(&key);
            let present = format!("{} IS NOT NULL", ddl::quote(subject));
            let with_tenant = subject != "tenant_id" && key.iter().any(|column| column == "tenant_id");
            let serves = |entry: &Entry| {
                let Body::Key { filter, .. } = &entry.body else {
                    return false;
                };
                let starts = match entry.columns.as_slice() {
                    [tenant, second, ..] if with_tenant && tenant == "tenant_id" => second == subject,
                    columns => columns.first().is_some_and(|first| first == subject),
                };
                starts && filter.as_ref().is_none_or(|filter| filter.ends_with(&present) && !filter.contains(" AND "))
            };
            if self.entries.iter().any(serves) {
                continue;
            }
            let filter = self.field(subject).nullable.then(|| present.clone());
            let mut columns = vec![subject.to_owned()];
            columns.extend(with_tenant.then(|| "tenant_id".to_owned()));
            let sentence = format!("finds rows by `{subject}`");
            self.add_routine(subject, sentence, RuleKind::Index, columns, Body::Key { filter, nulls_equal: false });
        }
    }
}

/// The column that says what a key points at: the first that is not the tenant, if there is one.
fn leading(columns: &[String]) -> &str {
    columns.iter().map(String::as_str).find(|column| *column != "tenant_id").unwrap_or("tenant_id")
}

fn columns_of(identity: &Identity) -> Vec<String> {
    identity.iter().map(ToString::to_string).collect()
}

fn target_of(relation: &RelationDef) -> Target {
    let schema = match &relation.to_tbl {
        TableRef::Table(name, _) => name.0.as_ref().map(|schema| schema.1.to_string()),
        _ => None,
    };
    let table = TableName {
        schema: schema.unwrap_or_else(|| "public".to_owned()),
        table: relation.to_tbl.sea_orm_table().to_string(),
    };
    Target { table, columns: columns_of(&relation.to_col) }
}
