//! The memory that an asset takes in the game, found from its sources.

use crate::build;
use crate::classes::{self, Context, Form, World};
use crate::diagnostic::Result;
use crate::inspect;
use crate::scan::AssetId;

/// 0 for an asset that is not exported. `None` where nothing is known: in a mod, or for what only daBuild builds.
pub fn of_asset(world: &World<'_>, id: AssetId) -> Result<Option<u64>> {
    let plan = world.plan;
    let asset = world.asset(id);
    if plan.project.preset.is_some() {
        return Ok(None);
    }
    if plan.placement(id).pack.is_none() {
        return Ok(Some(0));
    }
    if asset.is_texture() {
        let forecast = classes::forecast_texture(&Context::new(world, id));
        let forecast = forecast.map_err(|error| error.about(format_args!("{} `{}`", asset.class, asset.name)))?;
        return Ok(Some(forecast.memory()));
    }
    // A draft is packed less tightly, and unpacks to the same.
    match build::export_one(plan, id, true, &mut Vec::new()) {
        Ok(artifact) if matches!(artifact.form, Form::Resource { .. }) => {
            inspect::memory::of_resource(&asset.class, &artifact.data).map(Some)
        }
        Err(error) if !error.is_unsupported => Err(error),
        _ => Ok(None),
    }
}
