//! A cache server on the loopback address, which a test can make misbehave.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub const SECRET: &str = "hunter2secret";

pub type Objects = BTreeMap<String, Vec<u8>>;

pub struct Request {
    pub method: String,
    pub path: String,
    /// The request's line and its headers.
    pub head: String,
    pub body: Vec<u8>,
    /// How often this method and path were asked for before.
    pub repeats: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.head, name)
    }

    pub fn is_for_result(&self) -> bool {
        self.path.contains("/results/")
    }
}

fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    headers.find(|header| header.0.eq_ignore_ascii_case(name)).map(|header| header.1)
}

pub enum Answer {
    /// That of a plain store.
    Usual,
    /// These bytes, and then the connection is closed.
    Raw(Vec<u8>),
    /// These bytes, and then silence until the client leaves.
    Stall(Vec<u8>),
    /// These bytes, and then single ones until the client leaves.
    Trickle(Vec<u8>),
}

/// `headers` are whole lines.
pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

pub fn status(status: u16) -> Answer {
    Answer::Raw(reply(status, "", ""))
}

#[derive(Default)]
struct State {
    objects: Objects,
    /// Each request's method and path.
    log: Vec<String>,
}

pub struct Server {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request, &mut Objects) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let shared = Arc::new((answer, server.state.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || converse(stream, &shared.0, &shared.1));
            }
        });
        server
    }

    pub fn plain() -> Self {
        Self::start(|_, _| Answer::Usual)
    }

    pub fn result_count(&self) -> usize {
        let state = self.state.lock().unwrap();
        state.objects.iter().filter(|(path, bytes)| path.contains("/results/") && !bytes.is_empty()).count()
    }

    pub fn take_log(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().log)
    }
}

fn converse(
    mut stream: TcpStream,
    answer: &dyn Fn(&Request, &mut Objects) -> Answer,
    state: &Mutex<State>,
) -> io::Result<()> {
    let mut request = read_request(&stream)?;
    let answer = {
        let mut state = state.lock().unwrap();
        let line = format!("{} {}", request.method, request.path);
        request.repeats = state.log.iter().filter(|earlier| **earlier == line).count();
        state.log.push(line);
        match answer(&request, &mut state.objects) {
            Answer::Usual => Answer::Raw(usual_reply(request, &mut state.objects)),
            other => other,
        }
    };
    match answer {
        Answer::Usual => Ok(()),
        Answer::Raw(bytes) => stream.write_all(&bytes),
        Answer::Stall(bytes) => {
            stream.write_all(&bytes)?;
            stream.read(&mut [0]).map(drop)
        }
        Answer::Trickle(bytes) => {
            stream.write_all(&bytes)?;
            loop {
                stream.write_all(&[0])?;
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
    }
}

fn read_request(mut stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let head = lines.join("\n");
    if header(&head, "expect").is_some() {
        stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    let mut body = vec![0; header(&head, "content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let mut words = head.split(' ').map(String::from);
    let method = words.next().unwrap_or_default();
    let path = words.next().unwrap_or_default();
    Ok(Request { method, path, head, body, repeats: 0 })
}

fn usual_reply(request: Request, objects: &mut Objects) -> Vec<u8> {
    match (request.method.as_str(), objects.get(&request.path)) {
        ("PUT" | "MKCOL", _) => {
            objects.insert(request.path, request.body);
            reply(201, "", "")
        }
        ("GET", Some(object)) => reply(200, "", object),
        ("HEAD", Some(_)) => reply(200, "", ""),
        _ => reply(404, "", ""),
    }
}
