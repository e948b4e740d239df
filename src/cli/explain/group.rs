//! A folder or a pack as a whole: the rules that make its assets, and the steps that send them where they go.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::classes::counted_by_class;
use crate::cli::output::{BOLD, Console, DIM, GOOD, NOTICE, plain, styled};
use crate::diagnostic::{Location, shown_path};
use crate::plan::{Placement, Plan, Steps};
use crate::scan::trace::Handling;
use crate::scan::{AssetId, Scan};
use crate::text::{counted, readable};

/// The text of a whole base would fill many screens. The JSON has everything.
const MOST_SHOWN: usize = 20;

type Step = (String, Option<Location>);

pub enum Subject {
    Folder(PathBuf),
    Pack(Placement),
}

pub struct Group<'a> {
    plan: &'a Plan<'a>,
    /// `folder` or `pack`.
    kind: &'static str,
    path: String,
    assets: Vec<AssetId>,
    /// By the place and pattern of the rule. Explicit assets have none.
    rules: IndexMap<Option<Step>, Vec<AssetId>>,
    routes: IndexMap<(&'a Placement, Vec<Step>), Vec<AssetId>>,
    unmatched: Vec<String>,
    /// Why the scan passes over a folder.
    skipped: Option<Step>,
}

impl<'a> Group<'a> {
    /// `None` for a pack that has gone since it was looked for.
    pub fn new(subject: &Subject, plan: &'a Plan<'a>) -> Option<Self> {
        match subject {
            Subject::Folder(folder) => Some(Self::of_folder(folder, plan)),
            Subject::Pack(placement) => {
                let pack = plan.pack_of(placement)?;
                let path = plan.path_of(pack).map(|path| shown_path(&path, &plan.project.folder));
                Some(Self::of_assets("pack", path.unwrap_or_else(|_| pack.name.to_string()), pack.assets.clone(), plan))
            }
        }
    }

    fn of_folder(folder: &Path, plan: &'a Plan<'a>) -> Self {
        let scan = plan.scan;
        let is_below: Vec<bool> = scan.folders.iter().map(|each| each.path.starts_with(folder)).collect();
        let assets = scan.assets.iter().filter(|(_, asset)| is_below[asset.folder.index()]).map(|(id, _)| id);
        let mut group = Self::of_assets("folder", shown_path(folder, &plan.project.folder), assets.collect(), plan);
        let unmatched = scan.unmatched.iter().filter(|(folder, _)| is_below[folder.index()]);
        group.unmatched = unmatched.map(|(folder, file)| scan.folder(*folder).shown_path_of(file)).collect();
        if group.assets.is_empty() && group.unmatched.is_empty() {
            group.skipped = why_skipped(folder, plan);
        }
        group
    }

    fn of_assets(kind: &'static str, path: String, assets: Vec<AssetId>, plan: &'a Plan<'a>) -> Self {
        let mut rules: IndexMap<_, Vec<_>> = IndexMap::new();
        let mut routes: IndexMap<_, Vec<_>> = IndexMap::new();
        for &id in &assets {
            let asset = &plan.scan.assets[id];
            rules.entry(asset.rule().map(|rule| (rule.find.written.to_string(), rule.at))).or_default().push(id);
            let mut steps = Steps::recording();
            // The plan has reported any error.
            let _ = plan.place(asset, &mut steps);
            let placement = plan.placement(id);
            let trails = if placement.pack.is_some() { vec![steps.pack, steps.package] } else { vec![steps.exported] };
            let steps = trails.iter().flat_map(|trail| trail.steps().iter().cloned()).collect();
            routes.entry((placement, steps)).or_default().push(id);
        }
        Self { plan, kind, path, assets, rules, routes, unmatched: Vec::new(), skipped: None }
    }

    fn counted(&self, ids: &[AssetId]) -> String {
        let assets = ids.iter().map(|&id| &self.plan.scan.assets[id]);
        counted_by_class(assets.map(|asset| (asset.name.as_str(), asset.class.as_str())))
    }

    fn output(&self, placement: &Placement) -> Option<String> {
        let path = self.plan.path_of(self.plan.pack_of(placement)?);
        path.map(|path| shown_path(&path, &self.plan.project.folder))
            .ok()
            .or(placement.pack.as_deref().map(String::from))
    }

