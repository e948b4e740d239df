//! MD5, by which the engine's lists and patches name a file's content.

use std::io::{BufRead, BufReader};
use std::path::Path;

use md5::{Digest, Md5};

use crate::diagnostic::{Diagnostic, Result};
use crate::files;

pub fn md5_of(path: &Path) -> Result<String> {
    let failed = |error| Diagnostic::io("read", path, &error);
    let mut file = BufReader::with_capacity(1 << 16, files::open(path).map_err(failed)?);
    let mut md5 = Md5::new();
    loop {
        let chunk = file.fill_buf().map_err(failed)?;
        if chunk.is_empty() {
            break;
        }
        md5.update(chunk);
        let used = chunk.len();
        file.consume(used);
    }
    Ok(hexadecimal(md5))
}

pub fn hexadecimal(md5: Md5) -> String {
    data_encoding::HEXLOWER.encode(&md5.finalize())
}
