//! Which of a texture's properties count on a target, and how its platform block overrides them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::keys;
use crate::blk::{Block, Kind};
use crate::classes::keys::Shape;
use crate::project::Target;

/// How a texture is made. Each way reads the keys of those before it too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Making {
    Passed,
    Converted,
    DrawnFromIes,
}

/// When a parameter counts.
#[derive(Clone, Copy)]
struct Usage {
    kind: Kind,
    needs: Making,
    is_top_level_only: bool,
    /// Whether the name may go on with the number of a mip.
    is_numbered: bool,
}

/// Every texture of every build goes through this, so it is a hash map and not a search of the lists.
static USAGES: LazyLock<FxHashMap<&str, Usage>> = LazyLock::new(|| {
    let mut usages = FxHashMap::default();
    let lists = [
        (&keys::TOP_LEVEL, Making::Passed, true),
        (&keys::COMMON, Making::Passed, false),
        (&keys::CONVERTED, Making::Converted, false),
        (&keys::IES_SIZE, Making::DrawnFromIes, true),
        (&keys::IES_DRAWING, Making::DrawnFromIes, false),
    ];
    for (list, needs, is_top_level_only) in lists {
        for key in list.all() {
            if let Shape::Param { kind, .. } = key.shape() {
                let usage = Usage { kind, needs, is_top_level_only, is_numbered: key.name().ends_with('*') };
                usages.insert(key.name().trim_end_matches('*'), usage);
            }
        }
    }
    usages
});

fn usage_of(name: &str) -> Option<Usage> {
    if let Some(&usage) = USAGES.get(name) {
        return Some(usage);
    }
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    USAGES.get(stem).copied().filter(|usage| usage.is_numbered)
}

/// One flat block of the properties that can change the texture on this target, in order of name.
pub fn settings(name: &str, props: &Block, target: &Target) -> Block {
    let platform = target.platform_block(props).unwrap_or(Block::empty());
    let making = if !keys::CONVERT.get(props) {
        Making::Passed
    } else if keys::BUILD_IES.first_in([platform, props]) {
        Making::DrawnFromIes
    } else {
        Making::Converted
    };
    let mut settings = Block { at: props.at, ..Block::default() };
    // As in the engine, only the first parameter of a name counts in each block, and only if its type is right.
    let mut take = |block: &Block, accept: fn(&str, Usage) -> bool| {
        for param in &block.params {
            if let Some(usage) = usage_of(&param.name)
                && usage.needs <= making
                && param.value.serves_as(usage.kind)
                && accept(&param.name, usage)
                && settings.param(&param.name).is_none()
                && block.param(&param.name).is_some_and(|first| std::ptr::eq(first, param))
            {
                settings.params.push(param.clone());
            }
        }
    };
    take(platform, |_, usage| !usage.is_top_level_only);
    take(props.child(&target.platform), |name, _| name == keys::PLATFORM_SPLIT_AT.name);
    take(props, |name, _| name != keys::PLATFORM_SPLIT_AT.name);

    if keys::PAIRED_TO.get(&settings).is_some_and(|first| !first.is_empty()) {
        settings.push(keys::IS_PAIRED.key.name, true);
    }
    settings.remove_params(keys::PAIRED_TO.name);
    if name.contains('$') {
        settings.push(keys::IS_PART.key.name, true);
    }
    settings.params.sort_by(|left, right| left.name.cmp(&right.name));
    if making >= Making::Converted {
        let blocks = [keys::MIP_FADE, keys::PROCESS_MIPS].into_iter().filter_map(|key| key.find(props));
        settings.blocks.extend(blocks.cloned());
    }
    settings
}
