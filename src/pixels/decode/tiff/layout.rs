//! What a TIFF's first directory says, checked against the file.

use std::io::Cursor;

use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder};
use tiff::tags::Tag;

use super::compression::Compression;
use super::predictor::Predictor;
use super::ycbcr::{self, Conversion};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::pixels::MAX_SIDE;
use crate::pixels::decode::samples::Encoding;
use crate::pixels::decode::{damaged, size};

const T4_OPTIONS: u16 = 292;
const INK_SET: u16 = 332;
const YCBCR_COEFFICIENTS: u16 = 529;
const REFERENCE_BLACK_WHITE: u16 = 532;

pub enum Model {
    WhiteIsZero,
    BlackIsZero,
    Rgb,
    Palette(Box<[[u8; 3]; 256]>),
    Cmyk,
    YCbCr(Conversion),
}

impl Model {
    /// The samples that make up a colour.
    pub fn samples(&self) -> usize {
        match self {
            Self::WhiteIsZero | Self::BlackIsZero | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr(_) => 3,
            Self::Cmyk => 4,
        }
    }
}

/// A chunk is a strip or a tile.
pub struct Layout<'a> {
    pub width: usize,
    pub height: usize,
    pub orientation: usize,
    pub model: Model,
    pub samples: usize,
    pub stores_alpha: bool,
    pub encoding: Encoding,
    pub is_float: bool,
    pub is_planar: bool,
    pub compression: Compression,
    pub predictor: Predictor,
    /// Whether the bits of each stored byte are in reverse order.
    pub bits_reversed: bool,
    /// How many pixels across and down share their chroma, where the compression does not see to that.
    pub subsampling: (usize, usize),
    pub chunk_width: usize,
    pub chunk_height: usize,
    chunks: Vec<&'a [u8]>,
}

impl<'a> Layout<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut tags = Tags(Decoder::new(Cursor::new(bytes)).map_err(library_error)?);
        let (width, height) = (tags.number(Tag::ImageWidth, 0)?, tags.number(Tag::ImageLength, 0)?);
        size::check_limits(width, height)?;
        let (bits, is_float) = tags.sample_type()?;
        let samples = tags.number(Tag::SamplesPerPixel, 1)?;
        let is_planar = samples > 1 && tags.number(Tag::PlanarConfiguration, 1)? == 2;
        let (model, compression) = tags.model_and_compression(bits, is_planar)?;
        ensure!(
            samples >= model.samples(),
            "it has {samples} samples a pixel, but its colours need {}",
            model.samples()
        );
        ensure!(
            !is_float || matches!(model, Model::WhiteIsZero | Model::BlackIsZero | Model::Rgb),
            "floating-point samples are supported for grey and RGB only"
        );
        let tagged_as_alpha = tags.number(Tag::ExtraSamples, 0)? != 0;
        let (chunk_width, chunk_height) = tags.0.chunk_dimensions();
        let layout = Self {
            width,
            height,
            orientation: tags.number(Tag::Orientation, 1)?,
            samples,
            stores_alpha: samples > model.samples() && (tagged_as_alpha || model.samples() > 1),
            encoding: Encoding { bits, big_endian: bytes[0] == b'M', is_index: matches!(model, Model::Palette(_)) },
            is_float,
            is_planar,
            predictor: Predictor::new(
                if compression.has_predictor() { tags.number(Tag::Predictor, 1)? } else { 1 },
                bits,
            )?,
            bits_reversed: tags.number(Tag::FillOrder, 1)? == 2,
            subsampling: tags.subsampling(&model)?,
            chunks: tags.chunks(bytes, &compression)?,
            model,
            compression,
            chunk_width: chunk_width as usize,
            chunk_height: chunk_height as usize,
        };
        layout.check(bytes.len())?;
        Ok(layout)
    }

    fn check(&self, file_size: usize) -> Result<()> {
        ensure!(self.chunk_width <= MAX_SIDE, "its tiles are {} wide, and the limit is {MAX_SIDE}", self.chunk_width);
        let is_plain = self.encoding.bits == 8 && self.interleaved_samples() == 3 && self.predictor == Predictor::None;
        let is_subsampled = self.subsampling != (1, 1);
        ensure!(!is_subsampled || is_plain, "subsampled YCbCr is supported only as three interleaved 8-bit samples");
        self.compression.check_samples(self.encoding.bits, self.interleaved_samples())?;

        // Chunks may overlap, so their sizes alone do not bound the image.
        let stored = self.chunks.iter().map(|chunk| chunk.len()).sum::<usize>().min(file_size);
        let pixel_bits =
            self.encoding.bits * if is_subsampled { 1 } else { self.interleaved_samples().max(self.used_samples()) };
        let expansion = self.compression.expansion();
        size::check_claim(self.width, self.height, pixel_bits, stored, expansion)?;
        size::check_claim(self.chunk_width, self.height.min(MAX_SIDE), pixel_bits, stored, expansion)
    }

    /// Colour and alpha. Further samples are never read, and their planes may be missing.
    pub fn used_samples(&self) -> usize {
        self.model.samples() + usize::from(self.stores_alpha)
    }

    /// The samples of one pixel that lie together in a chunk.
    pub fn interleaved_samples(&self) -> usize {
        if self.is_planar { 1 } else { self.samples }
    }

    /// The size of one unpacked row of a chunk.
    pub fn row_bytes(&self) -> usize {
        (self.chunk_width * self.interleaved_samples() * self.encoding.bits).div_ceil(8)
    }

    /// A chunk that the directory lacks is empty, and so fails as one that is cut short.
    pub fn chunk(&self, plane: usize, band: usize, column: usize) -> &'a [u8] {
        let (across, down) = (self.width.div_ceil(self.chunk_width), self.height.div_ceil(self.chunk_height));
        self.chunks.get((plane * down + band) * across + column).copied().unwrap_or_default()
    }
}

