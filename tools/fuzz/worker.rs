//! Tries inputs until one goes wrong.

use std::alloc::System;
use std::path::PathBuf;
use std::sync::Mutex;

use cap::Cap;
use rustc_hash::FxHashSet;

use super::journal::Journal;
use super::mutate::{Random, mutate};
use super::targets::{Case, Target};
use super::{seeds, setting};
use crate::text::byte_size;

/// More than this for an input of at most 64 KiB is a fault. Memory that C libraries take is not counted.
pub const HUGE: usize = 256 << 20;
/// Where allocations fail, to protect the machine.
const CEILING: usize = 16 * HUGE - 1;
const MAX_DESCENDANTS: usize = 1024;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);

/// Goes on from the journal's last entry, up to `runs` executions in all.
pub fn work(target: &Target, folder: PathBuf, runs: u64) {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let message = panic.payload_as_str().unwrap_or_default();
        FIRST_PANIC.lock().unwrap().get_or_insert(format!("panic at {place}\n  {message:.300}"));
    }));
    let (seeds, mut descendants, mut answers) = (seeds::collect(target), Vec::new(), FxHashSet::default());
    let (mut entry, mut journal) = (Journal::read(&folder).unwrap_or_default(), Journal::open(&folder));
    let mut random = Random(setting::<u64>("SEED").unwrap_or(0).rotate_left(32) ^ entry.executions);
    ALLOCATOR.set_limit(CEILING).unwrap();
    entry.fault = None;
    while entry.executions < runs && entry.fault.is_none() {
        // Each seed runs once as it is, so a saved find that is added to the seeds becomes a test.
        let unchanged = seeds.get(entry.executions as usize);
        let parents = if descendants.is_empty() || random.below(2) == 0 { &seeds } else { &descendants };
        entry.input = unchanged.unwrap_or_else(|| random.pick(parents)).clone();
        if unchanged.is_none() {
            mutate(&mut entry.input.bytes, &random.pick(&seeds).bytes, target.words, &mut random);
        }
        entry.executions += 1;
        journal.write(&entry);

        let case = Case { bytes: &entry.input.bytes, origin: &entry.input.origin, scratch: &folder };
        let result = std::panic::catch_unwind(|| (target.run)(&case));
        let peak = ALLOCATOR.max_allocated();
        let memory = || (peak > HUGE).then(|| format!("memory\n  {} at once", byte_size(peak as u64)));
        entry.fault = FIRST_PANIC.lock().unwrap().take().or_else(memory);

        // In place of coverage: inputs that are accepted, or refused in new words, lead deeper.
        let is_accepted = matches!(result, Ok(Ok(())));
        let is_new = matches!(&result, Ok(Err(error)) if answers.insert(wording(&error.message)));
        entry.accepted += u64::from(is_accepted);
        if is_new || is_accepted && random.below(16) == 0 {
            if descendants.len() == MAX_DESCENDANTS {
                descendants.swap_remove(random.below(MAX_DESCENDANTS));
            }
            descendants.push(entry.input.clone());
        }
    }
    journal.write(&entry);
}

/// A short digest of a message without its numbers and quotations. There are few, so a set of them stays small.
fn wording(message: &str) -> u16 {
    let letters = message.split('`').step_by(2).flat_map(str::bytes).filter(u8::is_ascii_lowercase);
    letters.fold(0, |digest, letter| digest.wrapping_mul(31).wrapping_add(letter.into()))
}
