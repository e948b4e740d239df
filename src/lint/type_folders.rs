//! LuaVox ignores a folder that is not named for a type, so a plural such as `models/` loses its files without a word.

use std::collections::BTreeSet;

use super::warning;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::project::Project;
use crate::scan::Scan;
use crate::text;

pub fn misspelt(project: &Project, scan: &Scan) -> Vec<Diagnostic> {
    // From the base down: the domain, then the type.
    let type_folder = |&(folder, _): &(_, _)| scan.ancestors(folder).collect::<Vec<_>>().into_iter().rev().nth(2);
    let folders: BTreeSet<_> =
        scan.unmatched.iter().filter_map(type_folder).map(|folder| (&folder.path, folder.name())).collect();
    let check = |(path, name): (&std::path::PathBuf, &str)| {
        let meant = text::nearest(name, project.exportable_classes.iter().copied())
            .filter(|meant| !meant.eq_ignore_ascii_case(name))?;
        let message = format!("the folder `{name}` is no type of asset, so its files are ignored");
        Some(
            warning(Code::UnmatchedSource, Some(Location::of_file(path)), message)
                .with_help(format!("did you mean `{meant}`?")),
        )
    };
    folders.into_iter().filter_map(check).collect()
}
