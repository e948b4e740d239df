//! The `vehicleDesc` class: the suspension of a vehicle's two axles.

use glam::{Affine3, Vec3};

use crate::blk::Block;
use crate::bytes::Put;
use crate::classes::keys::{Child, Defaulted, Keys, Matrix, Optional, keys};
use crate::classes::{Artifact, Class, Context, Exporter};
use crate::diagnostic::Result;
use crate::formats::resource::PutResource;

pub const NAME: &str = "vehicleDesc";
const FORMAT_VERSION: u32 = 5;

pub static CLASS: Class =
    Class { id: Some(0x5805_04D4), properties: &PROPERTIES, ..Class::built_by(NAME, &SuspensionExporter) };

keys! {
    static PROPERTIES = Keys::titled("vehicleDesc");
    SUSPENSION: Child = "suspension", Some(&SUSPENSION_KEYS);
}

keys! {
    static SUSPENSION_KEYS = Keys::UNTITLED;
    /// Stored for the game. By default, the identity
    LOGIC_MATRIX: Optional<Matrix> = "logicTm";
    /// The default of the axles that have a block
    COMMON_AXIS: Defaulted<[f32; 3]> = "springAxis", [0.0, -1.0, 0.0];
    /// The front axle
    FRONT: Child = "front", Some(&AXLE_KEYS);
    /// The rear axle
    REAR: Child = "rear", Some(&AXLE_KEYS);
}

keys! {
    static AXLE_KEYS = Keys::titled("vehicleDesc axle");
    /// The wheel's radius
    WHEEL_RADIUS: Defaulted<f32> = "wheelRad", 0.4;
    /// Its mass
    WHEEL_MASS: Defaulted<f32> = "wheelMass", 16.0;
    /// The least and the greatest length of the spring, which only set the defaults below
    LIMITS: Defaulted<[f32; 2]> = "susp_limits", [0.25, 0.45];
    /// By default, the wheel's radius less the least length
    FIXED_POINT_OFFSET: Optional<f32> = "fixPtOfs";
    /// Sets the default of the next. By default 1, 0.15, 2 at the front and 1, 0.15, -2.5 at the rear
    FIXED_POINT: Optional<[f32; 3]> = "fixPt";
    /// By default, `fixPt` less the default of `fixPtOfs` along the `springAxis` of `suspension{}`
    UPPER_POINT: Optional<[f32; 3]> = "upperPt";
    /// The direction of the spring
    AXIS: Optional<[f32; 3]> = "springAxis";
    /// By default, the difference of the two lengths
    TRAVEL: Optional<f32> = "maxTravel";
    /// By default, half of that
    UPWARD_TRAVEL: Optional<f32> = "upTravel";
    /// The spring's stiffness
    STIFFNESS: Defaulted<f32> = "spring_k", 40000.0;
    /// Its natural frequency, which is stored in place of that if it is above 0
    FREQUENCY: Defaulted<f32> = "spring_w_nat", 0.0;
    /// Its damping upwards
    UPWARD_DAMPING: Defaulted<f32> = "spring_kd_up", 7000.0;
    /// Its damping downwards
    DOWNWARD_DAMPING: Defaulted<f32> = "spring_kd_down", 7000.0;
    /// The stiffness of the anti-roll bar
    ROLL_STIFFNESS: Defaulted<f32> = "anti_roll_bar_k", 0.0;
    /// By default, at the front
    IS_POWERED: Optional<bool> = "powered";
    /// By default, at the front
    IS_STEERED: Optional<bool> = "steered";
    /// Stored for the game
    IS_RIGID: Defaulted<bool> = "rigid_axle", false;
}

/// What differs between the defaults of the two axles.
struct Axle {
    key: Child,
    point: [f32; 3],
    is_front: bool,
}

const AXLES: [Axle; 2] = [
    Axle { key: FRONT, point: [1.0, 0.15, 2.0], is_front: true },
    Axle { key: REAR, point: [1.0, 0.15, -2.5], is_front: false },
];

struct SuspensionExporter;

impl Exporter for SuspensionExporter {
    fn version(&self) -> u32 {
        1
    }

    fn reads_source(&self) -> bool {
        false
    }

    fn depends_on_name(&self) -> bool {
        false
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        let suspension = SUSPENSION.get(context.settings());
        let mut bytes = Vec::new();
        bytes.put_u32(FORMAT_VERSION);
        bytes.put_f32s(&LOGIC_MATRIX.get(suspension).unwrap_or(Affine3::IDENTITY.to_cols_array()));
        for axle in &AXLES {
            axle.put_geometry(&mut bytes, suspension);
            axle.put_spring(&mut bytes, axle.key.get(suspension));
        }
        Ok(Artifact::resource(&CLASS, bytes))
    }
}

impl Axle {
    fn put_geometry(&self, bytes: &mut Vec<u8>, suspension: &Block) {
        let block = self.key.get(suspension);
        let [least, greatest] = LIMITS.get(block);
        let offset = WHEEL_RADIUS.get(block) - least;
        if self.key.find(suspension).is_some() {
            let axis = COMMON_AXIS.get(suspension);
            let fixed_point = Vec3::from(FIXED_POINT.get(block).unwrap_or(self.point));
            bytes.put_vector(UPPER_POINT.get(block).map_or(fixed_point - offset * Vec3::from(axis), Vec3::from));
            bytes.put_f32s(&AXIS.get(block).unwrap_or(axis));
        } else {
            bytes.put_f32s(&self.point);
            bytes.put_f32s(&COMMON_AXIS.default);
        }
        let travel = TRAVEL.get(block).unwrap_or(greatest - least);
        bytes.put_f32(FIXED_POINT_OFFSET.get(block).unwrap_or(offset));
        bytes.put_f32(UPWARD_TRAVEL.get(block).unwrap_or(travel / 2.0));
        bytes.put_f32(travel);
    }

    fn put_spring(&self, bytes: &mut Vec<u8>, block: &Block) {
        let has_frequency = FREQUENCY.get(block) > 0.0;
        let spring = if has_frequency { FREQUENCY } else { STIFFNESS };
        for key in [spring, UPWARD_DAMPING, DOWNWARD_DAMPING, ROLL_STIFFNESS, WHEEL_RADIUS, WHEEL_MASS] {
            bytes.put_f32(key.get(block));
        }
        let lowest_bit_first = [
            IS_POWERED.get(block).unwrap_or(self.is_front),
            IS_STEERED.get(block).unwrap_or(self.is_front),
            IS_RIGID.get(block),
            has_frequency,
        ];
        bytes.put_u32(lowest_bit_first.into_iter().enumerate().map(|(bit, is_set)| u32::from(is_set) << bit).sum());
    }
}
