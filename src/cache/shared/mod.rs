//! A cache that several machines share, behind the local one. Whatever goes wrong with it is a miss.

mod address;
mod backend;
mod folder;
mod health;
#[cfg(feature = "network-cache")]
mod network;
mod patience;

use std::io::{self, BufRead, BufReader, Read};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Shelf, Store, sealed};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::files::Digest;
use crate::text::{byte_size, counted};
use address::Address;
use backend::{Backend, Content, Failure, Kind};
use health::Health;
use patience::Patience;

/// No pack can hold a larger result.
const MAX_RESULT_SIZE: u64 = 2 << 30;
const MAX_READS_SIZE: u64 = 16 << 20;
const BUFFER_SIZE: usize = 128 << 10;
/// No server limits its uploads to less.
const LEAST_SIZE_LIMIT: u64 = 64 << 10;
/// The key of an empty list of reads that writers leave. Whoever can read it knows that "forbidden" means "missing".
const WITNESS: Digest = [0; 32];

pub struct Shared {
    shown: String,
    identity: Digest,
    backend: Box<dyn Backend>,
    patience: Patience,
    read_only: bool,
    reads: Health,
    writes: Health,
    /// Whether any request has had a proper answer.
    has_served: AtomicBool,
    has_allowed_a_read: AtomicBool,
    forbidden_read: OnceLock<Failure>,
    has_sent_witness: AtomicBool,
    largest_stored: AtomicU64,
    too_large: Mutex<TooLarge>,
}

/// The entries that the cache did not take for their size.
#[derive(Default)]
struct TooLarge {
    keys: FxHashSet<Digest>,
    /// The least size that was refused, and how.
    size_limit: Option<(u64, Failure)>,
}

impl Shared {
    /// Sends nothing yet. It fails only for an address or for credentials that cannot be meant.
    pub fn open(address: &str, read_only: bool) -> Result<Self> {
        let address = Address::parse(address)?;
        let patience = Patience::from_environment()?;
        Ok(Self {
            shown: address.shown(),
            identity: blake3::hash(address.in_full().as_bytes()).into(),
            backend: backend_for(address, read_only, patience)?,
            patience,
            read_only,
            reads: Health::default(),
            writes: Health::default(),
            has_served: AtomicBool::default(),
            has_allowed_a_read: AtomicBool::default(),
            forbidden_read: OnceLock::new(),
            has_sent_witness: AtomicBool::default(),
            largest_stored: AtomicU64::default(),
            too_large: Mutex::default(),
        })
    }

    /// Tells this cache from others.
    pub fn identity(&self) -> Digest {
        self.identity
    }

    /// Whether this run may have failed to send a result, or the list of reads that leads to it. Only for a result that
    /// was too large does it know which.
    pub fn may_lack(&self, key: &Digest) -> bool {
        let has_failed = self.reads.has_ever_stopped() || self.writes.failure().is_some();
        has_failed || self.too_large().keys.contains(key)
    }

    pub fn takes_uploads(&self) -> bool {
        !self.read_only && self.reads.is_up() && self.writes.is_up()
    }

    pub fn has(&self, shelf: Shelf, key: &Digest) -> bool {
        self.read(|| self.backend.has(&shelf.path_of(key))) == Some(true)
    }

    /// The head of an entry, if the entry is there and whole.
    pub fn head<T: DeserializeOwned>(&self, shelf: Shelf, key: &Digest) -> Option<T> {
        self.read(|| self.fetch(shelf, key, &mut |_| {})).flatten()
    }

    /// Copies an entry to the local store, if it is there and whole.
    pub fn download(&self, local: &Store, shelf: Shelf, key: &Digest) -> bool {
        let attempt = || {
            let mut arrival = local.receive(shelf, key);
            let is_whole = self.fetch::<()>(shelf, key, &mut |bytes| arrival.write(bytes))?.is_some();
            Ok(is_whole && arrival.adopt().is_ok())
        };
        self.read(attempt) == Some(true)
    }

