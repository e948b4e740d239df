//! The published files, and whether they are the ones that the scene and its models name.

use std::collections::{BTreeMap, BTreeSet};

use super::model::{self, Model, Source};
use crate::classes::Context;
use crate::classes::decentraland::composite::Entry;
use crate::classes::decentraland::scene::Scene;
use crate::classes::decentraland::settings::Settings;
use crate::classes::decentraland::sources::COMPOSITE_CLASS;
use crate::classes::decentraland::{FILE_CLASS, SETTINGS_CLASS, is_published};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, Severity, causes};
use crate::formats::decentraland::entity::{Manifest, listed_path};
use crate::formats::decentraland::table::Role;
use crate::text;

const MAX_TEXTURE_SIDE: u32 = 1024;
/// Looking for a near spelling compares with every file, so only the first few missing ones get it.
const MAX_SUGGESTIONS: usize = 100;

/// Files are keyed as the manifest lists them.
pub struct Content<'a> {
    root: &'a Context<'a>,
    pub files: BTreeMap<String, Context<'a>>,
    pub models: BTreeMap<String, Model>,
}

pub fn is_web_address(name: &str) -> bool {
    name.contains("://") || name.starts_with("data:")
}

fn is_model(path: &str) -> bool {
    path.ends_with(".gltf") || path.ends_with(".glb")
}

impl<'a> Content<'a> {
    pub fn check(root: &'a Context<'a>, scene: &Scene, findings: &mut Vec<Diagnostic>) -> Self {
        let assets =
            [FILE_CLASS, COMPOSITE_CLASS, SETTINGS_CLASS].into_iter().flat_map(|class| root.exported_assets(class));
        let (mut content, mut manifest) =
            (Self { root, files: BTreeMap::new(), models: BTreeMap::new() }, Manifest::default());
        for asset in assets.filter(is_published) {
            findings.extend(manifest.add(asset.name(), "").err());
            content.files.insert(listed_path(asset.name()), asset);
        }
        let named = |role| scene.entries().flat_map(move |entry| entry.names(role)).map(|(name, _)| listed_path(name));
        let (used, mut textures): (BTreeSet<_>, BTreeSet<_>) =
            (named(Role::Model).collect(), named(Role::Texture).collect());
        let mut models = BTreeMap::new();
        for (path, asset) in content.files.iter().filter(|(path, _)| is_model(path)) {
            let mut found = Vec::new();
            let model = content.check_model(asset, &mut textures, &mut found).map_err(|error| found.push(error));
            // The file's own asset fails for that.
            found.retain(|finding| finding.code != Code::LfsPointer);
            models.extend(model.ok().map(|model| (path.clone(), model)));
            // Only a script can load a model that no component names, and none may.
            let severity = if used.contains(path) { Severity::Error } else { Severity::Warning };
            findings
                .extend(found.into_iter().map(|finding| finding.clone().with_severity(finding.severity.max(severity))));
        }
        content.models = models;
        for input in textures.iter().filter_map(|path| content.files.get(path)?.source().ok()) {
            findings.extend(
                check_sides("this texture", model::sides(&input.bytes)).map(|finding| finding.in_file(&input.path)),
            );
        }
        for entry in scene.entries() {
            content.check_files_of(entry, findings);
            content.check_clips(scene, entry, findings);
        }
        content
    }

    /// The model that an entity shows, if it could be read.
    pub fn model_of(&self, entry: &Entry) -> Option<(&String, &Model)> {
        self.models.get_key_value(&listed_path(entry.names(Role::Model).next()?.0))
    }

    pub fn check_script(&self, settings: &Settings) -> Option<Diagnostic> {
        let (path, at) = settings.script()?;
        let finding = self.missing("script", path, at, 0)?.with_severity(Severity::Warning);
        let is_built = self.root.file_size(path).is_some();
        Some(if is_built {
            finding
        } else {
            finding.with_help("blkbuild does not compile scripts; build it with the SDK first")
        })
    }

    pub fn check_thumbnail(&self, settings: &Settings) -> Option<Diagnostic> {
        let (path, at) = settings.thumbnail()?;
        if is_web_address(path) {
            let warning = Diagnostic::warning(format!("the thumbnail `{path}` is a web address"));
            return Some(warning.with_code(Code::UnpublishedFile).at(at).with_help("make it a file of the scene"));
        }
        self.missing("thumbnail", path, at, 0)
    }

