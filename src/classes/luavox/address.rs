//! `domain:key`, and the assets that references mean.

use super::{Context, MODEL};
use crate::diagnostic::{Diagnostic, Result, ensure};

/// A reference may leave these out. They are tried in this order.
const MODEL_ENDINGS: [&str; 4] = ["", ".json", ".gltf", ".glb"];
const TEXTURE_ENDINGS: [&str; 4] = ["", ".png", ".jpg", ".jpeg"];
const MAX_REFERENCE_LENGTH: usize = 1024;

#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub domain: &'a str,
    pub key: &'a str,
}

impl<'a> Address<'a> {
    pub fn of(context: &Context<'a>) -> Result<Self> {
        let parts = context.name().split_once(':').filter(|(domain, _)| !domain.contains('/'));
        let (domain, key) = parts.ok_or_else(|| {
            Diagnostic::error("the name of a LuaVox asset must be DOMAIN:KEY")
                .at(context.location())
                .with_help("give its rule a name such as `name:t=\"core:$1.png\"`")
        })?;
        Ok(Self { domain, key })
    }

    /// Its file below `assets/`.
    pub fn path(self, class: &str) -> String {
        format!("{}/{class}/{}", self.domain, self.key)
    }
}

/// The model or texture that a reference in this context's asset means.
pub fn find<'a>(context: &Context<'a>, written: &str, class: &str) -> Option<Context<'a>> {
    spellings(context, written, class).ok()?.iter().find_map(|name| context.asset(name, class))
}

/// Like [`find`], with an error for a broken reference.
pub fn resolve<'a>(context: &Context<'a>, written: &str, class: &str) -> Result<Context<'a>> {
    if let Some(found) = find(context, written, class) {
        return Ok(found);
    }
    let names = spellings(context, written, class)?;
    let help = match context.nearest_name(&names, class) {
        Some(nearest) if names.iter().any(|name| name.eq_ignore_ascii_case(nearest)) => {
            format!("letter case counts in an address: write `{nearest}`")
        }
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("correct the name, or add a file to assets/DOMAIN/{class}/ in a mod"),
    };
    Err(Diagnostic::error(format!("it refers to the {class} `{}`, and no mod has it", names[0])).with_help(help))
}

fn spellings(context: &Context<'_>, written: &str, class: &str) -> Result<[String; 4]> {
    ensure!(
        written.len() <= MAX_REFERENCE_LENGTH,
        "a reference is longer than the limit of {MAX_REFERENCE_LENGTH} bytes"
    );
    let written = written.replace('\\', "/");
    let full = if written.contains(':') { written } else { format!("{}:{written}", Address::of(context)?.domain) };
    Ok(if class == MODEL { MODEL_ENDINGS } else { TEXTURE_ENDINGS }.map(|ending| format!("{full}{ending}")))
}
