//! Row 5: through real SMTP, to Mailpit on loopback.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::Stdio;
use std::time::Duration;

use futures_util::future::try_join_all;
use lastro::mail::{Smtp, Transport};
use lettre::Message;
use lettre::message::MultiPart;
use lettre::transport::smtp::client::AsyncSmtpConnection;
use lettre::transport::smtp::extension::ClientId;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};

use super::{Tables, delivering, drain, request_all};
use crate::harness::letters::letter;
use crate::harness::programs::is_installed;
use crate::harness::runs::{alternate, median, seconds, with_memory};
use crate::harness::table::{Figure::PerSecond, Target, Work, grouped, print_fact};
use crate::harness::{Bench, Result};

const FROM: &str = "Acme <no-reply@acme.test>";

pub async fn measure(bench: &Bench) -> Result<()> {
    let (count, rounds) = bench.slow_row(3_000);
    let name = format!("Through SMTP, {} deliveries", grouped(count));
    if !is_installed("mailpit") {
        print_fact(5, &name, "Mailpit is absent", "", false);
        return Ok(());
    }
    let runs = alternate(rounds, [true, false], async |is_lastro| {
        let server = Mailpit::start().await?;
        let smtp = Smtp::new(&format!("smtp://{}", server.smtp), FROM)?;
        let seconds = if is_lastro {
            delivering(bench, Tables::Guarded, count, async |database| {
                let db = database.service().await?;
                request_all(&db, count).await?;
                drain(&db, smtp, count).await
            })
            .await?
        } else {
            let lines = smtp.capacity();
            let line =
                |first| async move { tokio::spawn(lettre_alone(server.smtp, (first..count).step_by(lines))).await? };
            seconds(try_join_all((0..lines).map(line))).await?
        };
        assert_eq!(server.accepted().await?, count as u64);
        Ok(seconds)
    });
    let (runs, memory) = with_memory(runs).await?;
    let [figure, floor] = runs.map(|seconds| PerSecond(count as f64 / median(seconds)));
    Work { row: 5, name, figure, memory }.beside("lettre alone", Some(floor), None, Target::AtLeast(0.85));
    Ok(())
}

/// On a bare connection, since lettre's pool adds a NOOP to each message.
async fn lettre_alone(server: SocketAddr, numbers: impl Iterator<Item = usize>) -> Result<()> {
    let mut connection = AsyncSmtpConnection::connect_tokio1(server, None, &ClientId::default(), None, None).await?;
    for letter in numbers.map(letter) {
        let message = Message::builder()
            .from(FROM.parse()?)
            .to(letter.recipient.parse()?)
            .subject(letter.subject)
            .message_id(None)
            .multipart(MultiPart::alternative_plain_html(letter.text, letter.html))?;
        connection.send(message.envelope(), &message.formatted()).await?;
    }
    Ok(())
}

struct Mailpit {
    smtp: SocketAddr,
    http: SocketAddr,
    _process: Child,
    _folder: tempfile::TempDir,
}

impl Mailpit {
    async fn start() -> Result<Self> {
        let free = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let (smtp, http) = (free()?, free()?);
        let [smtp, http] = [smtp, http].map(|listener| listener.local_addr());
        let (smtp, http, folder) = (smtp?, http?, tempfile::tempdir()?);
        let mut process = Command::new("mailpit")
            .args(["--smtp", &smtp.to_string(), "--listen", &http.to_string(), "--max", "0", "--quiet"])
            .args(["--disable-version-check", "--smtp-disable-rdns", "--database"])
            .arg(folder.path().join("mail.db"))
            .stdout(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        while TcpStream::connect(smtp).await.is_err() {
            assert!(process.try_wait()?.is_none(), "Mailpit did not start");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(Self { smtp, http, _process: process, _folder: folder })
    }

    async fn accepted(&self) -> Result<u64> {
        let mut stream = TcpStream::connect(self.http).await?;
        stream.write_all(b"GET /api/v1/messages?limit=1 HTTP/1.0\r\nHost: localhost\r\n\r\n").await?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await?;
        let (_, body) = reply.split_once("\r\n\r\n").ok_or("Mailpit gave no body")?;
        Ok(serde_json::from_str::<serde_json::Value>(body)?["total"].as_u64().ok_or("Mailpit gave no total")?)
    }
}
