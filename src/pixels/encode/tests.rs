//! Round trips through independent decoders, at every awkward size.

use super::*;

const FORMATS: [BlockFormat; 11] = [
    BlockFormat::Bc1,
    BlockFormat::Bc1FourColour,
    BlockFormat::Bc1Alpha,
    BlockFormat::Bc2,
    BlockFormat::Bc3,
    BlockFormat::Bc4,
    BlockFormat::Bc5,
    BlockFormat::Bc7,
    BlockFormat::Astc(4),
    BlockFormat::Astc(8),
    BlockFormat::Astc(12),
];

fn noise(count: usize) -> Vec<Rgba8> {
    let mut texels = vec![[0; 4]; count];
    blake3::Hasher::new().finalize_xof().fill(texels.as_flattened_mut());
    texels
}

fn round_trip(format: BlockFormat, width: usize, texels: &[Rgba8]) -> Vec<Rgba8> {
    let height = texels.len() / width;
    let bytes = encode(format, Effort::Production, width, height, texels).unwrap();
    let side = format.block_side();
    assert_eq!(bytes.len(), width.div_ceil(side) * height.div_ceil(side) * format.block_bytes());
    decode_blocks(format, width, height, &bytes).unwrap().texels
}

fn largest_error(format: BlockFormat, width: usize, texels: &[Rgba8]) -> u8 {
    let stored = match format {
        BlockFormat::Bc1 | BlockFormat::Bc1FourColour | BlockFormat::Bc1Alpha => 0..3,
        BlockFormat::Bc4 => 3..4,
        BlockFormat::Bc5 => 0..2,
        _ => 0..4,
    };
    let pairs = round_trip(format, width, texels).into_iter().zip(texels);
    pairs
        .flat_map(|(got, wanted)| stored.clone().map(move |channel| got[channel].abs_diff(wanted[channel])))
        .max()
        .unwrap()
}

#[test]
fn gradients_survive_at_any_size() {
    for format in FORMATS {
        for (width, height) in [(1, 1), (2, 1), (1, 7), (3, 3), (4, 4), (13, 5), (25, 14)] {
            let shades = (0..width * height).map(|index| (index % width * 2 + index / width * 3) as u8);
            let texels: Vec<_> = shades.map(|shade| [40 + shade, 200 - shade, 90, 255 - shade]).collect();
            let allowed = match format {
                BlockFormat::Astc(12) => 16,
                BlockFormat::Bc2 => 8,
                _ => 6,
            };
            let error = largest_error(format, width, &texels);
            assert!(error <= allowed, "{format:?} at {width}x{height} is off by {error}");
        }
    }
}

#[test]
fn flat_blocks_are_nearly_exact() {
    for value in 0..=255 {
        let texel = [[value, value, 255 - value, value]];
        assert!(largest_error(BlockFormat::Bc3, 1, &texel) <= 2, "{value}");
        assert_eq!(largest_error(BlockFormat::Bc4, 1, &texel), 0);
        assert_eq!(largest_error(BlockFormat::Bc7, 1, &texel), 0, "{value}");
    }
}

/// The sixteen values of a BC4 block, with steps as Direct3D defines them.
fn exact_channel(block: &[u8]) -> [f32; TEXELS] {
    let [first, second] = [block[0], block[1]].map(f32::from);
    let steps = if first > second { 7.0 } else { 5.0 };
    let choices = u64::from_le_bytes(*block.first_chunk().unwrap()) >> 16;
    std::array::from_fn(|texel| match choices >> (3 * texel) & 7 {
        0 => first,
        1 => second,
        6 if first <= second => 0.0,
        7 if first <= second => 255.0,
        choice => first + (second - first) * (choice - 1) as f32 / steps,
    })
}

/// The same for the green of a four-colour block.
fn exact_green(block: &[u8]) -> [f32; TEXELS] {
    let bits = u64::from_le_bytes(*block.first_chunk().unwrap());
    let [first, second] = [5, 21].map(|shift| bits >> shift & 63).map(|green| (green << 2 | green >> 4) as f32);
    let shares = [0.0, 1.0, 1.0 / 3.0, 2.0 / 3.0];
    std::array::from_fn(|texel| first + (second - first) * shares[(bits >> (32 + 2 * texel) & 3) as usize])
}

