//! One stored strip or tile to plain rows of samples.

use std::io::Read;

use libdeflater::Decompressor;

use super::fax::{self, Scheme};
use super::layout::Layout;
use super::{lzw, ycbcr};
use crate::diagnostic::{Result, bail, ensure};
use crate::pixels::MAX_SIDE;
use crate::pixels::decode::jpeg::{self, Jpeg};
use crate::pixels::decode::samples::unpack_bits;
use crate::pixels::decode::{damaged, size};

pub enum Compression {
    None,
    Fax(Scheme),
    Lzw,
    Jpeg { tables: Vec<u8>, to_rgb: bool },
    Deflate,
    PackBits,
    Zstd,
}

impl Compression {
    pub fn new(code: usize, fax_options: usize, jpeg_tables: Option<Vec<u8>>) -> Result<Self> {
        let name = match code {
            1 => return Ok(Self::None),
            2 => return Ok(Self::Fax(Scheme::AlignedRuns)),
            3 if fax_options & 1 == 0 => return Ok(Self::Fax(Scheme::Group3)),
            4 => return Ok(Self::Fax(Scheme::Group4)),
            5 => return Ok(Self::Lzw),
            7 => return Ok(Self::Jpeg { tables: jpeg_tables.unwrap_or_default(), to_rgb: false }),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            50000 => return Ok(Self::Zstd),
            3 => "two-dimensional Group 3 fax",
            6 => "old-style JPEG",
            34712 => "JPEG 2000",
            34925 => "LZMA",
            50001 => "WebP",
            _ => "an uncommon kind",
        };
        bail!("compression {code} ({name}) is not supported; save it with LZW, ZIP or none")
    }

    pub fn has_predictor(&self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstd)
    }

    /// The most unpacked bytes that one stored byte can stand for.
    pub fn expansion(&self) -> usize {
        match self {
            Self::None => 1,
            Self::PackBits => 64,
            Self::Deflate => size::DEFLATE_EXPANSION,
            Self::Jpeg { .. } => 4 * jpeg::EXPANSION,
            // A 12-bit code for a string of 4096 bytes.
            Self::Lzw => 2731,
            // One bit for a row.
            Self::Fax(_) => MAX_SIDE,
            // Four bytes for a block of 128 KiB.
            Self::Zstd => 1 << 15,
        }
    }

    pub fn check_samples(&self, bits: usize, interleaved: usize) -> Result<()> {
        match self {
            Self::Fax(_) => ensure!(bits * interleaved == 1, "fax compression needs one bit a pixel"),
            Self::Jpeg { .. } => ensure!(bits == 8, "JPEG compression of {bits}-bit samples is not supported"),
            _ => {}
        }
        Ok(())
    }
}

/// Keeps the decompressors from one chunk to the next, since strips can be as small as a row.
#[derive(Default)]
pub struct Unpacker {
    lzw: Option<lzw::Table>,
    deflate: Option<Decompressor>,
}

impl Unpacker {
    /// Fills `rows` from the top of a chunk, which may hold more.
    pub fn unpack(&mut self, layout: &Layout<'_>, stored: &[u8], rows: &mut [u8]) -> Result<()> {
        let reversed: Vec<u8>;
        let mut stored = stored;
        if layout.bits_reversed && !matches!(layout.compression, Compression::Jpeg { .. }) {
            reversed = stored.iter().map(|byte| byte.reverse_bits()).collect();
            stored = &reversed;
        }
        if layout.subsampling != (1, 1) {
            let mut units = size::zeroed(ycbcr::subsampled_size(layout, rows.len() / layout.row_bytes()))?;
            self.decompress(layout, stored, &mut units)?;
            ycbcr::upsample(layout, &units, rows);
            return Ok(());
        }
        self.decompress(layout, stored, rows)?;
        layout.predictor.undo(layout, rows);
        Ok(())
    }

    fn decompress(&mut self, layout: &Layout<'_>, stored: &[u8], output: &mut [u8]) -> Result<()> {
        let filled = match &layout.compression {
            Compression::None => stored.get(..output.len()).map(|bytes| output.copy_from_slice(bytes)),
            Compression::PackBits => unpack_bits(stored, output),
            Compression::Lzw => self.lzw.get_or_insert_default().decode(stored, output),
            Compression::Deflate => self.inflate(stored, output),
            Compression::Zstd => zstd::Decoder::with_buffer(stored).and_then(|mut input| input.read_exact(output)).ok(),
            Compression::Fax(scheme) => fax::decode(*scheme, stored, layout.chunk_width, output),
            Compression::Jpeg { tables, to_rgb } => return decode_jpeg(layout, tables, *to_rgb, stored, output),
        };
        filled.ok_or_else(|| damaged("a strip or tile does not hold all its pixels"))
    }

    fn inflate(&mut self, stored: &[u8], output: &mut [u8]) -> Option<()> {
        match self.deflate.get_or_insert_with(Decompressor::new).zlib_decompress(stored, output) {
            Ok(size) => (size == output.len()).then_some(()),
            // The fast decompressor cannot stop part of the way, as it must in a tile that overhangs the image.
            Err(libdeflater::DecompressionError::InsufficientSpace) => {
                flate2::bufread::ZlibDecoder::new(stored).read_exact(output).ok()
            }
            Err(libdeflater::DecompressionError::BadData) => None,
        }
    }
}

fn decode_jpeg(layout: &Layout<'_>, tables: &[u8], to_rgb: bool, stored: &[u8], output: &mut [u8]) -> Result<()> {
    // The tables are a JPEG of their own. Their end marker and the chunk's start marker go.
    let stream = match (tables, stored) {
        ([tables @ .., 0xFF, 0xD9], [0xFF, 0xD8, scan @ ..]) => [tables, scan].concat(),
        _ => stored.to_vec(),
    };
    let jpeg = Jpeg::open(&stream)?;
    let (width, height) = (jpeg.width, jpeg.height);
    let mismatch = || damaged(format!("a strip or tile holds a {width}x{height} JPEG that does not fit it"));
    if width != layout.chunk_width || height > layout.chunk_height.next_multiple_of(32) {
        return Err(mismatch());
    }
    let (samples, per_pixel) = jpeg.samples(to_rgb)?;
    let rows = samples.get(..output.len()).filter(|_| per_pixel == layout.interleaved_samples());
    output.copy_from_slice(rows.ok_or_else(mismatch)?);
    Ok(())
}
