//! The flags of daBuild that print something or export a single asset.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::flags::{Flags, Show};
use crate::blk::write::{self, Reals};
use crate::build;
use crate::classes::{self, Artifact, Context, Form, World};
use crate::cli::output::{Console, plain};
use crate::diagnostic::{Diagnostic, Result, shown_path};
use crate::plan::{PackKind, Plan, Resolved};
use crate::scan::{Asset, AssetId};
use crate::{files, inspect, text};

pub fn print_versions(console: &mut Console) {
    for class in classes::all(None) {
        let version =
            class.exporter.map_or("not built by blkbuild".to_owned(), |exporter| format!("ver={}", exporter.version()));
        let id = class.id.map(|id| format!(" classId=0x{id:08X}")).unwrap_or_default();
        console.line(format_args!("{}: {version}{id}", class.name));
    }
}

pub fn answer(flags: &Flags, plan: &Plan<'_>, console: &mut Console) -> Result<()> {
    for (what, name) in &flags.shown {
        show(*what, plan, find(plan, name)?, console)?;
    }
    for wish in &flags.single_builds {
        build_one(wish, flags, plan, console)?;
    }
    if flags.list {
        list(&flags.classes_listed_with_props, plan, console)?;
    }
    if flags.list_extra_packs {
        list_extra_packs(plan, console)?;
    }
    Ok(())
}

/// Of two assets with one name, one that can be exported is meant.
fn find(plan: &Plan<'_>, name: &str) -> Result<AssetId> {
    let named = plan.scan.assets.iter().filter(|(_, asset)| asset.is_called(name));
    let best = named.min_by_key(|(_, asset)| classes::exporter(plan.project.preset, &asset.class).is_none());
    best.map(|(id, _)| id).ok_or_else(|| Diagnostic::error(format!("there is no asset `{name}`")))
}

fn print_props(asset: &Asset, indent: &str, console: &mut Console) {
    write::text(&asset.props, Reals::SixDigits)
        .lines()
        .for_each(|line| console.line(format_args!("{indent}{}", plain(line))));
}

fn show(what: Show, plan: &Plan<'_>, id: AssetId, console: &mut Console) -> Result<()> {
    let world = World::unhashed(plan, false);
    let (asset, context) = (world.asset(id), Context::new(&world, id));
    let exporter = classes::exporter(plan.project.preset, &asset.class);
    let heading = |what: &str| plain(format_args!("--- asset <{}:{}> {what}:", asset.name, asset.class));
    match what {
        Show::Props => {
            console.line(heading("props"));
            print_props(asset, "", console);
        }
        Show::References => {
            let references = exporter.map_or(Ok(Vec::new()), |exporter| exporter.references(&context))?;
            console.line(heading(&format!("refs({})", references.len())));
            for reference in references {
                let name = reference.name.as_deref().unwrap_or("(none)");
                let is_broken =
                    reference.name.is_some() && matches!(plan.resolve(name, reference.class), Resolved::Missing);
                let marks =
                    [(is_broken, " broken"), (reference.external, " external"), (reference.optional, " optional")];
                let marks: String = marks.iter().filter(|(is_so, _)| *is_so).map(|(_, mark)| *mark).collect();
                console.line(plain(format_args!("  {name}:{}{marks}", reference.class)));
            }
        }
        Show::Files => {
            let names = exporter.map_or(Ok(Vec::new()), |exporter| exporter.source_files(&context))?;
            console.line(heading(&format!("depends on {} file(s)", names.len())));
            names
                .iter()
                .for_each(|name| console.line(format_args!("  {}", plain(world.file_path(id, name).display()))));
        }
    }
    Ok(())
}

fn build_one(wish: &str, flags: &Flags, plan: &Plan<'_>, console: &mut Console) -> Result<()> {
    let (name, file) = wish.split_once(':').map_or((wish, None), |(name, file)| (name, Some(file)));
    let (id, mut warnings) = (find(plan, name)?, Vec::new());
    let artifact = build::export_one(plan, id, flags.fast, &mut warnings);
    console.report(&warnings);
    let (asset, Artifact { form, data }) = (&plan.scan.assets[id], artifact?);
    let (bytes, extension) = match form {
        Form::Texture { ddsx_header, .. } => (inspect::texture_as_dds(&ddsx_header, &data)?, "dds".to_owned()),
        _ => (data, format!("{}.bin", asset.class)),
    };
    let path = file.filter(|_| !flags.dry_run).map(|file| match file {
        "*" => files::path_from_text(&format!("{}.{extension}", asset.name.replace(['/', '\\'], "_"))),
        _ => files::path_from_text(file),
    });
    path.iter().try_for_each(|path| files::write_atomically(path, &bytes))?;
    let place = path.map(|path| format!(" to {}", path.display())).unwrap_or_default();
    console.line(plain(format_args!("asset <{}> built{place}: sz={}", asset.name, bytes.len())));
    Ok(())
}

fn list(classes_with_props: &[String], plan: &Plan<'_>, console: &mut Console) -> Result<()> {
    for packs in plan.packs.chunk_by(|left, right| left.package == right.package) {
        console.line(plain(format_args!("{} package {}", plan.target, packs[0].package.as_deref().unwrap_or("*"))));
        for pack in packs {
            console.line(format_args!("  {}", plain(shown_path(&plan.path_of(pack)?, &plan.project.folder))));
            for asset in pack.assets.iter().map(|&id| &plan.scan.assets[id]) {
                console.line(plain(format_args!("    {}:{}", asset.name, asset.class)));
                if classes_with_props.iter().any(|class| class == "*" || class.eq_ignore_ascii_case(&asset.class)) {
                    print_props(asset, "      ", console);
                }
            }
        }
    }
    Ok(())
}

fn list_extra_packs(plan: &Plan<'_>, console: &mut Console) -> Result<()> {
    let planned: BTreeSet<PathBuf> = plan.packs.iter().map(|pack| plan.path_of(pack)).collect::<Result<_>>()?;
    let packages: BTreeSet<_> = plan.packs.iter().map(|pack| pack.package.as_deref()).chain([None]).collect();
    let mut extra = BTreeSet::new();
    for package in packages {
        let files = walkdir::WalkDir::new(plan.project.layout(&plan.target, package)?.folder).into_iter().flatten();
        let is_pack = |name: &str| {
            [PackKind::Resources, PackKind::Textures]
                .iter()
                .any(|kind| text::strip_suffix_folded(name, kind.suffix()).is_some())
        };
        extra.extend(
            files.filter(|file| is_pack(&file.file_name().to_string_lossy())).map(walkdir::DirEntry::into_path),
        );
    }
    for path in extra.difference(&planned) {
        console.line(format_args!("extra pack: {}", plain(shown_path(path, &plan.project.folder))));
    }
    Ok(())
}
