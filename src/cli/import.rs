//! `blkbuild import`: glTF, FBX and OBJ files to sources.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::args::Global;
use super::export::{INTERRUPTED, exit_on_interrupt};
use super::output::{BOLD, Console, plain, styled};
use super::progress::Bar;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, shown_path};
use crate::import::{self, Class, Collision, Imported, Options, Request};
use crate::project::{Project, TargetRequest};
use crate::{files, text};

/// Turn glTF, GLB, FBX and OBJ files into a model with its LODs, collision, textures, skeleton and clips
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  blkbuild import barrel.glb --into assets/props\n  \
    blkbuild import hero.fbx --into assets/characters --name hero --collision convex")]
pub struct Args {
    /// If any of them fails, nothing is written
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A folder at or below a base of the project, made if need be
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// The model's name, of a-z, 0-9 and _ [default: from the file's name]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
    /// rendInst, which is frozen in its rest pose, or dynModel [default: dynModel if it has a skin or a clip]
    #[arg(long = "as", value_name = "CLASS", value_parser = parse_class)]
    class: Option<Class>,
    /// The shader of every material [default: rendinst_simple or dynamic_simple]
    #[arg(long, value_parser = parse_shader)]
    shader: Option<String>,
    /// The most LODs to make, with LOD 0. A file's own LODs are all kept
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=import::MAX_LODS as i64))]
    lods: u8,
    /// none, mesh or convex [default: mesh for a rendInst, none for a dynModel]
    #[arg(long, value_name = "KIND", value_parser = parse_collision)]
    collision: Option<Collision>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// Check and report the same, and write nothing
    #[arg(long)]
    dry_run: bool,
    // It takes the place of the global option in the help, and its value arrives as that one's.
    /// An application.blk or a folder [default: the nearest project in or above DIR]
    #[arg(long, value_name = "PATH", display_order = 100)]
    project: Option<PathBuf>,
}

impl Args {
    /// What is wrong with the arguments as a whole.
    pub fn misuse(&self) -> Option<&'static str> {
        (self.name.is_some() && self.files.len() > 1).then_some("`--name` can be given only with a single file")
    }
}

fn parse_name(written: &str) -> Result<String, String> {
    match import::plain_name(written) {
        plain if plain.is_empty() => Err("use a-z and 0-9, with one _ between words".to_owned()),
        plain if plain != written => Err(format!("use a-z and 0-9, with one _ between words, as in `{plain}`")),
        plain => Ok(plain),
    }
}

fn parse_class(written: &str) -> Result<Class, &'static str> {
    let mut classes = [Class::RendInst, Class::DynModel].into_iter();
    classes.find(|class| class.name().eq_ignore_ascii_case(written)).ok_or("write rendInst or dynModel")
}

fn parse_collision(written: &str) -> Result<Collision, &'static str> {
    match written.to_ascii_lowercase().as_str() {
        "none" => Ok(Collision::None),
        "mesh" => Ok(Collision::Mesh),
        "convex" => Ok(Collision::Convex),
        _ => Err("write none, mesh or convex"),
    }
}

fn parse_shader(written: &str) -> Result<String, &'static str> {
    let is_name = (1..=u8::MAX.into()).contains(&written.len()) && written.bytes().all(|byte| byte.is_ascii_graphic());
    if is_name { Ok(written.to_owned()) } else { Err("a shader's name has 1 to 255 ASCII characters, and no space") }
}

pub fn run(args: &Args, global: &Global, console: &mut Console) -> Result<()> {
    exit_on_interrupt(INTERRUPTED);
    let folder = files::find_or_extend(&files::absolute(&args.into)?)?;
    let project = open_project(&folder, global, console)?;
    if console.has_failed() {
        return Ok(());
    }
    let request = Request {
        inputs: &args.files,
        folder: &folder,
        name: args.name.as_deref(),
        options: Options {
            class: args.class,
            shader: args.shader.clone(),
            lod_count: args.lods.into(),
            collision: args.collision,
        },
        replaces_files: args.force,
        is_dry_run: args.dry_run,
    };
    let mut diagnostics = Vec::new();
    let imported = import::run(&project, &request, &Bar::new(), &mut diagnostics);
    diagnostics.sort_by_key(|diagnostic| diagnostic.is_error());
    console.report(&diagnostics);
    let imported = imported?;
    if console.has_failed() {
        console.note("Failed; nothing was imported.");
    } else if console.json {
        console.json(&imported.iter().map(to_json).collect::<Vec<_>>());
    } else {
        print_summary(&imported, &shown_path(&folder, &project.folder), args.dry_run, console);
    }
    Ok(())
}

fn open_project(folder: &Path, global: &Global, console: &mut Console) -> Result<Project> {
    let start = import::existing_part(folder).ancestors().find(|above| above.is_dir()).unwrap_or(folder);
    let place = Global { project: Some(global.project.clone().unwrap_or_else(|| start.into())), json: global.json };
    // With a platform, only a Dagor project is looked for.
    let request = TargetRequest { platforms: vec!["PC".to_owned()], profile: None };
    let project = place.open_project(&request, console)?;
    if project.file.is_none() {
        let error =
            Diagnostic::error("there is no application.blk in or above this folder").with_code(Code::BadProject);
        let error = error.in_file(global.project.as_deref().unwrap_or(folder));
        return Err(error.with_help("give `--into` a folder of a Dagor project; `blkbuild init` starts one"));
    }
    Ok(project)
}

/// Keys may be added, but none is renamed or removed.
fn to_json(imported: &Imported) -> serde_json::Value {
    json!({
        "name": imported.name,
        "class": imported.class.name(),
        "triangles": imported.triangle_counts,
        "files": imported.files,
    })
}

fn print_summary(all: &[Imported], folder: &str, is_dry_run: bool, console: &mut Console) {
    let mut rows = Vec::new();
    for imported in all {
        let counts: Vec<_> = imported.triangle_counts.iter().map(usize::to_string).collect();
        let lods = format!("{} of {} triangles", text::counted(counts.len(), "LOD"), counts.join(", "));
        rows.push(vec![styled(BOLD, &imported.name), imported.class.name().to_owned(), lods]);
        for asset in &imported.assets[1..] {
            rows.push(vec![asset.name.clone(), asset.class.to_owned()]);
        }
    }
    console.table("", &rows);
    let assets = text::counted(all.iter().map(|imported| imported.assets.len()).sum(), "asset");
    let folder = plain(folder);
    if is_dry_run {
        console.note(format_args!("Dry run: {assets} would go into {folder}. Nothing was written."));
    } else {
        console.note(format_args!("Imported {assets} into {folder}."));
    }
}
