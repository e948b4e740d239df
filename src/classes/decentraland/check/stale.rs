//! Whether the `main.crdt` among the sources is what they compile to.

use crate::classes::Context;
use crate::classes::decentraland::CRDT_FILE;
use crate::classes::decentraland::composite::{Entry, Layout, ROOT_COMPONENT};
use crate::classes::decentraland::scene::Scene;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::formats::decentraland::crdt::{self, Held};
use crate::formats::decentraland::schema::{Budget, Rewrite};
use crate::formats::decentraland::{component_name, core_value, custom_id};
use crate::text::counted;

/// Only a warning, since `export` does not use that file. The ways in which older SDKs differ do not count.
pub fn check(context: &Context<'_>, scene: &Scene) -> Option<Diagnostic> {
    let input = context.read_file(CRDT_FILE).ok()?;
    let fault = match crdt::final_state(&input.bytes) {
        Err(error) => format!("damaged: {}", error.message),
        Ok(mut state) => {
            let mut differences = Vec::new();
            for entry in scene.entries() {
                let how = match state.remove(&(entry.component.id, entry.entity)) {
                    Some(Held::Value(bytes)) if is_same(entry, bytes) => continue,
                    Some(_) => "differs",
                    None => "is missing",
                };
                differences.push(format!("{} of the entity {} {how}", entry.component.name, entry.entity));
            }
            let left_over = state.into_keys().filter(|&(component, _)| component != custom_id(ROOT_COMPONENT));
            differences.extend(
                left_over.map(|(id, entity)| format!("{} of the entity {entity} is left over", component_name(id))),
            );
            format!("stale: {} ({} in all)", differences.first()?, counted(differences.len(), "difference"))
        }
    };
    let warning = Diagnostic::warning(format!("the main.crdt among the sources is {fault}"))
        .with_code(Code::StaleCrdt)
        .in_file(&input.path);
    Some(
        warning.with_help(
            "`export` compiles its own, but other tools use this one; renew it with `blkbuild scene compile`",
        ),
    )
}

fn is_same(entry: &Entry, stored: &[u8]) -> bool {
    entry.bytes == stored
        || match &entry.component.layout {
            Layout::Custom(schema) => {
                let mut as_old =
                    Rewrite { new_id: &mut Ok, drops_optional_zeros: true, budget: &mut Budget::default() };
                as_old.apply(schema, &entry.bytes).is_ok_and(|old| old == stored)
            }
            _ => core_value(entry.component.id, stored)
                .is_some_and(|value| Some(value) == core_value(entry.component.id, &entry.bytes)),
        }
}
