//! Finds and reads the scripts that declare a project's effect classes.

use std::fs;
use std::path::{Path, PathBuf};

use super::keys::{Keys, Repeated, Text, keys};
use super::reads::Answer;
use crate::diagnostic::{Diagnostic, Location, Result, shown_path};
use crate::formats::effect_classes::{Declarations, EffectClasses, MAX_SCRIPT_SIZE};
use crate::project::Project;
use crate::{files, text};

/// Where a checkout of the engine has its scripts.
const ENGINE_FOLDER: &str = "prog/commonFx/commonFxGame";
const SCRIPT_ENDING: &str = ".gen.nut";
/// The engine's code generator, which the scripts import.
const GENERATOR: &str = "params.gen.nut";

keys! {
    pub static ASSETS_KEYS = Keys::titled("assets for fx");
    /// A folder of class scripts, from the project's folder or a mount. It may be repeated
    SCRIPT_FOLDER: Repeated<Text> = "fxScriptsDir";
}

pub struct EffectScripts {
    pub classes: EffectClasses,
    /// Each `fxScriptsDir` that names no folder, as it is written.
    pub missing_folders: Vec<(String, Option<Location>)>,
    /// Where scripts were looked for, in words. It may only word an error.
    pub searched: String,
}

impl EffectScripts {
    pub fn load(project: &Project) -> Result<Self> {
        let mut folders = Vec::new();
        let mut missing_folders = Vec::new();
        for (written, at) in SCRIPT_FOLDER.all(project.assets()) {
            match project.path(written).ok().and_then(|path| find_folder(project, &path)) {
                Some(folder) => folders.push(folder),
                None => missing_folders.push((written.to_owned(), at)),
            }
        }
        let engine_folder = nearest_engine_folder(project, &project.folder)
            .or_else(|| nearest_engine_folder(project, std::env::current_exe().ok()?.parent()?));
        let lacks_engine = engine_folder.is_none();
        folders.extend(engine_folder);

        let mut declarations = Declarations::default();
        for folder in &folders {
            for script in scripts_in(folder)? {
                // A link may lead to a folder that nothing else makes `watch` look at.
                project.roots.finder.note(&script);
                declarations.add_script(&files::read_limited(&script, MAX_SCRIPT_SIZE)?, &script)?;
            }
        }
        let mut searched: Vec<_> = folders.iter().map(|folder| shown_path(folder, &project.folder)).collect();
        searched.extend(missing_folders.iter().map(|(written, _)| format!("{written} (not found)")));
        if lacks_engine {
            searched.push(format!("{ENGINE_FOLDER} in or above the project (not found)"));
        }
        Ok(Self { classes: declarations.finish()?, missing_folders, searched: searched.join(", ") })
    }

    /// Stands for all that an effect of this class takes from the scripts, warnings included.
    pub(super) fn answer(&self, class: &str) -> Answer {
        let Some(layout) = self.classes.hash_of_class(class) else { return Answer::Absent };
        let mut hasher = blake3::Hasher::new();
        hasher.update(&layout);
        for (written, _) in &self.missing_folders {
            hasher.update(written.as_bytes()).update(b"\0");
        }
        Answer::Tree(hasher.finalize().into())
    }
}

fn find_folder(project: &Project, path: &Path) -> Option<PathBuf> {
    project.find(path).ok()?.filter(|path| path.is_dir())
}

fn nearest_engine_folder(project: &Project, start: &Path) -> Option<PathBuf> {
    start.ancestors().find_map(|folder| find_folder(project, &files::join(folder, ENGINE_FOLDER)))
}

/// In order of name. Those that start with a dot are the leavings of editors and archivers.
fn scripts_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let failed = |error| Diagnostic::io("list", folder, &error);
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let name = files::name_as_text(&entry.map_err(failed)?.file_name()).into_owned();
        let has_ending = text::strip_suffix_folded(&name, SCRIPT_ENDING).is_some();
        if has_ending && !name.starts_with('.') && !name.eq_ignore_ascii_case(GENERATOR) {
            names.push(name);
        }
    }
    names.sort_by(|left, right| text::compare_folded(left, right));
    Ok(names.iter().map(|name| folder.join(files::os_name(name))).collect())
}
