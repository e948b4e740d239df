//! Carries out a decision, and keeps the record of who owns what true at every moment of it.

use super::folder::{Decision, GameFolder, Request};
use super::others::Others;
use super::owned::Record;
use super::survey::{OldFile, OldFiles};
use super::{Action, Wanted, apply};
use crate::diagnostic::Result;

impl GameFolder<'_> {
    /// Makes the changes that were decided for this request. After an error the folder is as it was.
    pub fn commit(&self, request: Request, decision: &Decision) -> Result<()> {
        let Request { wanted, retired, staged } = request;
        let mut record = self.record.clone();
        let mut files = decision.old_files.clone();
        if decision.permissions.take_over {
            self.drop_claims_of_others(&wanted, &mut record);
        }
        if !decision.changes.is_empty() {
            self.announce(&wanted, decision, &mut files);
            self.save(&files, &mut record)?;
            apply::apply(&decision.changes, staged, &self.staging)?;
        }
        for change in decision.changes.iter().filter(|change| change.action == Action::Delete) {
            apply::remove_emptied_folders(&change.file.path, self.survey.packages[&change.file.package].layout.root());
        }

        files.retain(|_, old| !retired.contains_key(&old.file.whole));
        for Wanted { file, hash, differs } in wanted {
            if let Some(hash) = hash.filter(|_| differs) {
                self.hashes.remember(&file.path, hash);
            }
            files.insert(file.path.clone(), OldFile { file, hashes: Vec::from_iter(hash), is_listed: false });
        }
        record.stored.staging_folders.clear();
        // What was announced covers all that is there now, so a failure here loses nothing.
        let _ = self.save(&files, &mut record);
        Ok(())
    }

    /// Adds every file that the burst touches, so that a run after a kill can finish the work.
    fn announce(&self, wanted: &[Wanted], decision: &Decision, files: &mut OldFiles) {
        let removals = decision.changes.iter().filter(|change| change.action == Action::Delete);
        let removals = removals.map(|change| (&change.file, self.hashes.of(&change.file.path)));
        for (file, hash) in removals.chain(wanted.iter().map(|wanted| (&wanted.file, wanted.hash))) {
            let mut hashes = files.remove(&file.path).map(|old| old.hashes).unwrap_or_default();
            hashes.extend(hash.filter(|hash| !hashes.contains(hash)));
            files.insert(file.path.clone(), OldFile { file: file.clone(), hashes, is_listed: false });
        }
    }

    fn drop_claims_of_others(&self, wanted: &[Wanted], record: &mut Record) {
        let mut others = Others::new(self.plan.project, &self.record, &self.owner);
        for wanted in wanted {
            for claim in others.claims_on(&wanted.file.path) {
                record.stored.owners.entry(claim.owner.clone()).or_default().remove(claim.name);
            }
        }
    }

    fn save(&self, files: &OldFiles, record: &mut Record) -> Result<()> {
        let mut owned = self.survey.owned_elsewhere.clone();
        owned.retain(|name, _| record.path_of(name).exists());
        for old in files.values().filter(|old| !old.hashes.is_empty()) {
            let package_folder = &self.survey.packages[&old.file.package].layout.folder;
            let (name, entry) = record.entry(&old.file, package_folder, old.hashes.clone());
            owned.insert(name, entry);
        }
        record.stored.owners.insert(self.owner.clone(), owned);
        record.save()
    }
}
