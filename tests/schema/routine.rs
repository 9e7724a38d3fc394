//! The cases of the rules that many tables share.

use lastro::RuleKind;
use lastro::entity::declare::Declared;

use crate::case::Case;
use crate::world::By;
use crate::writer::Writer;

const NAMES: &str = "users.name tenants.name teams.name brokers.name access_profiles.name
    platform_profiles.name banks.name bank_users.username campuses.name";
const CODES: &str = "tenants.slug permissions.code banks.code credentials.kind events.name
    task_executions.name task_executions.failure_reason affiliations.type notifications.type
    email_delivery_attempts.failure_reason";
const ADDRESSES: &str = "affiliations.email email_delivery_attempts.recipient_email";
const INSTANTS: &str = "events.occurred_at task_executions.started_at task_executions.deadline_at
    task_executions.finished_at";
const ENUMS: [(&str, &str); 7] = [
    ("tenants.status", "active suspended"),
    ("user_logins.kind", "email username phone cpf"),
    ("permission_allowances.scope access_profile_permissions.profile_scope", "broker tenant platform"),
    ("permission_allowances.reach access_profile_permissions.reach", "own team broker tenant platform"),
    ("task_executions.status", "running succeeded failed abandoned"),
    (
        "email_messages.purpose email_delivery_attempts.purpose",
        "notification account_created new_affiliation account_email_changed administrative_change",
    ),
    ("email_delivery_attempts.status", "queued sent failed"),
];
const PERIODS: &str = "membership_teams membership_brokers bank_assignments credential_versions";
const SET_ONCE: &str =
    "memberships.removed_at user_logins.retired_at platform_grants.revoked_at credentials.revoked_at";
const PERMANENT: &str = "guards events task_executions email_messages email_delivery_attempts";
const CATALOGUES: &str = "permissions permission_allowances banks";

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for table in lastro::entity::schema().tables() {
        let mut writer = Writer { table, name: &table.name.table, cases: &mut cases };
        writer.identity();
        writer.tenancy();
        writer.texts();
        writer.times();
        writer.permanence();
    }
    cases
}

/// Whether this is a primary key, or a key that holds one and exists to be pointed at.
pub fn is_identity(declared: &Declared) -> bool {
    declared.kind == RuleKind::PrimaryKey
        || declared.kind == RuleKind::Unique && declared.columns.iter().any(|column| column == "id")
}