    pub fn print(&self, console: &mut Console) {
        let holds = if self.assets.is_empty() { "no asset".to_owned() } else { self.counted(&self.assets) };
        console.line(format_args!("{} {} has {}", self.kind, styled(BOLD, &self.path), plain(holds)));
        if let Some((reason, at)) = &self.skipped {
            console.line(format_args!(
                "  {}: {}  {}",
                styled(NOTICE, "not scanned"),
                plain(reason),
                console.place(*at)
            ));
        }
        let rule_row = |(rule, ids): (&Option<Step>, &Vec<AssetId>)| match rule {
            Some((find, at)) => vec![plain(self.counted(ids)), console.place(*at), plain(find)],
            None => vec![plain(self.counted(ids)), "explicit, as NAME.CLASS.blk".to_owned()],
        };
        let rows: Vec<_> = self.rules.iter().take(MOST_SHOWN).map(rule_row).collect();
        console.table("  ", &rows);
        print_rest(self.rules.len(), "rule", console);

        for ((placement, steps), ids) in self.routes.iter().take(MOST_SHOWN) {
            let fate = match self.output(placement) {
                Some(output) => format!("to {}", styled(GOOD, output)),
                None => format!("{} for {}", styled(NOTICE, "not exported"), self.plan.target),
            };
            let first = plain(&self.plan.scan.assets[ids[0]].name);
            let example = if ids.len() == 1 { first } else { format!("such as {first}") };
            console.line(format_args!("\n{} ({example}): {fate}", plain(self.counted(ids))));
            let rows: Vec<_> = steps.iter().map(|(text, at)| vec![plain(text), console.place(*at)]).collect();
            console.table("  ", &rows);
        }
        print_rest(self.routes.len(), "group", console);

        if !self.unmatched.is_empty() {
            let title = format!("No rule takes {}", counted(self.unmatched.len(), "file"));
            console.line(format_args!("\n{}", styled(NOTICE, title)));
            for path in self.unmatched.iter().take(MOST_SHOWN) {
                console.line(format_args!("  {}", plain(path)));
            }
            print_rest(self.unmatched.len(), "file", console);
        }
    }

    /// Keys may be added, but none is renamed or removed.
    pub fn to_json(&self) -> Value {
        let root = &self.plan.project.folder;
        let place = |at: &Option<Location>| at.map(|at| at.relative_to(root));
        let names = |ids: &[AssetId]| -> Value {
            let assets = ids.iter().map(|&id| &self.plan.scan.assets[id]);
            assets.map(|asset| json!({"name": readable(&asset.name), "class": readable(&asset.class)})).collect()
        };
        let rules = self.rules.iter().filter_map(|(rule, ids)| {
            let (find, at) = rule.as_ref()?;
            Some(json!({"at": place(at), "find": readable(find), "assets": names(ids)}))
        });
        let routes = self.routes.iter().map(|((placement, steps), ids)| {
            let steps = steps.iter().map(|(text, at)| json!({"step": readable(text), "at": place(at)}));
            json!({
                "pack": placement.pack.as_deref().map(readable),
                "package": placement.package.as_deref().map(readable),
                "output": self.output(placement),
                "steps": steps.collect::<Vec<_>>(),
                "assets": names(ids),
            })
        });
        json!({
            self.kind: self.path,
            "skipped": self.skipped.as_ref().map(|(reason, at)| json!({"reason": readable(reason), "at": place(at)})),
            "assets": names(&self.assets),
            "rules": rules.collect::<Vec<_>>(),
            "routes": routes.collect::<Vec<_>>(),
            "unmatched": self.unmatched.iter().map(|path| readable(path)).collect::<Vec<_>>(),
        })
    }
}

fn print_rest(count: usize, noun: &str, console: &mut Console) {
    if count > MOST_SHOWN {
        let rest = counted(count - MOST_SHOWN, &format!("more {noun}"));
        console.line(styled(DIM, format_args!("  and {rest}; --json has all")));
    }
}

/// The scan itself says so, of a file that is imagined there.
fn why_skipped(folder: &Path, plan: &Plan<'_>) -> Option<Step> {
    match Scan::new(plan.project, &[folder.join("file")]).traces.into_iter().next().map(|trace| trace.handling) {
        Some(Handling::Skipped { reason, at }) => Some((format!("of a file in it, {reason}"), at)),
        Some(_) => None,
        None => Some(("it is not below any base folder".to_owned(), plan.project.bases.first()?.at)),
    }
}
