//! Recognises, by content, the files that must not be published. Names will not do: anyone may choose them.

use std::fs::File;
use std::io::{self, Read};
use std::sync::LazyLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

/// Of a binary file only this much is read.
const HEAD_SIZE: u64 = 32 << 10;
/// Text is searched to its end, in pieces that overlap by more than any pattern needs.
const PIECE_SIZE: u64 = 1 << 20;
const OVERLAP: usize = 4 << 10;

/// Where a file is several of these, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// blkbuild's report in JSON, HTML, Markdown or SARIF.
    Report,
    /// A file of blkbuild's local or shared cache.
    CacheEntry,
    PrivateKey,
    /// What blkbuild printed.
    Log,
}

use Content::{CacheEntry, Log, PrivateKey, Report};

/// How files start. In DER, `\x30` starts a sequence, and `LENGTH` stands for its length.
const STARTS: &[(Content, &str)] = &[
    (Report, r#"\s*\{\s*"version":\s*\d+,\s*"succeeded":\s*\w+,\s*"dry_run":"#),
    (Report, r#"\s*\{\s*"succeeded":\s*\w+,\s*"errors":\s*\d+,\s*"warnings":\s*\d+,\s*"diagnostics":"#),
    (Report, r#"\s*\{\s*"\$schema":[^}]*"driver":\s*\{\s*"name":\s*"blkbuild""#),
    (Report, r#"<!DOCTYPE html>\s*<html(?s:.*) build report</h1><p id="verdict">"#),
    (Report, r"<!-- blkbuild report -->"),
    (CacheEntry, r"blkbuild[\x01-\x1F]\x00\x00\x00"),
    // PKCS #8, PKCS #1 and SEC 1; encrypted PKCS #8; PKCS #12.
    (PrivateKey, r"\x30LENGTH\x02\x01[\x00\x01][\x30\x02\x04]"),
    (PrivateKey, r"\x30LENGTH\x30LENGTH\x06[\x09\x0A]\x2A\x86\x48\x86\xF7\x0D\x01[\x05\x0C]"),
    (PrivateKey, r"\x30LENGTH\x02\x01\x03\x30"),
    // The stores of Java, KeePass, macOS and GNOME; Microsoft's PVK and key blobs.
    (PrivateKey, r"(\xFE\xED\xFE\xED|\xCE\xCE\xCE\xCE)\x00\x00\x00[\x01\x02]"),
    (PrivateKey, r"\x03\xD9\xA2\x9A|kych\x00\x01|GnomeKeyring\n\r\x00"),
    (PrivateKey, r"\x1E\xF1\xB5\xB0|\x07\x02\x00\x00(?s:.{4})(RSA2|DSS2)"),
    // An OpenPGP secret key packet: its length, version, time and algorithm, and the start of an RSA key or a curve.
    (
        PrivateKey,
        r"(?s:[\x94\xC5].|[\x95\xC5]..)\x04(?s:.{4})([\x01\x11][\x04-\x10]\x00|[\x13\x16][\x05-\x0A][\x2A\x2B])",
    ),
];
const DER_LENGTH: &str = r"(?s:[\x00-\x80]|\x81.|\x82..|\x83...)";

/// What files hold anywhere. Libraries that parse keys hold the same labels, so a key must follow its label.
const PARTS: &[(Content, &str)] = &[
    // PEM and its kin: as a file, or in the strings of a script.
    (PrivateKey, r"BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-+(\s|\\[rn])*(\n|\\n)\s*[A-Za-z0-9+/=]{4,}(\r|\n|\\[rn])"),
    (PrivateKey, r"BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-+[^;{}]{0,160}[A-Za-z0-9+/]{40}"),
    (PrivateKey, r"(?m:^)PuTTY-User-Key-File-\d+: "),
    (PrivateKey, r"AGE-SECRET-KEY-1[0-9A-Z]{58}"),
    (PrivateKey, r"\((\d+:)?(protected-)?private-key\s*\((\d+:)?(rsa|dsa|ecc|elg)"),
    // JSON Web Keys, and .NET's XML.
    (PrivateKey, r#""kty"\s*:[^{}]*"d"\s*:\s*"[\w-]{32}|"d"\s*:\s*"[\w-]{32}[^{}]*"kty"\s*:"#),
    (PrivateKey, r"</InverseQ>\s*<D>[A-Za-z0-9+/]{32}"),
    // An Ethereum key store or key, which is what signs a scene's deployment.
    (PrivateKey, r#""kdf"\s*:\s*"(scrypt|pbkdf2)"\s*,\s*"kdfparams""#),
    (PrivateKey, r#"(?i)private[_ -]?key["']?\s*[:=]\s*["'`]?(0x)?[0-9a-f]{64}\b"#),
    (PrivateKey, r#"(?i)aws_secret_access_key["']?\s*[:=]\s*["']?[a-z0-9+/]{40}"#),
    (Log, r"(?m:^)(Finished|Failed|Dry run) \S+ in \d+\.\d\d s.*\n  assets: "),
    (Log, r"(?m:^)(Failed|Nothing to do)(, \d+ \w+)*; nothing was written"),
    (Log, r"(?m:^)(Passed|Failed): \d+ errors?, \d+ warnings?"),
    (Log, r"(?m:^)Watching for changes; Ctrl-C stops"),
    (Log, r"\A(error|warning): .*\n  --> "),
];

struct Patterns {
    kinds: Vec<Content>,
    set: RegexSet,
}

impl Patterns {
    fn new(table: &[(Content, &str)], source: impl Fn(&str) -> String) -> Self {
        let sources = table.iter().map(|(_, pattern)| source(pattern));
        let set = RegexSetBuilder::new(sources).unicode(false).build().expect("the patterns are fixed");
        Self { kinds: table.iter().map(|(kind, _)| *kind).collect(), set }
    }

    fn find(&self, bytes: &[u8]) -> Option<Content> {
        self.set.matches(bytes).iter().map(|index| self.kinds[index]).min()
    }
}

/// What a file is, or `None` for anything else.
pub fn recognise(file: &File) -> io::Result<Option<Content>> {
    static AT_START: LazyLock<Patterns> =
        LazyLock::new(|| Patterns::new(STARTS, |pattern| format!(r"\A({})", pattern.replace("LENGTH", DER_LENGTH))));
    static ANYWHERE: LazyLock<Patterns> = LazyLock::new(|| Patterns::new(PARTS, str::to_owned));

    let mut piece = Vec::with_capacity(HEAD_SIZE as usize);
    let mut is_at_end = (file.take(HEAD_SIZE).read_to_end(&mut piece)? as u64) < HEAD_SIZE;
    // PowerShell redirects to UTF-16. The patterns are ASCII, so dropping the zeros is decoding enough.
    let is_wide = piece.starts_with(b"\xFF\xFE") || piece.starts_with(b"\xFE\xFF");
    let mark_length = if is_wide { 2 } else { 3 * usize::from(piece.starts_with(b"\xEF\xBB\xBF")) };
    piece.drain(..mark_length);
    if is_wide {
        piece.retain(|&byte| byte != 0);
    }
    if let Some(content) = AT_START.find(&piece) {
        return Ok(Some(content));
    }
    let is_binary = piece.contains(&0);
    loop {
        let found = ANYWHERE.find(&piece);
        if found.is_some() || is_binary || is_at_end {
            return Ok(found);
        }
        piece.drain(..piece.len().saturating_sub(OVERLAP));
        is_at_end = (file.take(PIECE_SIZE).read_to_end(&mut piece)? as u64) < PIECE_SIZE;
        if is_wide {
            piece.retain(|&byte| byte != 0);
        }
    }
}
