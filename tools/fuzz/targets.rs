//! What is fuzzed: each parser, with the code that trusts what it returns.

use std::hint::black_box;
use std::path::Path;

use super::{languages, project, worker};
use crate::blk::{self, Block, Roots, binary, write};
use crate::diagnostic::Result;
use crate::formats::model::voxel_cache::{self, VoxelCache};
use crate::formats::packing;
use crate::formats::{a2d, dag, dds, ddsx, decentraland, dxp, effect_classes, ies, json, shaders};
use crate::inspect::{self, Pack};
use crate::pattern::{self, Pattern, PatternSet, Room, Sieve};
use crate::{import, pixels, text};

pub struct Case<'a> {
    pub bytes: &'a [u8],
    /// The seed file from which the bytes descend.
    pub origin: &'a Path,
    /// A folder that lasts as long as the campaign.
    pub scratch: &'a Path,
}

type Derive = fn(&Path, Vec<u8>) -> Vec<Vec<u8>>;
type Run = fn(&Case<'_>) -> Result<()>;

pub struct Target {
    pub name: &'static str,
    /// How the names of its seed files end.
    pub endings: &'static [&'static str],
    /// The seeds in one such file.
    pub derive: Derive,
    /// The tokens of a text format, between spaces.
    pub words: &'static str,
    /// The executions under `cargo test`.
    pub quick_runs: u64,
    pub run: Run,
}

