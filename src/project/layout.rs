//! Where a package's packs and pack list go on disk.

use std::path::{Path, PathBuf};

use super::{Project, Target, defaults};
use crate::blk::Block;
use crate::diagnostic::{Diagnostic, Result, causes};
use crate::files::Finder;
use crate::{files, text};

/// The output paths of one package.
#[derive(Clone, Debug)]
pub struct PackageLayout {
    pub folder: PathBuf,
    /// The folder that the project names, at or above `folder`. No link below it is followed.
    root: PathBuf,
    /// Goes before the name of every pack.
    pub glue: String,
    texture_prefix: String,
    pub index: Index,
}

/// The file that tells the game which packs a package has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Index {
    None,
    /// BLK text.
    List(PathBuf),
    /// A vromfs that holds the list under `prefix` + `list_name`, and a copy of each pack's header if `headers`.
    Archive {
        path: PathBuf,
        prefix: String,
        list_name: String,
        headers: bool,
    },
}

impl PackageLayout {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A pack's path from the package's folder, as the pack list gives it.
    pub fn listed_path(&self, pack: &str, holds_textures: bool) -> Result<String> {
        check_name("pack", pack)?;
        let prefix = if holds_textures { self.texture_prefix.as_str() } else { "" };
        Ok(files::clean_text(&format!("./{prefix}/{}{pack}", self.glue)))
    }

    /// Fails if a link leads `path` out of the folders that the project names.
    pub fn refuse_links(&self, path: &Path) -> Result<()> {
        files::refuse_links_below(&self.root, path)?;
        files::refuse_links_below(&files::join(&self.folder, &self.texture_prefix), path)
    }

    /// The pack that an entry of a list on disk stands for. `None` for anything that blkbuild could not have written
    /// there, since clean-up deletes these.
    pub fn listed_file(&self, listed: &str, holds_textures: bool, finder: &Finder) -> Option<PathBuf> {
        let path = files::join(&self.folder, listed);
        let path = finder.find(&path).ok().flatten().unwrap_or(path);
        let has_suffix = text::strip_suffix_folded(listed, if holds_textures { ".dxp.bin" } else { ".grp" }).is_some();
        let is_pack = has_suffix || (holds_textures && path.is_dir());
        if !is_pack {
            return None;
        }
        self.refuse_links(&path).ok()?;
        let texture_folder = files::join(&self.folder, &self.texture_prefix);
        (path.starts_with(&self.folder) || (holds_textures && path.starts_with(texture_folder))).then_some(path)
    }
}

/// Names come from any `.folder.blk` or file name, so none may lead out of the folder that the project chose,
/// or be one that only some systems can store.
fn check_name(what: &str, name: &str) -> Result<()> {
    causes::refuse_windows_root(name)?;
    let cleaned = files::clean_text(&format!("./{name}"));
    if cleaned.is_empty() || cleaned.split('/').any(|part| part == "..") {
        return Err(Diagnostic::error(format!("the {what} name `{name}` leads outside the output folder"))
            .with_help("choose the folder with `destination{}` in application.blk instead"));
    }
    if let Some(reason) = cleaned.split('/').find_map(files::windows::why_forbidden) {
        return Err(Diagnostic::error(format!("the {what} name `{name}` cannot be used: {reason}"))
            .with_help("choose another name, or the game could not be installed there"));
    }
    Ok(())
}

impl Project {
    /// The layout of a named package, or of the root package.
    pub fn layout(&self, target: &Target, package: Option<&str>) -> Result<PackageLayout> {
        package.map_or(Ok(()), |name| check_name("package", name))?;
        let export = self.export();
        let destination = export.child("destination");
        let (folder, glue) = match package {
            _ if self.policy().has_one_pack => (defaults::OUTPUT_FOLDER.to_owned(), String::new()),
            _ if self.file.is_none() => {
                (format!("{}/{}/{}", defaults::OUTPUT_FOLDER, target.platform, package.unwrap_or("")), String::new())
            }
            None => (self.destination(destination, "destination", target)?.to_owned(), String::new()),
            Some(name) => {
                let (additional, own) = (destination.child("additional"), self.packages.settings(name));
                let root = self.destination(additional, "destination{ additional", target)?;
                let (infix, suffix) = (own.str("destSuffix").unwrap_or(""), additional.str("suffix").unwrap_or(""));
                let glue = own.str("gluePackage").or(additional.str("gluePackage")).filter(|glue| !glue.is_empty());
                let root = format!("{root}{infix}");
                (
                    format!("{}/{name}/{suffix}", root.trim_end_matches(['/', '\\'])),
                    glue.map(|glue| format!("{name}{glue}")).unwrap_or_default(),
                )
            }
        };
        // The parts are joined as text, so a suffix with no final `/` starts the name of every file.
        let (folder, name_start) = match package {
            Some(_) if self.file.is_some() => folder.rsplit_once(['/', '\\']).unwrap_or((&folder, "")),
            _ => (folder.as_str(), ""),
        };
        if !name_start.is_empty() {
            return Err(Diagnostic::error("`suffix` does not end with `/`, so the game would not find these packs")
                .at(destination.child("additional").location_of("suffix"))
                .with_help(format!("write `suffix:t=\"{name_start}/\"`")));
        }
        // The destination may be spelled in another case than it has on disk. A package's own name may not: its case counts.
        let (folder, written_root) =
            (files::join_unless_share(&self.folder, folder), self.destination_root(target, package));
        let root = self.output_path(&written_root, target)?;
        let folder = folder.strip_prefix(&written_root).map_or(folder.clone(), |below| files::clean(&root.join(below)));
        let texture_prefix = export.str("addTexPrefix").unwrap_or("").to_owned();
        files::refuse_links_below(&root, &folder)?;
        Ok(PackageLayout { index: self.index(target, package, &folder)?, folder, root, glue, texture_prefix })
    }

