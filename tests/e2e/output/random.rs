//! Random edits, builds and mishaps. `PROPTEST_CASES` sets how many histories are tried.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::{changes, start_patch};
use crate::dag_writer::{Material, node, scene_with_materials};
use crate::fixture::{Run, Scratch, application, png, rule, seeded};

type Files = BTreeMap<String, Vec<u8>>;

const FOLDERS: [&str; 4] = ["assets", "assets/one", "assets/one/deep", "assets/two"];
const PROPERTIES: [&str; 4] = ["", "hqMip:i=1", "addrU:t=\"clamp\"", "export_PC:b=no"];
const ROUTES: [&str; 6] = [
    "",
    "ddsxTexPack:t=\"*name\"; gameResPack:t=\"*name\"",
    "ddsxTexPack:t=\"*path_src\"",
    "package:t=\"dlc\"",
    "package:t=\"dlc\"; gameResPack:t=\"*name\"",
    "gameResPack:t=\"/parts\"",
];
const SETTINGS: [(&str, &str); 4] = [
    ("", ""),
    ("buildTexSeparate:b=yes", ""),
    ("addTexPrefix:t=\"tex\"", "preferZLIB:b=yes"),
    ("", "writeDdsxTexPackVer:i=2; writeGameResPackVer:i=2"),
];
/// `addons` has no root package, and names the main build's folder for it.
const TARGETS: &str = r#"profiles{ lite{ collapse_packs:b=yes; } addons{} } packages{ "::main.addons":b=no; }
    destination{
      PC:t="game/res"; PC~addons:t="game/res"; PC~lite:t="lite/res"
      additional{ PC:t="game/content"; PC~addons:t="addons/content"; PC~lite:t="lite/content"; suffix:t="res/"; }
    }
    destGrpHdrCache{
      gameRelatedPath:t="."
      PC:t="game/res/grp_hdr.vromfs.bin"; PC~addons:t="game/res/grp_hdr.vromfs.bin"; PC~lite:t="lite/res/grp_hdr.vromfs.bin"
    }"#;
const OUTPUTS: [&str; 3] = ["game", "lite", "addons"];
const FOREIGN_FILES: [&str; 6] = [
    "game/res/dynModelDesc.bin",
    "game/res/mod.grp",
    "game/res/main/mine.ddsx",
    "game/content/dlc/res/notes.txt",
    "game/content/extra/res/grp_hdr.vromfs.bin",
    "lite/res/mod.dxp.bin",
];
const FOREIGN: &[u8] = b"written by another tool";
const BROKEN: &str = "not what it should be {";
const PATCH: &str = "game/patch/res";
const PART_TAKEN_AWAY: &str = "a patch cannot take a part away";

#[derive(Clone, Copy, Debug)]
enum Edit {
    Add,
    Change,
    Delete,
    Move,
    Break,
    Mend,
    Properties,
    Route,
    Settings,
    ForeignFile,
    StartOrEndPatch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Build {
    Full,
    OneAsset,
    Profile(&'static str),
}

/// What happens after a number of changes to the game's folder.
#[derive(Clone, Copy, Debug)]
enum Mishap {
    None,
    Kill(usize),
    Failure(usize),
}

#[derive(Clone, Debug)]
struct Step {
    /// Each with two numbers, which pick its place and its value.
    edits: Vec<(Edit, usize, usize)>,
    build: Build,
    asset: usize,
    mishap: Mishap,
}

fn step() -> impl Strategy<Value = Step> {
    use Edit::*;
    let edits = [
        Add,
        Add,
        Change,
        Change,
        Delete,
        Move,
        Move,
        Move,
        Break,
        Mend,
        Mend,
        Properties,
        Route,
        Route,
        Settings,
        ForeignFile,
        StartOrEndPatch,
    ];
    let edit = (prop::sample::select(edits.to_vec()), 0..60_usize, 0..60_usize);
    let builds = [
        Build::Full,
        Build::Full,
        Build::Full,
        Build::OneAsset,
        Build::OneAsset,
        Build::Profile("lite"),
        Build::Profile("addons"),
    ];
    let mishap = prop_oneof![4 => Just(Mishap::None), 1 => (0..6_usize).prop_map(Mishap::Kill), 1 => (0..6_usize).prop_map(Mishap::Failure)];
    (prop::collection::vec(edit, 1..3), prop::sample::select(builds.to_vec()), 0..60_usize, mishap)
        .prop_map(|(edits, build, asset, mishap)| Step { edits, build, asset, mishap })
}

fn content(file: &str, value: usize) -> Vec<u8> {
    match file.rsplit('.').next().unwrap() {
        "png" => png(if value.is_multiple_of(2) { 128 } else { 8 }, 4, |x, _| [value as u8, x as u8, 0, 255]),
        "dag" => {
            let script = format!("gloss={}", value % 3);
            let material = Material { name: "paint", shader_class: "plain", textures: &[], script: &script };
            let corners = [[0.0; 3], [1.0 + (value % 2) as f32, 0.0, 0.0], [0.0, 1.0, 0.0]];
            scene_with_materials(&[], &[material], [node("face").materials(&[0]).mesh(&corners, &[[0, 1, 2]])])
        }
        _ => format!("class_name:t=\"shader{}\"", value % 4).into_bytes(),
    }
}

/// The names of the assets are `a000`, `a001` and so on.
fn asset_name(source: &str) -> &str {
    &source.rsplit('/').next().unwrap()[..4]
}

fn output(scratch: &Scratch) -> Files {
    let of = |folder: &str| {
        scratch.files(folder).into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)).collect::<Files>()
    };
    OUTPUTS.into_iter().flat_map(of).collect()
}

