//! What `ufbx` does not take from the text of an OBJ file: all of its `.mtl` files, the whole names of their images,
//! and which smoothing group is which.

use rustc_hash::FxHashMap;

use super::without_byte_order_mark;
use crate::diagnostic::Result;
use crate::import::input::{Input, Kind};
use crate::text;

/// Each statement's first word, and the rest of its line.
fn statements(file: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    file.split(|&byte| byte == b'\n').map(|line| {
        let line = line.trim_ascii();
        let (word, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        (word, rest.trim_ascii())
    })
}

/// The files that `mtllib` names, one after another.
pub fn read_material_libraries(file: &[u8], input: &Input<'_>) -> Result<Vec<u8>> {
    let mut paths = Vec::new();
    for (_, rest) in statements(file).filter(|(word, _)| *word == b"mtllib") {
        let written = text::from_bytes(rest);
        let whole = written.split(" #").next().unwrap_or_default().trim().trim_matches('"');
        // The format takes several names on a line, but exporters write one name that may have spaces.
        let is_list = whole.split_whitespace().all(|name| text::strip_suffix_folded(name, ".mtl").is_some());
        let names = if is_list { whole.split_whitespace().collect() } else { vec![whole] };
        for name in names {
            match input.find_or_beside(name)? {
                Some(path) if paths.contains(&path) => {}
                Some(path) => paths.push(path),
                None => input.warnings.add("a file of materials is missing, so they are white", format!("`{name}`")),
            }
        }
    }
    let mut joined = Vec::new();
    for path in paths {
        joined.extend_from_slice(without_byte_order_mark(&input.read(&path, Kind::MaterialLibrary)?));
        joined.push(b'\n');
    }
    Ok(joined)
}

/// The file that a statement such as `map_Bump -bm 1 old wood.png` names, given what follows its first word.
/// The library takes all but the last word for part of the options.
pub fn image_name(arguments: &str) -> &str {
    fn first_word(text: &str) -> (&str, &str) {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        (word, rest.trim_start())
    }
    let mut rest = arguments.trim();
    while rest.starts_with('-') {
        // Each option has one value, and some have further numbers.
        let (option, values) = first_word(rest);
        let (_, mut after) = first_word(values);
        let most_further = match option {
            "-o" | "-s" | "-t" => 2,
            "-mm" => 1,
            _ => 0,
        };
        for _ in 0..most_further {
            let (word, remainder) = first_word(after);
            if word.parse::<f64>().is_ok() {
                after = remainder;
            }
        }
        if after.is_empty() {
            break;
        }
        rest = after;
    }
    rest
}

/// By a mesh's number, the group of each of its faces. A face in group 0 is flat.
pub struct SmoothingGroups(FxHashMap<u32, Vec<u32>>);

impl SmoothingGroups {
    /// The library keeps the polygons in the order of the file, but notes only whether each is in some group.
    pub fn read(file: &[u8], source: &ufbx::Scene) -> Self {
        let mut numbers = FxHashMap::from_iter([(&b"off"[..], 0), (&b"0"[..], 0), (&b""[..], 0)]);
        let mut current = 0;
        let mut of_polygons = Vec::new();
        for (word, rest) in statements(file) {
            let mut words = rest.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            if word == b"s" {
                let next = numbers.len() as u32;
                current = *numbers.entry(words.next().unwrap_or_default()).or_insert(next);
            } else if word == b"f" && (rest.ends_with(b"\\") || words.take_while(|word| word[0] != b'#').count() >= 3) {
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
