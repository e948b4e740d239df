//! The triangles of one material. A pack tells how channels are stored, and only the shaders know what they mean, so
//! the few that need a tolerance of their own are told by their numbers.

use std::ops::Range;

use half::f16;

use crate::diagnostic::{Result, bail, ensure};
use crate::formats::model::read::{DeclaredChannel, Part};
use crate::formats::shaders::{Element, Usage};
use crate::inspect::equivalence::numbers::same;
use crate::inspect::equivalence::triangles::{self, Columns, Mesh};

/// Parts may share their vertices, so a small model could stand for any number.
const MAX_NUMBERS: usize = 1 << 28;
/// Each leaf of a billboard is in one of these, at random.
const WIND_GROUPS: [f32; 4] = [0.0, 3.0, 6.0, 9.0];
/// Baked occlusion is the mean of random rays.
const OCCLUSION_TOLERANCE: f32 = 0.1;
const DIRECTION_TOLERANCE: f32 = 1e-3;
const FLOAT_TOLERANCE: f32 = 2e-5;

pub type Layout = [DeclaredChannel];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    RendInst,
    Rigid,
    Skin { bone_count: usize },
}

pub fn stride(layout: &Layout) -> usize {
    layout.iter().map(|channel| channel.element.size()).sum()
}

fn is_float(element: Element) -> bool {
    matches!(element, Element::Float1 | Element::Float2 | Element::Float3 | Element::Float4)
}

/// The stored number that means 1.
fn unit(element: Element) -> f32 {
    match element {
        Element::Colour8 | Element::Ubyte4 => 255.0,
        Element::Short2n | Element::Short4n => 32767.0,
        Element::Ushort2n | Element::Ushort4n => 65535.0,
        Element::Dec3n => 511.0,
        _ => 1.0,
    }
}

/// Appends the numbers of one element as they are stored, with no scale.
fn decode(element: Element, bytes: &[u8], out: &mut Vec<f32>) {
    let shorts = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    // What is no number still has to equal itself.
    let finite = |real: f32, bits: u32| if real.is_finite() { real } else { bits as f32 };
    match element {
        _ if is_float(element) => out.extend(words.map(|word| finite(f32::from_bits(word), word))),
        Element::Colour8 => out.extend([2, 1, 0, 3].map(|at| f32::from(bytes[at]))),
        Element::Ubyte4 => out.extend(bytes.iter().copied().map(f32::from)),
        Element::Half2 | Element::Half4 => {
            out.extend(shorts.map(|bits| finite(f16::from_bits(bits).to_f32(), bits.into())))
        }
        Element::Ushort2n | Element::Ushort4n => out.extend(shorts.map(f32::from)),
        Element::Udec3 => out.extend(words.flat_map(|word| [0, 10, 20].map(|shift| (word >> shift & 0x3FF) as f32))),
        Element::Dec3n => {
            out.extend(words.flat_map(|word| [22, 12, 2].map(|shift| ((word << shift).cast_signed() >> 22) as f32)))
        }
        _ => out.extend(shorts.map(|bits| f32::from(bits.cast_signed()))),
    }
}

/// The columns of each channel.
fn spans(layout: &Layout) -> Vec<Range<usize>> {
    let mut row = Vec::new();
    let span = |channel: &DeclaredChannel| {
        let start = row.len();
        decode(channel.element, &[0; 16][..channel.element.size()], &mut row);
        start..row.len()
    };
    layout.iter().map(span).collect()
}

/// A cloud's shader makes a square of each point, and gets indices that count its corners.
fn is_cloud(part: &Part) -> bool {
    let first = part.vertex_range.start;
    let corners =
        (0..part.vertex_range.len()).flat_map(|point| [0, 1, 2, 2, 1, 3].map(|corner| first + 4 * point + corner));
    part.indices().iter().map(|&index| usize::from(index)).eq(corners)
}

/// `vertex_limit` leaves out what follows the vertices of a voxel LOD's hull.
pub fn mesh_of(parts: &[&Part], layout: &Layout, vertex_limit: usize) -> Result<Mesh> {
    let mut mesh = Mesh::default();
    let mut row_count = 0;
    for part in parts {
        ensure!(mesh.numbers.len() + mesh.triangles.len() < MAX_NUMBERS, "it is too large to compare");
        let count = part.vertex_range.len().min(vertex_limit);
        for mut vertex in part.vertices().chunks(part.buffer.stride).take(count) {
            for channel in layout {
                let (bytes, rest) = vertex.split_at(channel.element.size());
                decode(channel.element, bytes, &mut mesh.numbers);
                vertex = rest;
            }
        }
        let row = |index: u16| usize::from(index).checked_sub(part.vertex_range.start).filter(|&row| row < count);
        let indices = if is_cloud(part) { &[] } else { part.indices() };
        for corners in indices.as_chunks().0 {
            let [Some(a), Some(b), Some(c)] = corners.map(row) else { bail!("an index lies outside its part") };
            mesh.triangles.push([a, b, c].map(|row| (row_count + row) as u32));
        }
        row_count += count;
    }
    Ok(mesh)
}

