//! The targets for LuaVox's conditions and texture programs.

use std::hint::black_box;
use std::path::Path;

use super::targets::Case;
use crate::classes::luavox::condition::Condition;
use crate::classes::luavox::program::{Base, Program, Step};
use crate::diagnostic::Result;
use crate::pixels::Image;

pub const CONDITION_WORDS: &str = "( ) ! + - * / % < > <= == != & | meta a :b true 0 2147483647 &a |(a&b) *meta +1 я";
pub const PROGRAM_WORDS: &str = "( ) |> , = \" \\ # // \n \t x - tex\t #FF0000 2x2 |>overlay(tex\tt) |>mask( \
    |>resize(3,1) |>transform(5) |>anim(2,2) |>lowpart(1,t) |>contrast(127,-127) я";
const TEXTURE_SIZE: (usize, usize) = (4, 6);
/// The exporter measures a program before it paints it. Here small images also keep the run quick.
const MAX_SIDE: usize = 64;

pub fn lines(_: &Path, bytes: Vec<u8>) -> Vec<Vec<u8>> {
    bytes.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect()
}

pub fn condition(case: &Case<'_>) -> Result<()> {
    let condition = Condition::parse(&String::from_utf8_lossy(case.bytes))?;
    black_box((condition.for_engine(), condition.is_contradiction(), condition.unsupplied_names()));
    black_box([i32::MIN, -1, i32::MAX].map(|value| condition.value(&|_| value).is_ok()));
    condition.holding_values().map(|values| drop(Condition::listing(&values)))
}

pub fn program(case: &Case<'_>) -> Result<()> {
    let program = Program::parse(&String::from_utf8_lossy(case.bytes), &mut Vec::new())?;
    black_box(program.to_string());
    if stays_small(&program) && program.is_static() {
        program
            .paint(&|_| Ok(Image::from_fn(TEXTURE_SIZE.0, TEXTURE_SIZE.1, |x, y| [x as u8, 255, 0, 51 * y as u8])))?;
    }
    Ok(())
}

fn stays_small(program: &Program) -> bool {
    let is_small = |(width, height): (usize, usize)| width.max(height) <= MAX_SIDE;
    let mut size = if let Base::Fill(size, _) = program.base { size } else { TEXTURE_SIZE };
    is_small(size)
        && program.steps.iter().all(|step| {
            size = step.size_after(size);
            is_small(size) && !matches!(step, Step::Blend(_, other) if !stays_small(other))
        })
}
