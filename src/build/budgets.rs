//! Holds the packs of a build against the project's budgets.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{PackOutcome, TargetOutcome, stage};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, Severity};
use crate::inspect::memory::{self, PackMemory};
use crate::output::Destinations;
use crate::plan::{Pack, Plan};
use crate::project::budgets::{Amount, Budget, Limit, Measure, Scope};
use crate::text::{self, byte_size, counted};

/// A limit that is far too low would otherwise give an error for every asset.
const MOST_FINDINGS: usize = 10;

/// How one package, pack or asset stands against one limit.
#[derive(Debug)]
pub struct BudgetOutcome {
    pub scope: Scope,
    /// As the budget writes it.
    pub pattern: String,
    /// `*` for the root package.
    pub name: String,
    pub measure: Measure,
    pub used: u64,
    pub limit: u64,
    pub at: Option<Location>,
}

impl BudgetOutcome {
    pub fn is_over(&self) -> bool {
        self.used > self.limit
    }

    /// Such as ``the package `dlc` ``.
    pub fn subject(&self) -> String {
        match self.scope {
            Scope::Package if self.name == "*" => "the root package".to_owned(),
            Scope::Package | Scope::Pack => format!("the {} `{}`", self.scope.key(), self.name),
            Scope::Class => format!("the asset `{}`", self.name),
        }
    }

    pub fn share(&self) -> f64 {
        self.used as f64 / self.limit.max(1) as f64
    }

    fn finding(&self, target: &TargetOutcome) -> Diagnostic {
        let used = byte_size(self.used);
        let state = match self.measure {
            Measure::Size => format!("takes {used}"),
            Measure::Memory => format!("takes {used} of memory"),
            Measure::Growth => format!("has grown by {used}"),
        };
        let excess = byte_size(self.used - self.limit);
        let limit = byte_size(self.limit);
        Diagnostic::error(format!(
            "{} {state} for {}, which is {excess} over its budget of {limit}",
            self.subject(),
            target.target
        ))
        .with_help(format!("make it smaller, or raise `{}`; `--report FILE.html` shows the sizes", self.measure.key()))
    }
}

/// A pack of the plan, whether or not this build took it in.
struct PackOnDisk<'a> {
    pack: &'a Pack,
    outcome: Option<&'a PackOutcome>,
    path: &'a Path,
}

/// A package, pack or asset.
#[derive(Default)]
struct Subject {
    name: String,
    size: u64,
    previous_size: u64,
    /// Positions among the packs.
    packs: Vec<usize>,
    /// For an asset, which takes only a part of its pack.
    class: Option<String>,
}

struct Judge<'a> {
    target: &'a TargetOutcome,
    packs: Vec<PackOnDisk<'a>>,
    memory: Vec<OnceCell<PackMemory>>,
}