const fn target(name: &'static str, endings: &'static [&'static str], quick_runs: u64, run: Run) -> Target {
    Target { name, endings, derive: |_, bytes| vec![bytes], words: "", quick_runs, run }
}

impl Target {
    const fn deriving(self, derive: Derive) -> Self {
        Self { derive, ..self }
    }

    const fn with_words(self, words: &'static str) -> Self {
        Self { words, ..self }
    }
}

const BLK_WORDS: &str = "{ } a{ ; = : , \n \r \t \" ' \"\"\" ~ // /* */ [ ] []= :t= :i= :r= :b= :c= :m= :p3= :i64= \
    include\t \"@override:a\" \"@delete:a\" \"@clone-last:a\" \"@override:a[1]\" @ $1 yes no - я \u{FEFF} \0";
const PATTERN_WORDS: &str = r"( ) (?: (a*) [ ] [^ - | * + ? *? {2} {0,9} {999,} . .* ^ $ \ \1 \2 \b \B \w \d \x \c я";
const JSON_WORDS: &str = r#"{ } [ ] , : " \ \u \ud800 "a": {"a": null true - e . // /* я"#;
const SCRIPT_WORDS: &str = r#"( ) [ ] { } , ; = " \ // /* */ - 0x e . true Point3( {name="a",type="Drift"} type="dyn_array",elemType= type="list",list=[ defVal= declare_struct("a",1,[ end_module() я"#;
const IES_WORDS: &str = "TILT=NONE\n \n \r \t , - . e 0 1 90 180 360 3601 1e38 1e-44 я";
const GLTF_WORDS: &str = r#", - 0 1 2 3 9 65536 1e39 0.5 true null [0] {} 5120 5121 5122 5123 5125 5126 "SCALAR" "VEC4" "STEP" "CUBICSPLINE" "mode":5, "mode":6, "byteStride":4, "byteOffset":1, "normalized":true, "children":[0], "skin":0, "scale":[0,-1,1], AAAA ////"#;
const VOXEL_CACHE: &str = "_voxcache.bin";

pub const TARGETS: &[Target] = &[
    target("blk-text", &[".blk"], 1000, blk_text).with_words(BLK_WORDS),
    target("blk-binary", &[".blk"], 1000, blk_binary).deriving(binary_forms),
    target("pattern", &[".blk"], 400, pattern).deriving(patterns_in).with_words(PATTERN_WORDS),
    target("json", &[".json", ".composite"], 500, json).with_words(JSON_WORDS),
    target("dag", &[".dag"], 1000, |case| dag::Scene::read(case.bytes, dag::Detail::Everything).map(drop)),
    target("a2d", &[".a2d"], 1000, |case| a2d::Animation::read(case.bytes).map(drop)),
    target("gltf", &[".gltf"], 400, import_gltf).with_words(GLTF_WORDS),
    target("glb", &[".glb"], 100, import_gltf),
    target("ddsx", &[".dxp.bin"], 1000, ddsx).deriving(records_in),
    target("dxp", &[".dxp.bin"], 200, pack),
    target("grp", &[".grp"], 500, pack),
    target("vromfs", &[".vromfs.bin"], 500, pack),
    target("shader-dump", &[".shdump.bin"], 1000, shader_dump),
    target("psd", &[".psd"], 500, |case| pixels::decode::decode("psd", case.bytes).map(drop)),
    target("tga", &[".tga"], 500, |case| pixels::decode::decode("tga", case.bytes).map(drop)),
    target("tiff", &[".tif", ".tiff"], 500, |case| pixels::decode::decode("tif", case.bytes).map(drop)),
    target("dds", &[".dds"], 500, |case| decode_levels(&dds::read(case.bytes)?)),
    target("effect-script", &[".gen.nut"], 500, effect_script).with_words(SCRIPT_WORDS),
    target("ies", &[".ies"], 500, photometry).with_words(IES_WORDS),
    target("voxel-cache", &[VOXEL_CACHE], 1000, voxel_cache).deriving(with_unpacked_voxels),
    target("crdt", &[".crdt"], 1000, |case| crdt(case.bytes)),
    target("composite", &[".composite"], 200, composite).with_words(JSON_WORDS),
    target("condition", &["conditions.txt"], 100, languages::condition)
        .deriving(languages::lines)
        .with_words(languages::CONDITION_WORDS),
    target("program", &["programs.txt"], 500, languages::program)
        .deriving(languages::lines)
        .with_words(languages::PROGRAM_WORDS),
    target("export-dag", &[".dag"], 60, project::export_resources).deriving(project::if_in_a_project),
    target("export-a2d", &[".a2d"], 40, project::export_resources).deriving(project::if_in_a_project),
    target("export-voxels", &[VOXEL_CACHE], 40, export_voxels).deriving(unpacked_voxels_in_a_project),
    target("export-rules", &[".blk"], 40, project::export_everything)
        .deriving(project::if_in_a_project)
        .with_words(BLK_WORDS),
];

/// These show that the harness notices each kind of fault.
pub const FAULTY: &[Target] = &[
    target("panics", &[".dag"], 1, |_| panic!("on purpose")),
    target("hangs", &[".dag"], 1, |_| std::iter::repeat(()).try_for_each(|()| black_box(Ok(())))),
    target("hoards", &[".dag"], 1, |_| black_box(Ok(vec![0_u8; worker::HUGE])).map(drop)),
    target("exits", &[".dag"], 1, |_| std::process::exit(3)),
];

fn load(bytes: &[u8]) -> Result<blk::Document> {
    let folder = Path::new("no-such-folder");
    blk::load_bytes(bytes, &folder.join("input.blk"), &Roots::new(folder), &mut Vec::new())
}

fn blk_text(case: &Case<'_>) -> Result<()> {
    let mut script = blk::parse_script(&text::from_bytes(case.bytes));
    let document = load(case.bytes)?;
    blk::merge(&mut script, &document.root, blk::Precedence::Source);
    write_and_read(&document)
}

fn blk_binary(case: &Case<'_>) -> Result<()> {
    write_and_read(&binary::read(case.bytes)?)
}

fn write_and_read(document: &blk::Document) -> Result<()> {
    black_box(write::text(&document.root, write::Reals::Exact));
    let written = binary::write(document, binary::Form::SharedRuns)?;
    binary::read(&written).expect("what was written can be read");
    Ok(())
}

/// A binary file as it is, and any other in each binary form.
fn binary_forms(_: &Path, bytes: Vec<u8>) -> Vec<Vec<u8>> {
    match load(&bytes) {
        Ok(document) if binary::read(&bytes).is_err() => {
            let forms = [binary::Form::Fat, binary::Form::SharedRuns, binary::Form::Zstd].into_iter();
            forms.filter_map(|form| binary::write(&document, form).ok()).collect()
        }
        Ok(_) => vec![bytes],
        Err(_) => Vec::new(),
    }
}

/// As a rendInst with a hull or as a dynModel with a mesh, by the length of the input.
fn import_gltf(case: &Case<'_>) -> Result<()> {
    let (class, collision) = if case.bytes.len().is_multiple_of(2) {
        (import::Class::RendInst, import::Collision::Convex)
    } else {
        (import::Class::DynModel, import::Collision::Mesh)
    };
    let options = import::Options { class: Some(class), shader: None, lod_count: 3, collision: Some(collision) };
    import::convert_only(case.origin, case.bytes, &options)
}

fn voxel_cache(case: &Case<'_>) -> Result<()> {
    VoxelCache::read(case.bytes).or_else(|_| VoxelCache::from_unpacked(case.bytes)).map(drop)
}

/// Few changes to a zstd frame leave it whole, so its content is a seed too.
fn with_unpacked_voxels(_: &Path, bytes: Vec<u8>) -> Vec<Vec<u8>> {
    VoxelCache::unpack(&bytes).into_iter().chain([bytes]).collect()
}

fn unpacked_voxels_in_a_project(seed: &Path, bytes: Vec<u8>) -> Vec<Vec<u8>> {
    VoxelCache::unpack(&bytes).map(|unpacked| project::if_in_a_project(seed, unpacked)).unwrap_or_default()
}

fn export_voxels(case: &Case<'_>) -> Result<()> {
    let mut file = [voxel_cache::VERSION, case.bytes.len() as u32].map(u32::to_le_bytes).concat();
    file.extend(packing::pack_zstd(case.bytes, packing::Search::Level(1), None)?);
    project::export_resources(&Case { bytes: &file, ..*case })
}

/// The values of these keys, anywhere in the tree.
fn strings_in(block: &Block, keys: &[&str]) -> Vec<String> {
    let own = keys.iter().flat_map(|key| block.strings(key)).map(str::to_owned);
    own.chain(block.blocks.iter().flat_map(|child| strings_in(child, keys))).collect()
}

/// Each is a pattern, a line break and a name to search.
fn patterns_in(_: &Path, bytes: Vec<u8>) -> Vec<Vec<u8>> {
    let patterns = load(&bytes).map(|document| strings_in(&document.root, &["find", "exclude"])).unwrap_or_default();
    let with_name = |pattern: &String| {
        let letters = pattern.replace(|letter| r"^$()*+?[]\|".contains(letter), "");
        format!("{pattern}\nwall_{letters}").into_bytes()
    };
    patterns.iter().map(with_name).collect()
}

fn pattern(case: &Case<'_>) -> Result<()> {
    const LONGEST_NAME: usize = 255;
    let mut parts = case.bytes.splitn(2, |&byte| byte == b'\n');
    let (written, name) = (text::from_bytes(parts.next().unwrap_or_default()), parts.next().unwrap_or_default());
    let name = &name[..name.len().min(LONGEST_NAME)];
    let folding = if case.bytes.len().is_multiple_of(2) { pattern::Case::Ignore } else { pattern::Case::Exact };
    let pattern = Pattern::new(&written, folding, None)?;
    let regex_finds = PatternSet::new([&pattern].into_iter()).candidates(name).is_found(0, &pattern)?;
    let found = pattern.search(name)?;
    assert_eq!(regex_finds, found.is_some(), "`regex` and our matcher disagree");
    if let Some(captures) = found {
        let is_passed = Sieve::new([&pattern].into_iter()).is_none_or(|sieve| sieve.pass(name) == [0]);
        assert!(is_passed, "the sieve holds back a pattern that matches");
        black_box(captures.expand("$1$2$99$&$`$'$", &mut Room::default())?);
    }
    Ok(())
}

fn json(case: &Case<'_>) -> Result<()> {
    json::parse(case.bytes, Path::new("input.json"), &mut Vec::new()).map(|json| drop(json.to_plain()))
}

fn effect_script(case: &Case<'_>) -> Result<()> {
    let mut declarations = effect_classes::Declarations::default();
    declarations.add_script(case.bytes, Path::new("input.gen.nut"))?;
    declarations.finish().map(drop)
}

fn photometry(case: &Case<'_>) -> Result<()> {
    let lamp = ies::read(case.bytes, Path::new("input.ies"))?;
    let projection = pixels::photometry::Projection {
        width: 3,
        height: 2,
        blur_radius: 1.0,
        vertical_range: [0.0, 170.0],
        horizontal_range: [0.0, 360.0],
        fade_width: None,
        zoom: 1.0,
        is_rotated: false,
    };
    black_box((projection.greatest_zoom(&lamp), projection.draw(&lamp)));
    Ok(())
}

/// The values are decoded as they are printed.
fn crdt(bytes: &[u8]) -> Result<()> {
    decentraland::Dump::of(bytes).map(|dump| drop(serde_json::to_writer(std::io::sink(), &dump)))
}

fn composite(case: &Case<'_>) -> Result<()> {
    let (path, mut findings) = (case.scratch.join("main.composite"), Vec::new());
    project::overwrite(&path, case.bytes).unwrap();
    let compiled = crate::classes::compile_scene(&[path], &Roots::new(case.scratch), &mut findings)?;
    findings.into_iter().find(|finding| finding.is_error()).map_or_else(|| crdt(&compiled), Err)
}

/// Each record of a pack as a header and its data, both as stored and unpacked.
fn records_in(_: &Path, pack: Vec<u8>) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    for (entry, offset) in dxp::read_index(&pack, pack.len() as u64).map(|index| index.entries).unwrap_or_default() {
        let (stored, mut payload) = (&pack[offset as usize..][..entry.size as usize], Vec::new());
        records.push([&entry.header, stored].concat());
        if let Ok(header) = ddsx::Header::parse(&entry.header)
            && header.unpack(stored, &mut payload).is_ok()
        {
            let plain = ddsx::Header { packing: ddsx::Packing::Raw, packed_size: 0, ..header };
            records.push([&plain.to_bytes(), &payload[..]].concat());
        }
    }
    records
}

