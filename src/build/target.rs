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

    /// Read when first needed, which a full build with no failure never does.
    pub fn old_packs(&self) -> &OldPacks {
        let unplanned = &self.folder.survey.unplanned_packs;
        self.old_packs.get_or_init(|| OldPacks::read(self.world.plan, self.destinations, unplanned))
    }
}
