//! A lock for file systems that have none: a file that exists for as long as a run holds it.
//!
//! A killed run leaves the file behind, so the holder keeps rewriting it, and a file that stays the same is taken
//! over. No clocks are compared, since the runs may be on different machines.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

const HEARTBEAT: Duration = Duration::from_secs(1);
const ABANDONED_AFTER: Duration = Duration::from_secs(20);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(200);

pub struct MarkerLock {
    path: PathBuf,
    stop: Sender<()>,
    heart: Option<JoinHandle<()>>,
    pub waited: bool,
}

impl MarkerLock {
    /// Calls `on_wait` before it blocks.
    pub fn acquire(path: &Path, on_wait: &dyn Fn()) -> io::Result<Self> {
        Self::acquire_within(path, ABANDONED_AFTER, on_wait)
    }

    fn acquire_within(path: &Path, abandoned_after: Duration, on_wait: &dyn Fn()) -> io::Result<Self> {
        let mut waited = false;
        let file = loop {
            match File::create_new(path) {
                Ok(file) => break file,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
            if !waited {
                on_wait();
                waited = true;
            }
            wait_until_gone(path, abandoned_after)?;
        };
        let (stop, stopped) = mpsc::channel();
        let heart = thread::Builder::new().spawn(move || {
            let mut beats = 0_u64;
            while stopped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                beats += 1;
                let _ = beat(&file, beats);
            }
        })?;
        Ok(Self { path: path.to_path_buf(), stop, heart: Some(heart), waited })
    }
}

impl Drop for MarkerLock {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        if let Some(heart) = self.heart.take() {
            let _ = heart.join();
        }
        let _ = fs::remove_file(&self.path);
    }
}

/// Other machines see a write only once it is synced.
fn beat(mut file: &File, count: u64) -> io::Result<()> {
    file.rewind()?;
    writeln!(file, "{count}")?;
    file.sync_data()
}

fn wait_until_gone(path: &Path, abandoned_after: Duration) -> io::Result<()> {
    let mut last_seen = None;
    let mut unchanged_since = Instant::now();
    while let Ok(metadata) = path.symlink_metadata() {
        let seen = Some((fs::read(path).ok(), metadata.modified().ok()));
        if seen != last_seen {
            last_seen = seen;
            unchanged_since = Instant::now();
        } else if unchanged_since.elapsed() >= abandoned_after {
            return match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
                _ => Ok(()),
            };
        }
        thread::sleep(LOOK_AGAIN_AFTER);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn a_second_run_waits_for_the_first() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock.held");
        let first = MarkerLock::acquire(&path, &|| panic!("nobody holds it")).unwrap();
        let is_released = AtomicBool::new(false);
        let (waits, is_waiting) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(|| {
                let second = MarkerLock::acquire(&path, &|| waits.send(()).unwrap()).unwrap();
                assert!(second.waited && is_released.load(Ordering::SeqCst));
            });
            is_waiting.recv().unwrap();
            is_released.store(true, Ordering::SeqCst);
            drop(first);
        });
        assert!(!path.exists());
    }

    #[test]
    fn the_marker_of_a_killed_run_is_taken_over() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock.held");
        fs::write(&path, "7\n").unwrap();
        assert!(MarkerLock::acquire_within(&path, Duration::ZERO, &|| {}).unwrap().waited);
    }
}
