//! `blkbuild{ budget{} }`: the limits that a project sets on its packages, packs and assets.

use super::{Project, Target};
use crate::blk::{Block, Param, Value};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::text::{self, Wildcard};

pub const BLOCK: &str = "blkbuild";
const BUDGET: &str = "budget";
const PLATFORM: &str = "platform";
const SCOPES: [Scope; 3] = [Scope::Package, Scope::Pack, Scope::Class];
const MEASURES: [Measure; 3] = [Measure::Size, Measure::Memory, Measure::Growth];
const EXAMPLE: &str = r#"write a budget like `blkbuild{ budget{ package:t="*"; maxSize:t="1G"; } }`"#;

/// Its limits hold for each package, pack or asset that it covers.
#[derive(Debug)]
pub struct Budget {
    pub scope: Scope,
    pub names: Wildcard,
    /// None stands for all.
    platforms: Vec<String>,
    pub limits: Vec<Limit>,
    pub at: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Package,
    Pack,
    /// Each asset of the class.
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Size,
    Memory,
    Growth,
}

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub measure: Measure,
    pub amount: Amount,
    pub at: Option<Location>,
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Bytes(u64),
    /// Of the previous size.
    Percent(f64),
}

impl Scope {
    pub fn key(self) -> &'static str {
        match self {
            Self::Package => "package",
            Self::Pack => "pack",
            Self::Class => "class",
        }
    }
}

impl Measure {
    pub fn key(self) -> &'static str {
        match self {
            Self::Size => "maxSize",
            Self::Memory => "maxMemory",
            Self::Growth => "maxGrowth",
        }
    }
}

impl Budget {
    pub fn holds_for(&self, target: &Target) -> bool {
        self.platforms.is_empty() || self.platforms.contains(&target.platform)
    }

    /// As everywhere, the package `*` is the root and not a wildcard.
    pub fn covers_package(&self, package: Option<&str>) -> bool {
        if self.names.written == "*" { package.is_none() } else { self.names.matches(package.unwrap_or("*")) }
    }
}

/// A slip must not switch a budget off, so everything that is not understood is an error.
pub fn read(project: &Project, errors: &mut Vec<Diagnostic>) -> Vec<Budget> {
    let mut found = Vec::new();
    let mut fail = |error: Diagnostic| errors.push(error.with_code(Code::BadProject));
    for misplaced in project.settings.blocks.iter().filter(|block| block.name != BLOCK).filter_map(misplaced) {
        let message = format!("`{}{{}}` is not read here", misplaced.name);
        fail(Diagnostic::error(message).at(misplaced.at).with_help(format!("{EXAMPLE}, outside every other block")));
    }
    for own in project.settings.blocks_named(BLOCK) {
        for param in &own.params {
            fail(Diagnostic::error(format!("`{}` is outside a budget", param.name)).at(param.at).with_help(EXAMPLE));
        }
        for block in &own.blocks {
            match read_one(block, project) {
                Ok(budget) => found.push(budget),
                Err(error) => fail(error.at(block.at)),
            }
        }
    }
    found
}

/// The first block, at any depth, that is meant to be a budget or to hold some.
fn misplaced(block: &Block) -> Option<&Block> {
    let is_limit = |param: &Param| MEASURES.iter().any(|measure| param.name.eq_ignore_ascii_case(measure.key()));
    let is_called = |name: &str| text::nearest(&block.name, [name]).is_some();
    let is_budget = block.params.iter().any(is_limit) && is_called(BUDGET);
    let holds_budgets = !block.blocks.is_empty() && is_called(BLOCK);
    if is_budget || holds_budgets { Some(block) } else { block.blocks.iter().find_map(misplaced) }
}

fn read_one(block: &Block, project: &Project) -> Result<Budget> {
    if let Some(unknown) = [block].into_iter().filter(|block| block.name != BUDGET).chain(&block.blocks).next() {
        let error = Diagnostic::error(format!("blkbuild has no block `{}` here", unknown.name));
        return Err(error.at(unknown.at).with_help(EXAMPLE));
    }
    let mut subjects = Vec::new();
    let mut platforms = Vec::new();
    let mut limits: Vec<Limit> = Vec::new();
    for param in &block.params {
        let fault = |why: String| Diagnostic::error(format!("`{}` cannot be used: {why}", param.name)).at(param.at);
        let written = || param.value.as_str().ok_or_else(|| fault(format!("write it as `{}:t`", param.name)));
        if let Some(scope) = SCOPES.into_iter().find(|scope| param.name == scope.key()) {
            subjects.push((scope, Wildcard::new(written()?).map_err(fault)?, param.at));
        } else if let Some(measure) = MEASURES.into_iter().find(|measure| param.name == measure.key()) {
            if limits.iter().any(|earlier| earlier.measure == measure) {
                return Err(fault("the budget has it twice".to_owned()));
            }
            limits.push(Limit { measure, amount: amount(param, measure).map_err(fault)?, at: param.at });
        } else if param.name == PLATFORM {
            platforms.push(platform(written()?, project).map_err(fault)?);
        } else {
            return Err(unknown_key(param));
        }
    }
    let Some((scope, names, at)) = subjects.pop().filter(|_| subjects.is_empty()) else {
        return Err(
            Diagnostic::error("a budget needs exactly one of `package:t`, `pack:t` and `class:t`").with_help(EXAMPLE)
        );
    };
    if limits.is_empty() {
        return Err(Diagnostic::error("a budget needs `maxSize:t`, `maxMemory:t` or `maxGrowth:t`").with_help(EXAMPLE));
    }
    let mut classes = project.assets().child("types").strings("type");
    if scope == Scope::Class && !classes.any(|class| names.matches(class)) {
        return Err(project.unknown_class(&names.written).at(at));
    }
    Ok(Budget { scope, names, platforms, limits, at })
}

fn platform(written: &str, project: &Project) -> Result<String, String> {
    let platform = Target::parse_platform(written)?;
    let built = project.platforms();
    if built.contains(&platform) {
        return Ok(platform);
    }
    Err(format!("the project has no destination for `{platform}`, only for {}", built.join(", ")))
}

fn unknown_key(param: &Param) -> Diagnostic {
    let keys = || SCOPES.map(Scope::key).into_iter().chain(MEASURES.map(Measure::key)).chain([PLATFORM]);
    let help = match text::nearest(&param.name, keys()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("its keys are {}", keys().collect::<Vec<_>>().join(", ")),
    };
    Diagnostic::error(format!("a budget has no key `{}`", param.name)).at(param.at).with_help(help)
}

fn amount(param: &Param, measure: Measure) -> Result<Amount, String> {
    let written = match &param.value {
        Value::Str(written) => written.to_string(),
        other => crate::blk::write::value(other),
    };
    let Some(percent) = written.trim().strip_suffix('%') else { return text::parse_size(&written).map(Amount::Bytes) };
    match percent.trim().parse() {
        Ok(percent @ 0.0..) if measure == Measure::Growth => Ok(Amount::Percent(percent)),
        _ => Err("write a size such as 500M; only maxGrowth takes a share, such as 2.5%".to_owned()),
    }
}
