//! One `virtual_res_blk`, and the properties that it gives an asset.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::tags::Tags;
use super::{Folder, ok_or_report};
use crate::blk::{self, Block, Name, Precedence, Value};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::pattern::{Captures, Case, Pattern, Room};

#[derive(Debug)]
pub struct Rule {
    pub at: Option<Location>,
    /// The block as written.
    pub block: Block,
    pub find: Pattern,
    pub excludes: Vec<Pattern>,
    /// The number of `find` in its file's pattern set. The excludes follow it.
    pub(super) first_pattern: usize,
    pub name_template: Name,
    pub class: Option<Name>,
    pub contents: Contents,
    pub stops: bool,
    /// Whether the patterns see the path below the base, and not just the name. daBuild has no such key.
    pub finds_in_path: bool,
    pub only_tagged: bool,
    pub loads_source: bool,
    pub ignores_duplicate: bool,
    pub overrides_duplicate: bool,
    /// Set by an audited scan, on any thread, so that it need not go on asking whether the rule is shadowed.
    pub(super) has_hit: AtomicBool,
}

/// A `contents{}` block, with its `"tag:T"{}` children set apart.
#[derive(Debug)]
pub struct Contents {
    plain: Arc<Block>,
    pub tags: Tags,
    expands: bool,
}

/// A rule's properties in one folder, before any file's name is filled in.
#[derive(Clone, Debug)]
pub struct Template {
    props: Arc<Block>,
    has_placeholders: bool,
    pub is_tagged: bool,
}

impl Rule {
    /// Reports every fault of the rule. `next_pattern` counts the patterns of its file.
    pub(super) fn new(block: Block, next_pattern: &mut usize, diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut faults = Vec::new();
        let mut compile =
            |param: &blk::Param| ok_or_report(Pattern::new(param.value.as_str()?, Case::Ignore, param.at), &mut faults);
        let find = block.param("find").and_then(&mut compile);
        let excludes: Vec<_> = block.params_named("exclude").filter_map(compile).collect();
        if block.str("find").is_none() {
            let help = "add a pattern, such as `find:t=\"^(.*)\\.tif$\"`";
            faults.push(Diagnostic::error("this rule has no `find:t`").at(block.at).with_help(help));
        }
        let name_template = Name::new(block.str("name").unwrap_or("$1"));
        if name_template.is_empty() {
            let error = Diagnostic::error("this rule's `name` is empty").at(block.location_of("name"));
            faults.push(error.with_help("leave it out to use the first group, `$1`"));
        }
        let is_sound = faults.is_empty();
        diagnostics.append(&mut faults);
        let first_pattern = *next_pattern;
        *next_pattern += 1 + excludes.len();
        let flag = |name: &str, default: bool| block.bool(name).unwrap_or(default);
        let contents = block.block("contents").cloned().unwrap_or_else(|| Block { at: block.at, ..Block::default() });
        Some(Self {
            at: block.at,
            find: find.filter(|_| is_sound)?,
            excludes,
            first_pattern,
            name_template,
            class: block.str("className").filter(|class| !class.is_empty()).map(Name::new),
            contents: Contents::new(contents, flag("replaceContentStrings", true), diagnostics),
            stops: flag("stopProcessing", true),
            finds_in_path: flag("findInPath", false),
            only_tagged: flag("onlyBuildTagged", false),
            loads_source: flag("addSrcFileAsBlk", false),
            ignores_duplicate: flag("ignoreDupAsset", false),
            overrides_duplicate: flag("overrideDupAsset", false),
            has_hit: AtomicBool::new(false),
            block,
        })
    }

    /// The name of the asset that this match makes.
    pub(super) fn asset_name(&self, captures: &Captures<'_>) -> Result<Name> {
        let name = captures.expand(&self.name_template, &mut Room::default());
        name.map_err(|error| error.at(self.block.location_of("name")))
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        std::iter::once(&self.find).chain(&self.excludes)
    }
}

impl Contents {
    pub(super) fn new(mut block: Block, expands: bool, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let tags = Tags::take_from(&mut block, diagnostics);
        Self { plain: Arc::new(Block { name: Block::default().name, ..block }), tags, expands }
    }

    /// Merges in the tags that apply in this folder.
    pub(super) fn template(&self, folder: &Folder) -> Template {
        let mut props = self.plain.clone();
        let mut is_tagged = false;
        for tag in self.tags.applying_in(folder) {
            blk::merge(Arc::make_mut(&mut props), tag, Precedence::Source);
            is_tagged = true;
        }
        Template { has_placeholders: self.expands && has_placeholders(&props), props, is_tagged }
    }
}

impl Template {
    pub(super) fn fill(&self, captures: &Captures<'_>) -> Result<Arc<Block>> {
        let mut props = self.props.clone();
        if self.has_placeholders {
            expand(Arc::make_mut(&mut props), captures, &mut Room::default())?;
        }
        Ok(props)
    }
}

fn expands(block: &Block) -> bool {
    block.bool("replaceContentStrings") != Some(false)
}

fn has_placeholders(block: &Block) -> bool {
    let in_params = block.params.iter().any(|param| param.value.as_str().is_some_and(|string| string.contains('$')));
    expands(block) && (in_params || block.blocks.iter().any(has_placeholders))
}

fn expand(block: &mut Block, captures: &Captures<'_>, room: &mut Room) -> Result<()> {
    if !expands(block) {
        return Ok(());
    }
    for param in &mut block.params {
        if let Value::Str(string) = &mut param.value
            && string.contains('$')
        {
            *string = captures.expand(string, room).map_err(|error| error.at(param.at))?;
        }
    }
    for child in &mut block.blocks {
        expand(child, captures, room)?;
    }
    Ok(())
}