fn ddsx(case: &Case<'_>) -> Result<()> {
    let mut reader = crate::bytes::Reader::new(case.bytes);
    let (head, stored) = (reader.array()?, reader.rest());
    let header = ddsx::Header::parse(&head)?;
    if header.has(ddsx::flag::DIFFERENCE) {
        return ddsx::difference::check(header.shape()?, stored);
    }
    black_box(header.check_sizes(stored.len() as u64).is_ok());
    decode_levels(&dds::read(&inspect::texture_as_dds(&head, stored)?)?)
}

fn decode_levels(texture: &ddsx::Texture) -> Result<()> {
    let mut levels = texture.levels.iter().enumerate();
    levels.try_for_each(|(level, bytes)| pixels::stored::decode_level(texture.shape.at_level(level), bytes).map(drop))
}

fn pack(case: &Case<'_>) -> Result<()> {
    let path = case.scratch.join("pack");
    project::overwrite(&path, case.bytes).unwrap();
    black_box(crate::formats::pack_head::read(case.bytes).is_ok());
    let pack = Pack::open(&path)?;
    let names: Vec<_> = pack.entries.iter().map(|entry| entry.name.as_str()).collect();
    black_box(inspect::thumbnails(&pack, &names, 8));
    black_box(inspect::diff::diff(&Pack::open(case.origin)?, &pack).is_ok());
    let tolerance = inspect::equivalence::Tolerance::scaled(1.0);
    black_box(inspect::equivalence::compare(case.origin, &path, tolerance).is_ok());
    black_box(inspect::memory::of_pack(&path).is_ok());
    let findings = inspect::verify::verify(&[path]).into_iter().flat_map(|verdict| verdict.diagnostics);
    findings.into_iter().find(|finding| finding.is_error()).map_or(Ok(()), Err)
}

/// The checksum is put right first, or no change would get past it.
fn shader_dump(case: &Case<'_>) -> Result<()> {
    let mut bytes = case.bytes.to_vec();
    if let Some((head, rest)) = bytes.split_at_mut_checked(64) {
        head[12..44].copy_from_slice(blake3::hash(rest).as_bytes());
    }
    let library = shaders::Library::from_dump(&bytes)?;
    let try_shader = |name| {
        let Some(shader) = library.find(name)? else { return Ok(()) };
        for value in [0.0, 1.0, f32::MAX] {
            black_box(shader.variant(|_| value).ok().flatten().map(|found| shaders::Channel::stride(&found.channels)));
        }
        Ok(())
    };
    library.names().into_iter().map(try_shader).fold(Ok(()), Result::and)
}
