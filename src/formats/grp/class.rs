//! The numbers by which a pack names the classes of its resources.

pub const SKELETON: u32 = 0x56F8_1B6D;
pub const COLLISION: u32 = 0xACE5_0000;
pub const A2D: u32 = 0x40C5_86F9;
pub const MAT: u32 = 0x39B5_B09E;
pub const PHYS_OBJ: u32 = 0xD543_E771;
pub const ANIM_CHAR: u32 = 0xA6F8_7A9B;
pub const FAST_PHYS: u32 = 0x855A_1BE6;
pub const LAND: u32 = 0x03FB_59C4;
pub const ANIM_TREE: u32 = 0x8F2A_701A;
pub const FX: u32 = 0x88B7_A117;
pub const REND_INST: u32 = 0x77F8_232F;
pub const DYN_MODEL: u32 = 0xB4B7_D9C4;
pub const RND_GRASS: u32 = 0xA7D3_ED6A;
pub const IMPOSTOR_DATA: u32 = 0x2AD4_57F0;
pub const LSHADER: u32 = 0xCD5B_9736;

const CLASSES: [(u32, &str); 15] = [
    (SKELETON, "skeleton"),
    (COLLISION, "collision"),
    (A2D, "a2d"),
    (MAT, "mat"),
    (PHYS_OBJ, "physObj"),
    (ANIM_CHAR, "animChar"),
    (FAST_PHYS, "fastPhys"),
    (LAND, "land"),
    (ANIM_TREE, "animTree"),
    (FX, "fx"),
    (REND_INST, "rendInst"),
    (DYN_MODEL, "dynModel"),
    (RND_GRASS, "rndGrass"),
    (IMPOSTOR_DATA, "impostorData"),
    (LSHADER, "lshader"),
];

/// `None` for a class of the game's own. A stateGraph has the number of an animTree.
pub fn class_name(id: u32) -> Option<&'static str> {
    CLASSES.iter().find(|class| class.0 == id).map(|class| class.1)
}

pub fn class_id(name: &str) -> Option<u32> {
    CLASSES.iter().find(|class| class.1 == name).map(|class| class.0)
}
