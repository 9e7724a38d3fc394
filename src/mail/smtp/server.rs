//! Where the SMTP server is, and how to open a session with it.

use std::{net::IpAddr, time::Duration};

use lettre::transport::smtp::{
    self, SUBMISSION_PORT, SUBMISSIONS_PORT,
    authentication::{Credentials, DEFAULT_MECHANISMS},
    client::{AsyncSmtpConnection, TlsParameters},
    extension::ClientId,
};
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::mail::Unreachable;

/// What is wrong with an SMTP URL or a sender. It never repeats either.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidSmtpSetting {
    /// The URL has another form.
    #[error(
        "the SMTP URL must look like smtp://user:password@host:587 or smtps://host; \
         percent-encode any / ? # or % in the password"
    )]
    Url,
    /// A user without a password, or the reverse.
    #[error("the SMTP URL must have both a user and a password, or neither")]
    Credentials,
    /// A parameter is unknown or has a wrong value.
    #[error(
        "the SMTP URL takes only tls=required, tls=off (not with smtps), \
         connections=1 to 256 and ehlo=NAME"
    )]
    Parameter,
    /// TLS could not be set up.
    #[error("TLS could not be set up for the SMTP host; check the system's root certificates")]
    Tls,
    /// The sender is no mailbox.
    #[error("the sender must be an address, or a name and an address as in `Acme <no-reply@acme.test>`")]
    Sender,
}

enum Encryption {
    None,
    StartTls(TlsParameters),
    Implicit(TlsParameters),
}

pub(super) struct Server {
    host: String,
    port: u16,
    encryption: Encryption,
    credentials: Option<Credentials>,
    ehlo: ClientId,
    pub(super) connections: usize,
}

impl Server {
    pub(super) fn parse(url: &str) -> Result<Self, InvalidSmtpSetting> {
        let url = Url::parse(url.trim()).map_err(|_| InvalidSmtpSetting::Url)?;
        let (implicit, default_port) = match url.scheme() {
            "smtp" => (false, SUBMISSION_PORT),
            "smtps" => (true, SUBMISSIONS_PORT),
            _ => return Err(InvalidSmtpSetting::Url),
        };
        // A path or fragment is the tail of a password that was not encoded, and what
        // was read as the host is then the user's name.
        if url.path().len() > 1 || url.fragment().is_some() {
            return Err(InvalidSmtpSetting::Url);
        }
        let host = match url.host().ok_or(InvalidSmtpSetting::Url)? {
            Host::Ipv6(address) => address.to_string(),
            host => host.to_string().to_ascii_lowercase(),
        };

        let mut encrypt = implicit || !is_loopback(&host);
        let mut ehlo = ClientId::default();
        let mut connections = 20;
        for (name, value) in url.query_pairs() {
            let value = value.to_ascii_lowercase();
            match (name.to_ascii_lowercase().as_str(), value.as_str()) {
                ("tls", "required") => encrypt = true,
                ("tls", "off") if !implicit => encrypt = false,
                ("ehlo", name) if Host::parse(name).is_ok() => ehlo = ClientId::Domain(value),
                ("connections", count) => match count.parse() {
                    Ok(count @ 1..=256) => connections = count,
                    _ => return Err(InvalidSmtpSetting::Parameter),
                },
                _ => return Err(InvalidSmtpSetting::Parameter),
            }
        }

        let tls = || TlsParameters::new(host.clone()).map_err(|_| InvalidSmtpSetting::Tls);
        Ok(Self {
            encryption: match (encrypt, implicit) {
                (false, _) => Encryption::None,
                (true, false) => Encryption::StartTls(tls()?),
                (true, true) => Encryption::Implicit(tls()?),
            },
            port: url.port().unwrap_or(default_port),
            credentials: credentials(&url)?,
            host,
            ehlo,
            connections,
        })
    }

