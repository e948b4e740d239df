//! A cache that several machines share, behind the local one. Whatever goes wrong with it is a miss.

mod connect;

use std::sync::OnceLock;
use std::time::Duration;

use object_store::path::Path as ObjectPath;
use object_store::{Error, ObjectStore, ObjectStoreExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;

use super::{Shelf, Store, sealed};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Digest};
use connect::Address;

/// How long the server has to start answering.
const PATIENCE: Duration = Duration::from_secs(2);
/// For each of the transfers in flight. Below this, building is likely to be quicker.
const LEAST_BYTES_PER_SECOND: u64 = 128 << 10;
/// No pack can hold a larger result.
const MAX_RESULT_SIZE: u64 = 2 << 30;
const MAX_READS_SIZE: u64 = 16 << 20;

pub struct Shared {
    shown: String,
    /// `None` only while it is dropped, or if it could not be set up.
    connection: Option<(Box<dyn ObjectStore>, Runtime)>,
    read_only: bool,
    /// The first failure of a read. Nothing is asked after it, so a dead server costs one wait.
    read_failure: OnceLock<String>,
    write_failure: OnceLock<String>,
}

impl Shared {
    /// Fails only for an address that cannot be meant.
    pub fn open(address: &str, read_only: bool) -> Result<Self> {
        let address = Address::parse(address)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime.map_err(|error| error.to_string());
        let connection =
            runtime.and_then(|runtime| Ok((address.connect(read_only).map_err(|error| cause(&error))?, runtime)));
        let read_failure = connection.as_ref().err().cloned().map_or_else(OnceLock::new, OnceLock::from);
        Ok(Self {
            shown: address.shown(),
            connection: connection.ok(),
            read_only,
            read_failure,
            write_failure: OnceLock::new(),
        })
    }

    /// Tells this cache from others.
    pub fn identity(&self) -> Digest {
        blake3::hash(self.shown.as_bytes()).into()
    }

    pub fn takes_uploads(&self) -> bool {
        !self.read_only && self.read_failure.get().is_none() && self.write_failure.get().is_none()
    }

    /// The one warning about all that went wrong.
    pub fn trouble(self) -> Option<Diagnostic> {
        let unread = self.read_failure.get().map(|cause| ("cannot be read", cause, "the build went on without it"));
        let unwritten = self
            .write_failure
            .get()
            .map(|cause| ("cannot be written", cause, "use --cache-read-only if that is meant"));
        let (what, cause, help) = unread.or(unwritten)?;
        Some(Diagnostic::warning(format!("the shared cache {} {what}: {cause}", self.shown)).with_help(help))
    }

    pub fn has(&self, shelf: Shelf, key: &Digest) -> bool {
        self.request(&self.read_failure, 0, async |store| store.head(&path(shelf, key)).await).is_some()
    }

    /// The head of an entry, if the entry is there and whole.
    pub fn head<T: DeserializeOwned>(&self, shelf: Shelf, key: &Digest) -> Option<T> {
        sealed::open(&self.get(shelf, key)?, key)
    }

    /// Copies an entry to the local store, if it is there and whole.
    pub fn download(&self, local: &Store, shelf: Shelf, key: &Digest) -> bool {
        let whole = self.get(shelf, key).filter(|bytes| sealed::open::<()>(bytes, key).is_some());
        whole.is_some_and(|bytes| local.adopt(shelf, key, &bytes).is_ok())
    }

    pub fn upload(&self, local: &Store, shelf: Shelf, key: &Digest) {
        if self.takes_uploads()
            && let Ok(bytes) = files::read_limited(&local.path(shelf, key), MAX_RESULT_SIZE)
        {
            self.put(shelf, key, bytes);
        }
    }

    pub fn put_head(&self, shelf: Shelf, key: &Digest, head: &impl Serialize) {
        if self.takes_uploads()
            && let Ok(bytes) = sealed::seal(key, head, &[])
        {
            self.put(shelf, key, bytes);
        }
    }

    fn put(&self, shelf: Shelf, key: &Digest, bytes: Vec<u8>) {
        let size = bytes.len() as u64;
        self.request(&self.write_failure, size, async |store| store.put(&path(shelf, key), bytes.into()).await);
    }

    fn get(&self, shelf: Shelf, key: &Digest) -> Option<Vec<u8>> {
        let answer = self.request(&self.read_failure, 0, async |store| store.get(&path(shelf, key)).await)?;
        let limit = if shelf == Shelf::Reads { MAX_READS_SIZE } else { MAX_RESULT_SIZE };
        let size = Some(answer.meta.size).filter(|&size| size <= limit)?;
        self.request(&self.read_failure, size, async |_| answer.bytes().await).map(Vec::from)
    }

    /// `None` for an entry that is not there, or after a failure, which is noted.
    fn request<T>(
        &self,
        failure: &OnceLock<String>,
        size: u64,
        send: impl AsyncFnOnce(&dyn ObjectStore) -> object_store::Result<T>,
    ) -> Option<T> {
        let (store, runtime) = self.connection.as_ref().filter(|_| self.read_failure.get().is_none())?;
        let deadline = PATIENCE + Duration::from_secs(size / LEAST_BYTES_PER_SECOND);
        let is_read = std::ptr::eq(failure, &self.read_failure);
        let why = match runtime.block_on(async { tokio::time::timeout(deadline, send(store.as_ref())).await }) {
            Ok(Ok(answer)) => return Some(answer),
            Ok(Err(Error::NotFound { .. })) if is_read => return None,
            Ok(Err(error)) => cause(&error),
            Err(_) => format!("it did not answer within {} s", deadline.as_secs()),
        };
        failure.get_or_init(|| why);
        None
    }
}

impl Drop for Shared {
    /// A read from a share that hangs must not keep the program from ending.
    fn drop(&mut self) {
        self.connection.take().into_iter().for_each(|(_, runtime)| runtime.shutdown_background());
    }
}

fn path(shelf: Shelf, key: &Digest) -> ObjectPath {
    ObjectPath::from(shelf.path_of(key))
}

/// The client's own message is not shown, because it quotes the server, and a server may echo credentials.
fn cause(error: &Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    let system = causes.filter_map(|cause| cause.downcast_ref::<std::io::Error>()).last();
    let message = error.to_string();
    let status = message.split_once("status code: ").and_then(|(_, rest)| rest.get(..3)?.parse::<u16>().ok());
    match (error, status, system) {
        (Error::PermissionDenied { .. } | Error::Unauthenticated { .. }, ..) | (_, Some(401 | 403), _) => {
            "access was refused".to_owned()
        }
        (_, Some(status), _) => format!("it answered with status {status}"),
        (.., Some(system)) => system.to_string(),
        _ => "the request failed".to_owned(),
    }
}
