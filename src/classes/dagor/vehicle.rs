//! The `vehicle` class: no data, only references to its parts.

use crate::classes::keys::{Keys, Optional, Text, keys};
use crate::classes::{Artifact, Class, Context, Exporter, Reference};
use crate::diagnostic::Result;

const MODEL_CLASS: &str = "dynModel";

pub static CLASS: Class =
    Class { id: Some(0x62FD_2074), properties: &PROPERTIES, ..Class::built_by("vehicle", &VehicleExporter) };

keys! {
    static PROPERTIES = Keys::titled("vehicle");
    /// Its body
    BODY: Optional<Text> = "physObj";
    /// The dynModel of a front wheel
    FRONT_WHEEL: Optional<Text> = "frontWheel";
    /// That of a rear wheel
    REAR_WHEEL: Optional<Text> = "rearWheel";
    /// Its suspension
    DESCRIPTION: Optional<Text> = super::vehicle_desc::NAME;
}

struct VehicleExporter;

impl Exporter for VehicleExporter {
    fn version(&self) -> u32 {
        1
    }

    fn reads_source(&self) -> bool {
        false
    }

    fn depends_on_name(&self) -> bool {
        false
    }

    fn references(&self, context: &Context<'_>) -> Result<Vec<Reference>> {
        let settings = context.settings();
        let parts =
            [(BODY, BODY.name), (FRONT_WHEEL, MODEL_CLASS), (REAR_WHEEL, MODEL_CLASS), (DESCRIPTION, DESCRIPTION.name)];
        let declared = parts.into_iter().filter(|(_, class)| context.declares_class(class));
        declared.map(|(key, class)| Ok(Reference::required(key.required(settings)?, class, key.at(settings)))).collect()
    }

    fn export(&self, _context: &Context<'_>) -> Result<Artifact> {
        Ok(Artifact::resource(&CLASS, Vec::new()))
    }
}