    /// Returns whether the entry was stored.
    pub fn upload(&self, local: &Store, shelf: Shelf, key: &Digest) -> bool {
        let path = local.path(shelf, key);
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        self.put(shelf, key, &Content::File { path, size })
    }

    /// Stores an entry that is all head.
    pub fn put_head(&self, shelf: Shelf, key: &Digest, head: &impl Serialize) {
        if let Ok(bytes) = sealed::seal(key, head, &[]) {
            self.put(shelf, key, &Content::Bytes(bytes));
        }
    }

    /// The one message about all that went wrong. If the run exists to fill the cache, and failed to, it is an error.
    pub fn trouble(self, must_fill: bool) -> Option<Diagnostic> {
        self.judge_forbidden_reads();
        let has_stopped_reading = self.reads.has_ever_stopped();
        let (what, failure, advice) = match (self.reads.failure(), self.writes.failure()) {
            (Some(failure), _) if has_stopped_reading => ("cannot be read", failure, "the build went on without it"),
            (_, Some(failure)) => ("cannot be written", failure, "use --cache-read-only if that is meant"),
            (Some(failure), None) => ("failed to give an entry", failure, "the build went on without that entry"),
            (None, None) => return self.size_warning(),
        };
        let has_failed_to_fill = has_stopped_reading || self.writes.failure().is_some();
        let severity = if must_fill && has_failed_to_fill { Severity::Error } else { Severity::Warning };
        let message = format!("the shared cache {} {what}: {}", self.shown, failure.cause);
        Some(Diagnostic::warning(message).with_help(failure.help.unwrap_or(advice)).with_severity(severity))
    }

    fn size_warning(&self) -> Option<Diagnostic> {
        let too_large = self.too_large();
        let (size, failure) = too_large.size_limit.as_ref()?;
        let message = format!(
            "the shared cache {} did not take {} of {} or more: {}",
            self.shown,
            counted(too_large.keys.len(), "result"),
            byte_size(*size),
            failure.cause
        );
        Some(Diagnostic::warning(message).with_help("raise its limit on uploads, in nginx `client_max_body_size`"))
    }

    /// S3 answers 403 for a missing entry to those who may not list the bucket. So that counts as a miss, unless even
    /// the witness is forbidden.
    fn judge_forbidden_reads(&self) {
        let Some(forbidden) = self.forbidden_read.get() else { return };
        if !self.has_allowed_a_read.load(Relaxed) {
            self.send_witness();
            // Not `has`: only the answer to a GET has a body, in which S3 names wrong credentials.
            self.head::<()>(Shelf::Reads, &WITNESS);
        }
        if !self.has_allowed_a_read.load(Relaxed) {
            self.reads.note(Failure { kind: Kind::Lasting, ..forbidden.clone() }, true);
        }
    }

    fn send_witness(&self) {
        if !self.has_sent_witness.swap(true, Relaxed) {
            self.put_head(Shelf::Reads, &WITNESS, &Vec::<()>::new());
        }
    }