pub fn compare(old: &[&Part], new: &[&Part], layout: &Layout, owner: Owner) -> Result<()> {
    let meshes = [mesh_of(old, layout, usize::MAX)?, mesh_of(new, layout, usize::MAX)?];
    let columns = columns(layout, &meshes, owner);
    if !old.iter().chain(new).any(|part| is_cloud(part)) {
        return triangles::compare(&meshes[0], &meshes[1], &columns);
    }
    // The game draws only the first points of a distant cloud, so their order counts.
    let counts =
        |parts: &[&Part]| Vec::from_iter(parts.iter().map(|part| is_cloud(part).then(|| part.vertex_range.len())));
    same("points in each part", counts(old), counts(new))?;
    let width = columns.tolerances.len();
    for (number, (before, now)) in meshes[0].numbers.chunks(width).zip(meshes[1].numbers.chunks(width)).enumerate() {
        if let Some(column) = columns.first_mismatch(before, now, 0..width) {
            bail!("point {number} has another {}", columns.describe(before, now, column));
        }
    }
    Ok(())
}

fn columns(layout: &Layout, meshes: &[Mesh; 2], owner: Owner) -> Columns {
    let spans = spans(layout);
    let width = spans.last().map_or(1, |span| span.end);
    let rows = || meshes.iter().flat_map(|mesh| mesh.numbers.chunks(width));
    let mut columns = Columns { tolerances: Vec::new(), position: 0..0, names: Vec::new() };
    let mut wind = None;
    for (channel, span) in layout.iter().zip(spans) {
        let values = || rows().map(|row| &row[span.clone()]);
        let mut tolerances = vec![tolerance(channel, values, owner); span.len()];
        if channel.usage == Usage::Position && columns.position.is_empty() {
            columns.position = span.start..span.end.min(span.start + 3);
        }
        if let [_, _, _, last] = &mut tolerances[..] {
            if channel.usage == Usage::Normal && owner != Owner::RendInst && !is_float(channel.element) {
                // It holds the number of the rigid.
                *last = 0.0;
            } else if is_leaf_offset(channel, values) {
                wind = Some(span.end - 1);
            }
        }
        columns.names.extend(span.map(|_| format!("{}[{}]", channel.usage.word(), channel.index)));
        columns.tolerances.extend(tolerances);
    }
    // A set of UVs may repeat the wind group.
    for column in (0..width).filter(|column| !columns.position.contains(column)) {
        if wind.is_some_and(|wind| rows().all(|row| row[column] == row[wind])) {
            columns.tolerances[column] = f32::INFINITY;
        }
    }
    columns
}

fn is_leaf_offset<'a, I: Iterator<Item = &'a [f32]>>(channel: &DeclaredChannel, values: impl Fn() -> I) -> bool {
    let holds_reals = is_float(channel.element) || channel.element == Element::Half4;
    channel.usage == Usage::Uv
        && holds_reals
        && values().all(|value| WIND_GROUPS.contains(&value[3]))
        && values().any(|value| value[3] > 0.0)
}

/// In stored units: about one step of the type.
fn tolerance<'a, I: Iterator<Item = &'a [f32]>>(
    channel: &DeclaredChannel,
    values: impl Fn() -> I,
    owner: Owner,
) -> f32 {
    let element = channel.element;
    let size = values().flatten().fold(0.0_f32, |size, number| size.max(number.abs()));
    let is_extra = channel.usage == Usage::Uv;
    let has_unit_length = |value: &[f32]| {
        let signed = |&number: &f32| {
            if element.is_signed() { number / unit(element) } else { 2.0 * number / unit(element) - 1.0 }
        };
        let square: f32 = value.iter().take(3).map(signed).map(|number| number * number).sum();
        value.len() >= 3 && ((square - 1.0).abs() < 0.05 || square < 0.01)
    };
    let is_direction = channel.usage == Usage::Normal || (is_extra && values().all(has_unit_length));
    if is_float(element) {
        let is_occlusion = owner == Owner::Rigid && is_extra && element != Element::Float2 && size <= 1.001;
        return match (is_direction, is_occlusion) {
            (true, _) => DIRECTION_TOLERANCE,
            (false, true) => OCCLUSION_TOLERANCE,
            (false, false) => FLOAT_TOLERANCE * size.max(1.0),
        };
    }
    if matches!(element, Element::Half2 | Element::Half4) {
        return size.max(0.01) * 1e-3;
    }
    if let Owner::Skin { bone_count } = owner {
        let are_weights = values().all(|value| (value.iter().sum::<f32>() - unit(element)).abs() <= 4.0);
        // A bone may be named by the first of its three constants.
        if is_extra && size <= 3.0 * bone_count as f32 && !are_weights && !is_direction {
            return 0.0;
        }
    }
    if is_direction { (DIRECTION_TOLERANCE * unit(element).max(size)).max(1.0) } else { 1.0 }
}

/// For parts whose buffer declares the channels of another shader: each word as a float if it always looks like one.
pub fn guess_layout(parts: &[&Part], stride: usize) -> Vec<DeclaredChannel> {
    let channel = |word: usize| {
        let vertices = || parts.iter().flat_map(|part| part.vertices().chunks(stride));
        let words = || vertices().map(|vertex| vertex.as_chunks::<4>().0[word]);
        let is_real = |bytes: [u8; 4]| {
            f32::from_le_bytes(bytes) == 0.0 || (1e-20..1e7).contains(&f32::from_le_bytes(bytes).abs())
        };
        let is_normal = |bytes: [u8; 4]| {
            let square: f32 = bytes[..3].iter().map(|&byte| (f32::from(byte) / 127.5 - 1.0).powi(2)).sum();
            (square - 1.0).abs() < 0.05
        };
        let element = match (words().all(is_normal), words().all(is_real)) {
            (true, _) if word > 1 => Element::Ubyte4,
            (_, true) => Element::Float1,
            _ => Element::Short2,
        };
        DeclaredChannel { element, usage: if word == 0 { Usage::Position } else { Usage::Extra }, index: word as u16 }
    };
    (0..stride / 4).map(channel).collect()
}
