//! The keys of a land class that building looks at. The blocks hold many more, for the game.

use crate::classes::keys::{Child, Defaulted, Keys, Optional, Text, keys};

const FOR_THE_GAME: Keys = Keys { has_foreign_keys: true, ..Keys::UNTITLED };

keys! {
    pub static PROPERTIES = Keys { like: &[&STORED_PARAMETERS], ..Keys::titled("land") };
    /// Stored, with the names of its textures checked: the two below, and each string whose key has `detail` in it
    DETAIL: Child = "detail", Some(&DETAIL_KEYS);
    /// Stored: objects that are tiled. It takes `object{}` and `colliders{}` like the next
    TILED: Child = "resources", None;
    /// Stored: objects that are planted. It may be repeated
    PLANTED: Child = "obj_plant_generate", Some(&PLANTED_KEYS);
    /// Lets two blocks plant with one `rseed`
    ALLOW_EQUAL_SEEDS: Defaulted<bool> = "allowEqualSeed", false;
    /// Stored: one corner of the land's box
    BOX_START: Defaulted<[f32; 2]> = "landBBoxLim0", [0.0; 2];
    /// The other. By default, the `size` of `detail{}`
    BOX_END: Optional<[f32; 2]> = "landBBoxLim1";
}

keys! {
    pub static STORED_PARAMETERS = Keys::UNTITLED;
    /// Stored for the game
    PLACE_ABOVE_HEIGHT: Optional<f32> = "placeAboveHt";
    /// Likewise
    SECONDARY_LAYER: Optional<bool> = "secondaryLayer";
    /// Likewise
    LAYER: Optional<i32> = "layerIdx";
}

keys! {
    pub static DETAIL_KEYS = FOR_THE_GAME;
    /// A texture
    TEXTURE: Optional<Text> = "texture";
    /// A texture
    SPLATTING_MAP: Optional<Text> = "splattingmap";
    /// Lets those two start with `*`, and so name no asset
    IS_EDITABLE: Defaulted<bool> = "editable", false;
    SIZE: Defaulted<[f32; 2]> = "size", [0.0; 2];
}

keys! {
    pub static PLANTED_KEYS = FOR_THE_GAME;
    /// A `tifMask`: a black-and-white or grey image whose sides are multiples of 16. Several make one block each
    DENSITY_MAP: Optional<Text> = "densityMap";
    /// The seed of its random places
    SEED: Defaulted<i32> = "rseed", 12345;
    OBJECT: Child = "object", Some(&OBJECT_KEYS);
    /// Left out, since only the level editor uses it
    COLLIDERS: Child = "colliders", None;
}

keys! {
    pub static OBJECT_KEYS = FOR_THE_GAME;
    /// Must name an asset. A rendInst is numbered, and any other is left to the level editor
    OBJECT_NAME: Optional<Text> = "name";
}