/// Gives all that are over a limit, and for each limit that holds the one that comes closest.
pub fn judge(
    plan: &Plan<'_>,
    destinations: &Destinations,
    target: &TargetOutcome,
    is_draft: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<BudgetOutcome> {
    let budgets = plan.project.budgets();
    if budgets.is_empty() {
        return Vec::new();
    }
    let judge = Judge::new(plan, destinations, target);
    let mut outcomes = Vec::new();
    for budget in budgets.iter().filter(|budget| budget.holds_for(&plan.target)) {
        let subjects = judge.subjects(budget);
        for limit in budget.limits.iter().filter(|_| !subjects.is_empty()) {
            let mut findings = Vec::new();
            match judge.hold(budget, limit, &subjects, &mut findings) {
                Ok(found) => outcomes.extend(found),
                Err(error) => {
                    diagnostics.push(error.about("cannot check the budget").with_related("set here", limit.at))
                }
            }
            for finding in findings {
                let finding = finding.with_code(Code::OverBudget).at(limit.at);
                // A draft is larger on disk than what will be shipped.
                let is_excused = is_draft && limit.measure != Measure::Memory && finding.is_error();
                diagnostics.push(if is_excused {
                    finding.about("as a draft").with_severity(Severity::Warning)
                } else {
                    finding
                });
            }
        }
    }
    outcomes
}

/// A warning for each budget that names no package or pack of the plan.
pub fn idle(plan: &Plan<'_>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for budget in plan.project.budgets().iter().filter(|budget| budget.holds_for(&plan.target)) {
        if budget.scope == Scope::Class || plan.packs.iter().any(|pack| covers(budget, pack)) {
            continue;
        }
        let written = &budget.names.written;
        let nearest = match budget.scope {
            Scope::Package => text::nearest(written, plan.packs.iter().filter_map(|pack| pack.package.as_deref())),
            _ => text::nearest(written, plan.packs.iter().flat_map(|pack| [pack.stem(), &pack.name])),
        };
        let help =
            nearest.map_or("`blkbuild list` shows what there is".to_owned(), |name| format!("did you mean `{name}`?"));
        let message =
            format!("this budget holds for nothing: {} has no {} `{written}`", plan.target, budget.scope.key());
        warnings.push(Diagnostic::warning(message).with_code(Code::IdleKey).at(budget.at).with_help(help));
    }
    warnings
}

