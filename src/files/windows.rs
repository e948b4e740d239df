//! What Windows does not let a program do with files.

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::diagnostic::Diagnostic;

const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
const NUMBERED_DEVICES: [&str; 2] = ["com", "lpt"];
/// Access denied, a sharing violation and a lock violation.
const IN_USE_ERRORS: [i32; 3] = [5, 32, 33];
/// A virus scanner lets go of a file within a second or two. A running game does not.
const PAUSES_IN_MILLISECONDS: [u64; 8] = [5, 20, 50, 100, 200, 400, 600, 800];

pub fn is_forbidden_letter(letter: char) -> bool {
    letter.is_control() || r#"<>:"/\|?*"#.contains(letter)
}

/// Whether a file of this name would be a device, whatever its extension.
pub fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let without_number = stem.strip_suffix(char::is_numeric);
    DEVICES.contains(&stem.as_str()) || without_number.is_some_and(|kind| NUMBERED_DEVICES.contains(&kind))
}

/// Why Windows cannot have a file or folder of this name.
pub fn why_forbidden(name: &str) -> Option<String> {
    if let Some(letter) = name.chars().find(|&letter| is_forbidden_letter(letter)) {
        Some(format!("Windows allows no `{}` in a name", letter.escape_debug()))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows allows no name to end with a dot or a space".to_owned())
    } else {
        is_device(name).then(|| format!("on Windows `{name}` is a device"))
    }
}

fn is_in_use(error: &io::Error) -> bool {
    cfg!(windows) && error.raw_os_error().is_some_and(|code| IN_USE_ERRORS.contains(&code))
}

/// Like [`std::fs::rename`], but waits a little for a file that another program has open.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for pause in PAUSES_IN_MILLISECONDS {
        match std::fs::rename(from, to) {
            Err(error) if is_in_use(&error) => std::thread::sleep(Duration::from_millis(pause)),
            result => return result,
        }
    }
    std::fs::rename(from, to)
}

/// Deletes a file even if it is read-only, as Perforce leaves outputs that are checked in.
pub fn remove_file(path: &Path) -> io::Result<()> {
    #[cfg(windows)]
    {
        let mut permissions = path.symlink_metadata()?.permissions();
        #[allow(clippy::permissions_set_readonly_false, reason = "it is wrong only on Unix")]
        permissions.set_readonly(false);
        let _ = std::fs::set_permissions(path, permissions);
    }
    std::fs::remove_file(path)
}

/// The error for a failed [`rename`] that was to replace or delete `path`.
pub fn rename_error(action: &str, path: &Path, error: &io::Error) -> Diagnostic {
    let diagnostic = Diagnostic::io(action, path, error);
    if !is_in_use(error) {
        return diagnostic;
    }
    diagnostic.with_help(
        "most likely another program has it open, such as the game or a virus scanner: close that and try again. \
         Otherwise the file or its folder is write-protected",
    )
}
