//! The record of how an asset's pack and package were chosen.

use crate::diagnostic::Location;

/// Steps in words, each with the setting that caused it. The default records nothing and costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Trail(Option<Vec<(String, Option<Location>)>>);

impl Trail {
    pub fn note(&mut self, at: Option<Location>, text: impl FnOnce() -> String) {
        if let Some(steps) = &mut self.0 {
            steps.push((text(), at));
        }
    }

    pub fn steps(&self) -> &[(String, Option<Location>)] {
        self.0.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub pack: Trail,
    pub package: Trail,
    /// Why the asset is not exported, if it is not.
    pub exported: Trail,
}

impl Steps {
    pub fn recording() -> Self {
        let trail = Trail(Some(Vec::new()));
        Self { pack: trail.clone(), package: trail.clone(), exported: trail }
    }
}
