//! Plays one schedule on two connections, while a third asks the server which of them waits.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use sea_orm::IsolationLevel;
use sea_orm::sqlx::{self, PgConnection, PgPool};
use tokio::sync::Mutex;

use super::{Ending, RaceError, Run, Side, Step, execute};

/// How long a step has before the server is asked about it. No result depends on this.
const GLANCE: Duration = Duration::from_millis(1);

/// A wait that neither side will end, as for a third session's lock, becomes an error.
const GREETING: &str = "SELECT pg_backend_pid(), set_config('lock_timeout', '60s', false)";
const WAITS: &str = "SELECT $2 = ANY (pg_blocking_pids($1))";
/// The server would take a second to find each deadlock, and only a superuser may shorten that.
const END_DEADLOCK: &str = "
SELECT CASE WHEN $2 = ANY (pg_blocking_pids($1)) AND $1 = ANY (pg_blocking_pids($2))
            THEN pg_cancel_backend($1) ELSE false END";

pub(super) struct Track {
    pub observer: PgConnection,
    lanes: [Lane; 2],
}

struct Lane {
    pid: i32,
    connection: Arc<Mutex<PgConnection>>,
    /// The step that was sent and has not been answered.
    sent: Option<(Step, BoxFuture<'static, sqlx::Result<()>>)>,
}

impl Lane {
    async fn open(pool: &PgPool) -> sqlx::Result<Self> {
        let mut connection = pool.acquire().await?.detach();
        let pid = sqlx::query_scalar(GREETING).fetch_one(&mut connection).await?;
        Ok(Self { pid, connection: Arc::new(Mutex::new(connection)), sent: None })
    }

    fn send(&mut self, step: Step, sql: String) {
        let connection = Arc::clone(&self.connection);
        let answer = async move {
            let mut connection = connection.lock().await;
            let answer = execute(&mut connection, &sql).await;
            if answer.is_err() {
                execute(&mut connection, "ROLLBACK").await?;
            }
            answer
        };
        self.sent = Some((step, Box::pin(answer)));
    }
}

impl Track {
    /// The connections leave the pool, so that no open transaction returns to it after an error.
    pub async fn open(pool: &PgPool) -> sqlx::Result<Self> {
        let lanes = [Lane::open(pool).await?, Lane::open(pool).await?];
        Ok(Self { observer: pool.acquire().await?.detach(), lanes })
    }

    pub async fn play(
        &mut self,
        isolation: [IsolationLevel; 2],
        order: &[(Side, Step)],
        statement: impl Fn(Side, usize) -> String,
    ) -> Result<Run, RaceError> {
        let endings = [Ending::Committed, Ending::Committed];
        let mut run = Run { isolation, steps: Vec::new(), endings, commits: Vec::new(), blocked: false, leaked: false };
        let mut planned = order.to_vec();
        while !planned.is_empty() || self.lanes.iter().any(|lane| lane.sent.is_some()) {
            let free = planned.iter().position(|(side, _)| self.lanes[*side as usize].sent.is_none());
            if let Some((side, step)) = free.map(|position| planned.remove(position)) {
                let sql = match step {
                    Step::Begin => {
                        format!("BEGIN ISOLATION LEVEL {}; SELECT", isolation[side as usize])
                    }
                    Step::Statement(at) => statement(side, at),
                    Step::DeferredChecks => "SET CONSTRAINTS ALL IMMEDIATE".into(),
                    Step::Commit => "COMMIT".into(),
                };
                self.lanes[side as usize].send(step, sql);
                run.steps.push((side, step));
            }
            // The side that just moved goes first, since its answer may free the other.
            let latest = run.steps.last().map_or(Side::First, |(side, _)| *side);
            for side in [latest, latest.other()] {
                self.follow(side, &mut run).await?;
            }
            planned.retain(|(side, _)| run.endings[*side as usize] == Ending::Committed);
        }
        Ok(run)
    }

    /// Waits until this side's step is answered, or is blocked by a side that can go on.
    async fn follow(&mut self, side: Side, run: &mut Run) -> Result<(), RaceError> {
        let rival = &self.lanes[side.other() as usize];
        let (rival, rival_is_busy) = (rival.pid, rival.sent.is_some());
        let lane = &mut self.lanes[side as usize];
        let Some((step, mut pending)) = lane.sent.take() else {
            return Ok(());
        };
        let ask = |sql: &'static str| sqlx::query_scalar::<_, bool>(sql).bind(lane.pid).bind(rival);
        let (answer, cancelled) = loop {
            if let Ok(answer) = tokio::time::timeout(GLANCE, &mut pending).await {
                break (answer, false);
            }
            if ask(WAITS).fetch_one(&mut self.observer).await? {
                run.blocked = true;
                if !rival_is_busy {
                    lane.sent = Some((step, pending));
                    return Ok(());
                }
                if ask(END_DEADLOCK).fetch_one(&mut self.observer).await? {
                    break (pending.await, true);
                }
            }
        };
        match answer {
            Ok(()) if step == Step::Commit => run.commits.push(side),
            Ok(()) => {}
            Err(_) if cancelled => run.endings[side as usize] = Ending::Deadlocked,
            Err(error) => run.endings[side as usize] = ending(&error).ok_or(RaceError::Step(side, step, error))?,
        }
        Ok(())
    }
}

fn ending(error: &sqlx::Error) -> Option<Ending> {
    const RAISE_EXCEPTION: &str = "P0001";
    let answer = error.as_database_error()?;
    match &*answer.code()? {
        "40001" => Some(Ending::Conflicted),
        "40P01" => Some(Ending::Deadlocked),
        code if code.starts_with("23") || code == RAISE_EXCEPTION => {
            Some(Ending::Refused(answer.constraint().unwrap_or(answer.message()).to_owned()))
        }
        _ => None,
    }
}
