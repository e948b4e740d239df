//! Ctrl-C, and the signals that mean the same.

use std::sync::Once;

use crate::{files, output};

/// The shell's code for a program that Ctrl-C ended.
pub const INTERRUPTED: i32 = 130;

/// Exits as soon as no index is being changed with its packs. Every other file is either whole or not yet visible.
pub fn exit_on_interrupt(code: i32) {
    static HANDLER: Once = Once::new();
    let exit = move || files::discard_partial_files_and(|| std::process::exit(code));
    HANDLER.call_once(|| keeping_ignored_signals(|| _ = ctrlc::set_handler(move || output::between_bursts(exit))));
}

/// `nohup` and a shell's `&` start a program with a signal ignored, which `ctrlc` would take over.
#[cfg(unix)]
#[allow(unsafe_code)]
fn keeping_ignored_signals(set_handler: impl FnOnce()) {
    // SAFETY: ignoring a signal installs no code to run. The call gives the action that the signal had before.
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    let mut signals = vec![libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    signals.retain(|&signal| ignore(signal) == libc::SIG_IGN);
    set_handler();
    for signal in signals {
        ignore(signal);
    }
}

#[cfg(not(unix))]
fn keeping_ignored_signals(set_handler: impl FnOnce()) {
    set_handler();
}
