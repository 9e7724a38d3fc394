//! The `mail` commands, for the `lastro` program or an application's own.

use std::fmt::{self, Display};
use std::time::Duration;

use lastro_entity::mail::email_delivery_attempts;
use lastro_migration::cli::{Context, Failure, Outcome};
use sea_orm::{ActiveEnum, DatabaseConnection, EntityTrait};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};

use super::{EmailAttemptId, FailedDelivery, Mailer, Requested, Requester, Smtp, Tally};
use crate::{Error, MAX_PAGE_SIZE, Page, TenantId, tenancy};

/// Sends queued e-mail, and deals with what failed
#[derive(clap::Subcommand)]
pub enum Command {
    /// Sends queued e-mail until SIGTERM or Ctrl-C, then finishes what it holds
    Work(Work),
    /// Lists deliveries whose latest attempt failed; the exit status is 1 if there are any
    Failed {
        /// Only those of the tenant with this slug
        #[arg(long, value_name = "SLUG")]
        tenant: Option<String>,
        /// How many to list
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_PAGE_SIZE)))]
        limit: u32,
        /// Go on after this attempt
        #[arg(long, value_name = "ATTEMPT")]
        after: Option<EmailAttemptId>,
    },
    /// Queues the next attempt of each delivery; after outcome_unknown it may arrive twice
    Retry {
        /// Attempts, as `mail failed` lists them
        #[arg(required = true, value_name = "ATTEMPT")]
        attempts: Vec<EmailAttemptId>,
    },
    /// Fails all that is queued as outcome_unknown, as one must after restoring a backup
    Abandon {
        /// Only the mail of the tenant with this slug
        #[arg(long, value_name = "SLUG")]
        tenant: Option<String>,
    },
}

/// The options of `mail work`.
#[derive(clap::Args)]
pub struct Work {
    /// The mail server, as smtp://USER:PASSWORD@HOST:PORT or smtps://...
    #[arg(long, env = "SMTP_URL", hide_env_values = true, value_name = "URL")]
    smtp_url: Option<String>,
    /// The sender, as an address or as `Name <address>`
    #[arg(long, env = "MAIL_FROM", value_name = "SENDER")]
    from: Option<String>,
    /// How long a claim lasts; a send is cut off halfway through
    #[arg(long, default_value_t = 300, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    claim_seconds: u64,
    /// Only poll, as behind a pooler in transaction mode
    #[arg(long)]
    no_listen: bool,
}

impl Command {
    /// Runs the command on the context's database.
    pub async fn run(self, context: &Context) -> Result<Outcome, Failure> {
        match self {
            Self::Work(work) => work.run(context).await,
            Self::Failed { tenant, limit, after } => {
                let db = migrated(context).await?;
                let page = after.map_or(Page::first(limit), |after| Page::after(after, limit));
                let page = super::failed_deliveries(db, by_slug(db, tenant).await?, page).await?;
                let report = Failures { failed: page.items, more_after: page.next.and_then(|next| next.key()) };
                context.report(&report)?;
                Ok(Outcome::findings_if(!report.failed.is_empty()))
            }
            Self::Retry { attempts } => {
                let db = migrated(context).await?;
                let mut report = Retries::default();
                for attempt in attempts {
                    match retry(db, attempt).await {
                        Ok(latest) => report.retried.push(Retried { attempt, latest }),
                        Err(error) if error.is_refusal() || matches!(error, Error::NotFound(_)) => {
                            report.refused.push(Refused { attempt, reason: error.to_string() });
                        }
                        Err(error) => return Err(error.into()),
                    }
                }
                context.report(&report)?;
                Ok(Outcome::findings_if(!report.refused.is_empty()))
            }
            Self::Abandon { tenant } => {
                let db = migrated(context).await?;
                let abandoned = super::abandon_queued(db, by_slug(db, tenant).await?).await?;
                context.report(&Abandoned { abandoned })?;
                Ok(Outcome::Fine)
            }
        }
    }
}

