//! The fax compressions of bilevel TIFFs. White runs are 0 bits.

use std::convert::Infallible;

use fax::decoder::{DecodeStatus, Group4Decoder, pels};
use fax::maps::{black, white};
use fax::{BitReader, ByteReader, Color};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    /// Run lengths, with each row starting on a byte.
    AlignedRuns,
    /// Run lengths, with an end-of-line code before each row.
    Group3,
    /// Each row as its differences from the one above.
    Group4,
}

/// `None` if the data is damaged or ends before `rows` is full.
pub fn decode(scheme: Scheme, stored: &[u8], width: usize, rows: &mut [u8]) -> Option<()> {
    // Code look-ups peek past the last code.
    let input = stored.iter().copied().chain([0; 4]).map(Ok::<u8, Infallible>);
    let rows = rows.chunks_exact_mut(width.div_ceil(8));
    let width = u16::try_from(width).ok()?;
    if scheme == Scheme::Group4 {
        let mut decoder = Group4Decoder::new(input, width).ok()?;
        for row in rows {
            decoder.advance().ok().filter(|status| *status == DecodeStatus::Incomplete)?;
            draw(decoder.transition(), width, row);
        }
        return Some(());
    }
    let mut reader = ByteReader::new(input).ok()?;
    for row in rows {
        if scheme == Scheme::Group3 {
            while reader.peek(1)? == 0 {
                reader.consume(1).ok()?;
            }
            reader.consume(1).ok()?;
        } else {
            reader.consume(reader.bits_to_byte_boundary()).ok()?;
        }
        draw(&read_runs(&mut reader, width)?, width, row);
    }
    Some(())
}

/// The positions in one row at which the colour changes.
fn read_runs(reader: &mut impl BitReader, width: u16) -> Option<Vec<u16>> {
    /// A code for this many pixels or more is followed by another for the same run.
    const MAKE_UP: u16 = 64;
    let (mut changes, mut position) = (Vec::new(), 0_u16);
    loop {
        let length = if changes.len().is_multiple_of(2) { white::decode(reader) } else { black::decode(reader) }?;
        position = position.checked_add(length)?;
        if length < MAKE_UP {
            if position >= width {
                return Some(changes);
            }
            changes.push(position);
        }
    }
}

fn draw(changes: &[u16], width: u16, row: &mut [u8]) {
    row.fill(0);
    for (x, colour) in pels(changes, width).enumerate() {
        row[x / 8] |= u8::from(colour == Color::Black) << (7 - x % 8);
    }
}
