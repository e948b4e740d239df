//! The progress bar. It shows only on a terminal, and only once the work has taken a while.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::output::plain;
use crate::build::Progress;

const QUIET_AT_FIRST: Duration = Duration::from_millis(200);
const TEMPLATE: &str = "{prefix:>12.bold} [{bar:30}] {pos}/{len} {elapsed:>4}  {wide_msg}";

pub struct Bar {
    bar: ProgressBar,
    /// `None` if it is never to be shown.
    shown_from: Option<Instant>,
    is_shown: AtomicBool,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::hidden().with_style(style.progress_chars("=> "));
        Self {
            bar,
            shown_from: std::io::stderr().is_terminal().then(|| Instant::now() + QUIET_AT_FIRST),
            is_shown: false.into(),
        }
    }

    fn show_if(&self, is_due: bool) {
        if self.shown_from.is_some() && is_due && !self.is_shown.swap(true, Ordering::Relaxed) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, total: usize) {
        self.bar.set_prefix(stage.to_owned());
        self.bar.set_length(total as u64);
        self.bar.set_position(0);
        self.bar.set_message("");
        // One large texture can take long before it reports a step.
        self.show_if(stage == crate::build::BUILDING && total > 0);
    }

    fn advance(&self, finished: &str) {
        if let Some(shown_from) = self.shown_from {
            self.show_if(Instant::now() > shown_from);
            self.bar.set_message(plain(finished));
            self.bar.inc(1);
        }
    }

    fn note(&self, text: &str) {
        self.bar.suspend(|| drop(writeln!(std::io::stderr(), "{}", plain(text))));
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
