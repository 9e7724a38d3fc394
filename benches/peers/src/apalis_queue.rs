//! `apalis-postgres`, with the batches, spawned tasks and unlocked jobs of its examples.

use std::sync::Arc;

use anyhow::Result;
use apalis::prelude::*;
use apalis_postgres::queries::push_tasks;
use apalis_postgres::{Config, PostgresStorage};
use serde_json::Value as Json;
use sqlx::PgPool;

use crate::history::Post;
use crate::letters::IN_FLIGHT;

const QUEUE: &str = "mail";

async fn send(attempt: i64, post: Data<Arc<Post>>) -> Result<(), BoxDynError> {
    Ok(post.send(&[attempt]).await?)
}

pub async fn deliver(pool: PgPool, count: usize) -> Result<Json> {
    PostgresStorage::setup(&pool).await?;
    let post = Post::new(&pool, count);
    let config = Config::default().queue(QUEUE).batch_size(IN_FLIGHT).lock_tasks(false);
    let eager = Strategy::new().interval(std::time::Duration::from_millis(5));
    let backend = PostgresStorage::<i64>::new(&pool).with_config(config).poll_with_strategy(eager);
    let worker = WorkerBuilder::new("mailer")
        .backend(backend)
        .data(Arc::clone(&post))
        .concurrency(IN_FLIGHT)
        .parallelize(tokio::spawn)
        .build(send);
    post.measure(
        async |transaction, attempts| {
            let task = |attempt: i64| TaskBuilder::new(attempt.to_string().into_bytes()).build();
            Ok(push_tasks(&mut **transaction, QUEUE, attempts.into_iter().map(task).collect()).await?)
        },
        async { Ok(worker.run().await?) },
    )
    .await
}
