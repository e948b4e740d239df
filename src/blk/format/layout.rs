//! Chooses the blanks between pieces. What shares a line goes on sharing it.

use super::pieces::Piece;

const INDENT: &str = "  ";

pub fn lay_out(pieces: &[(Piece, &str)]) -> String {
    let (mut out, mut depth, mut previous) = (String::new(), 0_usize, None);
    let (mut line_ends, mut space) = (Vec::new(), None);
    for &(piece, written) in pieces {
        match piece {
            Piece::LineEnd => line_ends.push(written),
            Piece::Space => space = Some(written),
            _ => {
                let closes = matches!(piece, Piece::Close | Piece::CloseArray);
                depth = depth.saturating_sub(closes.into());
                match previous.map(|previous| (previous, kept_line_ends(previous, piece).min(line_ends.len()))) {
                    None => {}
                    Some((previous, 0)) => out.push_str(space_between(previous, piece, space)),
                    Some((_, count)) => out.extend(line_ends.drain(..count).chain(std::iter::repeat_n(INDENT, depth))),
                }
                out.push_str(written);
                depth += usize::from(matches!(piece, Piece::Open | Piece::OpenArray));
                (previous, space) = (Some(piece), None);
                line_ends.clear();
            }
        }
    }
    let first_line_end =
        || pieces.iter().find(|(piece, _)| *piece == Piece::LineEnd).map_or("\n", |(_, written)| written);
    out.extend(previous.map(|_| line_ends.first().copied().unwrap_or_else(first_line_end)));
    out
}

/// The most line ends that may stay between two pieces: two make one empty line.
fn kept_line_ends(previous: Piece, next: Piece) -> usize {
    match (previous, next) {
        (Piece::Word, Piece::Open) => 0,
        (Piece::Open | Piece::OpenArray, _) | (_, Piece::Close | Piece::CloseArray) => 1,
        _ => 2,
    }
}

fn space_between(previous: Piece, next: Piece, written: Option<&str>) -> &str {
    match (previous, next) {
        // Comments are often lined up.
        (_, Piece::Comment) => written.unwrap_or(" "),
        (Piece::Comment, Piece::Semicolon) => "",
        (Piece::Comment, _) => " ",
        (Piece::Open, Piece::Close)
        | (Piece::Joint | Piece::OpenArray, _)
        | (_, Piece::Joint | Piece::Semicolon | Piece::Open | Piece::CloseArray) => "",
        _ => " ",
    }
}
