//! The SMTP transport.

mod dialogue;
mod mime;
mod server;

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use lettre::{message::Mailbox, transport::smtp::client::AsyncSmtpConnection};
use tokio::time::Instant;

pub use self::server::InvalidSmtpSetting;
use self::{dialogue::Stop, mime::Letter, server::Server};
use super::{Connection, Failure, Outgoing, Receipt, Transport, Unreachable};

/// Firewalls forget idle connections without a word, and a send on one would only
/// learn that by timing out.
const LONGEST_IDLE: Duration = Duration::from_secs(30);

/// Sends through an SMTP server, on connections that it reuses.
///
/// | URL | Encryption | Default port |
/// |---|---|---|
/// | `smtp://user:password@host` | STARTTLS, required; none if the host is loopback | 587 |
/// | `smtp://host?tls=required` | STARTTLS, required on loopback too | 587 |
/// | `smtp://host?tls=off` | none | 587 |
/// | `smtps://host` | TLS from the first byte | 465 |
///
/// `connections=N` sets how many a worker opens at most (20), and `ehlo=NAME` the
/// name that it greets with (this machine's).
///
/// ```
/// let smtp = lastro::mail::Smtp::new("smtp://localhost:1025", "Acme <no-reply@acme.test>")?;
/// # Ok::<(), lastro::mail::InvalidSmtpSetting>(())
/// ```
#[derive(Clone)]
pub struct Smtp {
    shared: Arc<Shared>,
    timeout: Duration,
}

struct Shared {
    server: Server,
    from: Mailbox,
    /// Oldest first.
    idle: Mutex<Vec<Open>>,
}

struct Open {
    connection: AsyncSmtpConnection,
    last_heard: Instant,
}

impl Smtp {
    /// Reads the server's URL and the sender, which is an address or
    /// `Name <address>`. It does not connect yet.
    pub fn new(url: &str, from: &str) -> Result<Self, InvalidSmtpSetting> {
        let shared = Shared {
            server: Server::parse(url)?,
            from: mime::sender(from).ok_or(InvalidSmtpSetting::Sender)?,
            idle: Mutex::default(),
        };
        Ok(Self { shared: Arc::new(shared), timeout: Duration::from_secs(60) })
    }

    /// How long to wait for each of connecting, the envelope and the body. The
    /// default is a minute.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Open>> {
        self.shared.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reuse(&self) -> Option<Open> {
        let mut idle = self.idle();
        idle.retain(|open| open.last_heard.elapsed() < LONGEST_IDLE);
        idle.pop()
    }

    async fn open(&self) -> Result<Open, Unreachable> {
        Ok(Open { connection: self.shared.server.connect(self.timeout).await?, last_heard: Instant::now() })
    }
}

impl fmt::Debug for Smtp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smtp").finish_non_exhaustive()
    }
}

#[async_trait]
impl Transport for Smtp {
    fn provider(&self) -> &str {
        "smtp"
    }

    fn capacity(&self) -> usize {
        self.shared.server.connections
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Unreachable> {
        let open = match self.reuse() {
            Some(open) => open,
            None => self.open().await?,
        };
        Ok(Box::new(Borrowed { smtp: self.clone(), open: Some(open) }))
    }
}

/// Holds its connection only between messages, so one that a failure or a dropped
/// future left mid-dialogue is closed and never reused.
struct Borrowed {
    smtp: Smtp,
    open: Option<Open>,
}

impl Borrowed {
    async fn deliver(&mut self, mut open: Open, letter: &Letter) -> Result<(), Stop> {
        dialogue::deliver(&mut open.connection, letter, self.smtp.timeout).await?;
        open.last_heard = Instant::now();
        self.open = Some(open);
        Ok(())
    }
}

#[async_trait]
impl Connection for Borrowed {
    async fn send(&mut self, mail: &Outgoing) -> Result<Receipt, Failure> {
        let letter = Letter::write(&self.smtp.shared.from, mail)?;
        let mut outcome = match self.open.take() {
            Some(open) => self.deliver(open, &letter).await,
            None => Err(Stop::Closed),
        };
        // Servers close connections that idled or carried their quota. Finding that
        // out here spares every message a NOOP.
        if matches!(outcome, Err(Stop::Closed)) {
            let open = self.smtp.open().await.map_err(Failure::Unreachable)?;
            outcome = self.deliver(open, &letter).await;
        }
        match outcome {
            Ok(()) => Ok(Receipt { message_id: Some(letter.message_id) }),
            Err(Stop::Failed(failure)) => Err(failure),
            Err(Stop::Closed) => Err(Failure::Unreachable(Unreachable::because(
                "the server closes each connection before it hears of a message",
            ))),
        }
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        if let Some(open) = self.open.take() {
            let mut idle = self.smtp.idle();
            if idle.len() < self.smtp.capacity() {
                idle.push(open);
            }
        }
    }
}