    /// Connects, encrypts and signs in.
    pub(super) async fn connect(&self, timeout: Duration) -> Result<AsyncSmtpConnection, Unreachable> {
        tokio::time::timeout(timeout, self.handshake())
            .await
            .unwrap_or_else(|_| Err(Unreachable::because("the server did not answer in time")))
    }

    async fn handshake(&self) -> Result<AsyncSmtpConnection, Unreachable> {
        let implicit = match &self.encryption {
            Encryption::Implicit(tls) => Some(tls.clone()),
            _ => None,
        };
        let address = (self.host.as_str(), self.port);
        let mut connection = AsyncSmtpConnection::connect_tokio1(address, None, &self.ehlo, implicit, None)
            .await
            .map_err(unreachable("connecting failed; check the host, the port and the scheme"))?;
        if let Encryption::StartTls(tls) = &self.encryption {
            connection
                .starttls(tls.clone(), &self.ehlo)
                .await
                .map_err(unreachable("STARTTLS failed; check the server's certificate"))?;
        }
        if let Some(credentials) = &self.credentials {
            connection
                .auth(DEFAULT_MECHANISMS, credentials)
                .await
                .map_err(unreachable("signing in failed; check the user and the password"))?;
        }
        Ok(connection)
    }
}

/// Of a reply only the code is kept: its text may quote what it was sent.
fn unreachable(step: &'static str) -> impl Fn(smtp::Error) -> Unreachable {
    move |error| {
        Unreachable::because(match error.status() {
            Some(code) => format!("{step} (the server answered {code})"),
            None if error.is_response() => {
                format!("{step} (the server's answer was cut short, or not SMTP)")
            }
            None => format!("{step} ({error})"),
        })
    }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn credentials(url: &Url) -> Result<Option<Credentials>, InvalidSmtpSetting> {
    let decode = |part| percent_decode_str(part).decode_utf8().map(String::from).map_err(|_| InvalidSmtpSetting::Url);
    match (url.username(), url.password()) {
        ("", None) => Ok(None),
        ("", Some(_)) | (_, None) => Err(InvalidSmtpSetting::Credentials),
        (user, Some(password)) => Ok(Some(Credentials::new(decode(user)?, decode(password)?))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_or_an_explicit_parameter_goes_without_tls() {
        for (url, expected) in [
            ("smtp://mail.example.test", ("starttls", 587)),
            ("smtp://localhost.example.test:25", ("starttls", 25)),
            ("smtp://mail.example.test?tls=off", ("none", 587)),
            (" SMTP://LocalHost:1025/\r\n", ("none", 1025)),
            ("smtp://127.0.0.1:1025", ("none", 1025)),
            ("smtp://[::1]:1025", ("none", 1025)),
            ("smtp://localhost?TLS=Required", ("starttls", 587)),
            ("smtps://localhost", ("implicit", 465)),
        ] {
            let server = Server::parse(url).unwrap();
            let encryption = match server.encryption {
                Encryption::None => "none",
                Encryption::StartTls(_) => "starttls",
                Encryption::Implicit(_) => "implicit",
            };
            assert_eq!((encryption, server.port), expected, "{url}");
        }
    }

    #[test]
    fn a_url_that_could_be_misread_is_refused() {
        for (url, expected) in [
            ("mail.example.test:587", InvalidSmtpSetting::Url),
            ("smtp://ana:12/34@mail.example.test", InvalidSmtpSetting::Url),
            ("smtp://ana:12#34@mail.example.test", InvalidSmtpSetting::Url),
            ("smtp://ana:12?34@mail.example.test", InvalidSmtpSetting::Parameter),
            ("smtp://ana@mail.example.test", InvalidSmtpSetting::Credentials),
            ("smtps://mail.example.test?tls=off", InvalidSmtpSetting::Parameter),
            ("smtp://mail.example.test?tls=opportunistic", InvalidSmtpSetting::Parameter),
            ("smtp://mail.example.test?connections=0", InvalidSmtpSetting::Parameter),
        ] {
            assert_eq!(Server::parse(url).err(), Some(expected), "{url}");
        }
    }
}
