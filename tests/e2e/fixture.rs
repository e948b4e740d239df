//! A scratch project: write files, run the program, read what it made.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// The program under test. Under an emulator it is a script that starts the program.
pub fn program() -> String {
    std::env::var("BLKBUILD_TEST_PROGRAM").unwrap_or_else(|_| env!("CARGO_BIN_EXE_blkbuild").to_owned())
}

/// An emulator needs more memory than the program that it runs.
pub fn is_emulated() -> bool {
    std::env::var_os("BLKBUILD_TEST_EMULATOR").is_some()
}

/// A project with the usual classes, `assets/` as its base and `game/res` as its PC destination.
/// `export` and `build` are added to those blocks, ahead of the defaults, so that they win.
pub fn application(export: &str, build: &str) -> String {
    let classes = "tex skeleton collision a2d mat physObj animChar animTree fastPhys land impostorData rendInst dynModel fx lshader \
        vehicle vehicleDesc";
    let types: String = classes.split(' ').map(|class| format!("type:t={class}; ")).collect();
    format!(
        r#"shaders:t="shaders/game"
assets{{
  base:t="assets"
  types{{ {types} type:t=prefab; type:t=composit; type:t=proxymat; type:t=tifMask; }}
  export{{
    {export}
    types{{ {types} }}
    destination{{ PC:t="game/res"; iOS:t="ios/res"; and:t="android/res"; additional{{ PC:t="game/content"; suffix:t="res/"; }} }}
    folderDefaults{{ ddsxTexPack:t="*parent"; gameResPack:t="*parent"; }}
    defaultDdsxTexPack:t="main"
    defaultGameResPack:t="main"
    packlist:t="respacks.blk"
  }}
  build{{
    {build}
  }}
}}
"#
    )
}

/// A rule that makes a `class` asset of every file with this extension.
pub fn rule(extension: &str, class: &str, contents: &str) -> String {
    format!(
        "virtual_res_blk{{\n  find:t=\"^(.*)\\.{extension}$\"\n  className:t=\"{class}\"\n  contents{{\n    {contents}\n  }}\n}}\n"
    )
}

/// An RGBA PNG.
pub fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, height, |x, y| texel(x, y).into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A small PNG that differs for each seed.
pub fn picture(seed: u32) -> Vec<u8> {
    png(16, 16, |x, y| [(x * 16 + seed * 37) as u8, (y * 16 + seed / 7) as u8, (seed * 11) as u8, 255])
}

/// A PNG that does not compress.
pub fn noise(side: u32, seed: u32) -> Vec<u8> {
    png(side, side, |x, y| *blake3::hash(format!("{x} {y} {seed}").as_bytes()).as_bytes().first_chunk().unwrap())
}

pub fn md5(bytes: &[u8]) -> String {
    <md5::Md5 as md5::Digest>::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The settings of a property test that runs the same cases every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Default::default()
    }
}

/// The properties of a texture that is quick to build.
pub const CONVERT: &str = "convert:b=yes; fmt:t=\"DXT1\"";

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// An empty folder.
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("scratch").tempdir().unwrap())
    }

    /// A folder with [`application`] and these rules in `assets/.folder.blk`.
    pub fn project(rules: &str) -> Self {
        let scratch = Self::new();
        scratch.write("application.blk", application("", "")).write("assets/.folder.blk", rules);
        scratch
    }

    /// The textures `a` and `b` in the pack `one`, and `c` in `two`.
    pub fn two_packs() -> Self {
        let scratch =
            Self::project(&format!("{}export{{ ddsxTexPack:t=\"*name_src\"; }}", rule("png", "tex", CONVERT)));
        scratch.write("assets/one/a.png", picture(1)).write("assets/one/b.png", picture(2));
        scratch.write("assets/two/c.png", picture(3));
        scratch
    }

    /// A copy of a project in `examples/`, without what was built there.
    pub fn example(name: &str) -> Self {
        let files = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name));
        Self::holding(files, &["build/", ".blkbuild/"])
    }

    /// A copy of a folder in `tests/compat/`, with all that was built there.
    pub fn frozen(name: &str) -> Self {
        Self::holding(files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat").join(name)), &[])
    }

    pub fn copy(&self) -> Self {
        Self::holding(self.files(""), &[])
    }

    /// A fresh checkout of a project that has [`application`].
    pub fn sources_only(&self) -> Self {
        Self::holding(self.files(""), &["game/", "develop/"])
    }

    fn holding(files: BTreeMap<String, Vec<u8>>, left_out: &[&str]) -> Self {
        let scratch = Self::new();
        for (name, bytes) in files.iter().filter(|(name, _)| !left_out.iter().any(|folder| name.starts_with(folder))) {
            scratch.write(name, bytes);
        }
        scratch
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    pub fn remove_folder(&self, name: &str) -> &Self {
        fs::remove_dir_all(self.path(name)).unwrap();
        self
    }

    /// Makes the folders above the new name too.
    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Every file below a folder, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_below(&self.path(folder))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        // Tests that a shell started with `&` ignore Ctrl-C, and so would the program. A handler is not handed down.
        static HANDLER: std::sync::Once = std::sync::Once::new();
        HANDLER.call_once(|| ctrlc::set_handler(|| std::process::exit(130)).unwrap());
        let mut command = Command::new(program());
        command.args(arguments).current_dir(self.0.path()).env("NO_COLOR", "1").env_remove("BLKBUILD_CACHE");
        command
    }

    /// Runs the program in the folder. A panic or a signal fails the test.
    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs the program, which must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Run {
        self.run(arguments).expect_code(0)
    }

    /// Runs the program, which must exit with 1.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> Run {
        self.run(arguments).expect_code(1)
    }
}

pub fn files_below(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        // Once in some thousand times, Wine fails to start a process.
        const INTERNAL_ERROR: i32 = 1359;
        let output = match command.output() {
            Err(error) if cfg!(windows) && error.raw_os_error() == Some(INTERNAL_ERROR) => command.output(),
            output => output,
        };
        Self::from_output(output.unwrap())
    }

    pub fn from_output(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked at"), "{stderr}");
        Self { code: output.status.code().expect("ended by a signal"), stdout, stderr }
    }

    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Each text must be somewhere in the output.
    #[track_caller]
    pub fn says(self, texts: &[&str]) -> Self {
        let output = format!("{}{}", self.stdout, self.stderr);
        for text in texts {
            assert!(output.contains(text), "`{text}` is missing from:\n{output}");
        }
        self
    }

    /// Every asset in the output of `export --json`.
    pub fn assets(&self) -> Vec<Value> {
        let items = |parent: Value, key: &str| parent[key].as_array().unwrap().clone();
        let packs = items(self.json(), "targets").into_iter().flat_map(|target| items(target, "packs"));
        packs.flat_map(|pack| items(pack, "assets")).collect()
    }

    /// The names of those that have this status.
    pub fn with_status(&self, status: &str) -> Vec<String> {
        let assets = self.assets().into_iter().filter(|asset| asset["status"] == status);
        assets.map(|asset| asset["name"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}
