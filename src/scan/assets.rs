//! Assets, and the table of them, which decides between two of one name.

use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Ban, FolderId, Rule};
use crate::blk::{Block, Name};
use crate::diagnostic::{Diagnostic, Location, Result, shown_path};
use crate::project::Project;

/// A position in [`Assets`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetId(u32);

impl AssetId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What made an asset.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A file `NAME.CLASS.blk`.
    Explicit,
    Rule(Arc<Rule>),
}

/// The kinds of asset that the texture passes add beside a texture: its `$hq` part and its `$tq` part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twin {
    HighQuality,
    Thumbnail,
}

#[derive(Clone, Debug)]
pub struct Asset {
    pub name: Name,
    /// Spelled as the project declares it.
    pub class: Name,
    pub folder: FolderId,
    /// The file in that folder that produced it.
    pub file: Name,
    /// Shared between the assets of a rule, unless it fills in parts of the file's name.
    pub props: Arc<Block>,
    pub origin: Origin,
    pub twin: Option<Twin>,
    /// Why a scene or a mod may not publish it.
    pub ban: Option<Ban>,
}

/// An asset's name without `$hq` and the like.
pub fn base_name(name: &str) -> &str {
    name.split_once('$').map_or(name, |(base, _)| base)
}

impl Asset {
    pub fn is_texture(&self) -> bool {
        self.class.eq_ignore_ascii_case("tex")
    }

    /// The name without `$hq` and the like.
    pub fn base_name(&self) -> &str {
        base_name(&self.name)
    }

    /// Whether a user's `NAME` or `NAME:CLASS` means this asset.
    pub fn is_called(&self, wanted: &str) -> bool {
        self.name.eq_ignore_ascii_case(wanted)
            || wanted.rsplit_once(':').is_some_and(|(name, class)| {
                self.name.eq_ignore_ascii_case(name) && self.class.eq_ignore_ascii_case(class)
            })
    }

    pub fn rule(&self) -> Option<&Rule> {
        match &self.origin {
            Origin::Rule(rule) => Some(rule),
            Origin::Explicit => None,
        }
    }

    /// Where the rule stands, or the explicit file.
    pub fn defined_at(&self) -> Option<Location> {
        self.rule().map_or(self.props.at, |rule| rule.at)
    }

    /// The file that an exporter reads, relative to the asset's folder.
    pub fn input_name(&self) -> &str {
        self.props.str("name").unwrap_or(&self.file)
    }
}

/// An asset that gave way to another of its name and class.
#[derive(Clone, Debug)]
pub struct Displaced {
    pub asset: Asset,
    pub reason: Displacement,
}

/// Why an asset gave way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Displacement {
    ExplicitWins,
    Ignored,
    Overridden,
    Hidden,
}

impl Displacement {
    pub fn describe(self) -> &'static str {
        match self {
            Self::ExplicitWins => "an explicit asset wins over one that a rule makes",
            Self::Hidden => "a higher layer has an asset of that name",
            Self::Ignored => "an earlier asset has that name, and this rule has ignoreDupAsset",
            Self::Overridden => "a later asset has that name, and its rule has overrideDupAsset",
        }
    }
}

/// Assets in scan order, each name once per class. Classes ignore ASCII case, and in most projects so do names.
#[derive(Debug, Default)]
pub struct Assets {
    list: Vec<Asset>,
    positions: FxHashMap<Name, u32>,
    /// Positions of assets that a later one replaced, until [`Self::compact`].
    replaced: Vec<u32>,
    names_keep_case: bool,
}

impl Assets {
    pub(super) fn of(project: &Project) -> Self {
        Self { names_keep_case: project.preset.is_some_and(|preset| preset.names_keep_case), ..Self::default() }
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.list.reserve(more);
        self.positions.reserve(more);
    }

    fn key(&self, name: &str, class: &str) -> Name {
        let mut key = Name::with_capacity(name.len() + class.len() + 1);
        key.extend([name, "\0", class]);
        let folded_from = if self.names_keep_case { name.len() } else { 0 };
        key[folded_from..].make_ascii_lowercase();
        key
    }

