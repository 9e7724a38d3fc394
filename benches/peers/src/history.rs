//! What an application adds to a job queue to keep the history that Lastro keeps.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use serde_json::{Value as Json, json};
use sqlx::{PgConnection, PgPool, Postgres, Transaction};
use tokio::sync::{Notify, watch};
use uuid::Uuid;

use crate::letters::{BATCH, CLIENTS, Letter, letter, tenant_of};

const STORE: &str = "
    WITH messages AS (
        INSERT INTO lastro.email_messages (tenant_id, delivery_key, purpose, subject, content_text, content_html)
        SELECT $1, unnest($2::uuid[]), unnest($3::text[]), unnest($4::text[]), unnest($5::text[]), unnest($6::text[])
        RETURNING id, delivery_key, purpose)
    INSERT INTO lastro.email_delivery_attempts
        (tenant_id, email_message_id, delivery_key, purpose, recipient_email, scope_context)
    SELECT $1, id, delivery_key, purpose, recipient, context
    FROM messages JOIN unnest($2, $7::text[], $8::jsonb[]) AS given (delivery_key, recipient, context) USING (delivery_key)
    RETURNING id";

/// Stores these letters, each with its queued attempt, in one statement.
pub async fn store(db: &mut PgConnection, numbers: Range<usize>) -> Result<Vec<i64>> {
    let tenant = tenant_of(numbers.start / BATCH);
    let letters: Vec<Letter> = numbers.map(letter).collect();
    let column = |field: fn(&Letter) -> &str| letters.iter().map(field).collect::<Vec<_>>();
    let query = sqlx::query_scalar(STORE)
        .bind(tenant)
        .bind(letters.iter().map(|_| Uuid::now_v7()).collect::<Vec<_>>())
        .bind(column(|it| it.purpose))
        .bind(column(|it| &it.subject))
        .bind(column(|it| &it.text))
        .bind(column(|it| &it.html))
        .bind(column(|it| &it.recipient))
        .bind(letters.iter().map(|it| it.context.clone()).collect::<Vec<_>>());
    Ok(query.fetch_all(db).await?)
}

/// What handlers share.
#[derive(Debug)]
pub struct Post {
    pool: PgPool,
    count: usize,
    left: AtomicUsize,
    /// The last outcome has been recorded.
    pub done: Notify,
    /// When a message last reached the transport.
    pub handed_over: watch::Sender<Instant>,
}

impl Post {
    pub fn new(pool: &PgPool, count: usize) -> Arc<Self> {
        let handed_over = watch::Sender::new(Instant::now());
        Arc::new(Self { pool: pool.clone(), count, left: count.into(), done: Notify::new(), handed_over })
    }

    /// Requests all the mail, each batch in one transaction with its jobs, and then runs the worker
    /// until the last outcome is recorded.
    pub async fn measure(
        &self,
        enqueue: impl AsyncFn(&mut Transaction<'static, Postgres>, Vec<i64>) -> Result<()>,
        work: impl Future<Output = Result<()>>,
    ) -> Result<Json> {
        let client = async |first: usize| {
            for start in (first * BATCH..self.count).step_by(CLIENTS * BATCH) {
                let mut transaction = self.pool.begin().await?;
                let attempts = store(&mut transaction, start..self.count.min(start + BATCH)).await?;
                enqueue(&mut transaction, attempts).await?;
                transaction.commit().await?;
            }
            anyhow::Ok(())
        };
        let start = Instant::now();
        futures_util::future::try_join_all((0..CLIENTS).map(|first| client(first))).await?;
        let request = start.elapsed().as_secs_f64();
        // Their statements are planned from statistics, so they get fresh ones, off the clock.
        sqlx::query("ANALYZE").execute(&self.pool).await?;
        let start = Instant::now();
        tokio::select! {
            stopped = work => anyhow::bail!("the worker stopped early: {stopped:?}"),
            () = self.done.notified() => Ok(json!({"request": request, "drain": start.elapsed().as_secs_f64()})),
        }
    }

    /// Reads each message, gives it to a transport that does nothing, and records the outcome.
    pub async fn send(&self, attempts: &[i64]) -> Result<(), sqlx::Error> {
        // A list of one would have the statement planned at every call.
        let among = if attempts.len() == 1 { "a.id = ($1::bigint[])[1]" } else { "a.id = ANY ($1)" };
        let read = format!(
            "SELECT a.recipient_email, m.subject, m.content_text, m.content_html
             FROM lastro.email_delivery_attempts a JOIN lastro.email_messages m ON m.id = a.email_message_id
             WHERE {among} AND a.status = 'queued'"
        );
        let record = format!(
            "UPDATE lastro.email_delivery_attempts a
             SET status = 'sent', sent_at = now(), updated_at = now(), provider = 'null' WHERE {among}"
        );
        let mut db = self.pool.acquire().await?;
        let mail: Vec<(String, String, String, String)> =
            sqlx::query_as(sqlx::AssertSqlSafe(read)).bind(attempts).fetch_all(&mut *db).await?;
        self.handed_over.send_replace(Instant::now());
        sqlx::query(sqlx::AssertSqlSafe(record)).bind(attempts).execute(&mut *db).await?;
        if self.left.fetch_sub(mail.len(), Relaxed) == mail.len() {
            self.done.notify_one();
        }
        Ok(())
    }
}
