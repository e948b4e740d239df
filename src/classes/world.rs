//! Answers what exporters ask. Recording a read and checking it later both go through [`World::answer`].

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::context::memo::{Memo, SharedSettings};
use super::effect_scripts::EffectScripts;
use super::reads::{Answer, OWN_STEM, Query, Question, stem_and_suffix};
use crate::blk::{self, Block, Name, Param, write};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files::{self, Digest};
use crate::plan::{self, Plan, Resolved, Trail};
use crate::scan::{Asset, AssetId};

/// The hash of a file's content, or `None` if it cannot be read.
pub type FileHasher<'a> = &'a (dyn Fn(&Path) -> Option<Digest> + Sync);

/// A project file that many assets need, parsed once, with the answer that stands for it.
pub(super) type Parsed = (Answer, Result<Option<Arc<dyn Any + Send + Sync>>>);

/// Everything that exporters can see of one build.
pub struct World<'a> {
    pub plan: &'a Plan<'a>,
    pub draft: bool,
    pub(super) memo: Memo,
    hash_file: FileHasher<'a>,
    parsed: Mutex<FxHashMap<Question, Arc<OnceLock<Parsed>>>>,
    effect_scripts: OnceLock<Result<EffectScripts>>,
}

impl<'a> World<'a> {
    pub fn new(plan: &'a Plan<'a>, draft: bool, hash_file: FileHasher<'a>) -> Self {
        Self {
            plan,
            draft,
            memo: Memo::default(),
            hash_file,
            parsed: Mutex::default(),
            effect_scripts: OnceLock::new(),
        }
    }

    /// For work whose result is not stored, so that no file needs hashing.
    pub fn unhashed(plan: &'a Plan<'a>, draft: bool) -> Self {
        Self::new(plan, draft, &|_| None)
    }

    /// Tells `watch` of a file that is read or looked for.
    pub(super) fn note_file(&self, path: &Path) {
        self.plan.project.roots.finder.note(path);
    }

