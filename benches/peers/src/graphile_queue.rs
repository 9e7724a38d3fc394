//! `graphile_worker`, with the local queue and batched completions of its guide.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use graphile_worker::{IntoTaskHandlerResult, JobSpec, LocalQueueConfig, TaskHandler, WorkerContext, WorkerOptions};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sqlx::PgPool;

use crate::history::{Post, store};
use crate::letters::{IN_FLIGHT, idle_pause};

#[derive(Clone, Deserialize, Serialize)]
struct SendMail {
    attempts: Vec<i64>,
}

impl TaskHandler for SendMail {
    const IDENTIFIER: &'static str = "send_mail";

    async fn run(self, context: WorkerContext) -> impl IntoTaskHandlerResult {
        let post = context.get_ext::<Arc<Post>>().expect("the worker was given one");
        post.send(&self.attempts).await
    }
}

fn options(pool: &PgPool, post: &Arc<Post>) -> WorkerOptions {
    WorkerOptions::default()
        .pg_pool(pool.clone())
        .complete_job_batch_delay(Duration::from_millis(5))
        .add_extension(Arc::clone(post))
        .define_job::<SendMail>()
}

pub async fn deliver(pool: PgPool, count: usize, per_job: usize) -> Result<Json> {
    let post = Post::new(&pool, count);
    let jobs_in_flight = IN_FLIGHT / per_job;
    let worker = options(&pool, &post)
        .concurrency(jobs_in_flight)
        .local_queue(LocalQueueConfig::default().with_size(jobs_in_flight))
        .poll_interval(Duration::from_millis(5))
        .init()
        .await?;
    let spec = JobSpec::default();
    post.measure(
        async |transaction, attempts| {
            let job = |attempts: &[i64]| (SendMail { attempts: attempts.to_vec() }, &spec);
            let jobs: Vec<_> = attempts.chunks(per_job).map(job).collect();
            worker.create_utils().with_executor(transaction).add_jobs(&jobs).await?;
            Ok(())
        },
        async { Ok(worker.run().await?) },
    )
    .await
}

/// From each request's commit to the transport. One handler and no local queue wake soonest.
pub async fn wake(pool: PgPool, count: usize) -> Result<Json> {
    let post = Post::new(&pool, count);
    let worker = options(&pool, &post).concurrency(1).init().await?;
    let (queue, mut handed_over) = (worker.create_utils(), post.handed_over.subscribe());
    tokio::spawn(async move { worker.run().await });
    let mut waits = Vec::new();
    for number in 0..count {
        tokio::time::sleep(idle_pause(number)).await;
        let mut transaction = pool.begin().await?;
        let attempts = store(&mut transaction, number..number + 1).await?;
        let job = SendMail { attempts };
        queue.clone().with_executor(&mut transaction).add_job(job, JobSpec::default()).await?;
        let start = Instant::now();
        transaction.commit().await?;
        handed_over.changed().await?;
        waits.push((*handed_over.borrow() - start).as_secs_f64());
    }
    post.done.notified().await;
    Ok(json!({ "waits": waits }))
}