    /// `None` if the file is published.
    fn missing(&self, what: &str, path: &str, at: Location, findings_so_far: usize) -> Option<Diagnostic> {
        let listed = listed_path(path);
        if self.files.contains_key(&listed) {
            return None;
        }
        let (fault, help) = if listed.starts_with("../") {
            ("lies outside the scene's folder", "move it inside".to_owned())
        } else if self.root.file_size(path).is_some() {
            ("is not published", format!("`blkbuild explain {path}` says why"))
        } else {
            let is_comparable =
                |known: &&String| findings_so_far < MAX_SUGGESTIONS && known.len().abs_diff(listed.len()) < 4;
            let nearest = text::nearest(&listed, self.files.keys().filter(is_comparable).map(String::as_str));
            let help = causes::other_accent_form(&listed, self.files.keys())
                .or_else(|| causes::look_alike(path))
                .or_else(|| nearest.map(|nearest| format!("did you mean `{}`?", self.files[nearest].name())));
            ("does not exist", help.unwrap_or_else(|| "add it, or correct the path".to_owned()))
        };
        Some(
            Diagnostic::error(format!("the {what} `{path}` {fault}"))
                .with_code(Code::UnpublishedFile)
                .at(at)
                .with_help(help),
        )
    }

    fn check_files_of(&self, entry: &Entry, findings: &mut Vec<Diagnostic>) {
        for role in [Role::Model, Role::Sound, Role::Texture, Role::Video, Role::File] {
            for (path, at) in entry.names(role) {
                let finding = match role {
                    Role::Texture | Role::Video if is_web_address(path) => None,
                    _ if is_web_address(path) => {
                        let message =
                            format!("the {} `{path}` is a web address, but should be a file of the scene", role.word());
                        Some(Diagnostic::warning(message).with_code(Code::UnpublishedFile).at(at))
                    }
                    Role::Model if !is_model(&listed_path(path)) => {
                        Some(Diagnostic::error(format!("the model `{path}` is no .gltf or .glb file")).at(at))
                    }
                    _ => self.missing(role.word(), path, at, findings.len()).or_else(|| {
                        let message =
                            format!("the {} `{path}` has a backslash, and the manifest has only `/`", role.word());
                        path.contains('\\').then(|| {
                            Diagnostic::warning(message)
                                .with_code(Code::UnpublishedFile)
                                .at(at)
                                .with_help("write `/` between folders")
                        })
                    }),
                };
                findings.extend(finding);
            }
        }
    }

    fn check_clips(&self, scene: &Scene, entry: &Entry, findings: &mut Vec<Diagnostic>) {
        for (clip, at) in entry.names(Role::Clip) {
            let container = super::entities::core_entry(scene, "GltfContainer", entry.entity);
            let Some((path, model)) = container.and_then(|container| self.model_of(container)) else { continue };
            if model.clips.iter().flatten().any(|known| known == clip) {
                continue;
            }
            let known = Vec::from_iter(model.clips.iter().flatten().map(|known| format!("`{known}`"))).join(", ");
            let help =
                if known.is_empty() { "it has no named clips".to_owned() } else { format!("its clips are {known}") };
            // A client makes up a name for a clip that has none.
            let severity = if model.clips.contains(&None) { Severity::Warning } else { Severity::Error };
            let finding = Diagnostic::error(format!("the model `{}` has no clip `{clip}`", self.files[path].name()));
            findings.push(finding.at(at).with_help(help).with_severity(severity));
        }
    }

    /// Adds the model's image files to `textures`.
    fn check_model(
        &self,
        asset: &Context<'_>,
        textures: &mut BTreeSet<String>,
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Model> {
        let input = asset.source()?;
        let (model, at) = (Model::read(&input, asset.name())?, Location::of_file(&input.path));
        for path in &model.buffers {
            findings.extend(self.missing("model's buffer", path, at, findings.len()));
        }
        for (index, image) in model.images.iter().enumerate() {
            findings.extend(match image {
                Source::File(path) => {
                    textures.insert(listed_path(path));
                    self.missing("model's image", path, at, findings.len())
                }
                Source::Elsewhere(sides) => {
                    check_sides(&format!("the model's image {index}"), *sides).map(|finding| finding.at(at))
                }
            });
        }
        Ok(model)
    }
}

fn check_sides(subject: &str, sides: Option<[u32; 2]>) -> Option<Diagnostic> {
    let [width, height] =
        sides.filter(|sides| sides.iter().any(|&side| !side.is_power_of_two() || side > MAX_TEXTURE_SIDE))?;
    let warning = Diagnostic::warning(format!("{subject} is {width} by {height}")).with_code(Code::TextureSize);
    Some(warning.with_help(format!("make each side a power of two, up to {MAX_TEXTURE_SIDE}")))
}
