//! Each encoder's speed and quality on the top level of every image, beside a reference for its format.

use std::ops::Range;

use blkbuild::bench::{BlockFormat, Effort, Image, Path, decode_bc6h, decode_blocks, encode_bc6h, encode_on};
use ctt_astcenc::Preset;
use ctt_bc7enc_rdo::{params_init_basic, params_init_veryfast};
use intel_tex_2::{bc6h, bc7};

use crate::{Source, others, timed};

const BC_SIDE: usize = 4;
/// Errors below this count as this, so that an exact image has a PSNR, about 68 dB.
const LEAST_ERROR: f64 = 0.01;
/// BC6H holds an 8-bit value divided by this.
const BC6H_BYTE_SCALE: f32 = 256.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Blocks(BlockFormat),
    Bc6h,
}

/// With their names, and the channels that they store.
const FORMATS: [(&str, Format, Range<usize>); 6] = [
    ("BC1", Format::Blocks(BlockFormat::Bc1), 0..3),
    ("BC4", Format::Blocks(BlockFormat::Bc4), 3..4),
    ("BC6H", Format::Bc6h, 0..3),
    ("BC7", Format::Blocks(BlockFormat::Bc7), 0..4),
    ("ASTC 4x4", Format::Blocks(BlockFormat::Astc(4)), 0..4),
    ("ASTC 8x8", Format::Blocks(BlockFormat::Astc(8)), 0..4),
];

type Encode = Box<dyn FnMut(&Image) -> Vec<u8>>;

struct Encoder {
    name: &'static str,
    encode: Encode,
}

fn encoder(name: &'static str, encode: impl FnMut(&Image) -> Vec<u8> + 'static) -> Encoder {
    Encoder { name, encode: Box::new(encode) }
}

pub fn as_floats(image: &Image) -> Image<[f32; 4]> {
    image.map(|texel| texel.map(|byte| f32::from(byte) / BC6H_BYTE_SCALE))
}

fn ours(format: Format) -> Vec<Encoder> {
    let row = |name, path, effort| {
        encoder(name, move |image| match format {
            Format::Bc6h => encode_bc6h(effort, image.width, image.height, &as_floats(image).texels),
            Format::Blocks(format) => encode_on(path, format, effort, image.width, &image.texels).expect("it encodes"),
        })
    };
    let mut rows = vec![
        row("blkbuild draft", Path::fastest(), Effort::Draft),
        row("blkbuild default", Path::fastest(), Effort::Production),
        row("blkbuild highest", Path::fastest(), Effort::Highest),
    ];
    if !matches!(format, Format::Bc6h | Format::Blocks(BlockFormat::Astc(_))) {
        rows.push(row("blkbuild fastest", Path::fastest(), Effort::Fastest));
        rows.push(row("blkbuild portable default", Path::Portable, Effort::Production));
    }
    rows
}

/// The first is the reference.
fn theirs(format: Format) -> Vec<Encoder> {
    let intel_bc6h = |name, settings| encoder(name, move |image| others::intel_bc6h(image, &settings));
    let intel_bc7 = |name, settings| encoder(name, move |image| others::intel_bc7(image, &settings));
    let bc7e = |name, params| encoder(name, move |image| others::bc7e(image, &params));
    match format {
        Format::Blocks(BlockFormat::Bc1) => {
            vec![encoder("texpresso cluster fit", others::texpresso_bc1), encoder("intel_tex_2", others::intel_bc1)]
        }
        Format::Blocks(BlockFormat::Bc4) => vec![encoder("intel_tex_2", others::intel_bc4)],
        Format::Blocks(BlockFormat::Astc(side)) => vec![
            encoder("astcenc medium", others::astcenc(side, Preset::Medium)),
            encoder("astcenc fast", others::astcenc(side, Preset::Fast)),
        ],
        Format::Blocks(_) => vec![
            intel_bc7("intel_tex_2 alpha_basic", bc7::alpha_basic_settings()),
            intel_bc7("intel_tex_2 alpha_slow", bc7::alpha_slow_settings()),
            intel_bc7("intel_tex_2 alpha_very_fast", bc7::alpha_very_fast_settings()),
            intel_bc7("intel_tex_2 alpha_ultra_fast", bc7::alpha_ultra_fast_settings()),
            bc7e("ctt-bc7enc-rdo basic", params_init_basic(false)),
            bc7e("ctt-bc7enc-rdo veryfast", params_init_veryfast(false)),
        ],
        Format::Bc6h => vec![
            intel_bc6h("intel_tex_2 slow", bc6h::slow_settings()),
            intel_bc6h("intel_tex_2 basic", bc6h::basic_settings()),
        ],
    }
}

