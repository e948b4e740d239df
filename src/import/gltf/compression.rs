//! `EXT_meshopt_compression`.

use bytemuck::{cast_slice, cast_slice_mut};

use super::document::Compression;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::import::limits;
use crate::memory;

const MAX_VERTEX_SIZE: usize = 256;
/// None of the codecs makes more of a byte.
const MOST_EXPANSION: usize = 1024;

pub fn decompress(packed: &[u8], packing: &Compression) -> Result<Vec<u8>> {
    let (count, stride) = (packing.count, packing.byte_stride);
    limits::check(count, limits::ACCESSOR_ELEMENTS, "elements")?;
    let size = count.saturating_mul(stride);
    ensure!(size <= packed.len().saturating_mul(MOST_EXPANSION), "{} bytes cannot unpack to {size}", packed.len());
    memory::check_fits(size as u64)?;
    let bytes = match (packing.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=MAX_VERTEX_SIZE) if stride.is_multiple_of(4) => {
            let mut words = decode_vertices(packed, count, stride).ok_or_else(damaged)?;
            undo_filter(&mut words, packing.filter.as_deref().unwrap_or("NONE"), stride)?;
            return Ok(cast_slice(&words).to_vec());
        }
        ("TRIANGLES", _) if !count.is_multiple_of(3) => bail!("its {count} indices make no whole triangles"),
        ("TRIANGLES", 2) => meshopt::decode_index_buffer::<u16>(packed, count).map(|list| cast_slice(&list).to_vec()),
        ("TRIANGLES", 4) => meshopt::decode_index_buffer::<u32>(packed, count).map(|list| cast_slice(&list).to_vec()),
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(packed, count).map(|list| cast_slice(&list).to_vec()),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(packed, count).map(|list| cast_slice(&list).to_vec()),
        (mode, _) => bail!("there is no compression `{mode}` for elements of {stride} bytes"),
    };
    bytes.map_err(|_| damaged())
}

fn damaged() -> Diagnostic {
    Diagnostic::error("its compressed data is cut off or damaged")
}

/// The crate's own function takes the stride from a type, and a file may have any of 64.
#[allow(unsafe_code)]
fn decode_vertices(packed: &[u8], count: usize, stride: usize) -> Option<Vec<u32>> {
    assert!(stride.is_multiple_of(4) && (4..=MAX_VERTEX_SIZE).contains(&stride));
    let mut words = vec![0_u32; count * (stride / 4)];
    // SAFETY: `words` has room for `count` elements of `stride` bytes, and the stride is one that the decoder takes.
    // It is made for untrusted input, and reads only within the length that it is given.
    let status = unsafe {
        meshopt::ffi::meshopt_decodeVertexBuffer(
            words.as_mut_ptr().cast(),
            count,
            stride,
            packed.as_ptr(),
            packed.len(),
        )
    };
    (status == 0).then_some(words)
}

fn undo_filter(words: &mut [u32], filter: &str, stride: usize) -> Result<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        _ => bail!("there is no filter `{filter}` for elements of {stride} bytes"),
    }
    Ok(())
}
