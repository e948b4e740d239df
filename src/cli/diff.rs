//! `blkbuild diff`: what a change does to the plan.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use super::args::{Global, OneTarget};
use super::output::{BOLD, Console, DIM, plain, styled};
use crate::build::Workers;
use crate::diagnostic::{self, Diagnostic, Result};
use crate::files::{Finder, Revision};
use crate::load::{self, Loaded};
use crate::plan::Plan;
use crate::plan_diff::listing::{self, ListedAsset};
use crate::plan_diff::{self, Difference, Group, PlanDiff};
use crate::project::{Project, Site, TargetRequest};
use crate::report::markdown::literal;
use crate::text::{self, counted};

/// These keep the text to a screen, and the Markdown to what a comment on a pull request may hold.
const CAUSES_IN_TEXT: usize = 16;
const NAMES_IN_TEXT: usize = 3;
const CAUSES_IN_MARKDOWN: usize = 40;
const NAMES_IN_MARKDOWN: usize = 10;

/// Show which assets a change adds, removes, moves or sets otherwise, by cause. Builds and writes nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild diff\n  blkbuild diff origin/main --format markdown\n  \
                        blkbuild diff before.json")]
pub struct Args {
    /// A git revision, or a file that holds an earlier `blkbuild list --json`
    #[arg(default_value = "HEAD", value_name = "REVISION")]
    revision: String,
    /// The form of the result [default: text, or json with --json]
    #[arg(long, conflicts_with = "json")]
    format: Option<Format>,
    /// Name every cause and every asset
    #[arg(short, long)]
    verbose: bool,
    /// Exit with 1 if anything differs
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    target: OneTarget,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a pull request
    Markdown,
}

struct Earlier {
    assets: Vec<ListedAsset>,
    project_differences: Vec<Difference>,
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    let request = args.target.request();
    let project = global.open_project(&request, console)?;
    let workers = Workers::new(None, None)?;
    let loaded = OnceCell::new();
    // Much of each side's work is on one thread, or in git, so the two go side by side.
    let (earlier, plan, assets) = std::thread::scope(|scope| {
        let earlier = scope.spawn(|| load_earlier(&args.revision, global, &project, &request, &workers));
        let plan = loaded.get_or_init(|| workers.run(|| Loaded::new(&project))).plan(&request);
        let assets = listing::of_plan(&plan);
        (earlier.join().expect("loading does not panic"), plan, assets)
    });
    // With an error on either side assets may be missing, and would pass for removed or added.
    console.report(&loaded.get().map(|loaded| loaded.problems(std::slice::from_ref(&plan))).unwrap_or_default());
    let earlier = match earlier {
        Ok(earlier) if !console.has_failed() => earlier,
        other => {
            console.report_unquoted(&other.err().unwrap_or_default());
            return Ok(());
        }
    };
    let mut diff = workers.run(|| plan_diff::compare(&earlier.assets, &assets, &plan));
    diff.project = earlier.project_differences;
    match args.format.unwrap_or(if console.json { Format::Json } else { Format::Text }) {
        Format::Text => print_text(&diff, &plan, args, console),
        Format::Json => console.json(&plan_diff::as_json(&diff, &project.folder)),
        Format::Markdown => print_markdown(&diff, &plan, args, console),
    }
    if args.exit_code && !diff.is_empty() {
        console.fail();
    }
    // Freeing a large project takes longer than comparing it.
    std::mem::forget(diff);
    std::mem::forget((earlier.assets, assets));
    std::mem::forget(plan);
    std::mem::forget(loaded);
    Ok(())
}

fn load_earlier(
    revision: &str,
    global: &Global,
    project: &Project,
    request: &TargetRequest,
    workers: &Workers,
) -> Result<Earlier, Vec<Diagnostic>> {
    let saved = || match listing::read_saved(Path::new(revision)) {
        Ok(assets) => Ok(Earlier { assets, project_differences: Vec::new() }),
        Err(error) => Err(vec![error]),
    };
    if text::strip_suffix_folded(revision, ".json").is_some() {
        return saved();
    }
    let view = match Revision::open(&project.folder, revision) {
        Ok(view) => view,
        Err(_) if Path::new(revision).is_file() => return saved(),
        Err(error) => return Err(vec![error]),
    };
    let site = Site::find(global.project_path(), request).map_err(|error| vec![error])?;
    let loaded = workers.run(|| load_revision(&site, view, project, request));
    loaded.map_err(|problems| {
        let errors = problems.into_iter().filter(Diagnostic::is_error);
        errors.map(|error| error.about(format_args!("the project does not load at `{revision}`"))).collect()
    })
}

