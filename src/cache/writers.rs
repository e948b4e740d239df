//! Asks the system whether any program can still write to a file without opening it anew.

use std::fs::File;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Writers {
    /// No program has it open or mapped for writing.
    Absent,
    Present,
    Unknown,
}

#[cfg(not(target_os = "linux"))]
pub fn of(_file: &File) -> Writers {
    Writers::Unknown
}

/// Linux grants a read lease only on a file that nobody has open or mapped for writing. It is given back at once.
#[cfg(target_os = "linux")]
pub fn of(file: &File) -> Writers {
    /// `F_SETSIG`, which `libc` lacks.
    const SET_SIGNAL: libc::c_int = 10;
    // A program that opens the file during the lease sets off a signal. The default one would end this process.
    if !sees_every_writer(file) || control(file, SET_SIGNAL, libc::SIGURG).is_err() {
        return Writers::Unknown;
    }
    match control(file, libc::F_SETLEASE, libc::F_RDLCK) {
        Ok(()) => {
            // Closing the file ends the lease too.
            let _ = control(file, libc::F_SETLEASE, libc::F_UNLCK);
            Writers::Absent
        }
        Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => Writers::Present,
        // Only a file's owner may take a lease.
        Err(_) => Writers::Unknown,
    }
}

/// On a share, an overlay or a FUSE mount, a writer can be out of the lease's sight.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn sees_every_writer(file: &File) -> bool {
    use std::os::fd::AsRawFd;
    let mut description = std::mem::MaybeUninit::<libc::statfs>::uninit();
    // SAFETY: the descriptor is open, and the structure is read only after the call has filled it.
    let kind = unsafe {
        if libc::fstatfs(file.as_raw_fd(), description.as_mut_ptr()) != 0 {
            return false;
        }
        description.assume_init().f_type as u32
    };
    let local = [libc::EXT4_SUPER_MAGIC, libc::XFS_SUPER_MAGIC, libc::BTRFS_SUPER_MAGIC, libc::TMPFS_MAGIC];
    local.into_iter().any(|magic| magic as u32 == kind)
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn control(file: &File, command: libc::c_int, argument: libc::c_int) -> std::io::Result<()> {
    use std::os::fd::AsRawFd;
    // SAFETY: the descriptor is open, and the commands used here take a number and touch no memory.
    let status = unsafe { libc::fcntl(file.as_raw_fd(), command, argument) };
    if status == -1 { Err(std::io::Error::last_os_error()) } else { Ok(()) }
}
