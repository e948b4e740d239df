//! Carries out a decision, and keeps the record of who owns what true at every moment of it.

use std::path::PathBuf;

use super::folder::{Decision, GameFolder, Request};
use super::others::OtherOwners;
use super::owned::Ownership;
use super::survey::{OldFile, OldFiles};
use super::{Action, Wanted, apply};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, shown_path};
use crate::files;
use crate::text::counted;

const REPLACED_FOLDER: &str = "replaced";

impl GameFolder<'_> {
    /// Makes the changes that were decided for this request, and may give a warning. After an error the folder is as it was.
    pub fn commit(&self, request: Request, decision: &Decision) -> Result<Option<Diagnostic>> {
        let warning = self.keep_copies(&decision.unproven)?;
        let Request { wanted, retired, staged } = request;
        let mut ownership = self.ownership.clone();
        let mut files = decision.old_files.clone();
        if decision.permissions.take_over {
            self.drop_claims_of_others(&wanted, &mut ownership);
        }
        if !decision.changes.is_empty() {
            self.claim_in_advance(&wanted, decision, &mut files);
            self.save(&files, &mut ownership)?;
            apply::apply(&decision.changes, staged, &self.staging)?;
        }
        for change in decision.changes.iter().filter(|change| change.action == Action::Delete) {
            apply::remove_emptied_folders(&change.file.path, self.survey.packages[&change.file.package].layout.root());
        }
        let finder = files::Finder::default();
        let recorded = &self.ownership.stored.owners[&self.owner];
        for Wanted { file, .. } in &wanted {
            if !recorded.contains_key(&self.ownership.name_of(&file.path)) {
                apply::correct_case(&file.path, self.survey.packages[&file.package].layout.root(), &finder)?;
            }
        }

        files.retain(|_, old| !retired.contains_key(&old.file.output_path));
        for Wanted { file, hash, differs } in wanted {
            if differs && let Some(hash) = hash {
                self.hashes.remember(&file.path, hash);
            }
            files.insert(file.path.clone(), OldFile { file, hashes: Vec::from_iter(hash), is_listed: false });
        }
        ownership.stored.staging_folders.clear();
        // What was claimed in advance covers all that is there now, so a failure here loses nothing.
        let _ = self.save(&files, &mut ownership);
        Ok(warning)
    }

    /// Copies files that are about to be replaced to the state folder, under their hashes, since they may be someone's work.
    fn keep_copies(&self, paths: &[PathBuf]) -> Result<Option<Diagnostic>> {
        let folder = self.ownership.path_of(REPLACED_FOLDER);
        for path in paths.iter().filter(|path| path.is_file()) {
            let bytes = files::read_limited(path, files::MAX_SOURCE_SIZE)?;
            let copy = folder.join(&blake3::hash(&bytes).to_hex()[..8]).join(path.file_name().unwrap_or_default());
            files::write_atomically(&copy, &bytes)?;
        }
        let Some(first) = paths.first() else { return Ok(None) };
        let message =
            format!("{} that blkbuild has no record of writing had to be replaced", counted(paths.len(), "file"));
        let help = format!(
            "copies are in {}; delete them if they were only old output",
            shown_path(&folder, &self.plan.project.folder)
        );
        Ok(Some(Diagnostic::warning(message).in_file(first).with_help(help).with_code(Code::StrayFile)))
    }

    /// Adds every file that the burst touches, so that a run after a kill can finish the work.
    fn claim_in_advance(&self, wanted: &[Wanted], decision: &Decision, files: &mut OldFiles) {
        let removals = decision.changes.iter().filter(|change| change.action == Action::Delete);
        let removals = removals.map(|change| (&change.file, self.hashes.of(&change.file.path)));
        for (file, hash) in removals.chain(wanted.iter().map(|wanted| (&wanted.file, wanted.hash))) {
            let mut hashes = files.remove(&file.path).map(|old| old.hashes).unwrap_or_default();
            if let Some(hash) = hash
                && !hashes.contains(&hash)
            {
                hashes.push(hash);
            }
            files.insert(file.path.clone(), OldFile { file: file.clone(), hashes, is_listed: false });
        }
    }

    fn drop_claims_of_others(&self, wanted: &[Wanted], ownership: &mut Ownership) {
        let mut others = OtherOwners::new(self.plan.project, &self.ownership, &self.owner);
        for wanted in wanted {
            for claim in others.claims_on(&wanted.file.path) {
                ownership.stored.owners.entry(claim.owner.clone()).or_default().remove(claim.name);
            }
        }
    }

    fn save(&self, files: &OldFiles, ownership: &mut Ownership) -> Result<()> {
        let mut owned = self.survey.owned_elsewhere.clone();
        owned.retain(|name, _| !matches!(files::metadata_if_present(&ownership.path_of(name)), Ok(None)));
        for old in files.values().filter(|old| !old.hashes.is_empty()) {
            let package_folder = &self.survey.packages[&old.file.package].layout.folder;
            let (name, entry) = ownership.entry(&old.file, package_folder, old.hashes.clone());
            owned.insert(name, entry);
        }
        ownership.stored.owners.insert(self.owner.clone(), owned);
        ownership.save()
    }
}
