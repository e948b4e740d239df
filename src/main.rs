//! The `blkbuild` program.

use std::process::ExitCode;

/// A scan makes millions of small allocations from many threads, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // No shell of Windows expands wildcards.
    blkbuild::run(wild::args_os())
}
