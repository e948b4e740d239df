//! `blkbuild init`: a starter project.

mod starters;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::Global;
use super::output::{Console, plain};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, AtomicFile};
use crate::import;

/// A folder with several of these would be built as only one kind of project.
const PROJECT_MARKS: [&str; 3] = ["application.blk", "scene.json", "mod.json"];
/// For a folder whose name gives no id.
const FALLBACK_MOD_ID: &str = "my_mod";

/// Start a project that builds, with sample assets. Never overwrites
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild init my-game\n  blkbuild export --project my-game\n  \
    blkbuild init my-mod --kind luavox")]
pub struct Args {
    /// Made if it does not exist [default: the working directory]
    #[arg(conflicts_with = "project")]
    folder: Option<PathBuf>,
    /// A Dagor Engine project, a LuaVox mod or a Decentraland scene
    #[arg(long, value_enum, ignore_case = true, default_value_t = Kind::Dagor)]
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    Dagor,
    Luavox,
    Dcl,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let named = args.folder.as_deref().unwrap_or(global.project_path());
    let folder = files::absolute(named)?;
    let mut starter = match args.kind {
        Kind::Dagor => starters::dagor(),
        Kind::Luavox => starters::luavox(&mod_id(&folder)),
        Kind::Dcl => starters::decentraland(),
    };
    if refuse_existing(&folder.join(starters::GIT_IGNORE)).is_err() {
        starter.retain(|(name, _)| name != starters::GIT_IGNORE);
    }
    let names: Vec<&str> = starter.iter().map(|(name, _)| name.as_str()).collect();
    for name in names.iter().rev() {
        refuse_existing(&folder.join(name))?;
    }
    if args.kind != Kind::Dagor {
        for mark in PROJECT_MARKS {
            refuse_existing(&folder.join(mark))?;
        }
    }
    let mut ready = Vec::new();
    for (name, bytes) in &starter {
        let path = in_existing_folders(&folder, name)?;
        let mut file = AtomicFile::create(&path)?;
        file.write(bytes)?;
        ready.push((file.close()?, path));
    }
    for (file, path) in ready {
        file.rename_to(&path)?;
    }

    if console.json {
        console.json(&json!({"folder": folder.to_string_lossy(), "files": names}));
    } else {
        for name in names {
            console.line(name);
        }
        console.note(format_args!("Made a project in {}. Run `blkbuild export` there.", plain(folder.display())));
    }
    Ok(())
}

fn mod_id(folder: &Path) -> String {
    let id = import::plain_name(&files::name_as_text(folder.file_name().unwrap_or_default()));
    if id.is_empty() || files::windows::is_device(&id) { FALLBACK_MOD_ID.to_owned() } else { id }
}

fn refuse_existing(path: &Path) -> Result<()> {
    let dangling_link = path.is_symlink().then(|| path.to_path_buf());
    let Some(taken) = files::find(path)?.or(dangling_link) else { return Ok(()) };
    let error = Diagnostic::error("this file already exists, so nothing was written").in_file(&taken);
    Err(error.with_help("name another folder"))
}

/// An `Assets/` that is already there serves as `assets/`, since a second one would hide it.
fn in_existing_folders(folder: &Path, name: &str) -> Result<PathBuf> {
    name.split('/').try_fold(folder.to_path_buf(), |above, part| {
        let path = above.join(part);
        Ok(files::find(&path)?.unwrap_or(path))
    })
}
