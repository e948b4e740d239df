//! Reads `.mtl` files, and rewrites their materials in the one form that `ufbx` reads rightly.
//!
//! That library takes every ` #` for a comment, knows each key in one letter case, and skips what it cannot read.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::statements::{self, Statement, without_comment};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::import::input::{Input, Kind};
use crate::import::warnings::subject;
use crate::text;

/// Each has the counts of numbers that it may take.
const VALUES: [(&str, &[usize]); 4] = [("Kd", &[1, 3, 4]), ("Ke", &[1, 3, 4]), ("Pr", &[1]), ("Pm", &[1])];
/// What follows `map_`. The last two are also written without that.
const MAPS: [&str; 7] = ["Kd", "Ke", "Ns", "Pr", "Pm", "bump", "norm"];
const MAPS_WITHOUT_PREFIX: [&str; 5] = ["bump", "norm", "disp", "decal", "refl"];
/// Each has one value, and may have this many further numbers.
const MAP_OPTIONS: [(&str, usize); 14] = [
    ("-o", 2),
    ("-s", 2),
    ("-t", 2),
    ("-mm", 1),
    ("-bm", 0),
    ("-blendu", 0),
    ("-blendv", 0),
    ("-boost", 0),
    ("-cc", 0),
    ("-clamp", 0),
    ("-colorspace", 0),
    ("-imfchan", 0),
    ("-texres", 0),
    ("-type", 0),
];

/// The materials that an OBJ file uses. In `text`, a material or an image is called by its index in these lists.
#[derive(Default)]
pub struct Library {
    pub text: String,
    pub names: Vec<String>,
    pub images: Vec<NamedImage>,
}

#[derive(Clone)]
pub struct NamedImage {
    pub written: String,
    /// `None` if it is missing.
    pub path: Option<PathBuf>,
}

/// A `newmtl`, and what follows it.
struct Definition<'a> {
    file: &'a Path,
    name: &'a str,
    statements: Vec<Statement<'a>>,
}

/// `mtllib_lines` and `used_names` are what follows each `mtllib`, and each distinct `usemtl`.
pub fn read(mtllib_lines: &[&str], used_names: &[&str], input: &Input<'_>) -> Result<Library> {
    let (paths, are_all_found) = find_files(mtllib_lines, input)?;
    let mut texts = Vec::new();
    for path in &paths {
        texts
            .push(statements::text_of(&input.read(path, Kind::MaterialLibrary)?).map_err(|error| error.in_file(path))?);
    }
    let mut by_loose_name: FxHashMap<String, Vec<Definition<'_>>> = FxHashMap::default();
    for definition in paths.iter().zip(&texts).flat_map(|(path, text)| definitions_in(path, text)) {
        by_loose_name.entry(loose_name(definition.name)).or_default().push(definition);
    }

    let mut library = Library::default();
    for (number, &used) in used_names.iter().enumerate() {
        let warn = |message| input.warnings.add(message, subject("material", used, number));
        library.names.push(without_comment(used).to_owned());
        let alike = by_loose_name.get(&loose_name(used)).map_or(&[][..], Vec::as_slice);
        match definitions_of(used, alike).as_slice() {
            [first, others @ ..] => {
                if others.iter().any(|other| !other.says_the_same_as(first)) {
                    warn("a material has several `newmtl` that differ, and the first is used");
                }
                library.add(first, number, input)?;
            }
            // Exporters write these two for faces that have no material.
            [] if used.is_empty() || used == "(null)" => {}
            [] if mtllib_lines.is_empty() => warn("no `mtllib` names a file of materials, so they are white"),
            [] if are_all_found => warn("a `usemtl` has no `newmtl` of its name, so the material is white"),
            [] => {}
        }
    }
    Ok(library)
}

/// Also tells whether none is missing.
fn find_files(mtllib_lines: &[&str], input: &Input<'_>) -> Result<(Vec<PathBuf>, bool)> {
    let mut paths = Vec::new();
    let mut are_all_found = true;
    for &line in mtllib_lines {
        // The format takes several names on a line, but exporters write one name that may have spaces.
        let words: Vec<_> = without_comment(line).split_whitespace().collect();
        let is_list = words.len() > 1 && words.iter().all(|word| text::strip_suffix_folded(word, ".mtl").is_some());
        for written in if is_list { words } else { vec![line] } {
            match find_file(written, input.folder(), input)? {
                Some(path) if paths.contains(&path) => {}
                Some(path) => paths.push(path),
                None => {
                    are_all_found = false;
                    input.warn_of_missing("a file of materials is missing, so they are white", shown_name(written));
                }
            }
        }
    }
    Ok((paths, are_all_found))
}

