//! The file through which a worker tells its supervisor what it is trying.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// One input, and the seed file from which it descends.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Input {
    pub origin: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Entry {
    /// Including the one in hand.
    pub executions: u64,
    pub accepted: u64,
    /// What went wrong with the input, if the worker lived to say.
    pub fault: Option<String>,
    pub input: Input,
}

pub struct Journal(File);

impl Journal {
    pub fn open(folder: &Path) -> Self {
        Self(File::options().write(true).create(true).truncate(false).open(folder.join("journal")).unwrap())
    }

    /// Overwrites the last entry. What is left of a longer one is never read.
    pub fn write(&mut self, entry: &Entry) {
        self.0.rewind().and_then(|()| self.0.write_all(&postcard::to_stdvec(entry).unwrap())).unwrap();
    }

    pub fn read(folder: &Path) -> Option<Entry> {
        postcard::from_bytes(&std::fs::read(folder.join("journal")).ok()?).ok()
    }
}