fn below(files: &Files, folder: &str) -> Files {
    files
        .iter()
        .filter(|(name, _)| name.starts_with(folder) && !name.ends_with(".partial"))
        .map(|(name, bytes)| (name.clone(), bytes.clone()))
        .collect()
}

/// How many packs of the main build hold an asset.
fn copies(files: &Files, asset: &str) -> usize {
    let holds = |(name, bytes): (&String, &Vec<u8>)| {
        let has_entry = |end: u8| bytes.windows(5).any(|window| window[..4] == *asset.as_bytes() && window[4] == end);
        let is_in_pack = (name.ends_with(".grp") && has_entry(0)) || (name.ends_with(".dxp.bin") && has_entry(b'*'));
        name.starts_with("game/") && (is_in_pack || name.ends_with(&format!("/{asset}.ddsx")))
    };
    files.iter().filter(|&file| holds(file)).count()
}

struct History {
    scratch: Scratch,
    next_asset: usize,
    foreign: BTreeSet<&'static str>,
    /// The release and the patch's first index, while a patch is open.
    patch: Option<Files>,
    /// Whether a kill may have left a burst half made.
    was_killed: bool,
    exports_textures: bool,
}

impl History {
    fn new() -> Self {
        let rules = rule("png", "tex", "include \"common.blk\"")
            + &rule("lod00.dag", "rendInst", "lod{ range:r=50; } lod{ range:r=500; fname:t=\"$1.lod00.dag\"; }");
        let scratch = Scratch::project(&rules);
        let shader = "shader{ name:t=\"plain\"; var{ name:t=\"gloss\"; default:r=0.5; } variant{ channel:t=\"float3 pos = pos\"; } }";
        scratch.write("shaders/game.shaders.blk", shader).write("assets/.tex-hq-split.blk", "splitAtSize:i=64");
        let mut history = Self {
            scratch,
            next_asset: 0,
            foreign: BTreeSet::new(),
            patch: None,
            was_killed: false,
            exports_textures: true,
        };
        history.edit(Edit::Settings, 0, 0);
        history.edit(Edit::Properties, 0, 0);
        history.edit(Edit::Route, 0, 1);
        for number in 0..6 {
            history.edit(Edit::Add, number / 2 + 1, number);
        }
        history.scratch.ok(&["export"]);
        history
    }

    fn sources(&self) -> Vec<String> {
        let names = self.scratch.files("assets").into_keys().map(|name| format!("assets/{name}"));
        names.filter(|name| [".png", ".dag", ".mat.blk"].iter().any(|ending| name.ends_with(ending))).collect()
    }

