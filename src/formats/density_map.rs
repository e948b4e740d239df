//! A bitmap as the game's planting code reads it: tiles of cells, with uniform ones left out.

use rustc_hash::FxHashMap;

use super::resource::{Codec, PutResource, read_block, read_pointer, read_words};
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, ensure};

const CELL_SHIFT: u32 = 4;
const TILE_SHIFT: u32 = 3;
/// In pixels.
const CELL_SIDE: usize = 1 << CELL_SHIFT;
/// In cells.
const TILE_SIDE: usize = 1 << TILE_SHIFT;
const HEADER_SIZE: usize = 16;
/// What stands in place of the offset of a uniform tile or cell.
const ALL_CLEAR: u32 = 0;
const ALL_SET: u32 = 1;

/// A word for each row, with the leftmost pixel in the lowest bit.
type Cell = [u16; CELL_SIDE];

/// Appends a map. `is_set` takes a column and a row, and row 0 is the bottom of the picture.
pub fn put(bytes: &mut Vec<u8>, (width, height): (usize, usize), is_set: impl Fn(usize, usize) -> bool) -> Result<()> {
    ensure!(
        width % CELL_SIDE == 0 && height % CELL_SIDE == 0,
        "the sides of a density map must be multiples of {CELL_SIDE}, and this one is {width} x {height}"
    );
    let cell = |column: usize, row: usize| -> Cell {
        let (left, bottom) = (column * CELL_SIDE, row * CELL_SIDE);
        let word = |y: usize| (0..CELL_SIDE).fold(0, |word, x| word | u16::from(is_set(left + x, bottom + y)) << x);
        if left < width && bottom < height { std::array::from_fn(word) } else { Cell::default() }
    };
    let [across, down] = [width, height].map(|side| side.div_ceil(CELL_SIDE * TILE_SIDE));
    let mut data = Vec::new();
    data.put_u32(across as u32);
    data.put_u32(down as u32);
    data.put_pointer(HEADER_SIZE);
    data.resize((HEADER_SIZE + 4 * across * down).next_multiple_of(16), 0);

    let mut known = FxHashMap::from_iter([([0; CELL_SIDE], ALL_CLEAR), ([u16::MAX; CELL_SIDE], ALL_SET)]);
    for tile in 0..across * down {
        let (column, row) = (tile % across * TILE_SIDE, tile / across * TILE_SIDE);
        let cells = std::array::from_fn(|index| cell(column + index % TILE_SIDE, row + index / TILE_SIDE));
        let word = put_tile(&mut data, &cells, &mut known);
        data.patch_u32(HEADER_SIZE + 4 * tile, word);
    }
    bytes.put_u32(CELL_SHIFT);
    bytes.put_u32(TILE_SHIFT);
    bytes.put_block(Codec::None, &data)
}

/// Gives the word that stands for the tile. Equal cells are stored once.
fn put_tile(data: &mut Vec<u8>, cells: &[Cell; TILE_SIDE * TILE_SIDE], known: &mut FxHashMap<Cell, u32>) -> u32 {
    if let Some(&word @ (ALL_CLEAR | ALL_SET)) = known.get(&cells[0])
        && cells.iter().all(|cell| *cell == cells[0])
    {
        return word;
    }
    let start = data.len();
    data.resize(start + 4 * cells.len(), 0);
    for (index, cell) in cells.iter().enumerate() {
        let word = *known.entry(*cell).or_insert_with(|| {
            let offset = data.len() as u32;
            cell.iter().for_each(|&row| data.put_u16(row));
            offset
        });
        data.patch_u32(start + 4 * index, word);
    }
    start as u32
}

/// Reads a map, and gives a hash of its pixels that is the same however its tiles and cells are shared.
pub fn hash(reader: &mut Reader<'_>) -> Result<blake3::Hash> {
    const CELLS: usize = TILE_SIDE * TILE_SIDE;
    ensure!(read_words(reader)? == [CELL_SHIFT, TILE_SHIFT], "a density map has tiles of another size");
    let data = read_block(reader)?;
    let mut header = Reader::new(&data);
    let [width, height] = read_words(&mut header)?;
    let mut tiles = Reader::at(&data, read_pointer(&mut header)?)?;
    let mut hasher = blake3::Hasher::new();
    hasher.update(&width.to_le_bytes());
    for _ in 0..u64::from(width) * u64::from(height) {
        let cells = match tiles.u32()? {
            uniform @ (ALL_CLEAR | ALL_SET) => [uniform; CELLS],
            offset => read_words(&mut Reader::at(&data, offset as usize)?)?,
        };
        for cell in cells {
            hasher.update(match cell {
                ALL_CLEAR => &[0; size_of::<Cell>()],
                ALL_SET => &[0xFF; size_of::<Cell>()],
                offset => Reader::at(&data, offset as usize)?.take(size_of::<Cell>())?,
            });
        }
    }
    Ok(hasher.finalize())
}