fn load_revision(
    site: &Site,
    view: Revision,
    now: &Project,
    request: &TargetRequest,
) -> Result<Earlier, Vec<Diagnostic>> {
    let finder = Arc::new(Finder::at_revision(view));
    if let Some(file) = &now.file
        && finder.find(file).map_err(|error| vec![error])?.is_none()
    {
        return Err(vec![Diagnostic::error("its file was not there yet").in_file(file)]);
    }
    let mut problems = Vec::new();
    let project = match load::open_site(site, finder, &mut problems) {
        Ok(project) => project,
        Err(error) => return Err([problems, vec![error]].concat()),
    };
    let loaded = Loaded::new(&project);
    let plan = loaded.plan(request);
    problems.extend(loaded.problems(std::slice::from_ref(&plan)));
    if diagnostic::has_errors(&problems) {
        return Err(problems);
    }
    let assets = listing::of_plan(&plan);
    let project_differences = plan_diff::compare_projects(&project, now, &plan.target);
    std::mem::forget(plan);
    std::mem::forget(loaded);
    Ok(Earlier { assets, project_differences })
}

fn counts(diff: &PlanDiff<'_>) -> String {
    let [added, removed, changed] = [diff.added.len(), diff.removed.len(), diff.changed.len()];
    format!("{added} added, {removed} removed, {changed} changed, {} unchanged", diff.unchanged)
}

/// The first names of a group, each through `show`, and how many more there are.
fn names(group: &Group<'_>, most: usize, show: fn(&str) -> String) -> String {
    let mut names = group.assets.iter().take(most).map(|asset| show(&asset.name)).collect::<Vec<_>>().join(", ");
    if group.assets.len() > most {
        names += &format!(" and {} more", group.assets.len() - most);
    }
    if group.part_count > 0 {
        names += &format!(", with {}", counted(group.part_count, "texture part"));
    }
    names
}

fn limit(usual: usize, args: &Args) -> usize {
    if args.verbose { usize::MAX } else { usual }
}

fn print_text(diff: &PlanDiff<'_>, plan: &Plan<'_>, args: &Args, console: &mut Console) {
    let groups = plan_diff::by_cause(diff, plan);
    let most = limit(CAUSES_IN_TEXT, args);
    for group in groups.iter().take(most) {
        let place = group.at.map(|at| format!(", {}", console.place(Some(at)))).unwrap_or_default();
        console.line(format_args!("{}: {}{place}", styled(BOLD, &group.subject), plain(&group.effect)));
        if !group.assets.is_empty() {
            console.line(format_args!("  {}", styled(DIM, names(group, limit(NAMES_IN_TEXT, args), str::to_owned))));
        }
    }
    if groups.len() > most {
        let rest = counted(groups.len() - most, "more cause");
        console.line(styled(DIM, format_args!("and {rest}; --verbose shows all")));
    }
    console.line(plain(format_args!("Against {}, for {}: {}", args.revision, plan.target, counts(diff))));
}

fn print_markdown(diff: &PlanDiff<'_>, plan: &Plan<'_>, args: &Args, console: &mut Console) {
    let groups = plan_diff::by_cause(diff, plan);
    let most = limit(CAUSES_IN_MARKDOWN, args);
    console.line(format_args!(
        "### Assets for {} against {}\n",
        literal(&plan.target.to_string()),
        literal(&args.revision)
    ));
    console.line(format_args!("{}.", counts(diff)));
    if !groups.is_empty() {
        console.line("\n| Assets | Change | Set at | Names |\n|---|---|---|---|");
    }
    for group in groups.iter().take(most) {
        let place = group.at.map(|at| literal(&at.relative_to(&console.root))).unwrap_or_default();
        let names = names(group, limit(NAMES_IN_MARKDOWN, args), literal);
        console.line(format_args!("| {} | {} | {place} | {names} |", literal(&group.subject), literal(&group.effect)));
    }
    if groups.len() > most {
        console.line(format_args!("\nAnd {}; `--verbose` shows all.", counted(groups.len() - most, "more cause")));
    }
}
