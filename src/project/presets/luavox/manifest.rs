//! What `mod.json` says about a mod's place in the load order.

use std::path::{Path, PathBuf};

use crate::code::Code;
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
    pub fn read(path: &Path, finder: &files::Finder, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let bytes = finder.read(path, MAX_SIZE)?;
        let root = json::parse(&bytes, path, warnings)?;
        if bytes.starts_with(json::UTF8_MARK) {
            let warning = Diagnostic::warning("the engine refuses a mod.json that starts with a byte order mark")
                .with_code(Code::ModManifest);
            warnings.push(warning.in_file(path).with_help("save it as UTF-8 without BOM"));
        }
        warnings.extend(refused_spellings(&root));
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

/// Values whose meaning is clear, and which the engine refuses. They are warnings, since `mod.json` is not exported.
fn refused_spellings(root: &Json) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut refuse = |json: &Json, what: &str, help: &str| {
        warnings.push(
            Diagnostic::warning(format!("the engine refuses {what}"))
                .with_code(Code::ModManifest)
                .at(json.at)
                .with_help(help),
        );
    };
    if let Some(priority) = root.get("load_priority").filter(|priority| is_written_whole(priority)) {
        refuse(priority, "a `load_priority` without a decimal point", "add `.0`");
    }
    if let Some(switch) = root.get("hasLiveReload").filter(|switch| switch.bool().is_err()) {
        refuse(switch, "this `hasLiveReload`", "write true or false");
    }
    let dependencies = items(root.get("depends")).iter().chain(items(root.get("optional_depends")));
    let bounds = dependencies.flat_map(|entry| [entry.get("version_min"), entry.get("version_max")]);
    for number in bounds.chain([root.get("version")]).flat_map(items) {
        if number.integer::<i64>().is_ok() && !is_written_whole(number) {
            refuse(number, "a decimal point in a version", "write a whole number");
        }
    }
    warnings
}

fn items(array: Option<&Json>) -> &[Json] {
    array.and_then(|array| array.array().ok()).unwrap_or_default()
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
