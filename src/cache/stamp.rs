//! What the file system says of a file, which every write to it changes.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::writers::Writers;

/// A write through a memory map moves a file's times only if it is the first since its page went to disk. Linux lets a
/// page wait 30 s, and looks for such pages every 5 s.
const LONGEST_DIRTY_PAGE: Duration = Duration::from_secs(35);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: Duration,
    /// Tools that set the time of modification back leave this one.
    changed: Duration,
    /// The inode, or on Windows the file's id.
    identity: u64,
}

pub fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

impl Stamp {
    pub fn new(path: &Path, metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        let (changed, identity) = change_time_and_identity(path, metadata)?;
        // FAT keeps no time of change.
        let changed = if changed.is_zero() { modified } else { changed };
        Some(Self { size: metadata.len(), modified, changed, identity })
    }

    /// For how long a hash that is taken `now` stands for this stamp.
    pub fn trust(&self, now: Duration, writers: Writers) -> Trust {
        // File times tick coarsely, so a file written just now could be written again under the same stamp.
        let tick = if self.changed.subsec_nanos() == 0 { Duration::from_secs(2) } else { Duration::from_millis(20) };
        let age = now.saturating_sub(self.changed);
        match writers {
            _ if age <= tick => Trust::Never,
            Writers::Absent => Trust::Lasting,
            Writers::Unknown if age > LONGEST_DIRTY_PAGE + tick => Trust::Lasting,
            Writers::Unknown | Writers::Present => Trust::ThisRun,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Never,
    /// The file may be mapped. The next run hashes it again, and so sees what this one missed.
    ThisRun,
    Lasting,
}

#[cfg(unix)]
fn change_time_and_identity(_path: &Path, metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32), metadata.ino()))
}

/// Stable Rust gives neither of the two. A file system that has none leaves them zero.
#[cfg(windows)]
#[allow(unsafe_code)]
fn change_time_and_identity(path: &Path, _metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Storage::FileSystem as sys;
    /// Windows counts steps of 100 ns from the year 1601.
    const STEPS_BEFORE_1970: u64 = 116_444_736_000_000_000;

    let file = std::fs::File::options().access_mode(sys::FILE_READ_ATTRIBUTES).open(path).ok()?;
    let mut times = sys::FILE_BASIC_INFO::default();
    let mut facts = sys::BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and each call gets the structure that it fills, with its true size.
    unsafe {
        let size = size_of_val(&times) as u32;
        sys::GetFileInformationByHandleEx(file.as_raw_handle(), sys::FileBasicInfo, (&raw mut times).cast(), size);
        sys::GetFileInformationByHandle(file.as_raw_handle(), &raw mut facts);
    }
    let steps = (times.ChangeTime as u64).saturating_sub(STEPS_BEFORE_1970);
    let identity = u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow);
    Some((Duration::from_nanos(steps.saturating_mul(100)), identity))
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn an_edit_or_a_swap_that_keeps_the_size_and_the_time_moves_the_stamp() {
        let folder = tempfile::tempdir().unwrap();
        let (path, other) = (folder.path().join("file"), folder.path().join("other"));
        let save = |path: &Path, text: &str| {
            fs::write(path, text).unwrap();
            let long_ago = UNIX_EPOCH + Duration::from_secs(1_000_000_000);
            File::options().write(true).open(path).unwrap().set_modified(long_ago).unwrap();
        };
        let stamp = || Stamp::new(&path, &path.metadata().unwrap()).unwrap();
        save(&path, "one");
        let first = stamp();
        assert_eq!(stamp(), first);
        // The clock of file times ticks coarsely.
        std::thread::sleep(Duration::from_millis(50));
        save(&path, "two");
        assert_ne!(stamp().changed, first.changed);
        save(&other, "six");
        fs::rename(&other, &path).unwrap();
        assert_ne!(stamp().identity, first.identity);
    }

    #[test]
    fn a_hash_lasts_only_if_no_dirty_mapped_page_can_hide_behind_its_stamp() {
        let changed = Duration::new(1000, 1);
        let stamp = Stamp { size: 1, modified: Duration::ZERO, changed, identity: 1 };
        let after = |milliseconds, writers| stamp.trust(changed + Duration::from_millis(milliseconds), writers);
        assert_eq!(after(5, Writers::Absent), Trust::Never);
        assert_eq!(after(100, Writers::Absent), Trust::Lasting);
        assert_eq!(after(34_000, Writers::Unknown), Trust::ThisRun);
        assert_eq!(after(36_000, Writers::Unknown), Trust::Lasting);
        assert_eq!(after(99_000, Writers::Present), Trust::ThisRun);
        assert_eq!(stamp.trust(Duration::ZERO, Writers::Absent), Trust::Never);
    }
}