fn library_error(error: TiffError) -> Diagnostic {
    match error {
        TiffError::UnsupportedError(cause) => {
            Diagnostic::error(format!("it is of a kind that is not supported ({cause})"))
        }
        other => damaged(other),
    }
}

struct Tags<'a>(Decoder<Cursor<&'a [u8]>>);

impl Tags<'_> {
    /// Empty if the tag is absent.
    fn numbers<T: TryFrom<u64>>(&mut self, tag: Tag) -> Result<Vec<T>> {
        Ok(self.0.find_tag_unsigned_vec(tag).map_err(library_error)?.unwrap_or_default())
    }

    fn number(&mut self, tag: Tag, default: usize) -> Result<usize> {
        Ok(self.numbers(tag)?.first().copied().unwrap_or(default))
    }

    fn fractions<const N: usize>(&mut self, tag: u16) -> Option<[f32; N]> {
        use tiff::decoder::ifd::Value;
        let Value::List(values) = self.0.find_tag(Tag::from_u16_exhaustive(tag)).ok()?? else { return None };
        let fraction = |value: &Value| match *value {
            Value::Rational(numerator, denominator @ 1..) => Some(numerator as f32 / denominator as f32),
            _ => None,
        };
        values.iter().map(fraction).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// The depth, and whether samples are floats.
    fn sample_type(&mut self) -> Result<(usize, bool)> {
        match (self.number(Tag::SampleFormat, 1)?, self.number(Tag::BitsPerSample, 1)?) {
            (1 | 4, bits @ 1..=32) => Ok((bits, false)),
            (3, bits @ (16 | 32 | 64)) => Ok((bits, true)),
            // daBuild reads signed bytes as unsigned ones.
            (2, bits @ 1..=8) => Ok((bits, false)),
            (2, bits) => bail!("{bits}-bit signed samples are not supported; save it with unsigned ones"),
            (3, bits) => bail!("{bits}-bit floating-point samples are not supported; save it with 16 or 32 bits"),
            (format, bits) => bail!("{bits}-bit samples of format {format} are not supported"),
        }
    }

    fn model_and_compression(&mut self, bits: usize, is_planar: bool) -> Result<(Model, Compression)> {
        let model = self.model(bits)?;
        let fax_options = self.number(Tag::from_u16_exhaustive(T4_OPTIONS), 0)?;
        let tables =
            self.0.find_tag(Tag::JPEGTables).and_then(|tables| tables.map(|list| list.into_u8_vec()).transpose());
        let mut compression =
            Compression::new(self.number(Tag::Compression, 1)?, fax_options, tables.map_err(library_error)?)?;
        if let (Model::YCbCr(_), Compression::Jpeg { to_rgb, .. }) = (&model, &mut compression) {
            ensure!(!is_planar, "JPEG compression of YCbCr in separate planes is not supported");
            *to_rgb = true;
            return Ok((Model::Rgb, compression));
        }
        Ok((model, compression))
    }

    fn model(&mut self, bits: usize) -> Result<Model> {
        Ok(match self.number(Tag::PhotometricInterpretation, 1)? {
            0 => Model::WhiteIsZero,
            1 => Model::BlackIsZero,
            2 => Model::Rgb,
            3 => Model::Palette(self.palette(bits)?),
            5 if self.number(Tag::from_u16_exhaustive(INK_SET), 1)? == 1 => Model::Cmyk,
            5 => bail!("inks other than CMYK are not supported; save it as RGB"),
            6 => Model::YCbCr(Conversion {
                luma: self.fractions(YCBCR_COEFFICIENTS).unwrap_or(ycbcr::DEFAULT_LUMA),
                ranges: self.fractions(REFERENCE_BLACK_WHITE).unwrap_or(ycbcr::DEFAULT_RANGES),
            }),
            8..=10 => bail!("Lab colour is not supported; save it as RGB"),
            other => bail!("photometric interpretation {other} is not supported; save it as RGB"),
        })
    }

    fn palette(&mut self, bits: usize) -> Result<Box<[[u8; 3]; 256]>> {
        ensure!(bits <= 8, "a palette with {bits}-bit indices is not supported; save it as RGB");
        let values: Vec<u16> = self.numbers(Tag::ColorMap)?;
        let count = values.len() / 3;
        ensure!(count >= 1 << bits, "its palette has {count} colours, but needs {}", 1 << bits);
        // Entries have 16 bits, but some programs write 8.
        let shift = if values.iter().all(|&value| value < 256) { 0 } else { 8 };
        let entry = |index: usize| [0, 1, 2].map(|channel| (values[channel * count + index % count] >> shift) as u8);
        Ok(Box::new(std::array::from_fn(entry)))
    }

    fn subsampling(&mut self, model: &Model) -> Result<(usize, usize)> {
        if !matches!(model, Model::YCbCr(_)) {
            return Ok((1, 1));
        }
        match self.numbers(Tag::ChromaSubsampling)?[..] {
            [] => Ok((2, 2)),
            [across @ (1 | 2 | 4), down @ (1 | 2 | 4)] => Ok((across, down)),
            ref other => bail!("its chroma subsampling is {other:?}, and each must be 1, 2 or 4"),
        }
    }

    fn chunks<'a>(&mut self, bytes: &'a [u8], compression: &Compression) -> Result<Vec<&'a [u8]>> {
        let (offsets, sizes) = match self.0.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        // Some programs overstate the size of the last chunk. One that really is cut short fails when it is unpacked,
        // except with fax compression, where a cut row looks like a complete one.
        let is_fax = matches!(compression, Compression::Fax(_));
        let chunk = |(offset, size): (usize, usize)| {
            let rest = bytes.get(offset..).unwrap_or_default();
            rest.get(..size).unwrap_or(if is_fax { &[] } else { rest })
        };
        Ok(self.numbers(offsets)?.into_iter().zip(self.numbers(sizes)?).map(chunk).collect())
    }
}
