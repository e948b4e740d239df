//! Where a cold export's CPU time goes, with the default mip filter and gamma.

use blkbuild::bench::{
    BlockFormat, Decoded, Edge, Effort, Filter, Gamma, Image, Result, Rounding, Search, decode, encode, mips,
    pack_lzma, pack_lzma_blocks, pack_zstd,
};

use crate::{Source, extension, timed};

const GAMMA: f32 = 2.2;

type Packer = (&'static str, fn(&[u8]) -> Result<Vec<u8>>);

const PACKERS: [Packer; 5] = [
    ("zstd, draft", |data| pack_zstd(data, Search::Level(1), None)),
    ("zstd, default", |data| pack_zstd(data, Search::Records, None)),
    ("zstd, level 18 as in daBuild", |data| pack_zstd(data, Search::Level(18), None)),
    ("LZMA", |data| Ok(pack_lzma_blocks(data, 16))),
    ("LZMA, level 9 as in daBuild", |data| pack_lzma(data, 9)),
];

fn mips_of(top: &Image) -> Vec<Image> {
    let (count, gamma) = (top.width.max(top.height).ilog2() as usize, Gamma::new(GAMMA, Rounding::Nearest));
    if top.width.is_power_of_two() && top.height.is_power_of_two() {
        mips::power_of_two(top, count, Filter::Box, &gamma)
    } else {
        mips::resampled(top, |texel| gamma.decode(texel), count, (Filter::Box, Edge::Wrap), &gamma)
    }
}

/// Runs a stage on each input, and prints its time and the bytes that `size` finds in its results.
fn stage<I, O>(name: &str, inputs: &[I], job: impl Fn(&I) -> O, size: impl Fn(&O) -> usize) -> Vec<O> {
    let (outputs, seconds): (Vec<O>, Vec<f64>) = inputs.iter().map(|input| timed(|| job(input))).unzip();
    println!("| {name} | {:.3} | {} |", seconds.iter().sum::<f64>(), outputs.iter().map(size).sum::<usize>());
    outputs
}

pub(crate) fn report(sources: &[Source], filter: &str) {
    println!("| Stage | CPU seconds | Bytes out |\n|---|---|---|");
    let bytes_of = |image: &Image| size_of_val(image.texels.as_slice());
    let read = |source: &Source| decode(extension(&source.name), &source.bytes).expect("it was read before").image;
    stage("decode", sources, read, bytes_of);
    let all_bytes = |mips: &Vec<Image>| mips.iter().map(bytes_of).sum();
    let mips = stage("mips", sources, |source| mips_of(&source.decoded.image), all_bytes);
    let chains: Vec<_> = sources.iter().map(|source| &source.decoded).zip(&mips).collect();

    for (family, formats) in [("DXT", [BlockFormat::Bc1, BlockFormat::Bc3]), ("BC7", [BlockFormat::Bc7; 2])] {
        for (label, effort, packers) in
            [("draft", Effort::Draft, &PACKERS[..1]), ("default", Effort::Production, &PACKERS[1..])]
        {
            let name = format!("{family} {label}");
            if !name.contains(filter) {
                continue;
            }
            let encode_chain = |&(decoded, mips): &(&Decoded, &Vec<Image>)| {
                let format = formats[usize::from(decoded.has_alpha)];
                let level = |level: &Image| encode(format, effort, level.width, level.height, &level.texels);
                let levels: Result<Vec<_>> = mips.iter().rev().chain([&decoded.image]).map(level).collect();
                levels.expect("BC formats always encode").concat()
            };
            let payloads = stage(&format!("{name}: encode"), &chains, encode_chain, Vec::len);
            for (packer, pack) in packers {
                let job = |data: &Vec<u8>| pack(data).expect("any bytes pack");
                stage(&format!("{name}: {packer}"), &payloads, job, Vec::len);
            }
        }
    }
}