/// Whole blocks of a source. BC1 gets it opaque, and BC4 gets green if there is no alpha.
pub(crate) fn input(source: &Source, format: Format) -> Image {
    let image = &source.decoded.image;
    let whole = |side: usize| (side - side % BC_SIDE).max(BC_SIDE);
    let mut image = image.window(0, (whole(image.width), whole(image.height)));
    let is_opaque = image.texels.iter().all(|texel| texel[3] == u8::MAX);
    match format {
        Format::Blocks(BlockFormat::Bc1) => image.update(|[red, green, blue, _]| [red, green, blue, u8::MAX]),
        Format::Blocks(BlockFormat::Bc4) if is_opaque => image.update(|texel| [texel[1]; 4]),
        _ => {}
    }
    image
}

/// On the scale of bytes.
fn decoded(format: Format, (width, height): (usize, usize), bytes: &[u8]) -> Image<[f32; 4]> {
    let image = match format {
        Format::Bc6h => {
            decode_bc6h(width, height, bytes).map(|image| image.map(|texel| texel.map(|value| value * BC6H_BYTE_SCALE)))
        }
        Format::Blocks(format) => {
            decode_blocks(format, width, height, bytes).map(|image| image.map(|texel| texel.map(f32::from)))
        }
    };
    image.expect("the encoder wrote every block")
}

struct Score {
    seconds: f64,
    /// The mean squared error of each stored channel.
    errors: Vec<f64>,
}

pub(crate) fn psnr(errors: &[f64]) -> f64 {
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    10.0 * (255.0 * 255.0 / mean.max(LEAST_ERROR)).log10()
}

/// The mean squared error of each of these channels.
pub(crate) fn errors(format: Format, channels: Range<usize>, image: &Image, bytes: &[u8]) -> Vec<f64> {
    let decoded = decoded(format, image.size(), bytes);
    let error = |channel: usize| {
        let pairs = decoded.texels.iter().zip(&image.texels);
        let misses = pairs.map(|(got, wanted)| f64::from(got[channel]) - f64::from(wanted[channel]));
        misses.map(|miss| miss * miss).sum::<f64>() / image.texels.len() as f64
    };
    channels.map(error).collect()
}

fn score(encoder: &mut Encoder, format: Format, channels: Range<usize>, image: &Image) -> Score {
    let (bytes, seconds) = timed(|| (encoder.encode)(image));
    Score { seconds, errors: errors(format, channels, image, &bytes) }
}

/// The least of a figure over the images, with the image's name.
fn worst(sources: &[Source], figures: impl Iterator<Item = f64>) -> String {
    let least = figures.zip(sources).min_by(|a, b| a.0.total_cmp(&b.0));
    least.map(|(figure, source)| format!("{figure:+.2} {}", source.name)).unwrap_or_default()
}

/// In dB, in the channel that is furthest behind.
fn least_channel_gain(score: &Score, reference: &Score) -> f64 {
    let pairs = score.errors.iter().zip(&reference.errors);
    pairs.map(|(&error, &reference)| psnr(&[error]) - psnr(&[reference])).fold(f64::MAX, f64::min)
}

fn print_row(name: &str, sources: &[Source], scores: &[Score], reference: &[Score]) {
    let texels: usize = sources.iter().map(|source| source.decoded.image.texels.len()).sum();
    let speed = texels as f64 / 1e6 / scores.iter().map(|score| score.seconds).sum::<f64>();
    let mean = scores.iter().map(|score| psnr(&score.errors)).sum::<f64>() / scores.len() as f64;
    let pairs = || scores.iter().zip(reference);
    let image = worst(sources, pairs().map(|(score, reference)| psnr(&score.errors) - psnr(&reference.errors)));
    let channel = worst(sources, pairs().map(|(score, reference)| least_channel_gain(score, reference)));
    println!("| {name} | {speed:.1} | {mean:.2} | {image} | {channel} |");
}

pub(crate) fn report(sources: &[Source], filter: &str) {
    println!("| Encoder | MP/s | Mean PSNR | Worst image, dB from the reference | Worst channel |");
    println!("|---|---|---|---|---|");
    for (format_name, format, channels) in FORMATS {
        let name = |encoder: &Encoder| format!("{format_name} {}", encoder.name);
        let mut encoders = theirs(format);
        let mut reference = encoders.remove(0);
        encoders.extend(ours(format));
        encoders.retain(|encoder| name(encoder).contains(filter));
        if encoders.is_empty() && !name(&reference).contains(filter) {
            continue;
        }
        let images: Vec<Image> = sources.iter().map(|source| input(source, format)).collect();
        let scores = |encoder: &mut Encoder| -> Vec<Score> {
            images.iter().map(|image| score(encoder, format, channels.clone(), image)).collect()
        };
        let reference_scores = scores(&mut reference);
        print_row(&format!("{} (reference)", name(&reference)), sources, &reference_scores, &reference_scores);
        for encoder in &mut encoders {
            print_row(&name(encoder), sources, &scores(encoder), &reference_scores);
        }
    }
}
