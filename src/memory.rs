//! The limits that the system puts on this process's memory.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::text::byte_size;

/// What `ulimit -v` and `ulimit -d` set: the lower of the limits on address space and on data. Both count memory that
/// is only reserved.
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

/// The most that this process may use: the machine's memory, or less under a cap or in a control group.
pub fn usable() -> Option<u64> {
    [installed(), cap(), control_group_limit()].into_iter().flatten().min()
}

fn installed() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory()).filter(|&total| total > 0)
}

/// What a container, Slurm's `--mem` or systemd's `MemoryMax` sets on Linux. `sysinfo` reads this too, but gives up if
/// any group on the way lacks a file, as one does where the memory controller is not passed down.
fn control_group_limit() -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
    let mounts = fs::read("/proc/self/mountinfo").ok()?;
    lowest_group_limit(&memberships, &String::from_utf8_lossy(&mounts))
}

/// A limit holds for every group below it, so each group from the process's own up to the mount counts.
fn lowest_group_limit(memberships: &str, mounts: &str) -> Option<u64> {
    let mut limits = Vec::new();
    for mount in mounts.lines().filter_map(GroupMount::parse) {
        let Some(group) = mount.own_group(memberships) else { continue };
        // In a container the process's group can have a name from outside. The mount is then that group.
        let below_mount = Path::new(group).strip_prefix(&mount.top_group).unwrap_or(Path::new(""));
        for ancestor in below_mount.ancestors() {
            limits.extend(limit_in(&mount.folder.join(ancestor)));
        }
    }
    limits.into_iter().min()
}

/// `memory.high` kills nothing, but a process above it is slowed almost to a halt.
fn limit_in(group_folder: &Path) -> Option<u64> {
    let read = |name: &str| fs::read_to_string(group_folder.join(name)).unwrap_or_default();
    let own = ["memory.max", "memory.high", "memory.limit_in_bytes"].map(read);
    // Version 1 also tells the limit of the groups above the mount.
    let statistics = read("memory.stat");
    let inherited = statistics.lines().filter_map(|line| line.strip_prefix("hierarchical_memory_limit "));
    own.iter().map(String::as_str).chain(inherited).filter_map(|limit| limit.trim().parse().ok()).min()
}

/// Where control groups that can limit memory are shown as folders.
struct GroupMount {
    folder: PathBuf,
    /// The group that `folder` shows.
    top_group: PathBuf,
    is_version_2: bool,
}

impl GroupMount {
    /// From a line of `/proc/self/mountinfo`.
    fn parse(line: &str) -> Option<Self> {
        let (place, file_system) = line.split_once(" - ")?;
        let place: Vec<_> = place.split(' ').collect();
        let is_version_2 = match file_system.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options] if names_memory(options) => false,
            _ => return None,
        };
        let path = |escaped: &str| PathBuf::from(escaped.replace("\\040", " ").replace("\\134", "\\"));
        Some(Self { top_group: path(place.get(3)?), folder: path(place.get(4)?), is_version_2 })
    }

    /// From `/proc/self/cgroup`, whose lines are `NUMBER:CONTROLLERS:GROUP`.
    fn own_group<'a>(&self, memberships: &'a str) -> Option<&'a str> {
        memberships.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            let is_of_this_mount = if self.is_version_2 { controllers.is_empty() } else { names_memory(controllers) };
            is_of_this_mount.then_some(group)
        })
    }
}

fn names_memory(controllers: &str) -> bool {
    controllers.split(',').any(|controller| controller == "memory")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// `TOP` in `mounts` stands for a folder with these files.
    fn limit(memberships: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let top = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = top.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{content}\n")).unwrap();
        }
        lowest_group_limit(memberships, &mounts.replace("TOP", top.path().to_str().unwrap()))
    }

    #[test]
    fn the_lowest_limit_from_the_own_group_upwards_counts() {
        let mount = "30 20 0:26 / TOP rw shared:9 - cgroup2 cgroup2 rw";
        let step = "0::/slurm/job/step/task";
        let files =
            [("slurm/memory.max", "900"), ("slurm/job/memory.max", "500"), ("slurm/job/step/memory.max", "max")];
        assert_eq!(limit(step, mount, &files), Some(500));
        assert_eq!(limit(step, mount, &[("slurm/memory.max", "900"), ("slurm/memory.high", "700")]), Some(700));
        assert_eq!(limit(step, mount, &[("slurm/other_job/memory.max", "500")]), None);
        assert_eq!(limit("0::/", mount, &[("memory.max", "300")]), Some(300));
    }

    #[test]
    fn version_1_counts_also_beside_version_2_and_in_a_container() {
        let mounts = "1 0 0:1 / TOP/cpu rw - cgroup cgroup rw,cpu\n\
                      2 0 0:2 / TOP/the\\040memory rw - cgroup cgroup rw,memory\n\
                      3 0 0:3 / TOP/unified rw - cgroup2 cgroup2 rw";
        let files = [("the memory/job/memory.limit_in_bytes", "400"), ("the memory/other/memory.limit_in_bytes", "1")];
        assert_eq!(limit("5:cpu:/other\n4:memory:/job/step\n0::/", mounts, &files), Some(400));

        let mount = "2 0 0:2 /docker/abc TOP ro - cgroup cgroup rw,memory";
        assert_eq!(limit("4:memory:/docker/abc/job", mount, &[("job/memory.limit_in_bytes", "200")]), Some(200));
        let files =
            [("memory.limit_in_bytes", "9223372036854771712"), ("memory.stat", "hierarchical_memory_limit 600")];
        assert_eq!(limit("4:memory:/elsewhere", mount, &files), Some(600));
    }
}