#[test]
fn smooth_images_are_neither_brighter_nor_darker_on_a_gpu() {
    let slopes = noise(1024);
    let block = |&[start, across, down, _]: &Rgba8| -> Block {
        std::array::from_fn(|texel| {
            [start / 2 + (texel as u8 % 4 * (across % 16) + texel as u8 / 4 * (down % 16)) / 3; 4]
        })
    };
    let texels: Vec<Rgba8> = slopes.iter().flat_map(block).collect();
    type Decoder = fn(&[u8]) -> [f32; TEXELS];
    let channels: [(BlockFormat, usize, Decoder); 6] = [
        (BlockFormat::Bc1FourColour, 0, exact_green),
        (BlockFormat::Bc3, 0, exact_channel),
        (BlockFormat::Bc3, 8, exact_green),
        (BlockFormat::Bc4, 0, exact_channel),
        (BlockFormat::Bc5, 0, exact_channel),
        (BlockFormat::Bc5, 8, exact_channel),
    ];
    for (format, offset, decode) in channels {
        for effort in EFFORTS {
            let bytes = encode(format, effort, BC_SIDE, texels.len() / BC_SIDE, &texels).unwrap();
            let decoded = bytes.chunks(format.block_bytes()).flat_map(|block| decode(&block[offset..]));
            let total: f32 = decoded.zip(&texels).map(|(got, wanted)| got - f32::from(wanted[1])).sum();
            let mean = total / texels.len() as f32;
            assert!(mean.abs() < 0.1, "{format:?} at byte {offset} and {effort:?} is off by {mean}");
        }
    }
}

#[test]
fn a_channel_that_spans_at_most_eight_values_is_exact() {
    for (least, span) in [(0, 3), (100, 1), (100, 7), (252, 3)] {
        let texels: Block = std::array::from_fn(|texel| [least + texel as u8 % (span + 1); 4]);
        let bytes = encode(BlockFormat::Bc4, Effort::Draft, BC_SIDE, BC_SIDE, &texels).unwrap();
        assert_eq!(exact_channel(&bytes), texels.map(|texel| f32::from(texel[3])));
    }
}

#[test]
fn only_cutout_bc1_is_transparent() {
    let mut texels = noise(32 * 32);
    texels[..32 * 4].fill([0; 4]);
    assert!(round_trip(BlockFormat::Bc1, 32, &texels).iter().all(|texel| texel[3] == 255));
    let cutout = round_trip(BlockFormat::Bc1Alpha, 32, &texels);
    assert!(cutout.iter().zip(&texels).all(|(got, source)| (got[3] == 255) == (source[3] >= 128)));
    let four = encode(BlockFormat::Bc1FourColour, Effort::Production, 32, 32, &texels).unwrap();
    assert!(four.chunks(8).all(|block| [block[1], block[0]] > [block[3], block[2]] || block[4..] == [0; 4]));
}

#[test]
fn a_block_does_not_depend_on_the_rest_of_the_image() {
    let (width, height) = (120, 96);
    let texels = noise(width * height);
    for format in FORMATS {
        let side = format.block_side();
        let whole = encode(format, Effort::Draft, width, height, &texels).unwrap();
        let corner: Vec<_> =
            texels.chunks(width).skip(height - side).flat_map(|row| &row[width - side..]).copied().collect();
        assert!(whole.ends_with(&encode(format, Effort::Draft, side, side, &corner).unwrap()), "{format:?}");
    }
}

#[test]
fn bc6h_keeps_its_range_and_clamps_the_rest() {
    for (value, wanted) in [(0.25, 0.25), (3000.0, 3000.0), (f32::INFINITY, 65504.0), (-1.0, 0.0), (f32::NAN, 0.0)] {
        let bytes = encode_bc6h(Effort::Production, 5, 1, &[[value; 4]; 5]);
        for [red, ..] in decode_bc6h(5, 1, &bytes).unwrap().texels {
            assert!((red - wanted).abs() <= wanted * 0.01, "{value} became {red}");
        }
    }
}

#[test]
fn too_few_blocks_are_refused() {
    for format in FORMATS {
        assert!(decode_blocks(format, 13, 13, &[0; 48]).is_err());
        assert!(decode_blocks(format, usize::MAX, usize::MAX, &[0; 48]).is_err());
    }
}

const EFFORTS: [Effort; 4] = [Effort::Draft, Effort::Fastest, Effort::Production, Effort::Highest];
const SAMPLE_WIDTH: usize = 32;