impl Work {
    async fn run(self, context: &Context) -> Result<Outcome, Failure> {
        let url = self.smtp_url.ok_or("no mail server was named; set SMTP_URL, as in smtp://USER:PASSWORD@HOST:587")?;
        let from = self.from.ok_or("no sender was named; set MAIL_FROM, as in \"Acme <no-reply@acme.test>\"")?;
        let smtp = Smtp::new(&url, &from)?;
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let mailer = Mailer::new(migrated(context).await?.clone(), smtp)
            .claim_for(Duration::from_secs(self.claim_seconds))
            .listen(!self.no_listen);
        tracing::info!("sending mail as it is queued");
        let stop = async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
            tracing::info!("finishing the mail in hand");
        };
        let tally = mailer.work(stop).await;
        context.report(&tally)?;
        Ok(Outcome::Fine)
    }
}

async fn migrated(context: &Context) -> Result<&DatabaseConnection, Failure> {
    let db = context.database().await?;
    crate::check_migrated(db).await?;
    Ok(db)
}

async fn by_slug(db: &DatabaseConnection, slug: Option<String>) -> crate::Result<Option<TenantId>> {
    let Some(slug) = slug else { return Ok(None) };
    let tenant = tenancy::tenant_by_slug(db, &slug).await?;
    Ok(Some(tenant.ok_or(Error::NotFound("tenant"))?.id))
}

async fn retry(db: &DatabaseConnection, attempt: EmailAttemptId) -> crate::Result<Requested> {
    let row = email_delivery_attempts::Entity::find_by_id(attempt).one(db).await?;
    let tenant = row.ok_or(Error::NotFound("attempt"))?.tenant_id;
    super::retry(db, tenant, Requester::Automatic, attempt).await
}

#[derive(Serialize)]
struct Failures {
    failed: Vec<FailedDelivery>,
    more_after: Option<EmailAttemptId>,
}

impl Display for Failures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.failed.is_empty() {
            return f.write_str("No delivery has failed.");
        }
        let mut line = |cells: [&dyn Display; 6]| {
            let [attempt, tenant, purpose, number, at, reason] = cells;
            writeln!(f, "{attempt:>9}  {tenant:>6}  {purpose:21}  {number:3}  {at:19}  {reason}")
        };
        line([&"ATTEMPT", &"TENANT", &"PURPOSE", &"TRY", &"FAILED AT (UTC)", &"REASON"])?;
        for row in &self.failed {
            let at = row.failed_at.map(|at| at.format("%F %T").to_string()).unwrap_or_default();
            line([&row.attempt, &row.tenant, &row.purpose.to_value(), &row.attempt_number, &at, &row.failure_reason])?;
        }
        self.more_after.map_or(Ok(()), |last| write!(f, "There are more: add --after {last}"))
    }
}

#[derive(Default, Serialize)]
struct Retries {
    retried: Vec<Retried>,
    refused: Vec<Refused>,
}

#[derive(Serialize)]
struct Retried {
    attempt: EmailAttemptId,
    latest: Requested,
}

#[derive(Serialize)]
struct Refused {
    attempt: EmailAttemptId,
    reason: String,
}

impl Display for Retries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Retried { attempt, latest } in &self.retried {
            let already = if latest.is_new { "" } else { "already " };
            writeln!(f, "{attempt}: {already}{} as attempt {}", latest.status.to_value(), latest.attempt)?;
        }
        self.refused.iter().try_for_each(|Refused { attempt, reason }| writeln!(f, "{attempt}: {reason}"))
    }
}

#[derive(Serialize)]
struct Abandoned {
    abandoned: u64,
}

impl Display for Abandoned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queued attempts failed as outcome_unknown: {}. `mail failed` lists them.", self.abandoned)
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} sent, {} failed, {} unrecorded", self.sent, self.failed, self.unrecorded)
    }
}
