//! An SMTP server on loopback that misbehaves on request.

use std::{
    collections::{HashMap, VecDeque},
    io,
    net::SocketAddr,
    time::Duration,
};

use lastro::mail::Smtp;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpSocket, TcpStream},
    sync::watch,
    task::{JoinHandle, JoinSet},
};

pub const SENDER: &str = "Secretaria Acadêmica <no-reply@example.test>";

/// What the server does with one message, in place of taking it.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    RefuseRecipient(&'static str),
    RefuseBody(&'static str),
    HangUpBeforeBody,
    HangUpAfterBody,
    StallBeforeBody,
    StallAfterBody,
}

#[derive(Clone, Debug)]
pub struct Received {
    pub recipient: String,
    pub data: String,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.data.lines().take_while(|line| !line.is_empty());
        headers.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

#[derive(Default)]
pub struct State {
    /// Every body that arrived whole and was not refused.
    pub received: Vec<Received>,
    /// Every connection so far, the turned-away ones too.
    pub connections: usize,
    open: usize,
    faults: HashMap<String, VecDeque<Fault>>,
    /// While set, a body is taken but not yet acknowledged.
    pub holding: bool,
    /// How many bodies have had to wait for that.
    pub held: usize,
    /// Turns away connections past this many at once.
    pub connection_limit: Option<usize>,
    /// The answer to MAIL FROM, if not 250.
    pub sender_reply: Option<&'static str>,
}

pub struct SmtpServer {
    address: SocketAddr,
    state: watch::Sender<State>,
    /// Keeps the port ours while the server is down.
    reserved: Option<TcpSocket>,
    accepting: Option<JoinHandle<()>>,
}

impl SmtpServer {
    /// A server whose port refuses connections until [`Self::start`].
    pub fn down() -> Self {
        let socket = bind(([127, 0, 0, 1], 0).into());
        Self {
            address: socket.local_addr().unwrap(),
            state: watch::Sender::default(),
            reserved: Some(socket),
            accepting: None,
        }
    }

    pub fn up() -> Self {
        let mut server = Self::down();
        server.start();
        server
    }

    pub fn start(&mut self) {
        let listener = self.reserved.take().unwrap().listen(256).unwrap();
        self.accepting = Some(tokio::spawn(accept(listener, self.state.clone())));
    }

    /// Closes the port and every connection.
    pub async fn stop(&mut self) {
        let accepting = self.accepting.take().unwrap();
        accepting.abort();
        accepting.await.unwrap_err();
        self.reserved = Some(bind(self.address));
        self.until(|state| state.open == 0).await;
    }

    pub fn url(&self) -> String {
        format!("smtp://{}", self.address)
    }

    pub fn transport(&self) -> Smtp {
        Smtp::new(&self.url(), SENDER).unwrap()
    }

    pub fn set(&self, change: impl FnOnce(&mut State)) {
        self.state.send_modify(change);
    }

    /// Applies `fault` to the recipient's next message that has none yet.
    pub fn script(&self, recipient: &str, fault: Fault) {
        self.set(|state| state.faults.entry(recipient.into()).or_default().push_back(fault));
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.borrow().received.clone()
    }

    pub fn connections(&self) -> usize {
        self.state.borrow().connections
    }

    pub async fn until(&self, reached: impl FnMut(&State) -> bool) {
        let mut state = self.state.subscribe();
        let wait = tokio::time::timeout(Duration::from_secs(120), state.wait_for(reached));
        wait.await.expect("the server never got there").unwrap();
    }

    pub async fn until_received(&self, count: usize) {
        self.until(|state| state.received.len() >= count).await;
    }
}

impl Drop for SmtpServer {
    fn drop(&mut self) {
        if let Some(accepting) = &self.accepting {
            accepting.abort();
        }
    }
}

fn bind(address: SocketAddr) -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind(address).unwrap();
    socket
}

async fn accept(listener: TcpListener, state: watch::Sender<State>) {
    let mut sessions = JoinSet::new();
    loop {
        let (stream, _) = listener.accept().await.unwrap();
        let mut welcome = true;
        state.send_modify(|state| {
            state.connections += 1;
            state.open += 1;
            welcome = state.connection_limit.is_none_or(|limit| state.open <= limit);
        });
        let session = Session { stream: BufReader::new(stream), state: state.clone() };
        sessions.spawn(session.run(welcome));
    }
}

struct Session {
    stream: BufReader<TcpStream>,
    state: watch::Sender<State>,
}

impl Session {
    async fn run(mut self, welcome: bool) -> io::Result<()> {
        if !welcome {
            return self.say("421 too many connections").await;
        }
        self.say("220 ready").await?;
        loop {
            let line = self.hear().await?;
            let sender_reply = self.state.borrow().sender_reply;
            match line.get(..4).unwrap_or_default() {
                "EHLO" => self.say("250-hello\r\n250 AUTH PLAIN").await?,
                "AUTH" => self.say(&format!("535 no such password in {}", line.trim())).await?,
                "MAIL" => self.say(sender_reply.unwrap_or("250 ok")).await?,
                "RCPT" => self.take(line.split(['<', '>']).nth(1).unwrap()).await?,
                _ => return self.say("221 bye").await,
            }
        }
    }

    async fn take(&mut self, recipient: &str) -> io::Result<()> {
        let mut fault = None;
        self.state.send_modify(|state| fault = state.faults.get_mut(recipient).and_then(VecDeque::pop_front));
        if let Some(Fault::RefuseRecipient(reply)) = fault {
            return self.say(reply).await;
        }
        self.say("250 ok").await?;
        assert_eq!(self.hear().await?, "DATA\r\n");
        match fault {
            Some(Fault::HangUpBeforeBody) => return Err(io::ErrorKind::ConnectionAborted.into()),
            Some(Fault::StallBeforeBody) => return self.hear().await.map(drop),
            _ => self.say("354 go on").await?,
        }

        let data = self.hear_body().await?;
        if let Some(Fault::RefuseBody(reply)) = fault {
            return self.say(reply).await;
        }
        let recipient = recipient.into();
        self.state.send_modify(|state| {
            state.received.push(Received { recipient, data });
            state.held += usize::from(state.holding);
        });
        self.state.subscribe().wait_for(|state| !state.holding).await.unwrap();
        match fault {
            Some(Fault::HangUpAfterBody) => Err(io::ErrorKind::ConnectionAborted.into()),
            Some(Fault::StallAfterBody) => self.hear().await.map(drop),
            _ => self.say("250 taken").await,
        }
    }

    async fn hear_body(&mut self) -> io::Result<String> {
        let mut data = String::new();
        loop {
            match self.hear().await?.as_str() {
                ".\r\n" => return Ok(data),
                line => data.push_str(line.strip_prefix('.').unwrap_or(line)),
            }
        }
    }

    async fn hear(&mut self) -> io::Result<String> {
        let mut line = String::new();
        match self.stream.read_line(&mut line).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line),
        }
    }

    async fn say(&mut self, reply: &str) -> io::Result<()> {
        self.stream.write_all(format!("{reply}\r\n").as_bytes()).await
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.state.send_modify(|state| state.open -= 1);
    }
}