    fn edit(&mut self, edit: Edit, place: usize, value: usize) {
        let scratch = &self.scratch;
        let sources = self.sources();
        let source = &sources.get(place % sources.len().max(1)).cloned().unwrap_or_default();
        match edit {
            Edit::Add => {
                let ending = ["png", "mat.blk", "lod00.dag"][value % 3];
                let file = format!("{}/a{:03}.{ending}", FOLDERS[place % FOLDERS.len()], self.next_asset);
                scratch.write(&file, content(&file, value));
                self.next_asset += 1;
            }
            Edit::Change => _ = scratch.write(source, content(source, value)),
            Edit::Delete if sources.len() > 1 => _ = scratch.remove(source),
            Edit::Move => {
                _ = scratch.rename(
                    source,
                    &format!("{}/{}", FOLDERS[value % FOLDERS.len()], source.rsplit('/').next().unwrap()),
                )
            }
            Edit::Break if source.ends_with(".blk") => _ = scratch.write(source, "textures{ tex0:t=\"missing\"; }"),
            Edit::Break => _ = scratch.write(source, BROKEN),
            Edit::Mend => {
                for source in sources.iter().filter(|source| self.is_broken(source)) {
                    scratch.write(source, content(source, value));
                }
            }
            Edit::Properties => {
                let property = PROPERTIES[value % PROPERTIES.len()];
                scratch.write("assets/common.blk", format!("convert:b=yes; gamma:r=1; {property}"));
                self.exports_textures = !property.starts_with("export");
            }
            Edit::Route => {
                _ = scratch.write(
                    &format!("{}/.folder.blk", FOLDERS[1 + place % 3]),
                    format!("export{{ {} }}", ROUTES[value % ROUTES.len()]),
                )
            }
            Edit::Settings => {
                let (export, build) = SETTINGS[value % SETTINGS.len()];
                let described = "rendInst{ descListOutPath:t=\"riDesc\"; separateModelMatToDescBin:b=yes; } dynModel{ descListOutPath:t=\"dynModelDesc\"; }";
                scratch.write(
                    "application.blk",
                    application(&format!("{export}\n{TARGETS}"), &format!("{build}\n{described}")),
                );
            }
            Edit::ForeignFile if self.patch.is_none() => {
                let file = FOREIGN_FILES[value % FOREIGN_FILES.len()];
                scratch.write(file, FOREIGN);
                self.foreign.insert(file);
            }
            Edit::StartOrEndPatch if self.patch.is_some() => {
                scratch.remove_folder("game/patch");
                self.patch = None;
            }
            Edit::StartOrEndPatch if !self.was_killed && scratch.exists("game/res/grp_hdr.vromfs.bin") => {
                start_patch(scratch, "game/res", PATCH);
                let files = output(scratch);
                self.patch = Some([below(&files, "game/res/"), below(&files, PATCH)].into_iter().flatten().collect());
            }
            _ => {}
        }
    }

    fn is_broken(&self, source: &str) -> bool {
        let bytes = self.scratch.read(source);
        bytes == BROKEN.as_bytes() || bytes.starts_with(b"textures")
    }

    fn build(&mut self, build: Build, asset: usize, mishap: Mishap) {
        let sources = self.sources();
        let exported: Vec<_> =
            sources.iter().filter(|source| self.exports_textures || !source.ends_with(".png")).collect();
        let mut arguments = vec!["export", "--json", "--jobs", "1"];
        match build {
            Build::Profile(profile) => arguments.extend(["--profile", profile]),
            Build::OneAsset if exported.is_empty() => return,
            Build::OneAsset => arguments.extend(["--asset", asset_name(exported[asset % exported.len()])]),
            Build::Full => {}
        }
        // Now and then the user forgets the flag, and the release must survive that.
        let is_main = !matches!(build, Build::Profile(_));
        let forgets_patch = self.patch.is_some() && is_main && asset % 5 == 1;
        if self.patch.is_some() && is_main && !forgets_patch {
            arguments.push("--patch");
        }

        let before = output(&self.scratch);
        let dry_run = self.scratch.run(&[&arguments[..], &["--dry-run"]].concat());
        assert!(output(&self.scratch) == before, "the dry run wrote something");
        let (run, had_mishap) = self.run(&arguments, mishap, &before);
        let after = output(&self.scratch);

        let announced = changes(&dry_run, "delete");
        for name in below(&before, "").keys().filter(|name| !after.contains_key(*name)) {
            assert!(announced.contains(name), "{name} went, and the dry run had only {announced:?}");
        }
        for name in &self.foreign {
            assert!(after.get(*name).is_some_and(|bytes| bytes == FOREIGN), "{name} was not blkbuild's");
        }
        if let Some(started) = &self.patch {
            assert!(below(&after, "game/res/") == below(started, "game/res/"), "the release changed");
        }
        let Some(run) = run else { return };
        if !self.was_killed && self.patch.is_none() {
            for asset in exported.iter().map(|source| asset_name(source)) {
                // A release that had a patch may still hold an asset that has since gone to another package.
                let copies_before = copies(&before, asset);
                let copies_now = copies(&after, asset);
                assert!(
                    (copies_before.min(1)..=copies_before.max(1)).contains(&copies_now),
                    "{asset} is in {copies_now} packs"
                );
            }
        }
        if !had_mishap && !forgets_patch && !sources.iter().any(|source| self.is_broken(source)) {
            if self.patch.is_some() && run.stderr.contains(PART_TAKEN_AWAY) {
                // A texture that became too small to split. That must not depend on the history.
                let refusal = self.clean_copy().run(&arguments).expect_code(1);
                assert!(refusal.stderr.contains(PART_TAKEN_AWAY), "{}", refusal.stderr);
                return;
            }
            assert_eq!(run.code, 0, "{}", run.stderr);
            if build != Build::OneAsset {
                self.compare_with_clean_build(&arguments, build, &after);
                self.was_killed &= !is_main || self.patch.is_some();
            }
        }
        if !self.was_killed && is_main {
            self.assert_indexes_agree_with_packs(&after);
        }
    }

