//! The `blkbuild` program.

use std::process::ExitCode;

/// A scan makes millions of small allocations from many threads, which the system's allocator is slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// To these, `*` is the root package or part of a pattern. PowerShell passes it without its quotes.
const COMMANDS_WITHOUT_FILES: [&str; 3] = ["export", "watch", "list"];

fn main() -> ExitCode {
    if std::env::args_os().any(|word| COMMANDS_WITHOUT_FILES.iter().any(|command| word == *command)) {
        return blkbuild::run(std::env::args_os());
    }
    // No shell of Windows expands wildcards.
    blkbuild::run(wild::args_os())
}
