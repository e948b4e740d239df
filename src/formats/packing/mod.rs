//! zlib, zstd and raw LZMA streams, as the engine reads them.
//!
//! Unpacking takes the size that the container claims, but memory grows only as the stream delivers. Bytes after the
//! end of a stream are padding, and are ignored.

mod copies;
mod matches;

use std::io::{self, Read, Write};

use zstd::zstd_safe::{CParameter, Strategy};

use crate::diagnostic::{Diagnostic, Result, ensure};

/// The engine cannot read a zstd frame with a larger window than this power of two.
pub const ZSTD_MAX_WINDOW_LOG: u32 = 27;
const ZSTD_MIN_WINDOW_LOG: u32 = 10;

const LZMA_DICTIONARY: u32 = 1 << 20;
const LZMA_MIN_DICTIONARY: u32 = 4096;
/// lc 3, lp 0, pb 2, as in every preset.
const LZMA_LITERAL_BYTE: u8 = 0x5D;
/// No LZMA stream expands by more than this.
const LZMA_MAX_RATIO: usize = 8192;

/// A zlib stream with its header and checksum. `level` is cut to 0..=12.
pub fn pack_zlib(data: &[u8], level: i32) -> Result<Vec<u8>> {
    let level = libdeflater::CompressionLvl::new(level.clamp(0, 12)).unwrap_or_default();
    let mut compressor = libdeflater::Compressor::new(level);
    let mut packed = vec![0; compressor.zlib_compress_bound(data.len())];
    let size = compressor.zlib_compress(data, &mut packed).map_err(|error| cannot_pack("zlib", error))?;
    packed.truncate(size);
    Ok(packed)
}

/// One zstd frame with its content size and no checksum. `window_log` caps the window.
pub fn pack_zstd(data: &[u8], level: i32, window_log: Option<u32>) -> Result<Vec<u8>> {
    pack_zstd_with(data, level, &[], window_log)
}

/// Like [`pack_zstd`], with a search tuned for uncompressed texels: optimal parsing pays and a deep search does not.
pub fn pack_zstd_texels(data: &[u8], window_log: Option<u32>) -> Result<Vec<u8>> {
    const LEVEL: i32 = 16;
    const TUNING: [CParameter; 6] = [
        CParameter::Strategy(Strategy::ZSTD_btopt),
        CParameter::MinMatch(4),
        CParameter::SearchLog(3),
        CParameter::TargetLength(32),
        CParameter::ChainLog(20),
        CParameter::HashLog(18),
    ];
    pack_zstd_with(data, LEVEL, &TUNING, window_log)
}

fn pack_zstd_with(data: &[u8], level: i32, tuning: &[CParameter], window_log: Option<u32>) -> Result<Vec<u8>> {
    let window = window_log.map(|log| CParameter::WindowLog(log.clamp(ZSTD_MIN_WINDOW_LOG, ZSTD_MAX_WINDOW_LOG)));
    let pack = || {
        let mut compressor = zstd::bulk::Compressor::new(level)?;
        tuning.iter().chain(&window).try_for_each(|&parameter| compressor.set_parameter(parameter))?;
        compressor.compress(data)
    };
    pack().map_err(|error| cannot_pack("zstd", error))
}

