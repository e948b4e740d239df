//! A scratch project: write files, run the program, read what it made.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// A project with the usual classes, `assets/` as its base and `game/res` as its PC destination.
/// `export` and `build` are added to those blocks, ahead of the defaults, so that they win.
pub fn application(export: &str, build: &str) -> String {
    let classes =
        "tex skeleton collision a2d mat physObj animChar animTree fastPhys land impostorData rendInst dynModel fx";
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

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// Every file below a folder, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_below(&self.path(folder))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_blkbuild"));
        command.args(arguments).current_dir(self.0.path()).env("NO_COLOR", "1");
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
        let output = command.output().unwrap();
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

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}
