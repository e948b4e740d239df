//! The materials of OBJ files, and the images that those name.

use ddsfile::{D3DFormat, Dds, NewD3dParams};
use image::GenericImageView;

use super::{import, lod, project, refuses, texture};
use crate::fixture::{Scratch, png};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const WHITE: [u8; 4] = [255; 4];

/// A project with a triangle in `thing.obj`, which starts with `head`.
fn with_obj(head: impl AsRef<[u8]>) -> Scratch {
    let scratch = project();
    scratch.write("thing.obj", [head.as_ref(), b"\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"].concat());
    scratch
}

/// The triangle's colour, and the warnings.
#[track_caller]
fn colour_of(scratch: &Scratch) -> ([u8; 4], String) {
    let run = import(scratch, "thing.obj", &["--force"]);
    let file = scratch.read(&format!("assets/new/thing.src/{}", lod(scratch, 0).materials[0].textures[0]));
    (image::load_from_memory(&file).unwrap().get_pixel(0, 0).0, run.stderr)
}

fn green() -> Vec<u8> {
    png(4, 4, |_, _| GREEN)
}

#[test]
fn usemtl_finds_its_own_material() {
    // The name in use, the one that it means, and another.
    let cases: [[&[u8]; 3]; 9] = [
        [b"Material #26", b"Material #26", b"Material #25"],
        [b"#ff0000", b"#ff0000", b"#0000ff"],
        [b"Paint #B", b"Paint #B", b"Paint #A"],
        [b"wood # the door", b"wood", b"wood #2"],
        [b"wood", b"wood #painted", b"tin"],
        [b"WOOD", b"wood", b"tin"],
        [b"Wood", b"Wood", b"wood"],
        [b"", b"", b"tin"],
        [b"\xE4\xF3\xE1", b"\xE4\xF3\xE1", b"\xE5\xEB\xFC"],
    ];
    for [used, meant, other] in cases {
        let scratch = with_obj([b"mtllib a.mtl\nusemtl ", used].concat());
        let blue = [b"newmtl ", other, b"\nKd 0 0 1\n"].concat();
        scratch.write("a.mtl", [&blue, &b"newmtl "[..], meant, b"\nKd 1 0 0\n", &blue].concat());
        assert_eq!(colour_of(&scratch), (RED, String::new()), "{}", used.escape_ascii());
    }
}

#[test]
fn keys_numbers_and_file_names_are_read_as_people_type_them() {
    let cases = [
        ("kd 1 0 0", RED),
        ("Kd 1,0 0,0 0,0 # red", RED),
        ("Kd 1 0 0\nmap_Kd\nmap_Bump -bm 1", RED),
        ("map_kd wood.png", GREEN),
        ("Map_Kd -S 0,5 0,5 wood.png # the door", GREEN),
        ("map_Kd oak #2.png", GREEN),
        ("map_Kd \"oak #2.png\" #3", GREEN),
        ("map_Kd C:\\maps\\wood.png", GREEN),
        ("map_Kd beside.png", GREEN),
    ];
    let scratch = with_obj("mtllib paints/Crate #2.mtl # its paints\nusemtl a");
    scratch.write("paints/wood.png", green()).write("paints/oak #2.png", green()).write("beside.png", green());
    scratch.write("wood.png", png(4, 4, |_, _| WHITE));
    for (body, colour) in cases {
        scratch.write("paints/Crate #2.mtl", format!("NewMtl a\n{body}\n"));
        assert_eq!(colour_of(&scratch), (colour, String::new()), "{body}");
    }
}

#[test]
fn what_is_lost_of_a_material_is_told_with_its_cause() {
    let cases: [(&str, &[u8], _, &str); 6] = [
        ("mtllib a.mtl\nusemtl a #B", b"newmtl a #A\nKd 1 0 0", WHITE, "no `newmtl` of its name"),
        ("usemtl a", b"", WHITE, "no `mtllib`"),
        ("mtllib a.mtl\nusemtl a #3", b"newmtl a\nKd 1 0 0", WHITE, "no `newmtl` of its name"),
        ("mtllib a.mtl\nusemtl a", b"newmtl a\nKd 1 0 0\nnewmtl a\nKd 0 0 1", RED, "several `newmtl`"),
        ("mtllib a.mtl\nusemtl a", b"newmtl a\nKd 1 0 0\nmap_Kd t\xFCr.png", RED, "its name is not UTF-8"),
        ("mtllib a.mtl\nusemtl a", b"newmtl a\nKd 1 0 0\nmap_d holes.png", RED, "dropped: `map_d`"),
    ];
    for (head, mtl, colour, cause) in cases {
        let (found, warnings) = colour_of(with_obj(head).write("a.mtl", mtl));
        assert!(found == colour && warnings.contains(cause), "{cause}: {found:?}, {warnings}");
    }
    let wide: Vec<u8> = "\u{FEFF}newmtl a\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    refuses(with_obj("mtllib a.mtl\nusemtl a").write("a.mtl", wide), &["thing.obj"], &["a.mtl", "UTF-16"]);
}

/// Of one block.
fn dds(four_cc: &[u8; 4], block: &[u8]) -> Vec<u8> {
    let parameters =
        NewD3dParams { width: 4, height: 4, depth: None, format: D3DFormat::DXT1, mipmap_levels: None, caps2: None };
    let mut dds = Dds::new_d3d(parameters).unwrap();
    dds.data = block.to_vec();
    let mut file = Vec::new();
    dds.write(&mut file).unwrap();
    file[84..88].copy_from_slice(four_cc);
    file
}

#[test]
fn dds_and_bmp_images_are_decoded() {
    let mut bmp = std::io::Cursor::new(Vec::new());
    image::load_from_memory(&green()).unwrap().to_rgb8().write_to(&mut bmp, image::ImageFormat::Bmp).unwrap();
    let scratch = with_obj("mtllib a.mtl\nusemtl a");
    scratch.write("normals.dds", dds(b"BC5U", &[[204, 0, 0, 0, 0, 0, 0, 0], [127, 0, 0, 0, 0, 0, 0, 0]].concat()));
    for (file, bytes) in [("wood.bmp", bmp.into_inner()), ("wood.dds", dds(b"DXT1", &[0xE0, 7, 0, 0, 0, 0, 0, 0]))] {
        scratch.write("a.mtl", format!("newmtl a\nmap_Kd {file}\nnorm normals.dds"));
        refuses(scratch.write(file, &bytes[..40]), &["thing.obj", "--force"], &[file, "save it as PNG"]);
        assert_eq!(colour_of(scratch.write(file, bytes)), (GREEN, String::new()));
        assert_eq!(texture(&scratch, "a_n").get_pixel(0, 0).0[..2], [204, 128]);
    }
}