impl Writer<'_> {
    fn identity(&mut self) {
        for key in self.table.rules.iter().filter(|key| is_identity(key)) {
            let whole = format!("({}) IS NOT NULL", key.columns.join(", "));
            let id = key.columns.iter().find(|column| column.ends_with("id") && *column != "tenant_id");
            let fresh = self.copy_where(&[(id.unwrap(), "500")], &whole);
            self.accepts(key.rule.name(), By::Alone, fresh);
            self.refuses(key.rule.name(), By::Alone, self.copy_where(&[], &whole));
        }
    }

    fn tenancy(&mut self) {
        let table = self.name;
        let policy = format!("{table}_tenant_policy");
        if self.is_in(CATALOGUES) {
            self.accepts(&policy, By::Tenant, format!("SELECT count(*) > 1 FROM {table}"));
            self.refuses(&policy, By::Tenant, self.copy(&[]));
            self.refuses(&policy, By::Tenant, format!("UPDATE {table} SET created_at = now()"));
            self.refuses(&policy, By::Tenant, format!("DELETE FROM {table}"));
        }
        if !self.table.columns.iter().any(|field| field.name == "tenant_id") {
            return;
        }
        let in_tenant = |tenant| self.copy(&[("tenant_id", tenant)]);
        let (own, other, unknown) = (in_tenant("1"), in_tenant("2"), in_tenant("9"));
        self.accepts(&policy, By::Tenant, format!("SELECT bool_and(tenant_id = 1) FROM {table}"));
        self.accepts(&policy, By::Alone, format!("SELECT enter_tenant(1); {own}"));
        self.refuses(&policy, By::Tenant, other.clone());

        let frozen = format!("{table}_frozen_tenant_check");
        let moved = format!("UPDATE {table} SET tenant_id = 2");
        self.accepts(&frozen, By::Alone, format!("UPDATE {table} SET tenant_id = tenant_id"));
        self.refuses(&frozen, By::Alone, format!("SET LOCAL session_replication_role = replica; {moved}"));
        self.refuses(&frozen, By::Alone, moved);

        if self.table.columns[0].identity {
            let key = format!("{table}_tenant_fkey");
            self.accepts(&key, By::Alone, other);
            self.refuses(&key, By::Alone, unknown);
        }
    }

    fn texts(&mut self) {
        for column in self.columns_in(NAMES) {
            let bad = ["''", r"E' \t\n'", r"U&'\00A0\200B'", "repeat('a', 201)"];
            self.values(column, "is not blank", &["'a'", "repeat('é', 200)"], &bad);
        }
        for column in self.columns_in(CODES) {
            let bad = ["''", "'Upper'", "'a b'", "'é'", r"E'a\n'", "repeat('a', 121)"];
            self.values(column, "is 1 to 120", &["'a_z.0-9'", "repeat('a', 120)"], &bad);
        }
        for column in self.columns_in(ADDRESSES) {
            let good = ["'José+x@exemplo.test'", "repeat('a', 252) || '@b'"];
            let bad = ["''", "'a'", "'@b'", "'a@'", "'a@b@c'", "repeat('a', 253) || '@b'"];
            self.values(column, "is an address", &good, &bad);
            let unseen = ["'a b@c'", r"E'a@b\n'", r"U&'\200Fa@b'", r"U&'a\00AD@b'", r"U&'a\070F@b'"];
            self.values(column, "must not hold", &good, &unseen);
        }
        for (columns, variants) in ENUMS {
            for column in self.columns_in(columns) {
                let rule = self.rule_of(column, "is one of");
                for variant in variants.split(' ') {
                    self.accepts(rule, By::Alone, self.copy(&[(column, &format!("'{variant}'"))]));
                    let shouted = format!("upper('{variant}')");
                    self.refuses(rule, By::Alone, self.copy(&[(column, &shouted)]));
                }
            }
        }
    }

    fn times(&mut self) {
        let table = self.name;
        for column in self.columns_in(INSTANTS) {
            let rule = self.rule_of(column, "is a finite");
            self.accepts(rule, By::Alone, self.copy(&[(column, "'1900-01-01'")]));
            self.refuses(rule, By::Alone, self.copy(&[(column, "'infinity'")]));
            self.refuses(rule, By::Alone, self.copy(&[(column, "'-infinity'")]));
        }
        if self.is_in(PERIODS) {
            let rule = format!("{table}_period_check");
            let set = |values| format!("UPDATE {table} SET {values} WHERE id = 12");
            self.accepts(&rule, By::Service, set("ends_at = starts_at + '1 microsecond'"));
            for values in [
                "ends_at = starts_at",
                "ends_at = starts_at - interval '1 day'",
                "ends_at = 'infinity'",
                "starts_at = '-infinity'",
                "starts_at = 'infinity', ends_at = NULL",
            ] {
                self.refuses(&rule, By::Service, set(values));
            }
        }
        for column in self.columns_in(SET_ONCE) {
            let rule = self.rule_of(column, "is set once");
            let set = |value: &str| format!("UPDATE {table} SET {column} = {value} WHERE {column} IS NOT NULL");
            self.accepts(rule, By::Service, set(column));
            self.accepts(rule, By::Alone, format!("UPDATE {table} SET {column} = now() WHERE {column} IS NULL"));
            for by in [By::Service, By::Replica] {
                self.refuses(rule, by, set("now()"));
            }
            self.refuses(rule, By::Replica, set("NULL"));
        }
    }

    fn permanence(&mut self) {
        if !self.is_in(PERMANENT) {
            return;
        }
        let table = self.name;
        let rule = format!("{table}_permanent_check");
        self.accepts(&rule, By::Alone, self.copy(&[]));
        for by in [By::Service, By::Tenant, By::Owner, By::Replica] {
            self.refuses(&rule, by, format!("DELETE FROM {table}"));
            self.refuses(&rule, by, format!("MERGE INTO {table} USING (SELECT) s ON true WHEN MATCHED THEN DELETE"));
        }
        for by in [By::Owner, By::Replica] {
            self.refuses(&rule, by, format!("TRUNCATE {table} CASCADE"));
        }
    }

    fn values(&mut self, column: &str, says: &str, good: &[&str], bad: &[&str]) {
        let rule = self.rule_of(column, says);
        for value in good {
            self.accepts(rule, By::Alone, self.copy(&[(column, value)]));
        }
        for value in bad {
            self.refuses(rule, By::Service, self.copy(&[(column, value)]));
        }
    }
}
