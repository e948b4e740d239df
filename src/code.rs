//! The kinds of finding, each with an id that never changes, since scripts and review tools go by it.

macro_rules! codes {
    ($($variant:ident $id:literal $summary:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant),+
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => $id),+
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary),+
                }
            }
        }
    };
}

codes! {
    UnusedRule "unused-rule" "A rule matches no file";
    ShadowedRule "shadowed-rule" "Earlier rules take every file that a rule matches";
    UnusedTag "unused-tag" "A tag names no folder that its rule reaches";
    PatternGroups "pattern-groups" "A pattern's groups differ from those of a usual regex engine";
    UnmatchedSource "unmatched-source" "No rule takes an image or a .dag";
    UnimportedModel "unimported-model" "Nothing is built from a glTF, FBX or OBJ file";
    MisspeltKey "misspelt-key" "An unknown key is close to a known one";
    MisplacedKey "misplaced-key" "A key counts only in another block";
    WrongType "wrong-type" "A value is ignored, because its key takes another type";
    CaseClash "case-clash" "Two names differ only in case";
    ExportedSubfolder "exported-subfolder" "A folder has exported:b=no, but those below it are exported";
    BrokenReference "broken-reference" "A reference names no asset, or one that is not exported";
    MissingDependency "missing-dependency" "A reference leads into a package that is not a dependency";
    MissingFile "missing-file" "A file that an asset needs does not exist";
    ImpostorLods "impostor-lods" "A tree's LODs are not those that the game needs for an impostor";
    ImpostorShader "impostor-shader" "The game cannot tell which kind of impostor a tree has";
    ImpostorData "impostor-data" "A baked impostor has no measurements in impostor_data";
    ImpostorTextures "impostor-textures" "A baked impostor lacks one of its three textures";
    ImpostorPack "impostor-pack" "A tree is in the same pack as impostor_data";
    ShortForm "short-form" "A rule has the short form, which daBuild refuses";
    IdleCommand "idle-command" "An @ command has no effect";
    Unsupported "unsupported" "The project asks for something that blkbuild does not build";
    Unmounted "unmounted" "A folder or a pack built elsewhere cannot be read";
    SharedFile "shared-file" "Two targets or packages would write one file";
    ProtectedFile "protected-file" "The build would change a file that is not its own, or a release that has a patch";
    HeldBack "held-back" "A pack stays as it was, because one that must change with it failed";
    StrayFile "stray-file" "An output folder holds a file that no asset makes";
    MisreadValue "misread-value" "The engine would read a value as something else than was typed";
    MisnamedFile "misnamed-file" "A file of rules has a name under which nothing reads it";
    OverBudget "over-budget" "A package, a pack or an asset is over one of the project's budgets";
    Other "other" "As an argument of --allow, all of the ids that follow";
    Syntax "syntax" "A BLK or JSON file does not parse";
    LfsPointer "lfs-pointer" "A file is only a Git LFS pointer";
    FileAccess "file-access" "A file or folder cannot be read or written";
    BadProject "bad-project" "The project cannot be found, or its settings cannot be used";
    BadRule "bad-rule" "A rule or a file makes no asset, or one that clashes with another";
    BadDestination "bad-destination" "An asset has no pack, or a pack has no place on disk";
    BadSetting "bad-setting" "An asset cannot be built with one of its settings";
    BadSource "bad-source" "An asset cannot be built from one of its files";
    DoubtfulSetting "doubtful-setting" "An asset builds, but probably not as one of its settings means";
    DoubtfulSource "doubtful-source" "An asset builds, but something in one of its files is probably wrong";
    UnknownWord "unknown-word" "A key has a word that it does not take";
    RepeatedKey "repeated-key" "A key is given twice, and only one counts";
    IdleKey "idle-key" "Nothing reads a key";
    IgnoredKey "ignored-key" "A key of a JSON file is ignored";
    MissingShader "missing-shader" "The game's shaders cannot be found, or lack the one that a material names";
    LeftOut "left-out" "A file of a mod is not exported";
    Condition "condition" "A condition of a nodestate does not work as written";
    ModManifest "mod-manifest" "The engine would refuse a mod.json";
    SceneJson "scene-json" "A scene.json breaks the rules of its schema or of the map";
    SceneLimit "scene-limit" "A scene is past a limit for its parcels";
    UnpublishedFile "unpublished-file" "A scene names a file that it does not publish";
    TextureSize "texture-size" "A texture has sides that the game does not take well";
    StaleCrdt "stale-crdt" "The main.crdt among a scene's sources is out of date";
    Cache "cache" "A cache or the state folder cannot be used";
    BadArgument "bad-argument" "An argument names nothing";
    BuildFailed "build-failed" "A pack or an index cannot be made";
}

impl Code {
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.id() == id)
    }

    /// Whether `--allow` with this code hides a warning of the `other` one.
    pub fn covers(self, other: Self) -> bool {
        self == other || (self == Self::Other && other > self)
    }
}
