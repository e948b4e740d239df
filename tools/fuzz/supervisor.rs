//! Starts a target's worker, watches it, and saves the inputs on which it fails.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::journal::{Entry, Journal};
use super::targets::Target;

const POLL: Duration = Duration::from_millis(50);
/// Faults are told apart by their first line, which for a hang or a crash says little.
const SAVED_PER_FAULT: usize = 5;

pub struct Campaign {
    pub target: &'static Target,
    pub finds_folder: PathBuf,
    /// It ends at this many executions or after `time`, whichever comes first.
    pub runs: u64,
    pub time: Duration,
    /// The processor time that one input may take. Wall time would depend on the machine's load.
    pub hang: Duration,
}

pub struct Find {
    pub fault: String,
    pub origin: PathBuf,
    pub input: PathBuf,
}

#[derive(Default)]
pub struct Outcome {
    name: &'static str,
    pub executions: u64,
    pub accepted: u64,
    wall_time: Duration,
    processor_time: Duration,
    pub finds: Vec<Find>,
}

impl Campaign {
    pub fn quick(target: &'static Target, finds_folder: PathBuf) -> Self {
        let hang = Duration::from_secs(if emulator().is_some() { 300 } else { 10 });
        Self { target, finds_folder, runs: target.quick_runs, time: Duration::MAX, hang }
    }

    pub fn run(&self) -> Outcome {
        let (scratch, started) = (tempfile::tempdir().unwrap(), Instant::now());
        let mut outcome = Outcome { name: self.target.name, ..Outcome::default() };
        while outcome.executions < self.runs && started.elapsed() < self.time {
            let (fault, processor_time) = self.watch(self.start(scratch.path()), scratch.path(), started);
            let entry = Journal::read(scratch.path());
            let entry = entry.unwrap_or_else(|| panic!("the worker did not start: {}", log(scratch.path())));
            (outcome.executions, outcome.accepted) = (entry.executions, entry.accepted);
            outcome.processor_time += processor_time;
            if let Some(fault) = entry.fault.clone().or(fault) {
                self.save(fault, entry, &mut outcome.finds);
            }
        }
        Outcome { wall_time: started.elapsed(), ..outcome }
    }

    fn start(&self, scratch: &Path) -> Child {
        let tests = std::env::current_exe().unwrap();
        let mut command = Command::new(&tests);
        if let Some(emulator) = emulator() {
            command = Command::new(emulator);
            command.arg(tests);
        }
        command.args(["--exact", "fuzz::work", "--ignored", "--nocapture"]);
        command.env("BLKBUILD_FUZZ_TARGET", self.target.name).env("BLKBUILD_FUZZ_FOLDER", scratch);
        command.env("BLKBUILD_FUZZ_RUNS", self.runs.to_string()).env("RAYON_NUM_THREADS", "1");
        command.stdout(Stdio::null()).stderr(File::create(scratch.join("log")).unwrap()).spawn().unwrap()
    }

    /// Returns once the worker has ended, with any fault that it could not report and the processor time it took.
    fn watch(&self, mut worker: Child, scratch: &Path, started: Instant) -> (Option<String>, Duration) {
        let (mut system, id) = (System::new().unwrap(), Pid::from_u32(worker.id()));
        let (mut used, mut used_before_input, mut executions) = (Duration::ZERO, Duration::ZERO, None);
        loop {
            std::thread::sleep(POLL.max(started.elapsed() / 100).min(10 * POLL));
            let wanted = ProcessRefreshKind::nothing().with_cpu();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
            used = system.process(id).map_or(used, |process| Duration::from_millis(process.accumulated_cpu_time()));
            if let Some(status) = worker.try_wait().unwrap() {
                return ((!status.success()).then(|| format!("crash, {status}\n  {}", log(scratch))), used);
            }
            let now = Journal::read(scratch).map(|entry| entry.executions);
            if now != executions || now.is_none() {
                (executions, used_before_input) = (now, used);
            }
            let hangs = used.saturating_sub(used_before_input) > self.hang;
            if hangs || started.elapsed() >= self.time {
                worker.kill().and_then(|()| worker.wait()).unwrap();
                return (hangs.then(|| "hang".to_owned()), used);
            }
        }
    }

    fn save(&self, fault: String, entry: Entry, finds: &mut Vec<Find>) {
        if finds.iter().filter(|find| find.fault.lines().next() == fault.lines().next()).count() < SAVED_PER_FAULT {
            let name = entry.input.origin.file_name().unwrap().display();
            let input = self.finds_folder.join(format!("{}-{}-{name}", self.target.name, entry.executions));
            crate::files::write_atomically(&input, &entry.input.bytes).unwrap();
            finds.push(Find { fault, origin: entry.input.origin, input });
        }
    }
}

/// The program that runs these tests, if they are built for another processor.
fn emulator() -> Option<std::ffi::OsString> {
    std::env::var_os("BLKBUILD_TEST_EMULATOR")
}

fn log(scratch: &Path) -> String {
    String::from_utf8_lossy(&fs::read(scratch.join("log")).unwrap()).trim().to_owned()
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, executions, accepted, wall_time, processor_time, finds } = self;
        let (wall, processor, count) = (wall_time.as_secs_f32(), processor_time.as_secs_f32(), finds.len());
        write!(formatter, "{name}: {executions} executions, {accepted} accepted, ")?;
        write!(formatter, "{wall:.0} s wall, {processor:.1} s processor, {count} finds")?;
        finds.iter().try_for_each(|Find { fault, origin, input }| {
            write!(formatter, "\n{fault}\n  input: {}\n  made from: {}", input.display(), origin.display())
        })
    }
}