    /// Gives no run after a kill, and says whether the mishap came about.
    fn run(&mut self, arguments: &[&str], mishap: Mishap, before: &Files) -> (Option<Run>, bool) {
        let (Mishap::Kill(step) | Mishap::Failure(step)) = mishap else {
            return (Some(self.scratch.run(arguments)), false);
        };
        match (self.scratch.stopped_after(step, arguments), mishap) {
            (Err(finished), _) => (Some(finished), false),
            (Ok(stopped), Mishap::Kill(_)) => {
                stopped.kill();
                self.was_killed = true;
                (None, true)
            }
            (Ok(stopped), _) => {
                let run = stopped.fail().expect_code(1);
                assert!(below(&output(&self.scratch), "") == below(before, ""), "a failed burst changed something");
                (Some(run), true)
            }
        }
    }

    /// The sources, the foreign files and the start of an open patch, with no state.
    fn clean_copy(&self) -> Scratch {
        let clean = self.scratch.sources_only();
        for folder in OUTPUTS.into_iter().filter(|folder| clean.exists(folder)) {
            clean.remove_folder(folder);
        }
        for (name, bytes) in self.patch.iter().flatten() {
            clean.write(name, bytes);
        }
        for name in &self.foreign {
            clean.write(name, FOREIGN);
        }
        clean
    }

    fn compare_with_clean_build(&self, arguments: &[&str], build: Build, found: &Files) {
        let clean = self.clean_copy();
        clean.ok(arguments);
        let folder = if let Build::Profile(profile) = build { profile } else { "game" };
        let expected = below(&output(&clean), folder);
        let is_left_over = |name: &&String| name.starts_with(folder) && name.ends_with(".partial");
        assert!(self.patch.is_some() || !found.keys().any(|name| is_left_over(&name)));
        let found = below(found, folder);
        assert_eq!(Vec::from_iter(found.keys()), Vec::from_iter(expected.keys()));
        for (name, bytes) in &expected {
            // The index that starts a patch and one that a build has emptied again both list nothing.
            let is_empty_patch =
                name.starts_with(PATCH) && self.patch.iter().any(|started| started.get(name) == Some(bytes));
            assert!(found[name] == *bytes || is_empty_patch, "{name} differs from a clean build's");
        }
    }

    fn assert_indexes_agree_with_packs(&self, files: &Files) {
        let indexes = ["game/res", "game/content/dlc/res", PATCH].map(|folder| format!("{folder}/grp_hdr.vromfs.bin"));
        if !indexes.iter().any(|index| files.contains_key(index)) {
            return;
        }
        let verified = Scratch::new();
        for (name, bytes) in below(files, "game/").iter().filter(|(name, _)| !self.foreign.contains(name.as_str())) {
            verified.write(name, bytes);
        }
        verified.ok(&["pack", "verify", "game"]);
    }
}

fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(seeded(cases()))]

    #[test]
    fn whatever_happens_nothing_is_lost_and_a_full_build_equals_a_clean_one(steps in prop::collection::vec(step(), 5)) {
        let mut history = History::new();
        for Step { edits, build, asset, mishap } in steps {
            for (edit, place, value) in edits {
                history.edit(edit, place, value);
            }
            history.build(build, asset, mishap);
        }
        history.edit(Edit::Mend, 0, 0);
        history.build(Build::Full, 0, Mishap::None);
    }
}