    pub fn asset(&self, id: AssetId) -> &'a Asset {
        &self.plan.scan.assets[id]
    }

    /// The properties that an asset's exporter sees.
    pub fn settings(&self, id: AssetId) -> Block {
        let asset = self.asset(id);
        let exporter = super::exporter(self.plan.project.preset, &asset.class);
        let sees_routing = exporter.is_some_and(|exporter| exporter.sees_routing_keys());
        let props = if sees_routing { Block::clone(&asset.props) } else { plan::without_routing(&asset.props) };
        match exporter {
            Some(exporter) => exporter.settings(&asset.name, props, &self.plan.target),
            None => props,
        }
    }

    /// The hash of [`Self::settings`].
    pub fn settings_hash(&self, id: AssetId) -> Digest {
        tree_hash(&self.settings(id))
    }

    /// [`Self::settings`] for an asset that others look at, which thousands may do.
    pub(super) fn shared_settings(&self, id: AssetId) -> &SharedSettings {
        self.memo.settings(&self.plan.scan.assets, id, || {
            let block = self.settings(id);
            SharedSettings { hash: tree_hash(&block), block, input_name: self.asset(id).input_name().into() }
        })
    }

    /// The name of the source of `id`, as the asset `built` asks for it. A base texture has a property for each of its
    /// differences, so they must not each search those.
    pub(super) fn input_name(&self, built: AssetId, id: AssetId) -> &str {
        if id == built { self.asset(id).input_name() } else { &self.shared_settings(id).input_name }
    }

    /// The path of a file named relative to an asset's folder: as on disk, or as written if it is not found.
    pub fn file_path(&self, id: AssetId, name: &str) -> PathBuf {
        let written = self.written_path(id, name);
        if name == self.asset(id).file {
            return written;
        }
        self.find_file(&written).ok().flatten().unwrap_or(written)
    }

    /// Like [`Self::file_path`], with no look at the disk.
    pub(super) fn written_path(&self, id: AssetId, name: &str) -> PathBuf {
        let asset = self.asset(id);
        let folder = self.plan.scan.folder(asset.folder);
        if name == asset.file { folder.path_of(name) } else { files::join(&folder.path, name) }
    }

    /// Like [`files::find`], but lists no folder twice in a build.
    pub fn find_file(&self, path: &Path) -> Result<Option<PathBuf>> {
        self.plan.project.find(path)
    }

    /// The asset that a query is about.
    pub fn subject(&self, built: AssetId, query: &Query) -> Option<AssetId> {
        query
            .subject
            .as_ref()
            .map_or(Some(built), |(name, class)| self.plan.scan.assets.find(&self.spelled_out(built, name), class))
    }

    fn spelled_out(&self, built: AssetId, subject: &Name) -> Name {
        let stem = stem_and_suffix(&self.asset(built).name).0;
        subject.strip_prefix(OWN_STEM).map_or_else(|| subject.clone(), |suffix| Name::new(stem) + suffix)
    }

    pub(super) fn project_param(&self, path: &[impl AsRef<str>]) -> Option<&'a Param> {
        let (key, blocks) = path.split_last()?;
        self.plan.project.settings.descend(blocks)?.param(key.as_ref())
    }

    pub(super) fn project_block(&self, path: &[impl AsRef<str>]) -> &'a Block {
        self.plan.project.settings.descend(path).unwrap_or(Block::empty())
    }

    pub(super) fn profile_flag(&self, key: &str) -> bool {
        self.plan.project.profile(&self.plan.target).bool(key) == Some(true)
    }

    pub fn is_exported_class(&self, class: &str) -> bool {
        plan::is_exported_class(self.plan.project, &self.plan.target, class, &mut Trail::default())
    }

    /// The classes that have an asset of this name, own or mounted, in the project's order.
    pub fn classes_of(&self, name: &str) -> Vec<&'a str> {
        let project = self.plan.project;
        let mut found = Vec::new();
        for class in project.assets().child("types").strings("type").chain(project.exportable_classes.iter().copied()) {
            let spelled = match self.plan.resolve(name, class) {
                Resolved::Own(id) | Resolved::NotExported(id) => self.asset(id).class.as_str(),
                Resolved::Mounted(mounted) => mounted.class,
                Resolved::Missing => continue,
            };
            if !found.contains(&spelled) {
                found.push(spelled);
            }
        }
        found
    }

    /// Mounted assets have only a name. It differs from an own asset's, since an exporter can read nothing of them.
    fn answer_without_asset(&self, query: &Query) -> Answer {
        let subject = query.subject.as_ref().filter(|_| query.question == Question::Name);
        let mounted = subject.and_then(|(name, class)| self.plan.scan.mounted.find(name, class));
        Answer::of_text(mounted.map(|asset| format!("mounted {}", asset.name)))
    }

    pub(super) fn exported_assets(&self, class: &str) -> impl Iterator<Item = AssetId> {
        let is_wanted = move |&id: &AssetId| {
            self.asset(id).class.eq_ignore_ascii_case(class) && self.plan.placement(id).pack.is_some()
        };
        self.plan.scan.assets.ids().filter(is_wanted)
    }

    /// A BLK file that `application.blk` names, loaded once. Its value is a [`Block`].
    pub(super) fn project_blk(&self, written: &str) -> Parsed {
        let project = self.plan.project;
        let load = || {
            let path = project.path(written)?;
            let Some(path) = self.find_file(&path)? else { return Ok(None) };
            let mut complaints = Vec::new();
            let root = blk::load(&path, &project.roots, &mut complaints)?.root;
            complaints.into_iter().find(Diagnostic::is_error).map_or(Ok(Some(root)), Err)
        };
        self.once(&Question::ProjectBlk(written.into()), || match load() {
            Ok(Some(root)) => (Answer::Tree(tree_hash(&root)), Ok(Some(Arc::new(root) as _))),
            other => (Answer::Absent, other.map(|_| None)),
        })
    }

    /// They are read when an effect first needs them.
    pub(super) fn effect_scripts(&self) -> &Result<EffectScripts> {
        self.effect_scripts.get_or_init(|| EffectScripts::load(self.plan.project))
    }

    /// What `load` gave when any asset first asked this.
    pub(super) fn once(&self, question: &Question, load: impl FnOnce() -> Parsed) -> Parsed {
        let slot =
            self.parsed.lock().unwrap_or_else(PoisonError::into_inner).entry(question.clone()).or_default().clone();
        slot.get_or_init(load).clone()
    }

    fn file_answer(&self, path: PathBuf) -> Answer {
        self.note_file(&path);
        let hashed = |path: PathBuf| Some(Answer::of_file(&path, (self.hash_file)(&path)?));
        let exact = (self.hash_file)(&path).map(|content| Answer::of_file(&path, content));
        exact.or_else(|| hashed(self.find_file(&path).ok()??)).unwrap_or(Answer::Absent)
    }

    /// What a query made while building the asset `built` gives now.
    pub fn answer(&self, built: AssetId, query: &Query) -> Answer {
        let Some(id) = self.subject(built, query) else { return self.answer_without_asset(query) };
        let (asset, project) = (self.asset(id), self.plan.project);
        match &query.question {
            Question::Name => Answer::Text(asset.name.clone()),
            Question::Settings => Answer::Tree(self.shared_settings(id).hash),
            Question::TextSetting(key) => Answer::of_text(self.shared_settings(id).block.str(key)),
            Question::Package => Answer::of_text(self.plan.placement(id).package.clone()),
            Question::Source => self.file_answer(self.written_path(id, self.input_name(built, id))),
            Question::SourceName => Answer::Text(self.input_name(built, id).into()),
            Question::Folder => Answer::Text(self.plan.scan.folder(asset.folder).shown_path.as_str().into()),
            Question::File(name) => self.file_answer(self.written_path(id, name)),
            Question::ProjectFile(written) => {
                project.path(written).map_or(Answer::Absent, |path| self.file_answer(path))
            }
            Question::ProjectBlk(written) => self.project_blk(written).0,
            Question::ProjectValue(path) => Answer::of_text(self.project_param(path).map(|param| {
                compact_str::format_compact!("{}={}", param.value.kind().spelling(), write::value(&param.value))
            })),
            Question::ProjectBlock(path) => match self.project_block(path) {
                block if block.is_empty() => Answer::Absent,
                block => Answer::Tree(tree_hash(block)),
            },
            Question::Profile => Answer::of_text(self.plan.target.profile.as_deref()),
            Question::ProfileFlag(key) => Answer::of_flag(self.profile_flag(key)),
            Question::ClassDeclared(class) => Answer::of_flag(project.class(class).is_some()),
            Question::ClassExported(class) => Answer::of_flag(self.is_exported_class(class)),
            Question::ClassesOf(name) => Answer::Text(self.classes_of(name).join(", ").into()),
            Question::ExportedAssets(class) => {
                let names: Vec<_> = self.exported_assets(class).map(|id| self.asset(id).name.as_str()).collect();
                Answer::Tree(blake3::hash(names.join("\0").as_bytes()).into())
            }
            Question::EffectClass(class) => {
                self.effect_scripts().as_ref().map_or(Answer::Absent, |scripts| scripts.answer(class))
            }
            Question::Draft => Answer::of_flag(self.draft),
            Question::Processor => Answer::Text(instruction_set().into()),
            Question::NameSuffix => Answer::Text(stem_and_suffix(&asset.name).1.into()),
        }
    }

    /// What a query is about in words, and where that is set, to say why an asset was rebuilt.
    pub fn describe(&self, built: AssetId, query: &Query) -> (String, Option<Location>) {
        let id = self.subject(built, query);
        let in_project = |path: &[Name]| path.strip_prefix(&[Name::new("assets")]).unwrap_or(path).join("/");
        let (what, at) = match &query.question {
            Question::Name => ("name".to_owned(), None),
            Question::Settings => ("properties".to_owned(), id.and_then(|id| self.asset(id).defined_at())),
            Question::TextSetting(key) => (key.to_string(), id.and_then(|id| self.asset(id).props.location_of(key))),
            Question::Package => ("package".to_owned(), None),
            Question::Source => (id.map_or("source", |id| self.asset(id).input_name()).to_owned(), None),
            Question::SourceName => ("source".to_owned(), None),
            Question::Folder => ("folder".to_owned(), None),
            Question::File(name) | Question::ProjectFile(name) | Question::ProjectBlk(name) => (name.to_string(), None),
            Question::ProjectValue(path) => (in_project(path), self.project_param(path).and_then(|param| param.at)),
            Question::ProjectBlock(path) => (format!("{}{{}}", in_project(path)), self.project_block(path).at),
            Question::Profile => ("profile".to_owned(), None),
            Question::ProfileFlag(key) => {
                (key.to_string(), self.plan.project.profile(&self.plan.target).location_of(key))
            }
            Question::ClassDeclared(class) => (format!("class {class} declared"), None),
            Question::ClassExported(class) => (format!("class {class} exported"), None),
            Question::ClassesOf(name) => (format!("classes of {name}"), None),
            Question::ExportedAssets(class) => (format!("the list of {class} assets"), None),
            Question::EffectClass(class) => (format!("the script of {class}"), None),
            Question::Draft => ("draft".to_owned(), None),
            Question::Processor => ("processor".to_owned(), None),
            Question::NameSuffix => ("name suffix".to_owned(), None),
        };
        (
            query
                .subject
                .as_ref()
                .map_or(what.clone(), |(name, class)| format!("{what} of {class} {}", self.spelled_out(built, name))),
            at,
        )
    }
}

/// The widest instruction set that a borrowed encoder would pick here.
fn instruction_set() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    for (name, is_present) in [
        ("avx512", is_x86_feature_detected!("avx512f")),
        ("avx2", is_x86_feature_detected!("avx2")),
        ("avx", is_x86_feature_detected!("avx")),
        ("sse4.1", is_x86_feature_detected!("sse4.1")),
    ] {
        if is_present {
            return name;
        }
    }
    std::env::consts::ARCH
}

fn tree_hash(block: &Block) -> Digest {
    let mut hasher = blake3::Hasher::new();
    block.hash_into(&mut hasher);
    hasher.finalize().into()
}
