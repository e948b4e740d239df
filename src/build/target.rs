//! What every stage of one target's build can see.

use std::path::Path;
use std::sync::OnceLock;

use super::assemble::PackFormats;
use super::ledger::{Ledger, PackRecord};
use super::old_packs::OldPacks;
use super::session::Session;
use crate::classes::World;
use crate::files;
use crate::output::{Destinations, GameFolder};
use crate::plan::Resolved;
use crate::scan::AssetId;

pub struct TargetBuild<'a> {
    pub session: &'a Session<'a>,
    pub world: &'a World<'a>,
    pub destinations: &'a Destinations,
    pub formats: PackFormats,
    pub ledger: &'a Ledger,
    pub folder: GameFolder<'a>,
    pub old_packs: OnceLock<OldPacks>,
}

impl TargetBuild<'_> {
    /// The name of an output in the ledger.
    pub fn ledger_name(&self, path: &Path) -> String {
        files::relative_text(path, &self.world.plan.project.folder)
    }

    pub fn record_of(&self, pack: &Path) -> Option<&PackRecord> {
        self.ledger.packs.get(&self.ledger_name(pack))
    }

    /// The place of the pack that an asset goes to.
    pub fn place_of(&self, asset: AssetId) -> Option<&Path> {
        let plan = self.world.plan;
        let position = plan.packs.element_offset(plan.pack_of(plan.placement(asset))?)?;
        Some(&self.destinations.places[position].path)
    }

    pub fn exports_texture(&self, name: &str) -> bool {
        matches!(self.world.plan.resolve(name, "tex"), Resolved::Own(_))
    }

    /// Read when first needed, which a full build with no failure never does.
    pub fn old_packs(&self) -> &OldPacks {
        self.old_packs.get_or_init(|| OldPacks::read(self.world.plan, self.destinations, &self.folder.survey))
    }
}
