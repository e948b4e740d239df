//! The resource classes that need no shaders, one file for each, and the reader that they share.

mod a2d;
mod characters;
mod check;
mod collision;
mod effects;
mod fast_phys;
mod land;
mod phys_obj;
mod plain;
mod skeleton;
mod vehicles;

use crate::dag_writer::{Node, node, scene};
use crate::fixture::Scratch;

const PACK: &str = "game/res/main.grp";

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize
}

fn half_word(bytes: &[u8], at: usize) -> usize {
    u16::from_le_bytes([bytes[at], bytes[at + 1]]).into()
}

fn text_at(bytes: &[u8], at: usize) -> &str {
    std::ffi::CStr::from_bytes_until_nul(&bytes[at..]).unwrap().to_str().unwrap()
}

/// Writes an asset's own file.
fn asset(scratch: &Scratch, name: &str, class: &str, settings: &str) {
    scratch.write(&format!("assets/{name}.{class}.blk"), format!("{settings}\n"));
}

/// Writes an asset that is made from a scene of these nodes.
fn scene_asset(scratch: &Scratch, name: &str, class: &str, settings: &str, nodes: impl IntoIterator<Item = Node>) {
    asset(scratch, name, class, &format!("name:t=\"{name}.dag\"\n{settings}"));
    scratch.write(&format!("assets/{name}.dag"), scene(nodes));
}

/// A project with the skeleton `rig`, which is only read: `hip(leg(foot) arm)`.
fn rigged() -> Scratch {
    let scratch = Scratch::project("");
    let leg = node("leg").at([0.0, -1.0, 0.0]).children([node("foot").at([0.0, -1.0, 0.0])]);
    let hip = node("hip").at([0.0, 2.0, 0.0]).children([leg, node("arm").at([1.0, 0.0, 0.0])]);
    scene_asset(&scratch, "rig", "skeleton", "reduceNodes:b=no; export:b=no", [hip]);
    scratch
}

/// Exports the project. Gives the bytes of a resource, and its references with `-` for an empty slot.
fn export_with_references(scratch: &Scratch, name: &str) -> (Cursor, Vec<String>) {
    scratch.ok(&["export"]);
    let pack = scratch.read(PACK);
    let name_of =
        |number| if number == 0xFFFF { "-" } else { text_at(&pack, word(&pack, word(&pack, 16) + 4 * number)) };
    let find = |table: usize, size: usize, name_at: usize| {
        let mut records = (0..word(&pack, table + 4)).map(|index| word(&pack, table) + size * index);
        records.find(|record| name_of(half_word(&pack, record + name_at)) == name).unwrap()
    };
    let (entry, link) = (find(32, 12, 8), find(48, 16, 4));
    let references =
        (0..half_word(&pack, link + 6)).map(|slot| name_of(half_word(&pack, word(&pack, link + 8) + 2 * slot)));
    (Cursor::new(&pack[word(&pack, entry + 4)..]), references.map(String::from).collect())
}

fn export(scratch: &Scratch, name: &str) -> Cursor {
    export_with_references(scratch, name).0
}

struct Cursor {
    bytes: Vec<u8>,
    at: usize,
}

impl Cursor {
    fn new(bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), at: 0 }
    }

    fn is_done(&self) -> bool {
        self.at == self.bytes.len()
    }

    fn take(&mut self, count: usize) -> &[u8] {
        self.at += count;
        &self.bytes[self.at - count..self.at]
    }

    fn u16(&mut self) -> usize {
        half_word(self.take(2), 0)
    }

    fn u32(&mut self) -> usize {
        word(self.take(4), 0)
    }

    fn floats<const N: usize>(&mut self) -> [f32; N] {
        std::array::from_fn(|_| f32::from_bits(self.u32() as u32))
    }

    fn tag(&mut self) -> String {
        String::from_utf8(self.take(4).to_vec()).unwrap()
    }

    fn str(&mut self) -> String {
        let length = self.u32();
        String::from_utf8(self.take(length.next_multiple_of(4))[..length].to_vec()).unwrap()
    }

    /// Unpacks zstd.
    fn block(&mut self) -> Self {
        let head = self.u32();
        let payload = self.take(head & 0x3FFF_FFFF);
        if head >> 30 == 1 { Self::new(&zstd::decode_all(payload).unwrap()) } else { Self::new(payload) }
    }

    /// A frozen BLK as one line, such as `a=1 b{c=text}`.
    fn frozen(&mut self) -> String {
        outline(&self.block().bytes, 0)
    }
}

fn outline(data: &[u8], record: usize) -> String {
    let name = |number: usize| text_at(data, word(data, word(data, 48) + 8 * number));
    let items =
        |table: usize, size: usize| (0..word(data, table + 4)).map(move |index| word(data, table) + size * index);
    let params = items(record, 8).map(|param| {
        let slot = word(data, param);
        let mut stored = Cursor::new(data.get(48 + slot..).unwrap_or_default());
        let value = match half_word(data, param + 6) {
            1 => text_at(data, 48 + slot).to_owned(),
            2 | 9 => (slot as i32).to_string(),
            3 => f32::from_bits(slot as u32).to_string(),
            4 => format!("{:?}", stored.floats::<2>()),
            5 => format!("{:?}", stored.floats::<3>()),
            10 => format!("{slot:08X}"),
            12 => (stored.u32() + (stored.u32() << 32)).to_string(),
            other => panic!("type {other}"),
        };
        format!("{}={value}", name(half_word(data, param + 4)))
    });
    let children =
        items(record + 16, 48).map(|child| format!("{}{{{}}}", name(word(data, child + 40)), outline(data, child)));
    params.chain(children).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    let is_near = |(found, expected): (&f32, &f32)| (found - expected).abs() <= 3e-4 * expected.abs().max(1.0);
    assert!(found.iter().zip(&expected).all(is_near), "{found:?} is not {expected:?}");
}
