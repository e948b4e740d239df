//! Recognises the folders and files of version control systems.

use super::listing::Listing;

const NAMES: [&str; 21] = [
    "CVS",
    ".svn",
    "_svn",
    ".git",
    ".hg",
    ".bzr",
    ".jj",
    ".sl",
    ".pijul",
    "_darcs",
    "_MTN",
    "_FOSSIL_",
    ".fossil-settings",
    ".plastic",
    ".p4root",
    "$tf",
    ".tf",
    ".repo",
    ".dvc",
    "{arch}",
    ".arch-ids",
];

pub fn is_reserved_name(name: &str) -> bool {
    NAMES.iter().any(|reserved| reserved.eq_ignore_ascii_case(name))
}

/// The repositories whose names an artist might use too, and so are told by what they hold.
pub fn is_repository(name: &str, listing: &Listing) -> bool {
    let has_folders = |wanted: [&str; 2]| wanted.iter().all(|wanted| listing.folders.iter().any(|name| name == wanted));
    let has_file = |wanted: &str| listing.files.iter().any(|name| name == wanted);
    match name {
        "RCS" => listing.files.iter().any(|name| name.ends_with(",v")),
        "SCCS" => listing.files.iter().any(|name| name.starts_with("s.")),
        "BitKeeper" => has_folders(["etc", "log"]),
        // A bare Git repository, or a Subversion one.
        _ => {
            (has_folders(["objects", "refs"]) && has_file("HEAD"))
                || (has_folders(["db", "hooks"]) && has_file("format"))
        }
    }
}
