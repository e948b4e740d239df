//! An exporter's only view of the world. Every look is recorded, and the cache key is made from the record.

mod input;
pub mod memo;
pub mod suggestions;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use input::{Input, missing_file};

use super::World;
use super::effect_scripts::EffectScripts;
use super::reads::{Answer, OWN_STEM, Query, Question, Read, stem_and_suffix};
use crate::blk::{Block, Name, Value};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::project::Policy;
use crate::scan::{Asset, AssetId};

/// An asset with more errors than this gets no more suggestions.
const MAX_SUGGESTIONS: usize = 8;
/// The most errors, and the most warnings, that one asset reports.
const MAX_FINDINGS: usize = 200;

#[derive(Default)]
struct Record {
    reads: BTreeMap<Query, Answer>,
    warnings: Vec<Diagnostic>,
    errors: Vec<Diagnostic>,
    /// Set if one query had two answers: a file was saved while it was being read.
    is_torn: bool,
}

/// What an exporter read and said.
pub struct Recording {
    /// `None` if a file changed between two reads, so that no key describes the result.
    pub reads: Option<Vec<Read>>,
    pub warnings: Vec<Diagnostic>,
    /// If there is one, the asset has failed, whatever its exporter returned.
    pub errors: Vec<Diagnostic>,
}

/// The view from one asset: the one being built, or another that it refers to.
pub struct Context<'a> {
    world: &'a World<'a>,
    built: AssetId,
    id: AssetId,
    /// How queries name this asset. One that was found by name keeps that name even if it is the asset being built:
    /// another asset can share this one's record, and for it the name means something else than itself.
    subject: Option<(Name, Name)>,
    settings: OnceLock<Block>,
    record: Arc<Mutex<Record>>,
}

impl<'a> Context<'a> {
    pub fn new(world: &'a World<'a>, id: AssetId) -> Self {
        Self { world, built: id, id, subject: None, settings: OnceLock::new(), record: Arc::default() }
    }

    pub fn finish(self) -> Recording {
        let record = std::mem::take(&mut *self.record());
        let reads = record.reads.into_iter().map(|(query, answer)| Read { query, answer });
        Recording {
            reads: (!record.is_torn).then(|| reads.collect()),
            warnings: record.warnings,
            errors: record.errors,
        }
    }

    /// The asset's properties, as its exporter's [`super::Exporter::settings`] left them.
    pub fn settings(&self) -> &Block {
        // Those of the asset being built are part of the first key already.
        if self.subject.is_none() {
            return self.settings.get_or_init(|| self.world.settings(self.id));
        }
        self.ask(Question::Settings);
        &self.world.shared_settings(self.id).block
    }

    /// One string of [`Self::settings`], without depending on the others.
    pub fn text_setting(&self, key: &str) -> Option<String> {
        self.ask(Question::TextSetting(key.into()));
        self.world.shared_settings(self.id).block.str(key).map(String::from)
    }