    /// On Windows, paths that differ in case share their folders, even those that the build has yet to make.
    fn output_path(&self, path: &Path, target: &Target) -> Result<PathBuf> {
        let main = self.export().child("destination").str(&target.to_string()).unwrap_or("").trim_matches(' ');
        files::find_or_extend(&files::spelled_like(path, &files::join_unless_share(&self.folder, main)))
    }

    fn destination_root(&self, target: &Target, package: Option<&str>) -> PathBuf {
        if self.file.is_none() {
            return self.folder.join(defaults::OUTPUT_FOLDER);
        }
        let destination = self.export().child("destination");
        let infix = package.and_then(|name| self.packages.settings(name).str("destSuffix"));
        let roots = if package.is_some() { destination.child("additional") } else { destination };
        let root = roots.str(&target.to_string()).map(|root| root.trim_matches(' '));
        files::join_unless_share(&self.folder, &[root, infix].map(Option::unwrap_or_default).concat())
    }

    fn destination<'a>(&self, block: &'a Block, name: &str, target: &Target) -> Result<&'a str> {
        let key = target.to_string();
        let written = block.str(&key).ok_or_else(|| {
            let help = match text::nearest(&key, block.params.iter().map(|param| param.name.as_str())) {
                Some(nearest) if nearest.eq_ignore_ascii_case(&key) => {
                    format!("case matters: the project has `{nearest}`")
                }
                _ => format!("add `{key}:t=\"FOLDER\"` to `assets{{ export{{ {name}{{` in application.blk"),
            };
            Diagnostic::error(format!("the project has no destination for `{key}`"))
                .at(block.at.or(self.export().at).or(self.settings.at))
                .with_help(help)
        })?;
        causes::refuse_windows_root(written).map_err(|error| error.at(block.location_of(&key)))?;
        Ok(written.trim_matches(' '))
    }

    fn index(&self, target: &Target, package: Option<&str>, folder: &Path) -> Result<Index> {
        let export = self.export();
        let cache = export.child("destGrpHdrCache");
        let list_name = export.str("packlist").filter(|name| !name.is_empty());
        let Some(list_name) = list_name.filter(|_| package.is_none_or(|name| cache.bool(name) != Some(false))) else {
            return Ok(Index::None);
        };
        let archive = cache.str(&target.to_string());
        if package.is_some() && archive.is_none() && self.file.is_some() {
            return Err(Diagnostic::error(format!("named packages need an index archive, and there is none for `{target}`"))
                .at(cache.at.or(export.location_of("packlist")))
                .with_help(format!(
                    "add `destGrpHdrCache{{ gameRelatedPath:t=\".\"; {target}:t=\"FOLDER/grp_hdr.vromfs.bin\" }}` to `export{{}}`"
                )));
        }
        let (Some(archive), Some(game_path)) = (archive, cache.str("gameRelatedPath")) else {
            return Ok(Index::List(files::join(folder, list_name)));
        };
        let root_path = self
            .path(archive)
            .and_then(|path| self.output_path(&path, target))
            .map_err(|error| error.at(cache.location_of(&target.to_string())))?;
        let (path, prefix) = match (package, files::clean_text(game_path)) {
            (Some(_), _) => (folder.join(root_path.file_name().unwrap_or_default()), String::new()),
            (None, game_path) => (root_path, if game_path.is_empty() { game_path } else { game_path + "/" }),
        };
        let per_platform = export.child("writeGrpHdrCache").bool(&target.platform);
        let headers = per_platform.or(export.bool("writeGrpHdrCache")).unwrap_or(true);
        Ok(Index::Archive { path, prefix, list_name: list_name.to_owned(), headers })
    }
}

impl Index {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::None => None,
            Self::List(path) | Self::Archive { path, .. } => Some(path),
        }
    }
}
