//! Shaders described in BLK. People write these files, so a key that is unknown or of the wrong type is an error.

use indexmap::IndexMap;

use super::{
    Channel, Choice, Condition, Feed, MaterialColour, OPAQUE_STAGE, STAGES, Shader, Slot, Subject, TEXTURE_SLOTS,
    TEXTURE_TYPES, Value, Variable, Variant,
};
use crate::blk::{self, Block};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

const COLOURS: [(&str, MaterialColour); 4] = [
    ("diffuse", MaterialColour::Diffuse),
    ("ambient", MaterialColour::Ambient),
    ("specular", MaterialColour::Specular),
    ("emissive", MaterialColour::Emissive),
];

pub fn read(root: &Block) -> Result<IndexMap<String, Shader>> {
    check_keys(root, &["shader{}"])?;
    let mut shaders = IndexMap::new();
    each(root, "shader", |block| {
        let name = required(block, "name")?;
        ensure!(shaders.insert(name.to_owned(), shader(block)?).is_none(), "the shader `{name}` is described twice");
        Ok(())
    })?;
    Ok(shaders)
}

/// Reads each child of this name, and places its errors there.
fn each<T>(parent: &Block, name: &str, mut read: impl FnMut(&Block) -> Result<T>) -> Result<Vec<T>> {
    parent.blocks_named(name).map(|block| read(block).map_err(|error| error.at(block.at))).collect()
}

fn check_keys(block: &Block, known: &[&str]) -> Result<()> {
    let params =
        block.params.iter().map(|param| (format!("{}:{}", param.name, param.value.kind().spelling()), param.at));
    let blocks = block.blocks.iter().map(|child| (format!("{}{{}}", child.name), child.at));
    match params.chain(blocks).find(|(key, _)| !known.contains(&key.as_str())) {
        Some((key, at)) => Err(not_one_of("key", &key, known).at(at)),
        None => Ok(()),
    }
}

fn not_one_of(what: &str, word: &str, known: &[&str]) -> Diagnostic {
    Diagnostic::error(format!("unknown {what} `{word}` in the shader description"))
        .with_help(format!("use one of: {}", known.join(" ")))
}

fn required<'a>(block: &'a Block, key: &str) -> Result<&'a str> {
    block.str(key).ok_or_else(|| Diagnostic::error(format!("`{}{{}}` needs `{key}:t`", block.name)))
}

/// The position in `known` of the word that a parameter holds, if there is that parameter.
fn choice(block: &Block, key: &str, known: &[&str]) -> Result<Option<usize>> {
    let position = |word| {
        let found = known.iter().position(|&known| known == word);
        found.ok_or_else(|| not_one_of(key, word, known).at(block.location_of(key)))
    };
    block.str(key).map(position).transpose()
}

fn slot_number(number: i32) -> Result<usize> {
    ensure!((0..TEXTURE_SLOTS as i32).contains(&number), "texture slots run from 0 to 15, and this one is {number}");
    Ok(number as usize)
}

fn shader(block: &Block) -> Result<Shader> {
    check_keys(block, &["name:t", "var{}", "texture{}", "variant{}"])?;
    let variables = each(block, "var", variable)?;
    let mut slots = [Slot::Unused; TEXTURE_SLOTS];
    for variable in &variables {
        if let Some(Feed::Slot(slot)) = variable.feed {
            slots[slot] = Slot::Used(None);
        }
    }
    each(block, "texture", |texture| {
        check_keys(texture, &["slot:i", "type:t"])?;
        let Some(number) = texture.int("slot") else { bail!("`texture{{}}` needs `slot:i`") };
        slots[slot_number(number)?] = Slot::Used(choice(texture, "type", &TEXTURE_TYPES)?.map(|at| TEXTURE_TYPES[at]));
        Ok(())
    })?;
    let (conditions, variants) = each(block, "variant", |block| variant(block, &variables))?.into_iter().unzip();
    Ok(Shader { variables, slots, variants, choice: Choice::FirstMatch(conditions) })
}

fn variable(block: &Block) -> Result<Variable> {
    check_keys(block, &["name:t", "default:i", "default:r", "default:p4", "colour:t", "texture:i"])?;
    let name = required(block, "name")?.to_owned();
    let colour = choice(block, "colour", &COLOURS.map(|(word, _)| word))?;
    let (default, feed) = match (block.value("default"), colour, block.int("texture")) {
        (Some(&blk::Value::Int(int)), None, None) => (Value::Int(int), None),
        (Some(&blk::Value::Real(real)), None, None) => (Value::Real(real), None),
        (Some(&blk::Value::Point4(colour)), None, None) => (Value::Colour(colour), None),
        (None, Some(colour), None) => (Value::Colour([0.0; 4]), Some(Feed::Colour(COLOURS[colour].1))),
        (None, None, Some(-1)) => (Value::Texture, None),
        (None, None, Some(slot)) => (Value::Texture, Some(Feed::Slot(slot_number(slot)?))),
        _ => bail!("the variable `{name}` needs exactly one of `default`, `colour` and `texture`"),
    };
    Ok(Variable { name, default, feed })
}

fn variant(block: &Block, variables: &[Variable]) -> Result<(Vec<Condition>, Variant)> {
    check_keys(block, &["when{}", "stage:t", "channel:t"])?;
    let stage = choice(block, "stage", &STAGES)?.map_or(OPAQUE_STAGE, |stage| stage as u8);
    let channel = |param: &blk::Param| {
        Channel::parse(param.value.as_str().unwrap_or_default()).map_err(|error| error.at(param.at))
    };
    let channels = block.params_named("channel").map(channel).collect::<Result<_>>()?;
    Ok((each(block, "when", |when| condition(when, variables))?, Variant::new(stage, channels)))
}

fn condition(block: &Block, variables: &[Variable]) -> Result<Condition> {
    check_keys(block, &["var:t", "from:r", "below:r"])?;
    let subject = match required(block, "var")? {
        "two_sided" => Subject::TwoSided,
        "real_two_sided" => Subject::RealTwoSided,
        name => match variables.iter().position(|variable| variable.name == name) {
            Some(position) => Subject::Variable(position),
            None => bail!("`when{{}}` tests `{name}`, which is no `var{{}}` of this shader"),
        },
    };
    Ok(Condition { subject, from: block.real("from"), below: block.real("below") })
}
