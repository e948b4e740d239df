//! `NAME_voxCache.bin`, in which the impostor baker leaves a model as a grid of cells and the samples of its surface.

use std::ops::Range;

use glam::{DVec3, UVec3, Vec3};

use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::packing;
use crate::formats::resource::{read_pointer, read_table};
use crate::{memory, text};

pub const VERSION: u32 = 0x2607_1000;
/// The baker's largest grid takes about a quarter of this.
const MAX_UNPACKED_SIZE: usize = 1 << 30;
/// A voxel LOD numbers its blocks of 4 voxels with 14 bits.
const MAX_CELLS: u32 = 1 << 16;
/// The baker has 3.
const MAX_CELLS_PER_VOXEL: f64 = 64.0;
/// The baker stops at 256 a side, unless it is told otherwise.
const MAX_VOXELS: f64 = 512.0 * 512.0 * 512.0;
const MAX_CELL_SIZE: f64 = 1e6;
const MIN_CELL_SIZE: f64 = 1e-6;
const MAX_ORIGIN: f32 = 1e9;
const SAMPLE_SIZE: usize = 13;

/// One of the six directions from which the model is seen.
#[derive(Clone, Copy)]
pub struct Side {
    pub across: usize,
    pub down: usize,
    pub depth: usize,
    /// Whether it looks against its depth axis.
    pub is_reversed: bool,
}

const fn side([across, down, depth]: [usize; 3], is_reversed: bool) -> Side {
    Side { across, down, depth, is_reversed }
}

/// Each is followed by its opposite.
pub const SIDES: [Side; 6] = [
    side([2, 1, 0], false),
    side([2, 1, 0], true),
    side([2, 0, 1], false),
    side([2, 0, 1], true),
    side([0, 1, 2], false),
    side([0, 1, 2], true),
];

/// Every count and offset in it agrees with the others.
pub struct VoxelCache {
    pub cell_size: f64,
    pub voxel_size: f64,
    pub cell_counts: UVec3,
    pub origin: Vec3,
    pub first_cell: UVec3,
    pub last_cell: UVec3,
    pub palette: Vec<u16>,
    /// A bit for each cell inside the model. x runs fastest, then z, then y.
    pub inside: Vec<u32>,
    /// In the order of [`SIDES`].
    pub views: Vec<View>,
}

/// What the rays of one side meet. There is a ray for each row of cells along its depth axis.
pub struct View {
    width: u32,
    height: u32,
    /// The first sample of each ray, and then the end of the last.
    starts: Vec<u32>,
    /// In cells, rising along a ray.
    depths: Vec<f32>,
    samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    /// Red, green and blue.
    pub colour: [u8; 3],
    pub tint: u8,
    /// 0 to 255 for -1 to 1.
    pub normal: [u8; 3],
    /// Smoothness, reflectance, metalness and translucency.
    pub finish: [u8; 4],
    pub palette_number: u8,
}

impl Sample {
    fn from_bytes(bytes: [u8; SAMPLE_SIZE]) -> Self {
        let [blue, green, red, _alpha, x, y, z, tint, finish @ .., palette_number] = bytes;
        Self { colour: [red, green, blue], tint, normal: [x, y, z], finish, palette_number }
    }
}

impl VoxelCache {
    pub fn read(file: &[u8]) -> Result<Self> {
        Self::unpack(file).and_then(|bytes| Self::from_unpacked(&bytes)).map_err(|error| {
            let error = error.about("cannot read the voxel cache");
            if error.help.is_some() { error } else { error.with_help("bake the model's impostor again") }
        })
    }

    pub fn unpack(file: &[u8]) -> Result<Vec<u8>> {
        let mut reader = Reader::new(file);
        let version = reader.u32()?;
        ensure!(version == VERSION, "its version, at offset 0, is {version:08X}, and must be {VERSION:08X}");
        let size = reader.u32()? as usize;
        let [shown, limit] = [size, MAX_UNPACKED_SIZE].map(|size| text::byte_size(size as u64));
        ensure!(size <= MAX_UNPACKED_SIZE, "its size, at offset 4, is {shown}, and the limit is {limit}");
        // The unpacked bytes, and the tables that are copied from them.
        memory::check_fits(2 * size as u64)?;
        packing::unpack_zstd(reader.rest(), size).map_err(|error| error.about("from offset 8"))
    }

    pub fn from_unpacked(bytes: &[u8]) -> Result<Self> {
        Self::read_head(bytes).map_err(|error| error.about("once unpacked"))
    }

