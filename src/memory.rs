//! The cap that the system puts on this process's memory, as `ulimit -v` and cluster schedulers do.

use crate::diagnostic::{Diagnostic, Result};
use crate::text::byte_size;

/// The lower of the limits on address space and on data. Both count memory that is only reserved.
pub fn cap() -> Option<u64> {
    #[cfg(unix)]
    return [rlimit::Resource::AS, rlimit::Resource::DATA]
        .into_iter()
        .filter_map(|resource| resource.get_soft().ok().filter(|&limit| limit != rlimit::INFINITY))
        .min();
    #[cfg(not(unix))]
    return None;
}

/// Refuses work that cannot fit under the cap, since an allocation that fails would end the whole run.
pub fn check_fits(needed: u64) -> Result<()> {
    let Some(cap) = cap().filter(|&cap| needed >= cap) else { return Ok(()) };
    let (needed, cap) = (byte_size(needed), byte_size(cap));
    let message = format!("it needs about {needed} of memory, and this process has a limit of {cap}");
    Err(Diagnostic::error(message).with_help("raise `ulimit -v` and `ulimit -d`"))
}
