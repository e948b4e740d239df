//! Holds each format's quality, channel by channel, on three kinds of made-up image.

use std::fmt::Write;

use super::*;
use crate::formats::packing::{Search, pack_zstd};

const SIDE: usize = 48;

/// PSNR in dB of each stored channel, at the default effort and then in a draft. 99 stands for no error.
const TABLE: &str = "
BC1   photograph | 36.35 36.67 36.57       | 35.96 36.57 36.14
BC1   normals    | 32.58 31.86 37.99       | 32.26 31.83 37.86
BC1   UI         | 28.22 25.45 44.14       | 28.19 25.44 43.98
BC3   photograph | 36.35 36.67 36.57 43.34 | 35.96 36.57 36.14 42.81
BC3   normals    | 32.58 31.86 37.99 99.00 | 32.26 31.83 37.86 99.00
BC3   UI         | 28.20 25.45 44.14 45.88 | 28.19 25.44 43.98 45.33
BC4   photograph | 43.44                   | 42.87
BC4   normals    | 99.00                   | 99.00
BC4   UI         | 45.94                   | 45.35
BC5   photograph | 46.07 45.84             | 45.32 45.32
BC5   normals    | 39.77 49.80             | 39.20 49.42
BC5   UI         | 48.02 58.79             | 47.53 56.65
BC6H  photograph | 42.04 41.23 42.67       | 40.13 39.51 41.05
BC6H  normals    | 39.43 35.86 38.28       | 41.36 31.78 39.73
BC6H  UI         | 33.91 38.09 39.33       | 30.67 24.68 48.56
BC7   photograph | 37.91 37.89 38.29 38.04 | 36.98 37.00 37.34 39.35
BC7   normals    | 41.80 39.87 43.23 99.00 | 41.66 39.46 42.81 99.00
BC7   UI         | 49.03 52.87 51.02 48.51 | 47.94 49.13 49.45 48.45
ASTC4 photograph | 37.70 37.53 38.05 39.33 | 36.99 36.75 37.29 38.07
ASTC4 normals    | 40.47 45.20 40.73 99.00 | 36.51 38.81 42.07 99.00
ASTC4 UI         | 45.33 50.73 50.23 51.91 | 42.95 39.37 47.81 51.58
ASTC8 photograph | 31.01 30.89 30.58 31.06 | 31.07 30.93 30.47 28.42
ASTC8 normals    | 35.19 30.78 37.39 99.00 | 34.05 30.05 37.44 99.00
ASTC8 UI         | 27.12 25.75 30.76 32.97 | 26.59 25.88 31.04 31.29
";
/// ASTC and BC6H differ a little between processors.
const TOLERANCE: f64 = 0.15;

/// From 0 to 1: waves of random length and direction, the short ones fainter, as in a photograph.
fn field(seed: u8, x: f32, y: f32) -> f32 {
    let waves = *blake3::hash(&[seed]).as_bytes();
    let mut sum = 0.0;
    for (octave, &[across, down, phase, _]) in (0..).zip(waves.as_chunks::<4>().0) {
        let scale = 0.08 * libm::powf(1.6, octave as f32);
        let [across, down] = [across, down].map(|byte| (f32::from(byte) / 128.0 - 1.0) * scale);
        sum += libm::sinf(across * x + down * y + f32::from(phase)) / (2 + octave) as f32;
    }
    (0.5 + 0.35 * sum).clamp(0.0, 1.0)
}

fn image(texel: impl Fn(f32, f32) -> [f32; 4]) -> Vec<Rgba8> {
    let at = |index: usize| texel((index % SIDE) as f32, (index / SIDE) as f32);
    (0..SIDE * SIDE).map(|index| at(index).map(|value| (value * 255.0).round() as u8)).collect()
}

fn photograph() -> Vec<Rgba8> {
    image(|x, y| {
        let [red, green, blue] = [1, 2, 3].map(|seed| 0.75 * field(0, x, y) + 0.25 * field(seed, x, y));
        [red, green, blue, field(4, x, y)]
    })
}

fn normal_map() -> Vec<Rgba8> {
    image(|x, y| {
        let height = |x, y| 4.0 * field(5, x, y);
        let normal = glam::vec3(height(x, y) - height(x + 1.0, y), height(x, y) - height(x, y + 1.0), 1.0);
        (normal.normalize() * 0.5 + 0.5).extend(1.0).into()
    })
}

/// Flat colours with smoothed edges, on a transparent ground.
fn ui_art() -> Vec<Rgba8> {
    image(|x, y| {
        let inside = |radius: f32| (radius - glam::vec2(x - 23.0, y - 22.0).length()).clamp(0.0, 1.0);
        let stripe = f32::from((x + 2.0 * y) % 23.0 < 3.0);
        [0.9 - 0.7 * inside(14.0), 0.3 + 0.6 * stripe * inside(18.0), 0.1 + 0.7 * inside(7.0), inside(22.0)]
    })
}

