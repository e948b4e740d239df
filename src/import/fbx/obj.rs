//! Rewrites an OBJ file in the one form that `ufbx` reads rightly, and finds what that library does not tell: the line
//! of a fault, and which smoothing group is which.

use std::fmt::Write;
use std::path::Path;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::statements::{self, Statement, without_comment};
use crate::diagnostic::{Diagnostic, Location, Result, ensure};

/// A character of private use, which stands for `#` in the name of a node.
pub const HASH_STAND_IN: &str = "\u{E023}";

pub struct Rewritten<'a> {
    /// It calls a material by its index in `material_names`.
    pub text: String,
    /// What follows each `mtllib`.
    pub libraries: Vec<&'a str>,
    /// What follows each `usemtl`.
    pub material_names: Vec<&'a str>,
}

pub fn rewrite(file: &str) -> Rewritten<'_> {
    let mut text = String::with_capacity(file.len());
    let mut libraries = Vec::new();
    let mut material_names: IndexSet<&str, FxBuildHasher> = IndexSet::default();
    for statement in statements::of(file) {
        let Statement { key, rest, .. } = statement;
        if key.starts_with('#') {
            // ZBrush keeps vertex colours in comments. One that ends in a Windows path must not swallow the next line.
            text += format!("{key} {rest}").trim_end_matches(['\\', ' ']);
        } else if statement.is("mtllib") {
            libraries.extend(Some(rest).filter(|rest| !without_comment(rest).is_empty()));
        } else if statement.is("usemtl") {
            let _ = write!(text, "usemtl {}", material_names.insert_full(rest).0);
        } else if statement.is("o") || statement.is("g") {
            let _ = write!(text, "{} {}", key.to_ascii_lowercase(), without_comment(rest).replace('#', HASH_STAND_IN));
        } else if statement.is("vt") && statement.words().count() == 1 && !statement.is_continued() {
            let _ = write!(text, "vt {} 0", statements::first_word(rest).0.replace(',', "."));
        } else {
            text.extend(key.chars().map(|letter| letter.to_ascii_lowercase()));
            text.push(' ');
            text += &rest.replace(',', ".");
        }
        text.push('\n');
    }
    Rewritten { text, libraries, material_names: Vec::from_iter(material_names) }
}

/// The error for the first line that is wrong. Looking for it takes as long as reading the file.
pub fn first_fault(file: &str, path: &Path) -> Option<Diagnostic> {
    let vertex_count = statements::of(file).filter(|statement| statement.is("v")).count();
    statements::of(file).filter(|statement| !statement.is_continued()).find_map(|statement| {
        let error = check(&statement, vertex_count).err()?;
        Some(error.at(Location { line: statement.line, ..Location::of_file(path) }))
    })
}

fn check(statement: &Statement<'_>, vertex_count: usize) -> Result<()> {
    let least_counts = [("v", 3), ("vn", 3), ("vt", 1)];
    if let Some((key, least)) = least_counts.into_iter().find(|(key, _)| statement.is(key)) {
        let count = statement.numbers()?.len();
        ensure!(count >= least, "`{key}` needs {}, and has {count}", crate::text::counted(least, "number"));
    } else if statement.is("f") {
        for corner in statement.words() {
            let written = corner.split('/').next().unwrap_or_default();
            let number = written.parse().map_or(0, isize::unsigned_abs);
            let shown = crate::text::shortened(written);
            ensure!((1..=vertex_count).contains(&number), "a face uses a vertex that does not exist: `{shown}`");
        }
    }
    Ok(())
}

/// By a mesh's number, the group of each of its faces. A face in group 0 is flat.
pub struct SmoothingGroups(FxHashMap<u32, Vec<u32>>);

impl SmoothingGroups {
    /// The library keeps the polygons in the order of the file, but notes only whether each is in some group.
    pub fn read(file: &str, source: &ufbx::Scene) -> Self {
        let mut numbers = FxHashMap::from_iter([("off", 0), ("0", 0), ("", 0)]);
        let mut current = 0;
        let mut of_polygons = Vec::new();
        for statement in statements::of(file) {
            if statement.is("s") {
                let next = numbers.len() as u32;
                current = *numbers.entry(statement.words().next().unwrap_or_default()).or_insert(next);
            } else if statement.is("f") && (statement.is_continued() || statement.words().nth(2).is_some()) {
                of_polygons.push(current);
            }
        }
        let mut of_polygons = of_polygons.into_iter();
        let mut groups = FxHashMap::default();
        for mesh in &source.meshes {
            let group_of = |face: &ufbx::Face| if face.num_indices >= 3 { of_polygons.next().unwrap_or(0) } else { 0 };
            groups.insert(mesh.element.typed_id, mesh.faces.iter().map(group_of).collect());
        }
        Self(groups)
    }

    pub fn of(&self, mesh: &ufbx::Mesh) -> &[u32] {
        &self.0[&mesh.element.typed_id]
    }
}