/// Like [`pack_zstd`], with matches chosen for compressed texture blocks. zstd does the entropy coding.
#[allow(unsafe_code)]
pub fn pack_zstd_blocks(data: &[u8], window_log: Option<u32>) -> Result<Vec<u8>> {
    use zstd::zstd_safe::zstd_sys::{self as sys, ZSTD_cParameter as Parameter};
    /// At this level zstd takes most care over its codes.
    const LEVEL: u32 = 19;
    const BLOCK_DELIMITERS: Parameter = Parameter::ZSTD_c_experimentalParam11;
    const FIND_REPEATED_OFFSETS: Parameter = Parameter::ZSTD_c_experimentalParam19;
    // The bundled library always has this, but its bindings declare it only with every other experimental function.
    unsafe extern "C" {
        fn ZSTD_compressSequences(
            context: *mut sys::ZSTD_CCtx,
            output: *mut u8,
            room: usize,
            sequences: *const matches::Sequence,
            count: usize,
            input: *const u8,
            size: usize,
        ) -> usize;
    }

    let window_log = window_log.unwrap_or(copies::MOST_WINDOW_LOG).clamp(ZSTD_MIN_WINDOW_LOG, copies::MOST_WINDOW_LOG);
    let sequences = matches::parse(data, 1 << window_log);
    let parameters = [
        (Parameter::ZSTD_c_compressionLevel, LEVEL),
        (Parameter::ZSTD_c_windowLog, window_log),
        (Parameter::ZSTD_c_minMatch, matches::SHORTEST as u32),
        // zstd's own match tables go unused, so they are as small as it allows.
        (Parameter::ZSTD_c_hashLog, 6),
        (Parameter::ZSTD_c_chainLog, 6),
        (BLOCK_DELIMITERS, 1),
        (FIND_REPEATED_OFFSETS, 1),
    ];
    let mut packed = vec![0; zstd::zstd_safe::compress_bound(data.len())];
    // SAFETY: the context is used only if it was made, and is freed once. Every pointer is passed with its true length,
    // and the sequences cover the data exactly.
    let size = unsafe {
        let context = sys::ZSTD_createCCtx();
        ensure!(!context.is_null(), "cannot pack with zstd: out of memory");
        let mut results =
            parameters.iter().map(|&(key, value)| sys::ZSTD_CCtx_setParameter(context, key, value as i32));
        let size = results.find(|&result| sys::ZSTD_isError(result) != 0).unwrap_or_else(|| {
            let (output, room) = (packed.as_mut_ptr(), packed.len());
            ZSTD_compressSequences(
                context,
                output,
                room,
                sequences.as_ptr(),
                sequences.len(),
                data.as_ptr(),
                data.len(),
            )
        });
        sys::ZSTD_freeCCtx(context);
        size
    };
    // Error codes are the largest numbers.
    ensure!(size <= packed.len(), "cannot pack with zstd: {}", zstd::zstd_safe::get_error_name(size));
    packed.truncate(size);
    Ok(packed)
}

/// Five property bytes, then an LZMA1 stream with no size and no end mark. `preset` is xz's, cut to 0..=9.
pub fn pack_lzma(data: &[u8], preset: u32) -> Result<Vec<u8>> {
    pack_lzma_with(data, preset, None)
}

