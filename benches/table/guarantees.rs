//! What each kind of guarantee adds to a write: a table of the backbone with that guard alone,
//! beside the same table with none.

use lastro::migration::connect;
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection, TransactionTrait};

use crate::harness::runs::{alternate, median, seconds};
use crate::harness::{Bench, Result};
use crate::world::{self, Part};

const WRITES: usize = 2_000;

/// A statement on one row of `table`, for each `i`.
struct Write {
    table: &'static str,
    verb: &'static str,
    sql: &'static str,
    /// Each guarantee, and the pattern of its guards' names.
    guarantees: &'static [(&'static str, &'static str)],
}

const ALL: (&str, &str) = ("**all of this table's**", "");

const WRITES_MEASURED: [Write; 8] = [
    Write {
        table: "membership_teams",
        verb: "INSERT",
        sql: "INSERT INTO lastro.membership_teams (tenant_id, membership_id, team_id)
              VALUES (world.tenant(i), i, world.group_of(i) + (world.place(i) + 1) % 2 * world.groups())",
        guarantees: &[
            ("foreign key to the tenant", "tenant_fkey"),
            ("same tenant, by a composite foreign key", "team_fkey"),
            ("supporting UNIQUE", "id_tenant_key"),
            ("a live child needs a live parent", "live_member_fkey"),
            ("one open row, by a partial unique index", "live_key"),
            ("no overlap, by EXCLUDE", "live_excl"),
            ("a finite period that is not empty", "period_check"),
            ALL,
        ],
    },
    Write {
        table: "user_logins",
        verb: "INSERT",
        sql: "INSERT INTO lastro.user_logins (tenant_id, membership_id, user_id, kind, value)
              VALUES (world.tenant(i), i, i, 'email', 'other' || i || '@example.test')",
        guarantees: &[
            ("a text enum", "kind_check"),
            ("an address", "(chars|email)_check"),
            ("a CPF's check digits", "cpf_check"),
            ALL,
        ],
    },
    Write {
        table: "teams",
        verb: "INSERT, in a tenant transaction",
        sql: "PERFORM lastro.enter_tenant(1) WHERE i = 1;
              INSERT INTO lastro.teams (tenant_id, name) VALUES (1, 'New ' || i)",
        guarantees: &[("the row policy", "lastro_tenant"), ("a name", "name_check"), ALL],
    },
    Write {
        table: "teams",
        verb: "UPDATE of every column",
        sql: "UPDATE lastro.teams SET tenant_id = tenant_id, name = 'New ' || i WHERE id = (i - 1) % (2 * world.groups()) + 1",
        guarantees: &[("a frozen column", "frozen_tenant_check")],
    },
    Write {
        table: "credentials",
        verb: "UPDATE",
        sql: "UPDATE lastro.credentials SET revoked_at = NULL WHERE id = (SELECT i)",
        guarantees: &[("set once", "once_revoked_check"), ("a rule across rows, at commit", "active_version_check")],
    },
    Write {
        table: "events",
        verb: "INSERT",
        sql: "INSERT INTO lastro.events (tenant_id, event_key, name) VALUES (1, world.key(-i), 'order.placed')",
        guarantees: &[("permanent", "permanent_check"), ("once per key, by UNIQUE", "event_key"), ALL],
    },
    Write {
        table: "email_delivery_attempts",
        verb: "INSERT",
        sql: "INSERT INTO lastro.email_delivery_attempts
                  (tenant_id, email_message_id, delivery_key, purpose, recipient_email, requested_by_affiliation_id)
              VALUES (1, world.size() + i, world.key(-i), 'notification', 'ana@example.test', 1)",
        guarantees: &[("the rules for new attempts", "start_check"), ("a place in the outbox", "outbox_check"), ALL],
    },
    Write {
        table: "email_delivery_attempts",
        verb: "UPDATE",
        sql: "UPDATE lastro.email_delivery_attempts SET status = 'sent', sent_at = now() WHERE id = -i",
        guarantees: &[("it ends once, and nothing else changes", "end_check|permanent_check"), ALL],
    },
];

/// Messages that have no attempt yet, and attempts that are queued.
const PENDING: &str = "
    INSERT INTO lastro.email_messages (id, tenant_id, delivery_key, purpose, subject, content_text) OVERRIDING SYSTEM VALUE
    SELECT world.size() + i, 1, world.key(-i), 'notification', 'Hello', 'Hello' FROM generate_series(1, 2 * :writes) i;
    INSERT INTO lastro.email_delivery_attempts (id, tenant_id, email_message_id, delivery_key, purpose, recipient_email)
    OVERRIDING SYSTEM VALUE
    SELECT -i, 1, world.size() + :writes + i, world.key(-:writes - i), 'notification', 'ana@example.test'
    FROM generate_series(1, :writes) i";

pub async fn measure(bench: &Bench) -> Result<()> {
    let database = bench.copy(&world::of(bench, 10_000, &Part::ALL).await?).await?;
    database.run(&PENDING.replace(":writes", &WRITES.to_string())).await?;
    let db = connect(&database.superuser_url).await?;
    println!("\n| Write of one row | With no guard | Guarantee | Adds |\n|---|---|---|---|");
    for write in &WRITES_MEASURED {
        for (guarantee, guards) in write.guarantees {
            let runs = alternate(7, ["^$", guards], async |kept| write.microseconds(&db, kept).await).await?;
            let [bare, guarded] = runs.map(median);
            println!(
                "| `{}`, {} | {bare:.0} µs | {guarantee} | {:.0} µs |",
                write.table,
                write.verb,
                (guarded - bare).round() + 0.0
            );
        }
    }
    bench.discard(database).await
}

impl Write {
    /// The server loops over the statements, so that no round trip or flush hides the difference.
    async fn microseconds(&self, db: &DatabaseConnection, kept: &str) -> Result<f64> {
        let Self { table, sql, .. } = self;
        db.execute_unprepared(&format!("VACUUM lastro.{table}, lastro.guards, lastro.email_outbox")).await?;
        let tx = db.begin().await?;
        tx.execute_unprepared(&format!(
            "CALL world.unguard('^{table}$', '{kept}'); SELECT set_config('role', service, true) FROM lastro.roles"
        ))
        .await?;
        let writes = format!(
            "DO $$ BEGIN FOR i IN 1 .. {WRITES} LOOP {sql}; ASSERT FOUND; END LOOP; END $$; SET CONSTRAINTS ALL IMMEDIATE"
        );
        let seconds = seconds(async { Ok(tx.execute_unprepared(&writes).await?) }).await?;
        tx.rollback().await?;
        Ok(seconds * 1e6 / WRITES as f64)
    }
}
