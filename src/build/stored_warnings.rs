//! Keeps an exporter's warnings with its result, so that a cached asset gives the very warnings of a fresh one.
//!
//! A result outlives a new comment and a move to another folder, so a place in BLK is not kept as a line, and no place as a whole path.

use serde::{Deserialize, Deserializer, Serialize};

use crate::blk::{Block, Name};
use crate::classes::{Question, Read, World};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::files;
use crate::scan::AssetId;

/// What a warning has beside its message and help.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WarningDetails {
    code: Name,
    place: Option<Anchor>,
    related: Vec<(String, Anchor)>,
}

/// A place in a file, in a form that survives edits. Stored by position, so new kinds go at the end.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Anchor {
    /// The rule or file that makes the asset.
    Definition,
    /// The position among all [`places`] in the settings of the asset itself, or of the one with this name and class.
    Setting { asset: Option<(Name, Name)>, position: usize },
    /// The names that lead to a parameter or block of `application.blk`.
    Project(Vec<Name>),
    /// A path from the asset's folder. `None` is its source, whatever that is called now.
    File { path: Option<String>, line: u32, column: u32 },
}

/// The details are the last field of a result's head, and a stored head may end before them.
pub fn if_present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<WarningDetails>, D::Error> {
    Ok(Vec::deserialize(deserializer).unwrap_or_default())
}

/// The places of a block and of all that it holds, in an order that only its content decides.
fn places(block: &Block) -> Vec<Option<Location>> {
    let params = block.params.iter().map(|param| param.at);
    [block.at].into_iter().chain(params).chain(block.blocks.iter().flat_map(places)).collect()
}

fn names_leading_to(block: &Block, place: Location) -> Option<Vec<Name>> {
    if let Some(param) = block.params.iter().find(|param| param.at == Some(place)) {
        return Some(vec![param.name.clone()]);
    }
    block.blocks.iter().find_map(|child| {
        let rest = if child.at == Some(place) { Vec::new() } else { names_leading_to(child, place)? };
        Some([vec![child.name.clone()], rest].concat())
    })
}

/// Turns the places of one asset's warnings into anchors, and back.
pub struct Anchors<'a> {
    pub world: &'a World<'a>,
    pub id: AssetId,
}

impl Anchors<'_> {
    /// `reads` are those of the export that gave the warning.
    pub fn store(&self, warning: &Diagnostic, reads: &[Read]) -> WarningDetails {
        let related = warning.related.iter().map(|(role, place)| (role.clone(), self.anchor(*place, reads)));
        let place = warning.location.map(|place| self.anchor(place, reads));
        WarningDetails { code: warning.code.id().into(), place, related: related.collect() }
    }

    pub fn restore(&self, warning: Diagnostic, details: &WarningDetails) -> Diagnostic {
        let place = details.place.as_ref().and_then(|anchor| self.place(anchor));
        let mut warning = warning.with_code(Code::from_id(&details.code).unwrap_or(Code::Other)).at(place);
        for (role, anchor) in &details.related {
            warning = warning.with_related(role, self.place(anchor));
        }
        warning
    }

    fn anchor(&self, place: Location, reads: &[Read]) -> Anchor {
        let world = self.world;
        let asset = world.asset(self.id);
        if asset.defined_at() == Some(place) {
            return Anchor::Definition;
        }
        let others = reads.iter().filter(|read| read.query.question == Question::Settings);
        for owner in [None].into_iter().chain(others.map(|read| read.query.subject.clone())) {
            if let Some(position) =
                self.places_in_settings_of(owner.as_ref()).iter().position(|&each| each == Some(place))
            {
                return Anchor::Setting { asset: owner, position };
            }
        }
        if let Some(names) = names_leading_to(&world.plan.project.settings, place) {
            return Anchor::Project(names);
        }
        let is_source = place.file.path() == world.file_path(self.id, asset.input_name());
        let path = files::relative_text(place.file.path(), &world.plan.scan.folder(asset.folder).path);
        Anchor::File { path: (!is_source).then_some(path), line: place.line, column: place.column }
    }

    fn place(&self, anchor: &Anchor) -> Option<Location> {
        let world = self.world;
        let asset = world.asset(self.id);
        match anchor {
            Anchor::Definition => asset.defined_at(),
            Anchor::Setting { asset, position } => *self.places_in_settings_of(asset.as_ref()).get(*position)?,
            Anchor::Project(names) => {
                let (last, above) = names.split_last()?;
                let block = world.plan.project.settings.descend(above)?;
                block.param(last).map_or(block.child(last).at, |param| param.at)
            }
            Anchor::File { path, line, column } => {
                let path = world.file_path(self.id, path.as_deref().unwrap_or(asset.input_name()));
                Some(Location { line: *line, column: *column, ..Location::of_file(&path) })
            }
        }
    }

    fn places_in_settings_of(&self, owner: Option<&(Name, Name)>) -> Vec<Option<Location>> {
        let query = crate::classes::Query { subject: owner.cloned(), question: Question::Settings };
        self.world.subject(self.id, &query).map(|id| places(&self.world.settings(id))).unwrap_or_default()
    }
}
