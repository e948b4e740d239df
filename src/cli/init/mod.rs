//! `blkbuild init`: a starter project.

use std::path::PathBuf;

use serde_json::json;

use super::args::Global;
use super::output::{Console, plain};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, AtomicFile};

macro_rules! from_example {
    ($path:literal) => {
        include_bytes!(concat!("../../../examples/game/", $path))
    };
}

/// `application.blk` comes last, so that a folder becomes a project only once it is whole.
const FILES: [(&str, &[u8]); 8] = [
    ("assets/.folder.blk", include_bytes!("folder.blk")),
    ("assets/sample/roof_d.png", from_example!("assets/town/roof_d.png")),
    ("assets/sample/wall_d.tif", from_example!("assets/town/wall_d.tif")),
    ("assets/sample/wall_n.tif", from_example!("assets/town/wall_n.tif")),
    ("assets/sample/well.lod00.dag", from_example!("assets/town/props/well.lod00.dag")),
    ("assets/sample/well.lod01.dag", from_example!("assets/town/props/well.lod01.dag")),
    ("shaders/game.shaders.blk", from_example!("shaders/game.shaders.blk")),
    ("application.blk", include_bytes!("application.blk")),
];

/// Start a project with rules, a shader description, and a sample model and textures. Never overwrites
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blkbuild init my-game\n  blkbuild export --project my-game")]
pub struct Args {
    /// Made if it does not exist [default: the working directory]
    #[arg(conflicts_with = "project")]
    folder: Option<PathBuf>,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let named = args.folder.as_deref().unwrap_or(global.project_path());
    let folder = files::absolute(named)?;
    for (name, _) in FILES.iter().rev() {
        let path = folder.join(name);
        let dangling_link = path.is_symlink().then(|| path.clone());
        if let Some(taken) = files::find(&path)?.or(dangling_link) {
            let error = Diagnostic::error("this file already exists, so nothing was written").in_file(&taken);
            return Err(error.with_help("name another folder"));
        }
    }
    let mut ready = Vec::new();
    for (name, bytes) in FILES {
        let path = in_existing_folders(&folder, name)?;
        let mut file = AtomicFile::create(&path)?;
        file.write(bytes)?;
        ready.push((file.close()?, path));
    }
    ready.into_iter().try_for_each(|(file, path)| file.rename_to(&path))?;

    let names = FILES.map(|(name, _)| name);
    if console.json {
        console.json(&json!({"folder": folder.to_string_lossy(), "files": names}));
    } else {
        names.iter().for_each(|name| console.line(name));
        console.note(format_args!("Made a project in {}. Run `blkbuild export` there.", plain(folder.display())));
    }
    Ok(())
}

/// An `Assets/` that is already there serves as `assets/`, since a second one would hide it.
fn in_existing_folders(folder: &std::path::Path, name: &str) -> Result<PathBuf> {
    name.split('/').try_fold(folder.to_path_buf(), |above, part| {
        let path = above.join(part);
        Ok(files::find(&path)?.unwrap_or(path))
    })
}
