//! Each encoder's speed and quality on the top level of every image, beside a reference for its format.

use std::ops::Range;

use intel_tex_2::{RSurface, RgbaSurface, bc1, bc4, bc7};
use texture_bench::pixels::Image;
use texture_bench::pixels::encode::{BlockFormat, Effort, Path, decode_blocks, encode_on};

use crate::{Source, timed};

const BLOCK_SIDE: usize = 4;
/// Errors below this count as this, so that an exact image has a PSNR, about 68 dB.
const LEAST_ERROR: f64 = 0.01;

type Encoder = (String, Box<dyn Fn(&Image) -> Vec<u8>>);

fn encoder(name: &str, encode: impl Fn(&Image) -> Vec<u8> + 'static) -> Encoder {
    (name.to_owned(), Box::new(encode))
}

fn ours(format: BlockFormat) -> impl Iterator<Item = Encoder> {
    let fastest = Path::fastest();
    let rows = [
        ("draft", fastest, Effort::Draft),
        ("fastest", fastest, Effort::Fastest),
        ("default", fastest, Effort::Production),
        ("portable default", Path::Portable, Effort::Production),
        ("highest", fastest, Effort::Highest),
    ];
    rows.into_iter().map(move |(name, path, effort)| {
        encoder(&format!("blkbuild {name}"), move |image| {
            encode_on(path, format, effort, image.width, &image.texels).expect("BC formats always encode")
        })
    })
}

fn surface(image: &Image) -> RgbaSurface<'_> {
    let (width, height) = (image.width as u32, image.height as u32);
    RgbaSurface { data: image.texels.as_flattened(), width, height, stride: 4 * width }
}

fn texpresso(format: texpresso::Format, image: &Image) -> Vec<u8> {
    let params = texpresso::Params { weights: texpresso::COLOUR_WEIGHTS_UNIFORM, ..Default::default() };
    let mut bytes = vec![0; format.compressed_size(image.width, image.height)];
    format.compress(image.texels.as_flattened(), image.width, image.height, params, &mut bytes);
    bytes
}

fn bc7e(image: &Image, params: &ctt_bc7enc_rdo::bindings::bc7e_compress_block_params) -> Vec<u8> {
    let mut texels = Vec::with_capacity(image.texels.len());
    for band in image.texels.chunks(image.width * BLOCK_SIDE) {
        for left in (0..image.width).step_by(BLOCK_SIDE) {
            let block = band.chunks(image.width).flat_map(|row| &row[left..left + BLOCK_SIDE]);
            texels.extend(block.map(|&texel| u32::from_le_bytes(texel)));
        }
    }
    let blocks = ctt_bc7enc_rdo::compress_blocks_alloc(texels.len() / BLOCK_SIDE.pow(2), &texels, params);
    bytemuck::cast_slice(&blocks).to_vec()
}

/// The first is the reference.
fn others(format: BlockFormat) -> Vec<Encoder> {
    let intel = |name: &str, settings| {
        encoder(&format!("intel_tex_2 {name}"), move |image| bc7::compress_blocks(&settings, &surface(image)))
    };
    let rdo = |name: &str, params| encoder(&format!("ctt-bc7enc-rdo {name}"), move |image| bc7e(image, &params));
    match format {
        BlockFormat::Bc1 => vec![
            encoder("texpresso cluster fit", |image| texpresso(texpresso::Format::Bc1, image)),
            encoder("intel_tex_2", |image| bc1::compress_blocks(&surface(image))),
        ],
        BlockFormat::Bc4 => vec![encoder("intel_tex_2", |image| {
            let (data, width) = (&image.map(|texel| texel[3]).texels, image.width as u32);
            bc4::compress_blocks(&RSurface { data, width, height: image.height as u32, stride: width })
        })],
        _ => vec![
            intel("alpha_basic", bc7::alpha_basic_settings()),
            intel("alpha_slow", bc7::alpha_slow_settings()),
            intel("alpha_very_fast", bc7::alpha_very_fast_settings()),
            intel("alpha_ultra_fast", bc7::alpha_ultra_fast_settings()),
            rdo("basic", ctt_bc7enc_rdo::params_init_basic(false)),
            rdo("veryfast", ctt_bc7enc_rdo::params_init_veryfast(false)),
        ],
    }
}

