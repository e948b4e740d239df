//! A model's `textures`: each slot's program is resolved, measured, and baked as far as it is static.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::address::{self, Address};
use super::document::reported;
use super::program::{Base, Program, Size, Step};
use super::{Context, Files, Input, MAX_NAME_LENGTH, Purpose, TEXTURE, texture};
use crate::diagnostic::{Diagnostic, Location, Result, ensure};
use crate::formats::json::Json;

const MAX_SLOTS: usize = 1024;
/// The largest side that the client's atlas takes. It throws on more.
const MAX_DRAWN_SIDE: usize = 2048;
/// The most texels that the bases and steps of one model's programs may make between them.
const MAX_WORK: usize = 1 << 27;
/// How many digits of its hash name a baked image.
const HASH_DIGITS: usize = 24;

/// The documented `#all` is the slot `all`.
pub fn name(written: &str) -> &str {
    written.trim_start_matches('#')
}

/// The name under which a slot is exported. A long one is cut, and ends in its hash so that models still agree on it.
pub fn exported_name(written: &str) -> String {
    const DIGITS: usize = 16;
    let name = name(written);
    if name.len() <= MAX_NAME_LENGTH {
        return name.to_owned();
    }
    let start = &name[..name.floor_char_boundary(MAX_NAME_LENGTH - DIGITS - 1)];
    format!("{start}_{}", &blake3::hash(name.as_bytes()).to_hex()[..DIGITS])
}

/// The images that it bakes are added to `files`.
pub fn rewrite(context: &Context<'_>, json: &Json, purpose: Purpose, files: &mut Files) -> Result<Value> {
    let slots = json.object()?;
    ensure!(slots.len() <= MAX_SLOTS, "it has more than the limit of {MAX_SLOTS} texture slots");
    let (mut survey, mut programs) = (Survey { context, sizes: FxHashMap::default(), work: 0 }, IndexMap::new());
    for (slot, member) in slots {
        let at = member.value.at;
        let program = reported(context, survey.program(&member.value).map_err(|error| error.at(at))).flatten();
        if programs.insert(name(slot), program.map(|program| (program, at))).is_some() {
            context.report(Diagnostic::error(format!("the slot `{}` is filled twice", name(slot))).at(member.key_at));
        }
        ensure!(survey.work <= MAX_WORK, "its texture programs make more than the limit of {MAX_WORK} texels in all");
    }
    // Nothing is painted until every slot is known to be sound and within the limits.
    let programs: Option<Vec<_>> = programs.into_iter().map(|(slot, program)| Some((slot, program?))).collect();
    let baked = |(slot, (mut program, at)): (&str, (Program, Location))| {
        bake(context, &mut program, files).map_err(|error| error.at(at))?;
        Ok((exported_name(slot), program.to_string()))
    };
    programs.filter(|_| purpose == Purpose::Export).into_iter().flatten().map(baked).collect()
}

struct Survey<'c, 'a> {
    context: &'c Context<'a>,
    sizes: FxHashMap<String, Size>,
    work: usize,
}

impl Survey<'_, '_> {
    /// `None` if it has a broken reference, which is reported.
    fn program(&mut self, json: &Json) -> Result<Option<Program>> {
        let mut findings = Vec::new();
        let mut program = Program::parse(json.str()?, &mut findings)?;
        let is_resolved = self.resolve(&mut program, json.at);
        let size = match &program.base {
            _ if !is_resolved => None,
            // A texture that cannot be read says so itself.
            Base::Texture(name) if program.is_plain() => self.size_of(name).ok(),
            _ => Some(self.measure(&program, &mut findings)?),
        };
        findings.extend(size.and_then(too_large_to_draw));
        for finding in findings {
            self.context.report(finding.at(json.at));
        }
        Ok(is_resolved.then_some(program))
    }

    /// Gives every texture its full address.
    fn resolve(&self, program: &mut Program, at: Location) -> bool {
        let mut is_resolved = true;
        if let Base::Texture(name) = &mut program.base {
            match reported(self.context, address::resolve(self.context, name, TEXTURE).map_err(|error| error.at(at))) {
                Some(texture) => texture.name().clone_into(name),
                None => is_resolved = false,
            }
        }
        program.blended().for_each(|other| is_resolved &= self.resolve(other, at));
        is_resolved
    }

    /// Gives the size of the program's result.
    fn measure(&mut self, program: &Program, findings: &mut Vec<Diagnostic>) -> Result<Size> {
        let mut size = match &program.base {
            Base::Texture(name) => self.size_of(name)?,
            Base::Fill(size, _) => *size,
        };
        self.count(size)?;
        for step in &program.steps {
            findings.extend(flaw(step, size));
            if let Step::Blend(_, other) = step {
                self.measure(other, findings)?;
            }
            size = step.size_after(size);
            self.count(size)?;
        }
        Ok(size)
    }

    fn count(&mut self, size: Size) -> Result<()> {
        texture::check_size(size).map(|()| self.work += size.0 * size.1)
    }

    fn size_of(&mut self, name: &str) -> Result<Size> {
        if !self.sizes.contains_key(name) {
            self.sizes.insert(name.to_owned(), with_texture(self.context, name, texture::size)?);
        }
        Ok(self.sizes[name])
    }
}

fn too_large_to_draw((width, height): Size) -> Option<Diagnostic> {
    (width.max(height) > MAX_DRAWN_SIDE).then(|| {
        Diagnostic::error(format!(
            "this texture is {width}x{height}, and the engine draws no side above {MAX_DRAWN_SIDE}"
        ))
        .with_help("make the image smaller, or end the program with `|> resize(W, H)`")
    })
}

/// What the engine will draw wrongly when it applies this step to an image of this size.
fn flaw(step: &Step, size: Size) -> Option<Diagnostic> {
    match step {
        Step::Blend(_, other) if !other.is_static() => Some(
            Diagnostic::error("the engine cannot draw a nested program, and one with `anim` cannot be baked")
                .with_help("start from the animation, and lay the fixed images over it"),
        ),
        Step::Animate(animation) if animation.frames_on(size) < animation.frames.max(1) => {
            let (count, (width, height)) = (crate::text::counted(animation.frames_on(size), "whole frame"), size);
            let message = format!("the sheet of {width}x{height} holds {count}, so the animation runs off it");
            Some(
                Diagnostic::warning(message)
                    .with_help("correct the size or number of frames; what is off the sheet is clear"),
            )
        }
        _ => None,
    }
}

fn with_texture<T>(context: &Context<'_>, name: &str, read: fn(&Input) -> Result<T>) -> Result<T> {
    let source = address::resolve(context, name, TEXTURE)?.source()?;
    read(&source).map_err(|error| error.about(format_args!("texture `{name}`")))
}

/// Replaces all that comes before the first animation by one image, and likewise in the programs nested after it.
fn bake(context: &Context<'_>, program: &mut Program, files: &mut Files) -> Result<()> {
    let animated = program.steps.split_off(program.static_steps());
    if !program.is_plain() {
        let png = program.paint(&|name| with_texture(context, name, texture::load))?.to_png()?;
        let key = format!("baked/{}.png", &blake3::hash(&png).to_hex()[..HASH_DIGITS]);
        let domain = Address::of(context)?.domain;
        *program = Program::of_texture(format!("{domain}:{key}"));
        files.push((Address { domain, key: &key }.path(TEXTURE), png));
    }
    program.steps = animated;
    program.blended().try_for_each(|other| bake(context, other, files))
}
