//! The numbers by which a pack names the classes of its resources.

const CLASSES: [(u32, &str); 15] = [
    (0x56F8_1B6D, "skeleton"),
    (0xACE5_0000, "collision"),
    (0x40C5_86F9, "a2d"),
    (0x39B5_B09E, "mat"),
    (0xD543_E771, "physObj"),
    (0xA6F8_7A9B, "animChar"),
    (0x855A_1BE6, "fastPhys"),
    (0x03FB_59C4, "land"),
    (0x8F2A_701A, "animTree"),
    (0x88B7_A117, "fx"),
    (0x77F8_232F, "rendInst"),
    (0xB4B7_D9C4, "dynModel"),
    (0xA7D3_ED6A, "rndGrass"),
    (0x2AD4_57F0, "impostorData"),
    (0xCD5B_9736, "lshader"),
];

/// `None` for a class of the game's own. A stateGraph has the number of an animTree.
pub fn class_name(id: u32) -> Option<&'static str> {
    CLASSES.iter().find(|class| class.0 == id).map(|class| class.1)
}

pub fn class_id(name: &str) -> Option<u32> {
    CLASSES.iter().find(|class| class.1 == name).map(|class| class.0)
}