/// A ` #` may be part of the name or start a comment, so the longest name that exists is taken.
fn find_file(written: &str, folder: &Path, input: &Input<'_>) -> Result<Option<PathBuf>> {
    let shorter = written.rmatch_indices('#').map(|(at, _)| &written[..at]);
    for name in std::iter::once(written).chain(shorter.filter(|name| name.ends_with(char::is_whitespace))) {
        if let Some(path) = input.find_or_beside(name.trim().trim_matches('"'), folder)? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

fn shown_name(written: &str) -> &str {
    without_comment(written).trim_matches('"')
}

fn definitions_in<'a>(file: &'a Path, text: &'a str) -> Vec<Definition<'a>> {
    let mut definitions = Vec::new();
    for statement in statements::of(text).filter(|statement| !statement.key.starts_with('#')) {
        if statement.is("newmtl") {
            definitions.push(Definition { file, name: statement.rest, statements: Vec::new() });
        } else if let Some(last) = definitions.last_mut() {
            last.statements.push(statement);
        }
    }
    definitions
}

/// What the names of one material have in common, however they are written.
fn loose_name(name: &str) -> String {
    without_comment(name).to_lowercase()
}

/// Of those with the same loose name: the ones of exactly this name, or else those that differ in that one side has a
/// comment, or else in letter case too.
fn definitions_of<'a>(used: &str, alike: &'a [Definition<'a>]) -> Vec<&'a Definition<'a>> {
    let is_same_but_for_comment =
        |left: &str, right: &str| left == without_comment(right) || without_comment(left) == right;
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == used, &|name| is_same_but_for_comment(name, used), &|name| {
            let (name, used) = (name.to_lowercase(), used.to_lowercase());
            name == used || is_same_but_for_comment(&name, &used)
        }];
    for test in tests {
        let found: Vec<_> = alike.iter().filter(|definition| test(definition.name)).collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

impl Definition<'_> {
    fn says_the_same_as(&self, other: &Self) -> bool {
        let own = self.statements.iter().map(|statement| (statement.key, statement.rest));
        own.eq(other.statements.iter().map(|statement| (statement.key, statement.rest)))
    }
}

impl Library {
    fn add(&mut self, definition: &Definition<'_>, number: usize, input: &Input<'_>) -> Result<()> {
        let _ = writeln!(self.text, "newmtl {number}");
        for statement in &definition.statements {
            let without_prefix = MAPS_WITHOUT_PREFIX.into_iter().find(|key| statement.is(key));
            if let Some(map) = text::strip_prefix_folded(statement.key, "map_").or(without_prefix) {
                self.add_map(map, statement, definition.file, input)?;
            } else if let Some((key, counts)) = VALUES.into_iter().find(|(key, _)| statement.is(key)) {
                let at = Location { line: statement.line, ..Location::of_file(definition.file) };
                self.add_value(key, counts, statement).map_err(|error| error.at(at))?;
            }
        }
        Ok(())
    }

    fn add_value(&mut self, key: &str, counts: &[usize], statement: &Statement<'_>) -> Result<()> {
        let numbers = statement.numbers()?;
        if numbers.is_empty() {
            return Ok(());
        }
        if !counts.contains(&numbers.len()) {
            let wanted = if counts.len() == 1 { "one number" } else { "one or three numbers" };
            return Err(Diagnostic::error(format!("`{key}` takes {wanted}, and has {}", numbers.len())));
        }
        let numbers: Vec<_> = numbers.iter().map(f64::to_string).collect();
        let _ = writeln!(self.text, "{key} {}", numbers.join(" "));
        Ok(())
    }

    fn add_map(&mut self, map: &str, statement: &Statement<'_>, file: &Path, input: &Input<'_>) -> Result<()> {
        let (options, written) = split_options(statement.rest);
        let path = find_file(written, file.parent().unwrap_or(file), input)?;
        if path.is_none() && shown_name(written).is_empty() {
            return Ok(());
        }
        if let Some(map) = MAPS.into_iter().find(|known| known.eq_ignore_ascii_case(map)) {
            let options = options.to_ascii_lowercase().replace(',', ".");
            let _ = writeln!(self.text, "map_{map} {options} {}", self.images.len());
            self.images.push(NamedImage { written: shown_name(written).to_owned(), path });
        } else if !map.eq_ignore_ascii_case("Ka") {
            // The ambient map only repeats the diffuse one.
            input.warnings.add("a kind of map is dropped", format!("`{}`", statement.key));
        }
        Ok(())
    }
}

/// Splits `-bm 1 old wood.png` into its options and its file.
fn split_options(arguments: &str) -> (&str, &str) {
    let mut rest = arguments;
    loop {
        let (word, values) = statements::first_word(rest);
        let Some((_, most_further)) = MAP_OPTIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) else {
            return (&arguments[..arguments.len() - rest.len()], rest);
        };
        rest = statements::first_word(values).1;
        for _ in 0..most_further {
            let (word, after) = statements::first_word(rest);
            if statements::number(word).is_some() {
                rest = after;
            }
        }
    }
}