fn samples() -> [(&'static str, Vec<Rgba8>); 3] {
    [("photograph", photograph()), ("normals", normal_map()), ("UI", ui_art())]
}

fn psnr_by_channel(decoded: &[Rgba8], source: &[Rgba8]) -> [f64; 4] {
    std::array::from_fn(|channel| {
        let misses = decoded.iter().zip(source).map(|(got, wanted)| got[channel].abs_diff(wanted[channel]));
        let error = misses.map(|miss| f64::from(miss).powi(2)).sum::<f64>() / source.len() as f64;
        (10.0 * (255.0 * 255.0 / error).log10()).min(99.0)
    })
}

fn decoded(format: BlockFormat, bytes: &[u8]) -> Vec<Rgba8> {
    decode_blocks(format, SIDE, SIDE, bytes).unwrap().texels
}

fn encoded(format: BlockFormat, effort: Effort, texels: &[Rgba8]) -> Vec<u8> {
    encode(format, effort, SIDE, SIDE, texels).unwrap()
}

fn through_bc6h(effort: Effort, texels: &[Rgba8]) -> Vec<Rgba8> {
    let floats: Vec<_> = texels.iter().map(|texel| texel.map(f32::from)).collect();
    let image = decode_bc6h(SIDE, SIDE, &encode_bc6h(effort, SIDE, SIDE, &floats)).unwrap();
    image.map(|texel| texel.map(|value| value.round() as u8)).texels
}

#[test]
fn the_table_of_quality_holds() {
    type RoundTrip = Box<dyn Fn(Effort, &[Rgba8]) -> Vec<Rgba8>>;
    let blocks =
        |format| -> RoundTrip { Box::new(move |effort, texels| decoded(format, &encoded(format, effort, texels))) };
    let formats = [
        ("BC1", blocks(BlockFormat::Bc1), 0..3),
        ("BC3", blocks(BlockFormat::Bc3), 0..4),
        ("BC4", blocks(BlockFormat::Bc4), 3..4),
        ("BC5", blocks(BlockFormat::Bc5), 0..2),
        ("BC6H", Box::new(through_bc6h), 0..3),
        ("BC7", blocks(BlockFormat::Bc7), 0..4),
        ("ASTC4", blocks(BlockFormat::Astc(4)), 0..4),
        ("ASTC8", blocks(BlockFormat::Astc(8)), 0..4),
    ];
    let mut found = String::new();
    for (format, round_trip, channels) in &formats {
        for (sample, texels) in samples() {
            let columns = [Effort::Production, Effort::Draft].map(|effort| {
                let psnr = psnr_by_channel(&round_trip(effort, &texels), &texels);
                psnr[channels.clone()].iter().map(|psnr| format!("{psnr:.2}")).collect::<Vec<_>>().join(" ")
            });
            writeln!(found, "{format:5} {sample:10} | {:23} | {}", columns[0], columns[1]).unwrap();
        }
    }
    let agree = |(found, wanted): (&str, &str)| match (found.parse::<f64>(), wanted.parse::<f64>()) {
        (Ok(found), Ok(wanted)) => (found - wanted).abs() <= TOLERANCE,
        _ => found == wanted,
    };
    let is_same = found.split_whitespace().count() == TABLE.split_whitespace().count()
        && found.split_whitespace().zip(TABLE.split_whitespace()).all(agree);
    assert!(is_same, "the table is now:\n{found}");
}

#[test]
fn no_bc7_channel_is_a_decibel_under_that_of_dabuilds_encoder() {
    for (sample, texels) in samples() {
        let side = SIDE as u32;
        let surface =
            intel_tex_2::RgbaSurface { data: texels.as_flattened(), width: side, height: side, stride: 4 * side };
        let theirs = intel_tex_2::bc7::compress_blocks(&intel_tex_2::bc7::alpha_basic_settings(), &surface);
        let ours = encoded(BlockFormat::Bc7, Effort::Production, &texels);
        let [ours, theirs] = [ours, theirs].map(|bytes| psnr_by_channel(&decoded(BlockFormat::Bc7, &bytes), &texels));
        assert!((0..4).all(|c| ours[c] >= theirs[c] - 1.0), "{sample}: {ours:.2?} against {theirs:.2?}");
    }
}

fn optimised(path: Path, format: BlockFormat, strength: f32, texels: &[Rgba8]) -> Vec<u8> {
    let mut bytes = encoded(format, Effort::Production, texels);
    rdo::optimise_on(path, format, strength, SIDE, texels, &mut bytes);
    bytes
}

#[test]
fn rdo_trades_a_bounded_error_for_size() {
    // Alpha follows the colour. BC7 blocks that need a line of their own for it gain little.
    let texels: Vec<_> = photograph().into_iter().map(|[red, green, blue, _]| [red, green, blue, red]).collect();
    for (format, channel) in [
        (BlockFormat::Bc1, 1),
        (BlockFormat::Bc2, 1),
        (BlockFormat::Bc3, 3),
        (BlockFormat::Bc4, 3),
        (BlockFormat::Bc5, 1),
        (BlockFormat::Bc7, 1),
    ] {
        let [off, mild, strong] = [0.0, 1.0, 16.0].map(|strength| {
            let bytes = optimised(Path::fastest(), format, strength, &texels);
            let size = pack_zstd(&bytes, Search::Records, None).unwrap().len();
            (size, psnr_by_channel(&decoded(format, &bytes), &texels)[channel])
        });
        let curve = format!("{format:?}: {off:.2?}, {mild:.2?}, {strong:.2?}");
        assert!(mild.0 <= off.0 && mild.1 > (off.1 - 1.0).min(41.0), "{curve}");
        assert!(strong.0 < off.0 * 9 / 10 && strong.1 > 28.0, "{curve}");
    }
}

#[test]
fn rdo_gives_the_same_bytes_on_every_path() {
    for format in [BlockFormat::Bc1Alpha, BlockFormat::Bc3, BlockFormat::Bc7] {
        for (sample, texels) in samples() {
            let [fastest, portable] =
                [Path::fastest(), Path::Portable].map(|path| optimised(path, format, 4.0, &texels));
            assert!(fastest == portable, "{format:?} on {sample}");
        }
    }
}

#[test]
fn opaque_blocks_and_cut_outs_stay_so_at_any_strength() {
    let mut texels = photograph();
    for texel in &mut texels {
        texel[3] = texel[3].saturating_sub(64).saturating_mul(4);
    }
    let blocks = |texels: &[Rgba8]| Band { width: SIDE, height: SIDE, texels }.blocks();
    let is_opaque = |block: &Block| block.iter().all(|texel| texel[3] == u8::MAX);
    assert!(blocks(&texels).iter().filter(|block| is_opaque(block)).count() > 10);
    for strength in [0.0, 64.0] {
        let round_trip = |format| decoded(format, &optimised(Path::fastest(), format, strength, &texels));
        for format in [BlockFormat::Bc3, BlockFormat::Bc7] {
            for (got, source) in blocks(&round_trip(format)).iter().zip(blocks(&texels)) {
                assert!(is_opaque(got) || !is_opaque(&source), "{format:?} at {strength}");
            }
        }
        assert!(round_trip(BlockFormat::Bc1).iter().all(|texel| texel[3] == u8::MAX));
        let cut_out = round_trip(BlockFormat::Bc1Alpha);
        assert!(cut_out.iter().zip(&texels).all(|(got, source)| (got[3] == u8::MAX) == (source[3] >= 128)));
        let four = optimised(Path::fastest(), BlockFormat::Bc1FourColour, strength, &texels);
        assert!(four.chunks(8).all(|block| [block[1], block[0]] > [block[3], block[2]] || block[4..] == [0; 4]));
    }
}

#[test]
fn rdo_gives_the_same_bytes_with_any_number_of_threads() {
    // Two stripes, mostly blank so that they are quick.
    let (width, mut texels) = (SIDE, vec![[0; 4]; 1 << 19]);
    texels.resize(texels.len().next_multiple_of(width * BC_SIDE) - SIDE * SIDE / 2, [0; 4]);
    texels.extend(photograph());
    let plain = encode(BlockFormat::Bc4, Effort::Draft, width, texels.len() / width, &texels).unwrap();
    let [alone, shared] = [1, 3].map(|threads| {
        let mut bytes = plain.clone();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| rdo::optimise(BlockFormat::Bc4, 4.0, width, &texels, &mut bytes));
        bytes
    });
    assert!(alone == shared && alone != plain);
}

#[test]
fn rdo_takes_any_size() {
    let texels = photograph();
    for format in [BlockFormat::Bc1, BlockFormat::Bc5, BlockFormat::Bc7] {
        for (width, height) in [(1, 1), (2, 9), (4, 40), (13, 5), (40, 1)] {
            let part: Vec<_> = texels.chunks(SIDE).take(height).flat_map(|row| &row[..width]).copied().collect();
            let mut bytes = encode(format, Effort::Production, width, height, &part).unwrap();
            rdo::optimise(format, 1.0, width, &part, &mut bytes);
            let psnr = psnr_by_channel(&decode_blocks(format, width, height, &bytes).unwrap().texels, &part)[1];
            assert!(psnr > 30.0, "{format:?} at {width}x{height}: {psnr}");
        }
    }
}
