//! A message in the form that goes over the wire.

use email_encoding::headers::{rfc2047, writer::EmailWriter};
use lettre::{
    Address, Message,
    address::Envelope,
    message::header::{HeaderName, HeaderValue},
    message::{Mailbox, MultiPart, SinglePart},
};
use sha2::{Digest, Sha256};
use url::Host;
use uuid::Uuid;

use crate::mail::{Failure, Outgoing, Reason};

/// The address is one that SMTP, or this server, cannot carry.
pub(super) const UNSUPPORTED_ADDRESS: Failure = Failure::Permanent(Reason::new("unsupported_address"));
const UNSUPPORTED_MESSAGE: Failure = Failure::Permanent(Reason::new("unsupported_message"));

/// The bytes of a subject that fit in SMTP's longest line, wherever its spaces are.
const ONE_LINE: usize = 998 - "Subject: ".len();

pub(super) struct Letter {
    pub(super) from: Address,
    pub(super) to: Address,
    pub(super) message_id: String,
    pub(super) bytes: Vec<u8>,
}

impl Letter {
    pub(super) fn write(from: &Mailbox, mail: &Outgoing) -> Result<Self, Failure> {
        let to = mail.recipient.parse().ok().and_then(with_ascii_domain).ok_or(UNSUPPORTED_ADDRESS)?;
        let envelope = Envelope::new(Some(from.email.clone()), vec![to.clone()]).map_err(|_| UNSUPPORTED_ADDRESS)?;
        let message_id = format!("{}@{}", fingerprint(mail).simple(), from.email.domain());
        let headers = Message::builder()
            .envelope(envelope)
            .from(from.clone())
            .to(to.clone().into())
            .raw_header(subject(&mail.subject).map_err(|_| UNSUPPORTED_MESSAGE)?)
            .message_id(Some(format!("<{message_id}>")));
        let message = match (mail.text.clone(), mail.html.clone()) {
            (Some(text), Some(html)) => headers.multipart(MultiPart::alternative_plain_html(text, html)),
            (None, Some(html)) => headers.singlepart(SinglePart::html(html)),
            (text, None) => headers.singlepart(SinglePart::plain(text.unwrap_or_default())),
        };
        Ok(Self {
            bytes: message.map_err(|_| UNSUPPORTED_MESSAGE)?.formatted(),
            from: from.email.clone(),
            to,
            message_id,
        })
    }
}

/// lettre leaves ASCII words as they are, even one that is too long for a line, or that the reader
/// would take for an encoded word. A subject that may hold either is encoded whole.
fn subject(text: &str) -> Result<HeaderValue, std::fmt::Error> {
    let name = HeaderName::new_from_ascii_str("Subject");
    if text.len() <= ONE_LINE && !text.contains("=?") {
        return Ok(HeaderValue::new(name, text.to_owned()));
    }
    let mut encoded = String::new();
    rfc2047::encode(text, &mut EmailWriter::new(&mut encoded, "Subject: ".len(), 0, false))?;
    Ok(HeaderValue::dangerous_new_pre_encoded(name, text.to_owned(), encoded))
}

pub(super) fn sender(text: &str) -> Option<Mailbox> {
    let mailbox: Mailbox = text.trim().parse().ok()?;
    Some(Mailbox::new(mailbox.name, with_ascii_domain(mailbox.email)?))
}

/// In its ASCII form, an international domain needs nothing special of the server.
fn with_ascii_domain(address: Address) -> Option<Address> {
    if address.domain().is_ascii() {
        return Some(address);
    }
    Address::new(address.user(), Host::parse(address.domain()).ok()?.to_string()).ok()
}

/// The same for every attempt of a delivery, so that a mailbox can drop a repeat. It
/// is a hash because the administrative query shows it, and must not show the key.
fn fingerprint(mail: &Outgoing) -> Uuid {
    let digest =
        Sha256::new().chain_update(i64::from(mail.tenant).to_be_bytes()).chain_update(mail.delivery_key).finalize();
    Uuid::from_bytes(std::array::from_fn(|at| digest[at]))
}