    /// The asset's name, as it is spelled.
    pub fn name(&self) -> &'a str {
        self.ask(Question::Name);
        &self.this().name
    }

    /// The name from its last `$` on. Unlike [`Self::name`], it lets a renamed asset be found in the cache.
    pub fn name_suffix(&self) -> &'a str {
        self.ask(Question::NameSuffix);
        stem_and_suffix(&self.this().name).1
    }

    /// Where the asset is defined, for messages.
    pub fn location(&self) -> Option<Location> {
        self.this().defined_at()
    }

    /// `None` is the root package.
    pub fn package(&self) -> Option<&'a str> {
        self.ask(Question::Package);
        self.world.plan.placement(self.id).package.as_deref()
    }

    /// `None` if the asset is not exported. The look is not recorded, so it is only for `check`.
    pub fn pack(&self) -> Option<&'a str> {
        self.world.plan.placement(self.id).pack.as_deref()
    }

    /// The asset's folder, from the project's and with `/`, for the formats that store a path.
    pub fn folder(&self) -> &'a str {
        self.ask(Question::Folder);
        &self.world.plan.scan.folder(self.this().folder).shown_path
    }

    pub fn policy(&self) -> &'static Policy {
        self.world.plan.project.policy()
    }

    pub fn platform(&self) -> &'a str {
        &self.world.plan.target.platform
    }

    pub fn profile(&self) -> Option<&'a str> {
        self.ask_project(Question::Profile);
        self.world.plan.target.profile.as_deref()
    }

    /// A switch of the profile, such as `strip_d3d_res`.
    pub fn profile_flag(&self, key: &str) -> bool {
        self.ask_project(Question::ProfileFlag(key.into()));
        self.world.profile_flag(key)
    }

    /// Whether speed counts for more than quality and size.
    pub fn draft(&self) -> bool {
        self.ask_project(Question::Draft);
        self.world.draft
    }

    /// Says that the bytes can differ between instruction sets.
    pub fn depends_on_processor(&self) {
        self.ask_project(Question::Processor);
    }

    /// A parameter of `application.blk`, by its path from the root.
    pub fn project_value(&self, path: &[&str]) -> Option<&'a Value> {
        self.ask_project(Question::ProjectValue(path.iter().map(Name::new).collect()));
        self.world.project_param(path).map(|param| &param.value)
    }

    /// A block of `application.blk`; empty if it is absent. Any change inside it rebuilds the asset.
    pub fn project_block(&self, path: &[&str]) -> &'a Block {
        self.ask_project(Question::ProjectBlock(path.iter().map(Name::new).collect()));
        self.world.project_block(path)
    }

    /// The class scripts, of which the asset depends only on what they say of this effect class.
    pub fn effect_scripts(&self, class: &str) -> Result<&'a EffectScripts> {
        self.ask_project(Question::EffectClass(class.into()));
        self.world.effect_scripts().as_ref().map_err(Diagnostic::clone)
    }

    /// Whether the project has this class.
    pub fn declares_class(&self, class: &str) -> bool {
        self.ask_project(Question::ClassDeclared(class.into()));
        self.world.plan.project.class(class).is_some()
    }

    /// Whether assets of this class are exported for this target.
    pub fn exports_class(&self, class: &str) -> bool {
        self.ask_project(Question::ClassExported(class.into()));
        self.world.is_exported_class(class)
    }

    /// The view from another of the project's own assets. Names and classes ignore case.
    pub fn asset(&self, name: &str, class: &str) -> Option<Context<'a>> {
        let query = Query { subject: Some((name.into(), class.into())), question: Question::Name };
        self.note(self.world.answer(self.built, &query), query);
        let id = self.world.plan.scan.assets.find(name, class)?;
        let asset = self.world.asset(id);
        Some(self.view(id, (asset.name.clone(), asset.class.clone())))
    }

    /// The name that a reference to an asset is stored under, whether that is the project's own or a mounted one.
    pub fn stored_name(&self, name: &str, class: &str) -> Option<&'a str> {
        match self.asset(name, class) {
            Some(own) => Some(own.name()),
            None => Some(&self.world.plan.scan.mounted.find(name, class)?.name),
        }
    }

    /// The error for an asset whose content is needed, and that [`Self::asset`] does not find.
    pub fn no_source_error(&self, name: &str, class: &str) -> Diagnostic {
        let Some(mounted) = self.world.plan.scan.mounted.find(name, class) else {
            return Diagnostic::error(format!("there is no {class} named `{name}`")).with_code(Code::BrokenReference);
        };
        Diagnostic::error(format!(
            "it needs the source of the {class} `{name}`, which is only in a pack built elsewhere"
        ))
        .with_related("that pack is", Location::of_file(&mounted.pack))
        .with_help("add the asset's source to the project, with `export:b=no`")
    }

    /// The view from the asset that is named like the one being built, but with this suffix in place of its own.
    /// The record holds neither name, so the two can be renamed together without a rebuild.
    pub fn part(&self, suffix: &str) -> Option<Context<'a>> {
        let subject = (format!("{OWN_STEM}{suffix}").into(), self.world.asset(self.built).class.clone());
        let query = Query { subject: Some(subject.clone()), question: Question::NameSuffix };
        let id = self.world.subject(self.built, &query);
        self.note(self.world.answer(self.built, &query), query);
        Some(self.view(id?, subject))
    }

    /// The view from each exported asset of this class, in scan order.
    pub fn exported_assets(&self, class: &str) -> Vec<Context<'a>> {
        self.ask_project(Question::ExportedAssets(class.into()));
        let view = |id| self.view(id, (self.world.asset(id).name.clone(), self.world.asset(id).class.clone()));
        self.world.exported_assets(class).map(view).collect()
    }

    fn view(&self, id: AssetId, subject: (Name, Name)) -> Self {
        Self { id, subject: Some(subject), settings: OnceLock::new(), record: self.record.clone(), ..*self }
    }

    /// The classes that have an asset of this name.
    pub fn classes_of(&self, name: &str) -> Vec<&'a str> {
        self.ask_project(Question::ClassesOf(name.into()));
        self.world.classes_of(name)
    }

    /// The asset that one of these spellings most likely means. The look is not recorded, so it may only word an error.
    pub fn nearest_name(&self, spellings: &[String], class: &str) -> Option<&'a str> {
        if self.record().errors.len() >= MAX_SUGGESTIONS {
            return None;
        }
        let names = self.world.memo.names(&self.world.plan.scan.assets, class)?;
        spellings.iter().find_map(|spelling| names.nearest(spelling))
    }

    pub fn warn(&self, warning: Diagnostic) {
        add_finding(&mut self.record().warnings, warning.with_severity(Severity::Warning));
    }

    /// Lets an exporter go on and find more. An error fails the asset, whatever the exporter returns.
    pub fn report(&self, finding: Diagnostic) {
        if finding.is_error() { add_finding(&mut self.record().errors, finding) } else { self.warn(finding) }
    }

    fn this(&self) -> &'a Asset {
        self.world.asset(self.id)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        lock(&self.record)
    }

    fn query(&self, question: Question) -> Query {
        Query { subject: self.subject.clone(), question }
    }

    fn ask(&self, question: Question) {
        let query = self.query(question);
        self.note(self.world.answer(self.built, &query), query);
    }

    /// For a question whose answer is the same from every asset.
    fn ask_project(&self, question: Question) {
        let query = Query { subject: None, question };
        if !self.record().reads.contains_key(&query) {
            self.note(self.world.answer(self.built, &query), query);
        }
    }

    fn note(&self, answer: Answer, query: Query) {
        let mut record = self.record();
        record.is_torn |= record.reads.insert(query, answer.clone()).is_some_and(|earlier| earlier != answer);
    }
}

fn add_finding(findings: &mut Vec<Diagnostic>, finding: Diagnostic) {
    if findings.len() < MAX_FINDINGS {
        findings.push(finding);
    } else if findings.len() == MAX_FINDINGS {
        let message = format!("only its first {MAX_FINDINGS} {}s are shown", finding.severity.word());
        findings.push(Diagnostic::error(message).with_severity(finding.severity));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