    /// Gives all the bytes of an entry to `sink`, and returns its head. `None` if it is missing or damaged.
    fn fetch<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
        key: &Digest,
        sink: &mut dyn FnMut(&[u8]),
    ) -> Result<Option<T>, Failure> {
        let Some(body) = self.backend.get(&shelf.path_of(key))? else { return Ok(None) };
        let mut tap = Tap { inner: self.patience.watch(body), sink, failure: None };
        let mut body = BufReader::with_capacity(BUFFER_SIZE, &mut tap);
        let head = match body.fill_buf().map(|start| start.trim_ascii_start().starts_with(b"<")) {
            Ok(true) => {
                let failure = Failure::new(Kind::OfOneEntry, "it answers with a web page in place of an entry");
                return Err(failure.with_help("check the address, and whether a proxy wants you to sign in"));
            }
            Ok(false) => {
                let max_size = if shelf == Shelf::Reads { MAX_READS_SIZE } else { MAX_RESULT_SIZE };
                sealed::read_from(body, max_size, key, &mut |_| {})
            }
            Err(_) => None,
        };
        match tap.failure {
            Some(failure) => Err(failure),
            None => Ok(head.map(|(head, _)| head)),
        }
    }

    /// `None` after a failure, which is noted.
    fn read<T>(&self, attempt: impl FnMut() -> Result<T, Failure>) -> Option<T> {
        if !self.reads.is_up() {
            return None;
        }
        match self.with_retries(&self.reads, attempt) {
            Ok(answer) => {
                self.has_allowed_a_read.store(true, Relaxed);
                return Some(answer);
            }
            Err(failure) if failure.kind == Kind::Forbidden => {
                self.has_served.store(true, Relaxed);
                self.forbidden_read.get_or_init(|| failure);
            }
            Err(failure) => self.reads.note(failure, self.has_served.load(Relaxed)),
        }
        None
    }

    fn put(&self, shelf: Shelf, key: &Digest, content: &Content) -> bool {
        let is_stored = self.takes_uploads() && self.try_put(shelf, key, content);
        if is_stored && self.backend.may_hide_missing_entries() {
            self.send_witness();
        }
        is_stored
    }

    fn try_put(&self, shelf: Shelf, key: &Digest, content: &Content) -> bool {
        let size = content.size();
        let is_known_too_large = self.too_large().size_limit.as_ref().is_some_and(|(limit, _)| size >= *limit);
        if is_known_too_large {
            self.too_large().keys.insert(*key);
            return false;
        }
        let Err(failure) = self.with_retries(&self.writes, || self.backend.put(&shelf.path_of(key), content)) else {
            self.largest_stored.fetch_max(size, Relaxed);
            return true;
        };
        let is_largest_yet = size > self.largest_stored.load(Relaxed).max(LEAST_SIZE_LIMIT);
        if failure.kind == Kind::TooLarge || (failure.kind == Kind::Cut && is_largest_yet) {
            let mut too_large = self.too_large();
            too_large.keys.insert(*key);
            if too_large.size_limit.as_ref().is_none_or(|(limit, _)| size < *limit) {
                too_large.size_limit = Some((size, failure));
            }
        } else {
            self.writes.note(failure, self.has_served.load(Relaxed));
        }
        false
    }

    fn with_retries<T>(&self, health: &Health, mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T, Failure> {
        let started = Instant::now();
        let mut attempts = 0;
        loop {
            let failure = match attempt() {
                Ok(answer) => {
                    self.has_served.store(true, Relaxed);
                    return Ok(answer);
                }
                Err(failure) => failure,
            };
            attempts += 1;
            match self.patience.pause(&failure, attempts, started.elapsed(), self.has_served.load(Relaxed)) {
                Some(pause) if health.is_up() => std::thread::sleep(pause),
                _ => return Err(failure),
            }
        }
    }

    fn too_large(&self) -> MutexGuard<'_, TooLarge> {
        self.too_large.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn backend_for(address: Address, read_only: bool, patience: Patience) -> Result<Box<dyn Backend>> {
    match address {
        Address::Folder(root) => Ok(Box::new(folder::Folder::new(root, read_only, patience))),
        #[cfg(feature = "network-cache")]
        Address::WebDav(url) => Ok(Box::new(network::WebDav::new(url, patience)?)),
        #[cfg(feature = "network-cache")]
        Address::S3(url) => Ok(Box::new(network::S3::new(&url, patience)?)),
        #[cfg(not(feature = "network-cache"))]
        Address::WebDav(_) | Address::S3(_) => {
            let error = Diagnostic::error("this blkbuild was compiled without the feature `network-cache`");
            Err(error.with_help("give a folder as the shared cache, or install blkbuild with its default features"))
        }
    }
}

/// Copies what passes to a sink, and keeps the cause of a failure, which tells a broken transfer from a damaged entry.
struct Tap<'a, R> {
    inner: R,
    sink: &'a mut dyn FnMut(&[u8]),
    failure: Option<Failure>,
}

impl<R: Read> Read for Tap<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer).inspect_err(|error| {
            self.failure = Failure::inside(error).or(Some(Failure::new(Kind::Passing, error.kind().to_string())));
        })?;
        (self.sink)(&buffer[..count]);
        Ok(count)
    }
}