fn covers(budget: &Budget, pack: &Pack) -> bool {
    match budget.scope {
        Scope::Package => budget.covers_package(pack.package.as_deref()),
        Scope::Pack => {
            // A wildcard would otherwise take the start of a package's name for that of a pack's.
            let package = pack.package.as_deref().filter(|_| budget.names.written.contains('/'));
            [pack.stem(), &pack.name].iter().any(|name| {
                budget.names.matches(name)
                    || package.is_some_and(|package| budget.names.matches(&format!("{package}/{name}")))
            })
        }
        Scope::Class => true,
    }
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan<'_>, destinations: &'a Destinations, target: &'a TargetOutcome) -> Self {
        let built: FxHashMap<_, _> = target.packs.iter().map(|pack| ((&pack.package, &pack.name), pack)).collect();
        let mut packs = Vec::new();
        for (pack, place) in plan.packs.iter().zip(&destinations.places) {
            let outcome = built.get(&(&pack.package, &pack.name)).copied();
            let released = place.released.as_ref().filter(|_| !place.path.exists());
            let path = outcome.map(|outcome| &outcome.path).or(released).unwrap_or(&place.path);
            packs.push(PackOnDisk { pack, outcome, path });
        }
        Self { target, memory: packs.iter().map(|_| OnceCell::new()).collect(), packs }
    }

    fn subjects(&self, budget: &Budget) -> Vec<Subject> {
        let mut subjects = Vec::new();
        let mut packages: BTreeMap<&str, Subject> = BTreeMap::new();
        for (position, each) in self.packs.iter().enumerate().filter(|(_, each)| covers(budget, each.pack)) {
            let size = each.outcome.map_or_else(|| stage::size_of(each.path), |outcome| outcome.size).unwrap_or(0);
            let previous_size = each.outcome.map_or(size, |outcome| outcome.previous_size.unwrap_or(0));
            let package = each.pack.package.as_deref();
            match (budget.scope, each.outcome) {
                (Scope::Package, _) => {
                    let subject = packages.entry(package.unwrap_or("*")).or_default();
                    subject.size += size;
                    subject.previous_size += previous_size;
                    subject.packs.push(position);
                }
                (Scope::Pack, Some(_)) => {
                    let name =
                        package.map_or(each.pack.name.to_string(), |package| format!("{package}/{}", each.pack.name));
                    subjects.push(Subject { name, size, previous_size, packs: vec![position], class: None });
                }
                (Scope::Class, Some(outcome)) => {
                    let assets = outcome.assets.iter().filter(|asset| budget.names.matches(&asset.class));
                    subjects.extend(assets.map(|asset| Subject {
                        name: asset.name.to_string(),
                        size: asset.size.unwrap_or(0),
                        previous_size: asset.previous_size.unwrap_or(0),
                        packs: vec![position],
                        class: Some(asset.class.to_string()),
                    }));
                }
                (_, None) => {}
            }
        }
        for gone in &self.target.gone {
            if let Some(subject) = packages.get_mut(gone.package.as_deref().unwrap_or("*")) {
                subject.previous_size += gone.size;
            }
        }
        subjects.extend(packages.into_iter().map(|(name, subject)| Subject { name: name.to_owned(), ..subject }));
        subjects
    }

    fn hold(
        &self,
        budget: &Budget,
        limit: &Limit,
        subjects: &[Subject],
        findings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<BudgetOutcome>> {
        if limit.measure == Measure::Growth && !self.knows_previous_sizes(budget.scope) {
            let warning = Diagnostic::warning("growth is not checked, since there is no earlier build here");
            findings.push(warning.with_help("name an earlier report with `--baseline`"));
            return Ok(Vec::new());
        }
        if limit.measure == Measure::Memory {
            self.read_memory(subjects)?;
        }
        let mut outcomes = Vec::new();
        for subject in subjects {
            let used = match limit.measure {
                Measure::Size => subject.size,
                Measure::Memory => self.memory_of(subject),
                Measure::Growth => subject.size.saturating_sub(subject.previous_size),
            };
            let most = match limit.amount {
                Amount::Bytes(bytes) => bytes,
                // What is new has no size to take a share of.
                Amount::Percent(_) if subject.previous_size == 0 => continue,
                Amount::Percent(percent) => (subject.previous_size as f64 * percent / 100.0) as u64,
            };
            outcomes.push(BudgetOutcome {
                scope: budget.scope,
                pattern: budget.names.written.clone(),
                name: subject.name.clone(),
                measure: limit.measure,
                used,
                limit: most,
                at: limit.at,
            });
        }
        outcomes
            .sort_by(|left, right| right.is_over().cmp(&left.is_over()).then(right.share().total_cmp(&left.share())));
        let over = outcomes.partition_point(BudgetOutcome::is_over);
        findings.extend(outcomes[..over].iter().take(MOST_FINDINGS).map(|outcome| outcome.finding(self.target)));
        if over > MOST_FINDINGS {
            let rest = counted(over - MOST_FINDINGS, "other");
            findings
                .push(Diagnostic::error(format!("over this budget too: {rest}")).with_help("`--json` names them all"));
        }
        outcomes.truncate(over.max(1));
        Ok(outcomes)
    }

    fn knows_previous_sizes(&self, scope: Scope) -> bool {
        let packs = &self.target.packs;
        let is_known = match scope {
            Scope::Class => packs.iter().flat_map(|pack| &pack.assets).any(|asset| asset.previous_size.is_some()),
            _ => packs.iter().any(|pack| pack.previous_size.is_some()) || !self.target.gone.is_empty(),
        };
        is_known || self.target.has_baseline
    }

    fn read_memory(&self, subjects: &[Subject]) -> Result<()> {
        let mut wanted: Vec<usize> = subjects.iter().flat_map(|subject| subject.packs.iter().copied()).collect();
        wanted.dedup();
        wanted.retain(|&position| self.memory[position].get().is_none() && self.packs[position].path.exists());
        let packs = &self.packs;
        let measured: Vec<_> = wanted.par_iter().map(|&position| memory::of_pack(packs[position].path)).collect();
        for (position, measured) in wanted.into_iter().zip(measured) {
            let measured = measured?;
            self.memory[position].get_or_init(|| measured);
        }
        Ok(())
    }

    fn memory_of(&self, subject: &Subject) -> u64 {
        let packs = subject.packs.iter().filter_map(|&position| self.memory[position].get());
        let share = |pack: &PackMemory| match subject.class {
            Some(_) => pack.get(&subject.name.to_ascii_lowercase()).copied().unwrap_or(0),
            None => pack.values().sum(),
        };
        packs.map(share).sum()
    }
}
