//! The threads of a build, and its memory budget.

use std::sync::{Condvar, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::diagnostic::{Diagnostic, Result};
use crate::memory;

/// A waiting worker runs other tasks on top of its own, so stacks grow deeper than any one task needs.
const STACK_SIZE: usize = 32 << 20;
/// Jobs below this are over so soon that each thread takes them itself, one after another.
const SMALL_JOB: u64 = 4 << 20;
/// Under a cap on memory there is one thread for each this many bytes: its stack and its allocators' arenas count in full, used or not.
const CAP_PER_THREAD: u64 = 256 << 20;
const BUDGET_IF_UNKNOWN: u64 = 2 << 30;

pub struct Workers {
    pool: ThreadPool,
    memory: Option<u64>,
}

enum Task<J> {
    One(J),
    /// Small jobs, one after another, until none is left.
    SmallJobs,
}

#[derive(Default)]
struct InFlight {
    jobs: usize,
    memory: u64,
}

impl Workers {
    /// By default one thread per core, and half of the memory that the process may use.
    pub fn new(threads: Option<usize>, memory: Option<u64>) -> Result<Self> {
        let threads = memory::cap().map_or(threads.unwrap_or(0), |cap| threads_under(cap, threads));
        let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build();
        let pool = pool.map_err(|error| Diagnostic::error(format!("cannot start the worker threads: {error}")))?;
        Ok(Self { pool, memory })
    }

    /// Parallel iterators inside `work` use these threads.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Starts the jobs in order, each once its memory fits the budget. One that never fits runs alone.
    pub fn run_within_budget<J: Send>(&self, jobs: Vec<(u64, J)>, work: impl Fn(J) + Sync) {
        let (small, large): (Vec<_>, Vec<_>) = jobs.into_iter().partition(|(memory, _)| *memory < SMALL_JOB);
        let runner_count = small.len().min(self.pool.current_num_threads());
        let small = Mutex::new(small.into_iter());
        let next_small = || small.lock().unwrap_or_else(PoisonError::into_inner).next();
        let mut tasks: Vec<_> = large.into_iter().map(|(memory, job)| (memory, Task::One(job))).collect();
        tasks.extend((0..runner_count).map(|_| (SMALL_JOB, Task::SmallJobs)));
        self.hand_out(tasks, |task| match task {
            Task::One(job) => work(job),
            Task::SmallJobs => {
                while let Some((_, job)) = next_small() {
                    work(job);
                }
            }
        });
    }

    /// The caller's thread does the waiting: a worker that blocked could be holding another job's half-done task.
    fn hand_out<J: Send>(&self, jobs: Vec<(u64, J)>, work: impl Fn(J) + Sync) {
        if jobs.is_empty() {
            return;
        }
        let budget = self.memory.or_else(|| Some(memory::usable()? / 2)).unwrap_or(BUDGET_IF_UNKNOWN);
        let threads = self.pool.current_num_threads();
        let in_flight = Mutex::new(InFlight::default());
        let job_ended = Condvar::new();
        let lock = || in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        self.pool.in_place_scope(|scope| {
            for (memory, job) in jobs {
                let is_full = |now: &mut InFlight| {
                    now.jobs > 0 && (now.jobs >= threads || now.memory.saturating_add(memory) > budget)
                };
                let mut now = job_ended.wait_while(lock(), is_full).unwrap_or_else(PoisonError::into_inner);
                now.jobs += 1;
                now.memory += memory;
                drop(now);
                let work = &work;
                let job_ended = &job_ended;
                scope.spawn(move |_| {
                    work(job);
                    let mut now = lock();
                    now.jobs -= 1;
                    now.memory -= memory;
                    job_ended.notify_one();
                });
            }
        });
    }
}

fn threads_under(cap: u64, asked_for: Option<usize>) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let wanted = asked_for.or_else(|| std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok());
    wanted.filter(|&count| count > 0).unwrap_or_else(cores).min((cap / CAP_PER_THREAD) as usize).max(1)
}