/// Like [`pack_lzma`] for textures, where a short hash chain finds nearly all that the usual binary tree does.
pub fn pack_lzma_texture(data: &[u8]) -> Result<Vec<u8>> {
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
    packed[0] = LZMA_LITERAL_BYTE;
    packed[1..5].copy_from_slice(&LZMA_DICTIONARY.to_le_bytes());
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
        options.dict_size = (data.len().min(LZMA_DICTIONARY as usize) as u32).max(LZMA_MIN_DICTIONARY);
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

pub fn unpack_zlib(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    unpack_zlib_into(packed, size, &mut data).map(|()| data)
}

pub fn unpack_zstd(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    unpack_zstd_into(packed, size, &mut data).map(|()| data)
}

pub fn unpack_zlib_into(packed: &[u8], size: usize, output: &mut dyn Write) -> Result<()> {
    copy_exactly("zlib", flate2::bufread::ZlibDecoder::new(packed), size, 1, output)
}

pub fn unpack_zstd_into(packed: &[u8], size: usize, output: &mut dyn Write) -> Result<()> {
    copy_exactly("zstd", zstd_decoder(packed)?, size, 1, output)
}

/// The size to which a frame unpacks, found by unpacking it.
pub fn measure_zstd(packed: &[u8], limit: u64) -> Result<u64> {
    let size = io::copy(&mut zstd_decoder(packed)?.take(limit + 1), &mut io::sink());
    let size = size.map_err(|error| damaged("zstd", error))?;
    ensure!(size <= limit, "the zstd stream holds more than the limit of {}", crate::text::byte_size(limit));
    Ok(size)
}

fn zstd_decoder(packed: &[u8]) -> Result<impl Read> {
    let mut decoder = zstd::Decoder::with_buffer(packed).map_err(|error| damaged("zstd", error))?.single_frame();
    decoder.window_log_max(ZSTD_MAX_WINDOW_LOG).map_err(|error| damaged("zstd", error))?;
    Ok(decoder)
}

/// The inverse of [`pack_lzma`]. Other properties and an end mark are accepted.
pub fn unpack_lzma_into(packed: &[u8], size: usize, output: &mut dyn Write) -> Result<()> {
    use liblzma::stream::{Filters, Stream};
    let (&[literal_byte, dictionary @ ..], stream) =
        packed.split_first_chunk::<5>().ok_or_else(|| damaged("LZMA", "it has no properties"))?;
    let useful = size.min(stream.len().saturating_mul(LZMA_MAX_RATIO));
    let dictionary = u32::from_le_bytes(dictionary).min(useful.try_into().unwrap_or(u32::MAX));
    let mut properties = [literal_byte; 5];
    properties[1..].copy_from_slice(&dictionary.max(LZMA_MIN_DICTIONARY).to_le_bytes());
    let decoder = Filters::new()
        .lzma1_properties(&properties)
        .and_then(|filters| Stream::new_raw_decoder(filters))
        .map_err(|error| damaged("LZMA", error))?;
    // Without an end mark only the size tells where the stream stops, so nothing is read past it.
    copy_exactly("LZMA", liblzma::bufread::XzDecoder::new_stream(stream, decoder), size, 0, output)
}

/// Reading `overshoot` bytes further reaches the stream's checksum, and shows a stream that is too long.
fn copy_exactly(method: &str, decoder: impl Read, size: usize, overshoot: u64, output: &mut dyn Write) -> Result<()> {
    let limit = (size as u64).saturating_add(overshoot);
    let found = io::copy(&mut decoder.take(limit), output).map_err(|error| damaged(method, error))?;
    ensure!(found <= size as u64, "the {method} stream holds more than the {size} bytes expected");
    ensure!(found == size as u64, "the {method} stream holds {found} bytes, but {size} are expected");
    Ok(())
}

fn cannot_pack(method: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot pack with {method}: {cause}"))
}

fn damaged(method: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("the {method} stream is damaged: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    type Unpack = fn(&[u8], usize) -> Result<Vec<u8>>;

    fn unpack_lzma(packed: &[u8], size: usize) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        unpack_lzma_into(packed, size, &mut data).map(|()| data)
    }

    fn streams(data: &[u8]) -> [(Vec<u8>, Unpack); 5] {
        [
            (pack_zlib(data, 9).unwrap(), unpack_zlib),
            (pack_zstd(data, 9, Some(12)).unwrap(), unpack_zstd),
            (pack_zstd_blocks(data, None).unwrap(), unpack_zstd),
            (pack_lzma(data, 6).unwrap(), unpack_lzma),
            (pack_lzma_texture(data).unwrap(), unpack_lzma),
        ]
    }

    fn sample(length: u32) -> Vec<u8> {
        (0..length).map(|index| (index.wrapping_mul(index) / 97) as u8).collect()
    }

    #[test]
    fn round_trips_with_and_without_padding() {
        for data in [0, 1, 700, 70_000].map(sample) {
            for (mut packed, unpack) in streams(&data) {
                assert_eq!(unpack(&packed, data.len()).unwrap(), data);
                packed.extend([0; 7]);
                assert_eq!(unpack(&packed, data.len()).unwrap(), data);
            }
        }
    }

    /// Noise with copies of many lengths, from near and far.
    fn repetitive(length: usize) -> Vec<u8> {
        let mut data = vec![0; length];
        blake3::Hasher::new().finalize_xof().fill(&mut data);
        for at in (100..length.saturating_sub(100)).step_by(61) {
            let back = 1 + (usize::from(data[at]) << (data[at + 1] % 16)) % at;
            let length = usize::from(data[at + 2] % 90);
            data.copy_within(at - back..at - back + length, at);
        }
        data
    }

    #[test]
    fn block_packing_round_trips_in_any_window_and_is_as_small_as_zstd_makes_it() {
        let tiny = (0..40).map(|length| vec![7; length]);
        for data in tiny.chain([sample(70_000), vec![0; 1 << 18], repetitive(300_003)]) {
            for window_log in [10, 16, 27] {
                let packed = pack_zstd_blocks(&data, Some(window_log)).unwrap();
                let mut decoder = zstd::Decoder::new(packed.as_slice()).unwrap();
                decoder.window_log_max(window_log).unwrap();
                let mut unpacked = Vec::new();
                decoder.read_to_end(&mut unpacked).unwrap();
                assert!(unpacked == data, "{} bytes in a window of 2^{window_log}", data.len());
            }
        }
        let data = repetitive(300_003);
        assert!(pack_zstd_blocks(&data, None).unwrap().len() <= pack_zstd(&data, 3, None).unwrap().len());
    }

    #[test]
    fn block_packing_finds_copies_across_its_parallel_parts() {
        let tile = repetitive(1 << 16);
        let data = tile.repeat(100);
        let packed = pack_zstd_blocks(&data, None).unwrap();
        assert!(packed.len() < tile.len(), "{}", packed.len());
        assert!(unpack_zstd(&packed, data.len()).unwrap() == data);
    }

    #[test]
    fn refuses_cut_streams_and_false_sizes() {
        let data = sample(5000);
        for (packed, unpack) in streams(&data) {
            assert!(unpack(&packed[..packed.len() / 2], data.len()).is_err());
            assert!(unpack(&packed, 1 << 40).is_err());
            assert!(unpack(&[], data.len()).is_err());
        }
    }

    #[test]
    fn lzma_has_the_engines_properties_and_no_end_mark() {
        assert_eq!(pack_lzma(&[], 6).unwrap(), [0x5D, 0, 0, 0x10, 0, 0, 0, 0, 0, 0]);
    }
}
