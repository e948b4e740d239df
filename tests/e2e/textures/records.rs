//! Reads texture packs of version 3, without the program's help.

use std::collections::BTreeMap;
use std::io::Read;

use crate::fixture::Scratch;

pub const LINEAR: u32 = 0x8000;
const SMALLEST_FIRST: u32 = 0x4_0000;

#[derive(Debug, PartialEq)]
pub struct Record {
    pub format: [u8; 4],
    /// Without the packing bits.
    pub flags: u32,
    pub packing: &'static str,
    /// Width, height and levels.
    pub shape: (usize, usize, usize),
    pub hq_levels: u8,
    /// Unpacked.
    pub payload: Vec<u8>,
}

impl Record {
    /// The RGBA texels of one level of a flat ARGB texture.
    pub fn level(&self, level: usize) -> Vec<[u8; 4]> {
        let (width, height, levels) = self.shape;
        let size = |level: usize| (width >> level).max(1) * (height >> level).max(1);
        let earlier = if self.flags & SMALLEST_FIRST == 0 { 0..level } else { level + 1..levels };
        let texels = &self.payload.as_chunks::<4>().0[earlier.map(size).sum()..][..size(level)];
        texels.iter().map(|&[blue, green, red, alpha]| [red, green, blue, alpha]).collect()
    }

    pub fn channel(&self, level: usize, channel: usize) -> Vec<u8> {
        self.level(level).iter().map(|texel| texel[channel]).collect()
    }
}

pub fn read_all(scratch: &Scratch, folder: &str) -> BTreeMap<String, Record> {
    let packs = scratch.files(folder).into_iter().filter(|(name, _)| name.ends_with(".dxp.bin"));
    packs.flat_map(|(_, pack)| read(&pack)).collect()
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize
}

fn read(pack: &[u8]) -> Vec<(String, Record)> {
    let index = &pack[16..];
    let entry = |number: usize| {
        let name = index[word(index, word(index, 0) + 8 * number)..].split(|&byte| byte == 0).next().unwrap();
        let header = &index[word(index, 16) + 32 * number..];
        let place = &index[word(index, 32) + 12 * number..];
        let (packing, payload) = unpack(header, &pack[word(place, 4)..][..word(place, 8)]);
        let record = Record {
            format: *header[4..].first_chunk().unwrap(),
            flags: word(header, 8) as u32 & 0x1FFF_FFFF,
            packing,
            shape: (word(header, 12) & 0xFFFF, word(header, 12) >> 16, header[16].into()),
            hq_levels: header[17],
            payload,
        };
        (String::from_utf8(name.to_vec()).unwrap(), record)
    };
    (0..word(pack, 8)).map(entry).collect()
}

fn unpack(header: &[u8], stored: &[u8]) -> (&'static str, Vec<u8>) {
    use liblzma::stream::{Filters, Stream};
    let (packing, mut reader): (_, Box<dyn Read>) = match word(header, 8) >> 29 {
        0 => ("raw", Box::new(stored)),
        1 => ("zstd", Box::new(zstd::Decoder::new(stored).unwrap())),
        2 => {
            let stream = Stream::new_raw_decoder(Filters::new().lzma1_properties(&stored[..5]).unwrap()).unwrap();
            ("lzma", Box::new(liblzma::read::XzDecoder::new_stream(&stored[5..], stream)))
        }
        _ => ("zlib", Box::new(flate2::read::ZlibDecoder::new(stored))),
    };
    let mut payload = vec![0; word(header, 24)];
    reader.read_exact(&mut payload).unwrap();
    (packing, payload)
}
