//! Each kind of image, written here and compared with known texels.

mod library_formats;
mod psd;
mod tga;
mod tiff;

use super::{decode, dimensions};
use crate::pixels::Rgba8;

/// Checks the texels and the header-only size, that no prefix decodes to anything else, and that damage is no panic.
#[track_caller]
fn check(extension: &str, bytes: &[u8], width: usize, texels: &[Rgba8], has_alpha: bool) {
    let decoded = decode(extension, bytes).unwrap();
    assert_eq!((decoded.image.width, &decoded.image.texels[..], decoded.has_alpha), (width, texels, has_alpha));

    let file = tempfile::Builder::new().suffix(&format!(".{extension}")).tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    assert_eq!(dimensions(file.path()), Some((width, texels.len() / width)));

    for at in (0..bytes.len()).step_by(bytes.len() / 500 + 1) {
        if let Ok(cut) = decode(extension, &bytes[..at]) {
            assert_eq!(cut.image, decoded.image, "cut at {at} of {}", bytes.len());
        }
        for byte in [0, 3, 0x7F, 0xFF] {
            let mut damaged = bytes.to_vec();
            damaged[at] = byte;
            if let Ok(damaged) = decode(extension, &damaged) {
                assert_eq!(damaged.image.texels.len(), damaged.image.width * damaged.image.height);
            }
        }
    }
}

#[track_caller]
fn check_refused(extension: &str, bytes: &[u8], reason: &str) {
    let message = decode(extension, bytes).map(drop).unwrap_err().to_string();
    assert!(message.contains(reason), "{message}");
}

fn grey(value: u8) -> Rgba8 {
    [value, value, value, 255]
}

#[test]
fn other_files_are_refused_by_name() {
    check_refused("avif", b"\0\0\0\x1Cftypavif", "AVIF");
    check_refused("png", b"RIFF\0\0\0\0WEBPVP8 ", "WebP");
    check_refused("tga", b"DDS |\0\0\0", "DDS");
    check_refused("tif", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS");
    check_refused("tif", b"words", "damaged or misnamed");
    check_refused("xcf", b"gimp xcf", "XCF");
    check_refused("png", b"", "empty");
}
