//! Words the reasons that a game's folder was left as it was.

use std::mem::discriminant;
use std::path::Path;

use super::changes::Refusal;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, shown_path};
use crate::text::counted;

/// One error for each kind of refusal, which names the first file and counts the rest.
pub fn errors(refusals: &[Refusal], root: &Path) -> Vec<Diagnostic> {
    let mut groups: Vec<(&Refusal, usize)> = Vec::new();
    for refusal in refusals {
        match groups.iter_mut().find(|(first, _)| discriminant(*first) == discriminant(refusal)) {
            Some((_, others)) => *others += 1,
            None => groups.push((refusal, 0)),
        }
    }
    groups.into_iter().map(|(first, others)| error(first, others, root)).collect()
}

fn error(refusal: &Refusal, others: usize, root: &Path) -> Diagnostic {
    let files = |path: &Path| match others {
        0 => shown_path(path, root),
        _ => format!("{} and {}", shown_path(path, root), counted(others, "more file")),
    };
    let (path, message, help) = match refusal {
        Refusal::Released(path) => (
            path,
            format!("a patch has been started for this release, and the build would change {}", files(path)),
            "add the changes to the patch with --patch, or make a new release with --replace-release",
        ),
        Refusal::OwnedByAnother { path, owner } => (
            path,
            format!("the build would replace {}, which {owner} wrote", files(path)),
            "give each a destination of its own, or replace them with --take-over",
        ),
        Refusal::NotOurs(path) => (
            path,
            format!("the build would replace {}, which blkbuild did not write", files(path)),
            "move what you need elsewhere, or replace it with --take-over",
        ),
        Refusal::InTheWay { path, wanted } => (
            path,
            format!(
                "{} cannot be written without deleting {}, which is not from this build",
                shown_path(wanted, root),
                files(path)
            ),
            "move it elsewhere",
        ),
    };
    Diagnostic::error(message).in_file(path).with_help(help).with_code(Code::ProtectedFile)
}