    fn read_head(bytes: &[u8]) -> Result<Self> {
        let reader = &mut Reader::new(bytes);
        let cell_size = field(reader, "cell size", double, |size| (MIN_CELL_SIZE..=MAX_CELL_SIZE).contains(size))?;
        let is_voxel_size = |size: &f64| (1.0..=MAX_CELLS_PER_VOXEL).contains(&(size / cell_size));
        let voxel_size = field(reader, "voxel size", double, is_voxel_size)?;
        let is_grid = |counts: &UVec3| counts.min_element() > 0 && counts.max_element() <= MAX_CELLS;
        let cell_counts = field(reader, "count of cells", cell, is_grid)?;
        let origin = field(reader, "origin", point, |origin| origin.abs().cmple(Vec3::splat(MAX_ORIGIN)).all())?;
        let first_cell = field(reader, "first cell", cell, |first| first.cmplt(cell_counts).all())?;
        let is_last = |last: &UVec3| last.cmpgt(first_cell).all() && last.cmple(cell_counts).all();
        let last_cell = field(reader, "last cell", cell, is_last)?;
        // Even a flat model takes whole blocks of 4 voxels a side.
        let voxels =
            ((last_cell - first_cell).as_dvec3() * (cell_size / voxel_size)).max(DVec3::splat(4.0)).element_product();
        ensure!(
            voxels <= MAX_VOXELS,
            "the cells in use, from offset 40, make {voxels:.0} voxels, and the limit is {MAX_VOXELS}"
        );
        let palette = table(bytes, reader, None, u16::from_le_bytes)?;
        let mut view_offsets = Vec::new();
        for _ in SIDES {
            view_offsets.push(field(reader, "place of a side", read_pointer, |&offset| offset < bytes.len())?);
        }
        let word_count = cell_counts.as_u64vec3().element_product().div_ceil(u32::BITS.into());
        let inside = table(bytes, reader, Some(word_count), u32::from_le_bytes)?;
        let view = |(offset, side)| View::read(bytes, offset, side, cell_counts);
        let views = view_offsets.into_iter().zip(SIDES).map(view).collect::<Result<_>>()?;
        Ok(Self { cell_size, voxel_size, cell_counts, origin, first_cell, last_cell, palette, inside, views })
    }
}

impl View {
    fn read(bytes: &[u8], offset: usize, side: Side, cell_counts: UVec3) -> Result<Self> {
        let reader = &mut Reader::at(bytes, offset)?;
        let width = field(reader, "width of a side", Reader::u32, |&width| width == cell_counts[side.across])?;
        let height = field(reader, "height of a side", Reader::u32, |&height| height == cell_counts[side.down])?;
        let starts = table(bytes, reader, Some(u64::from(width) * u64::from(height) + 1), u32::from_le_bytes)?;
        ensure!(starts.is_sorted(), "the rays of the side at offset {offset} are out of order");
        let sample_count = starts.last().copied().map(u64::from);
        let depths = table(bytes, reader, sample_count, f32::from_le_bytes)?;
        ensure!(depths.iter().all(|depth| depth.is_finite()), "a depth of the side at offset {offset} is no number");
        let samples = table(bytes, reader, sample_count, Sample::from_bytes)?;
        Ok(Self { width, height, starts, depths, samples })
    }

    /// The depths and samples of one ray.
    pub fn ray(&self, across: u32, down: u32) -> (&[f32], &[Sample]) {
        let number = down as usize * self.width as usize + across as usize;
        let span = self.starts[number] as usize..self.starts[number + 1] as usize;
        (&self.depths[span.clone()], &self.samples[span])
    }

    /// Those of these rays that exist.
    pub fn rays(&self, across: Range<u32>, down: Range<u32>) -> impl Iterator<Item = (&[f32], &[Sample])> {
        let across = across.start..across.end.min(self.width);
        let down = down.start..down.end.min(self.height);
        down.flat_map(move |row| across.clone().map(move |column| self.ray(column, row)))
    }
}

fn field<'a, T: std::fmt::Display>(
    reader: &mut Reader<'a>,
    name: &str,
    read: fn(&mut Reader<'a>) -> Result<T>,
    is_valid: impl Fn(&T) -> bool,
) -> Result<T> {
    let offset = reader.position();
    let value = read(reader)?;
    ensure!(is_valid(&value), "the {name} at offset {offset} cannot be {value}");
    Ok(value)
}

/// The items of the table at the reader: the first `needed` of them, or all.
fn table<T, const SIZE: usize>(
    bytes: &[u8],
    reader: &mut Reader<'_>,
    needed: Option<u64>,
    convert: fn([u8; SIZE]) -> T,
) -> Result<Vec<T>> {
    let field = reader.position();
    let (offset, count) = read_table(reader)?;
    let needed = needed.unwrap_or(count as u64);
    ensure!(needed <= count as u64, "the table at offset {field} has {count} items, and needs {needed}");
    if needed == 0 {
        return Ok(Vec::new());
    }
    let items = Reader::at(bytes, offset).and_then(|mut items| items.items(needed as usize, SIZE));
    let items = items.map_err(|_| Diagnostic::error(format!("the table at offset {field} leads past the end")))?;
    Ok(items.as_chunks().0.iter().copied().map(convert).collect())
}

fn double(reader: &mut Reader<'_>) -> Result<f64> {
    reader.u64().map(f64::from_bits)
}

fn cell(reader: &mut Reader<'_>) -> Result<UVec3> {
    Ok(UVec3::new(reader.u32()?, reader.u32()?, reader.u32()?))
}

fn point(reader: &mut Reader<'_>) -> Result<Vec3> {
    Ok(Vec3::new(reader.f32()?, reader.f32()?, reader.f32()?))
}
