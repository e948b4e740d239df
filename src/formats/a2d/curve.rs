//! The keys of a track, and its value between them.

use glam::DVec4;

use super::Kind;

/// A key with the stretch that leads to the next one.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub time: i64,
    pub value: DVec4,
    /// The handle that leaves this key, and the one that enters the next.
    pub handles: [DVec4; 2],
    /// Where the stretch ends. A vector may jump from there to the next key.
    pub end: DVec4,
}

#[derive(Debug)]
pub struct Curve {
    pub kind: Kind,
    /// In order of time.
    pub keys: Vec<Key>,
}

impl Curve {
    /// Outside its keys a curve holds the nearest one.
    pub fn at(&self, time: i64) -> DVec4 {
        let next = self.keys.partition_point(|key| key.time <= time);
        match (self.keys[..next].last(), self.keys.get(next)) {
            (Some(key), Some(next)) => self.between(key, (time - key.time) as f64 / (next.time - key.time) as f64),
            (Some(only), None) | (None, Some(only)) => only.value,
            (None, None) => self.kind.neutral(),
        }
    }

    fn between(&self, key: &Key, u: f64) -> DVec4 {
        let ([leaving, entering], rest) = (key.handles, 1.0 - u);
        if self.kind == Kind::Rotation {
            mix(2.0 * u * rest, mix(u, key.value, key.end), mix(u, leaving, entering))
        } else {
            rest * rest * (rest * key.value + 3.0 * u * leaving) + u * u * (3.0 * rest * entering + u * key.end)
        }
    }
}

/// The engine's stand-in for a slerp: a straight mix, with the fraction bent by a fitted polynomial.
fn mix(fraction: f64, left: DVec4, right: DVec4) -> DVec4 {
    let cosine = left.dot(right);
    let bend = 0.931_872 - 1.256_54 * cosine.abs() + 0.331_442 * cosine * cosine;
    let bent = fraction + bend * fraction * (fraction - 0.5) * (fraction - 1.0);
    left.lerp(if cosine > 0.0 { right } else { -right }, bent).normalize_or(DVec4::W)
}
