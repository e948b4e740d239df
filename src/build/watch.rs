//! Builds again whenever something that the last build read is saved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{Inputs, Options, Outcome, Progress};
use crate::diagnostic::{Diagnostic, FileName, Result};
use crate::files;

/// A save is often several writes, and a checkout many saves, so a build starts only after this long a pause.
const QUIET: Duration = Duration::from_millis(120);
/// Something that never stops writing must not hold up builds for good.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

pub struct Watcher {
    project: PathBuf,
    options: Options,
    notifier: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    watched: BTreeMap<PathBuf, RecursiveMode>,
    /// Those of the last build whose project loaded.
    inputs: Inputs,
    /// A folder that is newly watched may have changed since the build read it.
    is_due: bool,
}

impl Watcher {
    pub fn new(project: &Path, options: Options) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let notifier = notify::recommended_watcher(sender).map_err(|error| cannot_watch(project, &error))?;
        let (project, options) = (files::absolute(project)?, Options { lists_inputs: true, ..options });
        Ok(Self {
            project,
            options,
            notifier,
            events,
            watched: BTreeMap::new(),
            inputs: Inputs::default(),
            is_due: true,
        })
    }

    /// Whether the next build starts without waiting for a change.
    pub fn is_due(&self) -> bool {
        self.is_due
    }

    /// Blocks until there may be something to build.
    pub fn wait(&mut self) {
        while !self.is_due && self.events.recv().is_ok_and(|event| !self.matters(&event)) {}
        let (started, mut last) = (Instant::now(), Instant::now());
        while !self.is_due && started.elapsed() < LONGEST_WAIT && last.elapsed() < QUIET {
            if self.events.recv_timeout(QUIET.saturating_sub(last.elapsed())).is_ok_and(|event| self.matters(&event)) {
                last = Instant::now();
            }
        }
    }

    /// Fails only if changes can no longer be seen.
    pub fn build(&mut self, progress: &dyn Progress) -> Result<Outcome> {
        let mut outcome = super::export(&self.project, &self.options, progress);
        if let Some(inputs) = outcome.inputs.take() {
            self.inputs = inputs;
        }
        self.is_due = self.update_watches()?;
        Ok(outcome)
    }

    /// Returns whether a folder was added.
    fn update_watches(&mut self) -> Result<bool> {
        let existing = |path: &Path| path.ancestors().find(|folder| folder.is_dir()).map(Path::to_path_buf);
        let bases = self.inputs.bases.iter().filter(|base| base.is_dir());
        let mut wanted: BTreeMap<_, _> = bases.map(|base| (base.clone(), RecursiveMode::Recursive)).collect();
        let blk_files = FileName::all();
        let named = self.inputs.bases.iter().chain(&self.inputs.files).chain(&blk_files).chain([&self.project]);
        let link_targets: Vec<_> =
            named.clone().filter(|path| path.is_symlink()).filter_map(|link| link.canonicalize().ok()).collect();
        let outside = named.chain(&link_targets).filter(|path| !wanted.keys().any(|base| path.starts_with(base)));
        for folder in outside.filter_map(|path| existing(path)).collect::<Vec<_>>() {
            wanted.entry(folder).or_insert(RecursiveMode::NonRecursive);
        }
        // The system drops the watch of a folder that is deleted, even if one of its name is made again.
        let is_alive =
            |path: &Path| self.notifier.watched_paths().map_or(true, |alive| alive.iter().any(|it| it.path == path));
        let lost: Vec<_> = self
            .watched
            .iter()
            .filter(|(path, mode)| wanted.get(*path) != Some(mode) || !is_alive(path))
            .map(|(path, _)| path.clone())
            .collect();
        for path in lost {
            self.watched.remove(&path);
            let _ = self.notifier.unwatch(&path);
        }
        wanted.retain(|path, _| !self.watched.contains_key(path));
        for (path, &mode) in &wanted {
            self.notifier.watch(path, mode).map_err(|error| cannot_watch(path, &error))?;
            self.watched.insert(path.clone(), mode);
        }
        Ok(!wanted.is_empty())
    }

    /// An error means that events were lost, so it matters.
    fn matters(&self, event: &notify::Result<Event>) -> bool {
        let Ok(event) = event else { return true };
        let is_own = |path: &PathBuf| {
            path.file_name().is_some_and(files::is_partial)
                || self.inputs.unscanned.iter().any(|folder| path.starts_with(folder))
        };
        let is_read = matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write));
        !is_read && (event.paths.is_empty() || !event.paths.iter().all(is_own))
    }
}

fn cannot_watch(path: &Path, error: &notify::Error) -> Diagnostic {
    let error = Diagnostic::error(format!("cannot watch this folder: {error}")).in_file(path);
    error.with_help("on Linux, a large project may need a higher fs.inotify.max_user_watches")
}