/// Whole blocks of a source. BC1 gets it opaque, and BC4 gets green if there is no alpha.
fn input(source: &Source, format: BlockFormat) -> Image {
    let image = &source.decoded.image;
    let whole = |side: usize| (side - side % BLOCK_SIDE).max(BLOCK_SIDE);
    let mut image = image.window(0, (whole(image.width), whole(image.height)));
    let is_opaque = image.texels.iter().all(|texel| texel[3] == u8::MAX);
    match format {
        BlockFormat::Bc1 => image.update(|[red, green, blue, _]| [red, green, blue, u8::MAX]),
        BlockFormat::Bc4 if is_opaque => image.update(|texel| [texel[1]; 4]),
        _ => {}
    }
    image
}

struct Score {
    seconds: f64,
    /// The mean squared error of each stored channel.
    errors: Vec<f64>,
}

fn psnr(errors: &[f64]) -> f64 {
    10.0 * (255.0 * 255.0 / (errors.iter().sum::<f64>() / errors.len() as f64).max(LEAST_ERROR)).log10()
}

fn score(encoder: &Encoder, format: BlockFormat, channels: Range<usize>, image: &Image) -> Score {
    let (bytes, seconds) = timed(|| encoder.1(image));
    let decoded = decode_blocks(format, image.width, image.height, &bytes).expect("the encoder wrote every block");
    let error = |channel: usize| {
        let misses =
            decoded.texels.iter().zip(&image.texels).map(|(got, wanted)| got[channel].abs_diff(wanted[channel]));
        misses.map(|miss| f64::from(miss).powi(2)).sum::<f64>() / image.texels.len() as f64
    };
    Score { seconds, errors: channels.map(error).collect() }
}

/// The least of a figure over the images, with the image's name.
fn worst(sources: &[Source], figures: impl Iterator<Item = f64>) -> String {
    let least = figures.zip(sources).min_by(|a, b| a.0.total_cmp(&b.0));
    least.map(|(figure, source)| format!("{figure:+.2} {}", source.name)).unwrap_or_default()
}

pub fn report(sources: &[Source], filter: &str) {
    println!(
        "| Encoder | MP/s | Mean PSNR | Worst image, dB from the reference | Worst channel |\n|---|---|---|---|---|"
    );
    for (format, channels) in [(BlockFormat::Bc1, 0..3), (BlockFormat::Bc4, 3..4), (BlockFormat::Bc7, 0..4)] {
        let name = |encoder: &Encoder| format!("{} {}", format!("{format:?}").to_uppercase(), encoder.0);
        let mut encoders = others(format);
        let reference = encoders.remove(0);
        encoders.extend(ours(format));
        encoders.retain(|encoder| name(encoder).contains(filter));
        if encoders.is_empty() && !name(&reference).contains(filter) {
            continue;
        }
        let images: Vec<Image> = sources.iter().map(|source| input(source, format)).collect();
        let scores = |encoder| images.iter().map(|image| score(encoder, format, channels.clone(), image)).collect();
        let bar: Vec<Score> = scores(&reference);
        let print = |name: String, scores: &[Score]| {
            let megapixels = images.iter().map(|image| image.texels.len() as f64).sum::<f64>() / 1e6;
            let speed = megapixels / scores.iter().map(|score| score.seconds).sum::<f64>();
            let mean = scores.iter().map(|score| psnr(&score.errors)).sum::<f64>() / scores.len() as f64;
            let pairs = || scores.iter().zip(&bar).map(|(score, bar)| (&score.errors, &bar.errors));
            let image = worst(sources, pairs().map(|(errors, bar)| psnr(errors) - psnr(bar)));
            let least_channel = |(errors, bar): (&Vec<f64>, &Vec<f64>)| {
                errors.iter().zip(bar).map(|(&error, &bar)| psnr(&[error]) - psnr(&[bar])).fold(f64::MAX, f64::min)
            };
            println!("| {name} | {speed:.1} | {mean:.2} | {image} | {} |", worst(sources, pairs().map(least_channel)));
        };
        print(name(&reference) + " (reference)", &bar);
        encoders.iter().for_each(|encoder| print(name(encoder), &scores(encoder)));
    }
}
