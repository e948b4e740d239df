//! Lays out a pack from the heads of its assets. Their bytes stay in the cache until they are written.

use indexmap::IndexMap;

use super::item::AssetResult;
use super::stage::{AssembledFile, Segment};
use crate::classes::Form;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::{dxp, grp};
use crate::plan::PackKind;
use crate::project::{PresetKind, Project};

/// Part of a pack's key in the ledger, which goes by position: a new variant goes last.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub enum PackFormat {
    Resources {
        version: u32,
    },
    Textures {
        version: u32,
    },
    /// A folder of `.ddsx` files.
    SeparateTextures,
    /// A folder of whatever files the assets make.
    Files,
    /// A folder of files named by their hashes, with their manifest and entity. The time is in milliseconds.
    Scene {
        timestamp: u64,
    },
}

/// The format of each kind of pack in a project.
#[derive(Clone, Copy)]
pub struct PackFormats {
    resources: PackFormat,
    textures: PackFormat,
}

impl PackFormats {
    pub fn new(project: &Project) -> Result<Self> {
        let for_both = |format: PackFormat| Ok(Self { resources: format, textures: format });
        match project.preset.map(|preset| preset.kind) {
            Some(PresetKind::Decentraland) => {
                return for_both(PackFormat::Scene { timestamp: super::manifest::timestamp()? });
            }
            Some(PresetKind::LuaVox) => return for_both(PackFormat::Files),
            None => {}
        }
        let version = |key: &str| match project.build().int(key).unwrap_or(3) {
            version @ (2 | 3) => Ok(version as u32),
            other => Err(Diagnostic::error(format!("`{key}` is {other}, but the pack versions are 2 and 3"))
                .at(project.build().location_of(key))),
        };
        let textures = if project.export().bool("buildTexSeparate") == Some(true) {
            PackFormat::SeparateTextures
        } else {
            PackFormat::Textures { version: version("writeDdsxTexPackVer")? }
        };
        Ok(Self { resources: PackFormat::Resources { version: version("writeGameResPackVer")? }, textures })
    }

    pub fn of(self, kind: PackKind) -> PackFormat {
        match kind {
            PackKind::Resources => self.resources,
            PackKind::Textures => self.textures,
        }
    }
}

/// An asset's name and its result.
pub type Member<'a> = (&'a str, &'a AssetResult);

/// The one file of a pack, or the files of a pack that is a folder. `members` are in scan order.
pub fn files(format: PackFormat, members: &[Member<'_>]) -> Result<Vec<AssembledFile>> {
    match format {
        PackFormat::Resources { version } => {
            let layout = grp::layout(version, &members.iter().map(resource_entry).collect::<Result<Vec<_>>>()?)?;
            Ok(vec![pack_file(layout.head, &layout.offsets, layout.file_size, members)])
        }
        PackFormat::Textures { version } => {
            let layout = dxp::layout(version, &members.iter().map(texture_entry).collect::<Result<Vec<_>>>()?)?;
            Ok(vec![pack_file(layout.head, &layout.offsets, layout.file_size, members)])
        }
        PackFormat::SeparateTextures => members.iter().map(separate_texture).collect(),
        PackFormat::Scene { timestamp } => super::manifest::files(members, timestamp),
        PackFormat::Files => loose_files(members),
    }
}

/// Several assets may make one file, if it is named by its content.
fn loose_files(members: &[Member<'_>]) -> Result<Vec<AssembledFile>> {
    let mut files = IndexMap::new();
    for &(asset, result) in members {
        let Form::Files(sizes) = &result.head.form else { bail!("`{asset}` makes no files") };
        let mut start = 0;
        for (name, size) in sizes {
            let is_inside = name.split('/').all(|part| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']));
            ensure!(
                is_inside,
                "`{asset}` would be written to `{name}`, which is no plain path inside the output folder"
            );
            let segments = vec![Segment::Cached(result.key, start..start + size)];
            files.entry(name).or_insert(AssembledFile { name: name.clone(), segments });
            start += size;
        }
    }
    Ok(files.into_values().collect())
}

fn resource_entry(&(name, result): &Member<'_>) -> Result<grp::Entry> {
    let Form::Resource { class_id, .. } = result.head.form else { bail!("`{name}` is not a resource") };
    Ok(grp::Entry { name: name.to_owned(), class_id, references: result.head.references.clone(), size: result.size })
}

fn texture_entry(&(name, result): &Member<'_>) -> Result<dxp::Entry> {
    let Form::Texture { name_tail, ddsx_header } = &result.head.form else { bail!("`{name}` is not a texture") };
    Ok(dxp::Entry { name: format!("{name}{name_tail}"), header: *ddsx_header, size: result.size })
}

fn separate_texture(member: &Member<'_>) -> Result<AssembledFile> {
    let (name, result) = member;
    ensure!(!name.contains(['/', '\\', ':']), "the texture name `{name}` cannot be the name of a file");
    let segments =
        vec![Segment::Bytes(texture_entry(member)?.header.to_vec()), Segment::Cached(result.key, 0..result.size)];
    Ok(AssembledFile { name: separate_texture_name(name), segments })
}

pub fn separate_texture_name(asset: &str) -> String {
    format!("{}.ddsx", asset.to_ascii_lowercase())
}

/// The head, and then each payload at its offset, with zeros between.
fn pack_file(head: Vec<u8>, offsets: &[u64], file_size: u64, members: &[Member<'_>]) -> AssembledFile {
    let mut placed: Vec<_> = offsets.iter().zip(members).filter(|(_, (_, result))| result.size > 0).collect();
    placed.sort_by_key(|&(offset, _)| offset);
    let mut end = head.len() as u64;
    let mut segments = vec![Segment::Bytes(head)];
    for (&offset, (_, result)) in placed {
        segments.extend([Segment::Zeros(offset - end), Segment::Cached(result.key, 0..result.size)]);
        end = offset + result.size;
    }
    segments.push(Segment::Zeros(file_size - end));
    AssembledFile { name: String::new(), segments }
}
