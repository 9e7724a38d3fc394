//! Holds the database against the ledger, and prints the report.

use std::collections::HashMap;

use lastro::migration::local::Server;
use lastro::migration::{History, verify::verify_data};
use lastro::sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, Statement, Value};

use crate::Result;
use crate::client::{DEADLOCKED, HUNG, UNEXPECTED};
use crate::ledger::{Entry, Fact, Ledger};

/// Each is a FROM clause that should give no row. `handed` is what the transport wrote down.
const MAIL: [(&str, &str); 5] = [
    ("attempts handed over twice", "(SELECT FROM handed GROUP BY id HAVING count(*) > 1) twice"),
    (
        "mails taken twice with no person asking",
        "handed one JOIN handed other ON other.key = one.key AND other.id > one.id
         WHERE one.taken AND other.taken AND NOT EXISTS (
             SELECT FROM lastro.email_delivery_attempts a
             WHERE a.delivery_key = one.key AND a.id > one.id AND a.requested_by_affiliation_id IS NOT NULL)",
    ),
    (
        "mails sent with no committed request",
        "handed h WHERE NOT EXISTS (SELECT FROM lastro.email_delivery_attempts a WHERE a.id = h.id AND a.delivery_key = h.key)",
    ),
    (
        "attempts marked sent and never taken",
        "lastro.email_delivery_attempts WHERE status = 'sent' AND id NOT IN (SELECT id FROM handed WHERE taken)",
    ),
    ("attempts left queued", "lastro.email_delivery_attempts WHERE status = 'queued'"),
];

async fn number(db: &DatabaseConnection, query: String, values: Vec<Value>) -> Result<u64> {
    let row = db.query_one_raw(Statement::from_sql_and_values(DbBackend::Postgres, query, values)).await?;
    Ok(row.ok_or("a count gave no row")?.try_get_by_index::<i64>(0)?.unsigned_abs())
}

pub async fn count(db: &DatabaseConnection, from: &str) -> Result<u64> {
    number(db, format!("SELECT count(*) FROM {from}"), Vec::new()).await
}

/// Says whether every promise was kept.
pub async fn give(server: &Server, db: &DatabaseConnection, ledger: &Ledger, memory: &[u64]) -> Result<bool> {
    let (mut facts, mut deletions) = (Vec::new(), HashMap::<_, i32>::new());
    let (mut attempts, mut keys, mut taken) = (Vec::new(), Vec::new(), Vec::new());
    for entry in ledger.read()? {
        match entry {
            Entry::Acknowledged(fact) => facts.push(fact),
            Entry::Deleting(row, change) => *deletions.entry(row).or_default() += change,
            Entry::Handed(attempt, key, took) => {
                attempts.push(attempt);
                keys.push(key);
                taken.push(took);
            }
        }
    }
    facts.retain(|fact| fact.unless.iter().all(|row| deletions.get(row).is_none_or(|open| *open == 0)));

    let mut counts = ledger.counts.lock().unwrap().clone();
    let mut broken = vec![("acknowledged writes lost", lost(db, &facts).await?)];
    for (what, from) in MAIL {
        let query = format!(
            "WITH handed (id, key, taken) AS (SELECT unnest($1), unnest($2), unnest($3)) SELECT count(*) FROM {from}"
        );
        broken.push((
            what,
            number(db, query, vec![attempts.clone().into(), keys.clone().into(), taken.clone().into()]).await?,
        ));
    }
    let report = verify_data(db, &History::lastro()).await?;
    if !report.is_clean() {
        eprintln!("{report}");
    }
    broken.push(("findings of verify --data", report.findings.len() as u64));
    broken.push(("deadlocks in the server's log", deadlocks(server)?));
    broken.extend([DEADLOCKED, HUNG, UNEXPECTED].map(|what| (what, counts.remove(what).unwrap_or_default())));
    let (middle, last) = (memory[memory.len() / 2 - 1], memory[memory.len() - 1]);
    broken.push(("memory grew by over a fifth in the second half", u64::from(last > middle + middle / 5)));

    counts.insert("acknowledged writes checked".into(), facts.len() as u64);
    counts.insert("attempts handed to the transport".into(), attempts.len() as u64);
    counts.insert(
        "milliseconds that the slowest operation took".into(),
        ledger.slowest.lock().unwrap().as_millis() as u64,
    );
    counts.iter().for_each(|(what, count)| println!("{count:>8}  {what}"));
    let memory: Vec<String> = memory.iter().map(|kib| format!("{:.1}", *kib as f64 / 1024.0)).collect();
    println!("\nMiB resident, at each tenth of the run: {}\n", memory.join(" "));
    broken.iter().for_each(|(what, count)| println!("{count:>8}  {what}"));
    Ok(!facts.is_empty() && !attempts.is_empty() && broken.iter().all(|(_, count)| *count == 0))
}

async fn lost(db: &DatabaseConnection, facts: &[Fact]) -> Result<u64> {
    let mut lost = 0;
    for some in facts.chunks(100) {
        let conditions: Vec<&str> = some.iter().map(|fact| &*fact.condition).collect();
        lost += count(db, &format!("unnest(ARRAY[{}]) AS holds WHERE NOT holds", conditions.join(", "))).await?;
    }
    Ok(lost)
}

/// From the log, since a crash resets the server's counters. It prints what each was about.
fn deadlocks(server: &Server) -> Result<u64> {
    let log = String::from_utf8_lossy(&std::fs::read(server.log_file())?).into_owned();
    let mut count = 0;
    for report in log.split("ERROR:  deadlock detected").skip(1) {
        eprintln!("deadlock:{}", report.split("STATEMENT:").next().unwrap_or_default());
        count += 1;
    }
    Ok(count)
}