    /// Adds an asset. If its name is taken, returns whichever of the two gave way.
    pub(super) fn add(
        &mut self,
        later: Asset,
        path_of: impl Fn(&Asset) -> PathBuf,
        layer_of: impl Fn(&Asset) -> usize,
        project: &Project,
    ) -> Result<Option<Displaced>> {
        let next = self.list.len() as u32;
        let position = match self.positions.entry(self.key(&later.name, &later.class)) {
            Entry::Occupied(taken) => taken.into_mut(),
            Entry::Vacant(free) => {
                free.insert(next);
                self.list.push(later);
                return Ok(None);
            }
        };
        let earlier = &self.list[*position as usize];
        let reason = match (earlier.rule(), later.rule()) {
            _ if layer_of(&later) > layer_of(earlier) => Displacement::Hidden,
            (None, Some(_)) => return Ok(Some(Displaced { asset: later, reason: Displacement::ExplicitWins })),
            (Some(_), Some(rule)) if rule.ignores_duplicate => {
                return Ok(Some(Displaced { asset: later, reason: Displacement::Ignored }));
            }
            (Some(_), None) => Displacement::ExplicitWins,
            (Some(_), Some(rule)) if rule.overrides_duplicate => Displacement::Overridden,
            _ => return Err(duplicate(earlier, &later, path_of, project)),
        };
        let displaced = Displaced { asset: earlier.clone(), reason };
        self.replaced.push(std::mem::replace(position, next));
        self.list.push(later);
        Ok(Some(displaced))
    }

    pub fn add_unless_taken(&mut self, asset: Asset) {
        if let Entry::Vacant(free) = self.positions.entry(self.key(&asset.name, &asset.class)) {
            free.insert(self.list.len() as u32);
            self.list.push(asset);
        }
    }

    /// Closes the gaps that replaced assets left, which changes ids.
    pub(super) fn compact(&mut self) {
        let mut gaps = std::mem::take(&mut self.replaced);
        if gaps.is_empty() {
            return;
        }
        gaps.sort_unstable();
        let mut positions = 0..;
        self.list.retain(|_| positions.next().is_some_and(|position| gaps.binary_search(&position).is_err()));
        for position in self.positions.values_mut() {
            *position -= gaps.partition_point(|gap| gap < position) as u32;
        }
    }

    pub(super) fn into_values(mut self) -> Vec<Asset> {
        self.compact();
        self.list
    }

    pub fn find(&self, name: &str, class: &str) -> Option<AssetId> {
        self.positions.get(&self.key(name, class)).copied().map(AssetId)
    }

    pub fn as_slice(&self) -> &[Asset] {
        &self.list
    }

    pub fn ids(&self) -> impl Iterator<Item = AssetId> + use<> {
        (0..self.list.len() as u32).map(AssetId)
    }

    pub fn iter(&self) -> impl Iterator<Item = (AssetId, &Asset)> {
        self.ids().zip(&self.list)
    }

    /// The assets from this position on.
    pub(super) fn since_mut(&mut self, first: usize) -> &mut [Asset] {
        &mut self.list[first..]
    }

    /// An asset's properties, copied first if they are shared.
    pub fn props_mut(&mut self, id: AssetId) -> &mut Block {
        Arc::make_mut(&mut self.list[id.index()].props)
    }
}

impl std::ops::Index<AssetId> for Assets {
    type Output = Asset;

    fn index(&self, id: AssetId) -> &Asset {
        &self.list[id.index()]
    }
}

fn duplicate(earlier: &Asset, later: &Asset, path_of: impl Fn(&Asset) -> PathBuf, project: &Project) -> Diagnostic {
    let first = shown_path(&path_of(earlier), &project.folder);
    let message = format!("duplicate {} asset `{}`: {first} already makes `{}`", later.class, later.name, earlier.name);
    let help = match later.origin {
        Origin::Explicit => "rename or remove one of the files",
        Origin::Rule(_) => "rename one file, or give the later rule `ignoreDupAsset:b=yes` or `overrideDupAsset:b=yes`",
    };
    Diagnostic::error(message)
        .in_file(&path_of(later))
        .with_related("the first is made by this rule", earlier.rule().and_then(|rule| rule.at))
        .with_related("the second is made by this rule", later.rule().and_then(|rule| rule.at))
        .with_help(help)
}
