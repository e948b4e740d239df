//! Raw LZMA streams.

use std::io::{Read, Write};

use super::matches::{self, Prices};
use super::{copy_exactly, damaged, lzma_coder};
use crate::diagnostic::{Result, ensure};

const DICTIONARY: u32 = 1 << 20;
const MIN_DICTIONARY: u32 = 4096;
/// lc 3, lp 0, pb 2, as in every preset.
const LITERAL_BYTE: u8 = 0x5D;
/// No LZMA stream expands by more than this.
const MAX_RATIO: usize = 8192;

#[allow(unsafe_code)]
pub fn library_version() -> u32 {
    // SAFETY: it takes nothing, and gives a constant.
    unsafe { liblzma_sys::lzma_version_number() }
}

/// Five property bytes, then an LZMA1 stream with no size and no end mark. `preset` is xz's, cut to 0..=9.
pub fn pack_lzma(data: &[u8], preset: u32) -> Result<Vec<u8>> {
    pack_lzma_with(data, preset, None)
}

/// Like [`pack_lzma`] for compressed texture blocks of 8 or 16 bytes, with our own search and coder.
pub fn pack_lzma_blocks(data: &[u8], block_size: usize) -> Vec<u8> {
    let places = block_size.min(lzma_coder::MOST_PLACES);
    let sequences = matches::parse(data, DICTIONARY as usize, Prices::lzma(places));
    let place_bits = places.ilog2() as u8;
    let mut properties = Vec::with_capacity(data.len() / 2);
    properties.push((place_bits * 5 + place_bits) * 9);
    properties.extend(DICTIONARY.to_le_bytes());
    lzma_coder::write(properties, data, &sequences, places)
}

/// Like [`pack_lzma`] for uncompressed texels, where a short hash chain finds nearly all that the usual binary tree does.
pub fn pack_lzma_texels(data: &[u8]) -> Result<Vec<u8>> {
    const PRESET: u32 = 5;
    const CHAIN_DEPTH: u32 = 4;
    pack_lzma_with(data, PRESET, Some(CHAIN_DEPTH))
}

#[allow(unsafe_code)]
fn pack_lzma_with(data: &[u8], preset: u32, chain_depth: Option<u32>) -> Result<Vec<u8>> {
    use liblzma_sys as sys;
    /// The variant of the LZMA1 filter that leaves the end mark out. The safe wrapper does not offer it.
    const FILTER_LZMA1_EXT: sys::lzma_vli = 0x4000_0000_0000_0002;

    let mut packed = vec![0; data.len() + data.len() / 8 + 256];
    packed[0] = LITERAL_BYTE;
    packed[1..5].copy_from_slice(&DICTIONARY.to_le_bytes());
    let mut end = 5;
    // SAFETY: the options are plain C data, valid when zeroed. The filter list has its terminator, and every pointer
    // is passed with its true length and outlives the call.
    let status = unsafe {
        let mut options: sys::lzma_options_lzma = std::mem::zeroed();
        sys::lzma_lzma_preset(&mut options, preset.min(9));
        if let Some(depth) = chain_depth {
            (options.mf, options.depth) = (sys::LZMA_MF_HC4, depth);
        }
        // Setting up the match finder costs in proportion to this, which matters for small inputs.
        options.dict_size = (data.len().min(DICTIONARY as usize) as u32).max(MIN_DICTIONARY);
        let filters = [
            sys::lzma_filter { id: FILTER_LZMA1_EXT, options: (&raw mut options).cast() },
            sys::lzma_filter { id: sys::LZMA_VLI_UNKNOWN, options: std::ptr::null_mut() },
        ];
        let (input, room) = (data.as_ptr(), packed.len());
        let allocator = std::ptr::null();
        sys::lzma_raw_buffer_encode(filters.as_ptr(), allocator, input, data.len(), packed.as_mut_ptr(), &mut end, room)
    };
    ensure!(status == sys::LZMA_OK, "cannot pack with LZMA: status {status}");
    packed.truncate(end);
    Ok(packed)
}

/// The inverse of [`pack_lzma`]. Other properties and an end mark are accepted.
pub fn unpack_lzma_into(packed: &[u8], size: usize, output: &mut dyn Write) -> Result<()> {
    // Without an end mark only the size tells where the stream stops, so nothing is read past it.
    copy_exactly("LZMA", decoder(packed, size)?, size, 0, output)
}

/// For a stream with neither a stated size nor an end mark. A few bytes may follow the real content.
pub fn unpack_lzma_stream(packed: &[u8]) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    let mut decoder = decoder(packed, usize::MAX)?.take(super::MAX_UNSTATED_SIZE);
    // The decoder fails where its input ends, and would drop what it had made in that call.
    let mut byte = [0];
    while let Ok(1) = decoder.read(&mut byte) {
        data.push(byte[0]);
    }
    Ok(data)
}

/// `size` is the most that will be read from it.
fn decoder(packed: &[u8], size: usize) -> Result<impl Read> {
    use liblzma::stream::{Filters, Stream};
    let (&[literal_byte, dictionary @ ..], stream) =
        packed.split_first_chunk::<5>().ok_or_else(|| damaged("LZMA", "it has no properties"))?;
    let useful = size.min(stream.len().saturating_mul(MAX_RATIO));
    let dictionary = u32::from_le_bytes(dictionary).min(useful.try_into().unwrap_or(u32::MAX));
    let mut properties = [literal_byte; 5];
    properties[1..].copy_from_slice(&dictionary.max(MIN_DICTIONARY).to_le_bytes());
    let decoder = Filters::new()
        .lzma1_properties(&properties)
        .and_then(|filters| Stream::new_raw_decoder(filters))
        .map_err(|error| damaged("LZMA", error))?;
    Ok(liblzma::bufread::XzDecoder::new_stream(stream, decoder))
}
