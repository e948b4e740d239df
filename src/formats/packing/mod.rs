//! zlib, zstd and raw LZMA streams, as the engine reads them.
//!
//! Unpacking takes the size that the container claims, but memory grows only as the stream delivers. Bytes after the
//! end of a stream are padding, and are ignored.

mod copies;
mod lzma;
mod lzma_coder;
pub mod matches;
mod range_coder;
mod zstandard;

use std::io::{self, Read, Write};

use crate::diagnostic::{Diagnostic, Result, ensure};
pub use lzma::{pack_lzma, pack_lzma_blocks, pack_lzma_texels, unpack_lzma_into, unpack_lzma_stream};
pub use zstandard::{Search, measure_zstd, pack_zstd, unpack_zstd, unpack_zstd_frame, unpack_zstd_into};

const MAX_UNSTATED_SIZE: u64 = 1 << 30;

/// These cannot tell their versions, so `Cargo.toml` names them exactly.
const PINNED_LIBRARIES: [(&str, &str); 2] = [("libdeflate-sys", "1.27.1"), ("meshopt", "0.7.0")];

/// Of the libraries whose output is stored.
pub fn library_versions() -> String {
    let pinned = PINNED_LIBRARIES.map(|(name, version)| format!("{name} {version}")).join(", ");
    format!("zstd {}, liblzma {}, {pinned}", zstd::zstd_safe::version_number(), lzma::library_version())
}

/// A zlib stream with its header and checksum. `level` is cut to 0..=12.
pub fn pack_zlib(data: &[u8], level: i32) -> Result<Vec<u8>> {
    let level = libdeflater::CompressionLvl::new(level.clamp(0, 12)).unwrap_or_default();
    let mut compressor = libdeflater::Compressor::new(level);
    let mut packed = vec![0; compressor.zlib_compress_bound(data.len())];
    let size = compressor.zlib_compress(data, &mut packed).map_err(|error| cannot_pack("zlib", error))?;
    packed.truncate(size);
    Ok(packed)
}

pub fn unpack_zlib(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    unpack_zlib_into(packed, size, &mut data).map(|()| data)
}

pub fn unpack_zlib_into(packed: &[u8], size: usize, output: &mut dyn Write) -> Result<()> {
    copy_exactly("zlib", flate2::bufread::ZlibDecoder::new(packed), size, 1, output)
}

/// Unpacks the zlib stream that comes next, and moves past it.
pub fn take_zlib(reader: &mut crate::bytes::Reader<'_>) -> Result<Vec<u8>> {
    let mut decoder = flate2::bufread::ZlibDecoder::new(reader.rest());
    let data = read_unstated("zlib", &mut decoder)?;
    reader.take(decoder.total_in() as usize)?;
    Ok(data)
}

/// For a stream whose size is stated nowhere.
fn read_unstated(method: &str, decoder: impl Read) -> Result<Vec<u8>> {
    let limit = crate::memory::cap().map_or(MAX_UNSTATED_SIZE, |cap| MAX_UNSTATED_SIZE.min(cap / 8));
    let mut data = Vec::new();
    decoder.take(limit + 1).read_to_end(&mut data).map_err(|error| damaged(method, error))?;
    ensure!(
        data.len() as u64 <= limit,
        "the {method} stream holds more than the limit of {}",
        crate::text::byte_size(limit)
    );
    Ok(data)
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

    fn streams(data: &[u8]) -> [(Vec<u8>, Unpack); 8] {
        [
            (pack_zlib(data, 9).unwrap(), unpack_zlib),
            (pack_zstd(data, Search::Level(9), Some(12)).unwrap(), unpack_zstd),
            (pack_zstd(data, Search::Records, None).unwrap(), unpack_zstd),
            (pack_lzma(data, 6).unwrap(), unpack_lzma),
            (pack_zstd(data, Search::Texels, None).unwrap(), unpack_zstd),
            (pack_lzma_texels(data).unwrap(), unpack_lzma),
            (pack_lzma_blocks(data, 8), unpack_lzma),
            (pack_lzma_blocks(data, 16), unpack_lzma),
        ]
    }

    fn sample(length: u32) -> Vec<u8> {
        (0..length).map(|index| (index.wrapping_mul(index) / 97) as u8).collect()
    }

    #[test]
    fn the_pinned_versions_are_those_that_are_built() {
        for (name, version) in PINNED_LIBRARIES {
            assert!(include_str!("../../../Cargo.toml").contains(&format!("\"={version}\"")), "{name}");
            let locked = format!("name = \"{name}\"\nversion = \"{version}\"");
            assert!(include_str!("../../../Cargo.lock").contains(&locked), "{name}");
        }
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

    /// Noise with copies of many lengths, from near and far. As in records, their offsets are even.
    fn repetitive(length: usize) -> Vec<u8> {
        let mut data = vec![0; length];
        blake3::Hasher::new().finalize_xof().fill(&mut data);
        for at in (100..length.saturating_sub(100)).step_by(61) {
            let back = 2 + (usize::from(data[at]) << (data[at + 1] % 16)) % (at - 2) / 2 * 2;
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
                let packed = pack_zstd(&data, Search::Records, Some(window_log)).unwrap();
                let mut decoder = zstd::Decoder::new(packed.as_slice()).unwrap();
                decoder.window_log_max(window_log).unwrap();
                let mut unpacked = Vec::new();
                decoder.read_to_end(&mut unpacked).unwrap();
                assert!(unpacked == data, "{} bytes in a window of 2^{window_log}", data.len());
            }
        }
        let data = repetitive(300_003);
        assert!(
            pack_zstd(&data, Search::Records, None).unwrap().len()
                <= pack_zstd(&data, Search::Level(3), None).unwrap().len()
        );
    }

    #[test]
    fn liblzma_reads_our_own_lzma_coder_which_packs_as_well_as_its_fast_preset() {
        let runs = (0..600).map(|length| vec![7; length]);
        let beyond_the_dictionary = repetitive(1_100_000).repeat(2);
        for data in runs.chain([vec![0xFF; 1 << 18], repetitive(300_003), beyond_the_dictionary]) {
            assert!(unpack_lzma(&pack_lzma_blocks(&data, 16), data.len()).unwrap() == data, "{} bytes", data.len());
        }
        let data = repetitive(300_003);
        assert!(pack_lzma_blocks(&data, 8).len() <= pack_lzma(&data, 1).unwrap().len() * 102 / 100);
    }

    #[test]
    fn block_packing_finds_copies_across_its_parallel_parts() {
        let tile = repetitive(1 << 16);
        let data = tile.repeat(100);
        let packed = pack_zstd(&data, Search::Records, None).unwrap();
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
