//! What `rdo` buys and costs on the top level of every image, packed with zstd.

use std::ops::Range;

use blkbuild::bench::{BlockFormat, Effort, Search, encode, pack_zstd, rdo};

use crate::encoders::{Format, errors, input, psnr};
use crate::{Source, timed};

const STRENGTHS: [f32; 4] = [0.25, 1.0, 4.0, 16.0];

/// With their names, and the channels that they store.
const FORMATS: [(&str, BlockFormat, Range<usize>); 4] = [
    ("DXT1", BlockFormat::Bc1, 0..3),
    ("DXT5", BlockFormat::Bc3, 0..4),
    ("BC5", BlockFormat::Bc5, 0..2),
    ("BC7", BlockFormat::Bc7, 0..4),
];

pub(crate) fn report(sources: &[Source], filter: &str) {
    println!("| Format | {} | MP/s |", STRENGTHS.map(|strength| format!("`rdo:r={strength}`")).join(" | "));
    println!("|---|---|---|---|---|---|");
    for (name, format, channels) in FORMATS.into_iter().filter(|row| row.0.contains(filter)) {
        let (mut sizes, mut gains) = ([0.0; STRENGTHS.len()], [0.0; STRENGTHS.len()]);
        let (mut texels, mut seconds) = (0, 0.0);
        for source in sources {
            let image = input(source, Format::Blocks(format));
            let size = |bytes: &[u8]| pack_zstd(bytes, Search::Records, None).expect("any bytes pack").len() as f64;
            let quality = |bytes: &[u8]| psnr(&errors(Format::Blocks(format), channels.clone(), &image, bytes));
            let plain =
                encode(format, Effort::Production, image.width, image.height, &image.texels).expect("it encodes");
            let (plain_size, plain_quality) = (size(&plain), quality(&plain));
            for (column, strength) in STRENGTHS.into_iter().enumerate() {
                let (bytes, time) = timed(|| {
                    let mut bytes = plain.clone();
                    rdo::optimise(format, strength, image.width, &image.texels, &mut bytes);
                    bytes
                });
                sizes[column] += size(&bytes) / plain_size / sources.len() as f64;
                gains[column] += (quality(&bytes) - plain_quality) / sources.len() as f64;
                texels += image.texels.len();
                seconds += time;
            }
        }
        let cells: Vec<_> = sizes.iter().zip(gains).map(|(size, gain)| format!("{size:.2}, {gain:+.1} dB")).collect();
        println!("| {name} | {} | {:.1} |", cells.join(" | "), texels as f64 / 1e6 / seconds);
    }
}
