//! Writes cases for any table, from its declaration and its first row.

use lastro::entity::declare::TableDef;

use crate::case::Case;
use crate::world::By;

pub struct Writer<'a> {
    pub table: &'static TableDef,
    pub name: &'static str,
    pub cases: &'a mut Vec<Case>,
}

impl Writer<'_> {
    pub fn is_in(&self, tables: &str) -> bool {
        tables.split_whitespace().any(|table| table == self.name)
    }

    pub fn columns_in(&self, list: &'static str) -> Vec<&'static str> {
        let pairs = list.split_whitespace().filter_map(|it| it.split_once('.'));
        pairs.filter(|(table, _)| *table == self.name).map(|(_, column)| column).collect()
    }

    pub fn rule_of(&self, column: &str, says: &str) -> &'static str {
        let start = format!("`{column}` {says}");
        let found = self.table.rules.iter().find(|it| it.rule.sentence().starts_with(&start));
        found.unwrap_or_else(|| panic!("{} has no rule: {start}", self.name)).rule.name()
    }

    pub fn copy(&self, changes: &[(&str, &str)]) -> String {
        self.copy_where(changes, "true")
    }

    /// Inserts a row again, with other values in some columns.
    pub fn copy_where(&self, changes: &[(&str, &str)], condition: &str) -> String {
        let written = self.table.columns.iter().filter(|field| field.generated.is_none());
        let (columns, values): (Vec<&str>, Vec<&str>) = written
            .map(|field| {
                let change = changes.iter().find(|(column, _)| *column == field.name);
                (field.name.as_str(), change.map_or(field.name.as_str(), |(_, value)| *value))
            })
            .unzip();
        let (table, columns, values) = (self.name, columns.join(", "), values.join(", "));
        format!(
            "INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE
             SELECT {values} FROM (SELECT * FROM {table} WHERE {condition} ORDER BY 1 LIMIT 1) first"
        )
    }

    pub fn accepts(&mut self, rule: &str, by: By, sql: String) {
        self.cases.push(Case { rule: rule.into(), refused: false, by, sql });
    }

    pub fn refuses(&mut self, rule: &str, by: By, sql: String) {
        self.cases.push(Case { rule: rule.into(), refused: true, by, sql });
    }
}
