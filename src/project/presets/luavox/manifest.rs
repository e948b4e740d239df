//! What `mod.json` says about a mod's place in the load order.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;
use crate::formats::json::{self, Json, Value};

/// The engine's own limit.
const MAX_SIZE: u64 = 1 << 20;
const DEFAULT_PRIORITY: f64 = 0.5;
/// In an upper bound, -1 allows any number.
const ANY: u32 = u32::MAX;

pub type Version = [u32; 4];

pub struct Manifest {
    pub id: String,
    pub at: Location,
    pub folder: PathBuf,
    pub version: Version,
    pub priority: f64,
    pub dependencies: Vec<Dependency>,
}

pub struct Dependency {
    pub id: String,
    pub at: Location,
    pub is_optional: bool,
    least: Version,
    most: Version,
}

impl Manifest {
    pub fn read(path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let root = json::parse(&files::read_limited(path, MAX_SIZE)?, path, warnings)?;
        for text in ["title", "description", "author"].iter().filter_map(|key| root.get(key)) {
            text.str()?;
        }
        let mut dependencies = Vec::new();
        for (key, is_optional) in [("depends", false), ("optional_depends", true)] {
            for entry in root.get(key).map_or(Ok(&[][..]), Json::array)? {
                dependencies.push(Dependency::read(entry, is_optional)?);
            }
        }
        let (id, priority) = (root.required("id")?, root.get("load_priority"));
        if let Some(Json { value: Value::Number(whole), at }) = priority.filter(|priority| is_written_whole(priority)) {
            let warning = Diagnostic::warning("the engine refuses a `load_priority` without a decimal point");
            warnings.push(warning.at(*at).with_help(format!("write {whole}.0")));
        }
        Ok(Self {
            id: id.str()?.to_owned(),
            at: id.at,
            folder: path.parent().unwrap_or(path).to_path_buf(),
            version: version(root.required("version")?)?,
            priority: priority.map_or(Ok(DEFAULT_PRIORITY), Json::number)?,
            dependencies,
        })
    }
}

fn is_written_whole(json: &Json) -> bool {
    matches!(&json.value, Value::Number(number) if !number.is_f64())
}

impl Dependency {
    fn read(entry: &Json, is_optional: bool) -> Result<Self> {
        let id = if entry.object().is_ok() { entry.required("id")? } else { entry };
        let bound = |key, default| entry.get(key).map_or(Ok([default; 4]), version);
        let (least, most) = (bound("version_min", 0)?, bound("version_max", ANY)?);
        Ok(Self { id: id.str()?.to_owned(), at: entry.at, is_optional, least, most })
    }

    /// As in the engine, the upper bound applies to each of the four numbers by itself.
    pub fn accepts(&self, version: Version) -> bool {
        self.least <= version && (self.most[0] == ANY || version.iter().zip(self.most).all(|(&own, most)| own <= most))
    }
}

fn version(json: &Json) -> Result<Version> {
    let Ok([first, second, third, fourth]) = json.array() else {
        return Err(json.expected("a version of four whole numbers, such as [1, 0, 0, 0]"));
    };
    let part = |json: &Json| if json.integer() == Ok(-1) { Ok(ANY) } else { json.integer() };
    Ok([part(first)?, part(second)?, part(third)?, part(fourth)?])
}
