//! Gathers entities into domains, and checks them as a whole.

use std::collections::{HashMap, HashSet};

use super::rules::Draft;
use super::{Declared, Rules, Table, TableDef, TableName};

/// Everything that is wrong in a schema's declarations.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("the entities' declarations are wrong:\n  {}", faults.join("\n  "))]
pub struct DeclarationError {
    /// One line per fault: the table, the cause and the repair.
    pub faults: Vec<String>,
}

// `unwrap` and `main` print `Debug`, and the repair should be readable there too.
impl std::fmt::Debug for DeclarationError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// Tables that belong together: one page of the reference, and at first one migration step.
#[derive(Clone, Debug)]
pub struct Domain {
    /// Its name, in `a-z 0-9 _`.
    pub name: &'static str,
    /// What it is for.
    pub about: &'static str,
    /// Its tables, once it is part of a [`Schema`].
    pub tables: Vec<TableDef>,
    entities: Vec<fn() -> Draft>,
}

impl Domain {
    /// A domain with no tables yet.
    pub fn new(name: &'static str, about: &'static str) -> Self {
        Self { name, about, tables: Vec::new(), entities: Vec::new() }
    }

    /// Adds an entity's table.
    #[must_use]
    pub fn table<E: Table>(mut self, _entity: E) -> Self {
        self.entities.push(Rules::<E>::collect);
        self
    }
}

/// The checked declarations of one migration history.
#[derive(Clone, Debug)]
pub struct Schema {
    /// Its domains, in the order in which they are created.
    pub domains: Vec<Domain>,
}

impl Schema {
    /// A schema that stands on no other.
    ///
    /// # Errors
    ///
    /// Lists every wrong declaration.
    pub fn new(domains: impl IntoIterator<Item = Domain>) -> Result<Self, DeclarationError> {
        Self::on(&Self { domains: Vec::new() }, domains)
    }

    /// An application's schema, whose tables may point at those of `base`.
    ///
    /// # Errors
    ///
    /// Lists every wrong declaration.
    pub fn on(base: &Self, domains: impl IntoIterator<Item = Domain>) -> Result<Self, DeclarationError> {
        let mut domains: Vec<Domain> = domains.into_iter().collect();
        let mut faults = Vec::new();
        let mut drafts = Vec::new();
        let mut known: HashMap<TableName, (Option<usize>, bool)> =
            base.tables().map(|table| (table.name.clone(), (None, table.tenant_owned))).collect();
        for (position, domain) in domains.iter_mut().enumerate() {
            if !super::rule::is_plain(domain.name) {
                faults.push(format!("the domain `{}` needs a name in a-z, 0-9 and _", domain.name));
            }
            for draft in domain.entities.drain(..).map(|collect| collect()) {
                if known.insert(draft.name.clone(), (Some(position), draft.tenant_owned)).is_some() {
                    faults.push(format!("{}: the table is declared twice", draft.name));
                }
                drafts.push((position, draft));
            }
        }

        let mut taken = HashSet::new();
        for (position, mut draft) in drafts {
            draft.index_references();
            draft.validate(|table| known.get(table).map(|(_, tenant_owned)| *tenant_owned));
            let Draft { name, tenant_owned, fillfactor, columns, entries, faults: found, .. } = draft;
            faults.extend(found.iter().map(|fault| format!("{name}: {fault}")));
            let is_late = |table: &TableName| known.get(table).is_some_and(|(step, _)| *step > Some(position));
            let mut rules: Vec<Declared> = entries.into_iter().map(|entry| entry.settle(&name, is_late)).collect();
            rules.sort_by_key(|declared| declared.kind);
            for rule in rules.iter().map(|declared| declared.rule.name()) {
                if !taken.insert((name.schema.clone(), rule)) {
                    faults.push(format!("{name}: `{rule}` is used twice: give one of them a name of its own"));
                }
            }
            domains[position].tables.push(TableDef { name, tenant_owned, fillfactor, columns, rules });
        }
        if faults.is_empty() { Ok(Self { domains }) } else { Err(DeclarationError { faults }) }
    }

    /// Every table, domain by domain.
    pub fn tables(&self) -> impl Iterator<Item = &TableDef> {
        self.domains.iter().flat_map(|domain| &domain.tables)
    }

    /// Every rule and index, with its table.
    pub fn rules(&self) -> impl Iterator<Item = (&TableDef, &Declared)> {
        self.tables().flat_map(|table| table.rules.iter().map(move |declared| (table, declared)))
    }
}
