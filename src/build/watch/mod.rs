//! Builds again whenever something that the last build read is saved.

mod interests;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, MetadataKind, ModifyKind};
use notify::{Event, EventKind, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _, WatcherKind};

use super::{Options, Outcome, Progress};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use interests::Interests;

/// A save is often several writes, and a checkout many saves, so a build starts only after this long a pause.
const QUIET: Duration = Duration::from_millis(120);
/// Something that never stops writing must not hold up builds for good.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

pub struct Watcher {
    project: PathBuf,
    options: Options,
    notifier: Box<dyn notify::Watcher>,
    /// Whether one watch covers a whole tree at no cost for each folder, as on Windows and macOS.
    watches_trees: bool,
    events: Receiver<notify::Result<Event>>,
    watched: BTreeMap<PathBuf, RecursiveMode>,
    interests: Interests,
    /// A folder that is newly watched may have changed since the build read it.
    is_due: bool,
}

impl Watcher {
    /// With `poll`, it looks for changes that often, and does not wait to be told of them.
    pub fn new(project: &Path, options: Options, poll: Option<Duration>) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        // The targets of links are among the interests.
        let config = notify::Config::default().with_follow_symlinks(false);
        let notifier: notify::Result<Box<dyn notify::Watcher>> = match poll {
            Some(interval) => PollWatcher::new(sender, config.with_poll_interval(interval)).map(|it| Box::new(it) as _),
            None => RecommendedWatcher::new(sender, config).map(|it| Box::new(it) as _),
        };
        let has_tree_watches =
            matches!(RecommendedWatcher::kind(), WatcherKind::ReadDirectoryChangesWatcher | WatcherKind::Fsevent);
        Ok(Self {
            project: files::absolute(project)?,
            options: Options { lists_inputs: true, ..options },
            notifier: notifier.map_err(|error| cannot_watch(project, &error))?,
            watches_trees: poll.is_none() && has_tree_watches,
            events,
            watched: BTreeMap::new(),
            interests: Interests::default(),
            is_due: true,
        })
    }

    /// Whether the next build starts without waiting for a change.
    pub fn is_due(&self) -> bool {
        self.is_due
    }

    /// Blocks until there may be something to build.
    pub fn wait(&mut self) {
        if self.is_due {
            return;
        }
        while let Ok(event) = self.events.recv() {
            if self.take_in(event) {
                break;
            }
        }
        let started = Instant::now();
        let mut last = started;
        while started.elapsed() < LONGEST_WAIT && last.elapsed() < QUIET {
            if self.events.recv_timeout(QUIET.saturating_sub(last.elapsed())).is_ok_and(|event| self.take_in(event)) {
                last = Instant::now();
            }
        }
    }

    /// Fails only if changes can no longer be seen.
    pub fn build(&mut self, progress: &dyn Progress) -> Result<Outcome> {
        let mut outcome = super::export(&self.project, &self.options, progress);
        self.interests = Interests::new(&self.project, std::mem::take(&mut outcome.inputs));
        self.is_due = self.update_watches()?;
        Ok(outcome)
    }

    /// Returns whether a folder was added.
    fn update_watches(&mut self) -> Result<bool> {
        let mut wanted = self.interests.watches(self.watches_trees);
        for (folder, _) in self.watched.extract_if(.., |folder, mode| wanted.get(folder) != Some(mode)) {
            let _ = self.notifier.unwatch(&folder);
        }
        wanted.retain(|folder, _| !self.watched.contains_key(folder));
        let mut has_added = false;
        for (folder, mode) in wanted {
            match self.notifier.watch(&folder, mode) {
                Ok(()) => {
                    self.watched.insert(folder, mode);
                    has_added = true;
                }
                // The build says what is wrong with such a folder, and the one above it shows when that changes.
                Err(error) if is_gone_or_closed(&error) => {}
                Err(error) => return Err(cannot_watch(&folder, &error)),
            }
        }
        Ok(has_added)
    }

    /// Returns whether the event calls for a build.
    fn take_in(&mut self, event: notify::Result<Event>) -> bool {
        // An error means that events were lost.
        let Ok(event) = event else { return true };
        if event.need_rescan() {
            self.forget_watches_below(Path::new(""));
            return true;
        }
        match event.kind {
            EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write) => return false,
            // Only polling gives this, for a folder in which anything was made, even the output.
            EventKind::Modify(ModifyKind::Metadata(MetadataKind::WriteTime)) => return false,
            // A watch goes with its folder, and does not pass to a new one of that name.
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                for path in &event.paths {
                    self.forget_watches_below(path);
                }
            }
            _ => {}
        }
        event.paths.is_empty() || event.paths.iter().any(|path| self.interests.include(path))
    }

    fn forget_watches_below(&mut self, path: &Path) {
        let from_here = self.watched.range(path.to_path_buf()..).map(|(folder, _)| folder.clone());
        for folder in from_here.take_while(|folder| folder.starts_with(path)).collect::<Vec<_>>() {
            let _ = self.notifier.unwatch(&folder);
            self.watched.remove(&folder);
        }
    }
}

fn is_gone_or_closed(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::PathNotFound => true,
        notify::ErrorKind::Io(error) => matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied),
        _ => false,
    }
}

fn cannot_watch(path: &Path, error: &notify::Error) -> Diagnostic {
    let error = Diagnostic::error(format!("cannot watch this folder: {error}")).in_file(path);
    error.with_help("use --poll; or on Linux, raise fs.inotify.max_user_watches")
}
