//! `blkbuild export`: builds the packs, or says what a build would do.

mod dry_run;
mod interrupt;
pub mod summary;

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::FalseyValueParser;
use clap::{Args as _, FromArgMatches};

pub use interrupt::{INTERRUPTED, exit_on_interrupt};

use super::args::{Global, Targets};
use super::output::Console;
use super::progress::Bar;
use crate::build::{self, Baseline, Mode, Options, Outcome, Rebuild, Selection, Shard, SharedCache};
use crate::diagnostic::{Diagnostic, Result};
use crate::output::Permissions;
use crate::project::Site;
use crate::report::{self, Report};

/// Build the packs that are out of date
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blkbuild export --platform PC --platform iOS\n  blkbuild export --dry-run --pack town"
)]
pub struct Args {
    #[command(flatten)]
    build: BuildArgs,
    /// Show the packs that would be written, with each asset's rule and why it needs building. Writes nothing
    #[arg(long)]
    dry_run: bool,
    /// Export every selected asset again, whatever the cache holds
    #[arg(long)]
    rebuild: bool,
    /// Where a patch has been started, leave the released packs alone and write the changed ones beside them
    #[arg(long, conflicts_with = "replace_release")]
    patch: bool,
    /// Build only share K of N into the cache, and write no pack. A last plain export assembles them
    #[arg(long, value_name = "K/N", conflicts_with_all = ["dry_run", "cache_read_only"], help_heading = "Cache")]
    shard: Option<Shard>,
    /// Also write the outcome to FILE.json, FILE.html, FILE.md or FILE.sarif; may be repeated
    #[arg(long = "report", value_name = "FILE", value_parser = report_file)]
    reports: Vec<Report>,
    /// Measure growth and the size of the download against this earlier JSON report, and not against the last build here
    #[arg(long, value_name = "REPORT.json")]
    baseline: Option<PathBuf>,
}

/// What `export` and `watch` share.
#[derive(clap::Args)]
pub struct BuildArgs {
    #[command(flatten)]
    targets: Targets,
    /// Only this pack; may be repeated
    #[arg(long = "pack", value_name = "NAME", help_heading = "Selection")]
    packs: Vec<String>,
    /// Only this package, or * for the root; may be repeated
    #[arg(long = "package", value_name = "NAME", help_heading = "Selection")]
    packages: Vec<String>,
    /// Only the pack that holds this asset, given as NAME or NAME:CLASS; may be repeated
    #[arg(long = "asset", value_name = "NAME", help_heading = "Selection")]
    assets: Vec<String>,
    /// Only the packs that hold assets of this class; may be repeated
    #[arg(long = "class", value_name = "CLASS", help_heading = "Selection")]
    classes: Vec<String>,
    /// Use the fastest encoders and light packing. A later plain export replaces every draft
    #[arg(long)]
    draft: bool,
    /// Take what only daBuild can build, such as lshader, unchanged from the pack already on disk
    #[arg(long, env = "BLKBUILD_KEEP_FOREIGN", value_parser = FalseyValueParser::new())]
    keep_foreign: bool,
    /// Change a release although a patch has been started for it, which makes that patch useless
    #[arg(long)]
    replace_release: bool,
    /// Replace the files that another target or project file wrote, and those of others in a mod's or scene's output
    #[arg(long)]
    take_over: bool,
    /// A shared cache behind the local one: a folder, a WebDAV address or s3://BUCKET/PREFIX
    #[arg(long, value_name = "URL", env = "BLKBUILD_CACHE", hide_env_values = true, help_heading = "Cache")]
    cache: Option<String>,
    /// Never write to the shared cache
    #[arg(long, env = "BLKBUILD_CACHE_READ_ONLY", value_parser = FalseyValueParser::new(), help_heading = "Cache")]
    cache_read_only: bool,
    /// Above this size the local cache drops what no last build uses [default: 10G, or three times what is in use]
    #[arg(long, value_name = "SIZE", env = "BLKBUILD_CACHE_MAX_SIZE", value_parser = super::cache::max_size)]
    #[arg(help_heading = "Cache")]
    cache_max_size: Option<super::cache::MaxSize>,
    /// How many threads to use [default: one per core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Memory for the textures in flight, such as 4G [default: half of what the process may use]
    #[arg(long, value_name = "SIZE", value_parser = crate::text::parse_size)]
    memory: Option<u64>,
    /// Name each asset that was built, with its time and the reason
    #[arg(short, long)]
    pub verbose: bool,
}

fn report_file(written: &str) -> Result<Report, String> {
    Report::named(written.as_ref()).ok_or_else(|| "the name must end in .json, .html, .md or .sarif".into())
}

impl BuildArgs {
    /// The defaults, with whatever the environment sets.
    pub fn from_environment() -> Result<Self> {
        let matches = Self::augment_args(clap::Command::new("blkbuild")).try_get_matches_from(["blkbuild"]);
        matches
            .and_then(|matches| Self::from_arg_matches(&matches))
            .map_err(|error| Diagnostic::error(error.to_string()))
    }

    pub fn options(&self) -> Options {
        let selection = Selection {
            packs: self.packs.clone(),
            packages: self.packages.clone(),
            assets: self.assets.clone(),
            classes: self.classes.clone(),
            ..Selection::default()
        };
        Options {
            targets: self.targets.request(),
            selection,
            draft: self.draft,
            keep_foreign: self.keep_foreign,
            permissions: Permissions { replace_release: self.replace_release, take_over: self.take_over },
            shared_cache: self
                .cache
                .clone()
                .filter(|url| !url.is_empty())
                .map(|url| SharedCache { url, read_only: self.cache_read_only }),
            cache_max_size: self.cache_max_size.and_then(|size| size.0),
            jobs: self.jobs.map(usize::from),
            memory: self.memory,
            ..Options::default()
        }
    }
}

pub fn run(args: Args, global: &Global, console: &mut Console) -> Result<()> {
    exit_on_interrupt(INTERRUPTED);
    let mode = if args.dry_run { Mode::DryRun } else { args.shard.map_or(Mode::Write, Mode::FillCache) };
    let rebuild = Rebuild { everything: args.rebuild, ..Rebuild::default() };
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?.map(Arc::new);
    let options = Options { mode, rebuild, patch: args.patch, baseline, ..args.build.options() };
    if !args.reports.is_empty() {
        let published = Site::find(global.project_path(), &options.targets).ok().and_then(|site| site.preset_output());
        args.reports.iter().try_for_each(|report| report.check_place(published.as_deref()))?;
    }
    let outcome = build::export(global.project_path(), &options, &Bar::new());
    print(&outcome, args.build.verbose, console);
    console.report(&args.reports.iter().filter_map(|report| report.write(&outcome).err()).collect::<Vec<_>>());
    Ok(())
}

pub fn print(outcome: &Outcome, verbose: bool, console: &mut Console) {
    if !outcome.project_folder.as_os_str().is_empty() {
        console.root = outcome.project_folder.clone();
    }
    if console.json {
        console.json(&report::json(outcome));
    } else if outcome.is_dry_run {
        dry_run::print(outcome, console);
    }
    console.report(&outcome.diagnostics);
    if !console.json {
        summary::print(outcome, verbose, console);
    }
}