/// Rows of blocks of each kind that an encoder must tell apart.
fn varied() -> Vec<Rgba8> {
    let noise = noise(SAMPLE_WIDTH * 48);
    let texel = |index: usize| {
        let (x, y, [red, green, blue, alpha]) = (index % SAMPLE_WIDTH, index / SAMPLE_WIDTH, noise[index]);
        let of_block = |number: usize| noise[y / 4 * SAMPLE_WIDTH + x / 4 * 3 + number];
        let opaque = |[red, green, blue, _]: Rgba8| [red, green, blue, 255];
        let shaded = |texel: Rgba8, shade: u8| texel.map(|value| value / 2 + shade);
        match y / 4 {
            0 => of_block(0),
            1 => of_block(usize::from(red % 2)),
            2 => opaque(of_block(usize::from(x % 4 + y % 4 > 3))),
            3 => opaque(shaded(of_block(x % 4 / 2), red / 8)),
            4 => opaque(shaded(of_block((x % 4).min(2)), red / 4)),
            5 => opaque(shaded(of_block((y % 4).max(1) - 1), red / 32)),
            6 => [red / 8, red / 8 + 50, red / 16, alpha / 128 * 255],
            7 => [green, alpha / 4, alpha / 4, alpha / 4],
            8 => shaded(of_block(y % 4 / 2), red / 16),
            9 => shaded(of_block(0), red / 2),
            10 => opaque(shaded(of_block(x % 4 / 2), red % 4 * 20)),
            _ => [red, green, blue, alpha],
        }
    };
    (0..noise.len()).map(texel).collect()
}

#[test]
fn every_path_gives_the_same_bytes() {
    let texels = varied();
    let mut hashes = String::new();
    for (format, effort) in FORMATS[..8].iter().flat_map(|&format| EFFORTS.map(|effort| (format, effort))) {
        let on = |path| encode_on(path, format, effort, SAMPLE_WIDTH, &texels).unwrap();
        let fastest = on(Path::fastest());
        assert!(fastest == on(Path::Portable), "{format:?} at {effort:?}");
        hashes += &format!("{format:?} at {effort:?}: {}\n", &blake3::hash(&fastest).to_hex()[..16]);
    }
    // ARM64 has only one path, so it is held to the bytes that x86-64 makes.
    insta::assert_snapshot!(hashes);
}

#[test]
fn a_block_does_not_depend_on_the_others_in_its_lanes() {
    let texels = varied();
    for format in [BlockFormat::Bc1Alpha, BlockFormat::Bc3, BlockFormat::Bc7] {
        let encoded = |texels: &[Rgba8]| encode_on(Path::fastest(), format, Effort::Production, 4, texels).unwrap();
        let blocks = Band { width: SAMPLE_WIDTH, height: texels.len() / SAMPLE_WIDTH, texels: &texels }.blocks();
        let alone: Vec<u8> = blocks.iter().flat_map(|block| encoded(block)).collect();
        assert!(encoded(blocks.as_flattened()) == alone, "{format:?}");
    }
}

#[test]
fn bc7_uses_every_mode_and_is_as_good_as_dabuilds_encoder_on_each_kind_of_block() {
    let texels = varied();
    let (width, height) = (SAMPLE_WIDTH as u32, texels.len() / SAMPLE_WIDTH);
    let surface =
        intel_tex_2::RgbaSurface { data: texels.as_flattened(), width, height: height as u32, stride: 4 * width };
    let theirs = intel_tex_2::bc7::compress_blocks(&intel_tex_2::bc7::alpha_basic_settings(), &surface);
    let ours = encode(BlockFormat::Bc7, Effort::Production, SAMPLE_WIDTH, height, &texels).unwrap();
    assert_eq!(ours.chunks(16).fold(0, |modes, block| modes | 1 << block[0].trailing_zeros()), 0xFF);

    let errors = |bytes: &[u8]| -> Vec<u32> {
        let decoded = decode_blocks(BlockFormat::Bc7, SAMPLE_WIDTH, height, bytes).unwrap().texels;
        let pairs = decoded.as_flattened().iter().zip(texels.as_flattened());
        let squares: Vec<u32> = pairs.map(|(&got, &wanted)| u32::from(got.abs_diff(wanted)).pow(2)).collect();
        squares.chunks(4 * BC_SIDE * SAMPLE_WIDTH).map(|row| row.iter().sum()).collect()
    };
    for (kind, (ours, theirs)) in errors(&ours).into_iter().zip(errors(&theirs)).enumerate() {
        // The constant is one step in one of eight values.
        assert!(ours <= theirs + theirs / 10 + 64, "kind {kind}: {ours} against {theirs}");
    }
}
