//! zstd frames, with a search for each kind of data.

use std::io::{self, Read, Write};

use zstd::zstd_safe::{CParameter, Strategy};

use super::matches::{self, Prices};
use super::{cannot_pack, copies, copy_exactly, damaged};
use crate::diagnostic::{Result, ensure};

/// The engine cannot read a frame with a larger window than this power of two.
const MAX_WINDOW_LOG: u32 = 27;
const MIN_WINDOW_LOG: u32 = 10;
/// Gives the settings that a tuned search does not name.
const LEVEL_UNDER_TUNING: i32 = 16;

/// How matches are found.
#[derive(Clone, Copy)]
pub enum Search {
    Level(i32),
    /// For compressed texture blocks, and for vertices.
    Records,
    /// For uncompressed texels, where only a deep search finds the matches that pay.
    Texels,
    /// For tables of small numbers, whose matches are short and near.
    Numbers,
}

/// One frame with its content size and no checksum. `window_log` caps the window.
pub fn pack_zstd(data: &[u8], search: Search, window_log: Option<u32>) -> Result<Vec<u8>> {
    use CParameter::{ChainLog, HashLog, MinMatch, SearchLog, TargetLength};
    let optimal = CParameter::Strategy(Strategy::ZSTD_btopt);
    let tuning = match search {
        Search::Level(level) => return pack_with(data, level, &[], window_log),
        Search::Records => return pack_records(data, window_log),
        Search::Texels => [optimal, MinMatch(4), SearchLog(4), TargetLength(32), ChainLog(20), HashLog(18)],
        Search::Numbers => [optimal, MinMatch(3), SearchLog(1), TargetLength(8), ChainLog(12), HashLog(16)],
    };
    pack_with(data, LEVEL_UNDER_TUNING, &tuning, window_log)
}

fn pack_with(data: &[u8], level: i32, tuning: &[CParameter], window_log: Option<u32>) -> Result<Vec<u8>> {
    let window = window_log.map(|log| CParameter::WindowLog(log.clamp(MIN_WINDOW_LOG, MAX_WINDOW_LOG)));
    let pack = || {
        let mut compressor = zstd::bulk::Compressor::new(level)?;
        tuning.iter().chain(&window).try_for_each(|&parameter| compressor.set_parameter(parameter))?;
        compressor.compress(data)
    };
    pack().map_err(|error| cannot_pack("zstd", error))
}

/// We choose the matches, and zstd does the entropy coding.
#[allow(unsafe_code)]
fn pack_records(data: &[u8], window_log: Option<u32>) -> Result<Vec<u8>> {
    use zstd::zstd_safe::zstd_sys::{self as sys, ZSTD_cParameter as Parameter};
    /// At this level zstd takes most care over its codes.
    const LEVEL: u32 = 19;
    const BLOCK_DELIMITERS: Parameter = Parameter::ZSTD_c_experimentalParam11;
    const FIND_REPEATED_OFFSETS: Parameter = Parameter::ZSTD_c_experimentalParam19;

    let window_log = window_log.unwrap_or(copies::MOST_WINDOW_LOG).clamp(MIN_WINDOW_LOG, copies::MOST_WINDOW_LOG);
    let sequences = matches::parse(data, 1 << window_log, Prices::ZSTD);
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
    // and the sequences have the layout of zstd's and cover the data exactly.
    let size = unsafe {
        let context = sys::ZSTD_createCCtx();
        ensure!(!context.is_null(), "cannot pack with zstd: out of memory");
        let mut results =
            parameters.iter().map(|&(key, value)| sys::ZSTD_CCtx_setParameter(context, key, value as i32));
        let size = results.find(|&result| sys::ZSTD_isError(result) != 0).unwrap_or_else(|| {
            let (output, room) = (packed.as_mut_ptr().cast(), packed.len());
            sys::ZSTD_compressSequences(
                context,
                output,
                room,
                sequences.as_ptr().cast(),
                sequences.len(),
                data.as_ptr().cast(),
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

pub fn unpack_zstd(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    unpack_zstd_into(packed, size, &mut data).map(|()| data)
}

pub fn unpack_zstd_into(packed: &[u8], size: usize, output: &mut dyn Write) -> Result<()> {
    copy_exactly("zstd", zstd_decoder(packed)?, size, 1, output)
}

/// For a frame whose size is stated nowhere else.
pub fn unpack_zstd_frame(packed: &[u8]) -> Result<Vec<u8>> {
    super::read_unstated("zstd", zstd_decoder(packed)?)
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
    decoder.window_log_max(MAX_WINDOW_LOG).map_err(|error| damaged("zstd", error))?;
    Ok(decoder)
}
